import { readFileSync } from 'node:fs';
import type { BalancedService, SkippedWrite } from '@netloom/core/cloud';
import { describe, expect, it } from 'vitest';
import { times } from '../testing/connected.js';
import { ANNOTATION_NAMES } from './spec/annotations.js';
import { layout, SERVICE } from './testing/life.js';
import { idOf, INTERNAL, noting, PREFIX, start } from './testing/services.js';

const tcp = (port: number) => ({ protocol: 'TCP', port, nodePort: 30_000 + port }) as const;
const TWO_PORTS: BalancedService = { ...SERVICE, ports: [tcp(80), tcp(443)] };
const MIXED: BalancedService = {
  ...SERVICE,
  ports: [tcp(53), { ...tcp(53), protocol: 'UDP' }, { ...tcp(99), protocol: 'SCTP' }],
};

describe('cost', () => {
  it('is at most 20 calls for two ports over ten nodes, six when idle, and a write a pool for a node', async () => {
    const { cloud, clock, ensure, addNode, writes } = await start({}, { octaviaDelayMs: 10_000 });
    const nodes = times(10, (n) => addNode(`node-${n}`));
    const started = clock.now();
    const service = await ensure(TWO_PORTS, nodes);
    expect(cloud.requests().length).toBeLessThanOrEqual(20);
    expect(clock.now() - started).toBeLessThanOrEqual(11_000);
    expect(writes().map(({ target }) => target)).toEqual([
      '/v2.0/ports',
      '/v2.0/lbaas/loadbalancers',
      '/v2.0/floatingips',
    ]);

    cloud.clearRequests();
    expect(await ensure(service, nodes.toReversed())).toEqual(service);
    expect(cloud.requests().map(({ method }) => method)).toEqual(times(6, () => 'GET'));

    await ensure(service, [...nodes, addNode('late')]);
    expect(writes().map(({ target }) => target.split('/').at(-1))).toEqual(['members', 'members']);
    expect(cloud.store.members.size).toBe(22);
  });

  it('is no wait for a server where the provider boots none', async () => {
    const { clock, ensure } = await start({}, { octaviaProviders: ['ovn'], octaviaDelayMs: 500 });
    await ensure();
    expect(Math.max(...clock.pauses)).toBeLessThanOrEqual(1000);
  });
});

