import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { settingsOf } from '../model/settings.js';
import { memoryCloud } from '../testing/memory-cloud.js';
import { createBatcher } from './batch.js';
import { createLog } from './log.js';
import { createMetrics } from './metrics.js';

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

const CLOUD_MS = 40;

/** Resolves to the wait of each question, in seconds. */
async function waitsOf(perSecond: number, seconds: number): Promise<number[]> {
  const { signal } = new AbortController();
  const { timing } = settingsOf({ cloud: memoryCloud().plugin, config: [], signal });
  const runtime = { signal, timing, log: createLog(undefined), metrics: createMetrics('test') };
  const ask = createBatcher(runtime, async (times: readonly number[]) => {
    const waits = times.map((askedAt) => (Date.now() - askedAt) / 1000);
    await new Promise((resolve) => setTimeout(resolve, CLOUD_MS));
    return waits;
  });
  const waits: Promise<number>[] = [];
  while (waits.length < perSecond * seconds) {
    waits.push(ask(Date.now()));
    await vi.advanceTimersByTimeAsync(1000 / perSecond);
  }
  await vi.runAllTimersAsync();
  return Promise.all(waits);
}

it.each([
  { perSecond: 10, seconds: 60, longest: 3 },
  { perSecond: 40, seconds: 20, longest: 4 },
  { perSecond: 100, seconds: 5, longest: 5 },
  { perSecond: 1000, seconds: 2, longest: 3 },
  { perSecond: 100, seconds: 50, longest: 22 },
])(
  'answers $perSecond questions a second, for $seconds s, within about $longest s, and the first at once',
  async ({ perSecond, seconds, longest }) => {
    const waits = await waitsOf(perSecond, seconds);
    expect(waits[0]).toBe(0.05);
    expect(Math.round(Math.max(...waits))).toBe(longest);
  },
);
