import { withLease as withKubeLease } from '@netloom/kube';
import type { PlanOperations, WriteOperation } from '../model/operations.js';
import type { Release } from '../model/release.js';
import type { ApplyContext } from '../model/session.js';
import type { Rollout } from '../model/types.js';
import { RECORD_NAMESPACE } from '../records/secrets.js';
import { saveRelease, versionsOf, type RecordVersions } from '../records/store.js';

/** One step of an apply. A later run must be able to repeat it, wherever it was cut. */
export interface Phase {
  readonly name: string;
  run(context: ApplyContext, run: ApplyRun): Promise<void>;
}

/** A plan's operations, and what its phases have found so far. */
export interface ApplyRun {
  readonly operations: PlanOperations;
  /** The releases that are recorded as under way, each with its compressed objects. */
  uncommitted: { release: Release; objects: Buffer; writes: readonly WriteOperation[] }[];
  readonly fingerprints: Map<WriteOperation, string>;
  readonly versions: RecordVersions;
  /** The revision that a canary gives to the nodes, by the DaemonSet's UID. */
  readonly revisions: Map<string | undefined, string | undefined>;
  mayHaveSurplus: boolean;
  readonly rollouts: Rollout[];
}

export function startRun(operations: PlanOperations): ApplyRun {
  return {
    operations,
    uncommitted: [],
    fingerprints: new Map(),
    versions: versionsOf(operations.records),
    revisions: new Map(),
    mayHaveSurplus: false,
    rollouts: [],
  };
}

/** Runs phases in order. Only a failure stores the phase reached, so that success costs no request. */
export async function execute(
  context: ApplyContext,
  run: ApplyRun,
  phases: readonly Phase[],
): Promise<void> {
  for (const phase of phases) {
    try {
      await phase.run(context, run);
    } catch (error) {
      // After an abort the lease may be another's. If a note fails too, the first error is the one to tell.
      if (!context.signal?.aborted) {
        await Promise.allSettled(
          run.uncommitted.map(({ release, objects }) =>
            saveRelease(context, run.versions, atPhase(release, phase.name), objects),
          ),
        );
      }
      throw error;
    }
  }
}

export function atPhase(release: Release, phase: string): Release {
  return { ...release, debts: release.debts && { ...release.debts, phase } };
}

/** Runs `write` while no other apply can. Losing the lease aborts it. */
export async function withLease(
  context: ApplyContext,
  write: (context: ApplyContext) => Promise<void>,
): Promise<void> {
  const { kube, signal, timeoutMs, report } = context;
  const onWait = (holder: string): void => report({ type: 'lease-wait', holder });
  const claim = { namespace: RECORD_NAMESPACE, name: 'netloom', timeoutMs, signal, onWait };
  await withKubeLease(kube, claim, (leased) => write({ ...context, signal: leased }));
}
