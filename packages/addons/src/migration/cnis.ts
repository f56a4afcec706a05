// Whether two CNIs can run at once. All that it knows of either comes from its plugin.
import { cidrsOverlap, clusterFromSettings, ipFamily } from '@netloom/core';
import type { CniPlugin, CniTraits, PortRule, Registry } from '@netloom/core';
import type { Channel } from '@netloom/core';
import type { DesiredAddon } from '../model/desired.js';
import type { Cni } from '../model/migration.js';
import type { Notice } from '../model/types.js';
import type { StoredRelease } from '../records/store.js';

const SWITCH = 'Switch with `apply --allow-switch`, which interrupts traffic.';

export function defaultTraits(plugin: CniPlugin): CniTraits {
  return clusterFromSettings(plugin, plugin.samples?.default ?? {}).traits ?? {};
}

/** Undefined if no loaded plugin has the add-on. */
export async function cniOfAddon(
  { spec, objects: load }: Pick<DesiredAddon, 'spec' | 'objects'>,
  registry: Registry,
): Promise<Cni | undefined> {
  const plugin = registry.cnis.find(({ addons }) => addons?.some(({ name }) => name === spec.name));
  if (!plugin) return undefined;
  const objects = await load();
  const facts = registry.addon(spec.name)?.inspect?.(objects) ?? {};
  const defaults = defaultTraits(plugin);
  const traits = {
    ...defaults,
    ...spec.claims,
    ports: spec.ports ?? defaults.ports,
    usesNodeRanges: facts.usesNodeRanges ?? defaults.usesNodeRanges,
  };
  const podCIDRs = facts.podCIDRs ?? [];
  return { provider: plugin.name, addon: spec.name, podCIDRs, plugin, traits, objects };
}

export async function cniOfRelease(
  head: StoredRelease,
  registry: Registry,
): Promise<Cni | undefined> {
  const cni = await cniOfAddon(head, registry);
  const isUnfinished = head.state !== 'deployed' || head.debts !== undefined;
  return cni && { ...cni, revision: head.revision, isUnfinished };
}

/** `addon` is the one among the file's that is the CNI. Undefined if the file selects no provider. */
export async function cniOfFile(
  { cluster, registry, traits = {} }: Channel,
  addon: DesiredAddon | undefined,
): Promise<Cni | undefined> {
  const plugin = cluster?.networking && registry.cni(cluster.networking.provider);
  if (!cluster || !plugin) return undefined;
  const objects = (await addon?.objects()) ?? [];
  const stated = addon?.definition?.inspect?.(objects).podCIDRs;
  return {
    provider: plugin.name,
    addon: addon?.spec.name,
    podCIDRs: stated?.length ? stated : cluster.podCIDRs,
    plugin,
    traits,
    objects,
    digest: addon?.spec.digest,
  };
}

/** Why the two cannot run at once, each with the nearest thing that works. */
export function findConflicts(old: Cni, next: Cni): Notice[] {
  const own = [old, next].flatMap(obstaclesOf);
  if (own.length > 0) return own;
  return [...rangeConflicts(old, next), ...portConflicts(old, next)];
}

function obstaclesOf({ provider, plugin: { coexistence }, objects }: Cni): Notice[] {
  const messages = coexistence
    ? (coexistence.obstacles?.(objects) ?? [])
    : [`The plugin ${provider} does not say how it runs beside another CNI. ${SWITCH}`];
  return messages.map((message) => ({ code: 'cannot-coexist', message }));
}

function rangeConflicts(old: Cni, next: Cni): Notice[] {
  const conflict = (code: string, message: string): Notice[] => [{ code, message }];
  const unknown = [old, next].find(({ podCIDRs }) => podCIDRs.length === 0);
  if (unknown) {
    const message = `The pod range of ${unknown.provider} is not known, so Netloom cannot tell its pods from the other CNI's. ${SWITCH}`;
    return conflict('range-unknown', message);
  }
  if (old.traits.usesNodeRanges !== false && next.traits.usesNodeRanges !== false) {
    return conflict(
      'node-ranges-shared',
      `${old.provider} and ${next.provider} both take pod addresses from each Node's spec.podCIDR, which cannot be changed. Give the new CNI a pool of its own, if it has such an option, or choose one that has.`,
    );
  }
  const [before, after] = [old, next].map(({ podCIDRs }) => podCIDRs.join(', '));
  const familiesOf = ({ podCIDRs }: Cni): string =>
    [...new Set(podCIDRs.map(ipFamily))].sort().join();
  if (familiesOf(old) !== familiesOf(next)) {
    const message = `The pod ranges ${before} and ${after} are of different IP families, so some pods could not reach others. Keep the families for the migration.`;
    return conflict('families-differ', message);
  }
  const overlaps = old.podCIDRs.some((a) => next.podCIDRs.some((b) => cidrsOverlap(a, b)));
  const message = `The pod range ${after} overlaps ${before}, which ${old.provider} uses. Give the new file a podCIDR that nothing uses yet.`;
  return overlaps ? conflict('ranges-overlap', message) : [];
}

function portConflicts(old: Cni, next: Cni): Notice[] {
  const isSame = (a: PortRule, b: PortRule): boolean =>
    a.protocol === b.protocol && a.port === b.port;
  return (next.traits.ports ?? []).flatMap((wanted) => {
    const taken = old.traits.ports?.find((port) => isSame(port, wanted));
    const name = wanted.port
      ? `${String(wanted.protocol).toUpperCase()} ${wanted.port}`
      : `IP protocol ${wanted.protocol}`;
    const message = `${name} is needed for both ${taken?.purpose} and ${wanted.purpose}. Give the new CNI another port or tunnel: \`netloom explain ${next.provider}\` lists its options.`;
    return taken ? { code: 'port-shared', message } : [];
  });
}
