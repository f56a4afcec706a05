import { setTimeout as sleep } from 'node:timers/promises';
import { NetloomError, valueAt, type KubeObject } from '@netloom/core';
import { beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import type { ControllerOptions, PlannedWrite } from '../index.js';
import { eventually, useCluster, type NodeOptions } from '../testing/cluster.js';
import { ID_ANNOTATION, type BalancerRequest } from '../testing/memory-balancers.js';
import { internal, providerIdOf } from '../testing/memory-cloud.js';
import { FINALIZER, SERVICES, toService } from './service.js';

const world = useCluster();
const OTHER = 'example.com/hold';
const RANGES = 'service.beta.kubernetes.io/load-balancer-source-ranges';
const EXCLUDE = 'node.kubernetes.io/exclude-from-external-load-balancers';

const at = (name: string) => ({ resource: SERVICES, namespace: 'kube-public', name });
const patch = (name: string, body: object) => world.kube.patch(at(name), body);
const start = (options: Partial<ControllerOptions> = {}) =>
  world.start({ loops: ['service'], ...options });
const addNode = (name: string, options: NodeOptions = {}) =>
  world.addNode(name, { initialised: true, addresses: internal('10.0.0.1'), ...options });
const add = (name: string, spec: object = {}, metadata: object = {}) =>
  world.kube.create(at(name), {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name, ...metadata },
    spec: { type: 'LoadBalancer', ports: [{ port: 80 }], ...spec },
  });

async function read(name: string) {
  const object = await world.kube.get(at(name));
  if (!object) return undefined;
  const service = toService(object);
  return { ...service, annotations: service.desired.annotations };
}
async function forceDelete(name: string) {
  await world.kube.delete(at(name));
  if (await read(name)) await patch(name, { metadata: { finalizers: null } });
}
const served = (name: string) =>
  eventually(() => read(name)).toMatchObject({ ingress: [{ ip: '203.0.113.1' }] });
const passes = (name: string) =>
  world.cloud.balancers.passes.filter(({ service }) => service.name === name);
const verbs = (name: string) => passes(name).map(({ verb }) => verb);
const existing = () => [...world.cloud.balancers.existing.keys()];
const balancer = ({ metadata }: KubeObject) => world.cloud.balancers.existing.get(metadata.uid!);
const events = async (object: KubeObject) =>
  Object.fromEntries((await world.events(object)).map(({ reason, message }) => [reason, message]));

/** Once a later Service is served, the controller has heard of every earlier change to one. */
let barriers = 0;
async function caughtUp() {
  const name = `barrier-${barriers++}`;
  await add(name);
  await served(name);
}

/** Holds the calls that match, until they are let go. */
function hold(matches: (pass: BalancerRequest) => boolean) {
  let letGo = (): void => undefined;
  const gate = new Promise<void>((resolve) => (letGo = resolve));
  world.cloud.balancers.before = async (pass) => matches(pass) && gate;
  onTestFinished(letGo);
  return letGo;
}

beforeEach(async () => {
  const all = await world.kube.list(SERVICES, { namespace: 'kube-public' });
  await Promise.all(all.map(({ metadata }) => forceDelete(metadata.name)));
  await addNode('a', { providerID: providerIdOf('a'), labels: { pool: 'edge' } });
});

