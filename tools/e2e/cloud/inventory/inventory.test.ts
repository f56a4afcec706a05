import { randomUUID } from 'node:crypto';
import {
  create,
  gatewayError,
  getServer,
  inventory,
  LBAAS,
  listenersOf,
  listNeutron,
  settled,
  startCloud,
} from '@netloom/openstack-sim';
import type { FloatingIp, SimulatedCloud } from '@netloom/openstack-sim';
import { openstack } from '@netloom/cloud-openstack';
import { hurriedOpenstack } from '@netloom/cloud-openstack/testing';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { nodeOf, PREFIX, useScene } from './testing/scene.js';
import { cleanUpBesideOthers } from './testing/story.js';

let cloud: SimulatedCloud, node: ReturnType<typeof nodeOf>;
const scene = useScene(() => cloud, hurriedOpenstack);
const { run, json, serve, vanish, world } = scene;
beforeEach(async () => {
  cloud = await startCloud();
  node = nodeOf(await getServer(cloud, cloud.addServer('a').id));
});
afterEach(() => cloud.stop());

const CLEAN = ['cleanup', '--orphans', '--yes'];
const unreachable = () => ({ kubeconfig: world.kubeconfig({ token: 'wrong' }) });
const writes = () =>
  cloud.requests().filter(({ method, service }) => method !== 'GET' && service !== 'keystone');
const addresses = () => listNeutron<FloatingIp>(cloud, 'floatingips');
const orphans = async () => (await json(['list', '--orphans'])).resources;
const KEEP = { [`${PREFIX}keep-floatingip`]: 'true' };
const addNode = (podCIDRs?: string[]) =>
  world.addNode('a', {
    initialised: true,
    providerID: node.providerId,
    addresses: node.addresses,
    podCIDRs,
  });

it('cleans up after a Service and then a cluster, beside another and look-alikes', async () => {
  await cleanUpBesideOthers(cloud, scene);
});

describe('list', () => {
  it('calls nothing an orphan with no cluster to ask, where a cleanup refuses', async () => {
    await serve('web', node);
    await vanish('web');
    cloud.clearRequests();
    for (const options of [unreachable(), { kubeconfig: '/nonexistent' }]) {
      const { stdout, stderr } = await run(['list'], options);
      expect(stdout).toMatch(
        new RegExp(
          `Cluster ${await scene.clusterUid()}:\n.*\n +Service default/web +load balancer .* ACTIVE +\\d+s`,
        ),
      );
      expect(stdout).not.toContain('gone');
      expect(stderr).toContain('no cluster to ask');
      expect((await run(CLEAN, options)).code).toBe(1);
    }
    expect(writes()).toEqual([]);
  });

  it('shows routes, address pairs and volumes, which no cleanup deletes', async () => {
    const provider = await openstack.connect({ config: scene.configOf(), env: {} });
    const former = {
      ...nodeOf(await getServer(cloud, cloud.addServer('b').id)),
      podCIDRs: ['100.96.2.0/24'],
    };
    await provider.routes!.sync({
      clusterCIDRs: ['100.96.0.0/11'],
      nodes: [{ ...node, podCIDRs: ['100.96.1.0/24'] }, former],
    });
    const metadata = { 'cinder.csi.openstack.org/cluster': 'prod' };
    const [bound] = await Promise.all(
      [{ name: 'bound', metadata }, { name: 'loose', metadata }, { name: 'theirs' }].map((one) =>
        provider.volumes!.create({ ...one, sizeGiB: 1 }),
      ),
    ).finally(() => provider.close());
    const resource = {
      apiVersion: 'v1',
      kind: 'PersistentVolume',
      plural: 'persistentvolumes',
      namespaced: false,
    };
    const spec = {
      capacity: { storage: '1Gi' },
      accessModes: ['ReadWriteOnce'],
      csi: { driver: 'cinder.csi.openstack.org', volumeHandle: bound!.id },
    };
    await world.kube.create(
      { resource, name: 'data' },
      { apiVersion: 'v1', kind: 'PersistentVolume', metadata: { name: 'data' }, spec },
    );
    await addNode(['100.96.1.0/24']);

    const { resources } = await json(['list', '--cluster-cidr', '100.96.0.0/11']);
    expect(
      resources
        .map(({ kind, detail, owner, orphan }: Record<string, never>) =>
          [
            kind,
            /\S+$/.exec(String(detail).replace(/ via.*/, ''))![0],
            owner?.['name'] ?? orphan,
          ].join(' '),
        )
        .sort(),
    ).toEqual([
      'address pair 100.96.1.0/24 a',
      'address pair 100.96.2.0/24 true',
      'route 100.96.1.0/24 a',
      'route 100.96.2.0/24 true',
      'volume bound data',
      'volume loose false',
    ]);
    expect(await orphans()).toEqual([]);
    cloud.deleteServer(former.providerId!.split('/').at(-1)!);
    expect(await orphans()).toMatchObject([{ kind: 'route' }]);
    cloud.clearRequests();
    expect((await run(CLEAN)).stdout).toMatch(/Never deleted.*\n +route/);
    const byUid = ['cleanup', '--cluster-uid', await scene.clusterUid(), '--yes'];
    expect(await run(byUid, unreachable())).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/Never deleted.*\n +route/),
    });
    expect(writes()).toEqual([]);
  });

  it('warns of what it may not list, where a cleanup refuses', async () => {
    await serve('web', node);
    await vanish('web');
    const reply = {
      status: 403,
      body: { faultcode: 'Client', faultstring: 'Policy does not allow this.' },
    };
    cloud.inject({ service: 'octavia', path: 'loadbalancers', times: Infinity, reply });
    cloud.clearRequests();
    expect(await run(['list'])).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('lacks load balancers'),
    });
    expect(await run(CLEAN)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^error: Octavia .* 403 .*\n$/),
    });
    expect(writes()).toEqual([]);
  });

  it('does not say that there is nothing, where it could not look', async () => {
    const reply = { status: 403, body: { faultcode: 'Client', faultstring: '\x1b[2JNo.' } };
    cloud.inject({ service: 'octavia', path: 'loadbalancers', times: Infinity, reply });
    const { stdout, stderr } = await run(['list', '--orphans']);
    expect(stdout).toBe('No orphans are known.\n');
    expect(stderr).toMatch(/lacks load balancers.*No\./);
    expect(stderr).not.toContain('\x1b');
    expect((await run(['list'])).stdout).toContain('that could be listed');
  });
});

