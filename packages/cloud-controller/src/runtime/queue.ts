import type { Runtime } from './context.js';
import { errorFields } from './log.js';
import { aborted, retryDelay } from './time.js';

/** When to run a key again unasked: never, with back-off, or after this many milliseconds. */
export type Next = 'done' | 'retry' | number;

export interface QueueOptions {
  readonly name: string;
  readonly concurrency: number;
  /** Reads the present state of what the key names. To throw is to log the error and `retry`. */
  sync(key: string, failures: number): Promise<Next>;
}

export interface Queue {
  /** Runs the key soon, even if it is backing off. A key never runs beside itself, or waits twice. */
  add(key: string): void;
  /** Resolves once the runtime's signal has aborted, and no sync is running. */
  readonly stopped: Promise<void>;
}

export function createQueue(runtime: Runtime, { name, concurrency, sync }: QueueOptions): Queue {
  const { signal, log, metrics, timing } = runtime;
  const ready = new Set<string>();
  const running = new Map<string, Promise<void>>();
  const changedMeanwhile = new Set<string>();
  const timers = new Map<string, NodeJS.Timeout>();
  const failures = new Map<string, number>();

  function add(key: string): void {
    clearTimeout(timers.get(key));
    timers.delete(key);
    (running.has(key) ? changedMeanwhile : ready).add(key);
    fill();
  }

  function fill(): void {
    for (const key of ready) {
      if (signal.aborted || running.size >= concurrency) break;
      ready.delete(key);
      // Not at once, so that a sync sees all the changes that arrived together.
      const started = Promise.resolve(key).then(attempt);
      running.set(
        key,
        started.then((next) => finish(key, next)),
      );
    }
    metrics.queueDepth.set({ name }, ready.size);
  }

  async function attempt(key: string): Promise<Next> {
    // This sync has read nothing yet, so it covers every change so far.
    changedMeanwhile.delete(key);
    const stopTimer = metrics.workSeconds.startTimer({ name });
    try {
      return await sync(key, failures.get(key) ?? 0);
    } catch (error) {
      if (!signal.aborted) log.error('Sync failed', { loop: name, key, ...errorFields(error) });
      return 'retry';
    } finally {
      stopTimer();
    }
  }

  function finish(key: string, next: Next): void {
    running.delete(key);
    if (signal.aborted) return;
    const count = (failures.get(key) ?? 0) + 1;
    if (next === 'retry') {
      failures.set(key, count);
      metrics.queueRetries.inc({ name });
    } else {
      failures.delete(key);
    }
    if (changedMeanwhile.delete(key)) {
      ready.add(key);
    } else if (next !== 'done') {
      const delayMs = next === 'retry' ? retryDelay(timing, count) : next;
      timers.set(key, setTimeout(add, delayMs, key));
    }
    fill();
  }

  const stopped = aborted(signal).then(async () => {
    timers.forEach((timer) => clearTimeout(timer));
    await Promise.all(running.values());
  });
  return { add, stopped };
}
