// What in the cluster stands in a migration's way. Pure.
import type { Plan } from '@netloom/addons';
import { cidrContains, ipFamily, valueAt, type Channel, type KubeObject } from '@netloom/core';
import { listed } from '@netloom/io/names';
import { nameOfPod } from '../nodes/evictions.js';
import { isLinux, listAt, rangesOf, whySkipped } from '../nodes/facts.js';
import { CNI_CONFIGS, isStaged, volumesAt } from './beside.js';
import type { Cni } from './model.js';
import type { Pair } from './pair.js';
import { isIn } from './pods.js';

type Blocker = Plan['blockers'][number];

const blockerIf = (isSo: unknown, code: string, message: string): Blocker[] =>
  isSo ? [{ code, message }] : [];

/** Every node has to be cleaned in the end, so none may be left out. */
export function checkNodesAnswer(nodes: readonly KubeObject[]): Blocker[] {
  const down = nodes.filter((node) => isLinux(node) && whySkipped(node));
  const names = listed(down.map((node) => `${node.metadata.name} (${whySkipped(node)})`));
  const message = `No pod can run on ${names}. Bring each back, or delete its Node.`;
  return blockerIf(down.length > 0, 'node-down', message);
}

export function checkTarget(
  next: Cni,
  { cluster }: Channel,
  nodes: readonly KubeObject[],
): Blocker[] {
  const { provider, podCIDRs, traits } = next;
  const fits = (node: KubeObject): boolean =>
    podCIDRs.every((range) =>
      rangesOf(node).some((own) => ipFamily(own) === ipFamily(range) && cidrContains(range, own)),
    );
  const strays =
    traits.usesNodeRanges === false ? [] : nodes.filter((node) => isLinux(node) && !fits(node));
  const owned = strays.map(
    (node) => `${node.metadata.name} has ${rangesOf(node).join(' and ') || 'none'}`,
  );
  return [
    ...blockerIf(
      traits.replacesKubeProxy || cluster?.kubeProxy === false,
      'kube-proxy-needed',
      'Only kube-proxy serves the Services on both networks. Keep it on for the migration, and replace it afterwards.',
    ),
    ...blockerIf(
      strays.length > 0,
      'node-ranges-outside',
      `${provider} takes pod addresses from each Node's spec.podCIDR, which must lie in ${podCIDRs.join(', ')} and cannot be changed: ${listed(owned)}. Set podCIDR to the range that holds the Nodes' own, or choose a CNI with a pool of its own.`,
    ),
    ...blockerIf(
      !traits.cniConfigFile || !isStaged(next),
      'cannot-coexist',
      `${provider} does not keep a known config in ${CNI_CONFIGS}, so Netloom cannot hold it back until a node's turn. Remove any patch that moves that folder.`,
    ),
  ];
}

/** Before the first node moves, such a pod shows that the range is in use. */
export function checkRangeIsFree({ podCIDRs }: Cni, pods: readonly KubeObject[]): Blocker[] {
  const names = pods.filter((pod) => isIn(podCIDRs, pod)).map(nameOfPod);
  const message = `These pods have addresses in ${podCIDRs.join(', ')} already: ${listed(names)}. Give the new file a podCIDR that nothing uses yet.`;
  return blockerIf(names.length > 0, 'ranges-overlap', message);
}

/** Whatever else writes CNI configs would keep handing pods to the old CNI, or be bypassed. */
export function checkOtherWriters(
  { old, next }: Pair,
  { cluster, registry }: Channel,
  daemonSets: readonly KubeObject[],
): Blocker[] {
  const own = [old, next].flatMap(({ addon }) => addon ?? []);
  const others = daemonSets.filter(
    ({ metadata }) => !own.includes(metadata.labels?.['netloom.dev/addon'] ?? ''),
  );
  const delegating = [
    ...others.filter(runsMultus).map(nameOfPod),
    ...(registry.addonPlugins ?? [])
      .filter(
        ({ name, delegatingConfigFiles }) =>
          delegatingConfigFiles?.length && cluster?.addonPlugins?.some((one) => one.name === name),
      )
      .map(({ name }) => name),
  ];
  if (delegating.length > 0) {
    const message = `Multus (${listed(delegating)}) picks each pod's network itself, so a node cannot be switched. Remove it and its config on each node for the migration, and install it again afterwards.`;
    return [{ code: 'under-multus', message }];
  }
  return others.filter(writesConfigs).map((daemonSet) => ({
    code: 'cni-config-shared',
    consent: 'disruption',
    message: `The DaemonSet ${nameOfPod(daemonSet)} can write to ${CNI_CONFIGS}. If it chains a plugin, as a service mesh does, pods on the new network may lack that plugin.`,
  }));
}

function containersOf(workload: KubeObject): Record<string, unknown>[] {
  return ['initContainers', 'containers'].flatMap((list) =>
    listAt(workload, 'spec', 'template', 'spec', list),
  );
}

function runsMultus(daemonSet: KubeObject): boolean {
  const names = [
    daemonSet.metadata.name,
    ...containersOf(daemonSet).map(({ image }) => String(image)),
  ];
  return names.some((name) => name.includes('multus'));
}

function writesConfigs(daemonSet: KubeObject): boolean {
  const names = volumesAt(CNI_CONFIGS, daemonSet).map(({ name }) => name);
  return containersOf(daemonSet)
    .flatMap(({ volumeMounts }) => volumeMounts)
    .some((mount) => names.includes(valueAt(mount, 'name')) && !valueAt(mount, 'readOnly'));
}