describe('a Service', () => {
  it('gets the finalizer, then its load balancer, in one pass', async () => {
    const seen: unknown[] = [];
    world.cloud.balancers.before = async ({ service, call }) => {
      seen.push((await read(service.name))?.finalizers);
      call?.onWarning?.({ reason: 'LoadBalancerOdd', message: 'It is odd.' });
    };
    await start({ clusterName: 'blue' });
    const spec = {
      ports: [{ port: 53, protocol: 'UDP', nodePort: 30_053 }],
      sessionAffinity: 'ClientIP',
      externalTrafficPolicy: 'Local',
      healthCheckNodePort: 31_999,
      loadBalancerIP: '203.0.113.1',
    };
    const annotations = { [RANGES]: ' 10.0.0.0/8, fd00::/8' };
    const web = await add('web', spec, { annotations, finalizers: [OTHER] });
    await served('web');
    await patch('web', { metadata: { labels: { of: 'no-concern' } } });
    await caughtUp();

    const resource = { apiVersion: 'v1', kind: 'Namespace', plural: 'namespaces' };
    const system = await world.kube.get({
      resource: { ...resource, namespaced: false },
      name: 'kube-system',
    });
    const { uid } = web.metadata;
    expect(verbs('web')).toEqual(['ensure']);
    expect(seen[0]).toEqual([OTHER, FINALIZER]);
    expect(passes('web')[0]?.service).toEqual({
      ...{ name: 'web', namespace: 'kube-public', uid, annotations, ports: spec.ports },
      cluster: { name: 'blue', uid: system?.metadata.uid },
      ipFamilies: [4],
      loadBalancerIP: '203.0.113.1',
      sourceRanges: ['10.0.0.0/8', 'fd00::/8'],
      clientIPAffinity: true,
      healthCheckNodePort: 31_999,
      ingress: [],
    });
    expect(passes('web')[0]?.nodes).toEqual([
      {
        name: 'a',
        providerId: 'memory:///a',
        labels: { pool: 'edge' },
        addresses: internal('10.0.0.1'),
      },
    ]);
    expect((await read('web'))?.annotations).toEqual({ ...annotations, [ID_ANNOTATION]: uid });
    await eventually(async () => Object.keys(await events(web)).sort()).toEqual([
      'EnsuredLoadBalancer',
      'EnsuringLoadBalancer',
      'LoadBalancerOdd',
    ]);
  });

  it('is clean after a change of type, and served again after the change back', async () => {
    await start();
    await add('web', {}, { annotations: { mine: '1' }, finalizers: [OTHER] });
    await served('web');
    await patch('web', { spec: { type: 'ClusterIP' } });
    await eventually(() => read('web')).toMatchObject({ finalizers: [OTHER], ingress: [] });
    expect([existing(), (await read('web'))?.annotations]).toEqual([[], { mine: '1' }]);
    await patch('web', { spec: { type: 'LoadBalancer' } });
    await served('web');
    expect(verbs('web')).toEqual(['ensure', 'remove', 'ensure']);
  });

  it('keeps the finalizer until cleanup succeeds, even if deleted before the start', async () => {
    const web = await add('web', {}, { finalizers: [FINALIZER] });
    await world.kube.delete(at('web'));
    world.cloud.balancers.before = async () => {
      throw new NetloomError('busy', 'It is busy.', { hint: 'Wait.' });
    };
    await start();
    await eventually(() => events(web)).toMatchObject({
      DeleteLoadBalancerFailed: 'It is busy. Wait.',
    });
    expect((await read('web'))?.finalizers).toEqual([FINALIZER]);
    world.cloud.balancers.before = async () => undefined;
    await eventually(() => read('web')).toBeUndefined();
    expect(verbs('web')).not.toContain('ensure');
  });

  it('gets back a finalizer that was taken off', async () => {
    await start();
    await add('web');
    await served('web');
    await patch('web', { metadata: { finalizers: null } });
    await eventually(() => read('web')).toMatchObject({ finalizers: [FINALIZER] });
  });

  it('is left alone if it is of another type or class', async () => {
    const classed = { loadBalancerClass: 'example.com/other' };
    await add('leaving', classed, { finalizers: [FINALIZER] });
    await world.kube.delete(at('leaving'));
    await add('classed', classed);
    await add('plain', { type: 'NodePort' });
    const names = ['leaving', 'classed', 'plain'];
    const before = await Promise.all(names.map(read));
    await start();
    await caughtUp();
    expect(await Promise.all(names.map(read))).toEqual(before);
    expect(names.flatMap(passes)).toEqual([]);
  });

  it.each([
    [{ loadBalancerSourceRanges: ['10.0.0.0/8', '010.1.0.0/16'] }, {}],
    [{}, { annotations: { [RANGES]: '010.1.0.0/16' } }],
  ])('is refused for an invalid source range, yet can be deleted (%#)', async (spec, metadata) => {
    await start();
    const web = await add('web', spec, metadata);
    await eventually(() => events(web)).toEqual({
      SyncLoadBalancerFailed: expect.stringContaining('not valid: "010.1.0.0/16".'),
    });
    await world.kube.delete(at('web'));
    await eventually(() => read('web')).toBeUndefined();
    expect(verbs('web')).toEqual(['remove']);
  });
});

