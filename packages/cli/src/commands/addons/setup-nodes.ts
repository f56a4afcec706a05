import { checkApplicable, type Plan } from '@netloom/addons';
import { isNetloomError, type Channel } from '@netloom/core';
import type { Kube } from '@netloom/kube';
import { planNodeSetup, setUpNodes, type NodeSetup, type NodeSetupPlan } from '@netloom/rollout';
import { version } from '../../../package.json';
import { formatPlan } from '../../output/addons/plan.js';
import { formatSetupPlan, formatSetupResult } from '../../output/node-setup.js';
import type { Output } from '../../output/output.js';
import { serverOf } from '../cluster.js';
import type { Invocation } from '../command.js';
import { obtainApproval } from '../confirm.js';
import type { WriteFlags } from '../flags.js';
import { readCa } from '../node/ca.js';
import type { SetupFlags } from '../node/flags.js';
import { converge, NO_ADDON_CHANGES, showPlan } from './converge.js';
import type { Verifying } from './verified.js';

type Options = NonNullable<Parameters<typeof planNodeSetup>[2]>;
type Flags = SetupFlags & Pick<WriteFlags, 'timeout'>;

export async function planWithNodes(
  invocation: Invocation<Flags>,
  kube: Kube,
  channel: Channel,
): Promise<NodeSetupPlan> {
  return planNodeSetup(kube, channel, await optionsOf(invocation));
}

/** Shows the plans of the add-ons and of the nodes, and asks once for both. */
export async function applyWithNodes(
  invocation: Verifying<Flags & WriteFlags>,
  kube: Kube,
  channel: Channel,
  makePlan: () => Promise<Plan>,
): Promise<void> {
  const { flags, output, verifier } = invocation;
  const options = await optionsOf(invocation);
  const plan = await showPlan(invocation, kube, makePlan);
  // Now, and not at the add-ons' turn, when the nodes would have changed already.
  checkApplicable(plan, { atomic: flags.atomic, verifier });
  const unasked = [plan];
  let isAsking = false;
  async function approve(nodes: NodeSetupPlan): Promise<boolean> {
    const addons = unasked
      .splice(0)
      .flatMap((first) =>
        formatPlan(first, serverOf(kube), { idle: NO_ADDON_CHANGES, full: flags.full }),
      );
    isAsking = true;
    try {
      await obtainApproval(invocation, () => [...addons, ...formatSetupPlan(nodes)]);
      return true;
    } catch (error) {
      // Its message says that nothing was written, which holds only for the first question.
      if (addons.length === 0 && isNetloomError(error) && error.code === 'declined') return false;
      throw error;
    } finally {
      isAsking = false;
    }
  }
  // The add-ons may still be waiting for pods, and their progress would wipe a question out.
  const progress = (text: string): void => (isAsking ? undefined : output.progress(text));
  const gather = gatherer();

  await setUpNodes(kube, channel, {
    ...options,
    approve: flags.yes ? undefined : approve,
    verifier,
    onResult({ nodes, diagnostics }) {
      output.diagnose(diagnostics);
      output.show({ appliedNodes: gather(nodes) }, () => formatSetupResult(nodes));
    },
    addons: {
      changed: plan.changed,
      atomic: flags.atomic,
      apply({ mayWait, verifier: held }) {
        const own = {
          verifier: held,
          flags: { ...flags, wait: flags.wait && mayWait },
          output: { ...output, progress },
        };
        return converge({ ...invocation, ...own }, kube, makePlan, plan);
      },
    },
  });
}

async function optionsOf({ flags, io, output }: Invocation<Flags>): Promise<Options> {
  const gather = gatherer();
  let changed = false;
  return {
    image: flags.agentImage,
    cniPlugins: flags.cniPlugins,
    ca: await readCa(flags),
    concurrency: flags.nodeConcurrency,
    timeoutMs: flags.timeout,
    version,
    signal: io.signal,
    onPlan(plan) {
      changed ||= plan.changed;
      const nodeSetup = { image: plan.image, changed, nodes: gather(plan.nodes) };
      output.show({ nodeSetup }, () => formatSetupPlan(plan));
      output.diagnose(plan.diagnostics);
    },
    onEvent: reporterTo(output),
  };
}

/** Nodes come in several lots, and the JSON document has the latest of each. */
function gatherer(): (nodes: readonly NodeSetup[]) => NodeSetup[] {
  const latest = new Map<string, NodeSetup>();
  return (nodes) => {
    for (const node of nodes) latest.set(node.name, node);
    return [...latest.values()];
  };
}

function reporterTo(output: Output): Options['onEvent'] {
  return (event) => {
    switch (event.type) {
      case 'node-lease-wait':
        return output.tell([[`Waiting for another node setup, by ${event.holder}, to finish.`]]);
      case 'node-range-wait':
        return output.tell([[`Waiting for a pod range on ${event.nodes.join(', ')}.`]]);
      case 'node-progress': {
        const doing = event.step === 'plan' ? 'Planning' : 'Setting up';
        return output.progress(`${doing} nodes: ${event.done} of ${event.total} done`);
      }
    }
  };
}
