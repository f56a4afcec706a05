// Breaks each request of a create, an update and a delete in turn. One more pass must then leave the
// cloud exactly as an unbroken pass does.
import type { BalancedService, BalancerCall } from '@netloom/core/cloud';
import { expect, test } from 'vitest';
import { BREAKAGES, breaking, failure, KILL } from '../testing/breakages.js';
import { layout, SERVICE, startLife, type Life } from '../testing/life.js';

type Reconcile = (
  life: Life,
  service: BalancedService,
  call?: BalancerCall,
) => Promise<BalancedService>;

const FIRST: Partial<BalancedService> = {
  ports: [
    { protocol: 'TCP', port: 80, nodePort: 30_080 },
    { protocol: 'TCP', port: 81, nodePort: 30_081 },
  ],
  sourceRanges: [],
  healthCheckNodePort: undefined,
};
/** Keeps a port, drops one and adds one. */
const SECOND: Partial<BalancedService> = {
  ports: [
    { protocol: 'TCP', port: 80, nodePort: 30_080 },
    { protocol: 'UDP', port: 53, nodePort: 30_053 },
  ],
  sourceRanges: ['198.51.100.0/24'],
  healthCheckNodePort: 31_999,
};

const create: Reconcile = (life, service, call) =>
  life.ensure({ ...service, ...FIRST }, life.nodes.slice(0, 2), call);
const update: Reconcile = (life, service, call) =>
  life.ensure({ ...service, ...SECOND }, life.nodes.slice(1), call);
const remove: Reconcile = (life, service, call) => life.remove(service, call);
const PASSES = [create, update, remove];

/** What each pass of an unbroken life leaves. */
async function rehearse(life: Life): Promise<string[][]> {
  const layouts: string[][] = [];
  let service = SERVICE;
  for (const pass of PASSES) {
    service = await pass(life, service);
    layouts.push(layout(life.cloud));
  }
  return layouts;
}

test('an unbroken life has all that the faults could leak', async () => {
  const life = await startLife();
  const empty = layout(life.cloud);
  const [, updated, removed] = await rehearse(life);
  const group = `lb-sg-${SERVICE.uid}-shop-web`;
  expect(updated!.filter((line) => !empty.includes(line))).toEqual([
    'balancer kube_service_kubernetes_shop_web ACTIVE',
    'floating IP on Octavia',
    'group Octavia',
    `group ${group}`,
    'listener 53 UDP from 198.51.100.0/24',
    'listener 80 TCP from 198.51.100.0/24',
    'member 53 10.0.0.202:30053',
    'member 53 10.0.0.203:30053',
    'member 80 10.0.0.202:30080',
    'member 80 10.0.0.203:30080',
    'monitor 53 HTTP',
    'monitor 80 HTTP',
    'pool 53 UDP ROUND_ROBIN',
    'pool 80 TCP ROUND_ROBIN',
    'port Octavia in Octavia',
    `port b in default,${group}`,
    `port c in default,${group}`,
    'rule tcp 30080 from 10.0.0.0/24',
    'rule tcp 31999 from 10.0.0.0/24',
    'rule udp 30053 from 10.0.0.0/24',
  ]);
  expect(removed).toEqual(empty);
});

test.each(Object.entries(BREAKAGES))('%s is made good, at any request', async (_, breakage) => {
  const life = await startLife();
  const layouts = await rehearse(life);
  const strikes = PASSES.map(() => 0);
  // Each life breaks the next request of each pass that has one left.
  for (let at = 0; strikes.includes(at); at++) {
    let service = SERVICE;
    for (const [index, pass] of PASSES.entries()) {
      const { struck, result } = await breaking(life, breakage, at, (call) =>
        pass(life, service, call),
      );
      if (struck) strikes[index] = at + 1;
      // A pass that reports success is not run again.
      service = result ?? (await pass(life, service));
      if (struck && breakage.unseen) service = await pass(life, service);
      expect(layout(life.cloud), `after request ${at} of ${pass.name}`).toEqual(layouts[index]);
    }
  }
  expect(Math.min(...strikes)).toBeGreaterThan(0);
});

test.each([
  ['create', 'remove', [], create, remove],
  ['update', 'remove', [create], update, remove],
  ['update', 'way back', [create], update, create],
  ['remove', 'way back', [create, update], remove, create],
])('a kill after any write of %s spoils no %s', async (_, __, earlier, killed, next) => {
  const life = await startLife();
  const wanted = (await rehearse(life))[PASSES.indexOf(next)];
  let at = 0;
  for (let struck = true; struck; at++) {
    let service = SERVICE;
    for (const pass of earlier) service = await pass(life, service);
    ({ struck } = await breaking(life, KILL, at, (call) => killed(life, service, call)));
    service = await next(life, service);
    expect(layout(life.cloud), `after write ${at}`).toEqual(wanted);
    await remove(life, service);
  }
  expect(at).toBeGreaterThan(4);
});

test('a create that the cloud carries out only after its retry leaves one load balancer', async () => {
  const life = await startLife();
  const [created, , removed] = await rehearse(life);
  life.cloud.clearRequests();
  life.cloud.inject({ method: 'POST', path: '/loadbalancers', reply: failure(504) });
  await create(life, SERVICE).catch(() => {});
  const late = life.cloud.requests().find(({ status }) => status === 504)!;
  const service = await create(life, SERVICE);
  // Its port went before the retry, unless Octavia had by then begun, and so makes another.
  const { octavia } = life.cloud.member;
  await expect(octavia.post(late.target, late.body)).rejects.toThrow(/Port .* not found/);
  const { loadbalancer } = late.body as { loadbalancer: object };
  await octavia.post(late.target, { loadbalancer: { ...loadbalancer, vip_port_id: undefined } });

  expect(await create(life, service)).toEqual(service);
  expect(layout(life.cloud)).toEqual(created);
  await remove(life, service);
  expect(layout(life.cloud)).toEqual(removed);
});
