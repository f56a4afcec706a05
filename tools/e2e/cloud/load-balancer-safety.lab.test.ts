// The provider as a library on real Octavia and Neutron, where others act in the same project.
import { openstack } from '@netloom/cloud-openstack';
import type { BalancedService, BalancerNode } from '@netloom/core';
import { afterAll, beforeAll, expect, it } from 'vitest';
import {
  bootServer,
  create,
  createPort,
  inventory,
  LBAAS,
  listenersOf,
  listNeutron,
  listOctavia,
  openstackLab,
  settled,
  type FloatingIp,
  type LoadBalancer,
  type Network,
  type Port,
  type Subnet,
} from '../testing/lab/openstack.js';
import { nodeOf } from './inventory/testing/scene.js';

const PREFIX = 'loadbalancer.openstack.org/';
const INTERNAL = { 'service.beta.kubernetes.io/openstack-internal-load-balancer': 'true' };
const SLOW_MS = 600_000;

const cloud = await openstackLab();
const { octavia, neutron } = cloud.member;
const conf = cloud.cloudConf({ LoadBalancer: { 'create-monitor': 'true' } });
const config = [{ name: 'cloud.conf', bytes: Buffer.from(conf) }];
const provider = await openstack.connect({ config, env: {} });
const balancers = provider.loadBalancers!;
const reasons: string[] = [];
const call = { onWarning: ({ reason }: { reason: string }) => void reasons.push(reason) };
let nodes: BalancerNode[], before: string[], contested: FloatingIp;
let winner: BalancedService, loser: BalancedService;

const serviceNamed = (name: string): BalancedService => ({
  cluster: { name: 'safety', uid: '5afe0000-0000-4000-8000-000000000001' },
  uid: crypto.randomUUID(),
  namespace: 'default',
  name,
  annotations: {},
  ports: [{ protocol: 'TCP', port: 80, nodePort: 30_080 }],
  ipFamilies: [4],
  sourceRanges: [],
  clientIPAffinity: false,
  ingress: [],
});

const allocate = (port_id?: string) =>
  create<FloatingIp>(cloud, 'floatingip', {
    floating_network_id: cloud.ids.external_network_id,
    port_id,
  });
const read = async ({ id }: FloatingIp) =>
  (await listNeutron<FloatingIp>(cloud, `floatingips?id=${id}`))[0];
const balancerOf = async ({ name }: BalancedService) =>
  (
    await listOctavia<LoadBalancer>(cloud, `loadbalancers?name=kube_service_safety_default_${name}`)
  )[0]!;

beforeAll(async () => {
  nodes = [nodeOf(await bootServer(cloud, 'lb-safety'))];
  before = await inventory(cloud);
});
afterAll(() => provider.close());

it('leaves no port behind when Octavia refuses a create', async () => {
  const refused: BalancedService = {
    ...serviceNamed('refused'),
    ports: [{ protocol: 'UDP', port: 53, nodePort: 30_053 }],
    annotations: {
      'loadbalancer.openstack.org/health-monitor-delay': '1',
      'loadbalancer.openstack.org/health-monitor-timeout': '1',
    },
  };
  await expect(balancers.ensure(refused, nodes)).rejects.toThrow(/with 400/);
  expect(await inventory(cloud)).toEqual(before);
});

it(
  'gives a contested address to one of two Services',
  async () => {
    contested = await allocate();
    const loadBalancerIP = contested.floating_ip_address;
    const services = ['left', 'right'].map((name) => ({ ...serviceNamed(name), loadBalancerIP }));
    await Promise.all(
      services.map((one) =>
        balancers.ensure({ ...one, loadBalancerIP: undefined, annotations: INTERNAL }, nodes),
      ),
    );
    // Through one provider, as in a controller: Neutron lets two overlapping writes both succeed.
    const results = await Promise.allSettled(services.map((one) => balancers.ensure(one, nodes)));
    const won = results.findIndex(({ status }) => status === 'fulfilled');
    expect([results[won], results[1 - won]]).toMatchObject([
      { value: { ingress: [{ ip: loadBalancerIP }] } },
      { reason: { message: expect.stringContaining('is in use on port') } },
    ]);
    [winner, loser] = [services[won]!, services[1 - won]!];
    expect(await read(contested)).toMatchObject({
      port_id: (await balancerOf(winner)).vip_port_id,
    });
  },
  SLOW_MS,
);

it.each(['external', 'internal'])(
  'lets an %s Service share a load balancer by its address',
  async (kind) => {
    const isInternal = kind === 'internal';
    // The loser's load balancer has no floating IP.
    const { id, vip_address } = await balancerOf(isInternal ? loser : winner);
    const ip = isInternal ? vip_address : contested.floating_ip_address;
    const guest: BalancedService = {
      ...serviceNamed('guest'),
      ports: [{ protocol: 'TCP', port: 81, nodePort: 30_081 }],
      annotations: isInternal ? INTERNAL : {},
      loadBalancerIP: ip,
    };
    const ports = async () => (await listenersOf(cloud, id)).map((one) => one.protocol_port).sort();
    expect(await balancers.ensure(guest, nodes)).toMatchObject({ ingress: [{ ip }] });
    expect(await ports()).toEqual([80, 81]);
    await balancers.remove(guest);
    expect(await ports()).toEqual([80]);
  },
  SLOW_MS,
);