describe('while the cloud is at work', () => {
  async function held() {
    const letGo = hold(({ verb, service }) => verb === 'ensure' && service.name === 'web');
    await start();
    const web = await add('web');
    await eventually(() => verbs('web')).toEqual(['ensure']);
    return { web, letGo };
  }

  it('a deletion waits for it, and other Services do not', async () => {
    const { web, letGo } = await held();
    await world.kube.delete(at('web'));
    await caughtUp();
    expect(verbs('web')).toEqual(['ensure']);
    letGo();
    await eventually(() => read('web')).toBeUndefined();
    expect([verbs('web'), balancer(web)]).toEqual([['ensure', 'remove'], undefined]);
    expect(passes('web')[1]?.service.annotations).toHaveProperty([ID_ANNOTATION]);
  });

  it("others' edits are kept, and acted on", async () => {
    const { web, letGo } = await held();
    await patch('web', {
      metadata: {
        annotations: { mine: '1', [ID_ANNOTATION]: 'theirs' },
        finalizers: [FINALIZER, OTHER],
      },
      spec: { ports: [{ port: 443 }] },
    });
    letGo();
    await eventually(() => balancer(web)?.service).toMatchObject({
      ports: [{ port: 443 }],
      annotations: { mine: '1', [ID_ANNOTATION]: 'theirs' },
    });
    expect((await read('web'))?.finalizers).toEqual([FINALIZER, OTHER]);
  });

  it('a successor of the same name gets nothing of its predecessor, which is cleaned up first', async () => {
    const { web, letGo } = await held();
    await forceDelete('web');
    const [first, second] = [web.metadata.uid, (await add('web')).metadata.uid];
    letGo();
    await served('web');
    expect(passes('web').map(({ verb, service }) => [verb, service.uid])).toEqual([
      ['ensure', first],
      ['remove', first],
      ['ensure', second],
    ]);
    expect(passes('web')[2]?.service).toEqual(
      expect.objectContaining({ annotations: {}, ingress: [] }),
    );
    expect(existing()).toEqual([second]);
  });

  it('a change to another class ends ours, and gets no address from us', async () => {
    const { letGo } = await held();
    await patch('web', { spec: { type: 'ClusterIP' } });
    await patch('web', { spec: { type: 'LoadBalancer', loadBalancerClass: 'example.com/other' } });
    letGo();
    await eventually(() => read('web')).toMatchObject({ finalizers: [] });
    expect([existing(), (await read('web'))?.ingress]).toEqual([[], []]);
  });
});

describe('members', () => {
  it('are the Nodes that can take traffic, from the first pass on', async () => {
    await Promise.all([
      addNode('down', { ready: 'Unknown', labels: { [EXCLUDE]: 'false' } }),
      addNode('excluded', { labels: { [EXCLUDE]: '' } }),
      addNode('scaled', {
        taints: [{ key: 'ToBeDeletedByClusterAutoscaler', effect: 'NoSchedule' }],
      }),
      addNode('new', { initialised: false }),
      addNode('bare', { addresses: [{ type: 'Hostname', address: 'bare' }] }),
      addNode('leaving'),
    ]);
    await world.patchNode('leaving', { metadata: { finalizers: [OTHER] } });
    onTestFinished(
      async () => void (await world.patchNode('leaving', { metadata: { finalizers: null } })),
    );
    await world.deleteNode('leaving');
    const web = await add('web');
    await start();
    await served('web');
    expect(passes('web').map(({ nodes }) => nodes?.map(({ name }) => name))).toEqual([
      ['a', 'down'],
    ]);

    await world.patchNode('bare', { status: { addresses: internal('10.0.0.2') } });
    await world.patchNode('a', { status: { addresses: internal('10.0.0.3') } });
    await world.deleteNode('down');
    await eventually(() => balancer(web)?.members).toEqual(['a 10.0.0.3', 'bare 10.0.0.2']);
    await eventually(() => events(web)).toHaveProperty('UpdatedLoadBalancer');
  });

  it('are never none', async () => {
    await start();
    const web = await add('web');
    await served('web');
    await world.deleteNode('a');
    await eventually(() => events(web)).toHaveProperty('UnAvailableLoadBalancer');
    expect(balancer(web)?.members).toEqual(['a 10.0.0.1']);
    await addNode('b');
    await eventually(() => balancer(web)?.members).toEqual(['b 10.0.0.1']);
  });

  it('cost one pass for each Service in a burst', async () => {
    const made = [await add('one'), await add('two')];
    await start({ timing: { memberSettleMs: 1500 } });
    await Promise.all([served('one'), served('two')]);
    await Promise.all(Array.from({ length: 10 }, (_, index) => addNode(`n${index}`)));
    await eventually(() => made.map((one) => balancer(one)?.members.length)).toEqual([11, 11]);
    expect([verbs('one').length, verbs('two').length]).toEqual([2, 2]);
  });

  it('are all that a pass must see to, unless the last one failed', async () => {
    const web = await add('web');
    await start();
    await served('web');
    world.cloud.balancers.before = async ({ call }) => {
      if (call?.onlyNodesChanged) throw new Error('Octavia is busy.');
    };
    await addNode('b');
    await eventually(() => balancer(web)?.members).toHaveLength(2);
    expect(passes('web').map(({ call }) => call?.onlyNodesChanged)).toEqual([false, true, false]);
  });

  it('do not keep a Service from its repair, however often they change', async () => {
    let changes = 0;
    world.cloud.balancers.before = async () => {
      await world.patchNode('a', { metadata: { labels: { change: `${++changes}` } } });
      await sleep(30);
    };
    await add('web');
    await start({ timing: { serviceRepairMs: 20 } });
    const full = () => passes('web').filter(({ call }) => !call?.onlyNodesChanged);
    await eventually(() => full().length).toBeGreaterThanOrEqual(3);
  });
});

