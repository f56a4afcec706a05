// Things that tests do to a cloud, through its API, so that they work on the real one too.
import type { Network, Port, Router, Server, Subnet } from './resources.js';
import type { TestCloud } from './test-cloud.js';
import { waitUntil } from './wait.js';

export interface BootOptions {
  readonly zone?: string;
  /** The seeded `cluster` network by default. */
  readonly networkId?: string;
  /** With these, the server has a port that outlives it. If there are none, Neutron chooses. */
  readonly addresses?: readonly string[];
}

export async function getServer(cloud: TestCloud, id: string): Promise<Server> {
  return (await cloud.member.nova.get<{ server: Server }>(`/servers/${id}`)).server;
}

export async function getRouter(cloud: TestCloud, id: string): Promise<Router> {
  return (await cloud.member.neutron.get<{ router: Router }>(`/v2.0/routers/${id}`)).router;
}

export async function listPorts(cloud: TestCloud, query: string): Promise<Port[]> {
  return (await cloud.member.neutron.get<{ ports: Port[] }>(`/v2.0/ports?${query}`)).ports;
}

/** Makes one of Neutron's resources as the member. */
export async function create<Row>(cloud: TestCloud, kind: string, fields: object): Promise<Row> {
  const path = `/v2.0/${kind.replaceAll('_', '-')}s`;
  return (await cloud.member.neutron.post<Record<string, Row>>(path, { [kind]: fields }))[kind]!;
}

export async function createNetwork(
  cloud: TestCloud,
  name: string,
  ...cidrs: string[]
): Promise<Network> {
  const network = await create<Network>(cloud, 'network', { name });
  for (const cidr of cidrs) {
    // Stateful DHCPv6, unlike SLAAC, lets a port ask for a particular address.
    const family = cidr.includes(':')
      ? { ip_version: 6, ipv6_address_mode: 'dhcpv6-stateful', ipv6_ra_mode: 'dhcpv6-stateful' }
      : { ip_version: 4 };
    network.subnets.push(
      (await create<Subnet>(cloud, 'subnet', { network_id: network.id, cidr, ...family })).id,
    );
  }
  return network;
}

/** A router on each of the network's subnets. */
export async function createRouter(cloud: TestCloud, network: Network): Promise<Router> {
  const { id } = await create<Router>(cloud, 'router', { name: network.name });
  for (const subnet_id of network.subnets) {
    await cloud.member.neutron.put(`/v2.0/routers/${id}/add_router_interface`, { subnet_id });
  }
  return getRouter(cloud, id);
}

export function createPort(
  cloud: TestCloud,
  networkId: string,
  ...addresses: string[]
): Promise<Port> {
  const fixed_ips = addresses.map((ip_address) => ({ ip_address }));
  return create<Port>(cloud, 'port', {
    network_id: networkId,
    ...(addresses.length > 0 && { fixed_ips }),
  });
}

/** Resolves once it is `ACTIVE`. */
export async function bootServer(
  cloud: TestCloud,
  name: string,
  options: BootOptions = {},
): Promise<Server> {
  const {
    zone = cloud.ids.zones[0],
    networkId = cloud.ids.cluster_network_id,
    addresses,
  } = options;
  const nic = addresses
    ? { port: (await createPort(cloud, networkId, ...addresses)).id }
    : { uuid: networkId };
  const { server } = await cloud.member.nova.post<{ server: { id: string } }>('/servers', {
    server: {
      name,
      flavorRef: cloud.ids.flavor_id,
      imageRef: cloud.ids.image_id,
      availability_zone: zone,
      networks: [nic],
    },
  });
  await reaches(cloud, server.id, 'ACTIVE');
  return getServer(cloud, server.id);
}

export async function stopServer(cloud: TestCloud, id: string): Promise<void> {
  await cloud.member.nova.post(`/servers/${id}/action`, { 'os-stop': null });
  await reaches(cloud, id, 'SHUTOFF');
}

export async function startServer(cloud: TestCloud, id: string): Promise<void> {
  await cloud.member.nova.post(`/servers/${id}/action`, { 'os-start': null });
  await reaches(cloud, id, 'ACTIVE');
}

export async function deleteServer(cloud: TestCloud, id: string): Promise<void> {
  await cloud.member.nova.delete(`/servers/${id}`);
  await waitUntil(
    async () => (await cloud.member.nova.send('GET', `/servers/${id}`)).status === 404,
  );
}

async function reaches(cloud: TestCloud, id: string, status: string): Promise<void> {
  await waitUntil(async () => {
    const server = await getServer(cloud, id);
    if (server.status === 'ERROR') throw new Error(`A server failed: ${JSON.stringify(server)}`);
    return server.status === status && server['OS-EXT-STS:task_state'] === null;
  });
}
