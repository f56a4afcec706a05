import ipaddr from 'ipaddr.js';

export type Family = 4 | 6;

/** An address with a prefix length. `address` may have host bits set. */
export interface Cidr {
  readonly family: Family;
  readonly address: bigint;
  readonly prefix: number;
}

const BITS = { 4: 32, 6: 128 } as const;

/** Whether every address of `inner`, a range or one address, is in `outer`. False if either is malformed. */
export function cidrContains(outer: string, inner: string): boolean {
  const [a, b] = [parseCidr(outer), parseCidr(inner) ?? parseAddress(inner)];
  return a !== undefined && b !== undefined && contains(a, b);
}

/** Whether two ranges, or a range and one address, share an address. False if either is malformed. */
export function cidrsOverlap(one: string, other: string): boolean {
  return cidrContains(one, other) || cidrContains(other, one);
}

/** Undefined for text that is neither an address nor a range. */
export function ipFamily(addressOrCidr: string): 4 | 6 | undefined {
  return (parseCidr(addressOrCidr) ?? parseAddress(addressOrCidr))?.family;
}

export function parseCidr(text: string): Cidr | undefined {
  const [, host = '', length] = /^([^/]+)\/(0|[1-9]\d{0,2})$/.exec(text) ?? [];
  const parsed = parseAddress(host);
  const prefix = Number(length);
  return parsed && prefix <= parsed.prefix ? { ...parsed, prefix } : undefined;
}

// ipaddr.js also takes `10.1`, octal parts and zones, which Kubernetes does not.
function parseAddress(text: string): Cidr | undefined {
  const tail = text.slice(text.lastIndexOf(':') + 1);
  if (tail.includes('.') && !ipaddr.IPv4.isValidFourPartDecimal(tail)) return undefined;
  if (!/[.:]/.test(text) || text.includes('%') || !ipaddr.isValid(text)) return undefined;
  const family = text.includes(':') ? 6 : 4;
  const bytes = ipaddr.parse(text).toByteArray();
  const address = bytes.reduce((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
  return { family, address, prefix: BITS[family] };
}

/**
 * An address as Kubernetes reads one that is already stored: leading zeros are decimal,
 * and `::ffff:a.b.c.d` is the IPv4 address.
 */
export function parseKubernetesIp(text: string): Cidr | undefined {
  const plain = text.replace(/(?<![\da-f])0+(?=[\da-f])/gi, '');
  // ipaddr.js would take `::a.b.c.d` for a mapped address too.
  const ip = parseAddress(plain.replace(/^::(?=\d+\.)/, '0::'));
  if (ip?.family !== 6 || ip.address >> 32n !== 0xffffn) return ip;
  return { family: 4, address: ip.address & 0xffffffffn, prefix: BITS[4] };
}

export function formatAddress({ family, address }: Cidr, offset = 0n): string {
  const bytes = Array.from({ length: BITS[family] / 8 }, (_, index) =>
    Number(((address + offset) >> BigInt(8 * index)) & 0xffn),
  );
  return ipaddr.fromByteArray(bytes.reverse()).toString();
}

export function formatCidr(cidr: Cidr): string {
  return `${formatAddress(cidr)}/${cidr.prefix}`;
}

export function sizeOf({ family, prefix }: Cidr): bigint {
  return 1n << BigInt(BITS[family] - prefix);
}

/** The same range with its host bits cleared. */
export function networkOf(cidr: Cidr): Cidr {
  return { ...cidr, address: cidr.address - (cidr.address % sizeOf(cidr)) };
}

export function contains(outer: Cidr, inner: Cidr): boolean {
  const size = sizeOf(outer);
  return (
    outer.family === inner.family &&
    outer.prefix <= inner.prefix &&
    outer.address / size === inner.address / size
  );
}

export function overlaps(a: Cidr, b: Cidr): boolean {
  return contains(a, b) || contains(b, a);
}

/** Part `index` of a range cut into 2^`extraBits` parts. Undefined if the range is too small to cut. */
export function subnetOf(cidr: Cidr, extraBits: number, index: number): Cidr | undefined {
  const part = { ...networkOf(cidr), prefix: cidr.prefix + extraBits };
  if (part.prefix > BITS[cidr.family]) return undefined;
  return { ...part, address: part.address + BigInt(index) * sizeOf(part) };
}
