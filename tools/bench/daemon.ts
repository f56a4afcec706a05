import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { memoryMb } from './memory.js';

const LOG_TAIL = 4000;

/** A program that runs until it is stopped. Memory is as Linux counts it, in MB of 2^20 bytes. */
export interface Daemon {
  residentMb(): number;
  peakMb(): number;
  /** Whether the end of its log holds this text. */
  hasLogged(text: string): boolean;
  /** Settles as `work` does, or rejects as soon as the program ends. An error ends with its log. */
  during<T>(work: Promise<T>): Promise<T>;
  stop(): Promise<void>;
}

export function startDaemon(program: string, args: readonly string[], signal: AbortSignal): Daemon {
  // With no environment, so that none of the developer's `OS_*` variables or proxies applies.
  const child = spawn(program, args, { env: {}, stdio: ['ignore', 'ignore', 'pipe'], signal });
  let log = '';
  child.stderr.on('data', (text) => (log = (log + String(text)).slice(-LOG_TAIL)));
  const ended = once(child, 'close').then(
    ([code, killer]) => new Error(`It ended with ${code ?? killer}.`),
    (error: Error) => error,
  );

  const status = (): string => readFileSync(`/proc/${child.pid}/status`, 'utf8');

  return {
    residentMb: () => memoryMb(status(), 'VmRSS'),
    peakMb: () => memoryMb(status(), 'VmHWM'),
    hasLogged: (text) => log.includes(text),
    during: (work) =>
      Promise.race([work, ended.then((error) => Promise.reject(error))]).catch((cause: Error) => {
        signal.throwIfAborted();
        throw new Error(`${program}: ${cause.message} Its log ends:\n${log}`, { cause });
      }),
    async stop() {
      child.kill('SIGKILL');
      await ended;
    },
  };
}