it('repairs drift, in turn and without a write, past a Service that fails', async () => {
  world.cloud.balancers.before = async ({ service }) => {
    if (service.name === 'broken') throw new Error('No such subnet.');
  };
  const broken = await add('broken');
  await Promise.all([add('one'), add('two')]);
  const controller = await start({ timing: { serviceRepairMs: 20 }, serviceConcurrency: 1 });
  await Promise.all([served('one'), served('two')]);
  const before = await read('one');
  world.cloud.balancers.existing.clear();
  await eventually(existing).toHaveLength(2);
  expect(await read('one')).toEqual(before);
  expect(controller.logged('The load balancer is ready.')).toHaveLength(2);
  await eventually(() => events(broken)).toMatchObject({
    SyncLoadBalancerFailed: 'No such subnet.',
  });
});

it('reports the writes of a dry run, and makes none', async () => {
  const web = await add('web');
  await add('old', { type: 'ClusterIP' }, { finalizers: [FINALIZER] });
  const before = [await read('web'), await read('old')];
  const writes: PlannedWrite[] = [];
  const controller = await start({ dryRun: (write) => writes.push(write) });
  await controller.untilLogged('The load balancer is ready.');
  await controller.untilLogged('The load balancer is deleted.');
  await controller.stop();

  const about = (name: string) => writes.filter(({ subject }) => subject.includes(`/${name}`));
  expect(about('web')).toMatchObject([
    { body: { metadata: { finalizers: [FINALIZER] } } },
    { target: 'cloud', method: 'PUT' },
    { body: { metadata: { annotations: { [ID_ANNOTATION]: web.metadata.uid } } } },
    { subject: 'Service kube-public/web/status' },
  ]);
  expect(about('old').map(({ method, body }) => [method, valueAt(body, 'metadata')])).toEqual([
    ['DELETE', undefined],
    ['PATCH', { finalizers: [] }],
  ]);
  expect([await read('web'), await read('old')]).toEqual(before);
  expect([existing(), await world.events(web)]).toEqual([[], []]);
});

it('leaves Services alone, with one warning, if the cloud has no load balancers', async () => {
  const web = await add('web');
  const connect = async () => ({ check: async () => [], close() {} });
  const controller = await start({ cloud: { name: 'bare', connect } });
  expect(await controller.untilLogged('Loop not started')).toMatchObject({ loop: 'service' });
  await controller.stop();
  expect(controller.logs.filter(({ level }) => level === 'warning')).toHaveLength(1);
  expect((await read('web'))?.resourceVersion).toBe(web.metadata.resourceVersion);
});
