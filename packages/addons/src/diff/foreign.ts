import type { KubeObject } from '@netloom/core';
import type { LiveCache } from '../cluster-state/context.js';
import type { ObjectDiff } from '../model/comparison.js';
import { all } from '../model/session.js';
import type { ForeignFields } from '../model/types.js';
import { addedFields } from '../objects/diff.js';
import { without } from '../objects/field-sets.js';
import { specFieldsOfOthers } from '../objects/managed-fields.js';
import { isWorkload } from '../objects/pod-template.js';

/** `kubectl rollout restart` leaves it, and it does nothing more. */
const RESTARTED_AT = '["kubectl.kubernetes.io/restartedAt"]';

/**
 * What other managers have added to an add-on's workloads, and an apply leaves there.
 * `settled` has the metadata of the objects that were not read, which shows whether one has to be.
 */
export async function findForeignFields(
  cache: LiveCache,
  diffs: readonly ObjectDiff[],
  settled: ReadonlyMap<string, KubeObject>,
): Promise<ForeignFields[]> {
  const staying = diffs.filter(
    ({ desired: { item }, action }) =>
      isWorkload(item.object) && !item.createOnly && action !== 'create' && action !== 'recreate',
  );
  const found = await all(
    staying.map(async ({ desired: { key, address, item }, result, live }) => {
      const listed = settled.get(key);
      const hasAny = listed && specFieldsOfOthers(listed).others.length > 0;
      const workload = result ?? live ?? (hasAny ? await cache.read(address) : undefined);
      return workload ? fieldsIn(workload).map((one) => ({ object: item.object, ...one })) : [];
    }),
  );
  return found.flat();
}

function fieldsIn(workload: KubeObject): Omit<ForeignFields, 'object'>[] {
  const { ours, others } = specFieldsOfOthers(workload);
  return others
    .map(({ manager, fields }) => ({
      manager,
      fields: addedFields(without(workload, fields, ours) as KubeObject, workload).filter(
        ({ path }) => !path.endsWith(RESTARTED_AT),
      ),
    }))
    .filter(({ fields }) => fields.length > 0)
    .sort((a, b) => a.manager.localeCompare(b.manager));
}
