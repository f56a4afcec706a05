// Which pods a drain evicts, and what stands in its way.
import { isRecord, valueAt, type KubeObject } from '@netloom/core';
import { listed } from '@netloom/io/names';
import { isReady, listAt } from './facts.js';

export interface Obstacle {
  /** `--allow` lifts the first two. Nothing lifts the others. */
  readonly code: 'pod-without-controller' | 'pod-local-data' | 'pod-budget' | 'pod-static';
  readonly message: string;
}

export const DRAIN_CODES: readonly string[] = ['pod-without-controller', 'pod-local-data'];

export function nameOfPod({ metadata }: KubeObject): string {
  return `${metadata.namespace}/${metadata.name}`;
}

function controllerOf({ metadata }: KubeObject): string | undefined {
  return metadata.ownerReferences?.find(({ controller }) => controller)?.kind;
}

export function hasEnded(pod: KubeObject): boolean {
  return ['Succeeded', 'Failed'].includes(String(valueAt(pod, 'status', 'phase')));
}

export function isReadyPod(pod: KubeObject): boolean {
  return !pod.metadata.deletionTimestamp && isReady(pod);
}

export function isProbe({ metadata }: KubeObject): boolean {
  return metadata.labels?.['netloom.dev/probe'] !== undefined;
}

function isStatic({ metadata }: KubeObject): boolean {
  return metadata.annotations?.['kubernetes.io/config.mirror'] !== undefined;
}

/** The others would only come back on the same node. */
export function isEvictable(pod: KubeObject): boolean {
  return !hasEnded(pod) && !isProbe(pod) && !isStatic(pod) && controllerOf(pod) !== 'DaemonSet';
}

/** What evicting these pods would lose for good, less what `allowed` consents to. */
export function findLosses(
  pods: readonly KubeObject[],
  allowed: readonly string[] = [],
): Obstacle[] {
  const staying = pods.filter((pod) => !pod.metadata.deletionTimestamp && !isProbe(pod));
  // A DaemonSet's pod loses them at each of its updates.
  const hasLocalData = (pod: KubeObject): boolean =>
    controllerOf(pod) !== 'DaemonSet' &&
    listAt(pod, 'spec', 'volumes').some(({ emptyDir }) => emptyDir);
  return [
    ...obstacle(
      'pod-without-controller',
      'No controller would recreate these pods',
      staying.filter((pod) => !controllerOf(pod) && !isStatic(pod)),
    ),
    ...obstacle(
      'pod-local-data',
      'These pods would lose the data in their emptyDir volumes',
      staying.filter(hasLocalData),
    ),
    ...obstacle(
      'pod-static',
      'Only their kubelet can restart these static pods',
      staying.filter(isStatic),
    ),
  ].filter(({ code }) => !(DRAIN_CODES.includes(code) && allowed.includes(code)));
}

/** The budgets that allow no eviction although all their pods are healthy, so that waiting would not help. */
export function findTightBudgets(
  pods: readonly KubeObject[],
  budgets: readonly KubeObject[],
): Obstacle[] {
  return budgets.flatMap((budget) => {
    const count = (field: string): number => Number(valueAt(budget, 'status', field) ?? 0);
    const isHealthy = count('expectedPods') > 0 && count('currentHealthy') >= count('expectedPods');
    if (count('disruptionsAllowed') > 0 || !isHealthy) return [];
    const title = `The PodDisruptionBudget ${nameOfPod(budget)} lets none of its pods be evicted`;
    const covered = pods.filter((pod) => covers(budget, pod));
    return obstacle('pod-budget', title, covered);
  });
}

function obstacle(code: Obstacle['code'], title: string, pods: readonly KubeObject[]): Obstacle[] {
  return pods.length > 0 ? [{ code, message: `${title}: ${listed(pods.map(nameOfPod))}.` }] : [];
}

function covers(budget: KubeObject, { metadata: { namespace, labels = {} } }: KubeObject): boolean {
  const selector = valueAt(budget, 'spec', 'selector');
  if (!isRecord(selector) || namespace !== budget.metadata.namespace) return false;
  const wanted = Object.entries(isRecord(selector.matchLabels) ? selector.matchLabels : {});
  return (
    wanted.every(([key, value]) => labels[key] === value) &&
    listAt(budget, 'spec', 'selector', 'matchExpressions').every(({ key, operator, values }) => {
      const value = labels[String(key)];
      const isMatch = Array.isArray(values) ? values.includes(value) : value !== undefined;
      return isMatch === (operator === 'In' || operator === 'Exists');
    })
  );
}

export function adviceOn(obstacles: readonly Obstacle[]): string {
  const codes = [...new Set(obstacles.map(({ code }) => code))];
  const flags = codes.filter((code) => DRAIN_CODES.includes(code)).map((code) => `--allow ${code}`);
  return [
    ...(flags.length > 0 ? [`Move those pods yourself, or pass ${flags.join(' ')}.`] : []),
    ...(codes.includes('pod-budget') ? ['Add a replica, or loosen the budget.'] : []),
    ...(codes.includes('pod-static')
      ? ["Move their manifests out of the kubelet's static pod folder until the node is done."]
      : []),
  ].join(' ');
}
