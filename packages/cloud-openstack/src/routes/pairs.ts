import { cidrContains, ipFamily, type CloudWrite } from '@netloom/core/cloud';
import * as z from 'zod';
import { explained, NEUTRON, type ClientCall } from '../client/index.js';
import {
  canonical,
  portSchema,
  untilUncontested,
  type AddressPair,
  type Port,
} from '../network/index.js';
import { holds, isInside, type Claim } from './plan.js';
import { keyOf, type Route } from './router.js';
import type { RoutingState } from './state.js';

/** Port security drops a pod's packets unless its range is an allowed address pair of the node's port. */
export interface PairChange {
  readonly port: Port;
  readonly allow: readonly string[];
  readonly revoke: readonly string[];
}

interface RouteOutcome {
  readonly clusterCIDRs: readonly string[];
  /** The claims whose routes exist. */
  readonly routed: readonly Claim[];
  readonly removed: readonly Route[];
}

/** For the ports of listed nodes. */
export function planPairs(state: RoutingState, outcome: RouteOutcome): PairChange[] {
  const { clusterCIDRs, routed, removed } = outcome;
  const sizeOf = (range: string): string => `${ipFamily(range)}/${range.split('/')[1]}`;
  const nodeSizes = new Set(state.nodes.flatMap(({ podCIDRs }) => podCIDRs.map(sizeOf)));
  const gone = new Set(removed.map(keyOf));
  const staying = state.routes.filter((route) => !gone.has(keyOf(route)));

  const changes = new Map<string, PairChange>();
  for (const node of state.nodes) {
    for (const port of node.ports) {
      const allow = routed.filter((claim) => claim.port.id === port.id);
      // Pairs have no owner either. Others allow a virtual IP, or the cluster's whole range.
      // On a port that the router does not reach, the same range is another network's.
      const isRouted = port.fixed_ips.some(({ subnet_id }) => state.subnets.has(subnet_id));
      const looksOurs = (range: string): boolean =>
        isRouted &&
        isInside(clusterCIDRs, range) &&
        nodeSizes.has(sizeOf(range)) &&
        !clusterCIDRs.some((cluster) => cidrContains(range, cluster));
      const wasRouted = rangesVia(port, removed, state.subnets);
      const inUse = [
        ...rangesVia(port, staying, state.subnets),
        ...allow.map(({ route }) => route.destination),
      ];
      // A node's own range stays while its route is undecided.
      const undecided = (range: string): boolean =>
        node.podCIDRs.map(canonical).includes(range) &&
        !routed.some(({ route }) => route.destination === range);
      const revoke = ownRanges(port).filter(
        (range) =>
          !inUse.includes(range) &&
          !undecided(range) &&
          (wasRouted.includes(range) || (node.podCIDRs.length > 0 && looksOurs(range))),
      );
      changes.set(port.id, { port, allow: allow.map(({ route }) => route.destination), revoke });
    }
  }
  return [...changes.values()];
}

/** The destinations of the routes that lead to this port. */
export function rangesVia(
  port: Port,
  routes: readonly Route[],
  subnets: ReadonlySet<string>,
): string[] {
  return routes
    .filter(({ nexthop }) => holds(port, nexthop, subnets))
    .map(({ destination }) => canonical(destination));
}

/** Writes only if something differs, and keeps what others add meanwhile. */
export function changePairs(
  call: ClientCall,
  change: PairChange,
  extensions: ReadonlySet<string>,
): Promise<void> {
  if (!pairsAfter(change.port, change)) return Promise.resolve();
  // Where Neutron ignores If-Match, only a fresh read shows what has changed since the port was read.
  const guarded = extensions.has('revision-if-match');
  const neutron = call.client.service(NEUTRON);
  const request = {
    path: ['ports', change.port.id],
    reply: z.object({ port: portSchema }),
    signal: call.signal,
  };
  return untilUncontested(call, async (isRepeat) => {
    const { port } =
      isRepeat || !guarded ? await neutron.read({ ...request, operation: 'port_get' }) : change;
    const pairs = pairsAfter(port, change);
    if (!pairs || port.device_id !== change.port.device_id) return;
    await neutron.write({
      ...request,
      operation: 'port_update',
      method: 'PUT',
      body: { port: { allowed_address_pairs: pairs } },
      ifRevision: port.revision_number,
      onWrite: explained(call, wordsFor(port, change)).onWrite,
    });
  });
}

function wordsFor(port: Port, { allow, revoke }: PairChange): Partial<CloudWrite> {
  const added = allow.filter((range) => !ownRanges(port).includes(range));
  const removed = revoke.filter((range) => ownRanges(port).includes(range));
  const changes = [
    added.length > 0 && `allow ${added.join(', ')}`,
    removed.length > 0 && `stop allowing ${removed.join(', ')}`,
  ];
  return {
    what: `${changes.filter(Boolean).join(' and ')} on port ${port.id}`,
    why:
      added.length > 0
        ? "port security would drop the packets of the node's pods"
        : 'that range is no longer routed to the port',
    podCIDRs: added.length > 0 ? added : removed,
    deletes: added.length === 0,
  };
}

/** Undefined if there is nothing to write. */
function pairsAfter(port: Port, { allow, revoke }: PairChange): AddressPair[] | undefined {
  const pairs = port.allowed_address_pairs;
  if (!pairs || port.port_security_enabled === false) return undefined;
  const kept = pairs.filter(
    (pair) => !(hasOwnMac(port, pair) && revoke.includes(canonical(pair.ip_address))),
  );
  const added = allow.filter((range) => !ownRanges(port).includes(range));
  if (kept.length === pairs.length && added.length === 0) return undefined;
  return [...kept, ...added.map((ip_address) => ({ ip_address }))];
}

/** What the port may send from its own MAC address. */
export function ownRanges(port: Port): string[] {
  return (port.allowed_address_pairs ?? [])
    .filter((pair) => hasOwnMac(port, pair))
    .map(({ ip_address }) => canonical(ip_address));
}

function hasOwnMac(port: Port, { mac_address = port.mac_address }: AddressPair): boolean {
  return mac_address.toLowerCase() === port.mac_address.toLowerCase();
}
