/** The contestant that every target is about. */
export const NETLOOM = 'Netloom';
/** Netloom on a tenth of the work. */
export const A_TENTH = 'A tenth';

/** One row of the report. */
export interface Figure {
  readonly name: string;
  readonly unit: 's' | 'ms' | 'MB' | 'calls';
  /** Each contestant's values, one for each round. */
  readonly samples: Readonly<Record<string, readonly number[]>>;
  /** A bound on Netloom's median: in the unit, or as a multiple of the median of the contestant `times`. */
  readonly target?: { readonly atMost: number; readonly times?: string };
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const [low, high] = [Math.floor, Math.ceil].map(
    (round) => sorted[round((sorted.length - 1) / 2)],
  );
  if (low === undefined || high === undefined) throw new Error('There are no samples.');
  return (low + high) / 2;
}

/** What the target bounds, and whether it holds. */
export function verdictOf({
  samples,
  target,
}: Figure): { value: number; met: boolean } | undefined {
  if (!target) return undefined;
  const own = median(samples[NETLOOM] ?? []);
  const value = target.times ? own / median(samples[target.times] ?? []) : own;
  return { value, met: value <= target.atMost };
}
