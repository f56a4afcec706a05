import type { Plan, Verifier } from '@netloom/addons';
import { messageOf, NetloomError, isNetloomError, valueAt } from '@netloom/core';
import pLimit from 'p-limit';
import { listed } from '@netloom/io/names';
import { DRAIN_RIGHTS, requireRights } from '../nodes/access.js';
import { drainNode, type Drain } from '../nodes/drain.js';
import { adviceOn, isEvictable } from '../nodes/evictions.js';
import { inTurn, namedIn, whySkipped } from '../nodes/facts.js';
import { findObstacles } from '../nodes/obstacles.js';
import { NODES, PODS } from '../nodes/resources.js';
import { batchSize, type Pace } from './batches.js';

export type CanaryNodes = Parameters<NonNullable<Verifier['canary']>>[0];

export interface CanaryRun extends Drain, Pace {
  /** Throws if the network is worse than before, on these nodes or between them and a group of others. */
  verify(nodes: readonly string[], against: readonly (readonly string[])[]): Promise<void>;
  onWarning?(warning: { code: string; message: string }): void;
}

/** Throws what would stop a drain, before anything is written. */
export async function checkDrains(run: Omit<CanaryRun, 'verify'>, plan: Plan): Promise<void> {
  const { kube, signal, drain, allowCodes } = run;
  const restarts = plan.addons.flatMap((addon) => addon.restarts);
  if (!drain || !restarts.some(({ workload }) => workload.kind === 'DaemonSet')) return;
  await requireRights(run, DRAIN_RIGHTS);
  const pods = (await kube.list(PODS, { signal })).filter(
    (pod) => isEvictable(pod) && valueAt(pod, 'spec', 'nodeName'),
  );
  const obstacles = await findObstacles(run, pods, allowCodes);
  if (obstacles.length === 0) return;
  const lines = obstacles.map(({ message }) => `  ${message}`);
  const message = ['Nothing was applied: the nodes cannot be drained.', ...lines].join('\n');
  throw new NetloomError('drain-blocked', message, { hint: adviceOn(obstacles) });
}

/** Gives the nodes their new pods in growing batches, and verifies each batch before the next. */
export async function runCanary(run: CanaryRun, nodes: CanaryNodes): Promise<void> {
  let waiting = await chooseOrder(run, nodes);
  const done = [...nodes.current];
  const total = waiting.length + done.length;
  if (done.length > 0 && waiting.length > 0) {
    // The run that changed them may have been cut, or have stopped for them.
    await verifyPresent(run, done, [waiting]);
    for (const node of nodes.cordoned) if (done.includes(node)) await nodes.uncordon(node);
  }
  let verified: readonly string[] = [];
  let wasLastLost = false;
  while ((waiting = await stillThere(run, waiting)).length > 0) {
    const batch = waiting.splice(0, batchSize(verified.length, total, run));
    const touched = new Set<string>();
    try {
      await replaceBatch(run, nodes, batch, touched);
      verified = await verifyPresent(run, batch, [done, waiting]);
      warnOfDeleted(run, batch, verified);
      const isLost = verified.length * 2 <= batch.length;
      if (isLost && wasLastLost) throw twoBatchesLost();
      wasLastLost = isLost;
    } catch (error) {
      if (run.signal?.aborted) throw error;
      const spared = run.drain ? batch.filter((node) => !touched.has(node)) : [];
      await Promise.allSettled(spared.map(nodes.uncordon));
      throw stoppedAt(error, batch, done.length + touched.size, total);
    }
    if (run.drain) await Promise.all(batch.map(nodes.uncordon));
    done.push(...batch);
  }
}

function warnOfDeleted(
  run: CanaryRun,
  batch: readonly string[],
  verified: readonly string[],
): void {
  const deleted = batch.filter((node) => !verified.includes(node));
  if (deleted.length === 0) return;
  const message = `${listed(deleted)} left the cluster with the new pods, before they could be tested.`;
  run.onWarning?.({ code: 'node-skipped', message });
}

/** One may be an autoscaler's doing. Two suggest that the change breaks nodes, and a health check deletes them. */
function twoBatchesLost(): NetloomError {
  const message =
    'In two batches in a row, at least half of the Nodes were deleted before the test.';
  return new NetloomError('canary-failed', message, {
    hint: 'Find out what deletes these Nodes. If the change is not the cause, run the same command again.',
  });
}

async function chooseOrder(run: CanaryRun, { outdated, cordoned }: CanaryNodes): Promise<string[]> {
  if (outdated.length === 0) return [];
  const found = namedIn(await run.kube.list(NODES, { signal: run.signal }), outdated);
  for (const node of found.filter(whySkipped)) {
    const message = `${node.metadata.name} keeps its old pods for now, because ${whySkipped(node)}.`;
    run.onWarning?.({ code: 'node-skipped', message });
  }
  return inTurn(
    found.filter((node) => !whySkipped(node)),
    cordoned,
  );
}

/** A canary is long, and an autoscaler may take nodes away meanwhile. */
async function stillThere(
  { kube, signal }: CanaryRun,
  names: readonly string[],
): Promise<string[]> {
  if (names.length === 0) return [];
  const nodes = await kube.list(NODES, { metadataOnly: true, signal });
  const present = new Set(nodes.map(({ metadata }) => metadata.name));
  return names.filter((name) => present.has(name));
}

/** Resolves with the nodes that were tested. */
async function verifyPresent(
  run: CanaryRun,
  names: readonly string[],
  against: readonly (readonly string[])[],
): Promise<string[]> {
  const present = await stillThere(run, names);
  try {
    if (present.length > 0) await run.verify(present, against);
    return present;
  } catch (error) {
    // The test waits for the kubelets first, and a Node may go meanwhile.
    if (!isNetloomError(error) || error.code !== 'unknown-node') throw error;
    const left = await stillThere(run, present);
    if (left.length === present.length) throw error;
    return verifyPresent(run, left, against);
  }
}

async function replaceBatch(
  run: CanaryRun,
  nodes: CanaryNodes,
  batch: readonly string[],
  touched: Set<string>,
): Promise<void> {
  // All first, so that no pod is evicted twice in one batch.
  if (run.drain) await Promise.all(batch.map(nodes.cordon));
  const failures: unknown[] = [];
  await pLimit(Math.max(run.first, nodes.maxUnavailable)).map(batch, async (node) => {
    try {
      if (run.drain && failures.length === 0) {
        run.onProgress?.(`Draining ${node}`);
        await drainNode(run, node, isEvictable);
      }
      if (failures.length > 0) return;
      run.onProgress?.(`Replacing the pods on ${node}`);
      touched.add(node);
      await nodes.replace(node);
    } catch (error) {
      failures.push(error);
    }
  });
  if (failures.length > 0) throw failures[0];
}

function stoppedAt(
  error: unknown,
  batch: readonly string[],
  changed: number,
  total: number,
): NetloomError {
  const { code = 'canary-failed', hint } = isNetloomError(error) ? error : {};
  const title = `The canary stopped at ${listed(batch)}, with ${changed} of ${total} nodes changed.`;
  return new NetloomError(code, `${title}\n${messageOf(error)}`, { hint, cause: error });
}
