import { bumpsBetween, NETWORKING_LABEL, type KubeObject, type Registry } from '@netloom/core';
import { checkAddon, helmReleasesOf } from '../checks/addon.js';
import { checkDeletions } from '../checks/deletions.js';
import { runGuards } from '../checks/guards.js';
import { checkDroppedSecrets } from '../checks/secrets.js';
import { checkSource } from '../checks/sources.js';
import { annotationOf, lastDeployed, type ClusterState } from '../cluster-state/state.js';
import { changesBehaviour, isDeletion, type Comparison } from '../model/comparison.js';
import type { DesiredAddon } from '../model/desired.js';
import type { PlanIssue } from '../model/issues.js';
import type { AddonOperations } from '../model/operations.js';
import type { PendingWork, RollingUpdateScope } from '../model/release.js';
import type { AddonAction, AddonPlan, ObjectChange } from '../model/types.js';
import { changesOf, deletesOf, restoresOf, writesOf } from '../objects/changes.js';
import { DAEMON_SET, refAt, typeOf } from '../objects/identity.js';
import { stampOf } from '../objects/pod-template.js';
import { ISSUER_CRD_KEY, planPki } from '../pki/pki.js';
import type { PruneContext } from '../prune/objects.js';
import { isFromClusterFile } from '../desired/addons.js';
import { agrees, knownVersion } from '../records/annotation.js';
import { firstLasting, releasesOf, sinceRemoval, type StoredRelease } from '../records/store.js';
import { covers } from '../writes/nodes.js';
import { adoptionsOf } from './adoptions.js';
import { captureBaseline } from './baseline.js';
import { asReplaced, checkCanary, findOutdated, stampsBefore } from './canary.js';
import { notesOn } from './notes.js';
import { decide, isSameSpec } from './decide.js';

export interface PlannedAddon {
  readonly plan: AddonPlan;
  /** Absent if there is nothing to write. */
  readonly operations?: AddonOperations;
  readonly issues: readonly PlanIssue[];
}

interface AddonOptions {
  readonly registry: Registry;
  readonly canary?: boolean;
  readonly migration?: object;
}

/** Turns one add-on's comparison into what the operator reads and what the engine writes. */
export async function planAddon(
  context: PruneContext,
  comparison: Comparison,
  { registry, canary, migration }: AddonOptions,
): Promise<PlannedAddon> {
  const { session, cluster, desiredKeys } = context;
  const { desired, adopting, diffs, prunes, foreignFields } = comparison;
  const { spec } = desired;
  const head = cluster.heads.get(spec.name);
  const annotation = annotationOf(cluster, spec);
  const pki = spec.needsPKI
    ? await planPki(session, cluster.discovery, spec.name, desiredKeys.has(ISSUER_CRD_KEY))
    : { missing: [], issues: [] };
  const changes: ObjectChange[] = [
    ...changesOf(comparison),
    ...pki.missing.map(({ address }) => ({
      object: refAt(address),
      action: 'create' as const,
      reason: 'needsPKI',
      fields: [],
    })),
  ];
  const objectsChange = changes.some(({ action }) => action !== 'keep');

  const networking = await isNetworking(cluster, desired);
  const guards =
    objectsChange || adopting ? await runGuards(context, comparison, networking) : { issues: [] };
  const deployed = await lastDeployed(session, cluster, spec.name);
  const recordedVersion = adopting ? knownVersion(annotation?.version) : deployed?.spec.version;
  const from = recordedVersion ?? knownVersion(guards.liveVersion)?.replace(/^v/, '');
  const outdated = canary ? await findOutdated(context, comparison) : [];
  const { action, reason } = decide({
    comparison,
    head,
    installedVersion: from,
    objectsChange,
    annotationAgrees: agrees(annotation, spec),
    hasOldPods: outdated.length > 0,
  });

  const owed = await pendingWorkOf(context, comparison, action);
  // A migration replaces the pods itself.
  const pending = migration ? { ...owed, markNodes: undefined } : owed;
  const restarts = canary
    ? [...comparison.restarts.map(asReplaced), ...outdated]
    : comparison.restarts;
  const plan: AddonPlan = {
    name: spec.name,
    action,
    from,
    to: spec.version,
    reason,
    bumps: action === 'upgrade' ? bumpsBetween(desired.bumps, from) : [],
    changes,
    unchanged: diffs.filter((diff) => diff.action === 'none').length,
    restarts,
    newPorts: (spec.ports ?? []).filter(
      (port) =>
        !deployed?.spec.ports?.some(
          (old) => old.protocol === port.protocol && old.port === port.port,
        ),
    ),
    notes: await notesOn(session, desired, { action, pending, restarts }),
    ...(foreignFields.length > 0 && { foreignFields }),
  };
  const issues = [
    ...comparison.issues,
    ...guards.issues,
    ...pki.issues,
    ...checkAddon(cluster, desiredKeys, desired, plan),
    ...checkSource(cluster, comparison),
    ...(await checkDeletions(context, comparison, networking, registry)),
    ...checkDroppedSecrets(comparison),
    ...helmReleasesOf(comparison),
    ...(canary ? checkCanary(comparison, action === 'install') : []),
  ];
  if (action === 'none') return { plan, issues };

  const next = (releasesOf(cluster.records, spec.name)[0]?.revision ?? 0) + 1;
  const baseline = await captureBaseline(context, comparison, action === 'repair', {
    revision: next,
    networking,
    version: from,
  });
  const inPlace = !baseline && head?.state === 'deployed' && isSameSpec(head.spec, spec);
  const record = inPlace
    ? {
        revision: head.revision,
        state: head.state,
        action: head.action,
        rollbackTo: head.rollbackTo,
        time: head.time,
      }
    : {
        // An interrupted apply never became a release, so its successor takes its number.
        revision: head?.state === 'pending' ? head.revision : next + Number(baseline !== undefined),
        state: 'pending' as const,
        action: action === 'resume' && head ? head.action : action,
        rollbackTo: desired.rollbackTo,
      };
  const operations: AddonOperations = {
    action,
    release: {
      ...record,
      spec,
      networking,
      debts: pending,
      adopted: adoptionsOf(context, comparison, record.revision),
      inventory: diffs.map(({ desired, fingerprint }) => ({
        ...desired.item,
        fingerprint,
        outside: comparison.outside.states.get(desired.key),
      })),
    },
    objects: await desired.objects(),
    baseline,
    writes: writesOf(diffs),
    deletes: deletesOf(spec.name, prunes),
    restores: restoresOf(spec.name, prunes),
    pki: pki.missing,
    formerNamespaces: cluster.annotations
      .filter(
        ({ name, namespace, channel }) =>
          name === spec.name && channel === spec.source && namespace !== spec.namespace,
      )
      .map(({ namespace }) => namespace),
    // After an interrupted run, the live stamps are no longer those of the old pods.
    stampsBefore: canary && !head?.debts && !inPlace ? stampsBefore(comparison) : undefined,
    undo: inPlace
      ? outdated[0] && (await revisionBefore(context, head))
      : (baseline?.release.revision ??
        deployed?.revision ??
        (record.action === 'install' ? 'remove' : undefined)),
  };
  return { plan, operations, issues };
}

