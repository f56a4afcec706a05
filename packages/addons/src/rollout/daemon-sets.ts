// Replaces the pods of DaemonSets one node at a time, in place of their controller.
import { NetloomError, valueAt, type KubeObject } from '@netloom/core';
import { all, pollUntil, type ApplyContext, type Session } from '../model/session.js';
import type { ObjectRef } from '../model/types.js';
import { conditionOf } from '../objects/content.js';
import { addressOf, describe, refOf } from '../objects/identity.js';
import { DAEMON_SETS, NODES, PODS } from '../objects/resources.js';
import { lastWordsOf } from './last-words.js';
import { belongsTo, currentRevisionOf, podsOf, revisionOfPod, troublesOf } from './pods.js';
import { hasSeenChange } from './progress.js';

export interface DaemonSetPods {
  readonly live: KubeObject;
  /** Of its present template. */
  readonly revision: string | undefined;
  /** Those that have a node. */
  readonly pods: readonly { readonly node: string; readonly revision: string | undefined }[];
}

export async function readDaemonSet(session: Session, live: KubeObject): Promise<DaemonSetPods> {
  const [revision, pods] = await Promise.all([
    currentRevisionOf(session, live),
    podsOf(session, live),
  ]);
  return {
    live,
    revision,
    pods: pods.filter(belongsTo(live)).flatMap((pod) => {
      const node = valueAt(pod, 'spec', 'nodeName');
      return typeof node === 'string' ? { node, revision: revisionOfPod(pod) } : [];
    }),
  };
}

export function outdatedNodes({ revision, pods }: DaemonSetPods): string[] {
  return pods.filter((pod) => isOutdated(pod.revision, revision)).map(({ node }) => node);
}

/** Without a known revision, no pod is proved to be out of date. */
function isOutdated(pod: string | undefined, current: string | undefined): boolean {
  return current !== undefined && pod !== current;
}

/** Until the controller has seen a change, it would put the old template in a deleted pod's place. */
export async function readOnceSeen(
  context: ApplyContext,
  workload: ObjectRef,
): Promise<DaemonSetPods> {
  const { kube, signal, timeoutMs } = context;
  let live: KubeObject | undefined;
  const isSeen = await pollUntil(context, timeoutMs, async () => {
    live = await kube.get(addressOf(DAEMON_SETS, workload), { signal });
    return live !== undefined && hasSeenChange(live);
  });
  if (live && isSeen) return readDaemonSet(context, live);
  throw new NetloomError(
    'rollout-timeout',
    `The controller had not seen the change to ${describe(workload)} after ${timeoutMs / 1000} s.`,
    { hint: 'Check that kube-controller-manager runs, then run the same command again.' },
  );
}

/** Returns once the node has an available pod of the present template, or has been deleted. */
export async function replacePod(
  context: ApplyContext,
  { live, revision }: DaemonSetPods,
  node: string,
): Promise<void> {
  const { kube, signal, timeoutMs } = context;
  await checkUnchanged(context, live);
  const onNode = async (): Promise<KubeObject[]> =>
    (await podsOf(context, live, node)).filter(belongsTo(live));
  let pods = await onNode();
  await all(
    pods
      .filter((pod) => isOutdated(revisionOfPod(pod), revision))
      .map(({ metadata: { namespace, name, uid } }) =>
        kube.delete({ resource: PODS, namespace, name }, { uid, signal }),
      ),
  );
  const minReadyMs = Number(valueAt(live, 'spec', 'minReadySeconds') ?? 0) * 1000;
  let readySince: number | undefined;
  const isAvailable = await pollUntil(context, timeoutMs, async () => {
    pods = await onNode();
    if (pods.length === 0 && (await isDeleted(context, node))) return true;
    const isReady = pods.some((pod) => revisionOfPod(pod) === revision && isRunning(pod));
    readySince = isReady ? (readySince ?? performance.now()) : undefined;
    return readySince !== undefined && performance.now() - readySince >= minReadyMs;
  });
  if (!isAvailable) throw await notReplaced(context, refOf(live), node, pods);
}

/** Asked as a list, which every role may make. */
async function isDeleted({ kube, signal }: Session, node: string): Promise<boolean> {
  const fieldSelector = `metadata.name=${node}`;
  return (await kube.list(NODES, { fieldSelector, metadataOnly: true, signal })).length === 0;
}

function isRunning(pod: KubeObject): boolean {
  return !pod.metadata.deletionTimestamp && conditionOf(pod, 'Ready').status === 'True';
}

async function checkUnchanged({ kube, signal }: Session, read: KubeObject): Promise<void> {
  const workload = refOf(read);
  const now = await kube.get(addressOf(DAEMON_SETS, workload), { metadataOnly: true, signal });
  const { uid, generation } = read.metadata;
  if (now?.metadata.uid === uid && now?.metadata.generation === generation) return;
  throw new NetloomError(
    'changed-meanwhile',
    `Someone changed ${describe(workload)} while its pods were being replaced.`,
    { hint: 'See what changed with `netloom status`, then run the same command again.' },
  );
}

async function notReplaced(
  context: ApplyContext,
  workload: ObjectRef,
  node: string,
  pods: readonly KubeObject[],
): Promise<NetloomError> {
  const words = await lastWordsOf(context, pods);
  const lines = pods.flatMap((pod) => [
    `  ${pod.metadata.name}: ${troublesOf(pod).join('; ') || 'has not been ready for long enough'}`,
    ...(words.get(pod.metadata.name) ?? []).map((line) => `    ${line}`),
  ]);
  const title = `${describe(workload)} had no available pod on ${node} after ${context.timeoutMs / 1000} s.`;
  return new NetloomError('rollout-timeout', [title, ...lines].join('\n'));
}

/** The fewest nodes that any of them may lose at once. It is at least one. */
export function maxUnavailableOf(daemonSets: readonly DaemonSetPods[]): number {
  const limits = daemonSets.map(({ live, pods }) => {
    const limit = valueAt(live, 'spec', 'updateStrategy', 'rollingUpdate', 'maxUnavailable');
    return typeof limit === 'string'
      ? Math.ceil((parseInt(limit) * pods.length) / 100)
      : Number(limit ?? 1);
  });
  return Math.max(1, limits.length > 0 ? Math.min(...limits) : 1);
}