describe('listeners', () => {
  it.each([{}, { 'provider-requires-serial-api-calls': 'true', 'cascade-delete': 'false' }])(
    'serve TCP, UDP and SCTP, with %j',
    async (conf) => {
      const { cloud, store, ensure, remove } = await start({ ...conf, 'create-monitor': 'true' });
      const before = layout(cloud);
      const service = await ensure(MIXED);
      expect(store.listeners.all().map(({ protocol }) => protocol)).toEqual(['TCP', 'UDP', 'SCTP']);
      expect(store.monitors.all().map(({ type }) => type)).toEqual(['TCP', 'UDP-CONNECT', 'SCTP']);
      expect(store.members.size).toBe(9);
      expect(service.ingress).toEqual([
        { ip: store.floatingIps.all()[0]!.floating_ip_address, ipMode: 'VIP' },
      ]);
      expect((await remove(service)).annotations).toEqual({});
      expect(layout(cloud)).toEqual(before);
    },
  );

  it('are tuned in place, and go back to the defaults', async () => {
    const { store, ensure } = await start();
    const service = await ensure();
    const [listener, pool] = [store.listeners.all()[0]!, store.pools.all()[0]!];
    const tuning = {
      'connection-limit': '9',
      'timeout-client-data': '7',
      'lb-method': 'SOURCE_IP',
    };
    await ensure({
      ...noting(tuning, service),
      clientIPAffinity: true,
      sourceRanges: ['192.0.2.9/24', '2001:db8::/32'],
    });
    expect(listener).toMatchObject({
      connection_limit: 9,
      timeout_client_data: 7,
      allowed_cidrs: ['192.0.2.0/24'],
    });
    expect(pool).toMatchObject({
      lb_algorithm: 'SOURCE_IP',
      session_persistence: { type: 'SOURCE_IP' },
    });
    await ensure(service);
    expect(listener).toMatchObject({ connection_limit: -1, timeout_client_data: 50_000 });
    expect(listener.allowed_cidrs ?? []).toEqual([]);
    expect(pool).toMatchObject({ lb_algorithm: 'ROUND_ROBIN', session_persistence: null });
  });

  it('speak HTTP or PROXY on TCP ports alone, and keep the address', async () => {
    const { store, ensure } = await start();
    const protocols = () =>
      store.listeners
        .all()
        .map((one) => `${one.protocol}>${store.pools.get(one.default_pool_id!)!.protocol}`)
        .sort();
    const service = await ensure(noting({ 'x-forwarded-for': 'true' }, MIXED));
    expect(protocols()).toEqual(['HTTP>HTTP', 'SCTP>SCTP', 'UDP>UDP']);
    expect(store.listeners.all()[0]!.insert_headers).toEqual({ 'X-Forwarded-For': 'true' });
    const proxied = await ensure(
      noting({ 'x-forwarded-for': 'false', 'proxy-protocol': 'v2' }, service),
    );
    expect(protocols()).toEqual(['SCTP>SCTP', 'TCP>PROXYV2', 'UDP>UDP']);
    expect(proxied.ingress).toEqual([{ ip: service.ingress[0]!.ip, ipMode: 'Proxy' }]);
  });

  it('publish a host name where one is asked for', async () => {
    const { ensure } = await start({ 'enable-ingress-hostname': 'true' });
    const service = await ensure(noting({ 'proxy-protocol': 'true' }));
    expect(service.ingress).toEqual([
      { hostname: `${service.annotations[`${PREFIX}load-balancer-address`]}.nip.io` },
    ]);
    expect((await ensure(noting({ hostname: 'shop.example.com' }, service))).ingress).toEqual([
      { hostname: 'shop.example.com' },
    ]);
  });

  it('serve IPv6 from the VIP, though subnet-id is IPv4', async () => {
    const { store, ensure, addNode } = await start();
    const service = await ensure({ ...SERVICE, ipFamilies: [6, 4] }, [addNode('dual')]);
    expect([service.ingress[0]!.ip, store.members.all()[0]!.address]).toEqual(
      times(2, () => expect.stringMatching(/^fd00:10:/)),
    );
    expect(store.floatingIps.size).toBe(0);
  });

  it.each([
    [
      'an old Octavia',
      {},
      { octaviaVersion: 11 },
      '192.0.2.0/24',
      /Octavia 2.11 does not support source ranges/,
    ],
    [
      'ovn',
      { 'lb-provider': 'ovn' },
      {},
      '192.0.2.0/24',
      /source ranges without manage-security-groups/,
    ],
    [
      'the other family',
      {},
      {},
      '2001:db8::/32',
      /is IPv4, but loadBalancerSourceRanges has only IPv6 ranges/,
    ],
  ])('are refused rather than left open: %s', async (_, conf, options, range, message) => {
    const { ensure, writes } = await start(conf, options);
    await expect(ensure({ ...SERVICE, sourceRanges: [range] })).rejects.toThrow(message);
    expect(writes()).toEqual([]);
  });

  it('are refused under ovn if a node port has no port security', async () => {
    const { store, ensure, writes } = await start({
      'lb-provider': 'ovn',
      'manage-security-groups': true,
    });
    for (const port of store.ports.all()) port.port_security_enabled = false;
    await expect(ensure({ ...SERVICE, sourceRanges: ['192.0.2.0/24'] })).rejects.toThrow(
      'has no port security',
    );
    expect(writes()).toEqual([]);
  });

  it('that the cloud fails to change are reported, and written again', async () => {
    const { cloud, store, ensure } = await start();
    const service = { ...(await ensure()), sourceRanges: ['192.0.2.0/24'] };
    cloud.settings.octaviaFailures = 1;
    await expect(ensure(service)).rejects.toThrow(/on port 80 .* went into ERROR/);
    await ensure(service);
    expect(store.listeners.all()).toMatchObject([
      { provisioning_status: 'ACTIVE', allowed_cidrs: ['192.0.2.0/24'] },
    ]);
  });
});

