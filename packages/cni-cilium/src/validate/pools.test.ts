import { expect, test } from 'vitest';
import { guards } from '../guards/index.js';
import type { CiliumPoolOptions } from '../index.js';
import { inspect } from '../inspect.js';
import { diagnose, IPV6, read, render, settingsOf, WIREGUARD } from '../testing/cluster.js';

const POOL = { ipam: 'cluster-pool' } as const;
const pools = (...ranges: string[]): CiliumPoolOptions => ({
  ...POOL,
  clusterPoolIPv4PodCIDRList: ranges,
});
const IPV6_PODS = { ...IPV6, podCIDR: 'fd00:10::/56' };

test('the pool is the pod range, unless ranges are listed', () => {
  expect(settingsOf(render(POOL))).toMatchObject({
    ipam: 'cluster-pool',
    'cluster-pool-ipv4-cidr': '100.96.0.0/11',
    'cluster-pool-ipv4-mask-size': '24',
  });
  expect(settingsOf(render(POOL, IPV6_PODS))).toMatchObject({
    'cluster-pool-ipv6-cidr': 'fd00:10::/56',
    'cluster-pool-ipv6-mask-size': '72',
  });
  expect(inspect(render(pools('10.1.0.0/16', '10.2.0.0/16')))).toMatchObject({
    podCIDRs: ['10.1.0.0/16', '10.2.0.0/16'],
    usesNodeRanges: false,
  });
});

test('the traits follow the options', () => {
  const options = { ...POOL, mtu: 1450, tunnelPort: 4789 };
  expect(diagnose(options)).toEqual([]);
  expect(read(options).traits).toMatchObject({
    podMtu: 1400,
    mtuOption: 'mtu',
    usesNodeRanges: false,
    ports: [{ port: 4240 }, { protocol: 'udp', port: 4789 }],
  });
});

test('a pool may gain a range, but neither lose nor widen one', () => {
  const codesOf = (live: CiliumPoolOptions, next: CiliumPoolOptions) =>
    guards(render(live), render(next)).map(({ code }) => code);
  const [one, two] = [pools('10.2.0.0/16'), pools('10.1.0.0/16', '10.2.0.0/16')];
  expect(codesOf(one, two)).toEqual([]);
  expect(codesOf(two, one)).toEqual(['cilium-pool-changed']);
  expect(codesOf(one, pools('10.2.0.0/15'))).toEqual(['cilium-pool-changed']);
  expect(codesOf({}, POOL)).toEqual(['cilium-ipam-changed']);
});

test.each<[string, object, object?]>([
  ['no IPv6 pool', POOL, IPV6],
  ['no IPv4 pool', { extraConfig: POOL }],
  ['while IPv6 is off', { ...POOL, extraConfig: { 'cluster-pool-ipv6-cidr': 'fd00::/104' } }],
  ['not an IPv4 range', { ...POOL, extraConfig: { 'cluster-pool-ipv4-cidr': '10.0.0.0' } }],
  ['Expected an IPv4 range', pools('fd00::/104')],
  ['overlaps another', pools('10.0.0.0/8', '10.1.0.0/16')],
  ['which Services use', pools('100.64.0.0/16')],
  ['which nodes use', pools('10.0.0.0/8'), { networkCIDR: '10.0.0.0/16' }],
  ['would be masqueraded', { ...pools('10.1.0.0/16'), tunnel: 'disabled' }],
  ["smaller than one node's range", pools('10.0.0.0/25')],
  ['addresses it needs itself', { ...POOL, clusterPoolIPv4MaskSize: 30 }],
  ['more than 2^16', { ...POOL, clusterPoolIPv6MaskSize: 120 }, IPV6_PODS],
  ['less than 576', { mtu: 625 }],
  ['less than 1280', { mtu: 1279 }, IPV6],
  ['this value of mtu', { extraConfig: { mtu: '-1' } }],
  ['which WireGuard has', { ...WIREGUARD, tunnelPort: 51871 }],
])('refuses: %s', (message, options, spec) => {
  expect(diagnose(options, spec).filter(({ severity }) => severity === 'error')).toMatchObject([
    { message: expect.stringContaining(message) },
  ]);
});

test.each([
  { clusterPoolIPv4MaskSize: 25 },
  { ...POOL, clusterPoolIPv6MaskSize: 120 },
  { tunnel: 'disabled', tunnelPort: 4789 },
])('%j has no effect', (options) => {
  expect(diagnose(options)).toMatchObject([{ code: 'cilium-option-idle' }]);
});
