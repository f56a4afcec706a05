// The phases of an apply whose DaemonSets go node by node. All run under the lease.
import { isNetloomError, NetloomError } from '@netloom/core';
import type { PlanOperations } from '../model/operations.js';
import { all, type ApplyContext } from '../model/session.js';
import type { ObjectRef } from '../model/types.js';
import type { Canary } from '../model/verifier.js';
import { fingerprintOf } from '../objects/digest.js';
import { needsHold, withHold } from '../objects/hold.js';
import { DAEMON_SET, keyAt, keyOf, typeOf } from '../objects/identity.js';
import { withStamp } from '../objects/pod-template.js';
import {
  maxUnavailableOf,
  outdatedNodes,
  readOnceSeen,
  replacePod,
  type DaemonSetPods,
} from '../rollout/daemon-sets.js';
import { cordon, listCordoned, uncordonUnlessMoving } from '../writes/cordons.js';
import { writeObject } from '../writes/objects.js';
import type { ApplyRun, Phase } from './execute.js';
import { CLOSING_PHASES, PRUNE, RECORD, ROLL, WRITE, writePhase } from './phases.js';

/** Nothing is pruned before the last node is done, since the old pods may need it. */
export function canaryPhases(canary: Canary): Phase[] {
  return [
    RECORD,
    writePhase((operation) => (needsHold(operation) ? withHold(operation) : operation)),
    { name: 'canary', run: (context, run) => replaceInBatches(context, run, canary) },
    { name: 'release', run: release },
    PRUNE,
    ROLL,
  ];
}

/** The same operations, whose releases tell a later run to look for cordons. */
export function withCordonsOwed(operations: PlanOperations): PlanOperations {
  const addons = operations.addons.map(({ release, ...addon }) => ({
    ...addon,
    release: { ...release, debts: release.debts && { ...release.debts, uncordon: true as const } },
  }));
  return { ...operations, addons };
}

/** Each of its pods has been waited for. A wait for the whole would hang on a node that is down. */
export function replacedByCanary({ addons }: PlanOperations, workload: ObjectRef): boolean {
  const isCreated = addons
    .flatMap(({ writes }) => writes)
    .some(({ action, address }) => action === 'create' && keyAt(address) === keyOf(workload));
  return typeOf(workload) === DAEMON_SET && !isCreated;
}

function daemonSetsOf({ addons }: PlanOperations): ObjectRef[] {
  return addons
    .flatMap(({ release }) => release.inventory.map(({ object }) => object))
    .filter((object) => typeOf(object) === DAEMON_SET);
}

async function replaceInBatches(
  context: ApplyContext,
  run: ApplyRun,
  canary: Canary,
): Promise<void> {
  const read = await all(daemonSetsOf(run.operations).map((one) => readOnceSeen(context, one)));
  for (const { live, revision } of read) run.revisions.set(live.metadata.uid, revision);
  const due = read
    .map((daemonSet) => ({ daemonSet, nodes: new Set(outdatedNodes(daemonSet)) }))
    .filter(({ nodes }) => nodes.size > 0);
  const outdated = new Set(due.flatMap(({ nodes }) => [...nodes]));
  const covered = new Set(due.flatMap(({ daemonSet }) => daemonSet.pods.map(({ node }) => node)));
  const replaced = canary({
    signal: context.signal,
    outdated: [...outdated],
    current: [...covered].filter((node) => !outdated.has(node)),
    cordoned: await listCordoned(context),
    maxUnavailable: maxUnavailableOf(due.map(({ daemonSet }) => daemonSet)),
    async replace(node) {
      for (const { daemonSet, nodes } of due)
        if (nodes.has(node)) await replacePod(context, daemonSet, node);
    },
    cordon: (node) => cordon(context, node),
    uncordon: (node) => uncordonUnlessMoving(context, node),
  });
  await replaced.catch((error: unknown) => {
    throw context.signal?.aborted ? error : stopped(error, run.operations);
  });
}

function stopped(error: unknown, { addons }: PlanOperations): unknown {
  if (!isNetloomError(error)) return error;
  const rollbacks = addons.flatMap(({ release, undo }) =>
    typeof undo === 'number' ? `\`netloom rollback ${release.spec.name} --to ${undo}\`` : [],
  );
  const wayBack = rollbacks.length > 0 ? ` To go back, run ${rollbacks.join(' and ')}.` : '';
  const hint = `The other nodes keep their old pods. Run the same command again to continue, or apply a fix with --canary.${wayBack}`;
  return new NetloomError(error.code, error.message, {
    hint: [error.hint, hint].filter(Boolean).join(' '),
    cause: error,
  });
}

/** Gives the held DaemonSets their own update strategy. */
async function release(context: ApplyContext, run: ApplyRun): Promise<void> {
  const held = run.operations.addons.flatMap(({ writes }) => writes).filter(needsHold);
  const quiet = { ...context, report: () => undefined };
  await all(
    held.map(async (operation) => {
      const again = { ...operation, inherit: undefined, resourceVersion: undefined };
      const live = await writeObject(quiet, again, false);
      if (live) run.fingerprints.set(operation, fingerprintOf(live));
    }),
  );
}

/**
 * For the undo of a canary. With their earlier stamps, the templates are again those that the
 * untouched pods run. So none of those restarts, and no node needs replacing.
 */
export function sparingOldPods(
  operations: PlanOperations,
  stamps: Readonly<Record<string, number>>,
): PlanOperations {
  const addons = operations.addons.map(({ release, writes, ...addon }) => ({
    ...addon,
    release: {
      ...release,
      debts: release.debts && {
        ...release.debts,
        stamps: { ...release.debts.stamps, ...stamps },
        markNodes: undefined,
      },
    },
    writes: writes.map((write) => {
      const stamp = stamps[keyAt(write.address)];
      return stamp === undefined ? write : { ...write, body: withStamp(write.body, stamp) };
    }),
  }));
  return { ...operations, addons };
}

/** The phases of that undo. `failed` is the run that it takes back. */
export function putBackPhases(failed: ApplyRun): Phase[] {
  const run = async (context: ApplyContext, { operations }: ApplyRun): Promise<void> => {
    const written = new Set(daemonSetsOf(failed.operations).map(keyOf));
    for (const workload of daemonSetsOf(operations).filter((one) => written.has(keyOf(one)))) {
      const daemonSet = await readOnceSeen(context, workload);
      for (const node of nodesThatRan(daemonSet, failed))
        await replacePod(context, daemonSet, node);
    }
  };
  return [RECORD, WRITE, { name: 'canary', run }, PRUNE, ROLL, ...CLOSING_PHASES];
}

function nodesThatRan({ live, pods }: DaemonSetPods, { revisions }: ApplyRun): string[] {
  const revision = revisions.get(live.metadata.uid);
  return pods.filter((pod) => revision && pod.revision === revision).map(({ node }) => node);
}
