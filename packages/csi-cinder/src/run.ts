import { once } from 'node:events';
import type { Diagnostic } from '@netloom/core';
import { CommanderError } from 'commander';
import { createDriver, type NodePlaces } from './driver.js';
import { parseFlags, type Flags } from './flags.js';
import { callLine, diagnosticLine, errorLines } from './log.js';
import { serve } from './server.js';
import { socketPath } from './socket.js';

export interface Io {
  readonly stdout: { write(text: string): unknown };
  readonly stderr: { write(text: string): unknown };
  readonly env: Readonly<Record<string, string | undefined>>;
  /** Stops the driver. */
  readonly signal: AbortSignal;
}

async function serveUntilStopped(flags: Flags, io: Io, places?: NodePlaces): Promise<void> {
  const { env, signal } = io;
  function log(line: string | undefined): void {
    if (line) io.stderr.write(`${new Date().toISOString()} ${line}\n`);
  }
  const onWarning = (warning: Diagnostic): void => log(diagnosticLine(warning));
  const path = socketPath(flags.endpoint);
  if (flags.provideNodeService && flags.withTopology && flags.nodeId && !flags.nodeZone) {
    log('warning: With --node-id and no --node-zone, this node is in no zone.');
  }
  const driver = await createDriver(flags, { env, signal, onWarning }, places);
  try {
    const stop = await serve(path, driver.services, (call) => log(callLine(call, flags.v ?? 0)));
    log(`Listening on ${path}`);
    if (!signal.aborted) await once(signal, 'abort');
    await stop();
  } finally {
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
