export { blockersOf, cleanUp, planCleanup } from './cleanup.js';
export { describe } from './describe.js';
export { addressesOf, datedGroupsOf, itemsIn, projectPortsOf } from './snapshot.js';
export type { ProjectPort, Snapshot } from './snapshot.js';
