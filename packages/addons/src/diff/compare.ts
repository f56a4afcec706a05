import { findClashes, findMissingConfigs } from '../checks/cluster.js';
import type { PlanContext } from '../cluster-state/context.js';
import { holderFinder } from '../cluster-state/ownership.js';
import { annotationOf, type ClusterState } from '../cluster-state/state.js';
import { isFromClusterFile } from '../desired/addons.js';
import {
  isDeletion,
  type Comparison,
  type ObjectDiff,
  type OutsideConfigs,
  type PruneAction,
} from '../model/comparison.js';
import type { DesiredAddon, DesiredObject, ResolvedAddon } from '../model/desired.js';
import type { PlanIssue } from '../model/issues.js';
import { all } from '../model/session.js';
import { keyAt, keyOf } from '../objects/identity.js';
import { isWorkload, stampOf, withPodMetadata } from '../objects/pod-template.js';
import { kopsPruneRules, planPrunes, type PruneContext } from '../prune/objects.js';
import { agrees } from '../records/annotation.js';
import { findForeignFields } from './foreign.js';
import { diffObject, type DiffContext } from './object.js';
import { compareOutside, readOutside } from './outside.js';
import {
  changedAmong,
  findBystanders,
  findChangedConfigs,
  findDependant,
  restartOf,
  type ChangedConfigs,
} from './restarts.js';
import { findSettled } from './settled.js';

/** Compares all add-ons together, since one may use, or take over, an object of another. `leaving` are being removed. */
export async function compareAddons(
  planContext: PlanContext,
  resolved: readonly ResolvedAddon[],
  leaving: readonly string[] = [],
): Promise<{ comparisons: Comparison[]; context: PruneContext; issues: PlanIssue[] }> {
  const { session, cluster, cache } = planContext;
  const planned = new Set([...resolved.map(({ desired }) => desired.spec.name), ...leaving]);
  const desiredObjects = resolved.flatMap((addon) => addon.desiredObjects);
  const context = {
    ...planContext,
    holderOf: holderFinder(cluster, planned),
    desiredKeys: new Set(desiredObjects.map(({ key }) => key)),
    dependantOf: (key: string) => findDependant(desiredObjects, key),
  };
  const held = new Set([...context.desiredKeys, ...keysHeldOutside(cluster, planned)]);
  const [settled, pruned, outsideUses] = await Promise.all([
    findSettled(session, desiredObjects),
    all(
      resolved.map(({ desired }) =>
        planPrunes(
          context,
          desired.spec.name,
          pruneRulesOf(cluster, desired),
          desired.rollbackTo === undefined ? 'apply' : { rollbackTo: desired.rollbackTo },
        ),
      ),
    ),
    // In the same round trip as the lists, which saves one later.
    all(resolved.map((addon) => readOutside(cache, addon, held))),
    all(resolved.flatMap(boundToBeRead).map(({ address }) => cache.read(address))),
  ]);
  const unsettled = new Map(
    desiredObjects.filter(({ key }) => !settled.has(key)).map((desired) => [desired.key, desired]),
  );
  const allPrunes = pruned.flatMap(({ prunes }) => prunes);
  const deleted = new Set(allPrunes.filter(isDeletion).map(({ address }) => keyAt(address)));
  const outsides = await all(
    resolved.map(({ desired }, index) =>
      compareOutside(
        (outsideUses[index] ?? []).map((use) =>
          deleted.has(keyAt(use.address)) ? { ...use, live: undefined } : use,
        ),
        isAdopting(cluster, desired),
      ),
    ),
  );
  const { diffs, changed } = await diffAll(
    { ...context, unsettled },
    desiredObjects,
    allPrunes,
    new Map(outsides.flatMap((outside) => [...outside.changed])),
  );

  const comparisons = await all(
    resolved.map(async ({ desired, desiredObjects }, index): Promise<Comparison> => {
      const own = desiredObjects.flatMap((desired) => diffs.get(desired) ?? []);
      const { prunes = [], issues = [] } = pruned[index] ?? {};
      const outside = outsides[index] as OutsideConfigs;
      return {
        desired,
        adopting: isAdopting(cluster, desired),
        diffs: own,
        prunes,
        restarts: own.flatMap((diff) => restartOf(diff, changed, outside)),
        outside,
        foreignFields: await findForeignFields(cache, own, settled),
        issues: [...issues, ...outside.issues, ...own.flatMap((diff) => diff.issues)],
      };
    }),
  );
  const missing = await findMissingConfigs(session, [...diffs.values()], context.desiredKeys);
  return {
    comparisons,
    context,
    issues: [
      ...findClashes(desiredObjects),
      ...findBystanders(cluster, planned, changed),
      ...missing,
    ],
  };
}

