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
import { batchesOf, type Pace } from './batches.js';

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
  const due = await chooseOrder(run, nodes);
  const done = [...nodes.current];
  const batches = batchesOf(due, due.length + done.length, run);
  if (done.length > 0 && due.length > 0) {
    // The run that changed them may have been cut, or have stopped for them.
    await verifyPresent(run, done, [due]);
    for (const node of nodes.cordoned) if (done.includes(node)) await nodes.uncordon(node);
  }
  for (const [index, planned] of batches.entries()) {
    const batch = await stillThere(run, planned);
    if (batch.length === 0) continue;
    const waiting = batches.slice(index + 1).flat();
    const touched = new Set<string>();
    try {
      await replaceBatch(run, nodes, batch, touched);
      await verifyPresent(run, batch, [done, waiting]);
    } catch (error) {
      if (run.signal?.aborted) throw error;
      const spared = run.drain ? batch.filter((node) => !touched.has(node)) : [];
      await Promise.allSettled(spared.map(nodes.uncordon));
      throw stoppedAt(error, batch, done.length + touched.size, due.length + nodes.current.length);
    }
    if (run.drain) await Promise.all(batch.map(nodes.uncordon));
    done.push(...batch);
  }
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
  const nodes = await kube.list(NODES, { metadataOnly: true, signal });
  const present = new Set(nodes.map(({ metadata }) => metadata.name));
  return names.filter((name) => present.has(name));
}

async function verifyPresent(
  run: CanaryRun,
  names: readonly string[],
  against: readonly (readonly string[])[],
): Promise<void> {
  const present = await stillThere(run, names);
  if (present.length > 0) await run.verify(present, against);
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
