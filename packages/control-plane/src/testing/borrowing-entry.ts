// What `@netloom/control-plane` means in `npm test`, so that the testkit's suites borrow servers too.
export * from '../index.js';
export { borrowControlPlane as startControlPlane } from './borrow.js';
