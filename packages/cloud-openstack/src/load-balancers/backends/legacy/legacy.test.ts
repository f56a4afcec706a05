import type { BalancedService, SkippedWrite } from '@netloom/core/cloud';
import { describe, expect, it } from 'vitest';
import * as z from 'zod';
import { NEUTRON } from '../../../client/index.js';
import { simulated } from '../../../testing/connected.js';
import { externalName, inTreeName } from '../../model/marks.js';
import { SERVICE } from '../../testing/life.js';
import { annotated, startLegacy, type Version, type World } from './testing/world.js';

const MONITORED = annotated(SERVICE, { 'enable-health-monitor': 'true' });
const RESTRICTED = { ...SERVICE, sourceRanges: ['198.51.100.0/24'] };
const tcp = (...ports: number[]) =>
  ports.map((port) => ({ protocol: 'TCP', port, nodePort: 30_000 + port }) as const);
const lbaasLines = (world: World) => world.layout().filter((line) => /^v\d /.test(line));

/** As upstream lays one out, in v1 with a member at the wrong port, as it adds them later. */
async function madeUpstream(world: World, version: Version, name: string) {
  const neutron = (await world.client()).service(NEUTRON);
  const reply = z.record(z.string(), z.record(z.string(), z.unknown()));
  async function post(path: string, key: string, fields: object) {
    const body = { [key]: fields };
    const made = await neutron.write({
      operation: 'test',
      method: 'POST',
      path: path.split('/'),
      body,
      reply,
    });
    world.clock.advance(1000);
    return made![key] as Record<string, string>;
  }
  const { cluster_subnet_v4_id: subnet_id, external_network_id } = world.cloud.ids;
  const check = { type: 'TCP', delay: 60, timeout: 30, max_retries: 3 };
  const [protocol, address] = ['TCP', '10.0.0.201'];

  async function v1() {
    const pool_id = (
      await post('lb/pools', 'pool', { name, protocol, subnet_id, lb_method: 'ROUND_ROBIN' })
    ).id;
    await post('lb/members', 'member', { pool_id, address, protocol_port: 80 });
    const { id } = await post('lb/health_monitors', 'health_monitor', check);
    await post(`lb/pools/${pool_id}/health_monitors`, 'health_monitor', { id });
    const vip = await post('lb/vips', 'vip', {
      name,
      protocol,
      protocol_port: 80,
      pool_id,
      subnet_id,
    });
    return { id: pool_id!, port_id: vip.port_id };
  }
  async function v2() {
    const { id, vip_port_id } = await post('lbaas/loadbalancers', 'loadbalancer', {
      name,
      vip_subnet_id: subnet_id,
    });
    const listener = await post('lbaas/listeners', 'listener', {
      loadbalancer_id: id,
      protocol,
      protocol_port: 80,
    });
    const pool = await post('lbaas/pools', 'pool', {
      listener_id: listener.id,
      protocol,
      lb_algorithm: 'ROUND_ROBIN',
    });
    await post(`lbaas/pools/${pool.id}/members`, 'member', {
      address,
      protocol_port: 30_080,
      subnet_id,
    });
    await post('lbaas/healthmonitors', 'healthmonitor', { ...check, pool_id: pool.id });
    return { id: id!, port_id: vip_port_id };
  }
  const { id, port_id } = await { v1, v2 }[version]();
  const ip = await post('floatingips', 'floatingip', {
    floating_network_id: external_network_id,
    port_id,
  });
  return { id, ingress: [{ ip: ip.floating_ip_address, ipMode: 'VIP' as const }] };
}

