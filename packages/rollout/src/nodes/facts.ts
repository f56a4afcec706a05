// What a Node object says about changing it.
import { isRecord, valueAt, type Cluster, type KubeObject, type NodeFacts } from '@netloom/core';

const CONTROL_PLANE_LABELS = ['control-plane', 'master'].map(
  (role) => `node-role.kubernetes.io/${role}`,
);
const COLLATOR = new Intl.Collator('en', { numeric: true });
const UNINITIALIZED = 'node.cloudprovider.kubernetes.io/uninitialized';

/** Why no agent can run there. A node that is only NotReady can run one. */
export function whySkipped(node: KubeObject): string | undefined {
  if (!isLinux(node)) return `it runs ${systemOf(node)}, not Linux`;
  if (node.metadata.deletionTimestamp) return 'it is being deleted';
  const ready = listAt(node, 'status', 'conditions').find(({ type }) => type === 'Ready');
  if (!ready) return 'its kubelet has never reported';
  return ready.status === 'Unknown' ? 'its kubelet has stopped reporting' : undefined;
}

export function isLinux(node: KubeObject): boolean {
  return (systemOf(node) || 'linux') === 'linux';
}

function systemOf(node: KubeObject): unknown {
  return (
    valueAt(node, 'status', 'nodeInfo', 'operatingSystem') ||
    node.metadata.labels?.['kubernetes.io/os']
  );
}

export function roleOfNode({ metadata: { labels = {} } }: KubeObject): NodeFacts['role'] {
  return CONTROL_PLANE_LABELS.some((label) => label in labels) ? 'control-plane' : 'node';
}

/** For a Node or a pod. */
export function isReady(object: KubeObject): boolean {
  return listAt(object, 'status', 'conditions').some(
    ({ type, status }) => type === 'Ready' && status === 'True',
  );
}

export function byName(a: { name: string }, b: { name: string }): number {
  return COLLATOR.compare(a.name, b.name);
}

/** Without `names`, all. */
export function namedIn(nodes: readonly KubeObject[], names?: readonly string[]): KubeObject[] {
  const wanted = names && new Set(names);
  return nodes.filter(({ metadata }) => wanted?.has(metadata.name) ?? true);
}

/**
 * The names, in the order in which a change reaches the nodes. Those that a run has `begun` are first.
 * Then come the workers, and last those on which no probe can tell whether the change is sound.
 */
export function inTurn(nodes: readonly KubeObject[], begun: readonly string[]): string[] {
  const rankOf = (node: KubeObject): number => {
    if (begun.includes(node.metadata.name)) return 0;
    return isReady(node) ? (roleOfNode(node) === 'node' ? 1 : 2) : 3;
  };
  return nodes
    .map((node) => ({ name: node.metadata.name, rank: rankOf(node) }))
    .sort((a, b) => a.rank - b.rank || byName(a, b))
    .map(({ name }) => name);
}

export function rangesOf(node: KubeObject): string[] {
  const ranges = [valueAt(node, 'spec', 'podCIDRs') ?? valueAt(node, 'spec', 'podCIDR')].flat();
  return ranges.filter((range) => typeof range === 'string');
}

/** Whether its range may have to come from a cloud controller, which may still be starting. */
export function awaitsCloud(node: KubeObject, { podCIDRs }: Cluster): boolean {
  return (
    podCIDRs.length === 0 || listAt(node, 'spec', 'taints').some(({ key }) => key === UNINITIALIZED)
  );
}

export function listAt(object: KubeObject, ...path: string[]): Record<string, unknown>[] {
  return [valueAt(object, ...path)].flat().filter(isRecord);
}
