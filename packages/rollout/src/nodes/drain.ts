import { NetloomError, type ErrorCode, type KubeObject } from '@netloom/core';
import { sleep } from '@netloom/io/abort';
import { listed } from '@netloom/io/names';
import { isKubeError } from '@netloom/kube';
import { adviceOn, findLosses, nameOfPod } from './evictions.js';
import { PODS, type Connection } from './resources.js';
import { waitFor, type Waiting } from './wait.js';

const RETRY_MS = 1000;

export interface Drain extends Waiting {
  /** The losses that have been consented to. */
  readonly allowCodes?: readonly string[];
}

export function podsOn({ kube, signal }: Connection, node: string): Promise<KubeObject[]> {
  return kube.list(PODS, { fieldSelector: `spec.nodeName=${node}`, signal });
}

/** Evicts those pods of a cordoned node that `isDue` picks, and returns them once they have gone. */
export async function drainNode(
  drain: Drain,
  node: string,
  isDue: (pod: KubeObject) => boolean,
): Promise<KubeObject[]> {
  const deadline = performance.now() + drain.timeoutMs;
  // One list only: a pod that tolerates the cordon may come back for ever.
  const pods = (await podsOn(drain, node)).filter(isDue);
  refuseLosses(drain, node, pods);
  const results = await Promise.allSettled(pods.map((pod) => evict(drain, pod, deadline)));
  for (const result of results) if (result.status === 'rejected') throw result.reason;
  const uids = new Set(pods.map(({ metadata }) => metadata.uid));
  const lingering = async (): Promise<string | undefined> => {
    const left = (await podsOn(drain, node)).filter(({ metadata }) => uids.has(metadata.uid));
    if (left.length === 0) return undefined;
    return `these pods on ${node} have not ended: ${listed(left.map(nameOfPod))}`;
  };
  if (pods.length > 0)
    await waitFor(drain, lingering, 'drain-timeout' satisfies ErrorCode, deadline);
  return pods;
}

export function refuseLosses(drain: Drain, node: string, pods: readonly KubeObject[]): void {
  const losses = findLosses(pods, drain.allowCodes);
  if (losses.length > 0) {
    const lines = [`${node} cannot be drained.`, ...losses.map(({ message }) => message)];
    throw new NetloomError('drain-blocked', lines.join(' '), { hint: adviceOn(losses) });
  }
}

async function evict(drain: Drain, pod: KubeObject, deadline: number): Promise<void> {
  const { kube, signal, onProgress } = drain;
  const { namespace, name, uid } = pod.metadata;
  const eviction = {
    apiVersion: 'policy/v1',
    kind: 'Eviction',
    metadata: { namespace, name },
    deleteOptions: { preconditions: { uid } },
  };
  const address = { resource: PODS, namespace, name };
  for (let isFirst = true; ; isFirst = false) {
    try {
      return void (await kube.create({ ...address, subresource: 'eviction' }, eviction, {
        signal,
      }));
    } catch (error) {
      if (!isKubeError(error) || error.status === undefined) throw error;
      if ((await kube.get(address, { metadataOnly: true, signal }))?.metadata.uid !== uid) return;
      const why = error.causes[0]?.message ?? error.serverMessage;
      if (!isKubeError(error, 409, 429) || performance.now() > deadline) {
        throw new NetloomError('drain-blocked', `${nameOfPod(pod)} cannot be evicted: ${why}`, {
          hint: isKubeError(error, 429)
            ? 'Add a replica, loosen its PodDisruptionBudget, or raise --timeout.'
            : undefined,
        });
      }
      if (isFirst) onProgress?.(`Waiting to evict ${nameOfPod(pod)}: ${why}`);
    }
    await sleep(RETRY_MS, signal);
  }
}