it.each([
  [['octavia', 'v2', 'v1'], {}, /^ok: Octavia/],
  [['v2', 'v1'], {}, /^ok: Neutron LBaaS v2/],
  [['v1'], {}, /^ok: Neutron LBaaS v1, for TCP; no source ranges, sharing/],
  [[], {}, /^missing: .*Octavia, Neutron LBaaS v2, Neutron LBaaS v1/],
  [['octavia', 'v2', 'v1'], { 'use-octavia': 'false' }, /^ok: Neutron LBaaS v2/],
  [['octavia', 'v2', 'v1'], { 'lb-version': 'v1' }, /^ok: Neutron LBaaS v1/],
  [['octavia', 'v2', 'v1'], { 'lb-version': 'v2' }, /^ok: Octavia/],
  [['v2', 'v1'], { 'use-octavia': 'true' }, /^failed: .*looked for: Octavia\./],
  [['v1'], { 'lb-version': 'v2' }, /^failed: .*Octavia, Neutron LBaaS v2\./],
  [['octavia', 'v2'], { 'lb-version': 'v1' }, /^ok: Octavia.*lb-version = v1 asks for a retired/],
  [['v2'], { 'lb-version': 'v1' }, /^ok: Neutron LBaaS v2.*asks for a retired/],
  [['octavia'], { 'use-octavia': 'false' }, /^ok: Octavia.*use-octavia = false asks for a retired/],
  [
    ['octavia', 'v2'],
    { 'use-octavia': 'false' },
    /^ok: Neutron.*upstream provider uses only Octavia/,
  ],
  [[], { 'use-octavia': 'false' }, /^failed: .*LBaaS v1, Octavia\./],
])('detects among %j with %j', async (apis: string[], LoadBalancer, expected) => {
  const { provider } = await simulated({
    neutronLbaas: (['v1', 'v2'] as const).filter((version) => apis.includes(version)),
    withoutServices: apis.includes('octavia') ? [] : ['load-balancer'],
  });
  const rows = await (await provider({ LoadBalancer })).check();
  const { state, detail } = rows.find(({ name }) => name === 'load balancers')!;
  expect(`${state}: ${detail}`).toMatch(expected);
});

