import { NetloomError } from '@netloom/core';
import { sleep } from '@netloom/io/abort';
import type { Connection } from './resources.js';

const POLL_MS = 250;

export interface Waiting extends Connection {
  readonly timeoutMs: number;
  readonly onProgress?: (message: string) => void;
}

/** `lacking` says what is still missing, as in "calico has no ready pod on n1". */
export async function waitFor(
  { timeoutMs, signal, onProgress }: Waiting,
  lacking: () => Promise<string | undefined>,
  code: 'rollout-timeout' | 'drain-timeout' = 'rollout-timeout',
  deadline = performance.now() + timeoutMs,
): Promise<void> {
  for (let what = await lacking(); what !== undefined; what = await lacking()) {
    if (performance.now() > deadline) {
      throw new NetloomError(code, `After ${timeoutMs / 1000} s, ${what}.`, {
        hint: 'See why with `kubectl describe pod`, or raise --timeout.',
      });
    }
    onProgress?.(`Waiting, because ${what}`);
    await sleep(POLL_MS, signal);
  }
}
