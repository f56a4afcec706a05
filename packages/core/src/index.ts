export * from './channel/index.js';
export * from './cloud/index.js';
export * from './cluster/index.js';
export type { Diagnostic, Finding, SourceFile, SourceLocation } from './diagnostics.js';
export { isNetloomError, messageOf, NetloomError } from './errors.js';
export * from './kit/index.js';
export * from './lock/index.js';
export * from './node/index.js';
export { createOnly, isCreateOnly, isRecord, NETWORKING_LABEL, valueAt } from './objects.js';
export type { BuiltObject, KubeObject } from './objects.js';
export { defineCni } from './plugin.js';
export type {
  AddonDefinition,
  AddonFacts,
  Bump,
  CniPlugin,
  CniTraits,
  GuardFinding,
  PortRule,
} from './plugin.js';
export { createRegistry, type Plugin, type Registry } from './registry.js';
