import { planAndApply, type ApplyEvent, type Plan } from '@netloom/addons';
import { NetloomError } from '@netloom/core';
import type { Kube } from '@netloom/kube';
import { asWarning, serverOf } from '../cluster.js';
import type { Invocation } from '../command.js';
import { obtainApproval } from '../confirm.js';
import type { FullFlag, WriteFlags } from '../flags.js';
import { nameOf } from '../../output/changes.js';
import { flagFor, formatPlan, summarise } from '../../output/addons/plan.js';
import { formatResult } from '../../output/addons/rollouts.js';
import type { Output } from '../../output/output.js';
import { formatReplacements } from '../../output/plugins.js';
import { loadReplacements } from '../../plugins/registry.js';
import type { Verifying } from './verified.js';

/** In place of "Nothing to do", where the nodes' plan follows. */
export const NO_ADDON_CHANGES = 'No add-on changes.';

/** Makes a plan and prints it. A plan with a blocker is a failure. */
export async function showPlan(
  { flags, output }: Invocation<FullFlag>,
  kube: Kube,
  makePlan: () => Promise<Plan>,
): Promise<Plan> {
  output.progress(`Reading ${kube.server}`);
  const plan = await makePlan();
  const server = serverOf(kube);
  output.diagnose(plan.warnings.map(asWarning));
  const blockers = plan.blockers.map((blocker) => ({ ...blocker, flag: flagFor(blocker) }));
  const replacements = await loadReplacements(flags);
  output.show({ replacements }, () => formatReplacements(replacements));
  const view = { idle: 'setupNodes' in flags ? NO_ADDON_CHANGES : undefined, full: flags.full };
  output.show(
    // Copying the plan computes its digest, which only JSON shows.
    output.json ? { ...server, ...plan, blockers } : {},
    () => formatPlan(plan, server, view),
    summarise(plan, view),
  );
  if (plan.blockers.length > 0) throw blocked(plan);
  return plan;
}

/**
 * The steps of every command that writes to a cluster: show the plan, confirm, apply, report.
 * `approved` is a first plan that has been shown and confirmed already.
 */
export async function converge(
  invocation: Verifying<WriteFlags>,
  kube: Kube,
  makePlan: () => Promise<Plan>,
  approved?: Plan,
): Promise<Plan> {
  const { flags, io, output } = invocation;
  const untried = [approved];
  const nextPlan = async (): Promise<Plan> => untried.pop() ?? showPlan(invocation, kube, makePlan);
  const approve = async (plan: Plan): Promise<boolean> => {
    if (plan !== approved)
      await obtainApproval(invocation, () =>
        formatPlan(plan, serverOf(kube), { full: flags.full }),
      );
    return true;
  };
  const { plan, applied } = await planAndApply(kube, nextPlan, {
    wait: flags.wait,
    atomic: flags.atomic,
    verifier: invocation.verifier,
    timeoutMs: flags.timeout,
    signal: io.signal,
    approve: flags.yes ? undefined : approve,
    onReplan: () =>
      output.tell([['Another apply has written since this plan was made. Planning again.']]),
    onEvent: (event) => reportEvent(event, output),
    onWarning: (warning) => output.diagnose([asWarning(warning)]),
  });
  output.show({ applied }, () => formatResult(applied));
  return plan;
}

export function blocked({ blockers }: Pick<Plan, 'blockers'>): NetloomError {
  const flags = new Set(blockers.map(flagFor));
  const kinds = new Set(blockers.map(({ consent }) => `--allow-${consent}`));
  return new NetloomError('plan-blocked', 'The plan is blocked, and nothing was written.', {
    hint: blockers.every(({ consent }) => consent)
      ? `To go ahead anyway, pass ${[...flags].join(' ')} (or ${[...kinds].join(' ')}).`
      : 'Fix the problems above, or pass the flag that each one names.',
  });
}

function reportEvent(event: ApplyEvent, output: Output): void {
  switch (event.type) {
    case 'lease-wait':
      return output.tell([[`Waiting for another apply, by ${event.holder}, to finish.`]]);
    case 'undo':
      return output.tell([[`Undoing the change to ${event.addon}.`]]);
    case 'addon':
      return output.progress(`${event.addon}: ${event.action}`);
    case 'object':
      return output.progress(`${event.addon}: ${event.action} ${nameOf(event.object)}`);
    case 'rollout':
      return output.progress(`${nameOf(event.rollout.workload)}: ${event.rollout.summary}`);
  }
}