describe.each(['v1', 'v2'] as const)('LBaaS %s', (version) => {
  it('changes a load balancer in place, writes nothing twice, and leaves nothing', async () => {
    const world = await startLegacy(version);
    const empty = world.layout();
    const first = await world.ensure(
      { ...MONITORED, clientIPAffinity: true },
      world.nodes.slice(0, 2),
    );
    expect(first.ingress[0]?.ip).toMatch(/^203\.0\.113\./);
    const tuned = annotated(first, { 'connection-limit': '9', 'health-monitor-delay': '7' });
    const second = await world.ensure(tuned, world.nodes.slice(1));
    expect(second).toEqual(tuned);
    const members = [202, 203].map((host) => `${version} member 10.0.0.${host} 30080`);
    expect(lbaasLines(world)).toEqual(
      {
        v1: [
          'v1 health_monitor TCP 7',
          ...members,
          'v1 pool ROUND_ROBIN monitors=1',
          'v1 vip 80 9 sticky',
        ],
        v2: [
          'v2 healthmonitor TCP 7',
          'v2 listener 80 9',
          'v2 loadbalancer',
          ...members,
          'v2 pool ROUND_ROBIN sticky',
        ],
      }[version],
    );

    await world.restart();
    world.cloud.clearRequests();
    await world.ensure(second, world.nodes.slice(1));
    expect(world.writes()).toEqual([]);

    const plain = annotated(second, { 'enable-health-monitor': 'false', 'lb-method': 'SOURCE_IP' });
    await world.ensure({ ...plain, clientIPAffinity: false });
    expect(lbaasLines(world).join()).toContain('pool SOURCE_IP');
    expect(lbaasLines(world).join()).not.toMatch(/sticky|TCP/);
    await world.remove(plain);
    expect(world.layout()).toEqual(empty);
  });

  it('gives an internal Service its loadBalancerIP', async () => {
    const annotations = { 'service.beta.kubernetes.io/openstack-internal-load-balancer': 'true' };
    const { ensure } = await startLegacy(version);
    const { ingress } = await ensure({ ...SERVICE, annotations, loadBalancerIP: '10.0.0.77' });
    expect(ingress).toEqual([{ ip: '10.0.0.77', ipMode: 'VIP' }]);
  });

  it("adopts the in-tree provider's, with its address", async () => {
    const world = await startLegacy(version);
    const { id, ingress } = await madeUpstream(world, version, inTreeName(SERVICE));
    const kept = [...world.cloud.store.neutronLbaas.all(({ kind }) => !kind.endsWith('member'))];
    const service = await world.ensure({ ...MONITORED, ingress });
    expect(service).toMatchObject({ ...annotated(SERVICE, { 'load-balancer-id': id }), ingress });
    expect(world.cloud.store.neutronLbaas.all(({ kind }) => !kind.endsWith('member'))).toEqual(
      kept,
    );
    expect(world.rows('member').map((row) => row.protocol_port)).toEqual([30_080, 30_080, 30_080]);
    await world.remove(service);
    expect(lbaasLines(world)).toEqual([]);
  });

  it('puts every disabled part back in service', async () => {
    const world = await startLegacy(version);
    const { neutronLbaas } = world.cloud.store;
    const service = await world.ensure(MONITORED);
    const before = lbaasLines(world);
    for (const row of neutronLbaas.all()) row.admin_state_up = false;
    await world.ensure(service);
    expect(neutronLbaas.all((row) => row.admin_state_up === false)).toEqual([]);
    expect(lbaasLines(world)).toEqual(before);
  });

  it("never takes another cluster's, though every name is the same", async () => {
    const world = await startLegacy(version);
    const theirs = await world.ensure(MONITORED);
    const before = structuredClone([world.layout(), world.cloud.store.neutronLbaas.all()]);
    const cluster = { ...SERVICE.cluster, uid: 'c1a57e40-0000-4000-8000-00000000000f' };
    const twin = { ...SERVICE, cluster, uid: '7e471ce0-0000-4000-8000-000000000003' };

    // The second is a copy of their manifest, with the ID that was written back.
    for (const service of [twin, { ...twin, annotations: theirs.annotations }]) {
      await world.remove(service);
      const ours = await world.ensure(service);
      expect(ours.ingress).not.toEqual(theirs.ingress);
      await world.remove(ours);
    }
    expect([world.layout(), world.cloud.store.neutronLbaas.all()]).toEqual(before);
  });

  const UNSUPPORTED: [string, Partial<BalancedService>][] = [
    ['UDP ports', { ports: [{ protocol: 'UDP', port: 53, nodePort: 30_053 }] }],
    ['proxy-protocol', annotated(SERVICE, { 'proxy-protocol': 'true' })],
    ['x-forwarded-for', annotated(SERVICE, { 'x-forwarded-for': 'true' })],
    ['source ranges', RESTRICTED],
  ];
  it('refuses what it cannot do before it writes', async () => {
    const world = await startLegacy(version, { 'manage-security-groups': 'false' });
    for (const [what, changes] of UNSUPPORTED) {
      await expect(world.ensure({ ...SERVICE, ...changes })).rejects.toThrow(
        new RegExp(`LBaaS ${version}.* does not support ${what}`),
      );
    }
    expect(world.writes()).toEqual([]);
  });

  it('reports in a dry run each POST that it would send, and sends none', async () => {
    const world = await startLegacy(version, { 'manage-security-groups': 'false' });
    const skipped: SkippedWrite[] = [];
    const dry = await world.provider({}, { dryRun: (write) => skipped.push(write) });
    await dry.loadBalancers!.ensure(MONITORED, world.nodes);
    expect(world.writes()).toEqual([]);
    await world.ensure(MONITORED);
    const keys = (writes: readonly { body?: unknown }[]) =>
      writes.map(({ body }) => Object.keys(body ?? {}));
    expect(keys(skipped)).toEqual(keys(world.writes()));
  });
});

