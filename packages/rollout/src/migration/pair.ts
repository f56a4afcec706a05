// Which two CNIs a run is about.
import {
  cidrContains,
  NetloomError,
  type Channel,
  type CniPlugin,
  type KubeObject,
} from '@netloom/core';
import { rangesOf } from '../nodes/facts.js';
import type { Access, Cni, MigrateOptions, State } from './model.js';

export interface Pair {
  readonly old: Cni;
  readonly next: Cni;
}

/** Undefined if there is nothing to do. */
export function findPair(
  access: Access,
  channel: Channel,
  nodes: readonly KubeObject[],
  { abort, from }: MigrateOptions,
): Pair | undefined {
  const { state, wanted } = access;
  if (state) {
    const { old, next } = storedPair(access, channel, state, abort === true);
    return { old: withNodeRanges(old, nodes), next };
  }
  if (abort) return undefined;
  if (!wanted) {
    throw new NetloomError(
      'not-a-cluster-file',
      'A migration needs a cluster file that selects the new CNI.',
      {
        hint: 'Name a file with "kind: Cluster" and spec.networking.',
      },
    );
  }
  const old = findOld(access, channel, from, wanted);
  if (old && old.provider !== wanted.provider)
    return { old: withNodeRanges(old, nodes), next: wanted };
  if (!old || old.podCIDRs.length === 0 || isSameRange(old, wanted)) return undefined;
  throw new NetloomError(
    'same-provider',
    `The cluster runs ${old.provider} on ${old.podCIDRs.join(', ')}, and one provider cannot run twice. So it cannot be moved to ${wanted.podCIDRs.join(', ')}.`,
    { hint: 'Migrate to another provider on a third range, and from that to the new range.' },
  );
}

/** A CNI may state no range of its own, and a node that joins then brings a further one. */
function withNodeRanges(cni: Cni, nodes: readonly KubeObject[]): Cni {
  if (cni.traits.usesNodeRanges === false) return cni;
  // After the first run, the stored ranges are one for each node.
  const known = new Set(cni.podCIDRs);
  const further = nodes
    .flatMap(rangesOf)
    .filter((own) => !known.has(own) && !cni.podCIDRs.some((range) => cidrContains(range, own)));
  return { ...cni, podCIDRs: [...cni.podCIDRs, ...further] };
}

function isSameRange(a: State['from'], b: State['from']): boolean {
  return a.podCIDRs.toSorted().join() === b.podCIDRs.toSorted().join();
}

function findOld(
  access: Access,
  { registry }: Channel,
  from: string | undefined,
  wanted: Cni,
): Cni | undefined {
  const { installed, unknown } = access;
  const [old, second] = installed;
  const refuse = (message: string, hint: string): never => {
    throw new NetloomError('old-cni-unknown', message, { hint });
  };
  if (unknown.length > 0) {
    refuse(
      `The cluster runs ${unknown.join(' and ')}, of which Netloom has no release or no plugin.`,
      'Take it over first, by applying a cluster file that describes it as it is. A plugin of your own needs --plugin.',
    );
  }
  if (second) {
    refuse(
      `The cluster runs both ${old?.addon} and ${second.addon}, and no migration is under way.`,
      'Finish that switch with `netloom apply --allow-switch`.',
    );
  }
  const plugin = from === undefined ? undefined : registry.cni(from);
  if (old) {
    // The same command may be run again after it has ended.
    if (from === undefined || plugin === old.plugin || old.provider === wanted.provider) return old;
    refuse(`The cluster runs ${old.provider}, and not ${from}.`, 'Leave out --from.');
  }
  const addonless = registry.cnis.filter(
    ({ addons, coexistence }) => coexistence && !addons?.length,
  );
  if (plugin && addonless.includes(plugin)) return access.withoutAddon(plugin, []);
  // A run that has ended leaves this, if the new provider has no add-on.
  if (from === undefined && !wanted.addon) return undefined;
  return refuse(
    'No CNI add-on is installed, so Netloom cannot tell which network the nodes have.',
    `Name it with --from ${addonless.map(({ name }) => name).join(' or ')}. For a first install, use \`netloom apply\`.`,
  );
}

function storedPair(access: Access, channel: Channel, state: State, abort: boolean): Pair {
  const { wanted, installed } = access;
  const { from, to, phase } = state;
  const underWay = `A migration from ${from.provider} to ${to.provider} on ${to.podCIDRs.join(', ')} is under way`;
  const refuse = (why: string, hint: string): never => {
    throw new NetloomError('migration-under-way', `${underWay}, ${why}.`, { hint });
  };
  const sideOf = (side: State['from']): Cni => ({
    ...(installed.find(({ addon }) => addon === side.addon) ??
      access.withoutAddon(pluginOf(channel, side.provider), [])),
    addon: side.addon,
    podCIDRs: side.podCIDRs,
  });
  if (abort) {
    if (phase === 'finish')
      refuse(
        'and the old CNI is being removed, so it cannot be aborted',
        'Finish it: run the command without --abort.',
      );
    return { old: sideOf(from), next: sideOf(to) };
  }
  if (phase === 'abort') refuse('and is being aborted', 'Finish that first, with --abort.');
  if (wanted?.provider !== to.provider || !isSameRange(wanted, to))
    return refuse(
      'and this file asks for another network',
      'Name the file of that migration, or pass --abort.',
    );
  return { old: sideOf(from), next: wanted };
}

function pluginOf({ registry }: Channel, provider: string): CniPlugin {
  const plugin = registry.cni(provider);
  if (plugin) return plugin;
  throw new NetloomError(
    'unknown-provider',
    `No loaded plugin provides "${provider}" networking.`,
    {
      hint: 'Load it with --plugin, as when the migration began.',
    },
  );
}
