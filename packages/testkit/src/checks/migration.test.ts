import type { CniPlugin } from '@netloom/core';
import { expect, test } from 'vitest';
import { pluginUnderTest } from '../plugin-under-test.js';
import { toy } from '../testing/plugin.js';
import { checkCoexistence, checkLeftovers } from './migration.js';

function problems(own: Partial<CniPlugin>): string {
  const plugin = {
    ...toy({ traits: () => ({ cniConfigFile: '10-toy.conf' }) }),
    ...own,
  } as CniPlugin;
  const tested = pluginUnderTest(plugin, {});
  return [
    ...checkLeftovers(tested, plugin),
    ...(own.coexistence ? checkCoexistence(tested, plugin) : []),
  ].join('\n');
}

const leftovers = {
  links: ['toy*'],
  files: ['/etc/cni/net.d/10-toy.conf', '/opt/cni/bin/toy-*', '/var/lib/toy/*'],
};
const mounting = (path?: string) => [
  {
    target: { kind: 'DaemonSet' },
    merge: { spec: { template: { spec: { volumes: [{ name: 'a', hostPath: { path } }] } } } },
  },
];

test('passes a plugin that stages its config, or says why it cannot', () => {
  expect(problems({ leftovers, coexistence: { patches: (_, folder) => mounting(folder) } })).toBe(
    '',
  );
  const withSlash = { patches: () => mounting('/etc/cni/net.d/') };
  expect(problems({ leftovers, coexistence: withSlash })).toBe('');
  expect(problems({ leftovers, coexistence: { obstacles: () => ['It cannot.'] } })).toBe('');
});

test.each<[Partial<CniPlugin>, string]>([
  [{ leftovers: { ...leftovers, links: ['e*'] } }, '"e*" is too wide'],
  [{ leftovers: { files: ['/etc/cni/net.d/*'] } }, '"/etc/cni/net.d/*" is too wide'],
  [
    { leftovers: { files: ['/etc/cni/net.d/*.conflist'] } },
    '"/etc/cni/net.d/*.conflist" is too wide',
  ],
  [{ leftovers: { files: ['/etc/cni/net.d/10-*'] } }, '"/etc/cni/net.d/10-*" is too wide'],
  [{ leftovers: { files: ['/var/lib/*'] } }, '"/var/lib/*" is too wide'],
  [{ leftovers: { files: ['/var/*/toy'] } }, 'in its last part only'],
  [{ leftovers: {} }, 'lacks /etc/cni/net.d/10-toy.conf'],
  [{ leftovers, coexistence: {} }, 'no pod mounts'],
  [{ coexistence: { obstacles: () => ['It cannot.'] } }, 'no leftovers'],
])('finds fault with %j', (own, words) => expect(problems(own)).toContain(words));
