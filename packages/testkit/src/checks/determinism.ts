import { isDeepStrictEqual } from 'node:util';
import { vi } from 'vitest';
import { outcomeOf, type Outcome, type PluginUnderTest } from '../plugin-under-test.js';

/** Enough to move every field of a date. */
const LATER_MS = Date.UTC(1971, 1, 2, 1, 1, 1, 1);

/** The second pass runs in another order and at another time, to show state and clocks. */
export async function checkDeterminism(tested: PluginUnderTest): Promise<string[]> {
  const first = await outcomes(tested, tested.samples);
  vi.setSystemTime(Date.now() + LATER_MS);
  const second = await outcomes(tested, tested.samples.toReversed()).finally(vi.useRealTimers);
  return [...first].flatMap(([sample, outcome]) =>
    Object.keys(outcome)
      .filter((part) => !isDeepStrictEqual(outcome[part], second.get(sample)?.[part]))
      .map((part) => `Sample "${sample}" gives other ${part} when it is built again.`),
  );
}

async function outcomes(
  tested: PluginUnderTest,
  samples: PluginUnderTest['samples'],
): Promise<Map<string, Outcome>> {
  const all = new Map<string, Outcome>();
  for (const [name, settings] of samples) all.set(name, await outcomeOf(tested, settings));
  return all;
}
