// `cloud check -f` against real Neutron, and its fixes in the real `openstack` client.
import { join } from 'node:path';
import { beforeAll, beforeEach, expect, it } from 'vitest';
import { command } from '../../testing/command.js';
import { bootServer, create, createNetwork, listPorts } from '../../testing/lab/openstack.js';
import { openstackLab, type SecurityGroup, type Server } from '../../testing/lab/openstack.js';
import { useCloudCheck } from '../testing/check-file.js';

const cloud = await openstackLab();
const { addNode, check } = useCloudCheck();
const clouds = `OS_CLIENT_CONFIG_FILE=${join(cloud.directory, 'clouds.yaml')}`;
// The client prefers variables to the file, so a sourced openrc would aim it at another cloud.
const shell = command('env', '-i', `PATH=${process.env.PATH}`, clouds, 'OS_CLOUD=lab', 'sh', '-ec');
let servers: Server[];
let ports: { id: string }[];

const setGroups = (...security_groups: string[]) =>
  Promise.all(
    ports.map(({ id }) =>
      cloud.member.neutron.put(`/v2.0/ports/${id}`, { port: { security_groups } }),
    ),
  );

beforeAll(async () => {
  const [{ id: networkId }, closed] = await Promise.all([
    createNetwork(cloud, 'check-file', '10.78.0.0/24'),
    create<SecurityGroup>(cloud, 'security_group', { name: "closed; it's $(so)" }),
  ]);
  servers = await Promise.all(
    ['check-a', 'check-b'].map((name) => bootServer(cloud, name, { networkId })),
  );
  ports = await listPorts(cloud, `network_id=${networkId}`);
  await setGroups(closed.id);
});
beforeEach(() => Promise.all([addNode('check-a', servers[0]!.id), addNode('check-b')]));

it("fails MTU 9000, and pods on the nodes' own subnet, on a network of MTU 1450", async () => {
  const spec = { podCIDR: '10.78.0.0/24', networking: { calico: { mtu: 9000 } } };
  const { code, having } = await check(cloud, spec);
  expect(code).toBe(1);
  expect(having('unchecked')).toEqual([]);
  expect(having('failed').filter(({ kind }) => kind !== 'firewall')).toMatchObject([
    { kind: 'mtu', remedy: 'Set spec.networking.calico.mtu to 1430 or less.' },
    { kind: 'ranges', remedy: 'Choose another podCIDR.' },
  ]);
});

it('passes closed security groups once the commands that it printed have run', async () => {
  const spec = { networking: { calico: { mtu: 1430 } } };
  const closed = await check(cloud, spec);
  expect(closed.having('failed').map(({ name }) => name)).toEqual([
    'TCP 179 over IPv4',
    'protocol 4 over IPv4',
  ]);
  await shell(closed.commands.join('\n'));
  expect(await check(cloud, spec)).toMatchObject({ code: 0, commands: [] });
});

it('passes pods in no tunnel, on ports with no group, once the commands have run', async () => {
  await setGroups();
  const spec = { networking: { kindnet: {} } };
  const closed = await check(cloud, spec);
  expect(closed.having('failed').map(({ kind }) => kind)).toEqual(['firewall', 'sources']);
  await shell(closed.commands.join('\n'));
  expect(await check(cloud, spec)).toMatchObject({ code: 0, commands: [] });
});