describe('cleanup', () => {
  it('asks first, and looks again after the answer', async () => {
    await serve('web', node);
    await vanish('web');
    const before = await inventory(cloud);
    expect((await json(['cleanup', '--orphans'])).error.code).toBe('approval-needed');
    const answer = async () => (await scene.createService('web'), 'y');
    const { code, stdout } = await run(['cleanup', '--orphans'], {
      terminal: true,
      answer,
      env: { NO_COLOR: '1' },
    });
    expect([code, await inventory(cloud)]).toEqual([1, before]);
    expect(stdout).toContain('Its Service is back');
  });

  it("spares a shared load balancer, and takes only the orphan's part", async () => {
    const owner = await serve('web', node);
    await serve('guest', node, {
      port: 443,
      annotations: { [`${PREFIX}load-balancer-id`]: owner.id },
    });
    await vanish('web');
    expect((await run(CLEAN)).stdout).toContain('shared with default/guest');
    expect(await listenersOf(cloud, owner.id)).toMatchObject([{ protocol_port: 443 }]);
    expect(await addresses()).toMatchObject([
      { floating_ip_address: owner.address, port_id: expect.any(String) },
    ]);
    expect(await orphans()).toEqual([]);
    await vanish('guest');
    expect((await run(CLEAN)).code).toBe(0);
    expect([(await json(['list'])).resources, await addresses()]).toEqual([[], []]);
  });

  it('spares an address that was to be kept, or that someone has put to use', async () => {
    const [kept, moved] = await Promise.all([
      serve('kept', node, { annotations: KEEP }),
      serve('moved', node),
    ]);
    const { id } = (await addresses()).find((ip) => ip.floating_ip_address === moved.address)!;
    const [port] = cloud.portsOf(node.providerId!.split('/').at(-1)!);
    await cloud.member.neutron.put(`/v2.0/floatingips/${id}`, {
      floatingip: { port_id: port!.id },
    });
    await Promise.all([vanish('kept'), vanish('moved')]);
    expect((await run(CLEAN)).code).toBe(0);
    expect((await addresses()).map((ip) => ip.floating_ip_address).sort()).toEqual(
      [kept.address, moved.address].sort(),
    );
    expect(await orphans()).toMatchObject([{ id }]);
  });

  it('keeps the tag that spares an address, until that has lost its mark', async () => {
    const { address } = await serve('web', node, { annotations: KEEP });
    await vanish('web');
    const reply = { status: 403, body: { NeutronError: { type: 'Denied', message: 'No.' } } };
    cloud.inject({ method: 'PUT', path: 'floatingips', reply });
    expect((await run(CLEAN)).code).toBe(1);
    expect((await run(CLEAN)).code).toBe(0);
    expect(await addresses()).toMatchObject([{ floating_ip_address: address }]);
    expect(await orphans()).toEqual([]);
  });

  it('spares an address that a guest wanted kept', async () => {
    const { id, address } = await serve('web', node);
    const annotations = { ...KEEP, [`${PREFIX}load-balancer-id`]: id };
    await serve('guest', node, { port: 443, annotations });
    await Promise.all([vanish('web'), vanish('guest')]);
    expect((await run(CLEAN)).code).toBe(0);
    expect(await addresses()).toMatchObject([{ floating_ip_address: address, port_id: null }]);
  });

  it('says how to keep an address whose Service left no word', async () => {
    await serve('web', node);
    await vanish('web');
    const { stdout } = await run(['cleanup', '--orphans']);
    expect(stdout).toMatch(/delete +floating IP.*\n.*To keep it, first change its description/);
  });

  it('spares a load balancer, and its address, for a listener that someone added', async () => {
    const { id } = await serve('web', node);
    const listener = { loadbalancer_id: id, protocol: 'TCP', protocol_port: 22, tags: ['ssh'] };
    await cloud.member.octavia.post(`${LBAAS}/listeners`, { listener });
    await settled(cloud, id);
    await vanish('web');
    expect((await run(CLEAN)).code).toBe(0);
    expect(await addresses()).toMatchObject([{ port_id: expect.any(String) }]);
    expect(await listenersOf(cloud, id)).toMatchObject([{ protocol_port: 22 }]);
  });

  it("spares a load balancer that another cluster's Service of the same name shares", async () => {
    const { id } = await serve('web', node);
    const tags = [...(await settled(cloud, id))!.tags!, 'kube_service_green_default_web'];
    await cloud.member.octavia.put(`${LBAAS}/loadbalancers/${id}`, { loadbalancer: { tags } });
    await settled(cloud, id);
    await vanish('web');
    expect((await run(CLEAN)).code).toBe(0);
    expect([await listenersOf(cloud, id), await addresses()]).toMatchObject([
      [{}],
      [{ port_id: expect.any(String) }],
    ]);
  });

  it('is blocked by a server that Neutron knows, and Nova does not list', async () => {
    const clusterUid = randomUUID();
    await serve('web', node, { clusterUid });
    const reply = { status: 200, body: { servers: [] } };
    cloud.inject({ service: 'nova', path: 'servers/detail', times: Infinity, reply });
    cloud.clearRequests();
    const found = await json(['cleanup', '--cluster-uid', clusterUid, '--yes'], unreachable());
    expect([found.error?.code, writes()]).toEqual(['plan-blocked', []]);
    expect(found.diagnostics).toMatchObject([{ code: 'cluster-unreachable' }]);
  });

  it.each(['has been asked', 'has begun'])(
    'spares a cluster whose server comes back once the cleanup %s',
    async (moment) => {
      const clusterUid = randomUUID();
      const doomed = cloud.addServer('doomed');
      const former = nodeOf(await getServer(cloud, doomed.id));
      const { id } = await serve('web', former, { clusterUid });
      cloud.deleteServer(doomed.id);
      const networks = [{ name: 'cluster', addresses: [cloud.store.members.all()[0]!.address] }];
      const comeBack = () => void cloud.addServer('back', { networks });
      if (moment === 'has begun') cloud.inject({ method: 'DELETE', when: 'after', run: comeBack });
      const answer = async () => (moment === 'has been asked' && comeBack(), 'y');
      const { stdout, stderr } = await run(['cleanup', '--cluster-uid', clusterUid], {
        terminal: true,
        answer,
      });
      expect(stdout + stderr).toContain('Server back');
      expect(stderr.includes('Nothing was deleted')).toBe(moment === 'has been asked');
      expect(await listenersOf(cloud, id)).toHaveLength(1);
    },
  );

  it('lists the servers only before its first step, however many steps it has', async () => {
    const clusterUid = randomUUID();
    const doomed = cloud.addServer('doomed');
    const former = nodeOf(await getServer(cloud, doomed.id));
    for (const name of ['one', 'two']) await serve(name, former, { clusterUid });
    cloud.deleteServer(doomed.id);
    cloud.clearRequests();
    expect((await run(['cleanup', '--cluster-uid', clusterUid, '--yes'])).code).toBe(0);
    const lists = cloud.requests().filter(({ target }) => target.includes('servers/detail'));
    expect([lists.length, cloud.store.loadBalancers.size]).toEqual([2, 0]);
  });

  it('goes on when the volumes cannot be listed', async () => {
    await serve('web', node);
    await vanish('web');
    const reply = gatewayError(404);
    cloud.inject({ service: 'cinder', path: 'volumes', times: Infinity, reply });
    expect(await run(CLEAN)).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('Routes and volumes are not shown'),
    });
    expect(await addresses()).toEqual([]);
  });

  it.each([
    ['has its name', 'web', () => [{}, {}]],
    [
      'names its ID',
      'new',
      ({ id }: { id: string }) => [{ [`${PREFIX}load-balancer-id`]: id }, {}],
    ],
    [
      'names its address',
      'new',
      ({ address }: { address: string }) => [{}, { loadBalancerIP: address }],
    ],
    [
      'has another class, and names its ID',
      'new',
      ({ id }: { id: string }) => [
        { 'example.com/id': id },
        { loadBalancerClass: 'example.com/lb' },
      ],
    ],
  ])('spares a load balancer when a Service that is not served yet %s', async (_, name, asks) => {
    const web = await serve('web', node);
    await vanish('web');
    const [annotations, spec] = asks(web);
    await scene.createService(name, 81, annotations, spec);
    expect((await run(CLEAN)).code).toBe(0);
    expect([await listenersOf(cloud, web.id), await addresses()]).toMatchObject([
      [{}],
      [{ port_id: expect.any(String) }],
    ]);
  });

  it("takes only its own rules out of the operator's group", async () => {
    const group = await create<{ id: string }>(cloud, 'security_group', { name: 'nodes' });
    const before = await inventory(cloud);
    await serve('web', node, { conf: { LoadBalancer: { 'node-security-group': group.id } } });
    await vanish('web');
    expect((await run(CLEAN)).stdout).toContain(`in group ${group.id}`);
    expect(await inventory(cloud)).toEqual(before);
  });

  it('finishes when it is run again, wherever it was stopped', async () => {
    const before = await inventory(cloud);
    const clusterUid = randomUUID();
    const doomed = cloud.addServer('doomed');
    await serve('web', nodeOf(await getServer(cloud, doomed.id)), { clusterUid });
    cloud.deleteServer(doomed.id);
    let runs = 0;
    let code: number | null = 1;
    for (; code !== 0 && runs < 10; runs++) {
      const stop = new AbortController();
      cloud.inject({ method: 'DELETE', when: 'after', run: () => stop.abort() });
      ({ code } = await run(['cleanup', '--cluster-uid', clusterUid, '--yes'], {
        signal: stop.signal,
      }));
      cloud.clearFaults();
    }
    expect(code).toBe(0);
    expect(runs).toBeGreaterThan(3);
    expect(await inventory(cloud)).toEqual(before);
  });

  it.each([
    [[]],
    [['--orphans', '--cluster-uid', randomUUID()]],
    [['--cluster-uid', 'prod']],
    [['--cluster-uid', '']],
  ])('refuses the flags %j', async (flags) =>
    expect((await json(['cleanup', ...flags])).error.code).toBe('usage'),
  );
});

