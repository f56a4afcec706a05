import fc from 'fast-check';
import { expect, it } from 'vitest';
import { batchSize } from './batches.js';

it('goes beyond the first size only as far as twice what was verified, or a tenth of the nodes with a drain', () => {
  const sizes = [fc.nat(300), fc.nat(300), fc.integer({ min: 1, max: 20 }), fc.boolean()] as const;
  fc.assert(
    fc.property(...sizes, (verified, total, first, drain) => {
      const size = batchSize(verified, total, { first, drain });
      expect(size).toBeGreaterThanOrEqual(first);
      if (size > first) expect(size).toBeLessThanOrEqual(verified * 2);
      if (size > first && drain) expect(size).toBeLessThanOrEqual(total / 10);
    }),
    { seed: 1 },
  );
});
