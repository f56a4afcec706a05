import { listed } from '@netloom/io/names';
import type { Listing } from './model.js';

const SHOWN = 3;

export function distinct<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

export function some(items: Iterable<string>): string {
  return listed(distinct(items), SHOWN);
}

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

export function nameOf({ id, name }: { id: string; name?: string | null }): string {
  return name ? JSON.stringify(name) : id;
}

export function cannotRead(noun: string, ids: readonly string[], from: Listing<unknown>): string {
  const what = `the ${noun} ${some(ids)}`;
  return from.problem ? `Cannot read ${what}: ${from.problem}` : `The project cannot see ${what}.`;
}

/** Sentences that are alternatives. */
export function either([first = '', ...others]: readonly string[]): string {
  return [first, ...others.map((one) => `Or ${one.charAt(0).toLowerCase()}${one.slice(1)}`)].join(
    ' ',
  );
}
