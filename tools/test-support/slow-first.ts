import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** These talk to servers, so they are slow for their size. */
const SLOW = /\/tools\/e2e\/|\/conformance\.|\/control-plane\//;

/** A fresh clone has no timings, so Vitest goes by size, and a slow file would run last and alone. */
export class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => (SLOW.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}
