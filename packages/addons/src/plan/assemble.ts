import type { Registry } from '@netloom/core';
import { once } from '@netloom/io/memo';
import { brokenAnnotations, findSurplusRecords } from '../checks/cluster.js';
import type { EnvironmentCheck } from '../checks/environment.js';
import { startGuardReads } from '../checks/guard-inputs.js';
import { checkClusterName } from '../checks/sources.js';
import { findCnis } from '../cluster-state/cnis.js';
import type { PlanContext } from '../cluster-state/context.js';
import { resolveObjects } from '../desired/objects.js';
import { compareAddons } from '../diff/compare.js';
import { cniOfAddon } from '../migration/cnis.js';
import { adjusted, checkNoMigration, type MigrationStep } from '../migration/step.js';
import type { Cni } from '../model/migration.js';
import { distinctBy } from '../model/collections.js';
import type { DesiredAddon, ResolvedAddon } from '../model/desired.js';
import { applyConsents, refusal, type PlanIssue } from '../model/issues.js';
import { withOperations } from '../model/operations.js';
import { all } from '../model/session.js';
import type { AddonPlan, Consent, Plan } from '../model/types.js';
import { DAEMON_SET, typeOf } from '../objects/identity.js';
import { isWorkload } from '../objects/pod-template.js';
import { planAddonRemoval, type AddonRemoval } from '../prune/removal.js';
import { isNetworking, planAddon } from '../release/addon.js';
import { planDigest } from './digest.js';

/** What a planner wants of the cluster. Apply, rollback and remove differ only in this. */
export interface Intent {
  readonly source: string;
  /** True if a file was given, as against a stored release. */
  readonly fromFile?: boolean;
  readonly registry: Registry;
  readonly allow: readonly Consent[];
  readonly allowCodes?: readonly string[];
  /** As the planner was given them, for a saved plan. */
  readonly only?: readonly string[];
  readonly prune?: boolean;
  readonly desired?: readonly DesiredAddon[];
  readonly removals?: readonly AddonRemoval[];
  /** A selected CNI that has no add-on, and still excludes all others. */
  readonly provider?: string;
  /** Shown, unless a switch removes them. */
  readonly leftovers?: readonly AddonPlan[];
  readonly defaults?: Plan['defaults'];
  readonly issues?: readonly PlanIssue[];
  readonly checkEnvironment?: EnvironmentCheck;
  readonly canary?: boolean;
  readonly migration?: MigrationStep;
  /** Describes the CNI of a cluster file. */
  readonly cni?: () => Promise<Cni | undefined>;
}

