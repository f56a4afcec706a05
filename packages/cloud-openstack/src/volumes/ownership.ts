// Cinder's names need not be unique, so the metadata says whose a volume or snapshot is.
import type { Collection, Item } from './collection.js';
import type { Context } from './context.js';

type Marks = Readonly<Record<string, string>>;

/** Upstream's keys, so that what its driver made is known too. */
export const CLUSTER_KEY = 'cinder.csi.openstack.org/cluster';
const CLAIM_KEYS = 'csi.storage.k8s.io/';
/** The sidecars end a name with the UID of its claim. */
const ENDS_IN_UID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

function bears({ name, metadata }: Item, marks: Marks): boolean {
  // This Cinder shows no metadata of snapshots, so only the source volume can be compared.
  if (!metadata) return true;
  if ((metadata[CLUSTER_KEY] ?? '') !== (marks[CLUSTER_KEY] ?? '')) return false;
  const shared = Object.keys(marks).filter((key) => key.startsWith(CLAIM_KEYS) && key in metadata);
  if (shared.some((key) => metadata[key] !== marks[key])) return false;
  // With no --cluster, 1.0.0 left no mark. A caller that gives none goes by the name.
  const isUnmarked = CLUSTER_KEY in marks && !(CLUSTER_KEY in metadata) && shared.length === 0;
  return !isUnmarked || ENDS_IN_UID.test(name);
}

const rankOf = ({ status }: Item): number =>
  Number(status === 'deleting') - Number(status === 'in-use');
const timeOf = ({ createdAt }: Item): number => createdAt?.getTime() ?? 0;

/**
 * Those of this name, with the one to use first: one that is attached, or else the oldest. What
 * arrives late is younger than what was handed out, so every process makes the same choice.
 */
export async function findNamed<T extends Item>(
  from: Collection<T>,
  name: string,
  marks: Marks = {},
): Promise<{ readonly ours: T[]; readonly others: T[] }> {
  // Cinder lists the newest first, which breaks a tie.
  const all = (await from.named(name)).reverse();
  all.sort((a, b) => rankOf(a) - rankOf(b) || timeOf(a) - timeOf(b));
  return {
    ours: all.filter((one) => bears(one, marks)),
    others: all.filter((one) => !bears(one, marks)),
  };
}

export const idsOf = (items: readonly Item[]): string => items.map(({ id }) => id).join(', ');

export function reportDuplicates(
  context: Context,
  kind: string,
  { id, name }: Item,
  namesakes: readonly Item[],
): void {
  const duplicates = namesakes.filter((one) => one.id !== id && one.status !== 'deleting');
  if (duplicates.length === 0) return;
  context.warn(
    'volume-duplicate',
    `The ${kind} ${id}, named ${JSON.stringify(name)}, has duplicates, which are kept: ${idsOf(duplicates)}.`,
    'Delete those that nothing in the cluster refers to.',
  );
}