describe('describe', () => {
  const describeWeb = () => json(['describe', 'service', 'default/web']);

  it('says where each setting came from, and what the next pass would change', async () => {
    await addNode();
    await serve('web', node, { annotations: { [`${PREFIX}lb-method`]: 'SOURCE_IP' } });
    cloud.store.members
      .all()
      .forEach((member) =>
        Object.assign(member, { admin_state_up: false, operating_status: 'ERROR' }),
      );
    cloud.clearRequests();
    const { settings, nextPass, problems } = await describeWeb();
    expect(settings).toEqual(
      expect.arrayContaining([
        { name: 'lb-method', value: 'SOURCE_IP', origin: 'annotation' },
        { name: 'subnet-id', value: cloud.ids.cluster_subnet_v4_id, origin: '[LoadBalancer]' },
      ]),
    );
    expect(nextPass).toEqual([expect.stringMatching(/^set the members of pool \S+ to 10\./)]);
    expect(problems).toEqual([
      expect.stringContaining('fails its health check'),
      expect.stringContaining('No controller holds'),
    ]);
    expect(writes()).toEqual([]);
  });

  it.each([
    [{ faultcode: 'Client', faultstring: 'Policy forbids it.' }, /with 403.*Give the user a role/s],
    [{}, /a proxy/],
  ])("says who forbids Octavia's root, by the reply %j", async (body, text) => {
    await scene.createService('web');
    cloud.inject({ service: 'octavia', times: Infinity, reply: { status: 403, body } });
    expect((await run(['describe', 'service', 'default/web'])).stderr).toMatch(text);
  });

  it('says why a Service is pending', async () => {
    await scene.createService('web', 80, { [`${PREFIX}class`]: 'gold' });
    expect((await describeWeb()).problems[0]).toContain('no node can be a member');
    await addNode();
    expect((await describeWeb()).problems[0]).toMatch(
      /"gold" is not a \[LoadBalancerClass\].*Correct the Service/,
    );
    expect((await json(['describe', 'service', 'default/none'])).error.code).toBe(
      'service-not-found',
    );
    expect((await json(['describe', 'service', 'web'])).error.code).toBe('usage');
  });
});
