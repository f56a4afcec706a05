export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

/** Up to `count` items from `start` on, going round to the first after the last. */
export function around<T>(items: readonly T[], start: number, count: number): T[] {
  return Array.from(
    { length: Math.min(count, items.length) },
    (_, offset) => items[(start + offset) % items.length] as T,
  );
}

export function itemsOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}
