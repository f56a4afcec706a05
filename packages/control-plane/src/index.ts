export { ControlPlaneError } from './errors.js';
export { startControlPlane, type ControlPlane } from './start.js';
