import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../base/index.js';

type NamedItem = Record<string, unknown> & { name: string };

const ORDER = '$setElementOrder/';

/**
 * Maps merge, `null` deletes, lists of named items merge by name, and all else is replaced. Lists take
 * the directives `$patch: delete`, `$patch: replace` and `$setElementOrder`.
 */
export function mergePatch(base: unknown, patch: unknown): unknown {
  if (isRecord(patch)) return mergeMap(isRecord(base) ? base : {}, patch);
  if (!Array.isArray(patch)) return patch;
  const items = patch.filter((item) => !isDeepStrictEqual(item, { $patch: 'replace' }));
  if (items.length === patch.length && Array.isArray(base) && base.length > 0) {
    if (isNamedList(base) && isNamedList(patch)) return mergeByName(base, patch);
    // To replace the list would delete all its other items too.
    if (patch.some(isDeletion)) {
      throw new Error(
        '$patch: delete needs a name on every item, in the object and in the patch; a json patch can remove an item by its position',
      );
    }
  }
  return items.filter((item) => !isDeletion(item)).map((item) => mergePatch(undefined, item));
}

export function isDeletion(patch: unknown): boolean {
  return isRecord(patch) && patch.$patch === 'delete';
}

function mergeMap(base: Record<string, unknown>, patch: Record<string, unknown>): unknown {
  const fields = new Map(Object.entries(base));
  const orders = Object.keys(patch).filter((key) => key.startsWith(ORDER));
  for (const [key, value] of Object.entries(patch).filter(([key]) => !orders.includes(key))) {
    if (/^\$(patch$|retainKeys$|deleteFromPrimitiveList\/)/.test(key)) {
      throw new Error(`the directive ${key} is not supported here; a json patch can do the same`);
    }
    if (value === null) fields.delete(key);
    else if (value !== undefined) fields.set(key, mergePatch(fields.get(key), value));
  }
  for (const key of orders) {
    const field = key.slice(ORDER.length);
    if (fields.has(field)) fields.set(field, inOrder(fields.get(field), patch[key], key));
  }
  return Object.fromEntries(fields);
}

function mergeByName(base: readonly NamedItem[], patch: readonly NamedItem[]): unknown[] {
  const merged: unknown[] = [...base];
  for (const item of patch.filter((one) => !isDeletion(one))) {
    const hasSameName = (other: NamedItem): boolean => other.name === item.name;
    const index = base.findIndex(hasSameName);
    // Names can repeat, as where one volume is mounted twice.
    if (index >= 0 && [base, patch].some((list) => list.filter(hasSameName).length > 1)) {
      throw new Error(`several list items are named "${item.name}"; a json patch can pick one`);
    }
    if (index >= 0) merged[index] = mergePatch(merged[index], item);
    else merged.push(mergePatch(undefined, item));
  }
  const deletions = patch.filter(isDeletion);
  return merged.filter((item) => !deletions.some((deletion) => matches(item, deletion)));
}

/** Every stated field has to fit, so that a variable comes back once an option gives it another value. */
function matches(item: unknown, { $patch, ...stated }: NamedItem): boolean {
  return (
    isRecord(item) &&
    Object.entries(stated).every(([key, value]) => isDeepStrictEqual(item[key], value))
  );
}

/** The named items change places among themselves, and the others stay where they are. */
function inOrder(list: unknown, order: unknown, directive: string): unknown {
  if (Array.isArray(list) && list.length === 0) return list;
  if (!isNamedList(list) || !Array.isArray(order))
    throw new Error(`${directive} takes a list of names, for a list of named items`);
  const names = order.map((item: unknown) => (isRecord(item) ? item.name : item));
  const sorted = list
    .filter(({ name }) => names.includes(name))
    .sort((a, b) => names.indexOf(a.name) - names.indexOf(b.name));
  return list.map((item) => (names.includes(item.name) ? sorted.shift() : item));
}

function isNamedList(value: unknown): value is NamedItem[] {
  return (
    Array.isArray(value) &&
    value.length > 0 &&
    value.every((item) => isRecord(item) && typeof item.name === 'string')
  );
}
