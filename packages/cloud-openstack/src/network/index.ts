export * from './collections.js';
export { untilUncontested } from './contest.js';
export { listExtensions } from './extensions.js';
export { canonical, compareAddresses, sortedByAddress } from './ip.js';
export { createLocks, type Locks } from './locks.js';
export {
  portSchema,
  portsHolding,
  portsOfDevices,
  portsOfManyDevices,
  type AddressPair,
  type Port,
} from './ports.js';
export { neutronCollection, neutronResource, type NeutronResource } from './resource.js';
export { createSharedPorts, type SharedPorts } from './shared-ports.js';
