// What the loops and the OpenStack provider cost together. Each part's own tests count its own calls.
import { setTimeout as sleep } from 'node:timers/promises';
import {
  createBatcher,
  eventually,
  settingsOf,
  useCluster,
} from '@netloom/cloud-controller/testing';
import { openstack } from '@netloom/cloud-openstack';
import { identity, simulated, times } from '@netloom/cloud-openstack/testing';
import { expect, it, onTestFinished } from 'vitest';

const world = useCluster();
const SERVICE = {
  resource: { apiVersion: 'v1', kind: 'Service', plural: 'services', namespaced: true },
  namespace: 'default',
};

/** It goes with the test. */
async function addService(name: string) {
  const address = { ...SERVICE, name };
  const ports = [80, 443].map((port) => ({ name: `p${port}`, port }));
  const body = { metadata: { name }, spec: { type: 'LoadBalancer', ports } };
  await world.kube.create(address, { apiVersion: 'v1', kind: 'Service', ...body });
  onTestFinished(async () => {
    await world.kube.patch(address, { metadata: { finalizers: null } });
    await world.kube.delete(address);
  });
}

/** The default periods, sped up. A slow machine can only make the loops call less often. */
const timingWith = (minuteMs: number) =>
  Object.fromEntries(
    Object.entries(settingsOf({}).timing).map(([name, ms]) => [name, (ms * minuteMs) / 60_000]),
  );

it('routes 10 nodes in 16 calls from the start, and then makes at most 6 a minute', async () => {
  const { cloud, nodeOf } = await simulated({
    now: Date.now,
    novaPageSize: 20,
    neutronPageSize: 20,
  });
  times(200, (index) => cloud.addServer(`other-${index}`));
  const nodes = times(10, (n) => nodeOf(cloud.addServer(`node-${n}`), `100.96.${n}.0/24`));
  for (const { name, providerId, podCIDRs, addresses } of nodes) {
    await world.addNode(name, { initialised: true, providerID: providerId, podCIDRs, addresses });
  }
  const config = [{ name: 'cloud.conf', bytes: Buffer.from(cloud.cloudConf()) }];
  const start = (timing = {}) => world.start({ cloud: openstack, config, env: {}, timing });

  const first = await start();
  await first.untilLogged('Routed', 10);
  await first.stop();
  expect(cloud.router.routes).toHaveLength(10);
  expect(cloud.requests().length).toBeLessThanOrEqual(16);

  await addService('web');
  const minuteMs = 200;
  const second = await start(timingWith(minuteMs));
  await second.untilLogged('The load balancer is ready.');
  cloud.clearRequests();
  const began = performance.now();
  // The address refresh has the longest period.
  await eventually(
    () => cloud.requests().filter(({ service }) => service === 'nova').length,
  ).toBeGreaterThanOrEqual(3);
  const minutes = (performance.now() - began) / minuteMs;
  expect(cloud.requests().length / minutes).toBeLessThanOrEqual(6);
  expect(cloud.requests().filter(({ method }) => method !== 'GET')).toEqual([]);
});

it('adds a node to 40 two-port Services with managed security groups in at most 280 calls', async () => {
  const { cloud, nodeOf } = await simulated({ now: Date.now });
  const { name, providerId, addresses } = nodeOf(cloud.addServer('first'));
  await world.addNode(name, { initialised: true, providerID: providerId, addresses });
  await Promise.all(times(40, (n) => addService(`web-${n}`)));
  const conf = cloud.cloudConf({ LoadBalancer: { 'manage-security-groups': 'true' } });
  const controller = await world.start({
    cloud: openstack,
    config: [{ name: 'cloud.conf', bytes: Buffer.from(conf) }],
    env: {},
    loops: ['cloud-node', 'service'],
  });
  const ready = () => controller.logged('The load balancer is ready.');
  await expect.poll(ready, { timeout: 90_000 }).toHaveLength(40);

  const late = cloud.addServer('late');
  cloud.clearRequests();
  await world.addNode(late.name);
  await controller.untilLogged('The load balancer has the new nodes.', 40);
  expect(cloud.requests().length).toBeLessThanOrEqual(280);
  expect(cloud.store.members.size).toBe(40 * 2 * 2);
  expect(cloud.portsOf(late.id)[0]!.security_groups).toHaveLength(1 + 40);
});

it('looks up 1,000 nodes that join over a minute in at most 100 calls', async () => {
  const { cloud, provider } = await simulated();
  cloud.addNetwork('big', ['10.8.0.0/16']);
  const servers = times(1000, (index) => cloud.addServer(`node-${index}`, { networks: ['big'] }));
  const { instances } = await provider();
  const minuteMs = 3000;
  const runtime = { signal: new AbortController().signal, timing: timingWith(minuteMs) };
  const find = createBatcher(runtime, (nodes) => instances!.lookUp(nodes));

  const found = servers.map(async ({ name }, index) => {
    await sleep((index * minuteMs) / servers.length);
    return find(identity(name));
  });
  expect(await Promise.all(found)).toMatchObject(servers.map(({ id }) => ({ instance: { id } })));
  expect(cloud.requests().length).toBeLessThanOrEqual(100);
});

it('looks up 5,000 nodes that join within 15 seconds in at most 40 calls, and the first at once', async () => {
  const { cloud, provider } = await simulated();
  cloud.addNetwork('big', ['10.8.0.0/16']);
  const servers = times(5000, (index) => cloud.addServer(`node-${index}`, { networks: ['big'] }));
  const { instances } = await provider();
  const minuteMs = 6000;
  const runtime = { signal: new AbortController().signal, timing: timingWith(minuteMs) };
  const batches: number[] = [];
  const find = createBatcher(runtime, (nodes) => {
    batches.push(nodes.length);
    return instances!.lookUp(nodes);
  });

  // In steps, so that a busy machine delays the arrivals as much as it does the batcher.
  const found: Promise<unknown>[] = [];
  for (const [index, { name }] of servers.entries()) {
    found.push(find(identity(name)));
    if (index % 35 === 0) await sleep(minuteMs / 600);
  }
  expect(await Promise.all(found)).toMatchObject(servers.map(({ id }) => ({ instance: { id } })));
  expect(batches[0]).toBe(1);
  expect(cloud.requests().length).toBeLessThanOrEqual(40);
});