describe('members', () => {
  it('follow node-selector, and stay with a warning when no node is left', async () => {
    const { store, nodes, ensure, events } = await start({ 'node-selector': 'pool=edge, ready' });
    const labels: Record<string, string>[] = [
      { pool: 'edge', ready: '' },
      { pool: 'edge' },
      { pool: 'db', ready: '' },
    ];
    const service = await ensure(
      SERVICE,
      nodes.map((node, index) => ({ ...node, labels: labels[index]! })),
    );
    await ensure(service, []);
    expect(store.members.all().map(({ name }) => name)).toEqual(['a']);
    expect(events).toEqual([expect.stringMatching(/^NoMembers: No node that matches/)]);
    await ensure(noting({ 'node-selector': '' }, service));
    expect(store.members.size).toBe(3);
  });

  it('are checked by HTTP under the Local policy, or else there is a warning', async () => {
    const { store, ensure, events } = await start();
    const service = await ensure({ ...SERVICE, healthCheckNodePort: 31_999 });
    expect(store.monitors.all()).toMatchObject([{ type: 'HTTP', url_path: '/healthz' }]);
    expect(store.members.all().map((one) => one.monitor_port)).toEqual([31_999, 31_999, 31_999]);
    expect(events).toEqual([]);
    await ensure(noting({ 'enable-health-monitor': 'false' }, service));
    expect(store.monitors.size).toBe(0);
    expect(store.members.all().map((one) => one.monitor_port)).toEqual([null, null, null]);
    expect(events).toEqual([expect.stringMatching(/^LocalTrafficUnchecked: .*turned off/)]);

    const ovn = await start({ 'lb-provider': 'ovn' });
    await ovn.ensure({ ...SERVICE, healthCheckNodePort: 31_999 });
    expect(ovn.store.monitors.all()).toMatchObject([{ type: 'TCP' }]);
    expect(ovn.events).toEqual([expect.stringMatching(/^LocalTrafficUnchecked: .*ovn/)]);
  });
});

describe('annotations', () => {
  it('with bad values are all named, change nothing, and do not hold up deletion', async () => {
    const { store, ensure, remove, cloud, writes } = await start();
    const service = await ensure();
    cloud.clearRequests();
    const bad = noting(
      { 'connection-limit': '1e3', 'x-forwarded-for': 'yes', class: 'gold' },
      service,
    );
    await expect(ensure(bad)).rejects.toThrow(
      /connection-limit is "1e3", and must be a whole number.*"yes", and must be true or false.*"gold"/,
    );
    expect(writes()).toEqual([]);
    await remove(bad);
    expect(store.loadBalancers.size).toBe(0);
  });

  it('that are unknown get a warning', async () => {
    const { ensure, events } = await start();
    await ensure(noting({ 'keep-floating-ip': 'true' }));
    expect(events).toEqual([expect.stringContaining('keep-floating-ip is unknown')]);
  });

  it('are all in the manual', () => {
    const manual = readFileSync(
      new URL('../../../../docs/load-balancers.md', import.meta.url),
      'utf8',
    );
    expect(
      ANNOTATION_NAMES.filter((name) => !manual.includes(`\`${name.replace(PREFIX, '')}\``)),
    ).toEqual([]);
  });
});