/** The objects of the add-ons that this plan leaves alone. */
function keysHeldOutside({ heads }: ClusterState, planned: ReadonlySet<string>): string[] {
  return [...heads]
    .filter(([addon]) => !planned.has(addon))
    .flatMap(([, { inventory }]) => inventory.map(({ object }) => keyOf(object)));
}

/** The recorded objects that the source changes, and the workloads that use them. */
function boundToBeRead({ desiredObjects }: ResolvedAddon): DesiredObject[] {
  const known = desiredObjects.filter(({ recorded, served }) => recorded && served === 'now');
  const changed = new Set(
    known.filter(({ item, recorded }) => item.digest !== recorded?.digest).map(({ key }) => key),
  );
  return known.filter(({ key, item }) =>
    [key, ...(item.uses ?? [])].some((one) => changed.has(one)),
  );
}

function isAdopting(cluster: ClusterState, { spec }: DesiredAddon): boolean {
  const head = cluster.heads.get(spec.name);
  if (!head) return true;
  const annotation = annotationOf(cluster, head.spec);
  const isOurs = /^(cluster|channel):/.test(annotation?.channel ?? '');
  return !head.debts && annotation?.broken === false && !isOurs && !agrees(annotation, head.spec);
}

function pruneRulesOf(cluster: ClusterState, desired: DesiredAddon): DesiredAddon['prune'] {
  const fromKops =
    isFromClusterFile(desired.spec) &&
    isAdopting(cluster, desired) &&
    annotationOf(cluster, desired.spec);
  return fromKops ? kopsPruneRules(desired.spec.name) : desired.prune;
}

/** Workloads come last, as their stamps depend on which ConfigMaps and Secrets change. */
async function diffAll(
  context: DiffContext,
  desiredObjects: readonly DesiredObject[],
  prunes: readonly PruneAction[],
  changedOutside: OutsideConfigs['changed'],
): Promise<{ diffs: Map<DesiredObject, ObjectDiff>; changed: ChangedConfigs }> {
  const claimants = new Map(desiredObjects.toReversed().map((desired) => [desired.key, desired]));
  const needsCheck = (desired: DesiredObject): boolean =>
    context.unsettled.has(desired.key) && claimants.get(desired.key) === desired;
  const asRecorded = (desired: DesiredObject): ObjectDiff => ({
    desired,
    action: 'none',
    fields: [],
    issues: [],
    fingerprint: desired.recorded?.fingerprint,
  });

  const others = await all(
    desiredObjects
      .filter(({ item }) => !isWorkload(item.object))
      .map(async (desired) =>
        needsCheck(desired) ? diffObject(context, desired) : asRecorded(desired),
      ),
  );
  const changed = findChangedConfigs(others, prunes);
  const workloads = await all(
    desiredObjects
      .filter(({ item }) => isWorkload(item.object))
      .map(async (desired) => {
        const restart =
          changedAmong(desired.item.uses, changed).length > 0 || changedOutside.has(desired.key);
        const owed = context.cluster.heads.get(desired.addon)?.debts?.stamps[desired.key] ?? 0;
        if (!needsCheck(desired) && !restart && !owed) return asRecorded(desired);
        return diffObject(context, desired, (body, live) =>
          withPodMetadata(body, live, Math.max(owed, stampOf(live) + Number(restart))),
        );
      }),
  );
  return { diffs: new Map([...others, ...workloads].map((diff) => [diff.desired, diff])), changed };
}
