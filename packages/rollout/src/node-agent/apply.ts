import { sleep } from '@netloom/io/abort';
import { withLease } from '@netloom/kube';
import { runJob } from './jobs/run-job.js';
import type { NodeSetup, NodeSetupPlan } from './model.js';
import { awaitsCloud, rangesOf } from '../nodes/facts.js';
import { appliedOrFailed, hasChanges } from './plan.js';
import { eachNode, listNodes, requestFor, type Session } from './session.js';

/** Enough for kube-controller-manager to notice a Node that has only just registered. */
const ALLOCATOR_MS = 10_000;
const POLL_MS = 500;

/**
 * Applies each node's plan, and returns every node of the plan as it then stands. An agent refuses,
 * with `plan-stale`, to make other changes than those that were planned.
 */
export async function applyNodes(session: Session, { nodes }: NodeSetupPlan): Promise<NodeSetup[]> {
  const due = nodes.filter(hasChanges);
  if (due.length === 0) return [...nodes];
  // Each node has a lock of its own. This keeps two runs from leaving each with half of the nodes.
  const onWait = (holder: string): void => session.onEvent?.({ type: 'node-lease-wait', holder });
  const { kube, signal, timeoutMs } = session;
  const claim = { namespace: 'kube-system', name: 'netloom-node-setup', timeoutMs, signal, onWait };
  return withLease(kube, claim, async (stop) => {
    const leased = { ...session, signal: stop };
    const results = await eachNode(leased, 'apply', due, async ({ name, facts, plan }) => {
      const request = await requestFor(session, session.tasksFor(facts), plan.digest);
      return appliedOrFailed(name, await runJob(leased, name, request));
    });
    return [...nodes.filter((node) => !hasChanges(node)), ...results];
  });
}

/** Returns once each of these Nodes has a pod range, or has had long enough to get one. */
export async function waitForRanges(session: Session, names: readonly string[]): Promise<void> {
  const { cluster, timeoutMs, signal, onEvent } = session;
  const start = performance.now();
  let lastInCloud = start;
  for (let isFirst = true; ; isFirst = false) {
    const lacking = (await listNodes(session, names)).filter((node) => rangesOf(node).length === 0);
    const now = performance.now();
    if (lacking.some((node) => awaitsCloud(node, cluster))) lastInCloud = now;
    if (lacking.length === 0 || now - start >= timeoutMs || now - lastInCloud >= ALLOCATOR_MS)
      return;
    if (isFirst)
      onEvent?.({ type: 'node-range-wait', nodes: lacking.map(({ metadata }) => metadata.name) });
    await sleep(POLL_MS, signal);
  }
}
