import { isRecord, NetloomError, type KubeObject } from '@netloom/core';
import type { Address } from '@netloom/kube';
import { applyOver, type Seen } from '../model/conditional.js';
import type { RecordEntry, Release } from '../model/release.js';
import { all, type Session } from '../model/session.js';
import { SECRETS } from '../objects/resources.js';
import {
  checkFormat,
  damaged,
  decodeBlob,
  encodeRelease,
  entryOf,
  hasOwnName,
  partsOf,
  RECORD_LABEL,
  RECORD_NAMESPACE,
  REMOVED_LABEL,
} from './secrets.js';

export const RELEASES_KEPT = 10;

export interface StoredRelease extends Release {
  objects(): Promise<readonly KubeObject[]>;
}

/** Newest first. */
export async function listRecords({ kube, signal }: Session): Promise<RecordEntry[]> {
  const secrets = await kube.list(SECRETS, {
    namespace: RECORD_NAMESPACE,
    labelSelector: RECORD_LABEL,
    metadataOnly: true,
    signal,
  });
  secrets.forEach(checkFormat);
  return secrets
    .map(entryOf)
    .filter(hasOwnName)
    .sort((a, b) => b.revision - a.revision);
}

export function releasesOf(records: readonly RecordEntry[], addon: string): RecordEntry[] {
  return records.filter((record) => record.addon === addon && !record.isPart);
}

/** The releases of the present installation. Older ones are the history of a CNI that another replaced. */
export function sinceRemoval(records: readonly RecordEntry[], addon: string): RecordEntry[] {
  const releases = releasesOf(records, addon);
  const end = releases.findIndex(({ isRemoved }) => isRemoved);
  return end < 0 ? releases : releases.slice(0, end);
}

/** Ends the installation that these records are of, and keeps them. */
export async function markRemoved(
  { kube, signal }: Session,
  records: readonly RecordEntry[],
): Promise<void> {
  const newest = records.find(({ isPart }) => !isPart);
  const metadata = { uid: newest?.uid, labels: { [REMOVED_LABEL]: 'true' } };
  if (newest) await kube.patch(addressOf(newest.secret), { metadata }, { signal });
}

export async function readRelease(session: Session, record: RecordEntry): Promise<StoredRelease> {
  const read = (name: string): Promise<KubeObject | undefined> =>
    session.kube.get(addressOf(name), { signal: session.signal });
  const secret = await read(record.secret);
  if (!secret) throw stalePlan();
  const decode = async (blob: 'release' | 'objects'): Promise<unknown> =>
    decodeBlob(secret, blob, await all(partsOf(secret, blob).map(read)));
  const release = await decode('release');
  if (!isRecord(release) || !isRecord(release.spec) || !Array.isArray(release.inventory)) {
    throw damaged(secret, 'it does not hold a release');
  }
  return {
    ...(release as unknown as Release),
    objects: async () => (await decode('objects')) as KubeObject[],
  };
}

/** The last version seen of each record's Secret, by name. */
export type RecordVersions = Map<string, Seen>;

export function versionsOf(records: readonly RecordEntry[]): RecordVersions {
  return new Map(records.map((record) => [record.secret, record]));
}

/** Returns whether it may leave surplus records: old releases, or parts that it no longer names. */
export async function saveRelease(
  session: Session,
  versions: RecordVersions,
  release: Release,
  objects: Buffer,
): Promise<boolean> {
  const { secret, parts } = encodeRelease(release, objects);
  async function save(body: KubeObject): Promise<void> {
    const { name } = body.metadata;
    const saved = await applyOver(session, addressOf(name), body, versions.get(name));
    versions.set(name, saved.metadata);
  }
  await all(parts.map(save));
  await save(secret);
  return parts.length > 0 || release.revision > RELEASES_KEPT;
}

/** Releases beyond the last ten, and parts that no remaining release names. */
export function surplusRecords(records: readonly RecordEntry[]): RecordEntry[] {
  const kept = records.filter((record) =>
    releasesOf(records, record.addon).slice(0, RELEASES_KEPT).includes(record),
  );
  const needed = new Set(kept.flatMap(({ secret, parts }) => [secret, ...parts]));
  return records.filter(({ secret }) => !needed.has(secret));
}

/** Oldest first and parts last, so that an interruption leaves the newest release whole. */
export async function deleteRecords(
  { kube, signal }: Session,
  records: readonly RecordEntry[],
): Promise<void> {
  const releases = records.filter(({ isPart }) => !isPart).reverse();
  for (const { secret, uid } of [...releases, ...records.filter(({ isPart }) => isPart)]) {
    await kube.delete(addressOf(secret), { uid, signal });
  }
}

export function stalePlan(cause = 'Another apply changed the cluster'): NetloomError {
  return new NetloomError('plan-stale', `${cause} while this plan was made or waiting.`, {
    hint: 'Plan again.',
  });
}

function addressOf(name: string): Address {
  return { resource: SECRETS, namespace: RECORD_NAMESPACE, name };
}

/** Passes over the steps of a migration, whose CNI may write no config and enforce no policy. */
export async function firstLasting(
  session: Session,
  records: readonly RecordEntry[],
): Promise<number | undefined> {
  for (const record of records)
    if (!(await readRelease(session, record)).spec.interim) return record.revision;
  return undefined;
}
