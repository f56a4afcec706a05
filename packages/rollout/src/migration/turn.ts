// One node's turn: from one network to the other, and back if that fails.
import { isNetloomError, messageOf, NetloomError, type KubeObject } from '@netloom/core';
import { listed } from '@netloom/io/names';
import { drainNode, podsOn, refuseLosses } from '../nodes/drain.js';
import { isProbe, isReadyPod, nameOfPod } from '../nodes/evictions.js';
import { waitFor } from '../nodes/wait.js';
import { switchConfig } from './agents.js';
import type { Cni, MovedNode } from './model.js';
import { daemonSetOf, isIn, needsNetwork, nodeOf } from './pods.js';
import { isAgentOf, workloadOf, type Run } from './run.js';

/** A second turn is for a pod that got its address just before the switch. */
const MOST_TURNS = 2;

export interface Turn {
  readonly node: string;
  readonly to: Cni;
  /** What the node's mark says now. */
  readonly was: 'moving' | 'moved' | undefined;
  /** The other nodes, in a group for each network. */
  readonly against: readonly (readonly string[])[];
}

export async function takeTurn(run: Run, turn: Turn): Promise<MovedNode> {
  const { access } = run;
  const { node, to, was } = turn;
  await waitForAgent(run, turn);
  refuseLosses(run, node, (await podsOn(run, node)).filter(isAstray(run, to)));
  const start = performance.now();
  await access.saveTurn(node, 'moving');
  await access.cordon(node);
  try {
    // While their own CNI is the node's, so that it takes their addresses back.
    run.onProgress?.(`Draining ${node}`);
    await drainNode(run, node, (pod) => isAstray(run, to)(pod) && !daemonSetOf(pod));
  } catch (error) {
    // After a run that was cut, the node may be on either network, so it stays out of use.
    if (!run.signal?.aborted && was !== 'moving') await release(run, node, was);
    throw error;
  }
  let drainMs = performance.now() - start;
  try {
    drainMs += await changeOver(run, turn);
  } catch (error) {
    throw run.signal?.aborted ? error : await afterFailure(run, turn, error);
  }
  const seconds = (ms: number): number => Math.round(ms / 100) / 10;
  return {
    name: node,
    seconds: seconds(performance.now() - start),
    drainSeconds: seconds(drainMs),
  };
}

/** A pod with no address yet may be about to get one of the other network. */
export function isAstray({ next }: Run, to: Cni): (pod: KubeObject) => boolean {
  return (pod) => needsNetwork(pod) && isIn(next.podCIDRs, pod) !== (to === next);
}

/** A pod that asks for an address of another pool gets one each time, so its node would be due for ever. */
export function refuseEndlessTurns(
  { moved }: Pick<Run, 'moved'>,
  node: string,
  astray: readonly KubeObject[],
): void {
  if (moved.filter(({ name }) => name === node).length < MOST_TURNS) return;
  const names = astray.filter((pod) => nodeOf(pod) === node).map(nameOfPod);
  const pods = names.length > 0 ? ` These pods are still outside its range: ${listed(names)}.` : '';
  throw new NetloomError(
    'migration-failed',
    `${node} has been switched twice, and still needs to be moved.${pods}`,
    {
      hint: "Check what gives them their addresses, or what changes the Node's annotations.",
    },
  );
}

/** A node that has just joined or rebooted may not have it yet. */
async function waitForAgent(run: Run, { node, to }: Turn): Promise<void> {
  if (!workloadOf(to)) return;
  await waitFor(run, async () =>
    (await podsOn(run, node)).filter(isAgentOf(to)).some(isReadyPod)
      ? undefined
      : `${to.provider} has no ready pod on ${node}`,
  );
}

/** Switches a drained node, and gives it back to the scheduler. Returns how long pods took to go. */
async function changeOver(run: Run, { node, to, against }: Turn): Promise<number> {
  const isForward = to === run.next;
  run.onProgress?.(`Switching ${node} to ${to.provider}`);
  await switchConfig(run, [node], { to: isForward ? 'on' : 'off', file: run.state.to.configFile });
  const start = performance.now();
  const restarted = await drainNode(run, node, isAstray(run, to));
  const drainMs = performance.now() - start;
  await run.watch.checkNode(node, to, against);
  await waitForSuccessors(
    run,
    node,
    restarted.filter((pod) => isReadyPod(pod) && !isProbe(pod)),
  );
  await release(run, node, isForward ? 'moved' : undefined);
  return drainMs;
}

/** The next node's turn would otherwise take a second pod of the same DaemonSet. */
function waitForSuccessors(run: Run, node: string, pods: readonly KubeObject[]): Promise<void> {
  const owners = new Set(pods.flatMap((pod) => daemonSetOf(pod)?.uid ?? []));
  return waitFor(run, async () => {
    const now = owners.size > 0 ? await podsOn(run, node) : [];
    const unready = now.filter(
      (pod) => owners.has(daemonSetOf(pod)?.uid ?? '') && !isReadyPod(pod),
    );
    return unready.length > 0
      ? `these pods on ${node} are not ready: ${listed(unready.map(nameOfPod))}`
      : undefined;
  });
}

/** The mark goes last: while it says `moving`, the next run takes this node first, and so uncordons it. */
async function release({ access }: Run, node: string, turn: Turn['was']): Promise<void> {
  await access.uncordon(node);
  await access.saveTurn(node, turn);
}

async function afterFailure(run: Run, turn: Turn, error: unknown): Promise<NetloomError> {
  const { node, to } = turn;
  const { code = 'migration-failed', hint, diagnostics } = isNetloomError(error) ? error : {};
  let outcome = `${node} stays cordoned.`;
  if (to === run.next && run.state.phase !== 'finish') {
    outcome = await changeOver(run, { ...turn, to: run.old }).then(
      () => `${node} is back on ${run.old.provider}, and verified.`,
      (cause: unknown) =>
        `Putting ${node} back failed too, so it stays cordoned: ${messageOf(cause)}`,
    );
  }
  const lines = [`${node} could not be moved to ${to.provider}.`, messageOf(error), outcome];
  return new NetloomError(code, lines.join('\n'), { hint, diagnostics, cause: error });
}
