import { beforeAll, expect, test } from 'vitest';
import { createNetwork, createPort, listPorts } from '../test-cloud/actions.js';
import type { Link, Network, Port } from '../test-cloud/resources.js';
import type { TestCloud } from '../test-cloud/test-cloud.js';

interface Page {
  ports: Port[];
  ports_links?: Link[];
}

export const refusal = (status: number, type: string) => ({
  status,
  body: { NeutronError: { type } },
});

export function portsContract(cloud: TestCloud): void {
  const { neutron } = cloud.member;
  const found = async (query: string) => (await listPorts(cloud, query)).map(({ id }) => id).sort();
  const idsOf = (...ports: Port[]) => ports.map(({ id }) => id).sort();
  const pairs = (count: number) =>
    Array.from({ length: count }, (_, n) => ({ ip_address: `100.96.${n}.0/24` }));
  const put = (port: Port, fields: object, headers?: Record<string, string>) =>
    neutron.send<{ port: Port }>('PUT', `/v2.0/ports/${port.id}`, {
      body: { port: fields },
      headers,
    });
  let red: Network, first: Port, second: Port, sameAddress: Port;

  beforeAll(async () => {
    red = await createNetwork(cloud, 'contract-red', '10.7.0.0/24');
    const blue = await createNetwork(cloud, 'contract-blue', '10.7.0.0/24');
    first = await createPort(cloud, red.id, '10.7.0.15');
    second = await createPort(cloud, red.id, '10.7.0.16');
    sameAddress = await createPort(cloud, blue.id, '10.7.0.15');
  });

  test('lists its extensions', async () => {
    const { extensions } = await neutron.get<{ extensions: { alias: string }[] }>(
      '/v2.0/extensions',
    );
    expect(extensions.map(({ alias }) => alias)).toEqual(
      expect.arrayContaining([
        'allowed-address-pairs',
        'extraroute',
        'extraroute-atomic',
        'port-security',
        'revision-if-match',
      ]),
    );
  });

  test('finds one address on two networks, though never twice on one', async () => {
    const byAddress = 'fixed_ips=ip_address%3D10.7.0.15';
    expect(await found(byAddress)).toEqual(idsOf(first, sameAddress));
    expect(await found(`${byAddress}&network_id=${red.id}`)).toEqual([first.id]);
    const port = { network_id: red.id, fixed_ips: [{ ip_address: '10.7.0.15' }] };
    expect(await neutron.send('POST', '/v2.0/ports', { body: { port } })).toMatchObject(
      refusal(409, 'IpAddressAlreadyAllocated'),
    );
  });

  test('takes a repeated filter as alternatives', async () => {
    expect(await found(`id=${first.id}&id=${sameAddress.id}`)).toEqual(idsOf(first, sameAddress));
  });

  test("matches unbound ports by an empty `device_id`, and refuses a filter that it doesn't know", async () => {
    expect(await found(`network_id=${red.id}&device_id=`)).toEqual(idsOf(first, second));
    expect(await neutron.send('GET', '/v2.0/ports?colour=red')).toMatchObject(
      refusal(400, 'HTTPBadRequest'),
    );
  });

  test('gives only the `fields` asked for, and skips unknown ones', async () => {
    expect(
      await listPorts(cloud, `id=${first.id}&fields=status&fields=fixed_ips&fields=trunk_details`),
    ).toEqual([
      { status: 'DOWN', fixed_ips: [{ subnet_id: red.subnets[0], ip_address: '10.7.0.15' }] },
    ]);
  });

  test('pages by ID, and ends with a link to the previous page alone', async () => {
    const pages = [await neutron.get<Page>(`/v2.0/ports?network_id=${red.id}&limit=1`)];
    for (let next; (next = pages.at(-1)!.ports_links?.find(({ rel }) => rel === 'next'));) {
      pages.push(await neutron.get<Page>(next.href));
    }
    expect(pages.map(({ ports }) => idsOf(...ports))).toEqual([
      ...idsOf(first, second).map((id) => [id]),
      [],
    ]);
    expect(pages.at(-1)!.ports_links).toMatchObject([{ rel: 'previous' }]);
  });

  test("lists one project's ports alone, even to an administrator", async () => {
    const of = async (project: string) => {
      const query = `network_id=${red.id}&project_id=${project}&limit=1000`;
      return idsOf(...(await cloud.admin.neutron.get<Page>(`/v2.0/ports?${query}`)).ports);
    };
    expect(await of(cloud.ids.project_id)).toEqual(idsOf(first, second));
    expect(await of(cloud.ids.other_project_id)).toEqual([]);
  });

  test("hides a project's ports and networks from another, but not an external network", async () => {
    const other = cloud.other.neutron;
    expect(await other.get(`/v2.0/ports?network_id=${red.id}`)).toEqual({ ports: [] });
    expect(await other.send('GET', `/v2.0/ports/${first.id}`)).toMatchObject(
      refusal(404, 'PortNotFound'),
    );
    expect(await other.get('/v2.0/networks?fields=name')).toEqual({
      networks: [{ name: 'external' }],
    });
    expect(await other.get('/v2.0/subnets')).toEqual({ subnets: [] });
  });

  test("replaces the whole list of address pairs, and fills in the port's MAC address", async () => {
    await put(first, { allowed_address_pairs: pairs(2) });
    const { port } = (await put(first, { allowed_address_pairs: [{ ip_address: 'fd00:96::/64' }] }))
      .body;
    expect(port.allowed_address_pairs).toEqual([
      { ip_address: 'fd00:96::/64', mac_address: first.mac_address },
    ]);
  });

  test('takes 10 pairs at most, each once, and only with port security', async () => {
    expect((await put(first, { allowed_address_pairs: pairs(10) })).status).toBe(200);
    expect(await put(first, { allowed_address_pairs: pairs(11) })).toMatchObject(
      refusal(400, 'AllowedAddressPairExhausted'),
    );
    expect(await put(first, { allowed_address_pairs: [...pairs(1), ...pairs(1)] })).toMatchObject(
      refusal(400, 'DuplicateAddressPairInRequest'),
    );
    await put(sameAddress, { port_security_enabled: false, security_groups: [] });
    expect(await put(sameAddress, { allowed_address_pairs: pairs(1) })).toMatchObject(
      refusal(409, 'AddressPairAndPortSecurityRequired'),
    );
  });

  test('refuses a change of pairs under a stale `If-Match`', async () => {
    const headers = { 'if-match': `revision_number=${second.revision_number}` };
    const { port } = (await put(second, { allowed_address_pairs: pairs(1) }, headers)).body;
    expect(port.revision_number).toBeGreaterThan(second.revision_number);
    expect(await put(second, { allowed_address_pairs: pairs(2) }, headers)).toMatchObject(
      refusal(412, 'RevisionNumberConstraintFailed'),
    );
    expect((await listPorts(cloud, `id=${second.id}`))[0]!.allowed_address_pairs).toHaveLength(1);
  });
}
