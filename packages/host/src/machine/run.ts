import { NetloomError } from '@netloom/core';
import { codeOf } from '@netloom/io/errors';
import { runProgram } from '@netloom/io/process';
import { maskMessage } from '@netloom/io/secrets/text';

export interface Outcome {
  readonly ok: boolean;
  /** The end of stdout and stderr together, or why the program did not run. */
  readonly output: string;
}

export type Run = (command: readonly string[], signal?: AbortSignal) => Promise<Outcome>;

/** Where systemd looks, so that a command finds the same programs here and at boot. */
const SYSTEM_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
const TIMEOUT_MINUTES = 15;

/** All that a program prints. Undefined if it is missing or fails. */
export type Read = (
  command: readonly string[],
  signal?: AbortSignal,
) => Promise<string | undefined>;

export const read: Read = async (command, signal) => {
  const { status, stopped, stdout } = await start(command, signal, false);
  return status === 0 && !stopped ? stdout : undefined;
};

export const run: Run = async (command, signal) => {
  const { status, killedBy, stopped, error, tail } = await start(command, signal, true);
  if (codeOf(error) === 'ENOENT') return { ok: false, output: `there is no program ${command[0]}` };
  const output = maskMessage(tail.trim());
  if (stopped) {
    const late = `it did not finish within ${TIMEOUT_MINUTES} minutes`;
    return { ok: false, output: `${late}\n${output}`.trim() };
  }
  const ending = error?.message ?? (killedBy ? `ended by ${killedBy}` : `exit code ${status}`);
  return { ok: status === 0, output: output || (status === 0 ? '' : ending) };
};

/** No shell reads the command. */
async function start(
  [program = '', ...args]: readonly string[],
  signal: AbortSignal | undefined,
  tailOnly: boolean,
): ReturnType<typeof runProgram> {
  signal?.throwIfAborted();
  const env = {
    ...process.env,
    PATH: [SYSTEM_PATH, process.env.PATH].filter(Boolean).join(':'),
    LC_ALL: 'C',
    DEBIAN_FRONTEND: 'noninteractive',
  };
  const options = { env, cwd: '/', signal, timeoutMs: TIMEOUT_MINUTES * 60_000, tailOnly };
  // Waits for the end even when stopped, so that no command outlives the apply's lock.
  const outcome = await runProgram(program, args, options);
  signal?.throwIfAborted();
  return outcome;
}

/** `what` completes "Cannot". */
export function mustSucceed({ ok, output }: Outcome, what: string, hint?: string): void {
  if (ok) return;
  throw new NetloomError('command-failed', `Cannot ${what}: ${output}`, {
    hint: hint ?? 'Fix the cause, then run again. The apply continues where it stopped.',
  });
}