export async function isNetworking(
  { heads }: ClusterState,
  desired: DesiredAddon,
): Promise<boolean> {
  const head = heads.get(desired.spec.name);
  const isCniWorkload = (object: KubeObject): boolean =>
    typeOf(object) === DAEMON_SET && object.metadata.labels?.[NETWORKING_LABEL] !== undefined;
  return (
    desired.networking ||
    (head?.spec.digest === desired.spec.digest
      ? head.networking
      : (await desired.objects()).some(isCniWorkload))
  );
}

/** The pods that are out of date were made under it, or an earlier one. */
function revisionBefore(
  { session, cluster }: PruneContext,
  head: StoredRelease,
): Promise<number | undefined> {
  const earlier = sinceRemoval(cluster.records, head.spec.name).filter(
    ({ revision, state }) => revision < head.revision && state === 'deployed',
  );
  return firstLasting(session, earlier);
}

async function pendingWorkOf(
  context: PruneContext,
  comparison: Comparison,
  action: AddonAction,
): Promise<PendingWork> {
  const head = context.cluster.heads.get(comparison.desired.spec.name);
  const stamps = comparison.diffs.flatMap(({ desired, body }) =>
    body && stampOf(body) > 0 ? [[desired.key, stampOf(body)] as const] : [],
  );
  return {
    prune: comparison.prunes.filter(isDeletion).map(({ address }) => refAt(address)),
    stamps: Object.fromEntries(stamps),
    markNodes:
      head?.debts?.markNodes ??
      (await nodesToMark(context, comparison, action === 'resume' ? head?.action : action)),
    // The cluster may run these objects already, and what they broke must not pass for its former state.
    before: head?.spec.digest === comparison.desired.spec.digest ? head.debts?.before : undefined,
    uncordon: head?.debts?.uncordon,
  };
}

async function nodesToMark(
  { cache }: PruneContext,
  { desired: { spec }, diffs, prunes, restarts }: Comparison,
  action: AddonAction | undefined,
): Promise<RollingUpdateScope | undefined> {
  const matters =
    action === 'repair'
      ? restarts.length > 0
      : diffs.some(changesBehaviour) || prunes.some(isDeletion);
  const scope = action !== 'install' && matters ? spec.needsRollingUpdate : undefined;
  if (!scope || !isFromClusterFile(spec)) return scope;
  return (await cache.nodes()).some((node) => covers({ spec, scope }, node)) ? scope : undefined;
}
