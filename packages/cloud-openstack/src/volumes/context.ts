import type { CloudCall, Volume, VolumeSnapshot } from '@netloom/core/cloud';
import type { Clock, Service } from '../client/index.js';
import type { Collection, Item } from './collection.js';
import { notFound, volumeError } from './errors.js';

/** A write that was sent, and whose outcome is not known. */
export interface PendingWrite {
  readonly key: string;
  /** Such as `attach SERVER`. */
  readonly subject: string;
  readonly sentAt: number;
  /** It was sent again, so a result does not show that this request has arrived. */
  readonly isRepeated?: boolean;
  /** The volume whose metadata records it. The create of a volume is recorded in a file. */
  readonly volumeId?: string;
}

/** What a process remembers from one call to the next. */
export interface Memory {
  /** By key. */
  readonly lostWrites: Map<string, PendingWrite>;
  /** The keys of records that no longer count, and could not be removed. */
  readonly spentKeys: Set<string>;
  /** False once Cinder has forbidden the removal of a record, since they would pile up. */
  mayRecord: boolean;
  /** By ID, when Cinder finished each volume that was made empty. */
  readonly emptyAt: Map<string, Date>;
}

/** All that one call works with. */
export interface Context {
  readonly volumes: Collection<Volume>;
  readonly snapshots: Collection<VolumeSnapshot>;
  readonly cinder: Service;
  /** The path of something in Cinder that is the project's. */
  pathTo(...path: string[]): string[];
  readonly nova: Service;
  readonly clock: Clock;
  readonly signal: AbortSignal | undefined;
  readonly onWrite: CloudCall['onWrite'];
  readonly dryRun: boolean;
  readonly memory: Memory;
  readonly stateDir: string | undefined;
  warn(code: string, message: string, hint: string): void;
  /** Whether one of Cinder's microversions may be asked for. */
  supports(microversion: string): Promise<boolean>;
}

export const CLI = 'openstack --os-volume-api-version 3.27 volume attachment';

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 4000;
const TIMEOUT_MS = 120_000;

/** Polls for as long as `pending` holds. Undefined if the thing is gone. */
export async function waitWhile<T extends Item>(
  { clock, signal }: Context,
  from: Collection<T>,
  id: string,
  pending: (item: T) => boolean | Promise<boolean>,
): Promise<T | undefined> {
  const deadline = clock.now() + TIMEOUT_MS;
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 1.5, LONGEST_PAUSE_MS)) {
    const item = await from.get(id);
    if (!item || !(await pending(item))) return item;
    if (clock.now() >= deadline) {
      const message = `The ${from.kind} ${id} is still ${item.status} after ${TIMEOUT_MS / 1000} s.`;
      throw volumeError('volume-busy', message + wayOut(item));
    }
    await clock.sleep(pause, signal);
  }
}

function wayOut({ id, status }: Item): string {
  if (status !== 'reserved' && status !== 'attaching') return '';
  return ` If no server is attaching it, find the record with \`${CLI} list --volume-id ${id}\`, and remove it with \`${CLI} delete ID\`.`;
}

/** The same, for a volume that has to exist and be sound. */
export async function soundVolume(
  context: Context,
  id: string,
  pending: (volume: Volume) => boolean | Promise<boolean>,
): Promise<Volume> {
  const waits = (one: Volume): boolean | Promise<boolean> => one.state !== 'failed' && pending(one);
  const volume = await waitWhile(context, context.volumes, id, waits);
  if (!volume) throw notFound('volume', id);
  if (volume.state === 'failed') throw failed('volume', volume);
  return volume;
}

export function isBusy({ state }: Item): boolean {
  return state === 'busy';
}

export function failed(kind: string, { id, status }: Item): Error {
  const message = `The ${kind} ${id} has the status ${status}. \`openstack volume message list\` may say why.`;
  return volumeError('volume-failed', message);
}

export function inUse({ id, attachments }: Volume, consequence: string): Error {
  const holders = attachments.map(({ instanceId }) => `server ${instanceId}`).join(', ');
  const message = `The volume ${id} is attached to ${holders || 'a host'}, ${consequence}.`;
  return volumeError('volume-in-use', message);
}
