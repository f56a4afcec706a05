// What a plan says of pods that are replaced node by node.
import { NetloomError } from '@netloom/core';
import { isKubeError } from '@netloom/kube';
import type { PlanContext } from '../cluster-state/context.js';
import { isDeletion, type Comparison } from '../model/comparison.js';
import { refusal, warning, type PlanIssue } from '../model/issues.js';
import { all } from '../model/session.js';
import type { ObjectRef, Restart } from '../model/types.js';
import { DAEMON_SET, describe, keyOf, refAt, typeOf } from '../objects/identity.js';
import { stampOf } from '../objects/pod-template.js';
import { outdatedNodes, readDaemonSet } from '../rollout/daemon-sets.js';

const isDaemonSet = (object: ObjectRef): boolean => typeOf(object) === DAEMON_SET;

/** The DaemonSets whose template stays, and which have pods of an earlier one. */
export async function findOutdated(
  { session, cache }: PlanContext,
  { diffs, restarts }: Comparison,
): Promise<Restart[]> {
  const restarting = new Set(restarts.map(({ workload }) => keyOf(workload)));
  const steady = diffs.filter(
    ({ action, desired: { key, item } }) =>
      isDaemonSet(item.object) && action !== 'create' && !restarting.has(key),
  );
  const found = steady.map(async ({ desired: { address, item } }): Promise<Restart[]> => {
    const live = await cache.read(address);
    const read = live && (await readDaemonSet(session, live).catch(explainRefusal(item.object)));
    const amount = read ? outdatedNodes(read).length : 0;
    const reason = `${amount} of them ${amount === 1 ? 'runs' : 'run'} an old template`;
    return amount > 0 ? [{ workload: item.object, reason, pending: false }] : [];
  });
  return (await all(found)).flat();
}

function explainRefusal(workload: ObjectRef): (error: unknown) => never {
  return (error) => {
    if (!isKubeError(error, 403)) throw error;
    throw new NetloomError(
      'canary-forbidden',
      `To replace the pods of ${describe(workload)}, Netloom must list pods and controllerrevisions in ${workload.namespace}.`,
      {
        hint: 'Ask a cluster administrator for the ClusterRole netloom-canary, which is in docs/rbac.md.',
      },
    );
  };
}

/** A canary deletes the pods of an `OnDelete` DaemonSet too. */
export function asReplaced(restart: Restart): Restart {
  return isDaemonSet(restart.workload) ? { ...restart, pending: false } : restart;
}

/** The changes that reach every node at once, whatever a canary does. */
export function checkCanary({ desired, diffs, prunes }: Comparison, isNew: boolean): PlanIssue[] {
  const { name } = desired.spec;
  const thatAre = (wanted: string): ObjectRef[] =>
    diffs
      .filter(({ action }) => action === wanted)
      .map((diff) => diff.desired.item.object)
      .filter(isDaemonSet);
  const deleted = prunes.filter(isDeletion).map(({ address }) => refAt(address));
  const atOnce = (what: string) => (object: ObjectRef) =>
    warning('not-canaried', name, `${describe(object)} ${what} on all nodes at once.`);
  return [
    ...thatAre('recreate').map((object) =>
      refusal(
        'not-canaried',
        name,
        `${describe(object)} has to be created again, which replaces all its pods at once. Apply this change without --canary.`,
      ),
    ),
    ...thatAre('create').map(atOnce(isNew ? 'is new, so it starts' : 'starts')),
    ...deleted.filter(isDaemonSet).map(atOnce('is deleted, after the last batch,')),
  ];
}

/** The stamps that the running pods have, by key. A restart for an outside object cannot be taken back. */
export function stampsBefore({ diffs, outside }: Comparison): Record<string, number> {
  return Object.fromEntries(
    diffs.flatMap(({ desired: { key, item }, live }) =>
      live && isDaemonSet(item.object) && !outside.changed.has(key) ? [[key, stampOf(live)]] : [],
    ),
  );
}
