export interface Pace {
  /** The size of the first batch. */
  readonly first: number;
  readonly drain?: boolean;
}

/** A drained batch takes no pods until it is verified, so it may be no more than this share of the nodes. */
const DRAINED_SHARE = 0.1;

/** Twice as many as the last batch has proved sound. `total` counts the nodes that are done already too. */
export function batchSize(verified: number, total: number, { first, drain }: Pace): number {
  const largest = drain ? Math.floor(total * DRAINED_SHARE) : Infinity;
  return Math.max(first, Math.min(verified * 2, largest));
}
