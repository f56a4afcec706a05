import type { ObjectChange } from '@netloom/addons';
import { formatChange, formatHeading, formatInFull, marker } from '../changes.js';
import { groupBy, listOf } from '../lists.js';
import { count, diffLine, indent, styled, type Line } from '../text.js';
import { isMetadata, isSchema, sumUpMetadata, sumUpSchemas } from './summaries.js';

/** Up to this many objects that are alike keep a line each. */
const FEW = 3;
/** Up to this many sets of permissions keep a line each. */
const FEW_PERMISSIONS = 2;
const RUNS_PODS = /^(DaemonSet|Deployment|StatefulSet|ReplicaSet|Job|CronJob|Pod)$/;

/** In the order in which they matter. */
const RANKS = ['loss', 'pods', 'data', 'other', 'new', 'permissions', 'quiet'] as const;

/** An add-on's changes, with what alters behaviour first. Unless `full`, the rest is summed up. */
export function formatChanges(changes: readonly ObjectChange[], full: boolean): Line[] {
  const ranked = (rank: (typeof RANKS)[number]): ObjectChange[] =>
    changes.filter((change) => rankOf(change) === rank);
  if (full) {
    return RANKS.flatMap(ranked).flatMap((change) => [
      ...formatInFull(change),
      ...indent(formatPermissions(change, Infinity), 4),
    ]);
  }
  return [
    ...(['loss', 'pods', 'data', 'other'] as const).flatMap(ranked).flatMap(formatBriefly),
    ...grouped(ranked('new'), ({ object, reason }) => `${object.kind} ${reason}`),
    ...ranked('permissions').flatMap(formatBriefly),
    ...sumUpSchemas(changes),
    ...grouped(ranked('quiet'), ({ action, reason }) => `${action} ${reason}`),
    ...sumUpMetadata(changes),
  ];
}

/** Whether `--full` would show more. */
export function isSummedUp(changes: readonly ObjectChange[]): boolean {
  const plain = (full: boolean): string => JSON.stringify(formatChanges(changes, full));
  return plain(true) !== plain(false);
}

function rankOf(change: ObjectChange): (typeof RANKS)[number] {
  const { action, object, permissions } = change;
  const fields = detailsOf(change);
  if (action === 'delete' || action === 'recreate') return 'loss';
  if (RUNS_PODS.test(object.kind) && (action === 'create' || fields.length > 0)) return 'pods';
  if (fields.length > 0) return /^(ConfigMap|Secret)$/.test(object.kind) ? 'data' : 'other';
  if (permissions && permissions.gained.length + permissions.lost.length > 0) return 'permissions';
  return action === 'create' ? 'new' : 'quiet';
}

/** The fields that no summary stands for. */
function detailsOf({ object, fields, permissions }: ObjectChange): ObjectChange['fields'] {
  return fields.filter(
    ({ path }) =>
      !isMetadata(object, path) &&
      !isSchema(object, path) &&
      !(permissions && /^(rules|subjects|roleRef)\b/.test(path)),
  );
}

function formatBriefly(change: ObjectChange): Line[] {
  return [
    ...formatChange({ ...change, fields: detailsOf(change) }),
    ...indent(formatPermissions(change, FEW_PERMISSIONS), 4),
  ];
}

function formatPermissions({ permissions }: ObjectChange, maxLines: number): Line[] {
  const lines = (mark: string, verb: string, list: readonly string[] = []): Line[] =>
    (list.length > maxLines ? [list.join('; ')] : list).map((text) =>
      diffLine(mark, `${verb} ${text}`),
    );
  return [...lines('-', 'loses', permissions?.lost), ...lines('+', 'gains', permissions?.gained)];
}

function grouped(
  changes: readonly ObjectChange[],
  likeness: (change: ObjectChange) => string,
): Line[] {
  return groupBy(changes, likeness).flatMap((group): Line[] => {
    if (group.length <= FEW) return group.map(formatHeading);
    const [{ action, reason, object }] = group;
    const kinds = groupBy(group, (change) => change.object.kind);
    const members =
      kinds.length > 1
        ? kinds.map((same) => `${same.length} ${same[0].object.kind}`).join(', ')
        : `${object.kind} ${listOf(group.map((change) => change.object.name))}`;
    const why = reason ? `: ${reason}` : '';
    return [[marker(action), count(group.length, 'object'), why, styled('dim', ` (${members})`)]];
  });
}
