import { NETWORKING_LABEL, type KubeObject, type Registry } from '@netloom/core';
import { ADDON_LABEL, keyOf, KOPS_ADDON_LABEL, refOf } from '../objects/identity.js';
import type { PlanContext } from './context.js';

export interface InstalledCni {
  readonly name: string;
  /** How it shows, if Netloom has no record of it. */
  readonly daemonSets: readonly KubeObject[];
}

/** Every CNI in the cluster, whoever installed it, apart from the DaemonSets in `desiredKeys`. */
export async function findCnis(
  { cluster: { heads }, cache }: PlanContext,
  registry: Registry,
  desiredKeys: ReadonlySet<string>,
): Promise<InstalledCni[]> {
  const definitions = registry.cnis.flatMap(({ addons }) => addons ?? []);
  const found = new Map<string, KubeObject[]>(
    [...heads].filter(([, { networking }]) => networking).map(([name]) => [name, []]),
  );
  for (const daemonSet of await cache.daemonSets()) {
    const { name, namespace, labels = {}, deletionTimestamp } = daemonSet.metadata;
    // By name alone: operators and charts put the same workload in other namespaces.
    const known = definitions.find(({ workload }) => workload?.name === name);
    if (
      deletionTimestamp ||
      desiredKeys.has(keyOf(refOf(daemonSet))) ||
      !(known || NETWORKING_LABEL in labels)
    )
      continue;
    const atHome = known?.workload?.namespace === namespace ? known?.name : undefined;
    const addon =
      labels[ADDON_LABEL] ?? labels[KOPS_ADDON_LABEL] ?? atHome ?? `${namespace}/${name}`;
    found.set(addon, [...(found.get(addon) ?? []), daemonSet]);
  }
  return [...found].map(([name, daemonSets]) => ({ name, daemonSets }));
}
