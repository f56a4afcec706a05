import { NetloomError, type KubeObject } from '@netloom/core';
import { sleep } from '@netloom/io/abort';
import { listed } from '@netloom/io/names';
import { isKubeError } from '@netloom/kube';
import { adviceOn, findLosses, nameOfPod } from './evictions.js';
import { PODS, type Connection } from './resources.js';

const POLL_MS = 250;
const RETRY_MS = 1000;

export interface Drain extends Connection {
  readonly timeoutMs: number;
  /** The losses that have been consented to. */
  readonly allowCodes?: readonly string[];
  readonly onProgress?: (message: string) => void;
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
  await waitUntilGone(drain, node, pods, deadline);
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

async function waitUntilGone(
  drain: Drain,
  node: string,
  pods: readonly KubeObject[],
  deadline: number,
): Promise<void> {
  const uids = new Set(pods.map(({ metadata }) => metadata.uid));
  while (uids.size > 0) {
    const left = (await podsOn(drain, node)).filter(({ metadata }) => uids.has(metadata.uid));
    if (left.length === 0) return;
    if (performance.now() > deadline) {
      const message = `These pods on ${node} had not ended after ${drain.timeoutMs / 1000} s: ${listed(left.map(nameOfPod))}.`;
      throw new NetloomError('drain-timeout', message, {
        hint: 'See what holds them with `kubectl describe pod`, or raise --timeout.',
      });
    }
    await sleep(POLL_MS, drain.signal);
  }
}
