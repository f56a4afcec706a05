// What tests and tools outside this package may use. It is not published.
export { cacheDirectory } from '../binaries/cache.js';
export { borrowControlPlane, type BorrowedPlane } from './borrow.js';
