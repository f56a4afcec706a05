import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** These try every fault, or many random histories, so they are slow for their size. */
const SWEEP = /(faults|model|fuzz)[^/]*$/;

/** A fresh clone has no timings, so Vitest goes by size, and a sweep would run last and alone. */
export class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number =>
      SWEEP.test(moduleId) ? 0 : moduleId.includes('/tools/e2e/') ? 1 : 2;
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}
