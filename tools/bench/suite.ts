import type { Figure } from './figure.js';

export interface Bench {
  readonly rounds: number;
  /** The built program's entry, as npm links it. */
  readonly netloom: string;
  /** An empty folder, deleted afterwards. */
  readonly scratch: string;
  /** Aborted by Ctrl-C. */
  readonly signal: AbortSignal;
  progress(message: string): void;
}

/** Stops all that it starts, and throws if a contestant does not reach the wanted end state. */
export type Suite = (bench: Bench) => Promise<Figure[]>;

/**
 * Lets each contestant have a turn in every round, starting with another each time, so that a
 * machine that slows down or warms up favours none. Returns each one's results.
 */
export async function alternate<Result>(
  { rounds, signal, progress }: Bench,
  contestants: Readonly<Record<string, () => Promise<Result>>>,
): Promise<Record<string, Result[]>> {
  const turns = Object.entries(contestants).map(([name, run]) => ({
    name,
    run,
    results: [] as Result[],
  }));
  for (let round = 0; round < rounds; round++) {
    const first = round % turns.length;
    for (const { name, run, results } of [...turns.slice(first), ...turns.slice(0, first)]) {
      signal.throwIfAborted();
      progress(`round ${round + 1} of ${rounds}: ${name}`);
      results.push(await run());
    }
  }
  return Object.fromEntries(turns.map(({ name, results }) => [name, results]));
}

/** One measure out of the results of `alternate`. */
export function samplesOf<Result>(
  results: Readonly<Record<string, readonly Result[]>>,
  measure: (result: Result) => number,
): Figure['samples'] {
  return Object.fromEntries(Object.entries(results).map(([name, own]) => [name, own.map(measure)]));
}
