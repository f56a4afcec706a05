// A create whose answer was lost may still happen.
import { eventually, LEASE, useCluster } from '@netloom/cloud-controller/testing';
import { openstack } from '@netloom/cloud-openstack';
import { renderProvider } from '@netloom/core';
import { gatewayError, type Fault } from '@netloom/openstack-sim';
import { describe, expect, it } from 'vitest';
import { DELETIONS, ID, INTENTS, LONG, SERVICE, SHORT, startScene } from './testing/scene.js';

const world = useCluster();
const GROUPS = { LoadBalancer: { 'manage-security-groups': 'true' } };
const SWEEP = /loadbalancers\?project_id/;
const CREATES = [
  '/loadbalancers',
  '/ports',
  '/floatingips',
  '/security-groups',
  '/security-group-rules',
];
const deletions = async () => (await world.kube.get(LEASE))?.metadata.annotations?.[DELETIONS];

describe('within the wait', () => {
  it.each<[string, Fault['reply']]>([
    ['a timeout', 'hang'],
    ['a reset', 'drop'],
    ["a gateway's 502", gatewayError(502)],
  ])('%s is followed by no second create, and a late one is used at once', async (_, reply) => {
    const scene = await startScene(
      world,
      reply === 'hang' ? { Metadata: { 'request-timeout': '1s' } } : {},
    );
    const sent = scene.delay('/loadbalancers', reply);
    await scene.start(LONG);
    const web = await scene.add();
    const arrive = await sent;
    expect(await scene.annotation(INTENTS)).toContain('load balancer');
    await scene.looked();
    await eventually(() => world.events(web)).toContainEqual(
      expect.objectContaining({ reason: 'WaitingForCloud' }),
    );
    arrive();
    await scene.served();
    expect(scene.posts('/loadbalancers')).toBe(1);
    await eventually(() => scene.annotation(INTENTS)).toBeUndefined();
  });

  it.each(['reset', 'end'] as const)('a body cut short (%s) costs no wait', async (truncate) => {
    const scene = await startScene(world);
    scene.cloud.inject({ method: 'POST', path: '/loadbalancers', when: 'after', truncate });
    await scene.start(LONG);
    await scene.add();
    await scene.served();
    expect(scene.posts('/loadbalancers')).toBe(1);
  });

  it.each([409, 500])("Octavia's own %i costs no wait", async (status) => {
    const scene = await startScene(world);
    const reply = { status, body: { faultcode: 'Server', faultstring: 'No.' } };
    scene.cloud.inject({ method: 'POST', path: '/loadbalancers', reply });
    await scene.start(LONG);
    await scene.add();
    await scene.served();
    expect(scene.posts('/loadbalancers')).toBe(2);
  });

  it.each(CREATES)('POST %s is not sent again by a new leader', async (path) => {
    const scene = await startScene(world, GROUPS);
    const sent = scene.delay(path);
    const first = await scene.start(LONG, { leaderElection: {} });
    await scene.add();
    const arrive = await sent;
    await scene.looked();
    await first.stop();
    await scene.start(LONG, { leaderElection: {} });
    await scene.looked();
    expect(scene.posts(path)).toBe(1);
    expect(arrive().status).toBe(201);
    await scene.served();
  });

  it('a controller that stops with its create in flight leaves word of it', async () => {
    const scene = await startScene(world);
    const sent = scene.delay('/loadbalancers', 'hang');
    const first = await scene.start(LONG);
    await scene.add();
    const arrive = await sent;
    await first.stop();
    await scene.start(LONG);
    await scene.looked();
    arrive();
    await scene.served();
    expect(scene.posts('/loadbalancers')).toBe(1);
  });

  it('a load balancer that arrives just after a pass has looked for it ends the wait', async () => {
    const scene = await startScene(world);
    const sent = scene.delay('/loadbalancers', 'hang');
    const first = await scene.start(LONG);
    await scene.add();
    const arrive = await sent;
    await first.stop();
    scene.cloud.inject({
      method: 'GET',
      path: /loadbalancers\?.*tags=/,
      when: 'after',
      run: arrive,
    });
    await scene.start(LONG);
    await scene.served();
    expect(await scene.annotation(INTENTS)).toBeUndefined();
  });

  it.each(['/listeners', '/pools', '/healthmonitors'])('POST %s is waited for', async (path) => {
    const scene = await startScene(world, { LoadBalancer: { 'create-monitor': 'true' } });
    await scene.start(LONG);
    await scene.add();
    await scene.served();
    const sent = scene.delay(path);
    await world.kube.patch(SERVICE, { spec: { ports: [{ name: 'https', port: 443 }] } });
    const arrive = await sent;
    await scene.looked();
    arrive();
    await eventually(() => scene.annotation(INTENTS)).toBeUndefined();
    expect(scene.cloud.store.monitors.all()).toHaveLength(1);
    expect(scene.posts(path)).toBe(1);
  });

  it('a part is not waited for once its load balancer is deleted', async () => {
    const scene = await startScene(world);
    await scene.start(LONG);
    await scene.add();
    await scene.served();
    const sent = scene.delay('/listeners');
    await world.kube.patch(SERVICE, { spec: { ports: [{ name: 'https', port: 443 }] } });
    await sent;
    await world.kube.delete(SERVICE);
    await scene.gone();
    expect(scene.made()).toEqual([]);
  });

  it.each(['/loadbalancers', '/ports', '/security-groups'])(
    'a deletion cancels POST %s, and the finalizer stays until its result is deleted',
    async (path) => {
      const scene = await startScene(world, GROUPS);
      const sent = scene.delay(path, 'hang');
      const first = await scene.start(LONG);
      await scene.add();
      const arrive = await sent;
      await world.kube.delete(SERVICE);
      await scene.looked();
      await first.stop();
      await scene.start(LONG);
      await scene.looked();
      expect(await scene.read()).toBeDefined();
      arrive();
      await scene.gone();
      expect([scene.made(), scene.posts(path)]).toEqual([[], 1]);
    },
  );
});

