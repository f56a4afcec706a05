import { BlockList } from 'node:net';
import { ipFamily } from '@netloom/core';
import { listed } from '@netloom/io/names';
import { groupBy } from '../model/collections.js';
import { FAMILIES, judged } from '../model/plan.js';
import type { Addresses, Family, JudgedCheck, ProbeNode, Server } from '../model/plan.js';
import type { NetworkFacts } from '../model/types.js';

/** A running pod that is not on its node's own network. */
export interface RunningPod {
  /** With its namespace. */
  readonly name: string;
  readonly node: string;
  readonly addresses: Addresses;
}

/** One check for each node. `pods` is text if they could not be listed. */
export function checkRanges(
  nodes: readonly ProbeNode[],
  pods: readonly RunningPod[] | string,
  servers: ReadonlyMap<string, readonly Server[]>,
  { podCIDRs = [], traits }: NetworkFacts,
): JudgedCheck[] {
  const byNode = groupBy(typeof pods === 'string' ? [] : pods, ({ node }) => node);
  const usesNodeRanges = traits?.usesNodeRanges ?? seemsToUseNodeRanges(nodes, servers);
  const outsideNetwork = podCIDRs.length > 0 ? outsideOf(podCIDRs) : undefined;
  return nodes.map((node) => {
    const subject = { kind: 'pod-range', from: node.name, to: node.name } as const;
    const ranges = podCIDRs.length > 0 ? podCIDRs : usesNodeRanges ? node.podCIDRs : [];
    if (typeof pods === 'string') return judged(subject, { status: 'skipped', reason: pods });
    if (ranges.length === 0) {
      return judged(subject, { status: 'skipped', reason: 'the pod range is unknown' });
    }
    const outside = outsideNetwork ?? outsideOf(ranges);
    const strays = (byNode.get(node.name) ?? []).flatMap(({ name, addresses }) =>
      outside(addresses).map((address) => `${name} (${address})`),
    );
    if (strays.length === 0) return judged(subject, { status: 'ok' });
    const reason = `outside ${listed(ranges)}: ${listed(strays, Infinity)}`;
    return judged(subject, { status: 'failed', reason });
  });
}

/** Nodes may have ranges that the provider ignores. The probe's own pods show whether it does. */
function seemsToUseNodeRanges(
  nodes: readonly ProbeNode[],
  servers: ReadonlyMap<string, readonly Server[]>,
): boolean {
  const fits = nodes.flatMap(({ name, podCIDRs }) =>
    (servers.get(name) ?? []).map(({ addresses }) => outsideOf(podCIDRs)(addresses).length === 0),
  );
  return fits.length > 0 && fits.every(Boolean);
}

/** A family with no range is not judged. There may be a range for each node, so they are parsed once. */
function outsideOf(ranges: readonly string[]): (addresses: Addresses) => string[] {
  const lists: Partial<Record<Family, BlockList>> = {};
  for (const range of ranges) {
    const family = ipFamily(range);
    const [network = '', prefix] = range.split('/');
    if (!family || prefix === undefined) continue;
    (lists[family] ??= new BlockList()).addSubnet(network, Number(prefix), `ipv${family}`);
  }
  return (addresses) =>
    FAMILIES.flatMap((family) => {
      const address = addresses[family];
      return address && lists[family]?.check(address, `ipv${family}`) === false ? [address] : [];
    });
}
