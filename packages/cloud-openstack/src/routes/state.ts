import type { RoutedNode } from '@netloom/core/cloud';
import type { ClientCall } from '../client/index.js';
import { serverIdsOf } from '../instances/index.js';
import { portsOfDevices, type Port, type SharedPorts } from '../network/index.js';
import { readRouter, type Route } from './router.js';

export interface NodeWithPorts extends RoutedNode {
  /** Those of its own server. */
  readonly ports: readonly Port[];
  /** Why its server is not known. */
  readonly problem?: string;
}

/** The cloud as it is. */
export interface RoutingState {
  readonly routes: readonly Route[];
  /** The subnets that the router is on. */
  readonly subnets: ReadonlySet<string>;
  readonly nodes: readonly NodeWithPorts[];
}

/** Two calls, for up to 99 nodes that have provider IDs. */
export async function readState(
  call: ClientCall,
  routerId: string,
  nodes: readonly RoutedNode[],
  sharedPorts: SharedPorts,
): Promise<RoutingState> {
  const sought = nodes.filter(
    (node) => node.providerId || (node.podCIDRs.length > 0 && node.addresses.length > 0),
  );
  const servers = await serverIdsOf(call, sought);
  const serverIds = [...servers.values()].flatMap((one) => ('id' in one ? [one.id] : []));
  // The router first, so that the ports hold the interface behind each of its routes.
  const routerRead = readRouter(call, routerId);
  const portsRead = routerRead.then(() => portsOfDevices(call, [routerId, ...serverIds]));
  sharedPorts.lend(serverIds, portsRead);
  const [router, ports] = await Promise.all([routerRead, portsRead]);
  const interfaces = [
    ...(ports.get(routerId) ?? []).flatMap(({ fixed_ips }) => fixed_ips),
    // Only an administrator sees the gateway's port.
    ...(router.external_gateway_info?.external_fixed_ips ?? []),
  ];
  return {
    routes: router.routes,
    subnets: new Set(interfaces.map(({ subnet_id }) => subnet_id)),
    nodes: nodes.map((node) => {
      const server = servers.get(node);
      if (server && 'id' in server) return { ...node, ports: ports.get(server.id) ?? [] };
      return { ...node, ports: [], problem: server?.problem };
    }),
  };
}
