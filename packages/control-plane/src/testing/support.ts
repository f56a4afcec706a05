import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import type { AddressInfo, Server, Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { buildSync } from 'esbuild';
import { onTestFinished } from 'vitest';

export function temporaryDirectory(): string {
  const directory = mkdtempSync(join(tmpdir(), 'netloom-test-'));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

/** Writes a shell script for each name, and returns their directory. */
export function scripts(bodies: Record<string, string>, directory = temporaryDirectory()): string {
  mkdirSync(directory, { recursive: true });
  for (const [name, body] of Object.entries(bodies)) {
    writeFileSync(join(directory, name), `#!/bin/sh\nPATH='${process.env.PATH}'\n${body}\n`, {
      mode: 0o755,
    });
  }
  return directory;
}

/** Listens on loopback until the test ends, and returns `127.0.0.1:PORT`. */
export async function listen(server: Server): Promise<string> {
  const sockets: Socket[] = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => socket.destroy())));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

let userProgram: string | undefined;

/** Runs `user.ts` in a process group of its own, as a shell runs a command. */
export function runUser(args: string[], env: NodeJS.ProcessEnv) {
  // Bundled once, since a loader would take longer to start than the program to run.
  userProgram ??= buildSync({
    entryPoints: [join(import.meta.dirname, 'user.ts')],
    bundle: true,
    platform: 'node',
    format: 'esm',
    banner: { js: 'const require = process.getBuiltinModule;' },
    write: false,
  }).outputFiles[0]!.text;
  const child = spawn(process.execPath, ['--input-type=module', '-', ...args], {
    detached: true,
    env,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  child.stdin.end(userProgram);
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

export async function firstLine(child: { stdout: Readable }): Promise<string> {
  for await (const line of createInterface(child.stdout)) return line;
  throw new Error('The process ended without printing');
}
