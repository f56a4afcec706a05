import { NetloomError } from '@netloom/core';
import { openMachine, type Machine } from '../machine/index.js';
import { digestOf, type ApplyNodeOptions, type NodePlan, type NodeResult } from '../model/index.js';
import { planMachine, type ExecutablePlan } from '../plan/plan.js';
import { withLock } from './lock.js';
import { runPhases, type ApplyContext } from './phases.js';

/**
 * Makes the changes of a plan, while other applies wait. Throws `plan-stale`, having changed
 * nothing, if the machine now calls for other changes. After any failure it is safe to plan again.
 */
export async function applyNodePlan(
  plan: NodePlan,
  options: ApplyNodeOptions = {},
): Promise<NodeResult> {
  if (!('operations' in plan)) {
    throw new NetloomError('unknown-plan', 'This is not the object that planNode returned.', {
      hint: 'A copy of a plan can be shown, but not applied. Plan again.',
    });
  }
  const executable = plan as ExecutablePlan;
  const { root, fromPod } = executable.input();
  return applyTo(openMachine(root, fromPod), executable, options);
}

export async function applyTo(
  machine: Machine,
  plan: ExecutablePlan,
  options: ApplyNodeOptions = {},
): Promise<NodeResult> {
  if (!plan.changed) return { changes: 0, warnings: [] };
  return withLock(machine.disk, options, async () => {
    // Only under the lock can the machine and its record be trusted to stay as they are.
    const planning = await planMachine(machine, plan.input(), options.signal);
    if (digestOf(planning.operations) !== plan.digest) {
      throw new NetloomError('plan-stale', 'The machine has changed since this plan was made.', {
        hint: 'Plan again.',
      });
    }
    const context: ApplyContext = { ...options, ...planning, contents: new Map(), warnings: [] };
    await runPhases(context);
    return { changes: planning.operations.length, warnings: context.warnings };
  });
}