it(
  'puts a disabled load balancer and its parts back in service',
  async () => {
    const { id } = await balancerOf(winner);
    async function parts() {
      const [listener] = await listenersOf(cloud, id);
      const { pool } = listener!;
      const [member, monitor] = [pool!.members[0]!, pool!.monitor!];
      return [
        ['member', `pools/${pool!.id}/members`, member],
        ['healthmonitor', 'healthmonitors', monitor],
        ['pool', 'pools', pool!],
        ['listener', 'listeners', listener!],
        ['loadbalancer', 'loadbalancers', (await settled(cloud, id))!],
      ] as const;
    }
    const states = async () => (await parts()).map(([, , row]) => row.admin_state_up);
    for (const [kind, path, row] of await parts()) {
      await octavia.put(`${LBAAS}/${path}/${row.id}`, { [kind]: { admin_state_up: false } });
      await settled(cloud, id);
    }
    expect(await states()).toEqual(Array(5).fill(false));
    await balancers.ensure(winner, nodes);
    expect(await states()).toEqual(Array(5).fill(true));
  },
  SLOW_MS,
);

it(
  "keeps an undescribed address on an internal Service's in-tree load balancer",
  async () => {
    const { id, vip_port_id, vip_address } = await balancerOf(loser);
    const name = `a${loser.uid.replaceAll('-', '')}`.slice(0, 32);
    const loadbalancer = { name, description: `Kubernetes external service ${name}`, tags: [] };
    await octavia.put(`${LBAAS}/loadbalancers/${id}`, { loadbalancer });
    await settled(cloud, id);
    const theirs = await allocate(vip_port_id);
    const ingress = [{ ip: vip_address }];
    const internal = { ...loser, loadBalancerIP: undefined, annotations: INTERNAL, ingress };

    expect(await balancers.ensure(internal, nodes, call)).toMatchObject({ ingress });
    expect(await read(theirs)).toMatchObject({ port_id: vip_port_id, description: '' });
    expect(reasons).toEqual(['FloatingIPKept']);

    await Promise.all([balancers.remove(internal), balancers.remove(winner)]);
    for (const ip of [theirs, contested]) {
      expect(await read(ip)).toMatchObject({ port_id: null });
      await neutron.delete(`/v2.0/floatingips/${ip.id}`);
    }
    expect(await inventory(cloud)).toEqual(before);
  },
  SLOW_MS,
);

it('refuses a wrong reference before it builds anything, and still lets the Service go', async () => {
  const missing = crypto.randomUUID();
  for (const [key, value] of [
    ['floating-network-id', missing],
    ['floating-network-id', cloud.ids.cluster_network_id],
    ['floating-subnet-id', missing],
    ['flavor-id', missing],
    ['availability-zone', 'nowhere'],
    ['load-balancer-id', '..'],
  ] as const) {
    const service = { ...serviceNamed('wrong'), annotations: { [PREFIX + key]: value } };
    await expect(balancers.ensure(service, nodes)).rejects.toThrow(key);
    expect(await inventory(cloud)).toEqual(before);
    await balancers.remove(service);
  }
});

it(
  'reaches a node on two networks at its address in member-subnet-id',
  async () => {
    const network = await create<Network>(cloud, 'network', { name: 'lb-members' });
    const fields = { network_id: network.id, cidr: '10.91.0.0/24', ip_version: 4 };
    const subnet = await create<Subnet>(cloud, 'subnet', { ...fields, enable_dhcp: false });
    const port = await createPort(cloud, network.id, '10.91.0.11');
    const node = nodes[0]!;
    const interfaces = `/servers/${node.providerId!.split('/').at(-1)}/os-interface`;
    await cloud.member.nova.post(interfaces, { interfaceAttachment: { port_id: port.id } });
    const addresses = [...node.addresses, { type: 'InternalIP', address: '10.91.0.11' } as const];
    const annotations = { ...INTERNAL, [`${PREFIX}member-subnet-id`]: subnet.id };
    const service = { ...serviceNamed('members'), annotations };
    async function membersAfter(changed: BalancedService) {
      await balancers.ensure(changed, [{ ...node, addresses }], call);
      return (await listenersOf(cloud, (await balancerOf(service)).id))[0]!.pool!.members;
    }

    reasons.length = 0;
    expect(await membersAfter(service)).toMatchObject([
      { address: '10.91.0.11', subnet_id: subnet.id, provisioning_status: 'ACTIVE' },
    ]);
    expect(await membersAfter({ ...service, annotations: INTERNAL })).toMatchObject([
      { address: addresses[0]!.address, subnet_id: cloud.ids.cluster_subnet_v4_id },
    ]);
    expect(reasons).toEqual([]);

    await balancers.remove(service);
    for (const { id } of await listNeutron<Port>(cloud, `ports?network_id=${network.id}`))
      await neutron.delete(`/v2.0/ports/${id}`);
    await neutron.delete(`/v2.0/networks/${network.id}`);
    expect(await inventory(cloud)).toEqual(before);
  },
  SLOW_MS,
);
