import {
  isDeletion,
  type Comparison,
  type ObjectDiff,
  type PruneAction,
} from '../model/comparison.js';
import type { DeleteOperation, RestoreOperation, WriteOperation } from '../model/operations.js';
import type { ObjectChange } from '../model/types.js';
import { refAt } from './identity.js';
import { hasInheritedFields } from './managed-fields.js';
import { permissionsBetween } from './permissions.js';
import { defaultsInTheWay } from './placeholders.js';

export function changesOf({ diffs, prunes }: Pick<Comparison, 'diffs' | 'prunes'>): ObjectChange[] {
  return [
    ...diffs.flatMap(({ desired, action, reason, fields, live, result, body }) => {
      if (action === 'none') return [];
      const permissions = permissionsBetween(live, result ?? body);
      return [{ object: desired.item.object, action, reason, fields, ...permissions }];
    }),
    ...prunes.map(({ address, action, reason, fields = [], live }) => ({
      object: refAt(address),
      action,
      reason,
      fields,
      ...(action === 'delete' && permissionsBetween(live, undefined)),
    })),
  ];
}

export function writesOf(diffs: readonly ObjectDiff[]): WriteOperation[] {
  return diffs.flatMap(({ desired: { addon, address, item }, action, body, live }) => {
    if (action === 'none' || !body) return [];
    const inherit =
      live && (defaultsInTheWay(body, live) ?? (hasInheritedFields(live) ? {} : undefined));
    return {
      addon,
      action,
      address,
      body,
      createOnly: item.createOnly,
      uid: live?.metadata.uid,
      resourceVersion: live?.metadata.resourceVersion,
      inherit,
    };
  });
}

export function restoresOf(addon: string, prunes: readonly PruneAction[]): RestoreOperation[] {
  return prunes.flatMap(({ address, live, adoption }) =>
    adoption
      ? {
          addon,
          address,
          uid: live.metadata.uid,
          found: adoption.found,
          recreate: adoption.recreate,
        }
      : [],
  );
}

export function deletesOf(addon: string, prunes: readonly PruneAction[]): DeleteOperation[] {
  return prunes
    .filter(isDeletion)
    .map(({ address, live }) => ({ addon, address, uid: live.metadata.uid }));
}
