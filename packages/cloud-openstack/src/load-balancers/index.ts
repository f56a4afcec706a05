export { checkLoadBalancers } from './check.js';
export type { PollPolicy } from './model/index.js';
export { createLoadBalancers } from './load-balancers.js';
export { bareService, createContexts, lacksApi, type Settings } from './contexts.js';
export * from './inventory/index.js';
