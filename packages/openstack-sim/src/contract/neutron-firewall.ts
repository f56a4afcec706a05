import { expect, test } from 'vitest';
import { create, createNetwork, createRouter } from '../test-cloud/actions.js';
import { listNeutron } from '../test-cloud/balancers.js';
import type { AddressGroup, Port, SecurityGroup } from '../test-cloud/resources.js';
import type { TestCloud } from '../test-cloud/test-cloud.js';

export function firewallContract(cloud: TestCloud): void {
  const { ids } = cloud;
  const { neutron } = cloud.member;
  const group = (fields: object) => create<SecurityGroup>(cloud, 'security_group', fields);

  test('lists groups with their rules, each protocol as it was given, and address groups', async () => {
    const addresses = ['192.0.2.0/25', '2001:db8::/64'];
    const remote = await create<AddressGroup>(cloud, 'address_group', { name: 'some', addresses });
    const [first, second] = [await group({}), await group({ stateful: false })];
    const rule = { security_group_id: first.id, direction: 'ingress' };
    await create(cloud, 'security_group_rule', { ...rule, protocol: '4' });
    const named = { protocol: 'esp', remote_address_group_id: remote.id };
    await create(cloud, 'security_group_rule', { ...rule, ...named });

    const fields = 'fields=id&fields=stateful&fields=security_group_rules';
    const query = `security-groups?id=${first.id}&id=${second.id}&${fields}`;
    const listed = await listNeutron<SecurityGroup>(cloud, query);
    expect(listed.find(({ id }) => id === second.id)).toMatchObject({ stateful: false });
    expect(listed.find(({ id }) => id === first.id)).toMatchObject({
      stateful: true,
      security_group_rules: expect.arrayContaining([
        expect.objectContaining({ protocol: '4', remote_address_group_id: null }),
        expect.objectContaining(named),
      ]),
    });
    const found = await neutron.get<{ address_groups: AddressGroup[] }>(
      `/v2.0/address-groups?id=${remote.id}&fields=id&fields=addresses`,
    );
    expect(found.address_groups.map((one) => one.addresses.toSorted())).toEqual([addresses]);
    for (const { id } of [first, second]) await neutron.delete(`/v2.0/security-groups/${id}`);
  });

  test('lists the ports that are in any of several groups, and counts groups against the quota', async () => {
    const usage = async () => {
      type Details = { quota: Record<string, { limit: number; used: number; reserved: number }> };
      return (await neutron.get<Details>(`/v2.0/quotas/${ids.project_id}/details`)).quota;
    };
    // A project's first group brings the default one with it.
    const groups = [await group({})];
    const before = await usage();
    groups.push(await group({}));
    const ports: Port[] = [];
    for (const { id } of groups) {
      const fields = { network_id: ids.twin_network_id, security_groups: [id] };
      ports.push(await create<Port>(cloud, 'port', fields));
    }
    const query = groups.map(({ id }) => `security_groups=${id}`).join('&');
    expect(await listNeutron(cloud, `ports?${query}`)).toHaveLength(2);
    const { security_group, security_group_rule } = await usage();
    expect(security_group).toMatchObject({ limit: -1, reserved: expect.any(Number) });
    expect(security_group!.used - before.security_group!.used).toBe(1);
    expect(security_group_rule!.used - before.security_group_rule!.used).toBe(2);
    for (const { id } of ports) await neutron.delete(`/v2.0/ports/${id}`);
    for (const { id } of groups) await neutron.delete(`/v2.0/security-groups/${id}`);
  });

  test("finds a subnet's router by its interface, and shows a network's MTU", async () => {
    const network = await createNetwork(cloud, 'contract-routed', '10.77.0.0/24');
    const router = await createRouter(cloud, network);
    const owners = 'device_owner=network:router_interface&device_owner=other';
    expect(await listNeutron(cloud, `ports?${owners}`)).toContainEqual(
      expect.objectContaining({ device_id: router.id, network_id: network.id }),
    );
    expect(await listNeutron(cloud, `routers?id=${router.id}&fields=routes`)).toEqual([
      { routes: [] },
    ]);
    expect(await listNeutron(cloud, `networks?id=${network.id}&fields=mtu`)).toEqual([
      { mtu: 1450 },
    ]);
    expect(await listNeutron(cloud, `subnets?id=${network.subnets[0]}`)).toMatchObject([
      { host_routes: [] },
    ]);
  });
}
