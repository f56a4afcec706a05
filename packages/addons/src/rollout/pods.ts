import { isRecord, valueAt, type KubeObject } from '@netloom/core';
import { isKubeError } from '@netloom/kube';
import type { Session } from '../model/session.js';
import type { Rollout } from '../model/types.js';
import { conditionOf, listAt } from '../objects/content.js';
import { secretHider } from '../objects/refusals.js';
import { CONTROLLER_REVISIONS, PODS, REPLICA_SETS } from '../objects/resources.js';

export interface LaggingPod {
  readonly pod: KubeObject;
  readonly current: boolean;
  readonly summary: Rollout['pods'][number];
}

/** The workload's pods that run an old template or are not ready, and why. Undefined if it may not list them. */
export async function laggingPods(
  session: Session,
  workload: KubeObject,
): Promise<LaggingPod[] | undefined> {
  try {
    const [pods, revision] = await Promise.all([
      podsOf(session, workload),
      currentRevisionOf(session, workload),
    ]);
    const isCurrent = (pod: KubeObject): boolean =>
      revision === undefined || revisionOfPod(pod, workload.kind) === revision;
    return pods.flatMap((pod) => {
      const reason = [...(isCurrent(pod) ? [] : ['runs an old template']), ...troublesOf(pod)].join(
        '; ',
      );
      const node = valueAt(pod, 'spec', 'nodeName');
      const summary = {
        name: pod.metadata.name,
        ...(typeof node === 'string' ? { node } : {}),
        reason,
      };
      return reason ? [{ pod, current: isCurrent(pod), summary }] : [];
    });
  } catch (error) {
    // The workload's own summary still tells the state to someone who may not list pods.
    if (isKubeError(error, 403)) return undefined;
    throw error;
  }
}

export function podsOf(
  { kube, signal }: Session,
  workload: KubeObject,
  node?: string,
): Promise<KubeObject[]> {
  const fieldSelector = node === undefined ? undefined : `spec.nodeName=${node}`;
  return kube.list(PODS, { ...scopeOf(workload), fieldSelector, signal });
}

/** What `revisionOfPod` gives for a pod of the workload's present template. */
export async function currentRevisionOf(
  { kube, signal }: Session,
  workload: KubeObject,
): Promise<string | undefined> {
  const { kind } = workload;
  if (kind === 'StatefulSet')
    return valueAt(workload, 'status', 'updateRevision') as string | undefined;
  const numberOf = (object: KubeObject): number =>
    Number(object.revision ?? object.metadata.annotations?.['deployment.kubernetes.io/revision']);
  const resource = kind === 'DaemonSet' ? CONTROLLER_REVISIONS : REPLICA_SETS;
  const [newest] = (await kube.list(resource, { ...scopeOf(workload), signal }))
    .filter(belongsTo(workload))
    .sort((a, b) => numberOf(b) - numberOf(a));
  return newest && revisionOfPod(newest, kind);
}

export function revisionOfPod({ metadata }: KubeObject, kind = 'DaemonSet'): string | undefined {
  const hasRevisions = kind === 'DaemonSet' || kind === 'StatefulSet';
  return metadata.labels?.[hasRevisions ? 'controller-revision-hash' : 'pod-template-hash'];
}

function scopeOf(workload: KubeObject): { namespace?: string; labelSelector: string } {
  return { namespace: workload.metadata.namespace, labelSelector: selectorOf(workload) };
}

export function troublesOf(pod: KubeObject): string[] {
  const scheduled = conditionOf(pod, 'PodScheduled');
  if (pod.metadata.deletionTimestamp) return ['is terminating'];
  if (conditionOf(pod, 'Ready').status === 'True') return [];
  if (scheduled.status === 'False')
    return [`is not scheduled: ${scheduled.message ?? 'no node fits'}`];
  const containers = ['initContainerStatuses', 'containerStatuses'].flatMap((field) =>
    listAt(pod, 'status', field).flatMap((container) => troubleOf(pod, container)),
  );
  return containers.length > 0
    ? containers
    : [`is not ready (${valueAt(pod, 'status', 'phase') ?? 'no status'})`];
}

function troubleOf(pod: KubeObject, container: unknown): string[] {
  const name = valueAt(container, 'name');
  const waiting = valueAt(container, 'state', 'waiting');
  if (isRecord(waiting)) {
    return waiting.reason === 'PodInitializing'
      ? []
      : [
          `${name}: ${[waiting.reason, waiting.message && secretHider(pod)(String(waiting.message))].filter(Boolean).join(', ')}`,
        ];
  }
  const exitCode = valueAt(container, 'state', 'terminated', 'exitCode');
  if (exitCode !== undefined)
    return exitCode === 0 ? [] : [`${name}: exited with code ${exitCode}`];
  return valueAt(container, 'ready') === true ? [] : [`${name}: running, but not ready`];
}

function selectorOf(workload: KubeObject): string {
  const labels = valueAt(workload, 'spec', 'selector', 'matchLabels');
  const expressions = listAt(workload, 'spec', 'selector', 'matchExpressions').filter(isRecord);
  return [
    ...Object.entries(isRecord(labels) ? labels : {}).map(([key, value]) => `${key}=${value}`),
    ...expressions.map(({ key, operator, values }) => {
      if (operator === 'Exists') return `${key}`;
      return operator === 'DoesNotExist'
        ? `!${key}`
        : `${key} ${String(operator).toLowerCase()} (${values})`;
    }),
  ].join(',');
}

/** A selector may match the pods and revisions of others. */
export function belongsTo({ metadata: { uid } }: KubeObject): (object: KubeObject) => boolean {
  return ({ metadata }) => metadata.ownerReferences?.some((owner) => owner.uid === uid) ?? false;
}