describe('LBaaS v2 alone', () => {
  it('adds and drops ports at the same address', async () => {
    const world = await startLegacy('v2');
    const first = await world.ensure({ ...MONITORED, ports: tcp(80, 81) });
    expect((await world.ensure({ ...first, ports: tcp(81, 443) })).ingress).toEqual(first.ingress);
    expect(world.rows('listener').map((row) => row.protocol_port)).toEqual([81, 443]);
    expect(['pool', 'member', 'healthmonitor'].map((key) => world.rows(key).length)).toEqual([
      2, 6, 2,
    ]);
  });

  it("closes the VIP's port to all but the source ranges before it has a listener", async () => {
    const world = await startLegacy('v2');
    let seen: string[] = [];
    world.cloud.inject({ method: 'POST', path: 'listeners', run: () => (seen = world.layout()) });
    await world.ensure(RESTRICTED);
    expect(seen).toContain(`port neutron:LOADBALANCERV2 in lb-sg-${SERVICE.uid}-shop-web`);
    expect(seen.filter((line) => line.startsWith('rule tcp 80 '))).toEqual([
      'rule tcp 80 from 198.51.100.0/24',
    ]);
  });

  it('refuses source ranges under a provider that a group does not bind', async () => {
    const world = await startLegacy('v2', {}, { neutronLbaasProvider: 'octavia' });
    await expect(world.ensure(RESTRICTED)).rejects.toThrow(
      '(provider octavia) does not support source ranges',
    );
    expect(world.writes()).toEqual([]);
  });

  it('refuses source ranges on a network without port security', async () => {
    const world = await startLegacy('v2');
    world.cloud.store.networks.get(world.cloud.ids.cluster_network_id)!.port_security_enabled =
      false;
    await expect(world.ensure(RESTRICTED)).rejects.toThrow(/port security/);
    expect(world.rows('listener')).toEqual([]);
  });

  it("leaves one with the external provider's name, which any cluster's Service may have", async () => {
    const world = await startLegacy('v2');
    const { id } = await madeUpstream(world, 'v2', externalName(SERVICE));
    const before = world.layout();
    const copy = annotated(SERVICE, { 'load-balancer-id': id });
    await expect(world.ensure(copy)).rejects.toThrow('sharing needs tags');
    await world.remove(copy);
    const own = await world.ensure(SERVICE);
    // The second removal is the retry of one whose result was never stored.
    await world.remove(own).then(() => world.remove(own));
    expect(world.layout()).toEqual(before);
  });
});

describe('LBaaS v1 alone', () => {
  it('refuses a second port and source ranges, even with security groups', async () => {
    const world = await startLegacy('v1');
    await expect(world.ensure({ ...RESTRICTED, ports: tcp(80, 81) })).rejects.toThrow(
      'does not support 2 ports (the most is 1), source ranges',
    );
    expect(world.writes()).toEqual([]);
  });

  it('refuses another port before it writes anything', async () => {
    const world = await startLegacy('v1');
    const service = await world.ensure(MONITORED);
    const before = world.layout();
    world.cloud.clearRequests();
    await expect(world.ensure({ ...service, ports: tcp(81) })).rejects.toThrow(
      'changing that port would lose the address',
    );
    expect(world.writes()).toEqual([]);
    expect([await world.ensure(service), world.layout()]).toEqual([service, before]);
  });

  it("leaves disabled a monitor that also checks another's pool", async () => {
    const world = await startLegacy('v1');
    const service = await world.ensure(MONITORED);
    const [shared] = world.rows('health_monitor');
    const theirs = { id: 'theirs', name: '', health_monitors: [shared!.id] };
    world.cloud.store.neutronLbaas.add({ ...world.rows('pool')[0]!, ...theirs });
    const { delay } = shared!;
    Object.assign(shared!, { admin_state_up: false, delay: 999 });
    await world.ensure(service);
    expect(world.rows('health_monitor')).toMatchObject([{ admin_state_up: false, delay }]);
  });

  it("deletes no monitor of another's, even if Neutron ignores the filter for its own", async () => {
    const world = await startLegacy('v1');
    const service = await world.ensure(MONITORED);
    const [shared] = world.rows('health_monitor');
    expect(shared?.url_path).toBe(`/netloom/v1/pools/${world.rows('pool')[0]!.id}`);
    const { store } = world.cloud;
    store.neutronLbaas.add({
      ...world.rows('pool')[0]!,
      id: 'theirs',
      name: '',
      health_monitors: [shared!.id],
    });
    // With no such column, the simulation ignores the filter.
    Reflect.deleteProperty(store.neutronLbaas.add({ ...shared!, id: 'unlinked' }), 'url_path');
    await world.remove(service);
    expect(world.rows('health_monitor').map(({ id }) => id)).toEqual([shared!.id, 'unlinked']);
  });
});
