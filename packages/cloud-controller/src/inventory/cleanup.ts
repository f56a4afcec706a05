import { messageOf, NetloomError } from '@netloom/core';
import type {
  CleanupPlan,
  CleanupScope,
  CleanupStep,
  CloudProvider,
  CloudWrite,
} from '@netloom/core';
import type { Kube } from '@netloom/kube';
import { clusterUidOf } from '../services/context.js';
import { inventoryOf, readUsage } from './cluster.js';

/** The orphans of the cluster that `kube` reaches, or all of a cluster that is gone. `kube` then only shows that it is not. */
export type CleanupTarget =
  | { readonly kube: Kube; readonly clusterUid?: undefined }
  | { readonly kube?: Kube; readonly clusterUid: string };

export interface CloudCleanup extends CleanupPlan {
  readonly clusterUid: string;
}

export interface CleanupResult extends CleanupStep {
  /** `skipped` if a fresh look no longer proves the step right. */
  readonly outcome: 'done' | 'skipped' | 'failed';
  readonly reason?: string;
}

export interface CleanupOptions {
  readonly signal?: AbortSignal;
  readonly onWrite?: (write: CloudWrite, step: CleanupStep) => void;
  readonly onResult?: (result: CleanupResult) => void;
}

/** Only reads. */
export async function planCloudCleanup(
  cloud: CloudProvider,
  target: CleanupTarget,
  { signal }: Pick<CleanupOptions, 'signal'> = {},
): Promise<CloudCleanup> {
  const clusterUid = target.clusterUid ?? (await clusterUidOf(target.kube, signal));
  const answering = await stillAnswers(target, signal);
  const plan = await inventoryOf(cloud).planCleanup(scopeOf(target, clusterUid, signal), {
    signal,
  });
  return { clusterUid, steps: plan.steps, blockers: [...answering, ...plan.blockers] };
}

/** A blocker, if the cluster that is said to be gone is the very one that `kube` reaches. */
async function stillAnswers(
  { kube, clusterUid }: CleanupTarget,
  signal: AbortSignal | undefined,
): Promise<string[]> {
  if (!kube || !clusterUid || clusterUid !== (await clusterUidOf(kube, signal))) return [];
  return [
    `The cluster at ${kube.server} has that UID, and still answers. To clean up after its deleted Services, use --orphans.`,
  ];
}

/** Someone may have taken their time over the plan, and a step's own proof looks only at what is around it. */
async function blockersNow(
  cloud: CloudProvider,
  target: CleanupTarget,
  signal: AbortSignal | undefined,
): Promise<readonly string[]> {
  const { clusterUid } = target;
  if (!clusterUid) return [];
  const inventory = inventoryOf(cloud);
  const answering = await stillAnswers(target, signal);
  const signs =
    (await inventory.blockers?.(clusterUid, { signal })) ??
    (await inventory.planCleanup({ clusterUid }, { signal })).blockers;
  return [...answering, ...signs];
}

/**
 * Takes the plan's steps in order, and no others. Each is proved again first. A step that fails does not stop
 * the rest, since each stands on its own proof. Throws `plan-blocked` before any write if there are blockers.
 */
export async function applyCloudCleanup(
  cloud: CloudProvider,
  target: CleanupTarget,
  { clusterUid, steps, blockers }: CloudCleanup,
  { signal, onWrite, onResult }: CleanupOptions = {},
): Promise<CleanupResult[]> {
  const current = blockers.length > 0 ? blockers : await blockersNow(cloud, target, signal);
  if (current.length > 0)
    throw new NetloomError('plan-blocked', `Nothing was deleted. ${current.join(' ')}`);
  const scope = scopeOf(target, clusterUid, signal);
  const results: CleanupResult[] = [];
  for (const step of steps.filter(({ action }) => action !== 'keep')) {
    const call = { signal, onWrite: (write: CloudWrite) => onWrite?.(write, step) };
    const result = await inventoryOf(cloud)
      .cleanUp(step, scope, call)
      .then(
        (reason): CleanupResult => ({ ...step, outcome: reason ? 'skipped' : 'done', reason }),
        (error: unknown): CleanupResult => {
          signal?.throwIfAborted();
          return { ...step, outcome: 'failed', reason: messageOf(error) };
        },
      );
    results.push(result);
    onResult?.(result);
  }
  return results;
}

function scopeOf(
  target: CleanupTarget,
  clusterUid: string,
  signal: AbortSignal | undefined,
): CleanupScope {
  if (target.clusterUid !== undefined) return { clusterUid };
  const { kube } = target;
  return {
    clusterUid,
    async usage() {
      // Behind one address, such as a tunnel's, the cluster may have become another.
      const [usage, uid] = await Promise.all([readUsage(kube, signal), clusterUidOf(kube, signal)]);
      if (uid === clusterUid) return usage;
      throw new NetloomError(
        'plan-stale',
        `${kube.server} is no longer the cluster ${clusterUid}.`,
      );
    },
  };
}
