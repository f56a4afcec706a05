export type {
  Instance,
  InstanceLookup,
  Instances,
  LookUpCall,
  NodeAddress,
  NodeIdentity,
} from './instances.js';
export type { Hostname, InstanceId, NodeName, ProviderId } from './names.js';
export { applyProvidedNodeIps } from './node-ip.js';
export type { NodeIpResult } from './node-ip.js';
export { defineCloud } from './plugin.js';
export type { CloudAddon, CloudClusterFacts, CloudPlugin } from './plugin.js';
export type {
  CloudCall,
  CloudFeature,
  CloudProvider,
  CloudRequest,
  CloudSettings,
  SkippedWrite,
} from './provider.js';
export type { RoutedNode, RouteResult, Routes, WantedRoutes } from './routes.js';
export type {
  BalancedService,
  BalancerCall,
  BalancerNode,
  BalancerResult,
  LoadBalancers,
} from './load-balancers.js';
export type {
  Volume,
  VolumeAttachment,
  VolumeErrorCode,
  VolumePage,
  VolumePageQuery,
  Volumes,
  VolumeSnapshot,
  VolumeSource,
  WantedSnapshot,
  WantedVolume,
} from './volumes.js';
