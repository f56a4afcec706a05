// With a verifier, a release is committed only after the verdict. A run that is cut before then leaves it
// pending, so the next one judges it again and can still undo it.
import type { PlanOperations } from '../model/operations.js';
import type { ApplyContext } from '../model/session.js';
import type { Verifier } from '../model/verifier.js';
import { listRecords, releasesOf } from '../records/store.js';
import { execute, withLease, type ApplyRun, type Phase } from './execute.js';
import { CLOSING_PHASES } from './phases.js';

/** The same operations, whose releases hold what the verifier found before them. */
export async function withBefore(
  operations: PlanOperations,
  verifier: Verifier,
): Promise<PlanOperations> {
  const interrupted = operations.addons.find(({ release }) => release.debts?.before !== undefined);
  const before = await verifier.before(interrupted?.release.debts?.before);
  const addons = operations.addons.map(({ release, ...addon }) => ({
    ...addon,
    release: { ...release, debts: release.debts && { ...release.debts, before } },
  }));
  return { ...operations, addons };
}

export function verdictPhase(verifier: Verifier): Phase {
  return {
    name: 'verify',
    run: (_, { operations, rollouts }) =>
      verifier.after({
        rollouts,
        addons: operations.addons.map(({ release, undo }) => ({ name: release.spec.name, undo })),
      }),
  };
}

/** Takes the lease again, and commits the releases that no other apply has taken over meanwhile. */
export async function commitLate(context: ApplyContext, run: ApplyRun): Promise<void> {
  if (run.uncommitted.length === 0) return;
  await withLease(context, async (leased) => {
    const records = await listRecords(leased);
    const isOurs = ({ release }: { release: { spec: { name: string } } }): boolean => {
      const [head] = releasesOf(records, release.spec.name);
      return (
        head !== undefined &&
        head.resourceVersion === run.versions.get(head.secret)?.resourceVersion
      );
    };
    for (const { release } of run.uncommitted.filter((one) => !isOurs(one))) {
      const message =
        'Another apply changed it during the verification, so this run leaves it as that apply wrote it.';
      context.warn({ code: 'applied-meanwhile', addon: release.spec.name, message });
    }
    const operations = { ...run.operations, addons: run.operations.addons.filter(isOurs) };
    const own = { ...run, operations, uncommitted: run.uncommitted.filter(isOurs) };
    await execute(leased, own, CLOSING_PHASES);
  });
}
