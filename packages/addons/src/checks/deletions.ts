import { NETWORKING_LABEL, type KubeObject, type Registry } from '@netloom/core';
import type { PlanContext } from '../cluster-state/context.js';
import { isFromClusterFile } from '../desired/addons.js';
import { isDeletion, type Comparison, type PruneAction } from '../model/comparison.js';
import { danger, refusal, warning, type PlanIssue } from '../model/issues.js';
import type { ObjectRef } from '../model/types.js';
import { DAEMON_SET, describe, groupOf, refAt, refOf, typeOf } from '../objects/identity.js';
import { isWorkload } from '../objects/pod-template.js';

/** What an add-on that stays would lose. A file that was cut short looks just like one that was edited. */
export async function checkDeletions(
  { cluster, cache }: PlanContext,
  { desired, diffs, prunes }: Comparison,
  networking: boolean,
  registry: Registry,
): Promise<PlanIssue[]> {
  const { spec, rollbackTo } = desired;
  const head = cluster.heads.get(spec.name);
  const deletions = prunes.filter(isDeletion);
  // A provider's own manifest has no label that says so.
  const isCni =
    networking ||
    head?.networking === true ||
    diffs.some(({ desired }) => isKnownAgent(desired.item.object, registry));
  const hadObjects = deletions.length > 0 || Boolean(head?.inventory.length);
  if (diffs.length === 0 && rollbackTo === undefined)
    return [emptyManifest(spec.name, hadObjects || isCni)];

  // An upgrade may well replace a role. A cut changes nothing but for what it loses.
  const looksCut =
    rollbackTo === undefined && !head?.debts && diffs.every(({ action }) => action === 'none');
  const isVital = ({ address, live }: PruneAction): boolean => {
    const ref = refAt(address);
    if (isCniAgent(live, registry) || (isCni && typeOf(ref) === DAEMON_SET)) return true;
    // A plugin drops anything else only when an option tells it to.
    if (!isCni || isFromClusterFile(spec)) return false;
    return isWorkload(ref) || (looksCut && grantsAccess(ref));
  };
  const vital = deletions.filter(isVital).map(({ address }) => describe(refAt(address)));
  if (vital.length === 0 || (await cache.nodes()).length === 0) return [];
  const cause =
    rollbackTo === undefined
      ? 'the source lacks it. Check that the manifest is complete'
      : `release ${rollbackTo} lacks it`;
  const message = `Part of the cluster's CNI would be deleted (${vital.join(', ')}), since ${cause}. Pods may lose their network.`;
  return [danger('disruption', 'removes-cni', spec.name, message)];
}

export function emptyManifest(addon: string, wouldDoHarm: boolean): PlanIssue {
  const cause = 'Its manifest has no objects, so it may have been truncated.';
  if (!wouldDoHarm) return warning('empty-manifest', addon, cause);
  const message = `${cause} Restore the manifest, or use \`netloom remove ${addon}\` to remove the add-on.`;
  return refusal('empty-manifest', addon, message);
}

/** Whether the object itself shows that it is a CNI's DaemonSet, whichever add-on would delete it. */
export function isCniAgent(live: KubeObject, registry: Registry): boolean {
  const isLabelled =
    typeOf(live) === DAEMON_SET && NETWORKING_LABEL in (live.metadata.labels ?? {});
  return isLabelled || isKnownAgent(refOf(live), registry);
}

function isKnownAgent(ref: ObjectRef, { cnis }: Registry): boolean {
  return (
    typeOf(ref) === DAEMON_SET &&
    cnis.some(({ addons }) => addons?.some(({ workload }) => workload?.name === ref.name))
  );
}

function grantsAccess(ref: ObjectRef): boolean {
  return typeOf(ref) === '/ServiceAccount' || groupOf(ref) === 'rbac.authorization.k8s.io';
}
