import { isRecord, valueAt, type KubeObject } from '@netloom/core';
import { contentOf } from './content.js';
import { child, isEmpty, partition, union, without, type FieldSet } from './field-sets.js';

type ManagedFieldsEntry = NonNullable<KubeObject['metadata']['managedFields']>[number];

const MANAGER = 'netloom';

/** Tools that we take over from. `netloom` is here for the plain create of a create-only object. */
const PREDECESSORS = new Set([
  'kops',
  'helm',
  'kubectl',
  'kubectl-client-side-apply',
  'kubectl-create',
  'kubectl-edit',
  'kubectl-last-applied',
  // The server's name for whoever wrote an object before it tracked managers.
  'before-first-apply',
  MANAGER,
]);

function isOurs({ manager, operation, subresource }: ManagedFieldsEntry): boolean {
  return manager === MANAGER && operation === 'Apply' && !subresource;
}

export function ourEntry(live: KubeObject): ManagedFieldsEntry | undefined {
  return live.metadata.managedFields?.find(isOurs);
}

function ourFields(live: KubeObject): FieldSet {
  return ourEntry(live)?.fieldsV1 ?? {};
}

/** Divides an entry into the fields that become ours and those that stay with their manager. */
function divide(entry: ManagedFieldsEntry, live: KubeObject): { taken: FieldSet; left: FieldSet } {
  const { manager = '', fieldsV1: fields = {} } = entry;
  if (isOurs(entry) || entry.subresource) return { taken: {}, left: fields };
  if (!PREDECESSORS.has(manager)) {
    // A hot fix by `kubectl set` that the source then took up must go when the source drops it.
    const { shared, rest } = partition(
      fields,
      manager.startsWith('kubectl-') ? ourFields(live) : {},
    );
    return { taken: shared, left: rest };
  }
  const { 'f:status': status, 'f:metadata': meta, 'f:stringData': stringData, ...body } = fields;
  const { 'f:annotations': owned, ...metadata } = isRecord(meta) ? meta : {};
  const annotations = Object.entries(isRecord(owned) ? owned : {});
  // A Namespace's state annotations record other add-ons, whoever owns the Namespace.
  const state = annotations.filter(([key]) => key.startsWith('f:addons.k8s.io/'));
  const others = annotations.filter((pair) => !state.includes(pair) && pair[0] !== '.');
  return {
    taken: union([
      body,
      // The server stores `stringData` as `data`.
      stringData ? { 'f:data': stringData } : {},
      under('f:metadata', { ...metadata, ...under('f:annotations', Object.fromEntries(others)) }),
    ]),
    left: {
      ...(status ? { 'f:status': status } : {}),
      ...under('f:metadata', under('f:annotations', Object.fromEntries(state))),
    },
  };
}

function under(key: string, set: FieldSet): FieldSet {
  return isEmpty(set) ? {} : { [key]: set };
}

export function predecessorsOf(live: KubeObject): string[] {
  const entries = (live.metadata.managedFields ?? []).filter(
    (entry) => !isEmpty(divide(entry, live).taken),
  );
  return [...new Set(entries.map(({ manager }) => manager ?? ''))];
}

export function hasInheritedFields(live: KubeObject): boolean {
  return predecessorsOf(live).length > 0;
}

/** The managed fields with our predecessors' folded into ours, so that the next apply drops what it omits. */
export function inheritFields(live: KubeObject, unowned: FieldSet = {}): ManagedFieldsEntry[] {
  const entries = (live.metadata.managedFields ?? []).map((entry) => ({
    entry,
    ...divide(entry, live),
  }));
  const others = entries
    .filter(({ entry, left }) => !isOurs(entry) && !isEmpty(left))
    .map(({ entry, left }) => ({ ...entry, fieldsV1: left }));
  const ours = ourEntry(live);
  const fieldsV1 = union([ourFields(live), unowned, ...entries.map(({ taken }) => taken)]);
  return [
    {
      ...ours,
      manager: MANAGER,
      operation: 'Apply',
      apiVersion: live.apiVersion,
      fieldsType: 'FieldsV1',
      fieldsV1,
    },
    ...others,
  ];
}

/** An applied object without the fields that only our predecessors hold. */
export function withoutInheritedFields(applied: KubeObject, live: KubeObject): KubeObject {
  const parts = (applied.metadata.managedFields ?? []).map((entry) => divide(entry, live));
  return without(
    applied,
    union(parts.map(({ taken }) => taken)),
    union(parts.map(({ left }) => left)),
  ) as KubeObject;
}

/** `found` without the fields that are now others' alone, which we have no business to put back. */
export function restoredBody(found: KubeObject, live: KubeObject): KubeObject {
  const fieldsOf = (entries: readonly ManagedFieldsEntry[] = []): FieldSet =>
    union(entries.map(({ fieldsV1 }) => fieldsV1 ?? {}));
  const others = fieldsOf(live.metadata.managedFields?.filter((entry) => !isOurs(entry)));
  const lost = partition(fieldsOf(found.metadata.managedFields), others).rest;
  return contentOf(without(found, others, union([ourFields(live), lost])) as KubeObject);
}

/** The managed fields of `live` without ours, and with what each manager held in `found`. */
export function handBack(live: KubeObject, found: KubeObject): ManagedFieldsEntry[] {
  const merged = new Map<string, ManagedFieldsEntry>();
  const others = (live.metadata.managedFields ?? []).filter((entry) => !isOurs(entry));
  for (const entry of [...(found.metadata.managedFields ?? []), ...others]) {
    const { manager, operation, apiVersion, subresource, fieldsV1 = {} } = entry;
    const key = [manager, operation, apiVersion, subresource].join();
    merged.set(key, { ...entry, fieldsV1: union([merged.get(key)?.fieldsV1 ?? {}, fieldsV1]) });
  }
  // The server ignores an empty list. One empty entry clears it.
  return merged.size > 0 ? [...merged.values()] : [{}];
}

/** The managers that keep alive a field which we held in `live` and let go of in `applied`. */
export function keepersOfDropped(applied: KubeObject, live: KubeObject): string[] {
  const dropped = partition(ourFields(live), ourFields(applied)).rest;
  return (applied.metadata.managedFields ?? [])
    .filter((entry) => !isEmpty(partition(divide(entry, live).left, dropped).shared))
    .map(({ manager }) => manager ?? '');
}

/** Whether a manager that we do not take over from has set the field at this path. */
export function isOfOthers(live: KubeObject, path: readonly string[]): boolean {
  return (live.metadata.managedFields ?? []).some(
    (entry) =>
      !isOurs(entry) && valueAt(divide(entry, live).left, ...path.map((key) => `f:${key}`)),
  );
}

/** The fields of `spec` that each manager holds and we do not, apart from the managers that we take over from. */
export function specFieldsOfOthers(live: KubeObject): {
  ours: FieldSet;
  others: { manager: string; fields: FieldSet }[];
} {
  const ours = ourFields(live);
  const others = (live.metadata.managedFields ?? [])
    .filter((entry) => !isOurs(entry) && !entry.subresource)
    .map((entry) => {
      const spec = under('f:spec', child(divide(entry, live).left, 'f:spec') ?? {});
      return { manager: entry.manager ?? '', fields: partition(spec, ours).rest };
    });
  return { ours, others: others.filter(({ fields }) => !isEmpty(fields)) };
}
