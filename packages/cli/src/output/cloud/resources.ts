import type { CloudResource } from '@netloom/cloud-controller';
import { heading, indent, paragraphs, styled, table, type Line } from '../text.js';

const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
  ['s', 1],
] as const;

/** A table for each cluster, the connected one first. */
export function formatResources(
  resources: readonly CloudResource[],
  connected: string | undefined,
  now: number,
): Line[] {
  const titleOf = ({ clusterUid, clusterName }: CloudResource): string => {
    if (clusterUid)
      return `Cluster ${clusterUid}${clusterUid === connected ? ' (connected)' : ''}:`;
    return clusterName
      ? `Volumes of a cluster named ${clusterName}:`
      : 'With no mark of a cluster:';
  };
  const rank = ({ clusterUid }: CloudResource): number =>
    !clusterUid ? 2 : clusterUid === connected ? 0 : 1;
  const sorted = resources.toSorted(
    (a, b) =>
      rank(a) - rank(b) ||
      titleOf(a).localeCompare(titleOf(b)) ||
      ownerOf(a).localeCompare(ownerOf(b)),
  );
  return paragraphs(
    [...new Set(sorted.map(titleOf))].map((title) => [
      heading(title),
      ...indent(
        table([
          heading('OWNER', 'KIND', 'ID', 'STATE', 'AGE', 'DETAIL'),
          ...sorted
            .filter((one) => titleOf(one) === title)
            .map((one) => [
              one.orphan
                ? styled('yellow', `${one.owner ? ownerOf(one) : 'Node'} (gone)`)
                : ownerOf(one),
              one.kind,
              one.id,
              one.state ?? '-',
              ageOf(one.createdAt, now),
              one.detail,
            ]),
        ]),
      ),
    ]),
  );
}

function ownerOf({ owner }: CloudResource): string {
  return owner ? `${owner.kind} ${[owner.namespace, owner.name].filter(Boolean).join('/')}` : '-';
}

function ageOf(createdAt: string | undefined, now: number): string {
  const seconds = Math.max(0, now - Date.parse(createdAt ?? '')) / 1000;
  const [unit, length] = UNITS.find(([, size]) => seconds >= 2 * size) ?? ['s', 1];
  return Number.isNaN(seconds) ? '-' : `${Math.floor(seconds / length)}${unit}`;
}
