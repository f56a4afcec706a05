import { planAddons, planRemoval, planRoll, planRollback, type Plan } from '@netloom/addons';
import { NetloomError, type Channel } from '@netloom/core';
import type { Kube } from '@netloom/kube';
import { loadRegistry } from '../../plugins/registry.js';
import { withCluster } from '../cluster.js';
import type { Invocation } from '../command.js';
import {
  consentsOf,
  isCanary,
  type ConsentFlags,
  type ExitCodeFlag,
  type OnlyFlag,
  type PlanFlags,
  type VerifyFlags,
  type WriteFlags,
} from '../flags.js';
import { setupFlags, type SetupFlags } from '../node/flags.js';
import { openFile } from '../source.js';
import { converge, showPlan } from './converge.js';
import { openPlan, writePlan } from './saved-plan.js';
import { verified } from './verified.js';

interface PlanOnlyFlags extends ExitCodeFlag, Pick<WriteFlags, 'timeout'> {
  readonly out?: string;
}

export async function plan(
  invocation: Invocation<PlanFlags & SetupFlags & VerifyFlags & PlanOnlyFlags>,
): Promise<number> {
  const { out } = invocation.flags;
  checkSavable(invocation.flags, '--out', out);
  const setup = asksForSetup(invocation.flags) ? await import('./setup-nodes.js') : undefined;
  const channel = await openFile(invocation);
  const changed = await withCluster(invocation.flags, async (kube) => {
    const addons = await showPlan(invocation, kube, () => planChannel(invocation, kube, channel));
    if (out) await writePlan(invocation, out, addons);
    const nodes = await setup?.planWithNodes(invocation, kube, channel);
    return addons.changed || nodes?.changed;
  });
  return changed && invocation.flags.detailedExitcode ? 2 : 0;
}

function checkSavable({ setupNodes }: SetupFlags, flag: string, path: string | undefined): void {
  if (path === '-') {
    throw new NetloomError('usage', `${flag} takes a file, and not stdin or stdout.`, {
      hint: 'Give a path.',
    });
  }
  if (path && setupNodes) {
    throw new NetloomError(
      'usage',
      `A saved plan does not cover nodes, so ${flag} cannot be combined with --setup-nodes.`,
      {
        hint: 'Set up the nodes in a separate run.',
      },
    );
  }
}

/** Refuses a flag that would have no effect. */
export function asksForSetup(flags: SetupFlags & OnlyFlag & VerifyFlags): boolean {
  if (flags.setupNodes && isCanary(flags)) {
    throw new NetloomError(
      'usage',
      '--setup-nodes changes all nodes at once, so it cannot be part of a canary.',
      {
        hint: 'Apply with --canary first, and then again with --setup-nodes --verify.',
      },
    );
  }
  if (flags.setupNodes && flags.only) {
    // Nodes would get the file's provider without the plan that guards a change of provider.
    throw new NetloomError(
      'usage',
      '--setup-nodes covers the whole file, so --only cannot narrow it.',
      {
        hint: 'Leave out one of the two.',
      },
    );
  }
  if (flags.setupNodes) return true;
  const stray = setupFlags().find((option) => option.attributeName() in flags);
  if (!stray) return false;
  throw new NetloomError('usage', `${stray.long} has no effect without --setup-nodes.`, {
    hint: 'Pass both, or neither.',
  });
}

export function planChannel(
  { flags, io }: Invocation<PlanFlags & VerifyFlags>,
  kube: Kube,
  channel: Channel,
): Promise<Plan> {
  const { only, prune, setupNodes } = flags;
  return planAddons(kube, channel, {
    only,
    prune,
    setupNodes,
    canary: isCanary(flags),
    ...consentsOf(flags),
    signal: io.signal,
  });
}

export async function apply(
  invocation: Invocation<
    PlanFlags & SetupFlags & WriteFlags & VerifyFlags & { readonly plan?: string }
  >,
): Promise<number> {
  const { plan: path } = invocation.flags;
  checkSavable(invocation.flags, '--plan', path);
  const onlySaved = path ? openPlan(invocation, path) : undefined;
  const setup = asksForSetup(invocation.flags) ? await import('./setup-nodes.js') : undefined;
  const channel = await openFile(invocation);
  await withCluster(invocation.flags, (kube) =>
    verified(invocation, kube, channel, async (own) => {
      // Each plan is checked, so one that is made again after another apply cannot slip through.
      const makePlan = (): Promise<Plan> => planChannel(own, kube, channel).then(onlySaved);
      if (setup) await setup.applyWithNodes(own, kube, channel, makePlan);
      else await converge(own, kube, makePlan);
    }),
  );
  return 0;
}

interface InstalledFlags extends WriteFlags, ConsentFlags, VerifyFlags {
  readonly to?: number;
}

export const rollback = (invocation: Invocation<InstalledFlags>): Promise<number> =>
  changeInstalled(invocation, planRollback);

export const roll = ({ flags, ...rest }: Invocation<InstalledFlags>): Promise<number> =>
  changeInstalled({ ...rest, flags: { ...flags, canary: flags.canary ?? 1 } }, planRoll);

export const remove = (invocation: Invocation<InstalledFlags>): Promise<number> =>
  changeInstalled(invocation, planRemoval);

/** Acts on an add-on that the cluster has, so no file is read. */
async function changeInstalled(
  invocation: Invocation<InstalledFlags>,
  planner: typeof planRollback,
): Promise<number> {
  const { flags, args, io, output } = invocation;
  const registry = await loadRegistry(flags, output);
  const options = {
    registry,
    to: flags.to,
    canary: isCanary(flags),
    ...consentsOf(flags),
    signal: io.signal,
  };
  await withCluster(flags, (kube) =>
    verified(invocation, kube, undefined, (own) =>
      converge(own, kube, () => planner(kube, args[0] ?? '', options)),
    ),
  );
  return 0;
}
