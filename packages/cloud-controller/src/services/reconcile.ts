import { isDeepStrictEqual } from 'node:util';
import { isNetloomError, messageOf, type BalancerNode } from '@netloom/core';
import type { Occurrence, Patch } from '../runtime/index.js';
import type { Reason, ServiceContext } from './context.js';
import { isWaiting } from './lost-creates/journal.js';
import {
  annotationPatch,
  ingressPatch,
  intentsPatch,
  releasePatch,
  withResult,
} from './patches.js';
import { invalidRanges, wantsBalancer, type Service } from './service.js';

const WAITING = 'WaitingForCloud';

/** What is remembered of a Service for which the cloud may hold something. */
export interface Tracked {
  /** As last read, with what has been written since. If it vanishes, this is what gets cleaned up. */
  service: Service;
  /** Those that the latest reconcile was given. */
  members: readonly BalancerNode[];
  /** Whether that reconcile succeeded. */
  settled: boolean;
  /** Since when none has, if not; and whether one has failed since. */
  readonly unsettledAt: number;
  hasFailed: boolean;
  /** Why that reconcile writes. A retry has the reason of the first attempt. */
  readonly reason: Reason;
}

/** Why a reconcile runs, which decides its events. */
type Cause = 'service' | 'members' | 'repair';

export function causeOf(last: Tracked | undefined, { service, members }: Tracked): Cause {
  if (!last?.settled || !isDeepStrictEqual(last.service.desired, service.desired)) return 'service';
  return last.members === members ? 'repair' : 'members';
}

/** Needs the finalizer to be on. `signal` aborts once the Service needs no load balancer. */
export async function ensure(
  context: ServiceContext,
  tracked: Tracked,
  {
    cause,
    signal,
    onlyNodesChanged,
  }: { cause: Cause; signal: AbortSignal; onlyNodesChanged: boolean },
): Promise<void> {
  const { update, record } = context;
  const { service, members } = tracked;
  const journal = context.journals.of(service);
  const refusal = refusalOf(tracked);
  tracked.hasFailed ||= refusal !== undefined;
  if (refusal) return record(service, refusal);

  const tell = (reason: string, message: string): void =>
    record(service, { type: 'Normal', reason, message });
  if (cause === 'service' && !journal.waiting())
    tell('EnsuringLoadBalancer', 'Ensuring the load balancer.');
  const failure = cause === 'members' ? 'UpdateLoadBalancerFailed' : 'SyncLoadBalancerFailed';
  await reporting({ ...context, signal }, service, failure, async () => {
    // A Service that is a load balancer again must not be taken for a deleted one.
    await context.deletions.revoke(service.uid, journal.inherit);
    signal.throwIfAborted();
    const result = await journal.during(() =>
      context.ensure(service, members, tracked.reason, { signal, onlyNodesChanged }),
    );
    // Before the writes, as the watch may tell of them sooner than their replies do.
    tracked.service = withResult(service, result);
    const annotated = await update(journal.latest(), (live) =>
      annotationPatch(live, service, result, journal.text()),
    );
    if (!annotated) return;
    await update(annotated, (live) =>
      wantsBalancer(live) ? ingressPatch(live, result.ingress) : undefined,
    );
  });
  tracked.settled = true;
  if (cause === 'service') tell('EnsuredLoadBalancer', 'The load balancer is ready.');
  if (cause === 'members') tell('UpdatedLoadBalancer', 'The load balancer has the new nodes.');
}

/** These are not retried, since only a change to the Service or the Nodes can fix them. */
export function refusalOf({
  service,
  members,
}: Pick<Tracked, 'service' | 'members'>): Occurrence | undefined {
  const outcome = 'The load balancer is not created or changed';
  const invalid = invalidRanges(service).map((range) => JSON.stringify(range));
  if (invalid.length > 0) {
    const message = `${outcome}, since these source ranges are not valid: ${invalid.join(', ')}. Write each like 192.0.2.0/24, with no leading zeros.`;
    return { type: 'Warning', reason: 'SyncLoadBalancerFailed', message };
  }
  if (members.length > 0) return undefined;
  const message = `${outcome}, since no node can be a member. A member must be initialised, have an IP address and not be excluded.`;
  return { type: 'Warning', reason: 'UnAvailableLoadBalancer', message };
}

/**
 * The finalizer comes off last, so a failure at any step leaves the Service there for a retry.
 * Resolves to false if it has to stay, because a create may still arrive.
 */
export async function cleanUp(context: ServiceContext, service: Service): Promise<boolean> {
  const { update, record } = context;
  const journal = context.journals.of(service);
  const tell = (reason: string, message: string): void =>
    record(service, { type: 'Normal', reason, message });
  const withoutIngress = (live: Service): Patch | undefined =>
    live.desired.balancedBy === 'another class' ? undefined : ingressPatch(live, []);
  if (!journal.waiting()) tell('DeletingLoadBalancer', 'Deleting the load balancer.');
  const isClean = await reporting(context, service, 'DeleteLoadBalancerFailed', async () => {
    const result = await journal.during(() => context.remove(service));
    await recordDeletion(context, service);
    const waiting = journal.waiting();
    if (waiting) {
      const rest = await update(journal.latest(), (live) => intentsPatch(live, journal.text()));
      if (rest) await update(rest, withoutIngress);
      tell(WAITING, `${waiting} The finalizer stays meanwhile.`);
      return false;
    }
    let rest = await update(journal.latest(), (live) =>
      annotationPatch(live, service, result, undefined),
    );
    rest &&= await update(rest, withoutIngress);
    if (rest) await update(rest, releasePatch);
    return true;
  });
  if (!isClean) return false;
  context.journals.forget(service);
  tell('DeletedLoadBalancer', 'The load balancer is deleted.');
  return true;
}

/** For a Service that vanished because its finalizer was taken off. Its successor has to wait. */
export async function cleanUpAfter(
  context: ServiceContext,
  vanished: Service,
  successor: Service | undefined,
): Promise<void> {
  const waiting = successor && wantsBalancer(successor) ? successor : vanished;
  await reporting(context, waiting, 'DeleteLoadBalancerFailed', async () => {
    await context.remove(vanished);
    await recordDeletion(context, vanished);
  });
  context.journals.forget(vanished);
  const message = 'The Service was already gone, and its load balancer is now deleted.';
  context.record(vanished, { type: 'Normal', reason: 'DeletedLoadBalancer', message });
}

/** Only after a removal, so that whatever has the Service's mark from then on is a late arrival. */
async function recordDeletion(context: ServiceContext, service: Service): Promise<void> {
  const creates = context.journals.of(service).intents.unanswered();
  if (creates.length === 0) return;
  const obstacle = await context.deletions.add(service, creates);
  if (!obstacle) return;
  const message = `The deletion cannot be recorded, so if the cloud still creates the ${creates.join(' or the ')}, that is reported and not deleted. ${obstacle}`;
  context.record(service, { type: 'Warning', reason: 'DeletionNotRecorded', message });
}

export const eventTextOf = (error: unknown): string =>
  [messageOf(error), isNetloomError(error) && error.hint].filter(Boolean).join(' ');

async function reporting<T>(
  context: ServiceContext,
  service: Service,
  reason: string,
  attempt: () => Promise<T>,
): Promise<T> {
  try {
    return await attempt();
  } catch (error) {
    context.signal.throwIfAborted();
    const message = eventTextOf(error);
    context.record(
      service,
      isWaiting(error)
        ? { type: 'Normal', reason: WAITING, message }
        : { type: 'Warning', reason, message },
    );
    throw error;
  }
}
