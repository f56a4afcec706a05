import { once } from 'node:events';
import { lstat, mkdir, unlink } from 'node:fs/promises';
import { connect } from 'node:net';
import { dirname, resolve } from 'node:path';
import { NetloomError } from '@netloom/core';

/** Linux would cut a longer path short, and listen somewhere else. */
const MAX_PATH_BYTES = 107;

function refusal(message: string, hint: string): NetloomError {
  return new NetloomError('csi-endpoint', message, { hint });
}

/** Upstream's manifests say `unix://csi/csi.sock`, and mean `/csi/csi.sock`. */
export function socketPath(endpoint: string): string {
  const [, rest] = /^unix:(.+)$/i.exec(endpoint) ?? [];
  if (!rest) {
    throw refusal(
      `${JSON.stringify(endpoint)} is not a Unix socket address.`,
      'Use --endpoint unix:///PATH.',
    );
  }
  const path = resolve(rest);
  if (Buffer.byteLength(path) > MAX_PATH_BYTES) {
    throw refusal(`${path} is too long for a socket.`, `Use at most ${MAX_PATH_BYTES} bytes.`);
  }
  return path;
}

/** Removes a socket that nothing listens on, and nothing else. */
export async function clearSocket(path: string): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const found = await lstat(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT') throw error;
  });
  if (!found) return;
  if (!found.isSocket()) {
    throw refusal(`${path} exists and is not a socket.`, 'Move it, or choose another --endpoint.');
  }
  const socket = connect(path);
  try {
    await once(socket, 'connect');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ECONNREFUSED') throw error;
    return unlink(path);
  } finally {
    socket.destroy();
  }
  throw refusal(`Another program listens on ${path}.`, 'Stop it, or choose another --endpoint.');
}
