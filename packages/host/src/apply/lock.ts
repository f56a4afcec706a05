import { randomBytes, randomInt } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, readdirSync, rmSync } from 'node:fs';
import { connect, createServer, type Server } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { NetloomError } from '@netloom/core';
import { codeOf } from '@netloom/io/errors';
import { attempt, ioFailure, type Disk } from '../machine/index.js';
import { STATE, type ApplyNodeOptions } from '../model/index.js';

const NAME = /^lock-[0-9a-f]{8}$/;
/** With a name added, this stays within a socket's address, which would be cut without a word. */
const MAX_FOLDER_BYTES = 88;

/**
 * Runs `work` while no other apply does. Node has no `flock`, so each contender listens on a socket
 * of its own in the state folder, and goes ahead if no other there answers. A socket falls silent
 * when its process dies, and is heard across containers, so no timeout or process id is trusted.
 */
export async function withLock<T>(
  disk: Disk,
  { timeoutMs = 300_000, signal, onEvent }: ApplyNodeOptions,
  work: () => Promise<T>,
): Promise<T> {
  disk.directory(STATE);
  const location = disk.locate(STATE, { followLast: true });
  const handle = attempt(`open ${location}`, () => openSync(location, 'r'));
  const isShort = Buffer.byteLength(location) <= MAX_FOLDER_BYTES;
  const folder = isShort ? location : `/proc/self/fd/${handle}`;
  const deadline = performance.now() + timeoutMs;
  let held: Server | undefined;
  try {
    for (let round = 0; ; round++) {
      signal?.throwIfAborted();
      held = await contend(folder).catch((error: unknown) => {
        throw ioFailure(`take the lock in ${location}`, error);
      });
      if (held) return await work();
      if (round === 0) onEvent?.({ type: 'lock-wait' });
      if (performance.now() >= deadline) {
        throw new NetloomError('lock-timeout', 'Another apply is still running on this machine.', {
          hint: 'Run again once it has ended, or wait longer with --timeout.',
        });
      }
      // Two that came at once have both stood back, and must not meet again.
      await sleep(randomInt(20, 120));
    }
  } finally {
    // Closing removes the socket, through the handle if need be.
    held?.close();
    closeSync(handle);
  }
}

async function contend(folder: string): Promise<Server | undefined> {
  const own = `${folder}/lock-${randomBytes(4).toString('hex')}`;
  const server = createServer((socket) => socket.destroy()).listen(own);
  await once(server, 'listening');
  let won = false;
  try {
    const others = readdirSync(folder, { withFileTypes: true })
      // Anything else is no lock of ours, and a link could lead out of the root.
      .filter((entry) => entry.isSocket() && NAME.test(entry.name))
      .map(({ name }) => `${folder}/${name}`)
      .filter((path) => path !== own);
    for (const other of others) {
      if (await answers(other)) return undefined;
      rmSync(other, { force: true });
    }
    // In the instant before it listened, a rival may have taken our socket for a dead one.
    won = existsSync(own);
    return won ? server : undefined;
  } finally {
    if (!won) server.close();
  }
}

async function answers(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, 'connect');
    return true;
  } catch (error) {
    if (codeOf(error) === 'EACCES') throw error;
    return codeOf(error) !== 'ECONNREFUSED' && codeOf(error) !== 'ENOENT';
  } finally {
    socket.destroy();
  }
}