it('a pass whose Service is deleted creates nothing more', async () => {
  const scene = await startScene(world);
  const held = new Promise((run) =>
    scene.cloud.inject({ path: '/subnets', reply: 'hang', run: () => run(undefined) }),
  );
  await scene.start(LONG);
  await scene.add();
  await held;
  await world.kube.delete(SERVICE);
  await scene.gone();
  expect(scene.writes()).toEqual([]);
});

it('a create that goes well costs one more write to the Service', async () => {
  const scene = await startScene(world);
  const stopper = new AbortController();
  const seen: (string | undefined)[] = [];
  await scene.add();
  const watching = world.kube.watch(SERVICE.resource, {
    signal: stopper.signal,
    select: ({ metadata }) => metadata,
    onChange: ({ name, annotations }) => void (name === 'web' && seen.push(annotations?.[INTENTS])),
    onList: () => seen.push(undefined),
    onDelete: () => undefined,
  });
  await eventually(() => seen).toHaveLength(1);
  await scene.start(LONG);
  await scene.served();
  await eventually(() => seen.length).toBeGreaterThanOrEqual(5);
  stopper.abort();
  await watching.catch(() => undefined);
  // As made; the finalizer; the intent; the load balancer's ID; the status.
  expect(seen.map(Boolean)).toEqual([false, false, true, false, false]);
  expect(await world.kube.get(LEASE)).toBeUndefined();
});

