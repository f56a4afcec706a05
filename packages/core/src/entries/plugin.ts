// `@netloom/core/plugin`: all that a CNI or add-on plugin needs. Each name is the root's own, so the two can be mixed.

// The plugin and its add-ons.
export { defineAddon, defineCni } from '../index.js';
export type { AddonDefinition, Bump, CniPlugin, ProviderSettings } from '../index.js';
export type { AddonPlugin, CloudAddonSettings, CloudClusterFacts } from '../index.js';

// `validate` and `traits`.
export { cidrContains, cidrsOverlap, ipFamily, parseQuantity } from '../index.js';
export type { ClusterFacts, CniTraits, Finding, PortRule } from '../index.js';

// Building objects.
export { createOnly, envVars, NETWORKING_LABEL, serviceAccountWithRoles } from '../index.js';
export type { AccessRule, BuiltObject, EnvSource, EnvVar, KubeObject } from '../index.js';
export { IMAGE_VERSION, withoutDigest } from '../index.js';
export type { AddonInput, AddonInputs } from '../index.js';

// `inspect` and `guards`.
export { isCreateOnly, isRecord, readContainer, valueAt } from '../index.js';
export { guardSettings, readFlags, resolveContainer } from '../index.js';
export type { AddonFacts, ContainerFacts, GuardFinding } from '../index.js';
export type { GuardContext, GuardedSetting } from '../index.js';

// `importSettings`.
export type { ImportedSettings, RunningNetwork } from '../index.js';

// Preparing a node.
export type { NodeBuilder, NodeFacts, NodeTask } from '../index.js';

// Running beside another CNI, and leaving.
export type { Coexistence, Leftovers } from '../index.js';

// Failing.
export { isNetloomError, messageOf, NetloomError } from '../index.js';
