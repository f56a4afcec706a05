// What `--allow-switch` does and says, where one CNI simply takes the place of another.
import { cidrContains, valueAt, type KubeObject, type Registry } from '@netloom/core';
import { listed } from '@netloom/io/names';
import { isKubeError } from '@netloom/kube';
import type { PlanContext } from '../cluster-state/context.js';
import type { Cni } from '../model/migration.js';
import { warning, type PlanIssue } from '../model/issues.js';
import type { ObjectRef } from '../model/types.js';
import { conditionOf } from '../objects/content.js';
import { DAEMON_SET, refOf, typeOf } from '../objects/identity.js';
import { PODS } from '../objects/resources.js';
import { cniOfRelease, findConflicts } from './cnis.js';

const MOST_PODS = 20;

export interface Handover {
  /** The DaemonSets that must be ready before the old CNI goes. */
  readonly after: readonly ObjectRef[];
  readonly notes: readonly string[];
  readonly issues: readonly PlanIssue[];
}

export async function planHandover(
  context: PlanContext,
  addon: string,
  next: Cni | undefined,
  registry: Registry,
): Promise<Handover> {
  const head = context.cluster.heads.get(addon);
  const old = head && (await cniOfRelease(head, registry));
  const nodes = await context.cache.nodes();
  const canCoexist = old && next && findConflicts(old, next).length === 0;
  // With no Ready node there is no traffic to keep, and no pod would ever be ready.
  const waits = canCoexist && nodes.some((node) => conditionOf(node, 'Ready').status === 'True');
  const after = waits ? next.objects.filter((one) => typeOf(one) === DAEMON_SET).map(refOf) : [];
  const stranded = nodes.length > 0 && next ? await findStranded(context, next) : [];
  const provider = registry.cnis.find(({ addons }) => addons?.some(({ name }) => name === addon));
  const configFile = head?.spec.cniConfigFile;
  const config = configFile ? `/etc/cni/net.d/${configFile}` : 'its file in /etc/cni/net.d';
  const cleaning = provider?.leftovers
    ? `run \`netloom node clean --provider ${provider.name}\` on`
    : 'reboot';
  const notes = [
    canCoexist && nodes.length > 0 && '`netloom migrate` makes this change without an outage.',
    after.length > 0 && `It stays until the pods of ${next?.addon} are ready.`,
    `On every node, run \`netloom node apply\` with this file, unless you pass --setup-nodes, and remove ${config}.`,
    'Then restart every pod that does not use the host network.',
    `Last, ${cleaning} every node. Until then, its routes and rules may drop the new pods' traffic.`,
    stranded?.length && `Pods still outside the new range: ${listed(stranded, MOST_PODS)}.`,
    head && `Its releases stay. To go back, run \`netloom rollback ${addon} --allow-switch\`.`,
  ];
  const message =
    'The pods that are still on the old range are not listed: that needs "list" on pods in all namespaces.';
  return {
    after,
    notes: notes.filter((note) => typeof note === 'string'),
    issues: stranded ? [] : [warning('pods-unread', addon, message)],
  };
}

/** Undefined if the pods may not be listed. */
async function findStranded(
  { session: { kube, signal } }: PlanContext,
  { podCIDRs, traits }: Cni,
): Promise<string[] | undefined> {
  if (traits.usesNodeNetwork || podCIDRs.length === 0) return [];
  const isOutside = (pod: KubeObject): boolean => {
    const address = String(valueAt(pod, 'status', 'podIP'));
    return (
      !valueAt(pod, 'spec', 'hostNetwork') &&
      !podCIDRs.some((range) => cidrContains(range, address))
    );
  };
  try {
    const pods = await kube.list(PODS, { fieldSelector: 'status.phase=Running', signal });
    return pods.filter(isOutside).map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);
  } catch (error) {
    if (isKubeError(error, 403)) return undefined;
    throw error;
  }
}
