import { randomUUID } from 'node:crypto';
import type { CloudRequest, InstanceLookup, NodeIdentity, ProviderId } from '@netloom/core/cloud';
import type { ConfSections } from '@netloom/openstack-sim';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { identity, simulated, times } from '../testing/connected.js';
import { exactPattern, patternFor } from './names.js';

async function setUp(...options: Parameters<typeof simulated>) {
  const world = await simulated(...options);
  const { instances } = await world.provider();
  const lookUp = instances!.lookUp.bind(instances);
  async function instanceOf(node: NodeIdentity, changes?: ConfSections) {
    const [result] = await (await world.provider(changes)).instances!.lookUp([node]);
    if (result?.outcome !== 'found') throw new Error(JSON.stringify(result));
    return result.instance;
  }
  async function addressesOf(name: string, Networking: ConfSections[string] = {}) {
    const { addresses } = await instanceOf(identity(name), { Networking });
    return addresses.map(({ type, address }) => `${type} ${address}`);
  }
  return { ...world, lookUp, instanceOf, addressesOf };
}

const outcomes = (results: readonly InstanceLookup[]) => results.map(({ outcome }) => outcome);
const unknown = (reason: RegExp) => ({ outcome: 'unknown', reason: expect.stringMatching(reason) });

describe('finding a server', () => {
  it('gives its labels, and finds a stopped one too', async () => {
    const { cloud, instanceOf } = await setUp();
    const { id } = cloud.addServer('Node-1', {
      status: 'SHUTOFF',
      'OS-EXT-AZ:availability_zone': '_Rack 1 (east)',
    });
    expect(await instanceOf(identity('node-1'))).toMatchObject({
      id,
      providerId: `openstack:///${id}`,
      stopped: true,
      zone: 'Rack-1-east',
      region: 'RegionOne',
      type: 'm1.small',
    });
  });

  it('reads each form of provider ID, and takes no other for a deleted server', async () => {
    const { cloud, lookUp, provider } = await setUp();
    const { id } = cloud.addServer('a');
    const good = [`openstack:///${id}`, `openstack://RegionOne/${id}`, `/${id.toUpperCase()}`];
    const bad = [
      id,
      `aws:///${id}`,
      `openstack://Mars/${randomUUID()}`,
      'openstack:///',
      '/detail',
    ];
    const nodes = [...good, ...bad].map((text) => ({
      ...identity('a'),
      providerId: text as ProviderId,
    }));
    expect(outcomes(await lookUp(nodes))).toEqual([
      ...good.map(() => 'found'),
      ...bad.map(() => 'unknown'),
    ]);
    const regional = await provider({}, { env: { OS_CCM_REGIONAL: 'true' } });
    expect(await regional.instances!.lookUp([identity('a')])).toMatchObject([
      { instance: { providerId: good[1] } },
    ]);
  });

  it('takes only an exact and unique name, and explains a mismatch', async () => {
    const { cloud, lookUp } = await setUp();
    for (const name of ['prod-cp-2', 'cp-20', 'axb', 'twin', 'twin', 'x (1)+'])
      cloud.addServer(name);
    const names = ['cp-2', 'a.b', 'twin', '.*', '', 'x (1)+'];
    expect(await lookUp(names.map((name) => identity(name)))).toMatchObject([
      unknown(/no server named "cp-2".*Node stays.*--provider-id/),
      unknown(/no server/),
      unknown(/2 servers/),
      unknown(/no server/),
      unknown(/no server/),
      { outcome: 'found' },
    ]);
  });

  it('asks with patterns that match every name', () => {
    const plain = fc.array(fc.stringMatching(/^[a-c0-1.-]{1,6}$/), { minLength: 1 });
    const property = fc.property(plain, fc.string(), (names, any) => {
      for (const name of names) expect(name).toMatch(new RegExp(patternFor(names)));
      expect(patternFor(names)).not.toMatch(/\||\[\./);
      expect(any).toMatch(new RegExp(exactPattern(any)));
    });
    fc.assert(property, { seed: 1 });
    expect(patternFor(['node-1', 'node-2', 'node-10'])).toBe('^node-[12]0?$');
  });

  it.each([
    [93, 'm1.small', false, 'm1.small'],
    [93, '4 CPUs', false, 'f4'],
    [38, 'm1.small', true, 'm1.small'],
    [38, '4 CPUs', true, 'f4'],
    [38, 'deleted', false, 'f4'],
  ])('names the type on Nova 2.%i with flavor "%s"', async (novaMicroversion, name, kept, type) => {
    const { cloud, instanceOf } = await setUp({ novaMicroversion });
    const flavor = { id: 'f4', name };
    if (kept) cloud.store.flavors.add(flavor);
    cloud.addServer('a', { flavor });
    expect((await instanceOf(identity('a'))).type).toBe(type);
  });
});

describe('a server is gone', () => {
  it('if Nova shows its deletion, even in a cluster of one', async () => {
    const { cloud, lookUp } = await setUp();
    const { id } = cloud.addServer('a');
    cloud.deleteServer(id);
    cloud.addServer('a');
    expect(outcomes(await lookUp([identity('a', id)]))).toEqual(['gone']);
  });

  it("without its history, only if another node's server is visible", async () => {
    const { cloud, lookUp } = await setUp();
    const lost = identity('lost', randomUUID());
    const live = identity('live', cloud.addServer('live').id);
    expect(await lookUp([lost], { witnesses: [lost] })).toEqual([unknown(/Check the project/)]);
    expect(outcomes(await lookUp([lost], { witnesses: [lost, live] }))).toEqual(['gone']);
    expect(outcomes(await lookUp([lost, live]))).toEqual(['gone', 'found']);
  });

  it('never to credentials for another project, even one with servers of the same names', async () => {
    const { cloud, provider } = await setUp();
    const { other_project_id } = cloud.ids;
    const nodes = ['a', 'b', 'c'].map((name) => identity(name, cloud.addServer(name).id));
    for (const name of ['a', 'b', 'd']) cloud.addServer(name, { tenant_id: other_project_id });
    const Global = { username: 'other', password: 'other-password', 'tenant-id': other_project_id };
    const { instances } = await provider({ Global });
    const witnesses = [identity('d'), ...nodes];
    expect((await instances!.lookUp(witnesses, { witnesses })).slice(1)).toEqual(
      nodes.map(() => unknown(/project other/)),
    );
  });

  it.each([
    { status: 401 },
    { status: 503 },
    { status: 404, body: '<h1>Not Found</h1>' },
    {
      status: 404,
      body: { itemNotFound: { code: 404, message: 'The resource could not be found.' } },
    },
    'drop',
  ] as const)('never on %j', async (reply) => {
    const { cloud, lookUp } = await setUp();
    const [a, b] = ['a', 'b'].map((name) => cloud.addServer(name).id);
    cloud.inject({ service: 'nova', path: a, times: Infinity, reply });
    await expect(lookUp([identity('a', a), identity('b', b)])).rejects.toThrow(a);
  });

  it('never for missing from a listing', async () => {
    const { cloud, lookUp } = await setUp();
    const nodes = times(30, (index) => identity(`n${index}`, cloud.addServer(`n${index}`).id));
    cloud.inject({
      path: '/detail',
      times: Infinity,
      reply: { status: 200, body: { servers: [] } },
    });
    expect(new Set(outcomes(await lookUp(nodes)))).toEqual(new Set(['found']));
  });
});

describe('addresses', () => {
  async function onTwoNetworks() {
    const world = await setUp({ shuffle: true });
    world.cloud.addNetwork('k8s', ['10.1.0.0/24', 'fd01::/64']);
    world.cloud.addNetwork('backup', ['10.9.0.0/24']);
    const server = world.cloud.addServer('a', {
      networks: [
        { name: 'k8s', addresses: ['fd01::5', '10.1.0.5'] },
        { name: 'backup', addresses: ['10.9.0.5'] },
      ],
    });
    const ports = world.cloud.portsOf(server.id);
    ports.forEach((port, day) => Object.assign(port, { created_at: `2030-01-0${day + 1}` }));
    return { ...world, server, ports };
  }
  const [K8S, K8S6, BACKUP] = ['10.1.0.5', 'fd01::5', '10.9.0.5'].map((ip) => `InternalIP ${ip}`);

  it('keep one order, oldest port first, however the APIs shuffle', async () => {
    const { addressesOf } = await onTwoNetworks();
    for (let round = 0; round < 10; round++) {
      expect(await addressesOf('a')).toEqual([K8S, K8S6, BACKUP]);
    }
  });

  it('keep that order while a port is down', async () => {
    const { addressesOf, ports } = await onTwoNetworks();
    for (const port of ports) {
      port.status = 'DOWN';
      expect(await addressesOf('a')).toEqual([K8S, K8S6, BACKUP]);
    }
  });

  it.each([
    [{ 'internal-network-name': 'k8s' }, [K8S, K8S6]],
    [{ 'public-network-name': 'backup' }, [K8S, K8S6, 'ExternalIP 10.9.0.5']],
    [{ 'ipv6-support-disabled': 'true' }, [K8S, BACKUP]],
    [{ 'address-sort-order': 'fd01::/16, 10.9.0.0/16' }, [K8S6, BACKUP, K8S]],
  ])('follow %j', async (settings, expected) => {
    expect(await (await onTwoNetworks()).addressesOf('a', settings)).toEqual(expected);
  });

  it('include access and floating IPs, the host name and subports', async () => {
    const { cloud, server, ports, addressesOf } = await onTwoNetworks();
    const donor = cloud.addServer('b', { networks: [{ name: 'twin', addresses: ['10.0.0.9'] }] });
    const subport = Object.assign(cloud.portsOf(donor.id)[0]!, { device_id: 'trunk' });
    ports[0]!.trunk_details = {
      trunk_id: 'trunk',
      sub_ports: [{ ...subport, port_id: subport.id }],
    };
    Object.assign(server, {
      accessIPv4: '203.0.113.1',
      metadata: { hostname: 'a.example' },
      extraAddresses: { k8s: [{ addr: '203.0.113.2', 'OS-EXT-IPS:type': 'floating' }] },
    });
    expect(await addressesOf('a', { 'internal-network-name': ['backup', 'twin'] })).toEqual([
      BACKUP,
      'ExternalIP 203.0.113.1',
      'Hostname a.example',
      'ExternalIP 203.0.113.2',
      'InternalIP 10.0.0.9',
    ]);
  });

  it('come from Nova alone in a cloud without Neutron', async () => {
    const { cloud, addressesOf } = await onTwoNetworks();
    cloud.settings.withoutServices = ['network'];
    expect(await addressesOf('a')).toEqual([BACKUP, K8S, K8S6]);
  });
});

describe('the ports that a pass over the routes reads', () => {
  async function beside() {
    const { cloud, provider, nodeOf } = await simulated();
    const [a, b] = ['a', 'b'].map((name) => nodeOf(cloud.addServer(name)));
    const { instances, routes } = await provider();
    return {
      cloud,
      lookUp: async (node: 'a' | 'b') => outcomes(await instances!.lookUp([{ a, b }[node]!])),
      route: () => routes!.sync({ clusterCIDRs: ['10.244.0.0/16'], nodes: [a!] }),
      portLists: () => cloud.requests().filter(({ target }) => target.includes('/ports')).length,
    };
  }

  it('serve a lookup that is under way, if they hold its servers, and never a later one', async () => {
    const { lookUp, route, portLists } = await beside();
    await Promise.all([lookUp('a'), route()]);
    expect(portLists()).toBe(1);
    await lookUp('a');
    expect(portLists()).toBe(2);
    await Promise.all([lookUp('b'), route()]);
    expect(portLists()).toBe(4);
  });

  it('are read by the lookup itself if that pass fails', async () => {
    const { cloud, lookUp, route, portLists } = await beside();
    cloud.inject({ path: '/routers', reply: { status: 403 } });
    const [found] = await Promise.all([lookUp('a'), expect(route()).rejects.toThrow('403')]);
    expect([found, portLists()]).toEqual([['found'], 1]);
  });
});

describe('the cost', () => {
  it('of 1,000 nodes is under 20 calls, by name or by ID, however they are named', async () => {
    const { cloud, lookUp } = await setUp();
    cloud.addNetwork('big', ['10.8.0.0/16']);
    const servers = times(1000, (index) => cloud.addServer(`node-${index}`, { networks: ['big'] }));
    for (const nodes of [
      servers.map(({ name }) => identity(name)),
      servers.map(({ name, id }) => identity(`${name}.novalocal`, id)),
      servers.map(({ name, id }) => identity(`renamed-${name}`, id)),
    ]) {
      cloud.clearRequests();
      expect(await lookUp(nodes)).toMatchObject(servers.map(({ id }) => ({ instance: { id } })));
      expect(cloud.requests().length).toBeLessThan(20);
    }
  });

  it('of many new nodes is the pages of ports, unless most ports are of others', async () => {
    const { cloud, lookUp } = await setUp();
    cloud.addNetwork('big', ['10.8.0.0/16']);
    const boot = (name: string) => cloud.addServer(name, { networks: ['big'] });
    const servers = times(1100, (index) => boot(`node-${index}`));
    // Nova lags behind, so each address must come from a port.
    const listed = servers.map(({ id, name }) => ({ id, name, status: 'ACTIVE', addresses: {} }));
    cloud.inject({
      path: '/detail',
      times: Infinity,
      reply: { status: 200, body: { servers: listed } },
    });
    const expected = servers.map(({ id }) => ({
      instance: { id, addresses: [{ address: cloud.portsOf(id)[0]!.fixed_ips[0]!.ip_address }] },
    }));
    async function portLists(nodes: readonly NodeIdentity[]) {
      cloud.clearRequests();
      expect(await lookUp(nodes)).toMatchObject(expected);
      return cloud.requests().filter(({ service }) => service === 'neutron').length;
    }
    const fresh = servers.map(({ name }) => identity(name));
    const known = servers.map(({ name, id }) => identity(name, id));

    expect([await portLists(fresh), await portLists(known)]).toEqual([2, 11]);
    cloud.inject({ service: 'neutron', reply: { status: 200, body: { ports: [] } } });
    expect(await portLists(fresh)).toBe(12);
    times(2000, (index) => boot(`other-${index}`));
    expect([await portLists(fresh), await portLists(known)]).toEqual([12, 11]);
  });

  it.each([
    [93, [200, 200]],
    [38, [406, 200, 200]],
  ])("on Nova 2.%i has no call for Nova's version", async (novaMicroversion, statuses) => {
    const { cloud, provider } = await simulated({ novaMicroversion });
    const { id } = cloud.addServer('a');
    const seen: CloudRequest[] = [];
    const { instances } = await provider({}, { onRequest: (one) => seen.push(one) });
    await instances!.lookUp([identity('a', id)]);
    await instances!.lookUp([identity('a')]);
    const asked = seen.filter(({ operation }) => /^(server|version)_/.test(operation));
    expect(asked.map(({ status }) => status)).toEqual(statuses);
  });

  it('works on an old Nova whose refusal a gateway has reworded', async () => {
    const { cloud, lookUp } = await setUp();
    const { id } = cloud.addServer('a');
    cloud.inject({ path: '/servers', reply: { status: 406, body: { error: 'Not Acceptable' } } });
    expect(outcomes(await lookUp([identity('a', id)]))).toEqual(['found']);
  });

  it('of 4 nodes is two calls among 1,000 servers of others', async () => {
    const { cloud, lookUp } = await setUp({ novaPageSize: 10 });
    const nodes = times(4, (index) =>
      identity(`node-${index}`, cloud.addServer(`node-${index}`).id),
    );
    times(1000, (index) => cloud.addServer(`node-${index + 4}`, { networks: [] }));
    await lookUp(nodes);
    cloud.clearRequests();
    expect(outcomes(await lookUp(nodes))).toEqual(times(4, () => 'found'));
    expect(cloud.requests()).toHaveLength(2);
  });
});
