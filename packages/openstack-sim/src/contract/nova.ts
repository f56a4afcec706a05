import { randomUUID } from 'node:crypto';
import { beforeAll, expect, test } from 'vitest';
import type { Account } from '../test-cloud/account.js';
import {
  bootServer,
  deleteServer,
  getServer,
  listPorts,
  stopServer,
} from '../test-cloud/actions.js';
import type { Link, Server } from '../test-cloud/resources.js';
import type { TestCloud } from '../test-cloud/test-cloud.js';

interface Page {
  servers: Server[];
  servers_links?: Link[];
}

export function novaContract(cloud: TestCloud): void {
  const { ids, member, other } = cloud;
  const list = (query: string) => member.nova.get<Page>(`/servers/detail?${query}`);
  const names = async (query: string) => (await list(query)).servers.map(({ name }) => name).sort();
  const at = (version: string) => ({ 'openstack-api-version': `compute ${version}` });
  let dotted: Server, dashed: Server;

  beforeAll(async () => {
    [dotted, dashed] = await Promise.all([
      // Neutron gives out addresses at random, so any that a test names may be taken.
      bootServer(cloud, 'contract.a', { zone: 'zone-b', addresses: [] }),
      bootServer(cloud, 'Contract-a'),
    ]);
  });

  test('shows a server with its zone, project and addresses', async () => {
    expect(dotted).toMatchObject({
      tenant_id: ids.project_id,
      'OS-EXT-AZ:availability_zone': 'zone-b',
      accessIPv4: '',
      accessIPv6: '',
      metadata: {},
    });
    const ports = await listPorts(cloud, `device_id=${dotted.id}`);
    const [v4, v6] = ports[0]!.fixed_ips.map(({ ip_address }) => ip_address).sort();
    expect(dotted.addresses.cluster!.toSorted((a, b) => a.version - b.version)).toMatchObject([
      { version: 4, addr: v4, 'OS-EXT-IPS:type': 'fixed' },
      { version: 6, addr: v6, 'OS-EXT-IPS:type': 'fixed' },
    ]);
    expect(ports).toMatchObject([
      {
        status: 'ACTIVE',
        device_owner: 'compute:zone-b',
        mac_address: dotted.addresses.cluster![0]!['OS-EXT-IPS-MAC:mac_addr'],
      },
    ]);
  });

  test("gives a flavor's ID, or from microversion 2.47 its name alone", async () => {
    const { server } = await member.nova.get<{ server: Server }>(
      `/servers/${dotted.id}`,
      at('2.47'),
    );
    expect([server.flavor.id, server.flavor.original_name]).toEqual([undefined, 'm1.small']);
    expect([dotted.flavor.id, dotted.flavor.original_name]).toEqual([ids.flavor_id, undefined]);
    expect(await member.nova.get(`/flavors/${ids.flavor_id}`)).toMatchObject({
      flavor: { name: 'm1.small' },
    });
  });

  test('states its microversions, and refuses a later one with 406', async () => {
    expect(await member.nova.get('')).toMatchObject({
      version: { min_version: '2.1', version: '2.93' },
    });
    for (const path of ['/servers/detail', `/servers/${randomUUID()}`]) {
      expect(await member.nova.send('GET', path, { headers: at('2.200') })).toMatchObject({
        status: 406,
        body: { computeFault: { code: 406 } },
      });
    }
  });

  test('takes a name as a regular expression that ignores case and has no alternatives', async () => {
    expect(await names('name=ontract.a')).toEqual(['Contract-a', 'contract.a']);
    expect(await names(`name=${encodeURIComponent('^contract\\.a$')}`)).toEqual(['contract.a']);
    expect(await names(`name=${encodeURIComponent('^contract[.-]a[bc]?$')}`)).toHaveLength(2);
    expect(await names(`name=${encodeURIComponent('contract|none')}`)).toEqual([]);
    expect((await member.nova.send('GET', '/servers?name=(')).status).toBe(400);
  });

  test("ignores a member's filter by ID", async () => {
    expect(await names(`name=contract.a&uuid=${dotted.id}`)).toHaveLength(2);
  });

  test('links every full page to a next one, which keeps the filters', async () => {
    const follow = (page: Page) =>
      member.nova.get<Page>(page.servers_links!.find(({ rel }) => rel === 'next')!.href);
    const first = await list('name=contract.a&limit=1');
    const second = await follow(first);
    expect([...first.servers, ...second.servers].map(({ id }) => id).sort()).toEqual(
      [dotted.id, dashed.id].sort(),
    );
    expect(await follow(second)).toEqual({ servers: [] });
    expect((await member.nova.send('GET', `/servers?marker=${randomUUID()}`)).status).toBe(400);
  });

  test("answers for another project's server exactly as for a missing one", async () => {
    for (const id of [dotted.id, randomUUID()]) {
      expect(await other.nova.send('GET', `/servers/${id}`)).toMatchObject({
        status: 404,
        headers: { 'openstack-api-version': 'compute 2.1' },
        body: { itemNotFound: { code: 404, message: `Instance ${id} could not be found.` } },
      });
    }
    expect(await other.nova.get('/servers/detail?name=contract')).toEqual({ servers: [] });
  });

  test('answers a wrong path with a 404 that names no instance', async () => {
    expect(await member.nova.send('GET', `/wrong/servers/${dotted.id}`)).toMatchObject({
      status: 404,
      body: { code: '404 Not Found', message: expect.not.stringContaining(dotted.id) },
    });
  });

  test('keeps a stopped server, and its addresses, in the list', async () => {
    await stopServer(cloud, dashed.id);
    expect((await getServer(cloud, dashed.id)).addresses.cluster).toHaveLength(2);
    expect(await names('name=contract.a')).toHaveLength(2);
    expect(await names('name=contract.a&status=SHUTOFF')).toEqual(['Contract-a']);
  });

  test('deletes with a server the port that it made, and frees the one that it was given', async () => {
    const [made] = await listPorts(cloud, `device_id=${dashed.id}`);
    const [given] = await listPorts(cloud, `device_id=${dotted.id}`);
    await Promise.all([deleteServer(cloud, dashed.id), deleteServer(cloud, dotted.id)]);
    expect(await names('name=contract.a')).toEqual([]);
    expect(await listPorts(cloud, `id=${made!.id}&id=${given!.id}`)).toMatchObject([
      { id: given!.id, device_id: '' },
    ]);
    await member.neutron.delete(`/v2.0/ports/${given!.id}`);
  });

  test("shows a deleted server's history from microversion 2.21, to its own project alone", async () => {
    const history = (as: Account, version: string) =>
      as.nova.send('GET', `/servers/${dotted.id}/os-instance-actions`, { headers: at(version) });
    expect((await history(member, '2.21')).body).toMatchObject({
      instanceActions: [{ action: 'delete' }, { action: 'create' }],
    });
    expect((await history(member, '2.20')).status).toBe(404);
    expect((await history(other, '2.21')).status).toBe(404);
  });
}
