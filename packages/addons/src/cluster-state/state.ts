import type { Discovery } from '@netloom/kube';
import { migrationIn } from '../migration/state.js';
import type { RecordEntry } from '../model/release.js';
import { all, type Session } from '../model/session.js';
import type { AnnotatedAddon } from '../model/types.js';
import { NAMESPACES } from '../objects/resources.js';
import { readAnnotations } from '../records/annotation.js';
import { listRecords, readRelease, sinceRemoval, type StoredRelease } from '../records/store.js';

/** What the cluster serves and what is recorded in it, as read at the start of a plan. */
export interface ClusterState {
  readonly kubernetesVersion: string;
  readonly discovery: Discovery;
  /** The UID of each Namespace, by name. */
  readonly namespaces: ReadonlyMap<string, string | undefined>;
  readonly annotations: readonly AnnotatedAddon[];
  readonly records: readonly RecordEntry[];
  /** The stored state of a migration, if one is under way. */
  readonly migration: string | undefined;
  /** Each installed add-on's newest release. */
  readonly heads: ReadonlyMap<string, StoredRelease>;
}

/** `version` is the server's, if it has been asked for already. */
export async function readClusterState(
  session: Session,
  version?: Promise<string>,
): Promise<ClusterState> {
  const { kube, signal } = session;
  const [kubernetesVersion, discovery, namespaces, { records, heads }] = await Promise.all([
    version ?? kube.version({ signal }),
    kube.discover({ signal }),
    kube.list(NAMESPACES, { metadataOnly: true, signal }),
    readHeads(session),
  ]);
  return {
    kubernetesVersion,
    discovery,
    namespaces: new Map(namespaces.map(({ metadata }) => [metadata.name, metadata.uid])),
    annotations: readAnnotations(namespaces),
    migration: migrationIn(namespaces),
    records,
    heads,
  };
}

export async function readHeads(
  session: Session,
): Promise<Pick<ClusterState, 'records' | 'heads'>> {
  const records = await listRecords(session);
  const addons = [...new Set(records.map(({ addon }) => addon))].sort();
  const newest = addons.flatMap((addon) => sinceRemoval(records, addon).slice(0, 1));
  const releases = await all(newest.map((record) => readRelease(session, record)));
  return { records, heads: new Map(releases.map((release) => [release.spec.name, release])) };
}

export function annotationOf(
  { annotations }: ClusterState,
  { name, namespace }: { name: string; namespace: string },
): AnnotatedAddon | undefined {
  return annotations.find(
    (annotation) => annotation.name === name && annotation.namespace === namespace,
  );
}

/** The newest release that was applied in full and not undone. */
export async function lastDeployed(
  session: Session,
  cluster: ClusterState,
  addon: string,
): Promise<StoredRelease | undefined> {
  const head = cluster.heads.get(addon);
  if (head?.state === 'deployed') return head;
  const record = sinceRemoval(cluster.records, addon).find(({ state }) => state === 'deployed');
  return record && readRelease(session, record);
}
