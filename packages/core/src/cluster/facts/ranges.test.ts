import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cidrContains, cidrsOverlap, formatCidr, networkOf } from '../../base/cidr.js';
import { codes, read, refusal, withSpec } from '../../testing/clusters.js';

const anyRange = fc
  .record({ address: fc.bigInt(0n, 2n ** 32n - 1n), prefix: fc.integer({ min: 4, max: 28 }) })
  .map((range) => formatCidr(networkOf({ family: 4, ...range })));

test.each([
  ['', '100.64.0.0/10', ['100.96.0.0/11'], ['100.64.0.0/13']],
  ['nonMasqueradeCIDR: 10.0.0.0/16', '10.0.0.0/16', ['10.0.128.0/17'], ['100.64.0.0/13']],
  ['nonMasqueradeCIDR: ::/0', '::/0', [], ['fd00:5e4f:ce::/108']],
  ['podCIDR: ""', '100.64.0.0/10', ['100.96.0.0/11'], ['100.64.0.0/13']],
  ['podCIDR: 100.100.0.0/16', '100.64.0.0/10', ['100.100.0.0/16'], ['100.64.0.0/13']],
  ['podCIDR: FD00:0::/56', '::/0', ['fd00::/56'], ['fd00:5e4f:ce::/108']],
  [
    'podCIDR: fd00::/56, 10.244.0.0/16\nserviceClusterIPRange: 10.96.0.0/12,fd01::/108',
    '10.244.0.0/16',
    ['fd00::/56', '10.244.0.0/16'],
    ['10.96.0.0/12', 'fd01::/108'],
  ],
])('%j gives its ranges', (spec, nonMasqueradeCIDR, podCIDRs, serviceCIDRs) => {
  const ipv6Only = nonMasqueradeCIDR === '::/0';
  expect(read(withSpec(spec))).toMatchObject({
    nonMasqueradeCIDR,
    podCIDRs,
    serviceCIDRs,
    ipv6Only,
    warnings: [],
  });
});

test('each defaulted range is listed with its origin', () => {
  expect(
    read(withSpec('networking: {nonMasqueradeCIDR: 10.0.0.0/16}', 'v1alpha3')).defaults,
  ).toEqual([
    {
      field: 'spec.networking.podCIDR',
      value: '10.0.128.0/17',
      origin: 'the upper half of nonMasqueradeCIDR',
    },
    {
      field: 'spec.networking.serviceClusterIPRange',
      value: '100.64.0.0/13',
      origin: "kOps' default since 1.28; an older kOps gave this cluster 10.0.0.0/19",
    },
  ]);
  expect(
    read(withSpec('podCIDR: 10.244.0.0/16\nserviceClusterIPRange: 10.96.0.0/12')).defaults,
  ).toEqual([{ field: 'spec.nonMasqueradeCIDR', value: '10.244.0.0/16', origin: 'the pod range' }]);
});

test('a default never rules out stated ranges, and always holds the pods', () => {
  fc.assert(
    fc.property(anyRange, anyRange, (pods, services) => {
      const cluster = read(withSpec(`podCIDR: ${pods}\nserviceClusterIPRange: ${services}`));
      expect(cluster).toMatchObject({ podCIDRs: [pods], serviceCIDRs: [services] });
      expect(cidrContains(cluster.nonMasqueradeCIDR, pods)).toBe(true);
    }),
    { seed: 6 },
  );
});

test('pods are refused exactly when they overlap the node network', () => {
  fc.assert(
    fc.property(anyRange, anyRange, (pods, nodes) => {
      const file = withSpec(`podCIDR: ${pods}\nnetworkCIDR: ${nodes}`);
      if (cidrsOverlap(pods, nodes)) {
        expect(codes(refusal(file))).toContain('pods-overlap-nodes');
      } else expect(read(file).podCIDRs).toEqual([pods]);
    }),
    { seed: 7, numRuns: 300 },
  );
});

