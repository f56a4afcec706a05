export { cidrContains, ipFamily } from '../net/cidr.js';
export { toYaml } from '../yaml/write.js';
export { explainOption, type OptionHelp } from './help.js';
export { readCluster } from './read.js';
export { clusterFileSchema } from './schema.js';
export { clusterFromSettings, type CloudAddonSettings } from './settings.js';
export type { Cluster, ClusterFacts, Patch } from './types.js';
