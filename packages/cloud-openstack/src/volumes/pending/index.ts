// A write whose answer was lost may still happen. Until it does, or its time is up, it is pending.
import type { Volume } from '@netloom/core/cloud';
import { ApiError } from '../../client/index.js';
import type { Context, PendingWrite } from '../context.js';
import { mayHaveApplied, volumeError } from '../errors.js';
import { erase, newKey, record, recordsOn } from './records.js';

export { recordsIn } from './records.js';

const PENDING_MS = 10 * 60_000;

function isLive({ clock, memory }: Context, { key, sentAt }: PendingWrite): boolean {
  return Math.abs(clock.now() - sentAt) < PENDING_MS && !memory.spentKeys.has(key);
}

function recorded({ memory: { lostWrites } }: Context, volume?: Volume): PendingWrite[] {
  const stored = volume ? recordsOn(volume).filter(({ key }) => !lostWrites.has(key)) : [];
  return [...stored, ...[...lostWrites.values()].filter(({ volumeId }) => volumeId === volume?.id)];
}

/** Those that concern `volume`, or else the creates of volumes. */
export function pendingWrites(context: Context, volume?: Volume): PendingWrite[] {
  return recorded(context, volume).filter((write) => isLive(context, write));
}

/** Drops the records of the writes whose result has turned up, and those whose time is up. */
export async function settle(
  context: Context,
  volume: Volume | undefined,
  hasArrived: (write: PendingWrite) => boolean,
): Promise<void> {
  for (const write of recorded(context, volume)) {
    if (!hasArrived(write) && isLive(context, write)) continue;
    context.memory.lostWrites.delete(write.key);
    await erase(context, write);
  }
}

export function stillPending({ sentAt }: PendingWrite, request: string): Error {
  const until = new Date(sentAt + PENDING_MS).toISOString();
  const message = `A request to ${request} got no answer, and may still take effect. Try again; the driver waits for it until ${until}.`;
  return volumeError('volume-busy', message);
}

/** A service that has itself answered, even with a 500, is no longer at work on the request. */
const isAnswered = (error: unknown): boolean => error instanceof ApiError && !!error.fault;

/**
 * Records the write first, and keeps the record only while the request may be on its way.
 * `lost` means that the caller must look for the result.
 */
export async function sendRecorded<T>(
  context: Context,
  { subject, volume }: { readonly subject: string; readonly volume?: Volume },
  send: () => Promise<T>,
): Promise<{ readonly answer: T } | { readonly lost: unknown }> {
  const { lostWrites } = context.memory;
  for (const earlier of pendingWrites(context, volume)) {
    if (earlier.subject !== subject || earlier.isRepeated) continue;
    const repeated = { ...earlier, isRepeated: true };
    await record(context, repeated);
    lostWrites.set(earlier.key, repeated);
  }
  const write = { key: newKey(), subject, volumeId: volume?.id, sentAt: context.clock.now() };
  const isRecorded = await record(context, write).catch(async (error: unknown) => {
    await erase(context, write);
    throw error;
  });
  try {
    return { answer: await send() };
  } catch (error) {
    if (!mayHaveApplied(error) && !context.signal?.aborted) throw error;
    if (!isAnswered(error)) lostWrites.set(write.key, write);
    return { lost: error };
  } finally {
    if (isRecorded && !lostWrites.has(write.key)) await erase(context, write);
  }
}
