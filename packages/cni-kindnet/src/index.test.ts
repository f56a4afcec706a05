import { buildNodeTasks, isCreateOnly, readContainer, valueAt } from '@netloom/core';
import type { KubeObject } from '@netloom/core';
import { fixturesFor, IPV6 } from '@netloom/testkit/testing';
import { describe, expect, test } from 'vitest';
import { guards } from './guards.js';
import { kindnet, type KindnetOptions } from './index.js';
import { inspect } from './inspect.js';
import { DAEMON, WORKLOAD } from './objects/names.js';

const { diagnose, read, registry, render } = fixturesFor(kindnet);
const FORMER_IMAGE = 'ghcr.io/aojea/kindnetd:v1.8.2';

function flagsOf(options: KindnetOptions, spec: Record<string, unknown> = {}): string {
  return readContainer(render(options, { spec }), WORKLOAD, DAEMON)!.commandLine.join(' ');
}

function withDaemon(fields: object): KubeObject[] {
  const objects = render();
  const daemon = valueAt(objects.at(-1), 'spec', 'template', 'spec', 'containers', DAEMON);
  Object.assign(daemon as object, fields);
  return objects;
}

describe('masquerading and NAT64', () => {
  const OWN = '100.96.0.0/11,100.64.0.0/13';
  const on = (ranges: string) => `--masquerading=true --no-masquerade-cidr=${ranges}`;

  test.each<[KindnetOptions, Record<string, unknown>, boolean, string]>([
    [{}, {}, false, on(OWN)],
    [{}, { cloudProvider: 'aws' }, false, on(`172.20.0.0/16,${OWN}`)],
    [{}, { cloudProvider: 'azure' }, false, on(`10.0.0.0/16,${OWN}`)],
    [{}, { cloudProvider: 'aws', networkID: 'vpc-1' }, false, on(OWN)],
    [{}, { networkCIDR: '10.9.0.0/16' }, false, on(`10.9.0.0/16,${OWN}`)],
    [{}, { networking: { networkCIDR: '10.9.0.0/16' } }, false, on(`10.9.0.0/16,${OWN}`)],
    [{}, { ...IPV6, cloudProvider: 'aws' }, false, '--masquerading=false'],
    [{}, { ...IPV6, cloudProvider: 'gce' }, true, '--masquerading=false'],
    [{ nat64: false }, IPV6, false, '--masquerading=false'],
    [{ masquerade: {} }, IPV6, false, '--masquerading=true'],
    [{ masquerade: { enabled: false } }, {}, false, '--masquerading=false'],
    [{ masquerade: { nonMasqueradeCIDRs: ['', ' 10.0.0.0/8'] } }, {}, false, on('10.0.0.0/8')],
  ])('%j in %j', (options, spec, nat64, masquerading) => {
    expect(flagsOf(options, spec).replace(/.* --nat64/, '--nat64')).toBe(
      `--nat64=${nat64} --fastpath-threshold=0 ${masquerading}`,
    );
  });
});

describe('policies', () => {
  test('networkPolicies: false reaches the daemon, whose own default is on', () => {
    expect(flagsOf({ networkPolicies: false })).toContain('--network-policy=false');
    expect(read({ networkPolicies: false }).traits?.enforcesNetworkPolicy).toBe(false);
    expect(read({}).traits?.enforcesNetworkPolicy).toBe(true);
  });

  test('an admin policy brings a flag, a permission and a create-only CRD', () => {
    const options = { baselineAdminNetworkPolicies: true };
    const objects = render(options);
    expect(flagsOf(options)).toContain('--admin-network-policy=true');
    expect(objects.filter(isCreateOnly).map(({ metadata }) => metadata.name)).toEqual([
      'baselineadminnetworkpolicies.policy.networking.k8s.io',
    ]);
    expect(objects.find(({ kind }) => kind === 'ClusterRole')?.rules).toContainEqual(
      expect.objectContaining({ resources: ['baselineadminnetworkpolicies'] }),
    );
  });

  test('one that is turned off brings nothing', () => {
    expect(render({ adminNetworkPolicies: false })).toEqual(render());
  });
});