describe('after the wait', () => {
  it.each(['/loadbalancers', '/ports', '/security-groups'])(
    'POST %s is sent again, and a later leader deletes the duplicate',
    async (path) => {
      const scene = await startScene(world, GROUPS);
      if (path === '/loadbalancers') scene.forbidPorts();
      const sent = scene.delay(path);
      const first = await scene.start(SHORT);
      await scene.add();
      const arrive = await sent;
      await scene.served();
      await first.stop();
      const serving = scene.made();
      await (await scene.start(SHORT)).untilLogged('The load balancer is ready.');
      expect(arrive().status).toBe(201);
      await eventually(scene.made).toEqual(serving);
    },
  );

  it('the port of the first create is deleted, so that Octavia refuses it', async () => {
    const scene = await startScene(world);
    const sent = scene.delay('/loadbalancers');
    await scene.start(SHORT);
    await scene.add();
    const arrive = await sent;
    await scene.served();
    expect(arrive().status).toBeGreaterThanOrEqual(400);
    expect(scene.cloud.store.ports.all(({ name }) => name.startsWith('lb-vip-'))).toHaveLength(1);
  });

  it('a spare address is deleted, and the one that serves stays', async () => {
    const scene = await startScene(world);
    void scene.delay('/floatingips');
    await scene.start(SHORT);
    await scene.add();
    await scene.served();
    const serving = scene.made();
    // Neutron gives a port one address, so the spare is on none.
    const [{ description, floating_network_id }] = scene.cloud.store.floatingIps.all() as [never];
    const floatingip = { description, floating_network_id };
    await scene.cloud.member.neutron.post('/v2.0/floatingips', { floatingip });
    await eventually(scene.made).toEqual(serving);
  });

  it('the one that has served stays, even if the Service has lost its ID', async () => {
    const scene = await startScene(world);
    scene.forbidPorts();
    const sent = scene.delay('/loadbalancers');
    const first = await scene.start(SHORT);
    await scene.add();
    await sent;
    await scene.served();
    await first.stop();
    const serving = scene.made();
    const { target, body } = scene.writes().find((one) => one.target.endsWith('/loadbalancers'))!;
    // IDs are random, so one of these sorts before it nine times in ten.
    for (let count = 0; count < 9; count++) await scene.cloud.member.octavia.post(target, body);
    await world.kube.patch(SERVICE, { metadata: { annotations: { [ID]: null } } });
    await scene.start(SHORT);
    await eventually(scene.made).toEqual(serving);
  });

  it.each(['/loadbalancers', '/ports', '/security-groups'])(
    "the finalizer goes, and a later leader with the add-on's rights collects POST %s",
    async (path) => {
      const scene = await startScene(world, GROUPS);
      if (path === '/loadbalancers') scene.forbidPorts();
      const options = { kubeconfig: await addOnAccount(), leaderElection: {} };
      const sent = scene.delay(path, 'hang');
      const first = await scene.start(SHORT, options);
      await scene.add();
      const arrive = await sent;
      await world.kube.delete(SERVICE);
      await scene.gone();
      await first.stop();
      expect(arrive().status).toBe(201);

      const dry = await scene.start(SHORT, { dryRun: () => undefined });
      await dry.untilLogged('Loop started');
      // A dry run does not sweep, so there is no call to wait for: three periods pass instead.
      await new Promise((resolve) => setTimeout(resolve, SHORT));
      await dry.stop();
      expect(scene.made()).not.toEqual([]);

      await scene.start(SHORT, options);
      await eventually(scene.made).toEqual([]);
    },
  );

  it("a predecessor's late arrival is collected, and its successor keeps its own", async () => {
    const scene = await startScene(world);
    scene.forbidPorts();
    const sent = scene.delay('/loadbalancers', 'hang');
    await scene.start(SHORT);
    await scene.add();
    const arrive = await sent;
    await scene.forceDelete();
    await eventually(deletions).toContain('web');
    await scene.add();
    await scene.served();
    const serving = scene.made();
    expect(arrive().status).toBe(201);
    await eventually(scene.made).toEqual(serving);
  });

  it('an orphan with no recorded deletion is reported, and left', async () => {
    const scene = await startScene(world, GROUPS);
    const first = await scene.start(SHORT);
    await scene.add();
    await scene.served();
    await first.stop();
    await scene.forceDelete();
    scene.cloud.clearRequests();
    const second = await scene.start(SHORT);
    await scene.looked(SWEEP, 2);
    const reported = second.logs.filter(({ message }) => message.startsWith('Left a cloud'));
    expect(reported.map(({ fields }) => fields.kind)).toEqual([
      'load balancer',
      'floating IP',
      'security group',
    ]);
    expect(scene.writes()).toEqual([]);
  });

  it('a role without the Lease still works, and is told what it goes without', async () => {
    const scene = await startScene(world);
    scene.forbidPorts();
    const sent = scene.delay('/loadbalancers', 'hang');
    const controller = await scene.start(SHORT, { kubeconfig: await addOnAccount('ClusterRole') });
    const web = await scene.add();
    await sent;
    await world.kube.delete(SERVICE);
    await scene.gone();
    await controller.untilLogged(
      'Cannot read the recorded deletions, so late arrivals are only reported',
    );
    await eventually(() => world.events(web)).toContainEqual(
      expect.objectContaining({ reason: 'DeletionNotRecorded' }),
    );
  });

  it('a list that the cloud forbids is named', async () => {
    const scene = await startScene(world);
    const reply = {
      status: 403,
      body: { NeutronError: { type: 'PolicyNotAuthorized', message: 'No.' } },
    };
    scene.cloud.inject({ path: '/security-groups', reply, times: Infinity });
    const { logs } = await scene.start(SHORT);
    await eventually(() => logs.map(({ message }) => message).join()).toContain(
      'No security group was checked',
    );
  });
});

/** The add-on's account, with those of its roles whose kind has this in it. */
async function addOnAccount(kinds = 'Role'): Promise<string> {
  const objects = renderProvider(openstack, { options: { controller: { image: 'netloom:1' } } });
  for (const object of objects.filter(({ kind }) => kind.includes('Role'))) {
    const { apiVersion, kind, metadata } = object;
    const { name, namespace } = metadata;
    const resource = {
      apiVersion,
      kind,
      plural: `${kind.toLowerCase()}s`,
      namespaced: !!namespace,
    };
    if (kind.includes(kinds)) await world.kube.apply({ resource, name, namespace }, object);
    else await world.kube.delete({ resource, name, namespace });
  }
  return world.kubeconfig({ token: await world.tokenFor('netloom-cloud-controller') });
}
