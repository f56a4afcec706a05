import type { PreflightResult } from '@netloom/core/cloud';
import type { Facts, Link, Outcome } from '../model.js';
import { bareTrafficOf, getsPairs, isSecured, linksOf, podRangesOf } from '../traffic.js';
import { count, distinct, some } from '../words.js';
import { commandsFor } from './fixes.js';
import { flowsOf, gapsOf, type Flow, type Gap } from './flows.js';
import { createFirewall, type Firewall } from './rules.js';

const ONLY_BY_PAIRS =
  "It is allowed only as an address pair of a remote group's member, which OVN does not count.";

export function checkFirewall(facts: Facts): PreflightResult[] {
  const flows = flowsOf(facts);
  if (flows.length === 0) {
    const detail = 'The networking provider declares no traffic between nodes.';
    return [{ kind: 'firewall', name: 'security groups', state: 'skipped', detail }];
  }
  const drivers = driversOf(facts);
  return flows.map((flow) => {
    const outcome = judge(facts, drivers, flow);
    const detail = `${flow.purpose}. ${outcome.detail}`;
    return { kind: 'firewall', name: flow.name, ...outcome, detail };
  });
}

/** Neutron's drivers disagree on whether a remote group includes its members' allowed address pairs. */
interface Drivers {
  /** The iptables and Open vSwitch drivers, for which it does. */
  readonly agents: Firewall;
  readonly ovn: Firewall;
}

function driversOf(facts: Facts): Drivers {
  const routed = bareTrafficOf(facts).filter((traffic) => getsPairs(facts, traffic));
  const pairsToCome = (link: Link): string[] =>
    routed.flatMap((traffic) => podRangesOf(facts, link, traffic));
  const own = byGroup(facts, ({ address }) => [address]);
  const all = byGroup(facts, (link) => [link.address, ...pairsToCome(link)]);
  for (const [id, pairs] of facts.cloud.groupPairs) all.set(id, [...(all.get(id) ?? []), ...pairs]);
  return { agents: createFirewall(facts.cloud, all), ovn: createFirewall(facts.cloud, own) };
}

function byGroup(facts: Facts, addressesOf: (link: Link) => string[]): Map<string, string[]> {
  const members = new Map<string, string[]>();
  for (const link of linksOf(facts)) {
    const addresses = addressesOf(link);
    for (const id of link.port.security_groups ?? []) {
      if (!members.get(id)?.push(...addresses)) members.set(id, [...addresses]);
    }
  }
  return members;
}

function judge(facts: Facts, drivers: Drivers, flow: Flow): Outcome {
  const links = linksOf(facts, flow.family);
  if (links.length < 2) {
    const detail = `Fewer than two of the nodes that were found have an IPv${flow.family} address.`;
    return { state: facts.cloud.lost.size > 0 ? 'unchecked' : 'skipped', detail };
  }
  if (links.some((link) => flow.podRanges?.(link).length === 0)) {
    return { state: 'unchecked', detail: 'Neither the file nor the Nodes have a pod range yet.' };
  }
  const fixOf = (gaps: readonly Gap[]): Pick<Outcome, 'nodes' | 'commands'> => ({
    nodes: nodesOf(gaps),
    commands: commandsFor(facts, flow, gaps),
  });
  const gaps = gapsOf(facts, drivers.agents, flow);
  const closed = gaps.filter(isClosed);
  if (closed.length > 0) {
    const state = flow.isOptional ? 'warning' : 'failed';
    return { state, detail: describe(flow, closed), ...fixOf(closed) };
  }
  const unknown = gaps[0]?.unknown;
  if (unknown) return { state: 'unchecked', detail: unknown, nodes: nodesOf(gaps) };
  const onOvn = gapsOf(facts, drivers.ovn, flow).filter(isClosed);
  if (onOvn.length > 0) {
    const remedy = 'If the cloud runs OVN, or you do not know, allow it by a rule of its own.';
    return { state: 'warning', detail: ONLY_BY_PAIRS, remedy, ...fixOf(onOvn) };
  }
  const how = links.some(isSecured) ? 'Allowed' : 'Port security is off';
  return { state: 'ok', detail: `${how} between ${count(links.length, 'node')}.` };
}

function isClosed({ unknown }: Gap): boolean {
  return unknown === undefined;
}

function nodesOf(gaps: readonly Gap[]): PreflightResult['nodes'] & {} {
  return distinct(gaps.flatMap(({ links }) => links.map(({ node }) => node)));
}

function describe({ isAnyProtocol }: Flow, gaps: readonly Gap[]): string {
  const sentences = (['ingress', 'egress'] as const).flatMap((direction) => {
    const own = gaps.filter((gap) => gap.direction === direction);
    if (own.length === 0) return [];
    const peers = some(own.flatMap((gap) => gap.peers.map(({ node }) => node)));
    const way = direction === 'ingress' ? 'in from' : 'out to';
    const whole = isAnyProtocol ? 'all of it' : 'it';
    const what = own.every(({ isReply }) => isReply) ? 'its replies' : whole;
    return `The security groups of ${some(nodesOf(own))} do not let ${what} ${way} ${peers}.`;
  });
  const why = gaps.some(({ isReply }) => isReply)
    ? ['Stateless groups need a rule for replies.']
    : [];
  return [...sentences, ...why].join(' ');
}
