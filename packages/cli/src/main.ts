import { run } from './program/run.js';

/** Under npx, one Ctrl-C arrives twice: from the terminal, and passed on by npm. */
const ECHO_MS = 100;

const interrupt = new AbortController();
let interruptedAt: number | undefined;

function onSignal(): void {
  interruptedAt ??= performance.now();
  if (performance.now() - interruptedAt > ECHO_MS) process.exit(1);
  interrupt.abort();
}

process.on('SIGINT', onSignal).on('SIGTERM', onSignal);

// A reader that has gone, such as `head`, is no failure, and must not cut an apply short.
let lostOutput: Error | undefined;
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') lostOutput ??= error;
});
process.stderr.on('error', () => undefined);

/** Resolves once all that was written has left, or its error has been emitted. */
function drained(stream: NodeJS.WriteStream): Promise<void> {
  return new Promise((resolve) => stream.write('', () => setImmediate(resolve)));
}

async function main(): Promise<void> {
  const exitCode = await run(process.argv.slice(2), {
    // A getter, since opening stdin costs time and most commands never read it.
    get stdin() {
      return process.stdin;
    },
    stdout: process.stdout,
    stderr: process.stderr,
    env: process.env,
    signal: interrupt.signal,
    stalled: new Promise((resolve) => process.once('beforeExit', () => resolve())),
  });

  await drained(process.stdout);
  if (lostOutput) process.stderr.write(`error: Cannot write the output: ${lostOutput.message}\n`);
  await drained(process.stderr);
  // A plugin may have left a timer or a socket open.
  process.exit(lostOutput ? 1 : exitCode);
}

// The bundle is CommonJS, which has no top-level `await`.
void main();
