// What the controller tells of its writes: log lines, events and metrics.
import { readFileSync } from 'node:fs';
import { get } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { eventually } from '@netloom/cloud-controller/testing';
import { openstack } from '@netloom/cloud-openstack';
import type { KubeObject } from '@netloom/core';
import { getServer, startCloud, type SimulatedCloud } from '@netloom/openstack-sim';
import { hurriedOpenstack } from '@netloom/cloud-openstack/testing';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { ROOT } from '../../testing/cli.js';
import { nodeOf, PREFIX, serviceAt, useScene } from './testing/scene.js';

let cloud: SimulatedCloud;
const scene = useScene(() => cloud, hurriedOpenstack);
const { world } = scene;
beforeEach(async () => void (cloud = await startCloud()));
afterEach(() => cloud.stop());

async function start(timing = {}, options = {}) {
  const serving = { port: 0, address: '127.0.0.1', openPaths: ['/metrics'] };
  const controller = await world.start({
    cloud: openstack,
    config: scene.configOf(),
    env: {},
    serving,
    timing,
    ...options,
  });
  const { port } = await controller.untilLogged('Serving');
  const metrics = () =>
    new Promise<string>((resolve, reject) =>
      get(`https://127.0.0.1:${port}/metrics`, { rejectUnauthorized: false }, (reply) =>
        resolve(text(reply)),
      ).on('error', reject),
    );
  return {
    ...controller,
    metrics,
    lines: () => controller.logged('Cloud write').map(({ fields }) => fields),
  };
}

function addNode(name: string, range: string) {
  cloud.addServer(name);
  return world.addNode(name, { podCIDRs: [range] });
}

const eventsOf = async (object: KubeObject) =>
  (await world.events(object)).map(({ reason, message }) => `${reason}: ${message}`).join('\n');

it('logs each write once, and raises an event for a repair and for a deletion', async () => {
  const [a, b] = await Promise.all([addNode('a', '100.96.1.0/24'), addNode('b', '100.96.2.0/24')]);
  const conditions = [{ type: 'NetworkUnavailable', status: 'False', reason: 'CalicoIsUp' }];
  await world.patchNode('a', { status: { conditions } });
  const controller = await start({ routeResyncMs: 100 });
  await eventually(controller.metrics).toMatch(
    /^netloom_nodes_uninitialized 0$[^]*^netloom_nodes_unrouted 0$/m,
  );
  const web = await scene.createService('web');
  await eventually(() => eventsOf(web)).toContain('EnsuredLoadBalancer');
  expect(controller.lines().filter(({ repair }) => repair)).toEqual([]);

  cloud.store.listeners.all()[0]!.admin_state_up = false;
  await world.kube.patch(serviceAt('web'), { metadata: { annotations: { poke: 'now' } } });
  await eventually(() => eventsOf(web)).toMatch(/RepairedInCloud: .*update listener TCP 80/);
  cloud.router.routes = cloud.router.routes.filter(
    ({ destination }) => destination !== '100.96.1.0/24',
  );
  await eventually(() => eventsOf(a)).toMatch(/RepairedInCloud: .*100\.96\.1\.0\/24 via/);
  expect(await controller.metrics()).toMatch(
    /repairs_total\{loop="route"\} 1\n.*repairs_total\{loop="service"\} 1\n/,
  );

  await world.kube.delete(serviceAt('web'));
  await eventually(() => eventsOf(web)).toMatch(/DeletedLoadBalancer/);
  await world.deleteNode('b');
  await eventually(() => eventsOf(b)).toMatch(
    /DeletedInCloud: .*remove the route to 100\.96\.2\.0/,
  );
  expect(await eventsOf(web)).toContain('DeletedInCloud');
  await controller.stop();

  const sent = cloud
    .requests()
    .filter(({ method, service }) => method !== 'GET' && service !== 'keystone');
  expect(controller.lines()).toHaveLength(sent.length);
  for (const line of controller.lines()) {
    expect(line).toMatchObject({
      what: expect.stringMatching(/\w \w/),
      why: expect.stringMatching(/\w \w/),
      for: expect.stringMatching(/^(Service default\/web|Node [ab])/),
      requestId: expect.stringMatching(/^req-/),
    });
  }
});

it('counts what hurts, under the names that the alerts use', async () => {
  await scene.serve('lost', nodeOf(await getServer(cloud, cloud.addServer('other').id)));
  await scene.vanish('lost');
  await Promise.all([
    addNode('a', '100.96.1.0/24'),
    addNode('twin', '100.96.1.0/24'),
    world.addNode('serverless'),
  ]);
  await scene.createService('bad', 80, { [`${PREFIX}class`]: 'gold' });
  cloud.inject({ service: 'octavia', method: 'POST', reply: 'hang' });
  const { metrics } = await start({ sweepMs: 50 }, { serviceConcurrency: 1 });
  await eventually(metrics).toContain('netloom_nodes_uninitialized 1');
  await eventually(metrics).toContain('netloom_services{state="failing"} 1');
  await scene.createService('slow');
  await scene.createService('queued', 81);
  for (const sample of [
    /^netloom_service_unready_seconds\{object="default\/bad",state="failing"\} \d/m,
    /^netloom_service_unready_seconds\{object="default\/slow",state="pending"\} \d/m,
    /^netloom_service_unready_seconds\{object="default\/queued",state="pending"\} \d/m,
    /^netloom_nodes_unrouted 1$/m,
    /^netloom_cloud_orphans 3$/m,
  ])
    await eventually(metrics).toMatch(sample);

  const alerts = readFileSync(join(ROOT, 'packages/cloud-controller/alerts.yaml'), 'utf8');
  const served = await metrics();
  for (const name of alerts.match(/\b(netloom|leader)_\w+/g)!)
    expect(served).toContain(`# TYPE ${name} `);
});
