// `@netloom/core/cloud`: all that a cloud plugin needs. Each name is the root's own, so the two can be mixed.

// The plugin.
export { defineCloud } from '../index.js';
export type { CloudClusterFacts, CloudPlugin, CniTraits, Finding, PortRule } from '../index.js';

// What `connect` takes and gives: instances, routes, load balancers, volumes, the preflight and the inventory.
export type { CloudCall, CloudFeature, CloudProvider, CloudSettings } from '../index.js';
export type { CloudRequest, Hostname, InstanceId, NodeName, ProviderId } from '../index.js';
export type { Instance, InstanceLookup, Instances, LookUpCall, NodeIdentity } from '../index.js';
export type { NodeAddress, RoutedNode, RouteResult, Routes, WantedRoutes } from '../index.js';
export type { Preflight, PreflightRequest, PreflightResult } from '../index.js';
export type { Inventory, InventoryCall, InventoryItem, CloudWrite } from '../index.js';
export type { CleanupPlan, CleanupScope, CleanupStep, ClusterUsage } from '../index.js';
export type { BalancerDescription, BalancerPart } from '../index.js';
export type { MarkedResource } from '../index.js';
export type { BalancedService, BalancerCall, BalancerNode, BalancerResult } from '../index.js';
export type {
  LoadBalancers,
  Volume,
  VolumeAttachment,
  VolumeErrorCode,
  Volumes,
} from '../index.js';
export type { VolumePage, VolumePageQuery, VolumeSnapshot, VolumeSource } from '../index.js';
export type { SkippedWrite, WantedSnapshot, WantedVolume } from '../index.js';

// Reading its configuration.
export { decodeText, parseYaml, suggest } from '../index.js';
export type { SourceFile, YamlDocument } from '../index.js';

// Add-ons, which are written like a CNI's.
export { createOnly, envVars, isCreateOnly, serviceAccountWithRoles } from '../index.js';
export { cidrContains, cidrsOverlap, ipFamily, parseQuantity } from '../index.js';
export { isRecord, readContainer, valueAt } from '../index.js';
export type { AddonInput, AddonInputs, Bump, CloudAddon, CloudAddonSettings } from '../index.js';
export type { AccessRule, BuiltObject, EnvSource, EnvVar, KubeObject } from '../index.js';
export type { AddonFacts, ContainerFacts, GuardFinding } from '../index.js';

// Failing.
export { isNetloomError, messageOf, NetloomError } from '../index.js';
export type { Diagnostic, SourceLocation } from '../index.js';
