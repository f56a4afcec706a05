import type { Kube } from '@netloom/kube';
import type { Timing } from '../model/options.js';
import type { Log } from './log.js';
import type { Metrics } from './metrics.js';

/** What every queue and timer needs. */
export interface Runtime {
  /** Aborts when the controller stops or loses its Lease. Every request must carry it. */
  readonly signal: AbortSignal;
  readonly log: Log;
  readonly metrics: Metrics;
  readonly timing: Timing;
  /** Its writes are printed by the caller, and are neither logged nor counted. */
  readonly isDryRun?: boolean;
}

/** All that a loop may ask of the cluster, and so all that a dry run has to stand in for. */
export type Cluster = Pick<Kube, 'get' | 'watch' | 'patch' | 'delete'>;
