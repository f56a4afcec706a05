import { BlockList } from 'node:net';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  cidrContains,
  cidrsOverlap,
  contains,
  formatAddress,
  formatCidr,
  ipFamily,
  networkOf,
  overlaps,
  parseCidr,
  sizeOf,
  subnetOf,
} from './cidr.js';
import type { Cidr } from './cidr.js';

const ofFamily = (family: 4 | 6, bits: number): fc.Arbitrary<Cidr> =>
  fc.record({
    family: fc.constant(family),
    address: fc.bigInt(0n, 2n ** BigInt(bits) - 1n),
    prefix: fc.integer({ min: 0, max: bits }),
  });
const anyCidr = fc.oneof(ofFamily(4, 32), ofFamily(6, 128));
const seeded = { seed: 3, numRuns: 500 };

test('formatting and parsing are inverse', () => {
  fc.assert(
    fc.property(anyCidr, (cidr) => void expect(parseCidr(formatCidr(cidr))).toEqual(cidr)),
    seeded,
  );
});

test("containment agrees with Node's BlockList around the edges of a range", () => {
  fc.assert(
    fc.property(anyCidr, (cidr) => {
      const type = cidr.family === 4 ? 'ipv4' : 'ipv6';
      const list = new BlockList();
      list.addSubnet(formatAddress(cidr), cidr.prefix, type);
      for (const offset of [-1n, 0n, sizeOf(cidr) - 1n, sizeOf(cidr)]) {
        const address = formatAddress(networkOf(cidr), offset);
        expect(cidrContains(formatCidr(cidr), address)).toBe(list.check(address, type));
      }
    }),
    seeded,
  );
});

test('two halves fill their range and do not overlap', () => {
  fc.assert(
    fc.property(anyCidr, (cidr) => {
      const [lower, upper] = [subnetOf(cidr, 1, 0), subnetOf(cidr, 1, 1)];
      if (!lower || !upper) return void expect(sizeOf(cidr)).toBe(1n);
      expect([contains(cidr, lower), contains(cidr, upper), overlaps(upper, cidr)]).not.toContain(
        false,
      );
      expect([overlaps(lower, upper), contains(lower, cidr)]).not.toContain(true);
      expect(sizeOf(lower) + sizeOf(upper)).toBe(sizeOf(cidr));
    }),
    seeded,
  );
});

test.each([
  ['10.0.0.0/8', '10.1.0.0/16', true],
  ['10.0.0.0/8', '10.255.255.255', true],
  ['10.0.0.0/9', '10.128.0.0/9', false],
  ['::/0', '10.0.0.0/8', false],
  ['10.0.0.0/33', '10.0.0.0/8', false],
])('whether %s and %s overlap is %s, in either order', (one, other, expected) => {
  expect([cidrsOverlap(one, other), cidrsOverlap(other, one)]).toEqual([expected, expected]);
});

test('families never contain each other', () => {
  expect(cidrContains('::/0', '10.0.0.0/8')).toBe(false);
  expect(cidrContains('0.0.0.0/0', '::1')).toBe(false);
  expect(['10.0.0.1', '10.0.0.0/8', 'fd00::/8', '::ffff:1.2.3.4'].map(ipFamily)).toEqual([
    4, 4, 6, 6,
  ]);
});

test.each([
  '',
  '7',
  '10.1/16',
  '010.0.0.0/8',
  '0xa.0.0.0',
  '10.0.0.0/33',
  '10.0.0.0/08',
  'fe80::1%eth0',
  '::/129',
  'a.b',
])('%j is not an address or a range', (text) => {
  expect(ipFamily(text)).toBeUndefined();
  expect(cidrContains('0.0.0.0/0', text)).toBe(false);
});
