export { createNode } from './node.js';
export type { NodePlaces, OpenStackNode } from './types.js';
