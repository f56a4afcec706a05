import { ipFamily } from '@netloom/core/cloud';
import ipaddr from 'ipaddr.js';

/** The first and last address of a range. IPv6 lies above all of IPv4, so the two never meet. */
export type Span = readonly [first: bigint, last: bigint];

const IPV6_OFFSET = 1n << 33n;

/** Host bits are ignored, as Neutron ignores them. Text that is no address or range gives none. */
export function spansOf(ranges: readonly string[]): Span[] {
  return ranges.flatMap((range): Span[] => {
    const family = ipFamily(range);
    if (!family) return [];
    const bits = family === 4 ? 32 : 128;
    const [address = '', prefix = bits] = range.split('/');
    const bytes = ipaddr.parse(address).toByteArray();
    const value = bytes.reduce((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
    const size = 1n << BigInt(bits - Number(prefix));
    const first = value - (value % size) + (family === 6 ? IPV6_OFFSET : 0n);
    return [[first, first + size - 1n]];
  });
}

/** Tells whether these spans, together, hold every address of another. */
export function coverOf(spans: readonly Span[]): (span: Span) => boolean {
  const merged: [bigint, bigint][] = [];
  for (const [first, last] of spans.toSorted(([a], [b]) => Number(a > b) - Number(a < b))) {
    const previous = merged.at(-1);
    if (!previous || first > previous[1] + 1n) merged.push([first, last]);
    else if (last > previous[1]) previous[1] = last;
  }
  return ([first, last]) => merged.some(([from, to]) => from <= first && last <= to);
}
