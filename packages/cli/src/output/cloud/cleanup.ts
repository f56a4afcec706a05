import type { applyCloudCleanup, CloudResource, planCloudCleanup } from '@netloom/cloud-controller';
import type { CleanupStep, InventoryItem } from '@netloom/core';
import {
  count,
  indent,
  paragraphs,
  section,
  styled,
  table,
  type Line,
  type Style,
} from '../text.js';

type Plan = Awaited<ReturnType<typeof planCloudCleanup>>;
type Results = Awaited<ReturnType<typeof applyCloudCleanup>>;

const STYLES: Record<CleanupStep['action'], Style> = {
  delete: 'red',
  unmark: 'yellow',
  keep: 'dim',
};

export const ownerOf = ({ service }: InventoryItem): string =>
  `Service ${service?.namespace}/${service?.name}`;

export function formatCleanup(
  { clusterUid, steps, blockers }: Plan,
  unmarked: readonly CloudResource[],
): Line[] {
  const rows = table(
    steps.map(({ action, item }) => [
      styled(STYLES[action], action),
      item.kind,
      item.id,
      item.detail,
      ownerOf(item),
    ]),
  );
  const lines = rows.flatMap((row, index) => [
    row,
    ...(steps[index]?.note ? indent([[steps[index].note]], 8) : []),
  ]);
  return paragraphs([
    section(
      'Blocked:',
      blockers.map((blocker) => [styled('red', blocker)]),
    ),
    steps.length > 0
      ? section(`Cluster ${clusterUid}:`, lines)
      : [[`Nothing of cluster ${clusterUid} is left to clean up.`]],
    section(
      'Never deleted, since nothing proves whose they are:',
      table(unmarked.map(({ kind, id, detail }) => [kind, id, detail])),
    ),
  ]);
}

export function formatResults(results: Results): Line[] {
  const left = results.filter(({ outcome }) => outcome !== 'done');
  return [
    [],
    ...left.map(({ outcome, item, reason }) => [
      styled('yellow', `${outcome}: `),
      `${item.kind} ${item.id}: ${reason}`,
    ]),
    [`${count(results.length - left.length, 'step')} of ${results.length} done.`],
  ];
}
