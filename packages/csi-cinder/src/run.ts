import { once } from 'node:events';
import type { CloudWrite, Diagnostic } from '@netloom/core';
import { CommanderError } from 'commander';
import { createDriver, type NodePlaces } from './driver.js';
import { parseFlags, type Flags } from './flags.js';
import { callLine, diagnosticLine, errorLines, writeLine } from './log.js';
import { serve } from './server.js';
import { socketPath } from './socket.js';

export interface Io {
  readonly stdout: { write(text: string): unknown };
  readonly stderr: { write(text: string): unknown };
  readonly env: Readonly<Record<string, string | undefined>>;
  /** Stops the driver. */
  readonly signal: AbortSignal;
}

/** A write that is cut off counts as lost, and holds up its volume. A pod has 30 s to stop. */
const GRACE_MS = 20_000;

async function serveUntilStopped(flags: Flags, io: Io, places?: NodePlaces): Promise<void> {
  const { env, signal } = io;
  function log(line: string | undefined): void {
    if (line) io.stderr.write(`${new Date().toISOString()} ${line}\n`);
  }
  const onWarning = (warning: Diagnostic): void => log(diagnosticLine(warning));
  const warn = (message: string): void => log(`warning: ${message}`);
  const path = socketPath(flags.endpoint);
  if (flags.provideNodeService && flags.withTopology && flags.nodeId && !flags.nodeZone) {
    warn('With --node-id and no --node-zone, this node is in no zone.');
  }
  const work = new AbortController();
  const call = { signal: work.signal, onWrite: (write: CloudWrite) => log(writeLine(write)) };
  const stateDir = `${path}.state`;
  const driver = await createDriver(
    flags,
    { env, signal, call, stateDir, onWarning, warn },
    places,
  );
  try {
    const stop = await serve(path, driver.services, (done) => log(callLine(done, flags.v ?? 0)));
    log(`Listening on ${path}`);
    if (!signal.aborted) await once(signal, 'abort');
    const timer = setTimeout(() => work.abort(), GRACE_MS);
    await stop().finally(() => clearTimeout(timer));
  } finally {
    work.abort();
    driver.close();
  }
}

/** The whole program. Gives its exit code. */
export async function run(args: readonly string[], io: Io, places?: NodePlaces): Promise<number> {
  try {
    const flags = parseFlags(args, {
      writeOut: (text) => io.stdout.write(text),
      writeErr: (text) => io.stderr.write(text),
    });
    await serveUntilStopped(flags, io, places);
    return 0;
  } catch (error) {
    if (error instanceof CommanderError) return error.exitCode;
    if (io.signal.aborted) return 0;
    io.stderr.write(`${errorLines(error).join('\n')}\n`);
    return 1;
  }
}
