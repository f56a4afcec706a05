import { isDeepStrictEqual } from 'node:util';
import { isRecord, valueAt, type KubeObject, type Patch } from '@netloom/core';
import { describe, groupOf, keyOf, refOf } from '../objects/identity.js';
import { configKeysOf, isWorkload } from '../objects/pod-template.js';
import { lostAccess } from './access.js';
import { withoutDefaults } from './normal-form.js';
import { isImported } from './read.js';

export interface ExplainedPatch {
  readonly patch: Patch;
  readonly reason: string;
}

/** Live objects in their normal form, by key. */
export type LiveObjects = ReadonlyMap<string, KubeObject>;

type Fields = Record<string, unknown>;
type NamedItem = Fields & { name: string };

const OPEN_MAPS = ['annotations', 'resources', 'limits', 'requests'];

/** The least patches that turn what is rendered into what runs. */
export function patchesFor(rendered: readonly KubeObject[], live: LiveObjects): ExplainedPatch[] {
  const used = rendered.flatMap((object) => configKeysOf(object, object.metadata.namespace));
  return rendered.filter(isImported).flatMap((object): ExplainedPatch[] => {
    const ref = refOf(object);
    const target = { kind: ref.kind, name: ref.name };
    const running = live.get(keyOf(ref));
    if (!running) {
      // Its creation would start pods, or restart those that use it.
      if (!isWorkload(ref) && !used.includes(keyOf(ref))) return [];
      const reason = `The cluster has no ${describe(ref)}. Remove this patch to create it.`;
      return [{ patch: { target, merge: { $patch: 'delete' } }, reason }];
    }
    if (groupOf(ref) === 'rbac.authorization.k8s.io') {
      const json = lostAccess(object, running);
      const reason = `${describe(ref)} grants more than the plugin's does.`;
      return json.length > 0 ? [{ patch: { target, json }, reason }] : [];
    }
    const merge = changesOf(withoutDefaults(object), running);
    const reason = `${describe(ref)}, where it differs from what the options give.`;
    return Object.keys(merge).length > 0 ? [{ patch: { target, merge }, reason }] : [];
  });
}

/** The object's own labels and annotations are only added to, since Netloom's restart nothing. */
function changesOf({ metadata, ...rendered }: KubeObject, running: KubeObject): Fields {
  const marks = (['labels', 'annotations'] as const).map((field) => [
    field,
    { ...metadata[field], ...running.metadata[field] },
  ]);
  return diffMaps(
    { ...rendered, metadata: { labels: {}, annotations: {}, ...metadata } },
    { ...running, metadata: { ...metadata, ...Object.fromEntries(marks) } },
  );
}

function diffMaps(from: Fields, to: Fields): Fields {
  const keys = [...new Set([...Object.keys(from), ...Object.keys(to)])];
  return Object.fromEntries(
    keys.flatMap((key): [string, unknown][] => {
      const [old, wanted] = [valueAt(from, key), valueAt(to, key)];
      if (isDeepStrictEqual(old, wanted)) return [];
      if (isNamedList(old) && (wanted === undefined || isNamedList(wanted)))
        return diffNamed(key, old, wanted ?? []);
      if (isRecord(old) && isRecord(wanted)) return [[key, diffMaps(old, wanted)]];
      // Key by key, so that an option can still add another.
      if (isRecord(old) && OPEN_MAPS.includes(key)) return [[key, diffMaps(old, {})]];
      // Where a name repeats, items cannot be merged by it.
      const wouldMerge = [old, wanted].every((list) => Array.isArray(list) && list.every(hasName));
      return [[key, wouldMerge ? [{ $patch: 'replace' }, ...(wanted as [])] : (wanted ?? null)]];
    }),
  );
}

function diffNamed(key: string, from: NamedItem[], to: NamedItem[]): [string, unknown][] {
  const [oldNames, newNames] = [from.map(({ name }) => name), to.map(({ name }) => name)];
  const changed = to.flatMap((item) => {
    const old = from.find(({ name }) => name === item.name);
    if (!old) return [item];
    return isDeepStrictEqual(old, item) ? [] : [{ name: item.name, ...diffMaps(old, item) }];
  });
  // With its value, so that the variable comes back when an option changes it.
  const deleted = from
    .filter(({ name }) => !newNames.includes(name))
    .map(({ name, value }) => ({ name, value, $patch: 'delete' }));

  const merged = [...new Set([...oldNames, ...newNames])].filter((name) => newNames.includes(name));
  const misplaced = newNames.filter((name, index) => merged[index] !== name);
  const changes: [string, unknown[]][] = [
    [key, [...changed, ...deleted]],
    [`$setElementOrder/${key}`, misplaced],
  ];
  return changes.filter(([, list]) => list.length > 0);
}

function hasName(item: unknown): item is NamedItem {
  return typeof valueAt(item, 'name') === 'string';
}

function isNamedList(value: unknown): value is NamedItem[] {
  return (
    Array.isArray(value) &&
    value.every(hasName) &&
    new Set(value.map(({ name }) => name)).size === value.length
  );
}

/** How many values the patches have to state. */
export function sizeOf(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 1;
  return Object.values(value).reduce((sum: number, part) => sum + sizeOf(part), 0);
}
