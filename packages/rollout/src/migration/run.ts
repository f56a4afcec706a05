import { applyPlan, type Plan } from '@netloom/addons';
import type { KubeObject } from '@netloom/core';
import type { Drain } from '../nodes/drain.js';
import type { Planning } from './addons.js';
import type { Agents } from './agents.js';
import type { Access, Cni, MigrateOptions, MovedNode, State } from './model.js';
import type { Pair } from './pair.js';
import { daemonSetOf } from './pods.js';
import type { Watch } from './watch.js';

/** One run of `migrate`, under its lease. */
export interface Run
  extends Pair, Planning, Agents, Drain, Pick<MigrateOptions, 'abort' | 'maxNodes' | 'onStep'> {
  readonly access: Access;
  readonly watch: Watch;
  state: State;
  hasEnded?: true;
  readonly moved: MovedNode[];
}

export async function enter(run: Run, phase: State['phase']): Promise<void> {
  run.state = { ...run.state, phase };
  await run.access.save(run.state);
}

/** Returns once the DaemonSets' pods are ready. `isCanary` says that the plan was made for one. */
export async function apply(run: Run, plan: Plan, isCanary: boolean): Promise<void> {
  const { kube, signal, timeoutMs, onWarning, onProgress, watch } = run;
  const verifier = isCanary ? watch.verifier : { ...watch.verifier, canary: undefined };
  await applyPlan(kube, plan, {
    verifier,
    timeoutMs,
    signal,
    onWarning,
    onEvent(event) {
      if (event.type === 'rollout')
        onProgress?.(`${event.rollout.workload.name}: ${event.rollout.summary}`);
    },
  });
}

export function workloadOf({
  plugin,
  addon,
}: Cni): { namespace: string; name: string } | undefined {
  return plugin.addons?.find(({ name }) => name === addon)?.workload;
}

export function isAgentOf(cni: Cni): (pod: KubeObject) => boolean {
  const workload = workloadOf(cni);
  return (pod) =>
    pod.metadata.namespace === workload?.namespace && daemonSetOf(pod)?.name === workload?.name;
}
