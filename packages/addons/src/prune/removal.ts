import type { KubeObject, Registry } from '@netloom/core';
import { isCniAgent } from '../checks/deletions.js';
import { knownVersion } from '../records/annotation.js';
import { planHandover } from '../migration/switch.js';
import type { Cni } from '../model/migration.js';
import { distinctBy } from '../model/collections.js';
import { isDeletion, type PruneAction } from '../model/comparison.js';
import { danger, refusal, type PlanIssue } from '../model/issues.js';
import type { RemovalOperations } from '../model/operations.js';
import type { AddonPlan } from '../model/types.js';
import { changesOf, deletesOf, restoresOf } from '../objects/changes.js';
import { addressOf, describe, keyAt, KOPS_ADDON_LABEL, refOf } from '../objects/identity.js';
import { DAEMON_SETS } from '../objects/resources.js';
import { kopsPruneRules, planPrunes, type PruneContext } from './objects.js';

export interface AddonRemoval {
  readonly name: string;
  readonly reason: string;
  /** The CNI that takes its place. */
  readonly successor?: string;
  /** That CNI, if a plugin describes it. */
  readonly next?: Cni;
  /** True for a step of a migration, which has seen to the pods and the nodes. */
  readonly isMigrated?: boolean;
  /** The workloads of a CNI that has no record. */
  readonly daemonSets?: readonly KubeObject[];
}

export interface PlannedRemoval {
  readonly plan: AddonPlan;
  readonly operations: RemovalOperations;
  readonly issues: readonly PlanIssue[];
}

export async function planAddonRemoval(
  context: PruneContext,
  removal: AddonRemoval,
  registry: Registry,
): Promise<PlannedRemoval> {
  const { cluster, cache } = context;
  const { name, reason, successor, isMigrated, daemonSets = [] } = removal;
  const head = cluster.heads.get(name);
  const byKops =
    !head && daemonSets.some(({ metadata }) => metadata.labels?.[KOPS_ADDON_LABEL] === name);
  const listed = await planPrunes(context, name, byKops ? kopsPruneRules(name) : [], 'removal');
  const workloads = daemonSets.map((live): PruneAction => ({
    address: addressOf(DAEMON_SETS, refOf(live)),
    live,
    action: 'delete',
  }));
  const prunes = distinctBy([...listed.prunes, ...workloads], ({ address }) => keyAt(address));
  const annotations = cluster.annotations.filter((annotation) => annotation.name === name);

  const issues = [
    ...listed.issues,
    ...daemonSets.flatMap((live) => refuseIfControlled(context, name, live)),
  ];
  const isCni =
    Boolean(head?.networking || successor) ||
    prunes.some((prune) => isDeletion(prune) && isCniAgent(prune.live, registry));
  const nodes = isCni ? (await cache.nodes()).length : 0;
  const handover = successor
    ? await planHandover(context, name, removal.next, registry)
    : undefined;
  if (successor) {
    const message = `${name} is installed, and a cluster runs one CNI. Switching to ${successor} removes it.`;
    issues.push(danger('switch', 'second-cni', name, message), ...(handover?.issues ?? []));
  } else if (nodes > 0 && !isMigrated) {
    const message = `It is the cluster's CNI. Without it, pods lose their network on ${nodes === 1 ? 'the one node' : `all ${nodes} nodes`}.`;
    issues.push(danger('disruption', 'removes-cni', name, message));
  }
  const configFile = head?.spec.cniConfigFile;
  const isLeftToOperator = isCni && !handover && !isMigrated;
  const notes = [
    ...(handover?.notes ?? []),
    isLeftToOperator &&
      `On every node, remove ${configFile ? `/etc/cni/net.d/${configFile}` : 'its file in /etc/cni/net.d'}.`,
    isLeftToOperator &&
      'Then restart every pod that does not use the host network, or replace the nodes.',
    byKops && "Set `cni: {}` in kOps' own cluster spec first, or kOps installs it again.",
    !(head || byKops) &&
      'No record lists its other objects, such as its RBAC. Remove them with the tool that installed it.',
    head?.spec.needsPKI && `Its CA Secret ${name}-ca and its Issuer stay in kube-system.`,
  ].filter((note) => typeof note === 'string');
  const from = head?.spec.version ?? knownVersion(annotations[0]?.version);
  return {
    plan: {
      ...untouched(name, 'remove', reason, from),
      changes: changesOf({ diffs: [], prunes }),
      notes,
    },
    operations: {
      name,
      deletes: deletesOf(name, prunes),
      restores: restoresOf(name, prunes),
      namespaces: annotations.map(({ namespace }) => namespace),
      records: cluster.records.filter(({ addon }) => addon === name),
      keepsHistory: Boolean(successor || isMigrated) || undefined,
      after: handover?.after,
      uncordon: head?.debts?.uncordon,
    },
    issues,
  };
}

export function untouched(
  name: string,
  action: AddonPlan['action'],
  reason: string,
  from: string | undefined,
): AddonPlan {
  return {
    name,
    action,
    from,
    reason,
    bumps: [],
    changes: [],
    unchanged: 0,
    restarts: [],
    newPorts: [],
    notes: [],
  };
}

/** An operator would only put its DaemonSet back. */
function refuseIfControlled(
  { holderOf }: PruneContext,
  addon: string,
  live: KubeObject,
): PlanIssue[] {
  const holder = holderOf(live, addon);
  if (!holder) return [];
  const message = `${describe(refOf(live))} is a CNI that belongs to ${holder}. Remove it through that owner first.`;
  return [refusal('foreign-object', addon, message)];
}
