// Where a write is recorded: in its volume's metadata, or in a file if it creates the volume.
import { randomBytes } from 'node:crypto';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf, type Volume } from '@netloom/core/cloud';
import { ApiError, isRefusal } from '../../client/index.js';
import type { Context, PendingWrite } from '../context.js';
import { isDeclined } from '../errors.js';

/** Format 1: `netloom.pending.1.RANDOM` is `TIME SUBJECT`, `TIME SUBJECT again` or `done`. */
const KEY_PREFIX = 'netloom.pending.1.';
const REPEATED = ' again';
const DONE = 'done';

/** Each write has its own, so that a late removal of an earlier record cannot take it. */
export const newKey = (): string => KEY_PREFIX + randomBytes(6).toString('hex');

function parse(key: string, value: string, volumeId?: string): PendingWrite {
  const isRepeated = value.endsWith(REPEATED);
  const [time = '', ...words] = (isRepeated ? value.slice(0, -REPEATED.length) : value).split(' ');
  return { key, subject: words.join(' '), sentAt: Date.parse(time), isRepeated, volumeId };
}

export function recordsOn({ id, metadata }: Volume): PendingWrite[] {
  return Object.entries(metadata)
    .filter(([key]) => key.startsWith(KEY_PREFIX))
    .map(([key, value]) => parse(key, value, id));
}

/** A folder that cannot be read cannot be written either, and `record` warns of that. */
export async function recordsIn(folder: string): Promise<PendingWrite[]> {
  const keys = (await readdir(folder).catch(() => [])).filter((key) => key.startsWith(KEY_PREFIX));
  const read = (key: string): Promise<string> =>
    readFile(join(folder, key), 'utf8').catch(() => '');
  return Promise.all(keys.map(async (key) => parse(key, await read(key))));
}

function warnUnrecorded(context: Context, problem: string, error: unknown, hint: string): void {
  const message = `${problem}, so a restart would not wait for a lost write. ${messageOf(error)}`;
  context.warn('volume-write-unrecorded', message, hint);
}

/** Whether there may now be a record. The write goes ahead even where none is allowed. */
export async function record(context: Context, write: PendingWrite): Promise<boolean> {
  const { key, subject, sentAt, isRepeated, volumeId } = write;
  const { stateDir, dryRun, memory } = context;
  const value = `${new Date(sentAt).toISOString()} ${subject}${isRepeated ? REPEATED : ''}`;
  if (dryRun || (volumeId && !memory.mayRecord)) return false;
  try {
    if (volumeId) await context.volumes.setMetadata(volumeId, key, value);
    else if (stateDir) {
      await mkdir(stateDir, { recursive: true, mode: 0o700 });
      await writeFile(join(stateDir, key), value);
    }
    return true;
  } catch (error) {
    if (volumeId && !isDeclined(error)) throw error;
    const [place, hint] = volumeId
      ? [`on volume ${volumeId}`, "Allow this user to change a volume's metadata."]
      : [`in ${stateDir}`, 'Make that folder writable.'];
    warnUnrecorded(context, `The driver cannot record requests ${place}`, error, hint);
    // A gateway may say 404 of a request that it has passed on.
    return error instanceof ApiError && error.status === 404 && !error.fault;
  }
}

/** Never fails, since the write itself is done with. What stays is tried again by a later call. */
export async function erase(context: Context, write: PendingWrite): Promise<void> {
  const { key, volumeId, subject } = write;
  const { volumes, stateDir, dryRun, memory } = context;
  if (dryRun) return;
  try {
    if (volumeId) await volumes.deleteMetadata(volumeId, key);
    else if (stateDir) await rm(join(stateDir, key), { force: true });
  } catch (error) {
    if (isRefusal(error, 404) || memory.spentKeys.has(key)) return;
    memory.spentKeys.add(key);
    if (!volumeId) return;
    // Cinder's policy has one rule for changing metadata, and another for deleting it.
    if (subject) await volumes.setMetadata(volumeId, key, DONE).catch(() => undefined);
    const isForbidden = error instanceof ApiError && [403, 405].includes(error.status ?? 0);
    if (!isForbidden || !memory.mayRecord) return;
    memory.mayRecord = false;
    const problem = `${key} cannot be removed from volume ${volumeId}. No more is noted`;
    warnUnrecorded(context, problem, error, "Allow this user to delete a volume's metadata.");
  }
}
