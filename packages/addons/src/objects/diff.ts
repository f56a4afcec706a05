import { isDeepStrictEqual } from 'node:util';
import { isRecord, type KubeObject } from '@netloom/core';
import { HIDDEN, maskChange, maskText } from '@netloom/io/secrets/text';
import type { FieldChange } from '../model/types.js';
import { contentOf } from './content.js';
import { mask, type PathStep } from './mask.js';

interface Difference {
  readonly path: readonly PathStep[];
  readonly before?: unknown;
  readonly after?: unknown;
}

/** The fields that differ, with secret values masked. */
export function diffFields(before: KubeObject, after: KubeObject): FieldChange[] {
  return compare([], contentOf(before), contentOf(after)).map(
    ({ path, before: old, after: next }) => ({
      path: formatPath(path),
      ...maskChange(
        old === undefined ? undefined : (hide) => mask(before, path, old, hide),
        next === undefined ? undefined : (hide) => mask(after, path, next, hide),
      ),
    }),
  );
}

/** The fields that only `after` has, with secret values masked. */
export function addedFields(before: KubeObject, after: KubeObject): FieldChange[] {
  return compare([], contentOf(before), contentOf(after))
    .filter((difference) => difference.before === undefined)
    .map(({ path, after: value }) => ({
      path: formatPath(path),
      after: mask(after, path, value, () => HIDDEN),
    }));
}

function compare(path: readonly PathStep[], before: unknown, after: unknown): Difference[] {
  if (isDeepStrictEqual(before, after)) return [];
  const inner = compareParts(path, before, after);
  return inner.length > 0 ? inner : [{ path, before, after }];
}

/** Descends even where one side is absent, so that each field that comes or goes is named. */
function compareParts(path: readonly PathStep[], before: unknown, after: unknown): Difference[] {
  const [oldMap, newMap] = [before ?? {}, after ?? {}];
  if (isRecord(oldMap) && isRecord(newMap)) {
    const keys = [...new Set([...Object.keys(oldMap), ...Object.keys(newMap)])].sort();
    const own = (map: Record<string, unknown>, key: string): unknown =>
      Object.hasOwn(map, key) ? map[key] : undefined;
    return keys.flatMap((key) => compare([...path, key], own(oldMap, key), own(newMap, key)));
  }
  const [oldList, newList] = [before ?? [], after ?? []];
  if (!Array.isArray(oldList) || !Array.isArray(newList)) return [];
  const [oldItems, newItems] = [byName(oldList), byName(newList)];
  return oldItems && newItems
    ? compareNamed(path, oldItems, newItems)
    : compareUnnamed(path, oldList, newList);
}

type NamedItems = Map<string, Record<string, unknown>>;

function byName(list: readonly unknown[]): NamedItems | undefined {
  const items: NamedItems = new Map();
  for (const item of list) {
    if (!isRecord(item) || typeof item.name !== 'string' || items.has(item.name)) return undefined;
    const { name, ...rest } = item;
    items.set(name, rest);
  }
  return items;
}

function compareNamed(
  path: readonly PathStep[],
  before: NamedItems,
  after: NamedItems,
): Difference[] {
  const names = new Set([...before.keys(), ...after.keys()]);
  const changes = [...names].flatMap((item) =>
    compare([...path, { item }], before.get(item), after.get(item)),
  );
  const oldOrder = [...before.keys()].filter((name) => after.has(name));
  const newOrder = [...after.keys()].filter((name) => before.has(name));
  if (isDeepStrictEqual(oldOrder, newOrder)) return changes;
  return [...changes, { path: [...path, { item: 'order' }], before: oldOrder, after: newOrder }];
}

function compareUnnamed(
  path: readonly PathStep[],
  before: readonly unknown[],
  after: readonly unknown[],
): Difference[] {
  const missingFrom = (list: readonly unknown[], other: readonly unknown[]): number[] =>
    [...list.keys()].filter((index) => !other.some((item) => isDeepStrictEqual(item, list[index])));
  const [gone, come] = [missingFrom(before, after), missingFrom(after, before)];
  if (isDeepStrictEqual(gone, come)) {
    return gone.flatMap((item) => compare([...path, { item }], before[item], after[item]));
  }
  return [
    ...gone.map((item) => ({ path: [...path, { item }], before: before[item] })),
    ...come.map((item) => ({ path: [...path, { item }], after: after[item] })),
  ];
}

function formatPath(path: readonly PathStep[]): string {
  const parts = path.map((step) => {
    if (typeof step !== 'string') return `[${maskText(String(step.item))}]`;
    return /^[\w-]+$/.test(step) ? `.${step}` : `[${JSON.stringify(maskText(step))}]`;
  });
  return parts.join('').replace(/^\./, '');
}
