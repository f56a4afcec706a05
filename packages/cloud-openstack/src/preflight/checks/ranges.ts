import { cidrContains, cidrsOverlap, type PreflightResult } from '@netloom/core/cloud';
import { canonical } from '../../network/index.js';
import type { Facts } from '../model.js';
import { cannotRead, distinct, nameOf, some } from '../words.js';

interface Clash {
  readonly state: 'failed' | 'warning';
  readonly with: string;
  readonly isRoute?: boolean;
}

export function checkRanges(facts: Facts): PreflightResult[] {
  const { serviceCIDRs } = facts.cluster;
  const podCIDRs = facts.cni.usesNodeNetwork ? [] : facts.cluster.podCIDRs;
  return [
    ...podCIDRs.map((range) => judge(facts, range, 'pods', 'podCIDR')),
    ...serviceCIDRs.map((range) => judge(facts, range, 'Services', 'serviceClusterIPRange')),
  ];
}

function judge(facts: Facts, range: string, of: string, field: string): PreflightResult {
  const row = { kind: 'ranges', name: `${of} ${range}` } as const;
  const clashes = [...inSubnets(facts, range), ...inRoutes(facts, range, of === 'pods')];
  const report = (state: Clash['state']): PreflightResult | undefined => {
    const found = clashes.filter((clash) => clash.state === state);
    if (found.length === 0) return undefined;
    const stale = found.some(({ isRoute }) => isRoute) ? ', or remove a route that is stale' : '';
    const detail = `It overlaps ${some(found.map((clash) => clash.with))}.`;
    return { ...row, state, detail, remedy: `Choose another ${field}${stale}.` };
  };
  const unread = whatIsUnread(facts);
  const detail =
    facts.cloud.routerIds.length > 0
      ? 'No overlap with the subnets and routes of the nodes and their router.'
      : "No overlap with the nodes' subnets. The project sees no router on them.";
  return (
    report('failed') ??
    (unread ? { ...row, state: 'unchecked', detail: unread } : undefined) ??
    report('warning') ?? { ...row, state: 'ok', detail }
  );
}

function fixedIps({ cloud }: Facts): { subnet_id: string; ip_address: string }[] {
  return cloud.members.flatMap(({ ports }) => ports.flatMap(({ fixed_ips }) => fixed_ips));
}

function* inSubnets(facts: Facts, range: string): Iterable<Clash> {
  const { found } = facts.cloud.subnets;
  const ips = fixedIps(facts);
  for (const subnet of [...found.values()].filter(({ cidr }) => cidrsOverlap(cidr, range))) {
    const isOwn = ips.some(({ subnet_id }) => subnet_id === subnet.id);
    const whose = isOwn ? "the nodes'" : "the router's";
    yield { state: 'failed', with: `${whose} subnet ${nameOf(subnet)} (${subnet.cidr})` };
  }
  for (const { subnet_id, ip_address } of ips) {
    if (found.has(subnet_id) || !cidrContains(range, ip_address)) continue;
    yield { state: 'failed', with: `a node's address, ${ip_address}` };
  }
}

function* inRoutes(facts: Facts, range: string, isOfPods: boolean): Iterable<Clash> {
  const { routers, subnets, routerId, lost } = facts.cloud;
  const nodes = new Set(fixedIps(facts).map(({ ip_address }) => ip_address));
  const ofLostNodes = facts.nodes.flatMap((node) => (lost.has(node.name) ? node.podCIDRs : []));
  const tables = [
    ...[...routers.found.values()].map((one) => ({ ...one, noun: 'router' })),
    ...[...subnets.found.values()].map((one) => ({
      ...one,
      noun: 'subnet',
      routes: one.host_routes,
    })),
  ];
  for (const { routes, noun, ...owner } of tables) {
    for (const { destination, nexthop } of routes) {
      if (destination.endsWith('/0') || !cidrsOverlap(destination, range)) continue;
      // A route to a node leads into this cluster.
      if (nodes.has(canonical(nexthop)) || ofLostNodes.includes(canonical(destination))) continue;
      const route = `the route to ${destination} via ${nexthop} on ${noun} ${nameOf(owner)}`;
      if (!cidrContains(range, destination)) {
        yield { state: 'warning', with: `part of ${route}`, isRoute: true };
      } else if (isOfPods && owner.id === routerId && facts.routedBy !== 'nobody') {
        yield { state: 'warning', with: `${route}, which the controller will remove` };
      } else {
        yield { state: 'failed', with: route, isRoute: true };
      }
    }
  }
}

function whatIsUnread(facts: Facts): string | undefined {
  const { members, routerIds, routers, subnets } = facts.cloud;
  if (members.length === 0) return "The nodes' subnets are not known.";
  if (routers.problem) return `Cannot read the routers: ${routers.problem}`;
  const hiddenRouters = routerIds.filter((id) => !routers.found.has(id));
  if (hiddenRouters.length > 0) return cannotRead('router', hiddenRouters, routers);
  const hidden = distinct([
    ...fixedIps(facts).map(({ subnet_id }) => subnet_id),
    ...[...routers.found.values()].flatMap(({ subnetIds }) => subnetIds),
  ]).filter((id) => !subnets.found.has(id));
  return hidden.length > 0 ? cannotRead('subnet', hidden, subnets) : undefined;
}
