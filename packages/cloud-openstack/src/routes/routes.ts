import {
  messageOf,
  NetloomError,
  type Diagnostic,
  type RouteResult,
  type Routes,
  type WantedRoutes,
} from '@netloom/core/cloud';
import {
  isRefusal,
  mapConcurrently,
  remembered,
  unlessAborted,
  type Client,
  type ClientCall,
} from '../client/index.js';
import {
  canonical,
  createLocks,
  listExtensions,
  portsHolding,
  type SharedPorts,
} from '../network/index.js';
import { createRouteAdder } from './add.js';
import { createOrphanFilter } from './orphans.js';
import { changePairs, ownRanges, planPairs, rangesVia } from './pairs.js';
import { holds, planRoutes } from './plan.js';
import { atomicWriter, wholeListWriter, type RouteWriter } from './router.js';
import { readState } from './state.js';

export function createRoutes(
  client: Client,
  sharedPorts: SharedPorts,
  routerId: string,
  onWarning: ((warning: Diagnostic) => void) | undefined,
): Routes {
  const extensions = remembered(() => listExtensions(client));
  const removableOrphans = createOrphanFilter(client.clock);
  const addRoutes = createRouteAdder(routerId, client.clock);

  function writerFor(offered: ReadonlySet<string>, call: ClientCall): RouteWriter {
    if (offered.has('extraroute-atomic')) return atomicWriter(call, routerId);
    if (offered.has('extraroute')) return wholeListWriter(call, routerId);
    throw new NetloomError('openstack-no-routes', 'Neutron lacks the extraroute extension.', {
      hint: 'Remove router-id under [Route], and use a network provider that needs no routes.',
    });
  }

  async function sync(wanted: WantedRoutes, call: ClientCall): Promise<RouteResult[]> {
    const { clusterCIDRs, nodes } = wanted;
    /** A failed clean-up is no node's failure, and must not hold up the rest. */
    const warn = (what: string, error: unknown): void => {
      call.signal?.throwIfAborted();
      const message = `Cannot remove ${what}: ${messageOf(error)}`;
      onWarning?.({ severity: 'warning', code: 'openstack-cleanup-failed', message });
    };

    const reading = readState(call, routerId, nodes, sharedPorts);
    // It is awaited second, since a missing extension explains its failure.
    reading.catch(() => undefined);
    const offered = await extensions(call.signal);
    const write = writerFor(offered, call);
    const found = await reading;
    const plan = planRoutes(found, clusterCIDRs);
    const failures = new Map(plan.failures);
    const oldHops = [...plan.misdirected, ...plan.orphans].map(({ nexthop }) => canonical(nexthop));
    const holders = await portsHolding(call, oldHops);
    let removed = [...plan.misdirected, ...removableOrphans(plan, found, holders)];

    // A route is the only trace of a pair on the port of a former node, so that pair goes first.
    const listed = new Set(found.nodes.flatMap(({ ports }) => ports.map(({ id }) => id)));
    const formerPorts = holders.filter(({ id }) => !listed.has(id));
    await mapConcurrently(formerPorts, (port) => {
      const revoke = rangesVia(port, removed, found.subnets);
      return changePairs(call, { port, allow: [], revoke }, offered).catch((error: unknown) => {
        warn(`a stale address pair from port ${port.id}`, error);
        // An orphan can wait for another try, unless that would be refused too.
        if (isRefusal(error, 403)) return;
        const waiting = plan.orphans.filter(({ nexthop }) => holds(port, nexthop, found.subnets));
        removed = removed.filter((route) => !waiting.includes(route));
      });
    });

    let { missing } = plan;
    try {
      if (removed.length > 0) await write('remove', removed);
    } catch (error) {
      warn(`stale routes from router ${routerId}`, error);
      removed = [];
      // A second next hop would split the node's traffic with the wrong one.
      const stuck = new Set(plan.misdirected.map(({ destination }) => canonical(destination)));
      for (const { node, route } of plan.claims) {
        if (stuck.has(route.destination)) failures.set(node, messageOf(error));
      }
      missing = missing.filter(({ route }) => !stuck.has(route.destination));
    }

    const refused = await addRoutes(write, missing, found.routes.length - removed.length);
    for (const [{ node }, reason] of refused) failures.set(node, reason);
    const added = new Set(missing.filter((claim) => !refused.has(claim)));
    const routed = plan.claims.filter((claim) => added.has(claim) || !plan.missing.includes(claim));

    await mapConcurrently(planPairs(found, { clusterCIDRs, routed, removed }), (change) =>
      changePairs(call, change, offered).catch((error: unknown) => {
        const { id } = change.port;
        const blocked = routed.filter(
          ({ port, route }) => port.id === id && !ownRanges(port).includes(route.destination),
        );
        if (blocked.length === 0) warn(`a stale address pair from port ${id}`, error);
        for (const { node, route } of blocked) {
          failures.set(
            node,
            `Cannot allow ${route.destination} on port ${id}: ${messageOf(error)}`,
          );
        }
      }),
    );

    call.signal?.throwIfAborted();
    return nodes.map(({ name }) => {
      const failure = failures.get(name);
      if (failure !== undefined) return { node: name, failure };
      const warning = plan.warnings.get(name);
      return { node: name, ...(warning && { warning }) };
    });
  }

  // One at a time, or an older list could undo the work of a newer one.
  const inTurn = createLocks();
  return {
    sync: (wanted, { signal, onWrite } = {}) =>
      unlessAborted(
        inTurn(routerId, signal, () => sync(wanted, { client, signal, onWrite })),
        signal,
      ),
  };
}
