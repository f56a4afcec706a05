import type { Leftovers } from '@netloom/core';
import { expect, test } from 'vitest';
import { testMachine } from '../testing/machine.js';
import { clean, planCleaning } from './clean.js';
import { iptablesRemovals } from './iptables.js';

const DECLARED: Leftovers = {
  links: ['mesh', 'mesh-*'],
  podLinks: ['pod*'],
  daemons: ['meshd'],
  chains: ['MESH', 'MESH-*'],
  rules: ['FORWARD -o mesh *'],
  ipsets: ['mesh-*'],
  routes: [{ protocol: '80' }, { protocol: 'bird', device: 'tunl0' }],
  files: ['/var/lib/mesh/*.db', '/var/lib/mesh', '/opt/cni/bin/mesh'],
};

const link = (ifname: string, kind: string, master?: string) => ({
  ifname,
  master,
  linkinfo: { info_kind: kind },
});

/** `printed` is what each program prints. Any other is missing. */
function machineWith(printed: Record<string, unknown>, files = {}) {
  const all: Record<string, unknown> = {
    'ip -json -details link show': [],
    'ip -4 -json route': [],
    'ip -6 -json route': [],
    'iptables-save': '',
    'ip6tables-save': '',
    ...printed,
  };
  return testMachine('direct', files, {
    async read(command) {
      const text = all[command.join(' ')];
      return typeof text === 'object' ? JSON.stringify(text) : (text as string | undefined);
    },
  });
}

test('removes the jumps to its chains and its own rules, and no other', () => {
  const saved = String.raw`*filter
:FORWARD ACCEPT [0:0]
:MESH-A - [0:0]
:MESHY - [0:0]
-A FORWARD -m comment --comment "say \"-j MESH\"" -j MESHY
-A FORWARD -m comment --comment "it\'s $(ours)" -g MESH-A
-A FORWARD -o mesh -j DROP
-A FORWARD -o mesh0 -j DROP
-A MESH-A -j MESHY
COMMIT`;
  const commands = iptablesRemovals('iptables', saved, DECLARED).map(({ first, command }) => [
    first?.slice(4),
    command?.slice(4),
  ]);
  expect(commands).toEqual([
    [['-D', 'FORWARD', '-m', 'comment', '--comment', "it's $(ours)", '-g', 'MESH-A'], undefined],
    [['-D', 'FORWARD', '-o', 'mesh', '-j', 'DROP'], undefined],
    [
      ['-F', 'MESH-A'],
      ['-X', 'MESH-A'],
    ],
  ]);
});

test('finds exactly what is declared, and says what it could not look for', async () => {
  const { machine } = machineWith({
    'ip -json -details link show': [
      link('mesh', 'bridge'),
      link('mesh-a', 'veth', 'mesh'),
      link('meshy', 'veth'),
      link('podbr', 'bridge'),
    ],
    'ip -4 -json route': [
      { type: 'blackhole', dst: '10.1.0.0/26', protocol: '80' },
      { dst: '10.2.0.0/26', protocol: 'bird', dev: 'eth0' },
    ],
  });
  const { leftovers, warnings } = await planCleaning(machine, DECLARED);
  expect(leftovers.map(({ subject }) => subject)).toEqual([
    'blackhole 10.1.0.0/26 proto 80',
    'mesh',
    'mesh-a',
  ]);
  expect(warnings).toMatchObject([
    { code: 'leftovers-unchecked', message: expect.stringContaining('ipset') },
  ]);
});

test('removes nothing if there is more than the approved plan showed', async () => {
  const links = [link('mesh', 'bridge')];
  const box = machineWith({ 'ip -json -details link show': links });
  const approved = await planCleaning(box.machine, DECLARED);
  links.push(link('mesh-a', 'veth', 'mesh'));
  await expect(clean(box.machine, DECLARED, undefined, approved)).rejects.toThrow(
    'The link mesh-a has appeared',
  );
  expect(box.commands).toEqual([]);
});

test("deletes a route on its own device, and not another's to the same place", async () => {
  const theirs = { dst: '10.2.0.0/26', protocol: 'bird', dev: 'eth0' };
  const printed = [theirs, { ...theirs, dev: 'tunl0', metric: 100 }];
  const box = machineWith({ 'ip -4 -json route': printed });
  box.answer = () => void printed.pop();
  await clean(box.machine, DECLARED);
  expect(box.commands).toEqual(['ip -4 route delete unicast 10.2.0.0/26 proto bird dev tunl0']);
});

test('warns if the routes cannot be listed', async () => {
  const { machine } = machineWith({ 'ip -4 -json route': undefined });
  expect((await planCleaning(machine, { routes: DECLARED.routes })).warnings).toMatchObject([
    { code: 'leftovers-unchecked', message: expect.stringContaining('IPv4 routes') },
  ]);
});

test.each([
  ['a pod on its bridge', [link('mesh', 'bridge'), link('veth1', 'veth', 'mesh')], {}],
  ["a pod's own link", [link('pod1', 'veth')], {}],
  ['its daemon', [], { '/proc/7/comm': 'meshd\n' }],
])('removes nothing while there is %s', async (_, links, files) => {
  const box = machineWith(
    { 'ip -json -details link show': links },
    { ...files, '/opt/cni/bin/mesh': '' },
  );
  await expect(clean(box.machine, DECLARED)).rejects.toMatchObject({ code: 'provider-in-use' });
  expect([box.commands, box.has('/opt/cni/bin/mesh')]).toEqual([[], true]);
});

test('removes nothing if the links cannot be read, and fails if one stays', async () => {
  const blind = machineWith(
    { 'ip -json -details link show': undefined },
    { '/opt/cni/bin/mesh': '' },
  );
  await expect(clean(blind.machine, DECLARED)).rejects.toThrow('Cannot list');
  expect(blind.has('/opt/cni/bin/mesh')).toBe(true);

  const stuck = machineWith({ 'ip -json -details link show': [link('mesh', 'bridge')] });
  stuck.answer = () => ({ ok: false, output: 'Operation not supported' });
  await expect(clean(stuck.machine, DECLARED)).rejects.toThrow(
    'the link mesh: Operation not supported',
  );
});

test("keeps a folder that holds another's file, and what a link leads to", async () => {
  const box = testMachine('offline', {
    '/var/lib/mesh/a.db': '',
    '/var/lib/mesh/notes': '',
    '/srv/data': '',
  });
  box.link('/opt/cni/bin/mesh', '/srv/data');
  await clean(box.machine, DECLARED);
  expect(Object.keys(box.files()).sort()).toEqual(['/srv/data', '/var/lib/mesh/notes']);
});

test('removes no file under a root that shows the daemon running', async () => {
  const files = { '/proc/7/comm': 'meshd\n', '/opt/cni/bin/mesh': '' };
  const box = testMachine('offline', files);
  await expect(clean(box.machine, DECLARED)).rejects.toMatchObject({ code: 'provider-in-use' });
  expect(box.has('/opt/cni/bin/mesh')).toBe(true);
});

test.each([
  ['host-local', true],
  ['other-ipam', false],
])('beside a network of the same name with %s, keeps the leases: %s', async (type, isKept) => {
  const lease = '/var/lib/cni/networks/pods/10.0.0.2';
  const config = JSON.stringify({ name: 'pods', ipam: { type } });
  const box = testMachine('offline', { [lease]: '', '/etc/cni/net.d/10-next.conf': config });
  await clean(box.machine, { files: ['/var/lib/cni/networks/pods/*'] });
  expect(box.has(lease)).toBe(isKept);
});