describe('a create', () => {
  it('whose reply is lost is found pending, and waited for', async () => {
    const { cloud, store, ensure } = await start({}, { octaviaDelayMs: 90_000 });
    cloud.inject({ service: 'octavia', method: 'POST', when: 'after', reply: 'drop' });
    await expect(ensure()).rejects.toThrow(/Octavia did not answer POST/);
    expect(store.loadBalancers.all()).toMatchObject([{ provisioning_status: 'PENDING_CREATE' }]);
    const service = await ensure();
    expect(store.loadBalancers.all()).toMatchObject([
      { id: idOf(service), provisioning_status: 'ACTIVE' },
    ]);
  });

  it('that ends in ERROR is deleted', async () => {
    const { cloud, ensure } = await start({}, { octaviaFailures: 1 });
    const before = layout(cloud);
    await expect(ensure()).rejects.toThrow(/went into ERROR, and has been deleted/);
    expect(layout(cloud)).toEqual(before);
  });

  it('that never ends is given up after ten minutes', async () => {
    const { ensure } = await start({}, { octaviaDelayMs: Infinity });
    await expect(ensure()).rejects.toThrow(/has not finished a change after 600 s/);
  });

  it('that is refused leaks no port, and takes none that was there', async () => {
    const { cloud, store, ensure } = await start();
    const refused = noting(
      {
        'enable-health-monitor': 'true',
        'health-monitor-delay': '1',
        'health-monitor-timeout': '1',
      },
      MIXED,
    );
    const loadbalancer = {
      vip_subnet_id: cloud.ids.cluster_subnet_v4_id,
      listeners: [
        {
          protocol: 'TCP',
          protocol_port: 1,
          default_pool: { protocol: 'TCP', lb_algorithm: 'ROUND_ROBIN' },
        },
      ],
    };
    await cloud.member.octavia.send('POST', '/v2.0/lbaas/loadbalancers', {
      body: { loadbalancer },
    });
    const vipPorts = () => store.ports.all(({ device_owner }) => device_owner === 'Octavia');
    const before = vipPorts();
    expect(before).toHaveLength(1);
    await expect(ensure(refused)).rejects.toThrow(/with 400/);
    expect(vipPorts()).toEqual(before);
    expect(cloud.requests().filter(({ method }) => method === 'DELETE')).toHaveLength(1);
  });
});

it('reports in a dry run the writes that a real one makes, and waits for nothing', async () => {
  const conf = { 'manage-security-groups': 'true', 'node-security-group': undefined };
  const { cloud, clock, nodes, provider, ensure, remove, writes } = await start(conf);
  const skipped: SkippedWrite[] = [];
  const dry = (await provider({ LoadBalancer: conf }, { dryRun: (write) => skipped.push(write) }))
    .loadBalancers!;
  const kind = (method: string, url: string) =>
    `${method} ${url.replace(/.*v2.0/, '').replace(/[0-9a-f-]{36}|new-[^/]+/g, 'ID')}`;
  async function compare(
    foresee: () => Promise<unknown>,
    act: () => Promise<BalancedService>,
    unforeseen: string[] = [],
  ) {
    cloud.clearRequests();
    clock.pauses.splice(0);
    await foresee();
    expect([...writes(), ...clock.pauses]).toEqual([]);
    const result = await act();
    const foreseen = skipped.splice(0).map(({ method, url }) => kind(method, url));
    expect([...foreseen, ...unforeseen].sort()).toEqual(
      writes()
        .map(({ method, target }) => kind(method, target))
        .sort(),
    );
    return result;
  }
  const egress = times(2, () => 'DELETE /security-group-rules/ID');
  const made = await compare(
    () => dry.ensure(SERVICE, nodes),
    () => ensure(),
    egress,
  );
  const next = { ...noting(INTERNAL, made), ports: [tcp(443)] };
  const changed = await compare(
    () => dry.ensure(next, nodes),
    () => ensure(next),
  );
  await compare(
    () => dry.remove(changed),
    () => remove(changed),
  );
});

it('without an API, fails only the Services, and still lets them go', async () => {
  const { ensure, remove, provider } = await start({}, { withoutServices: ['load-balancer'] });
  await expect(ensure()).rejects.toThrow(/no load balancer API; looked for: Octavia/);
  expect(await remove(SERVICE)).toEqual(SERVICE);
  expect((await provider({ LoadBalancer: { enabled: 'false' } })).loadBalancers).toBeUndefined();
});
