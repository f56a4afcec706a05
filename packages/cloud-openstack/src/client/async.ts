import { sleep } from '@netloom/io/abort';
import pLimit from 'p-limit';

export interface Clock {
  now(): number;
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
}

export const systemClock: Clock = { now: () => Date.now(), sleep };

/** More requests at once than this only queue up in the service. */
const CONCURRENCY = 4;

/** Keeps order. After a failure it starts nothing more, and throws once the rest have ended. */
export async function mapConcurrently<T, R>(
  items: readonly T[],
  work: (item: T) => Promise<R>,
): Promise<R[]> {
  const results: R[] = [];
  const failures: unknown[] = [];
  await pLimit(CONCURRENCY).map(items, async (item, index) => {
    try {
      if (failures.length === 0) results[index] = await work(item);
    } catch (error) {
      failures.push(error);
    }
  });
  if (failures.length > 0) throw failures[0];
  return results;
}

/** 100 UUIDs keep a URL well under the 8 KiB that web servers take. */
const VALUES_PER_REQUEST = 100;

/** Cuts a filter's values into as many requests as they need: none, if there are none. */
export async function listBy<T>(
  values: Iterable<string>,
  list: (batch: string[]) => Promise<T[]>,
): Promise<T[]> {
  const rest = [...new Set(values)];
  const batches: string[][] = [];
  while (rest.length > 0) batches.push(rest.splice(0, VALUES_PER_REQUEST));
  return (await mapConcurrently(batches, list)).flat();
}
