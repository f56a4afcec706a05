// For a caller that has the plugins and the CA in one place, and the machine in another.
import type { BuiltTask, Leftovers, NodeFacts } from '@netloom/core';
import { readAuthority } from '../credentials/authority.js';
import type { SignedIdentities } from '../credentials/identity.js';
import { clean, planCleaning } from '../leftovers/clean.js';
import type { Cleaning } from '../leftovers/model.js';
import { openMachine, readFacts } from '../machine/index.js';
import { switchConfig, type ConfigSwitch } from '../migration/switch.js';
import type { Keep, NodePlan, PlanNodeOptions } from '../model/index.js';
import { canRestart, restart } from '../services/restart.js';
import { sortTasks } from '../tasks/sort.js';
import { planTasks, type ProviderDescription } from './plan.js';

interface Location extends Pick<PlanNodeOptions, 'root'> {
  /** This process is in a privileged pod with `hostPID` and `hostNetwork`, and means its node. */
  readonly fromPod?: boolean;
}

interface PlanOptions extends Pick<PlanNodeOptions, 'cniPlugins' | 'signal'>, ProviderDescription {
  /** From `signNodeTasks`. Each is used only if the machine's own certificate will not do. */
  readonly signed?: SignedIdentities;
  /** For a node that two CNIs share. */
  readonly keep?: Keep;
}

interface OpenNode {
  /** What `buildNodeTasks` needs to know that only the machine can tell. */
  readonly facts: Pick<NodeFacts, 'distribution' | 'primaryAddress'>;
  /** As `planNode`, for tasks that are built already. */
  plan(tasks: readonly BuiltTask[], options?: PlanOptions): Promise<NodePlan>;
  /** Whether systemd runs containerd so that containers outlive its restart. */
  canRestart(signal?: AbortSignal): Promise<boolean>;
  /** Restarts the services of a plan's `restart`. */
  restart(services: readonly string[], signal?: AbortSignal): Promise<void>;
  /** What a provider has left here. Throws `provider-in-use` while a pod or its daemon needs that. */
  planCleaning(leftovers: Leftovers, signal?: AbortSignal): Promise<Cleaning>;
  /** Removes it, after the same check. Given a plan, it refuses if there is now more to remove. */
  clean(leftovers: Leftovers, signal?: AbortSignal, approved?: Cleaning): Promise<Cleaning>;
  /** Chooses which of two CNIs the node's new pods get. */
  switchConfig(change: ConfigSwitch): void;
}

/** The machine's side. It needs no cluster file and no plugin. */
export function openNode({ root, fromPod }: Location = {}): OpenNode {
  const machine = openMachine(root, fromPod);
  const { distribution, primaryAddress } = readFacts(machine, {});
  return {
    facts: { distribution, primaryAddress },
    plan: (tasks, options) => planTasks(machine, tasks, { ...options, fromPod }),
    canRestart: (signal) => canRestart(machine, signal),
    restart: (services, signal) => restart(machine, services, signal),
    planCleaning: (leftovers, signal) => planCleaning(machine, leftovers, signal),
    clean: (leftovers, signal, approved) => clean(machine, leftovers, signal, approved),
    switchConfig: (change) => switchConfig(machine.disk, change),
  };
}

/** The CA's side: a new key and certificate for each task that asks for one. */
export async function signNodeTasks(
  built: readonly BuiltTask[],
  ca: NonNullable<PlanNodeOptions['ca']>,
): Promise<SignedIdentities> {
  const now = new Date();
  const authority = readAuthority(ca, now);
  const tasks = sortTasks(built);
  const { issue } = await import('../credentials/issue.js');
  const requests = [
    ...tasks('certificate').map(({ certificatePath: path, subject }) => ({ path, subject })),
    ...tasks('kubeconfig'),
  ];
  return Object.fromEntries(
    requests.map(({ path, subject }) => [
      path,
      issue(authority, { path, subject, ca: authority.bundle }, now),
    ]),
  );
}
