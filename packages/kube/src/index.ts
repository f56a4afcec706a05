export { deniedRights, type Right } from './access.js';
export { connect } from './connect.js';
export { isKubeError, type KubeError } from './errors.js';
export { acquireLease } from './lease/acquire.js';
export type { Lease } from './lease/hold.js';
export { isLeaseHeld, LEASES } from './lease/record.js';
export { withLease } from './lease/with.js';
export type { Address, Discovery, Kube, Resource } from './types.js';
