import { groupBy, unique } from '../model/collections.js';

export interface Path {
  readonly from: string;
  readonly to: string;
  readonly ok: boolean;
}

/** A set of paths that one fault would break, from the widest to the narrowest. */
export type Place =
  | { readonly shape: 'all' | 'across-nodes' | 'within-nodes' | 'scattered' }
  | { readonly shape: 'node' | 'from-node' | 'to-node' | 'within-node'; readonly node: string }
  | { readonly shape: 'zone' | 'from-zone' | 'to-zone'; readonly zone: string }
  | { readonly shape: 'zone-pair' | 'pair' | 'one-way'; readonly ends: readonly [string, string] };

export interface Fault<T> {
  readonly place: Place;
  /** The failures that it accounts for, and that no earlier fault does. */
  readonly paths: readonly T[];
}

/** Of two places that account for as much, the earlier is the better guess. */
const PREFERENCE: readonly Place['shape'][] = [
  ...(['all', 'across-nodes', 'within-nodes', 'node', 'zone-pair', 'zone', 'pair'] as const),
  ...(['from-node', 'to-node', 'from-zone', 'to-zone', 'within-node', 'one-way'] as const),
];
const SINGLE_PATHS: readonly Place['shape'][] = ['within-node', 'one-way'];
const MAX_PAIRS = 5;

/** The few places that account for every failure. A place counts only if no path in it works. */
export function locate<T extends Path>(
  paths: readonly T[],
  zones: ReadonlyMap<string, string>,
): Fault<T>[] {
  const open = new Set(paths.filter(({ ok }) => !ok));
  if (open.size === 0) return [];
  const sizes = groupBy(zones.values(), (zone) => zone);
  const isWide = (zone: string): boolean => (sizes.get(zone)?.length ?? 0) > 1;
  const candidates = new Map<string, { place: Place; paths: T[] }>();
  for (const path of paths) {
    for (const place of placesOf(path, zones, isWide)) {
      const key = JSON.stringify(place);
      const candidate = candidates.get(key) ?? { place, paths: [] };
      candidates.set(key, candidate);
      candidate.paths.push(path);
    }
  }
  const rank = ({ shape }: Place): number => PREFERENCE.indexOf(shape);
  const broken = [...candidates.values()]
    .filter((candidate) => candidate.paths.every(({ ok }) => !ok))
    .sort((a, b) => b.paths.length - a.paths.length || rank(a.place) - rank(b.place));

  const faults: Fault<T>[] = [];
  for (const { place, paths: all } of broken) {
    const own = all.filter((path) => open.has(path));
    // One failure is no evidence against a whole node or zone.
    if (own.length < (SINGLE_PATHS.includes(place.shape) ? 1 : 2)) continue;
    if ('node' in place) own.push(...[...open].filter((path) => isWithin(place, path, own)));
    for (const path of own) open.delete(path);
    faults.push({ place, paths: own });
  }
  const isPair = ({ place }: Fault<T>): boolean => ['pair', 'one-way'].includes(place.shape);
  const pairs = faults.filter(isPair);
  if (pairs.length <= MAX_PAIRS) return faults;
  return [
    ...faults.filter((fault) => !isPair(fault)),
    { place: { shape: 'scattered' }, paths: pairs.flatMap((fault) => fault.paths) },
  ];
}

/** A bad node accounts for a failure between its own pods too, but needs none. */
function isWithin({ node }: { node: string }, path: Path, counted: readonly Path[]): boolean {
  return path.from === node && path.to === node && !counted.includes(path);
}

function placesOf(
  { from, to }: Path,
  zones: ReadonlyMap<string, string>,
  isWide: (zone: string) => boolean,
): Place[] {
  if (from === to) {
    return [{ shape: 'all' }, { shape: 'within-nodes' }, { shape: 'within-node', node: from }];
  }
  const places: Place[] = [
    { shape: 'all' },
    { shape: 'across-nodes' },
    { shape: 'node', node: from },
    { shape: 'node', node: to },
    { shape: 'from-node', node: from },
    { shape: 'to-node', node: to },
    { shape: 'pair', ends: inOrder(from, to) },
    { shape: 'one-way', ends: [from, to] },
  ];
  const [source = '', target = ''] = [zones.get(from), zones.get(to)];
  if (source === target) return places;
  // A zone of one node says no more than the node does.
  const isZone = (zone: string): boolean => zone !== '' && isWide(zone);
  if (isZone(source))
    places.push({ shape: 'zone', zone: source }, { shape: 'from-zone', zone: source });
  if (isZone(target))
    places.push({ shape: 'zone', zone: target }, { shape: 'to-zone', zone: target });
  if (source && target && (isZone(source) || isZone(target))) {
    places.push({ shape: 'zone-pair', ends: inOrder(source, target) });
  }
  return places;
}

function inOrder(a: string, b: string): [string, string] {
  return a < b ? [a, b] : [b, a];
}

export function suspectsOf(
  { place, paths }: Fault<Path>,
  zones: ReadonlyMap<string, string>,
): string[] {
  const inZone = (zone: string): string[] =>
    [...zones].filter(([, own]) => own === zone).map(([node]) => node);
  const ends = unique(paths.flatMap(({ from, to }) => [from, to]));
  if ('node' in place) return [place.node];
  if ('zone' in place) return inZone(place.zone);
  if (place.shape === 'zone-pair') {
    // Nothing tells which side is at fault, unless one is the lesser part of the cluster.
    const [a, b] = [inZone(place.ends[0]), inZone(place.ends[1])];
    return a.length === b.length ? [...a, ...b] : a.length < b.length ? a : b;
  }
  // With two nodes, everywhere is one pair.
  return 'ends' in place || place.shape === 'scattered' || ends.length <= 2 ? ends : [];
}
