import { setMaxListeners } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import type { LoadBalancers } from '@netloom/core';
import { onAbort } from '@netloom/io/abort';
import type { NodeContext } from '../nodes/context.js';
import { createCache, createQueue, errorFields, pause, type Next } from '../runtime/index.js';
import { createServiceContext } from './context.js';
import type { RecordStore } from './lost-creates/deletions.js';
import { isWaiting } from './lost-creates/journal.js';
import { createSweep } from './lost-creates/sweep.js';
import { followMembers } from './members.js';
import { finalizerPatch } from './patches.js';
import { causeOf, cleanUp, cleanUpAfter, ensure, type Tracked } from './reconcile.js';
import {
  awaitsCleanup,
  hasFinalizer,
  SERVICES,
  toService,
  wantsBalancer,
  type Service,
} from './service.js';
import { track } from './tracking.js';
import { followTroubles } from './troubles.js';

/** It has no `uid` until it has read its Service. */
interface RunningReconcile {
  readonly cancel: AbortController;
  uid?: string;
}

/** Gives each Service of type LoadBalancer its load balancer, and takes it away again. */
export async function runServices(
  runtime: NodeContext,
  balancers: LoadBalancers,
  records: RecordStore | undefined,
): Promise<void> {
  const { signal, settings, timing } = runtime;
  const context = createServiceContext(runtime, balancers, records);
  /** By name, not UID, since clouds name load balancers so. The one checked longest ago is first. */
  const tracked = new Map<string, Tracked>();
  /** The Services that a reconcile is reading. What is tracked of them is about to be replaced. */
  const reading = new Set<string>();
  const passes = new Map<string, RunningReconcile>();
  /** The Services whose next pass must check everything, even if the nodes have changed meanwhile. */
  const dueForCheck = new Set<string>();

  async function sync(key: string): Promise<Next> {
    const pass: RunningReconcile = { cancel: new AbortController() };
    passes.set(key, pass);
    try {
      await reconcile(key, pass);
    } catch (error) {
      // Whatever cancelled the pass needs one of its own.
      if (pass.cancel.signal.aborted) return 0;
      const last = tracked.get(key);
      if (last && !isWaiting(error)) last.hasFailed = true;
      if (signal.aborted || nextLook(key) === 'done') throw error;
      if (!isWaiting(error))
        runtime.log.error('Sync failed', { loop: 'service', key, ...errorFields(error) });
    } finally {
      passes.delete(key);
      await sweep.collect(key);
    }
    return nextLook(key);
  }

  /** While a create may arrive there is no back-off, so that its result is used at once. */
  function nextLook(key: string): Next {
    const last = tracked.get(key);
    const leftMs = last && context.journals.of(last.service).leftMs();
    return leftMs === undefined ? 'done' : Math.min(leftMs, timing.firstServiceRetryMs);
  }

  async function reconcile(key: string, pass: RunningReconcile): Promise<void> {
    reading.add(key);
    const service = await prepare(key).finally(() => reading.delete(key));
    const isDue = dueForCheck.delete(key);
    if (!service) return;
    pass.uid = service.uid;
    if (wantsBalancer(service)) {
      context.journals.open(service);
      const next = track(balancers, tracked.get(key), service, members());
      const cause = causeOf(tracked.get(key), next);
      const onlyNodesChanged = cause === 'members' && !isDue;
      // Such a pass is no check, so the Service keeps its place in line for one.
      if (!onlyNodesChanged) tracked.delete(key);
      tracked.set(key, next);
      const { cancel } = pass;
      const release = onAbort(signal, () => cancel.abort(signal.reason));
      // Every request in flight listens to it.
      setMaxListeners(0, cancel.signal);
      await ensure(context, next, { cause, signal: cancel.signal, onlyNodesChanged }).finally(
        release,
      );
    } else if (awaitsCleanup(service) || tracked.has(key)) {
      passes.delete(key);
      context.journals.open(service);
      tracked.set(key, track(balancers, tracked.get(key), service, members()));
      if (await cleanUp(context, service)) tracked.delete(key);
    }
  }

  function cancelIfUnwanted(key: string, before?: Service, after?: Service): void {
    const pass = passes.get(key);
    if (!pass || (after && wantsBalancer(after))) return;
    if (pass.uid === undefined || pass.uid === (after ?? before)?.uid) pass.cancel.abort();
  }

  /** The Service as it is now: rid of any predecessor, and with the finalizer if it is to be served. */
  async function prepare(key: string): Promise<Service | undefined> {
    const service = await context.read(key);
    const last = tracked.get(key);
    if (last && last.service.uid !== service?.uid) {
      last.settled = false;
      await cleanUpAfter(context, last.service, service);
      tracked.delete(key);
    }
    return service && context.update(service, finalizerPatch);
  }

  function needsSync(key: string, before?: Service, after?: Service): boolean {
    const last = tracked.get(key);
    const ours = (one?: Service): boolean => !!one && (wantsBalancer(one) || awaitsCleanup(one));
    if (!last && !ours(before) && !ours(after)) return false;
    if (!before || !after) return true;
    if (wantsBalancer(after) && hasFinalizer(before) && !hasFinalizer(after)) return true;
    if (isDeepStrictEqual(before.desired, after.desired)) return false;
    // The watch also reports the annotations that we have just written.
    return reading.has(key) || !isDeepStrictEqual(last?.service.desired, after.desired);
  }

  const backOff = {
    firstRetryMs: timing.firstServiceRetryMs,
    lastRetryMs: timing.lastServiceRetryMs,
  };
  const queue = createQueue(
    { ...runtime, timing: { ...timing, ...backOff } },
    { name: 'service', concurrency: settings.serviceConcurrency, sync },
  );
  const check = (key: string): void => {
    dueForCheck.add(key);
    queue.add(key);
  };
  const members = followMembers(runtime, () => {
    for (const [key, last] of tracked) {
      if (wantsBalancer(last.service) && last.members !== members()) queue.add(key);
    }
  });
  const services = createCache(runtime, runtime.cluster, SERVICES, toService);
  followTroubles(runtime.metrics, services, tracked);
  const sweep = createSweep(runtime, context, {
    provider: records && balancers.sweep,
    services,
    reconcile: check,
  });
  services.listen((key, before, after) => {
    cancelIfUnwanted(key, before, after);
    if (needsSync(key, before, after)) queue.add(key);
  });

  /** One Service at a time, so that a quiet cluster costs the same however many it has. */
  async function repair(): Promise<void> {
    // Any other is in a full pass already, or has a retry to come.
    const isInLine = ({ settled, reason, hasFailed }: Tracked): boolean =>
      settled || (reason === 'members' && !hasFailed);
    while (await pause(timing.serviceRepairMs, signal)) {
      const [key] = [...tracked].find(([, one]) => isInLine(one)) ?? [];
      if (key) check(key);
    }
  }

  await Promise.all([services.stopped, queue.stopped, repair(), sweep.run()]);
}
