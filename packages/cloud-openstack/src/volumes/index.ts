export { checkVolumes } from './check.js';
export { createVolumes } from './volumes.js';
export { CLUSTER_KEY } from './ownership.js';
