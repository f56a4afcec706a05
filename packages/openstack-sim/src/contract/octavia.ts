// One load balancer from start to end, since a real one is slow to make.
import { beforeAll, expect, test } from 'vitest';
import { listPorts } from '../test-cloud/actions.js';
import {
  listenersOf,
  inventory,
  LBAAS,
  listNeutron,
  listOctavia,
  settled,
  type ListenerWithPool,
} from '../test-cloud/balancers.js';
import type { LoadBalancer, SecurityGroup } from '../test-cloud/resources.js';
import type { TestCloud } from '../test-cloud/test-cloud.js';
import { refusal } from './neutron-ports.js';

const MONITOR = { type: 'TCP', delay: 5, timeout: 3, max_retries: 1 };
const POOL = { name: 'pool', protocol: 'TCP', lb_algorithm: 'ROUND_ROBIN' };
const [A, B, C] = [1, 2, 3].map((n) => ({ address: `10.0.0.20${n}`, protocol_port: 30_080 }));

const fault = (status: number, text: string) => ({
  status,
  body: { faultstring: expect.stringContaining(text) },
});

export function octaviaContract(cloud: TestCloud, finishPending: () => void): void {
  const { octavia, neutron } = cloud.member;
  const subnet_id = cloud.ids.cluster_subnet_v4_id;
  const send = <Body>(method: string, path: string, body?: object) =>
    octavia.send<Body>(method, `${LBAAS}/${path}`, { body });
  const done = () => (finishPending(), settled(cloud, balancer.id));
  let before: string[], balancer: LoadBalancer, branch: ListenerWithPool;

  beforeAll(async () => void (before = await inventory(cloud)));

  test('lists every version, the latest last', async () => {
    const { versions } = await octavia.get<{ versions: object[] }>('/');
    expect(versions).toHaveLength(27);
    expect(versions.at(-1)).toMatchObject({ id: 'v2.26', status: 'CURRENT' });
  });

  test('makes a populated load balancer in one call, and takes no write until it is ready', async () => {
    const members = [{ ...A, name: 'a', subnet_id, monitor_port: 30_099 }, B];
    const default_pool = { ...POOL, members, healthmonitor: MONITOR };
    const listeners = [{ protocol: 'TCP', protocol_port: 80, tags: ['b'], default_pool }];
    const reply = await send<{ loadbalancer: LoadBalancer }>('POST', 'loadbalancers', {
      loadbalancer: { name: 'contract', vip_subnet_id: subnet_id, tags: ['a', 'b'], listeners },
    });
    balancer = reply.body.loadbalancer;
    expect(balancer).toMatchObject({ provisioning_status: 'PENDING_CREATE', provider: 'amphora' });
    expect(await send('DELETE', `loadbalancers/${balancer.id}?cascade=true`)).toMatchObject(
      fault(409, 'Invalid state PENDING_CREATE'),
    );

    expect(await done()).toMatchObject({ provisioning_status: 'ACTIVE' });
    [branch] = (await listenersOf(cloud, balancer.id)) as [ListenerWithPool];
    expect(branch).toMatchObject({
      tags: ['b'],
      allowed_cidrs: null,
      connection_limit: -1,
      timeout_client_data: 50_000,
      loadbalancers: [{ id: balancer.id }],
      pool: {
        ...POOL,
        members,
        session_persistence: null,
        monitor: { ...MONITOR, url_path: null },
      },
    });
  }, 300_000);

  test('shows the state of every part in one tree', async () => {
    const ready = { provisioning_status: 'ACTIVE' };
    const members = expect.arrayContaining(
      [A, B].map((one) => expect.objectContaining({ ...ready, ...one, id: expect.any(String) })),
    );
    const { id, monitor } = branch.pool!;
    const pool = { ...ready, id, health_monitor: { ...ready, id: monitor!.id }, members };
    expect((await send('GET', `loadbalancers/${balancer.id}/status`)).body).toMatchObject({
      statuses: { loadbalancer: { ...ready, listeners: [{ ...ready, pools: [pool] }] } },
    });
  });

  test("puts its port in a security group that the project can't see, and so can't add to", async () => {
    const [port] = await listPorts(cloud, `id=${balancer.vip_port_id}`);
    expect(port).toMatchObject({ name: `octavia-lb-${balancer.id}`, device_owner: 'Octavia' });
    const [own] = await listNeutron<SecurityGroup>(cloud, 'security-groups?name=default');
    const body = { port: { security_groups: [...port!.security_groups, own!.id] } };
    expect(await neutron.send('PUT', `/v2.0/ports/${port!.id}`, { body })).toMatchObject(
      refusal(404, 'SecurityGroupNotFound'),
    );
  });

  test('filters, and drops the filters from the link to the next page', async () => {
    const count = async (path: string) => (await listOctavia(cloud, path)).length;
    expect(await count('loadbalancers?name=contract&tags=a,b')).toBe(1);
    expect(await count('loadbalancers?name=contract&tags=a,c')).toBe(0);
    expect(await count('loadbalancers?name=contract&tags-any=a,c')).toBe(1);
    expect(await count('loadbalancers?name=contract&tags-any=c,d')).toBe(0);
    expect(await count(`loadbalancers?vip_port_id=${balancer.vip_port_id}`)).toBe(1);
    expect(await count(`loadbalancers?vip_port_id=${balancer.id}`)).toBe(0);
    expect(await count(`pools?loadbalancer_id=${balancer.id}`)).toBe(1);
    expect(await count(`healthmonitors?pool_id=${branch.pool!.id}`)).toBe(1);
    expect((await send('GET', `healthmonitors?loadbalancer_id=${balancer.id}`)).status).toBe(400);
    const href = `${await octavia.url()}${LBAAS}/loadbalancers?limit=1&marker=${balancer.id}`;
    expect((await send('GET', 'loadbalancers?name=contract&limit=1')).body).toMatchObject({
      loadbalancers_links: [{ rel: 'next', href }],
    });
  });

  test('forbids it to another project', async () => {
    const reply = await cloud.other.octavia.send('GET', `${LBAAS}/loadbalancers/${balancer.id}`);
    expect(reply.status).toBe(403);
  });

  test('refuses a second of any part, and settings that do not fit', async () => {
    const listener = { loadbalancer_id: balancer.id, protocol: 'TCP', protocol_port: 80 };
    const change = (listener: object) => send('PUT', `listeners/${branch.id}`, { listener });
    expect([
      await send('POST', 'listeners', { listener }),
      await send('POST', 'pools', { pool: { ...POOL, listener_id: branch.id } }),
      await send('POST', 'healthmonitors', {
        healthmonitor: { ...MONITOR, pool_id: branch.pool!.id },
      }),
      await change({ protocol: 'UDP' }),
      await change({ allowed_cidrs: ['::/0'] }),
      await change({ insert_headers: { 'X-Forwarded-For': 'true' } }),
      await send('DELETE', `loadbalancers/${balancer.id}`),
    ]).toMatchObject([
      fault(409, 'already using protocol TCP and protocol_port 80'),
      fault(409, 'already has a default pool'),
      fault(409, 'already has a health monitor'),
      fault(400, 'Unknown attribute'),
      fault(400, 'IP version incompatible'),
      fault(400, 'not a valid option for a TCP protocol listener'),
      fault(400, 'it has children'),
    ]);
  });

  test("replaces members in a batch, which keeps one's name and subnet but resets its monitor port", async () => {
    const { id, members } = branch.pool!;
    expect((await send('PUT', `pools/${id}/members`, { members: [A, C] })).status).toBe(202);
    await done();
    expect((await listenersOf(cloud, balancer.id))[0]!.pool!.members).toMatchObject([
      { id: members[0]!.id, name: 'a', subnet_id, monitor_port: null },
      { ...C, name: '', subnet_id: null },
    ]);
  });

  test('leaves the pool of a deleted listener', async () => {
    await octavia.delete(`${LBAAS}/listeners/${branch.id}`);
    await done();
    expect(await listOctavia(cloud, `pools?loadbalancer_id=${balancer.id}`)).toMatchObject([
      { id: branch.pool!.id, listeners: [] },
    ]);
  });

  test('deletes all of it in a cascade', async () => {
    await octavia.delete(`${LBAAS}/loadbalancers/${balancer.id}?cascade=true`);
    expect(await done()).toBeUndefined();
    expect((await send('GET', `loadbalancers/${balancer.id}`)).status).toBe(404);
    expect(await inventory(cloud)).toEqual(before);
  });
}