test.each([
  ['networkCIDR: 10.44.76.0/23', 'spec.networkCIDR'],
  ['additionalNetworkCIDRs: [192.168.0.0/16, 10.44.76.0/23]', 'spec.additionalNetworkCIDRs[1]'],
  ['subnets: [{cidr: 10.44.76.0/23, ipv6CIDR: /64#1}]', 'spec.subnets[0].cidr'],
])('pods that overlap %s are refused, naming both fields', (nodes, field) => {
  expect(refusal(withSpec(`podCIDR: 10.32.0.0/12\n${nodes}`))).toMatchObject([
    { message: `spec.podCIDR (10.32.0.0/12) overlaps ${field} (10.44.76.0/23).` },
  ]);
});

test('a clash with a derived range points at the stated field', () => {
  expect(refusal(withSpec('networkCIDR: 100.100.0.0/16'))).toMatchObject([
    { field: 'spec.networkCIDR', message: expect.stringContaining('upper half') },
  ]);
});

test.each([
  ['podCIDR: 100.64.0.0/10', 'pods-overlap-services'],
  [
    'podCIDR: 10.1.0.0/16\nkubeControllerManager: {clusterCIDR: 10.2.0.0/16}',
    'pod-range-overridden',
  ],
  ['nonMasqueradeCIDR: 10.0.0.0/8\nnetworkCIDR: 10.0.0.0/16', 'non-masquerade-overlaps-nodes'],
  ['serviceClusterIPRange: 10.0.9.0/24\nnetworkCIDR: 10.0.0.0/16', 'services-overlap-nodes'],
])('%j only warns', (spec, code) => {
  expect(codes(read(withSpec(spec)).warnings)).toEqual([code]);
});

test("the controller manager's range wins", () => {
  const spec = 'podCIDR: 10.1.0.0/16\nkubeControllerManager: {clusterCIDR: 10.2.0.0/16}';
  expect(read(withSpec(spec)).podCIDRs).toEqual(['10.2.0.0/16']);
});

test.each([
  ['podCIDR: 10.0.0.0', 'invalid-cidr'],
  ['podCIDR: 10.0.0.0/33\nnetworkCIDR: 100.100.0.0/16', 'invalid-cidr'],
  ['podCIDR: 10.0.0.0/16,10.1.0.0/16', 'invalid-cidr'],
  ['podCIDR: 10.0.0.0/16,', 'invalid-cidr'],
  ['nonMasqueradeCIDR: fd00::/8', 'invalid-cidr'],
  ['nonMasqueradeCIDR: 10.0.0.1/32', 'range-too-small'],
  ['serviceClusterIPRange: 10.0.0.0/29', 'range-too-small'],
  ['nonMasqueradeCIDR: 100.64.0.0/10\npodCIDR: 10.0.0.0/16', 'pods-outside-non-masquerade'],
  ['nonMasqueradeCIDR: ::/0\npodCIDR: 10.0.0.0/16', 'pods-outside-non-masquerade'],
  ['serviceClusterIPRange: 10.0.9.0/24\nsubnets: [{cidr: 10.0.0.0/16}]', 'services-overlap-nodes'],
  ['podCIDR: 10.0.0.0/16\nnetworking: {podCIDR: 10.1.0.0/16}', 'conflicting-fields'],
])('%j is refused', (spec, code) => {
  expect(codes(refusal(withSpec(spec)))).toEqual([code]);
});

test('host bits get the corrected range', () => {
  expect(refusal(withSpec('podCIDR: 10.244.3.0/16'))[0]?.hint).toBe('Did you mean 10.244.0.0/16?');
});

test.each([
  ['v1alpha2', 'networking: {podCIDR: 10.1.0.0/16}', 'Move it to spec.podCIDR.'],
  ['v1alpha3', 'podCIDR: 10.1.0.0/16', 'Move it to spec.networking.podCIDR.'],
])("a %s file is read in the other version's place too, with a warning", (version, spec, hint) => {
  expect(read(withSpec(spec, version))).toMatchObject({
    podCIDRs: ['10.1.0.0/16'],
    warnings: [{ hint }],
  });
});
