import { NetloomError } from '@netloom/core';
import { deniedRights, type Right } from '@netloom/kube';
import type { Connection } from './resources.js';

export const DRAIN_RIGHTS: readonly Right[] = [
  { verb: 'get', resource: 'nodes' },
  { verb: 'patch', resource: 'nodes' },
  { verb: 'get', resource: 'pods' },
  { verb: 'create', resource: 'pods', subresource: 'eviction' },
  { verb: 'list', group: 'policy', resource: 'poddisruptionbudgets' },
];

/** Asks before the first write, so that a run does not stop half way for want of a right. */
export async function requireRights(
  { kube, signal }: Connection,
  rights: readonly Right[],
): Promise<void> {
  const denied = await deniedRights(kube, rights, { signal });
  if (denied.length === 0) return;
  throw new NetloomError(
    'canary-forbidden',
    `Nothing was changed. To drain nodes, RBAC must let you ${denied.join(', ')}.`,
    {
      hint: 'Ask a cluster administrator for the ClusterRole netloom-canary, which is in docs/rbac.md.',
    },
  );
}
