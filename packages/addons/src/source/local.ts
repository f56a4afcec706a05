import { createReadStream } from 'node:fs';
import { PassThrough, Readable } from 'node:stream';
import { messageOf, NetloomError, valueAt } from '@netloom/core';
import type { Location } from './location.js';

const FAULTS = new Map<unknown, readonly [problem: string, hint: string]>([
  ['ENOENT', ['does not exist', 'Check the path.']],
  ['ENOTDIR', ['does not exist', 'Check the path.']],
  ['EISDIR', ['is a directory', 'Name a file in it, such as bootstrap-channel.yaml.']],
  ['EACCES', ['may not be read by this user', 'Check its permissions.']],
]);

/** A stream, and not one read, because the path may be a pipe or a device with no size. */
export async function* localChunks(
  { url, name }: Location,
  signal: AbortSignal | undefined,
): AsyncGenerator<Uint8Array> {
  try {
    yield* createReadStream(url, { signal });
  } catch (error) {
    signal?.throwIfAborted();
    throw unreadable(name, error);
  }
}

/** Gives up on an abort even while the other end of the pipe sends nothing. */
export async function* stdinChunks(
  stdin: AsyncIterable<Uint8Array>,
  signal: AbortSignal | undefined,
): AsyncGenerator<Uint8Array> {
  const source = stdin instanceof Readable ? stdin : Readable.from(stdin);
  const stream = source.pipe(new PassThrough({ signal }));
  source.on('error', (error) => stream.destroy(error));
  try {
    yield* stream;
  } catch (error) {
    signal?.throwIfAborted();
    throw unreadable('standard input', error);
  } finally {
    source.destroy();
  }
}

function unreadable(name: string, error: unknown): NetloomError {
  const [problem, hint] = FAULTS.get(valueAt(error, 'code')) ?? [
    `cannot be read: ${messageOf(error)}`,
    'Check the path.',
  ];
  return new NetloomError('source-unreadable', `${name} ${problem}.`, { hint, cause: error });
}
