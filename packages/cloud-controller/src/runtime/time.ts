import { onAbort, sleep } from '@netloom/io/abort';
import type { Timing } from '../model/options.js';
import type { Runtime } from './context.js';

/** Resolves to false, early, if the signal aborts. */
export function pause(ms: number, signal: AbortSignal): Promise<boolean> {
  return sleep(ms, signal).then(
    () => true,
    () => false,
  );
}

export function aborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => onAbort(signal, resolve));
}

/** There is no jitter: keys that failed in one batch should come back in one. */
export function retryDelay({ firstRetryMs, lastRetryMs }: Timing, failures: number): number {
  return Math.min(firstRetryMs * 2 ** (failures - 1), lastRetryMs);
}

export type Pacer = <T>(work: () => Promise<T>) => Promise<T>;

/**
 * Holds work back, so that changes gather. The wait doubles while work keeps coming: one node
 * is served at once, and a thousand that trickle in cost the cloud a few calls.
 */
export function createPacer({ signal, timing }: Runtime): Pacer {
  let waitMs = 0;
  let idleSince = -Infinity;
  return async (work) => {
    const busy = performance.now() - idleSince < timing.mostGatherMs;
    waitMs = busy ? Math.min(waitMs * 2, timing.mostGatherMs) : timing.leastGatherMs;
    await pause(waitMs, signal);
    signal.throwIfAborted();
    try {
      return await work();
    } finally {
      idleSince = performance.now();
    }
  };
}

const MOST_QUIET_PERIODS = 10;

/** Acts once calls have ceased for `quietMs`, or have kept coming for ten times as long. */
export function debounce(act: () => void, quietMs: number, signal: AbortSignal): () => void {
  let timer: NodeJS.Timeout | undefined;
  let deadline: number | undefined;
  onAbort(signal, () => clearTimeout(timer));
  function fire(): void {
    deadline = undefined;
    act();
  }
  return () => {
    if (signal.aborted) return;
    const now = performance.now();
    deadline ??= now + quietMs * MOST_QUIET_PERIODS;
    clearTimeout(timer);
    timer = setTimeout(fire, Math.max(0, Math.min(quietMs, deadline - now)));
  };
}