export async function assemblePlan(planContext: PlanContext, intent: Intent): Promise<Plan> {
  const { cluster } = planContext;
  const { registry, migration } = intent;
  const desired = await all((intent.desired ?? []).map((addon) => adjusted(addon, migration)));
  await startGuardReads(planContext, desired);
  const resolved = await resolveObjects(cluster, desired);
  const switches = await findSwitches(planContext, resolved, intent);
  const removals = distinctBy(
    [...(intent.removals ?? []), ...switches.removals],
    ({ name }) => name,
  );

  const { comparisons, context, issues } = await compareAddons(
    planContext,
    resolved,
    removals.map(({ name }) => name),
  );
  const [addons, plannedRemovals] = await Promise.all([
    all(comparisons.map((comparison) => planAddon(context, comparison, intent))),
    all(removals.map((removal) => planAddonRemoval(context, removal, registry))),
  ]);
  const operations = {
    addons: addons.flatMap((addon) => addon.operations ?? []),
    removals: plannedRemovals.map((removal) => removal.operations),
    workloads: resolved
      .flatMap(({ desiredObjects }) => desiredObjects.map(({ item }) => item.object))
      // The pods of the others may be unable to start before a node has moved.
      .filter((object) => (migration ? typeOf(object) === DAEMON_SET : isWorkload(object))),
    records: cluster.records,
    canary: intent.canary || undefined,
  };
  const surplus = findSurplusRecords(cluster);
  const writes = operations.addons.length + operations.removals.length > 0;
  const findings = [
    ...(intent.issues ?? []),
    ...(writes && intent.fromFile ? checkClusterName(cluster, intent.source) : []),
    ...brokenAnnotations(cluster),
    ...surplus,
    ...switches.issues,
    ...(intent.canary ? switches.removals.map(refuseCanary) : []),
    ...((await intent.checkEnvironment?.(addons.map((addon) => addon.plan))) ?? []),
    ...issues,
    ...[...addons, ...plannedRemovals].flatMap((addon) => addon.issues),
    // A migration holds the range against the Nodes only for a CNI that uses theirs.
  ].filter(({ code }) => !(migration && code === 'pod-range-disagrees'));
  const digest = once(() => planDigest(operations, cluster.namespaces.get('kube-system')));
  const plan: Plan = {
    source: intent.source,
    // It covers every object, and most runs never read it.
    get digest() {
      return digest();
    },
    kubernetesVersion: cluster.kubernetesVersion,
    changed: writes || surplus.length > 0,
    addons: [
      ...[...addons, ...plannedRemovals].map((addon) => addon.plan),
      ...(intent.leftovers ?? []).filter(
        ({ name }) => !removals.some((removal) => removal.name === name),
      ),
    ],
    defaults: intent.defaults ?? [],
    ...applyConsents(findings, intent.allow, intent.allowCodes),
  };
  const blocking = new Set(plan.blockers.map(({ message }) => message));
  return withOperations(plan, operations, registry, {
    cluster,
    comparisons,
    pruned: [...operations.addons, ...operations.removals]
      .flatMap(({ deletes, restores }) => [...deletes, ...restores])
      .map(({ address }) => address),
    flags: flagsOf(intent),
    allowed: findings
      .filter(({ blocks, message }) => blocks && !blocking.has(message))
      .map(({ code, message }) => `${code}: ${message}`),
    read: planContext.cache.read,
  });
}

function flagsOf({ allow, allowCodes = [], only = [], prune, canary }: Intent): string[] {
  const flags = [
    ...allow.map((consent) => `--allow-${consent}`),
    ...allowCodes.map((code) => `--allow ${code}`),
    ...only.map((addon) => `--only ${addon}`),
    ...(prune ? ['--prune'] : []),
    ...(canary ? ['--canary'] : []),
  ];
  return [...new Set(flags)].sort();
}

function refuseCanary({ name }: AddonRemoval): PlanIssue {
  const message = `A canary cannot replace ${name} with another CNI. Use \`netloom migrate\`.`;
  return refusal('not-canaried', name, message);
}

async function findSwitches(
  context: PlanContext,
  resolved: readonly ResolvedAddon[],
  { provider, registry, migration, removals = [], cni }: Intent,
): Promise<{ removals: AddonRemoval[]; issues: PlanIssue[] }> {
  const { cluster } = context;
  const flags = await all(resolved.map(({ desired }) => isNetworking(cluster, desired)));
  const names = resolved.map(({ desired }) => desired.spec.name);
  const cnis = names.filter((_, index) => flags[index]);
  const successor = cnis[0] ?? provider;
  if (migration) return { removals: [], issues: [] };
  const leaving = removals.find(({ name }) => cluster.heads.get(name)?.networking);
  const underWay = checkNoMigration(cluster, successor ?? leaving?.name);
  if (!successor || underWay.length > 0) return { removals: [], issues: underWay };

  const installed = await findCnis(
    context,
    registry,
    new Set(resolved.flatMap(({ desiredObjects }) => desiredObjects.map(({ key }) => key))),
  );
  const replaced = installed.filter(({ name }) => !names.includes(name));
  const addon = resolved[flags.indexOf(true)]?.desired;
  const next =
    replaced.length > 0 ? await (cni?.() ?? (addon && cniOfAddon(addon, registry))) : undefined;
  const reason = `${successor} takes its place`;
  return {
    removals: replaced.map((old) => ({ ...old, successor, next, reason })),
    issues: (provider ? [] : cnis.slice(1)).map((name) => {
      const message = `The channel holds both ${successor} and ${name}, and a cluster runs one CNI. Remove one.`;
      return refusal('second-cni', name, message);
    }),
  };
}
