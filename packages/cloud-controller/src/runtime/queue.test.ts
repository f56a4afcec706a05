import fc from 'fast-check';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { settingsOf } from '../model/settings.js';
import { memoryCloud } from '../testing/memory-cloud.js';
import { createLog } from './log.js';
import { createMetrics } from './metrics.js';
import { createQueue, type QueueOptions } from './queue.js';

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

const wait = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

function queueOf(sync: QueueOptions['sync'], concurrency = 1) {
  const stop = new AbortController();
  const { signal } = stop;
  const { timing } = settingsOf({ cloud: memoryCloud().plugin, config: [], signal });
  const runtime = { signal, timing, log: createLog(undefined), metrics: createMetrics('test') };
  return { ...createQueue(runtime, { name: 'test', concurrency, sync }), stop };
}

it('backs off one key up to a minute, without delaying another, and starts over after a success', async () => {
  const times: Record<string, number[]> = { bad: [], good: [] };
  let broken = true;
  const queue = queueOf(async (key) => {
    times[key]!.push(Date.now() / 1000);
    if (key === 'bad' && broken) throw new Error('no');
    return key === 'good' ? 100_000 : 'done';
  });
  queue.add('bad');
  queue.add('good');
  await vi.advanceTimersByTimeAsync(200_000);
  expect(times).toEqual({
    bad: [0, 0.5, 1.5, 3.5, 7.5, 15.5, 31.5, 63.5, 123.5, 183.5],
    good: [0, 100, 200],
  });

  for (broken of [false, true]) {
    queue.add('bad');
    await vi.advanceTimersByTimeAsync(1000);
  }
  expect(times.bad!.slice(10)).toEqual([200, 201, 201.5]);
});

it('runs once for changes that arrive together, and again for one that comes during the sync', async () => {
  const starts: number[] = [];
  const queue = queueOf(async () => {
    starts.push(Date.now());
    await wait(10);
    return 'done';
  });
  for (const key of ['a', 'a', 'a']) queue.add(key);
  await vi.advanceTimersByTimeAsync(100);
  expect(starts).toEqual([0]);

  for (const ms of [5, 100]) {
    queue.add('a');
    await vi.advanceTimersByTimeAsync(ms);
  }
  expect(starts).toEqual([0, 100, 110]);
});

it('starts nothing once stopped, and waits for what is running', async () => {
  const finished: string[] = [];
  const queue = queueOf(async (key) => {
    await wait(10);
    finished.push(key);
    return 'retry';
  });
  queue.add('a');
  queue.add('b');
  queue.stop.abort();
  const seen = queue.stopped.then(() => [...finished]);
  await vi.advanceTimersByTimeAsync(10);
  expect(await seen).toEqual(['a']);
  expect(vi.getTimerCount()).toBe(0);
});

it('syncs each key after its last change, never beside itself, and within its bound', async () => {
  const steps = fc.array(fc.tuple(fc.constantFrom('a', 'b', 'c', 'd'), fc.nat(8)));
  await fc.assert(
    fc.asyncProperty(steps, fc.integer({ min: 1, max: 3 }), async (changes, concurrency) => {
      const [wanted, synced] = [new Map<string, number>(), new Map<string, number | undefined>()];
      const running: string[] = [];
      const moments: string[][] = [];
      const queue = queueOf(async (key) => {
        running.push(key);
        moments.push([...running]);
        const read = wanted.get(key);
        await wait(5);
        synced.set(key, read);
        running.splice(running.indexOf(key), 1);
        return 'done';
      }, concurrency);
      for (const [index, [key, ms]] of changes.entries()) {
        wanted.set(key, index);
        queue.add(key);
        await vi.advanceTimersByTimeAsync(ms);
      }
      await vi.runAllTimersAsync();
      expect(synced).toEqual(wanted);
      expect(moments.length).toBeLessThanOrEqual(changes.length);
      expect(
        moments.filter((keys) => keys.length > Math.min(concurrency, new Set(keys).size)),
      ).toEqual([]);
    }),
    { seed: 1, numRuns: 50 },
  );
});
