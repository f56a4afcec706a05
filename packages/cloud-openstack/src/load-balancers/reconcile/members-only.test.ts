import type { BalancedService, BalancerCall, BalancerNode } from '@netloom/core/cloud';
import type { CloudOptions, ConfSections, SimulatedCloud } from '@netloom/openstack-sim';
import { expect, it } from 'vitest';
import { layout, startLife } from '../testing/life.js';
import { idOf, noting, sibling } from '../testing/services.js';

const tcp = (port: number) => ({ protocol: 'TCP', port, nodePort: 30_000 + port }) as const;
const twoPorts = (n: number): BalancedService => ({ ...sibling(n), ports: [tcp(n), tcp(10 + n)] });

/** Three Services on the nodes a and b. One has a monitor, on a port of its own. */
async function served(conf: ConfSections[string] = {}, options: CloudOptions = {}) {
  const life = await startLife({ LoadBalancer: conf }, options);
  const [a, b, c] = life.nodes as [BalancerNode, BalancerNode, BalancerNode];
  const services: BalancedService[] = [];
  for (const one of [twoPorts(1), twoPorts(2), { ...twoPorts(3), healthCheckNodePort: 32_000 }])
    services.push(await life.ensure(one, [a, b]));
  life.cloud.clearRequests();
  const follow = (service: BalancedService, nodes = [b, c], call: BalancerCall = {}) =>
    life.ensure(service, nodes, { onlyNodesChanged: true, ...call });
  return {
    ...life,
    services,
    follow,
    followAll: (nodes?: BalancerNode[]) => Promise.all(services.map((one) => follow(one, nodes))),
    /** A full pass finds nothing left to do. */
    async expectDone(some = services) {
      life.cloud.clearRequests();
      for (const one of some) await life.ensure(one, [b, c]);
      expect(life.writes()).toEqual([]);
    },
  };
}

it('adds a node in six calls for each two-port Service, and six for all', async () => {
  const { cloud, nodes, services, followAll } = await served();
  expect(await followAll(nodes)).toEqual(services);
  expect(cloud.requests()).toHaveLength(3 * 6 + 6);
  expect(cloud.store.members.size).toBe(3 * 2 * 3);
});

it('replaces a node, and tells each Service of the writes that they share', async () => {
  const { services, follow, writes, expectDone } = await served();
  const told = services.map((): string[] => []);
  await Promise.all(
    services.map((one, index) =>
      follow(one, undefined, { onWrite: ({ what }) => told[index]!.push(what.split(' ')[0]!) }),
    ),
  );
  expect(writes().filter(({ service }) => service === 'neutron')).toHaveLength(2);
  expect(told.map((verbs) => verbs.sort().join())).toEqual(Array(3).fill('put,set,set,take'));
  await expectDone();
});

it('writes nothing where the members are right', async () => {
  const { nodes, followAll, writes } = await served();
  await followAll(nodes.slice(0, 2));
  expect(writes()).toEqual([]);
});

const DAMAGE: Record<string, (cloud: SimulatedCloud) => unknown> = {
  'a member has failed': ({ store }) => (store.members.all()[1]!.provisioning_status = 'ERROR'),
  'a listener is disabled': ({ store }) => (store.listeners.all()[0]!.admin_state_up = false),
  'a monitor is gone': ({ store }) => {
    const { id, pool_id } = store.monitors.all()[0]!;
    store.monitors.delete(id);
    store.pools.get(pool_id)!.healthmonitor_id = null;
  },
  'a rule is gone': ({ store }) =>
    store.securityGroupRules.delete(
      store.securityGroupRules.all(({ port_range_min }) => port_range_min === 30_001)[0]!.id,
    ),
  'the status tree is forbidden': (cloud) =>
    cloud.inject({ path: '/status', times: Infinity, reply: { status: 403, body: {} } }),
  'the shared write is refused': (cloud) =>
    cloud.inject({ method: 'PUT', path: '/ports', reply: { status: 400, body: {} } }),
};

it.each(Object.entries(DAMAGE))('takes a full pass where %s', async (_, damage) => {
  const { cloud, followAll, expectDone } = await served();
  damage(cloud);
  await followAll();
  await expectDone();
});

it.each([
  ['ovn', { 'create-monitor': 'true' }, { octaviaProviders: ['ovn'] }],
  ['serial calls', { 'provider-requires-serial-api-calls': 'true' }, {}],
  ['no managed groups', { 'manage-security-groups': 'false' }, {}],
])('follows the nodes with %s', async (_, conf, options) => {
  const { followAll, expectDone } = await served(conf, options);
  await followAll();
  await expectDone();
});

it("tells a vendor's provider the subnet of each member that stays", async () => {
  const { cloud, followAll } = await served({}, { octaviaProviders: ['vendor'] });
  await followAll();
  const batch = cloud
    .requests()
    .find(({ method, target }) => method === 'PUT' && target.endsWith('/members'));
  const member = { subnet_id: expect.any(String) as string };
  expect(batch?.body).toMatchObject({ members: [member, member] });
});

it("leaves a guest's members to the guest", async () => {
  const { cloud, nodes, services, ensure, follow } = await served();
  const owner = services[0]!;
  await ensure(noting({ 'load-balancer-id': idOf(owner) }, sibling(4)), nodes.slice(0, 1));
  await follow(owner);
  expect(layout(cloud).filter((line) => /^member (1|8004) /.test(line))).toEqual([
    'member 1 10.0.0.202:30001',
    'member 1 10.0.0.203:30001',
    'member 8004 10.0.0.201:31004',
  ]);
});

it("leaves the members of a listener that has become someone else's", async () => {
  const { cloud, services, follow, writes } = await served();
  cloud.store.listeners.all()[0]!.tags = ['theirs'];
  await expect(follow(services[0]!)).rejects.toThrow('another listener already has port 1/TCP');
  expect(writes().filter(({ service }) => service === 'octavia')).toEqual([]);
});

it('writes nothing for a Service whose pass is cancelled, and still serves the others', async () => {
  const { cloud, services, follow, expectDone } = await served();
  const [cancelled, ...others] = services as [BalancedService, ...BalancedService[]];
  const cancel = new AbortController();
  const told: unknown[] = [];
  const call = { signal: cancel.signal, onWrite: (write: unknown) => told.push(write) };
  const passes = [follow(cancelled, undefined, call), ...others.map((one) => follow(one))];
  setImmediate(() => cancel.abort());
  const outcomes = await Promise.allSettled(passes);
  expect(outcomes.map(({ status }) => status)).toEqual(['rejected', 'fulfilled', 'fulfilled']);
  expect(told).toEqual([]);
  expect(layout(cloud)).toContain('member 1 10.0.0.201:30001');
  await expectDone(others);
});
