import { NetloomError, valueAt, type KubeObject } from '@netloom/core';
import { sleep } from '@netloom/io/abort';
import { isKubeError } from '@netloom/kube';
import { readPod, reasonOf, type PodState } from '../pods/state.js';
import { isRefusal } from './access.js';
import { EVENTS, PODS, type Connection } from './resources.js';

/** The pods of one namespace, followed by a watch, so that waiting for them costs no requests. */
export interface Pods {
  /** Of those made and not removed. */
  count(): number;
  state(name: string): PodState;
  /** Rejects if the API server refuses it. */
  create(pod: KubeObject): Promise<void>;
  remove(name: string): Promise<void>;
  /** Waits until each has reached the stage, or has failed. One that takes too long counts as failed. */
  settle(names: readonly string[], goal: 'running' | 'finished', limits: Limits): Promise<void>;
  stop(): Promise<void>;
}

export interface Limits {
  /** For a pod that has a problem or is unseen, since any pod last advanced. */
  readonly stallMs: number;
  /** For a client's script. */
  readonly workMs: number;
}

/** A pod of which the kubelet has no complaint may be pulling its image. */
const SLOW_START_MS = 60_000;
const POLL_MS = 50;
/** Pods start in spite of these. */
const HARMLESS = ['MissingClusterDNS', 'DNSConfigForming'];

export function followPods(
  { kube, signal }: Connection,
  namespace: string,
  onWarning: (message: string) => void,
): Pods {
  const states = new Map<string, PodState>();
  const complaints = new Map<string, string>();
  const stopped = new AbortController();
  let advancedAt = performance.now();
  let broken: unknown;

  const fail = (name: string, reason: string, isImage?: boolean): PodState => ({
    name,
    stage: 'failed',
    addresses: {},
    problem: { reason, isImage },
  });
  const state = (name: string): PodState => states.get(name) ?? fail(name, 'it was deleted');

  function update(next: PodState): void {
    const stage = states.get(next.name)?.stage;
    if (!stage || stage === 'finished' || stage === 'failed') return;
    if (stage !== next.stage) advancedAt = performance.now();
    states.set(next.name, next);
  }

  function replaceAll(found: readonly PodState[]): void {
    const names = new Set(found.map(({ name }) => name));
    found.forEach(update);
    for (const { name, stage } of states.values()) {
      // One that is unseen may be newer than the list.
      if (stage !== 'unseen' && !names.has(name)) update(fail(name, 'it was deleted'));
    }
  }

  const complain = ([name, reason]: readonly string[]): void => {
    if (name && reason && states.has(name)) complaints.set(name, reason);
  };
  const watches = [
    kube.watch(PODS, {
      namespace,
      signal: stopped.signal,
      select: readPod,
      onList: replaceAll,
      onChange: update,
      onDelete: ({ name }) => update(fail(name, 'it was deleted')),
    }),
    kube
      .watch(EVENTS, {
        namespace,
        signal: stopped.signal,
        fieldSelector: 'type=Warning,involvedObject.kind=Pod',
        select: (event) =>
          HARMLESS.includes(String(event.reason))
            ? []
            : [String(valueAt(event, 'involvedObject', 'name')), reasonOf(event)],
        onList: (events) => events.forEach(complain),
        onChange: complain,
        onDelete: () => undefined,
        onError(error) {
          if (isKubeError(error, 403)) throw error;
        },
      })
      .catch(() =>
        onWarning('Events cannot be watched, so a pod that does not start may lack a reason.'),
      ),
  ].map((watch) => watch.catch((error: unknown) => void (broken = error)));

  function overdue(
    { name, stage, problem }: PodState,
    { stallMs, workMs }: Limits,
  ): PodState | undefined {
    const idleMs = performance.now() - advancedAt;
    const complaint = problem?.reason ?? complaints.get(name);
    const after = (limitMs: number, reason: string): PodState | undefined =>
      idleMs > limitMs ? fail(name, reason, problem?.isImage) : undefined;
    if (stage === 'running') return after(workMs + stallMs, 'its kubelet reported no result');
    if (complaint) return after(stallMs, complaint);
    if (stage === 'unseen') return after(stallMs, 'its kubelet has not picked it up');
    return after(Math.max(stallMs, SLOW_START_MS), 'it is still being created');
  }

  return {
    count: () => states.size,
    state,
    async create(pod) {
      const { name } = pod.metadata;
      states.set(name, { name, stage: 'unseen', addresses: {} });
      try {
        await kube.create({ resource: PODS, namespace, name }, pod, { signal });
      } catch (error) {
        // A webhook that runs on a broken network stops every pod, and is no matter of permission.
        if (isKubeError(error, 500) && error.serverMessage.includes('calling webhook')) {
          update(fail(name, error.serverMessage));
        } else if (isRefusal(error)) {
          throw new NetloomError(
            'probe-refused',
            `The API server refuses the probe's pods: ${error.serverMessage}`,
            {
              hint: 'Check the image name, or exempt namespaces with the label netloom.dev/probe from that rule.',
              cause: error,
            },
          );
        } else if (!isKubeError(error, 409)) throw error;
      }
      advancedAt = performance.now();
    },
    async remove(name) {
      states.delete(name);
      complaints.delete(name);
      await kube.delete({ resource: PODS, namespace, name }, { signal });
    },
    async settle(names, goal, limits) {
      const pending = (): PodState[] =>
        names.map(state).filter(({ stage }) => ![goal, 'finished', 'failed'].includes(stage));
      while (pending().length > 0) {
        stopped.signal.throwIfAborted();
        if (broken) throw broken;
        if (pending().every((pod) => overdue(pod, limits))) {
          // The silence may be the watch's, and must not be blamed on a node.
          replaceAll((await kube.list(PODS, { namespace, signal })).map(readPod));
          pending()
            .flatMap((pod) => overdue(pod, limits) ?? [])
            .forEach(update);
        } else await sleep(POLL_MS, signal);
      }
    },
    async stop() {
      stopped.abort();
      await Promise.all(watches);
    },
  };
}
