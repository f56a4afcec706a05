export { reviewBumps } from './review.js';
export type { AddonReview, BumpReview } from './types.js';
