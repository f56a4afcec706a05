// Address pairs let a packet in no tunnel leave its node. One that goes by the router needs a route too.
import { cidrsOverlap, type PreflightResult } from '@netloom/core/cloud';
import { canonical } from '../../network/index.js';
import type { Facts, Family, Link, Outcome } from '../model.js';
import { bareTrafficOf, getsPairs, linksOf, podRangesOf, remediesFor } from '../traffic.js';
import type { BareTraffic } from '../traffic.js';
import { either, some } from '../words.js';

type Traffic = BareTraffic & { readonly family: Family };

/** For the traffic that no controller routes. */
export function checkUnrouted(facts: Facts): PreflightResult[] {
  return bareTrafficOf(facts)
    .filter((traffic) => !getsPairs(facts, traffic) && usesRouter(facts, traffic))
    .map((traffic) => ({
      kind: 'routes',
      name: `IPv${traffic.family} routes ${traffic.scope ? 'from outside hosts' : 'between pods'}`,
      ...judge(facts, traffic),
    }));
}

/** A node can hand a packet straight to another only inside its subnet. */
function usesRouter(facts: Facts, { scope, viaRouter, family }: Traffic): boolean {
  const links = linksOf(facts, family);
  if (scope) return scope === 'outside' && links.length > 0;
  return viaRouter ? links.length > 1 : new Set(links.map(({ subnetId }) => subnetId)).size > 1;
}

function judge(facts: Facts, traffic: Traffic): Outcome {
  const { routers, subnets } = facts.cloud;
  if (routers.problem) {
    return { state: 'unchecked', detail: `Cannot read the routers: ${routers.problem}` };
  }
  const routes = [
    ...[...routers.found.values()].flatMap((router) => router.routes),
    ...[...subnets.found.values()].flatMap((subnet) => subnet.host_routes),
  ];
  const isRouted = (link: Link): boolean =>
    routes.some(
      ({ destination, nexthop }) =>
        canonical(nexthop) === link.address &&
        podRangesOf(facts, link, traffic).some((range) => cidrsOverlap(range, destination)),
    );
  const nodes = linksOf(facts, traffic.family)
    .filter((link) => !isRouted(link))
    .map(({ node }) => node);
  if (nodes.length === 0) return { state: 'ok', detail: 'Each node has a route to its pods.' };

  // A router outside Neutron may have them, and not every cluster calls outside hosts.
  const isCertain = routers.found.size > 0 && !traffic.scope;
  return {
    state: isCertain ? 'failed' : 'warning',
    detail: `The project sees no route to the pods of ${some(nodes)}. One is needed for ${traffic.what}.`,
    nodes,
    remedy: either([...remediesFor(traffic), "Route each node's pod range to its address."]),
  };
}
