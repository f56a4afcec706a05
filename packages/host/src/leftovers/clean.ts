import { NetloomError, type Diagnostic, type Leftovers } from '@netloom/core';
import { withLock } from '../apply/lock.js';
import type { Machine } from '../machine/index.js';
import { findRemovals } from './find.js';
import type { Cleaning, Leftover } from './model.js';

const nameOf = ({ kind, subject }: Leftover): string => `${kind} ${subject}`;

export async function planCleaning(
  machine: Machine,
  declared: Leftovers,
  signal?: AbortSignal,
): Promise<Cleaning> {
  const warnings: Diagnostic[] = [];
  const removals = await findRemovals({ ...machine, signal, warnings }, declared);
  return { leftovers: removals.map(({ kind, subject }) => ({ kind, subject })), warnings };
}

/** Looks again under the lock, and returns what it removed. It is safe to repeat. */
export function clean(
  machine: Machine,
  declared: Leftovers,
  signal?: AbortSignal,
  approved?: Cleaning,
): Promise<Cleaning> {
  return withLock(machine.disk, { signal }, async () => {
    const warnings: Diagnostic[] = [];
    const removals = await findRemovals({ ...machine, signal, warnings }, declared);
    if (approved) checkApproved(removals, approved);
    // A command may fail because an earlier one has done its work, as with the two ends of a veth.
    const failures = new Map<string, string>();
    for (const step of ['first', 'command'] as const) {
      for (const removal of removals) {
        const outcome = removal[step] && (await machine.run(removal[step], signal));
        if (outcome?.ok === false) failures.set(nameOf(removal), outcome.output);
      }
    }
    for (const { kind, subject } of removals) if (kind === 'file') machine.disk.remove(subject);

    const [left] = (await planCleaning(machine, declared, signal)).leftovers;
    if (left) {
      const why = failures.get(nameOf(left)) ?? 'something has made it again';
      throw new NetloomError('command-failed', `Cannot remove the ${nameOf(left)}: ${why}`, {
        hint: 'Fix the cause, then run again.',
      });
    }
    return { leftovers: removals.map(({ kind, subject }) => ({ kind, subject })), warnings };
  });
}

function checkApproved(found: readonly Leftover[], { leftovers }: Cleaning): void {
  const approved = new Set(leftovers.map(nameOf));
  const added = found.map(nameOf).find((name) => !approved.has(name));
  if (added === undefined) return;
  throw new NetloomError(
    'changed-meanwhile',
    `The ${added} has appeared since the plan was made, so nothing was deleted.`,
    { hint: 'Run the same command again, and read the new plan.' },
  );
}
