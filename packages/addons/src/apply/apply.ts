import { NetloomError } from '@netloom/core';
import type { Kube } from '@netloom/kube';
import { asExecutable, type PlanOperations } from '../model/operations.js';
import type { ApplyContext } from '../model/session.js';
import type { ApplyEvent, ApplyResult, Notice, ObjectRef, Plan } from '../model/types.js';
import type { Verifier } from '../model/verifier.js';
import { digestOf } from '../objects/digest.js';
import { keyOf } from '../objects/identity.js';
import { listRecords, stalePlan } from '../records/store.js';
import { canaryPhases, replacedByCanary, withCordonsOwed } from './canary.js';
import { execute, startRun, withLease } from './execute.js';
import { awaitsSuccessor, handOver } from './handover.js';
import { CHANGE_PHASES, CLOSING_PHASES, COMMIT, verifyPhase } from './phases.js';
import { undo } from './undo.js';
import { commitLate, verdictPhase, withBefore } from './verified.js';

export const DEFAULT_TIMEOUT_MS = 300_000;

export interface ApplyOptions {
  /** Returns only once pods run the new templates. */
  readonly wait?: boolean;
  /** Waits, and goes back to what ran before if the apply or the wait fails. */
  readonly atomic?: boolean;
  /** Is asked before the first write, and again once the changed pods run. */
  readonly verifier?: Verifier;
  /** For each wait: the lease, a deletion, the pods. Five minutes by default. */
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
  readonly onEvent?: (event: ApplyEvent) => void;
  /** Is told what could not be checked, such as a log that the account may not read. */
  readonly onWarning?: (warning: Notice) => void;
}

/** Makes the writes of a plan. Throws `plan-stale` if another apply has written since it was made. */
export async function applyPlan(
  kube: Kube,
  plan: Plan,
  options: ApplyOptions = {},
): Promise<ApplyResult> {
  const {
    atomic = false,
    wait = atomic,
    timeoutMs = DEFAULT_TIMEOUT_MS,
    signal,
    onEvent,
  } = options;
  const executable = asExecutable(plan);
  const planned = executable.operations();
  checkApplicable(plan, options);
  const verifier =
    planned.addons.length + planned.removals.length > 0 ? options.verifier : undefined;
  const canary = verifier?.canary;
  const owing = canary ? withCordonsOwed(planned) : planned;
  const operations = verifier ? await withBefore(owing, verifier) : owing;
  const context: ApplyContext = {
    kube,
    signal,
    timeoutMs,
    untilAvailable: verifier !== undefined,
    report: (event) => onEvent?.(event),
    warn: (notice) => options.onWarning?.(notice),
  };
  // An add-on that this apply leaves alone is no reason to undo it.
  const guarded = atomic || verifier ? workloadsWritten(operations) : [];
  // A verdict on two CNIs side by side would mean nothing, and the old one goes only after the commit.
  const commitsLate = verifier !== undefined && operations.removals.length === 0;
  const changes = canary ? canaryPhases(canary) : CHANGE_PHASES;
  const closing = awaitsSuccessor(operations) ? [COMMIT] : CLOSING_PHASES;
  const run = startRun(operations);
  let reached = 'nothing' as 'nothing' | 'writing' | 'written';
  try {
    if (plan.changed) {
      await withLease(context, async (leased) => {
        if (digestOf(await listRecords(leased)) !== digestOf(operations.records)) throw stalePlan();
        reached = 'writing';
        await execute(leased, run, commitsLate ? changes : [...changes, ...closing]);
        reached = 'written';
      });
    }
    if (awaitsSuccessor(operations)) await handOver(context, run);
    // Outside the lease, so that a fix need not queue behind a rollout that will never finish.
    await execute(context, run, [
      verifyPhase(canary ? guarded.filter((one) => !replacedByCanary(operations, one)) : guarded),
      ...(verifier ? [verdictPhase(verifier)] : []),
    ]);
  } catch (error) {
    if (reached === 'nothing' || signal?.aborted) throw error;
    if (atomic) throw await undo(context, executable, error, canary && run);
    // The change stays, so it is a release. If that cannot be recorded, the next apply resumes it.
    if (reached === 'written') await commitLate(context, run).catch(() => undefined);
    throw error;
  }
  await commitLate(context, run);
  const others = operations.workloads.filter((workload) => !guarded.includes(workload));
  if (wait || atomic)
    await execute({ ...context, untilAvailable: false }, run, [verifyPhase(others)]);
  return { addons: summarise(operations), rollouts: run.rollouts };
}

function workloadsWritten({ addons, workloads }: PlanOperations): ObjectRef[] {
  const written = new Set(
    addons.flatMap(({ release }) => release.inventory.map(({ object }) => keyOf(object))),
  );
  return workloads.filter((workload) => written.has(keyOf(workload)));
}

/** Throws what `applyPlan` would refuse at once, for a caller that has other changes to make first. */
export function checkApplicable(
  plan: Plan,
  { atomic, verifier }: Pick<ApplyOptions, 'atomic' | 'verifier'> = {},
): void {
  checkNotBlocked(plan);
  if (atomic) checkUndoable(asExecutable(plan).operations());
  if (asExecutable(plan).operations().canary && !verifier?.canary) {
    throw new NetloomError('usage', 'This plan was made for a canary, and the apply has none.', {
      hint: 'Pass the verifier of `verifyChange`, and give that the option `canary`.',
    });
  }
  verifier?.checkPlan(plan);
}

export function checkNotBlocked({ blockers }: Plan): void {
  if (blockers.length === 0) return;
  const problems = blockers.map(({ message }) => message).join(' ');
  throw new NetloomError('plan-blocked', `Nothing was applied. ${problems}`, {
    hint: 'Fix the problems above, or plan again with the flag that each one names.',
  });
}

function checkUndoable({ removals }: PlanOperations): void {
  if (removals.length === 0) return;
  const names = removals.map(({ name }) => name).join(' and ');
  throw new NetloomError(
    'not-atomic',
    `Removing ${names} cannot be undone, so this apply cannot be atomic.`,
    { hint: 'Switch or prune without --atomic.' },
  );
}

function summarise({ addons, removals }: PlanOperations): ApplyResult['addons'] {
  return [
    ...addons.map(({ action, release: { spec, revision } }) => ({
      name: spec.name,
      action,
      version: spec.version,
      revision,
    })),
    ...removals.map(({ name }) => ({ name, action: 'remove' as const })),
  ];
}
