import { NetloomError } from '@netloom/core';
import { listed } from '@netloom/io/names';
import { deniedRights, isKubeError, type KubeError, type Resource } from '@netloom/kube';
import { NAMESPACES, NODES, PODS, SERVICE_ACCOUNTS, SERVICES } from './resources.js';
import type { Connection } from './resources.js';

/** Without any other right that the manual lists, the probe still runs, and says what it left out. */
const NEEDED: readonly (readonly [Resource, ...verbs: string[]])[] = [
  [NODES, 'list'],
  [NAMESPACES, 'create', 'get', 'patch', 'delete'],
  [SERVICE_ACCOUNTS, 'create'],
  [PODS, 'create', 'list', 'watch', 'delete'],
  [SERVICES, 'create', 'delete'],
];

/** Asks before the first write, so that nothing is made that could not be deleted. */
export async function requireAccess(
  { kube, signal }: Connection,
  namespace: string,
): Promise<void> {
  const rights = NEEDED.flatMap(([{ plural, namespaced }, ...verbs]) =>
    verbs.map((verb) => ({ verb, resource: plural, ...(namespaced && { namespace }) })),
  );
  const missing = await deniedRights(kube, rights, { signal });
  if (missing.length === 0) return;
  throw new NetloomError(
    'probe-forbidden',
    `The probe cannot run, because RBAC forbids you to ${listed(missing, Infinity)}.`,
    {
      hint: 'Ask a cluster administrator for the ClusterRole netloom-verify, which is in docs/rbac.md.',
    },
  );
}

/** The API server has considered the request, and will not have it: by RBAC, admission or a quota. */
export function isRefusal(error: unknown): error is KubeError {
  return isKubeError(error, 400, 403, 422);
}