test.each([
  [{}, {}, []],
  [{}, { podCIDR: '10.244.0.0/16,fd00:10::/56' }, []],
  [{ masquerade: { nonMasqueradeCIDRs: ['10.0.0.1/8', 'fd00::/8', ''] } }, {}, []],
  [{ masquerade: { nonMasqueradeCIDRs: ['10.0.0.1'] } }, {}, ['invalid-cidr']],
  [{ masquerade: { nonMasqueradeCIDRs: ['10.0.0.0/8,::/0'] } }, {}, ['invalid-cidr']],
  [{}, { cloudProvider: 'aws', networkID: 'vpc-1' }, ['kindnet-network-unknown']],
  [{ nat64: true }, {}, ['kindnet-nat64-unused']],
  [{ version: 'v1.8.2' }, {}, ['kindnet-version-former']],
  [{ adminNetworkPolicies: true }, {}, ['kindnet-admin-policy-unsupported']],
])('%j in %j gives %j', (options, spec, codes) => {
  expect(diagnose(options, spec).map(({ code }) => code)).toEqual(codes);
});

test.each([
  [{}, true],
  [{ networkPolicies: false }, true],
  [{ networkPolicies: false, dnsCaching: false }, false],
])('with %j, that a node loads the packet queue is %s', (options, loads) => {
  const tasks = buildNodeTasks(read(options), registry, { role: 'node', podCIDRs: [] });
  expect(JSON.stringify(tasks).includes('modprobe nfnetlink_queue')).toBe(loads);
});

test("inspect reads the version, but not the former image's, which is numbered apart", () => {
  expect(inspect(render())).toEqual({ version: 'v1.0.0' });
  expect(inspect(withDaemon({ image: FORMER_IMAGE }))).toEqual({});
  expect(inspect([])).toEqual({});
});

describe('guards', () => {
  const codes = (live: KubeObject[], next = render()) => guards(live, next).map(({ code }) => code);
  const ADMIN = ['--admin-network-policy=true'];

  test.each([
    ['cni-changed', withDaemon({ args: ['-disable-cni'] })],
    ['ipsec-changed', withDaemon({ args: ['--ipsec-overlay=true'] })],
    ['masquerade-changed', render({ masquerade: { enabled: false } })],
    ['masquerade-ranges-changed', render({ masquerade: {} })],
    ['nat64-removed', render({ nat64: true })],
    ['policy-changed', render({ networkPolicies: false })],
    ['admin-policy-changed', withDaemon({ image: FORMER_IMAGE, args: ADMIN })],
  ])('block with %s', (code, live) => expect(codes(live)).toEqual([`kindnet-${code}`]));

  test('block the flag at which kindnet exits, and pass its removal', () => {
    const crashing = render({ adminNetworkPolicies: true });
    expect(codes(render(), crashing)).toEqual(['kindnet-admin-policy-unsupported']);
    expect(codes(crashing)).toEqual([]);
  });

  test('pass a stated default, another order of ranges, and tuning', () => {
    const masquerade = { nonMasqueradeCIDRs: ['100.64.0.0/13', '100.96.0.0/11'] };
    const tuning = { dnsCaching: false, fastPathThreshold: 20, logLevel: 4 };
    expect(codes(render({ networkPolicies: true, masquerade, ...tuning }))).toEqual([]);
  });
});

test('an import reads flags that have one dash', () => {
  const objects = withDaemon({ command: ['/bin/kindnetd', '-v=4', '-network-policy=false'] });
  expect(kindnet.importSettings?.({ objects, resources: [], nodes: [] })?.options).toMatchObject({
    logLevel: '4',
    networkPolicies: 'false',
  });
});
