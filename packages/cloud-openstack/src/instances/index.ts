export { DELETED_HISTORY } from './absence.js';
export { addressesOf } from './addresses.js';
export { createInstances } from './instances.js';
export { serverIdsOf } from './locate.js';
export { serverPages, type Server } from './servers.js';
