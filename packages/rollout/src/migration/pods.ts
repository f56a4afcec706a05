// Which network a pod is on. Its address is the only proof.
import { cidrContains, valueAt, type KubeObject } from '@netloom/core';
import { hasEnded } from '../nodes/evictions.js';

export function nodeOf(pod: KubeObject): string | undefined {
  const node = valueAt(pod, 'spec', 'nodeName');
  return typeof node === 'string' ? node : undefined;
}

export function needsNetwork(pod: KubeObject): boolean {
  return nodeOf(pod) !== undefined && !hasEnded(pod) && !valueAt(pod, 'spec', 'hostNetwork');
}

/** Undefined while it has no address. */
export function isIn(ranges: readonly string[], pod: KubeObject): boolean | undefined {
  const address = valueAt(pod, 'status', 'podIP');
  if (typeof address !== 'string') return undefined;
  return ranges.some((range) => cidrContains(range, address));
}

export function daemonSetOf({ metadata }: KubeObject): { name: string; uid: string } | undefined {
  return metadata.ownerReferences?.find(
    ({ kind, controller }) => controller && kind === 'DaemonSet',
  );
}
