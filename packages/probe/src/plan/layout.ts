import { NetloomError, suggest } from '@netloom/core';
import { listed } from '@netloom/io/names';
import { around, unique } from '../model/collections.js';
import type { ProbeNode } from '../model/plan.js';
import type { RunOptions } from '../model/types.js';
import { acrossZones, choosePeers, MAX_PEERS, SMALL_CLUSTER } from './peers.js';

/** Which node does what in one run. It follows from the Nodes alone, so that two runs can be compared. */
export interface Layout {
  /** All that take part: `chosen`, and those that they are tried against. */
  readonly nodes: readonly ProbeNode[];
  readonly chosen: readonly ProbeNode[];
  /** Those that were asked for, and cannot take part. */
  readonly unfit: readonly ProbeNode[];
  readonly isSmall: boolean;
  readonly peers: ReadonlyMap<string, readonly ProbeNode[]>;
  /** Those that get a pod on the node's own network. */
  readonly hosts: readonly ProbeNode[];
  /** Those whose server has Services in front of it. */
  readonly backends: readonly ProbeNode[];
}

/** Above this many nodes, only every second one gets a host-network pod. */
const ALL_HOSTS = 100;
const NODES_PER_BACKEND = 50;
const NODES_PER_WITNESS = 4;
/** A client's results must fit in its termination message, even if it is alone in its group. */
const MAX_WITNESS_PEERS = MAX_PEERS + NODES_PER_WITNESS;
/** With three, one bad node can be told from a fault everywhere. */
const FEW = 3;

export function layOut(
  all: readonly ProbeNode[],
  { nodes: names, against = [] }: Pick<RunOptions, 'nodes' | 'against'>,
): Layout {
  const asked = names ? named(all, names) : all;
  const chosen = acrossZones(asked.filter(({ unfit }) => !unfit));
  const taken = new Set(asked);
  const groups = (chosen.length > 0 ? against : []).map((group) => {
    const members = new Set(group);
    const fit = all.filter((node) => members.has(node.name) && !node.unfit && !taken.has(node));
    const zones = unique(fit.map(({ zone }) => zone)).length;
    return acrossZones(fit).slice(0, Math.max(FEW, zones, chosen.length / NODES_PER_WITNESS));
  });
  const nodes = unique([...chosen, ...groups.flat()]);
  const peers = choosePeers(nodes);
  const link = (from: ProbeNode, to: ProbeNode): void =>
    void peers.set(from.name, unique([...(peers.get(from.name) ?? []), to]));
  for (const witnesses of groups) {
    for (const [index, node] of chosen.entries()) {
      for (const witness of around(witnesses, index, 1)) {
        link(node, witness);
        if ((peers.get(witness.name)?.length ?? 0) < MAX_WITNESS_PEERS) link(witness, node);
      }
    }
  }
  const isSmall = nodes.length <= SMALL_CLUSTER;
  const backends = isSmall ? nodes.length : Math.max(FEW, nodes.length / NODES_PER_BACKEND);
  return {
    nodes,
    chosen,
    unfit: asked.filter(({ unfit }) => unfit),
    isSmall,
    peers,
    hosts: nodes.length > ALL_HOSTS ? everySecond(nodes) : nodes,
    backends: unique([
      ...nodes.slice(0, backends),
      ...groups.flatMap((group) => group.slice(0, 1)),
    ]),
  };
}

/** Counted in each zone, so that none is left out. */
function everySecond(nodes: readonly ProbeNode[]): ProbeNode[] {
  const seen = new Map<string, number>();
  return nodes.filter(({ zone }) => {
    const rank = seen.get(zone) ?? 0;
    seen.set(zone, rank + 1);
    return rank % 2 === 0;
  });
}

function named(all: readonly ProbeNode[], names: readonly string[]): ProbeNode[] {
  const byName = new Map(all.map((node) => [node.name, node]));
  const unknown = unique(names).filter((name) => !byName.has(name));
  if (unknown.length === 0) return unique(names).flatMap((name) => byName.get(name) ?? []);
  const likely = suggest(unknown[0] ?? '', [...byName.keys()]);
  throw new NetloomError(
    'unknown-node',
    `The cluster has no Node named ${listed(unknown.map((name) => JSON.stringify(name)))}.`,
    { hint: likely ? `Did you mean ${likely}?` : '`kubectl get nodes` lists the names.' },
  );
}
