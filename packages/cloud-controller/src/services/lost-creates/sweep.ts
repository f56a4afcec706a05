import {
  NetloomError,
  type BalancerCall,
  type LoadBalancers,
  type MarkedResource,
} from '@netloom/core';
import { errorFields, keyOf, pause, type Cache, type Runtime } from '../../runtime/index.js';
import type { ServiceContext } from '../context.js';
import { awaitsCleanup, wantsBalancer, type Service } from '../service.js';
import type { Deletion } from './formats.js';

/** In sweep periods: how long sweeps stay frequent after a create went missing, and how rare they are otherwise. */
const ALERT_PERIODS = 60;
const QUIET_PERIODS = 10;

interface Inputs {
  /** Absent in a dry run, and if the provider has none. */
  readonly provider: LoadBalancers['sweep'];
  readonly services: Cache<Service>;
  /** Queues a Service's name. Its turn ends with `collect`. */
  reconcile(key: string): void;
}

export interface Sweep {
  /** Resolves once the controller stops. */
  run(): Promise<void>;
  /** Deletes the late arrivals that were found for this name. It must not run beside a reconcile of it. */
  collect(key: string): Promise<void>;
}

/** Whether the Service's own reconciles answer for what is marked so. */
function answersFor(live: Service | undefined, { service }: MarkedResource): live is Service {
  if (!live || (service.uid ?? live.uid) !== live.uid) return false;
  return wantsBalancer(live) || awaitsCleanup(live);
}

/** A mark without a UID fits every Service of that name, so it counts only if such a create went missing. */
function covers(deletion: Deletion, { service, kind }: MarkedResource): boolean {
  if (keyOf(deletion) !== keyOf(service)) return false;
  if (service.uid !== undefined) return service.uid === deletion.uid;
  return deletion.creates.some((what) => what.startsWith(kind));
}

/** Finds duplicates, late arrivals and orphans among all that bears this cluster's mark. */
export function createSweep(
  { signal, log, timing, metrics }: Runtime,
  context: ServiceContext,
  { provider, services, reconcile }: Inputs,
): Sweep {
  const { deletions, journals } = context;
  const due = new Map<string, Map<Deletion, MarkedResource[]>>();
  const call: BalancerCall = {
    signal,
    onWarning: ({ reason, message }) => log.warning(message, { reason }),
  };
  let seen = new Set<string>();
  let reported = new Set<string>();

  async function sweep(cloud: NonNullable<Inputs['provider']>): Promise<void> {
    const deleted = await deletions.read();
    const expecting = journals.expecting();
    const expected = [...deleted, ...expecting].map(({ namespace, name, uid }) => ({
      namespace,
      name,
      uid,
    }));
    const resources = await cloud.list(await context.identity(), expected, call);
    const keys = new Set<string>();
    const orphans = new Set<string>();
    due.clear();
    for (const resource of resources) {
      const key = keyOf(resource.service);
      const live = services.get(key);
      const deletion = deleted.find((one) => covers(one, resource));
      if (answersFor(live, resource)) {
        // A late arrival need not be a duplicate: the Service may since have stopped asking for it.
        const isNew = !seen.has(resource.id) && expecting.some(({ uid }) => uid === live.uid);
        if (resource.duplicated || isNew) keys.add(key);
      } else if (deletion) {
        const arrivals = due.get(key) ?? new Map<Deletion, MarkedResource[]>();
        due.set(key, arrivals.set(deletion, [...(arrivals.get(deletion) ?? []), resource]));
        keys.add(key);
      } else {
        orphans.add(resource.id);
        if (!reported.has(resource.id)) report(resource);
      }
    }
    reported = orphans;
    metrics.orphans.set(orphans.size);
    seen = new Set(resources.map(({ id }) => id));
    keys.forEach((key) => reconcile(key));
    await deletions.prune();
  }

  function report({ kind, id, service }: MarkedResource): void {
    log.warning('Left a cloud resource whose Service is missing, as no deletion is recorded', {
      kind,
      id,
      service: keyOf(service),
      uid: service.uid,
      hint: 'If the Service is gone for good, run `netloom cloud cleanup --orphans`.',
    });
  }

  /** The cache only raised the suspicion. The proof is the API server's own word. */
  async function confirm(deletion: Deletion, resources: readonly MarkedResource[]): Promise<void> {
    const [live, deleted] = await Promise.all([context.read(keyOf(deletion)), deletions.read()]);
    const isRecorded = deleted.some(({ uid }) => uid === deletion.uid);
    if (isRecorded && !resources.some((resource) => answersFor(live, resource))) return;
    throw new NetloomError(
      'service-changed',
      'The Service is back, or its deletion is no longer recorded.',
    );
  }

  return {
    async run() {
      if (!provider || !(await services.filled)) return;
      const alertMs = ALERT_PERIODS * timing.sweepMs;
      // The first sweep comes after one period, as the last leader may have left something.
      for (let quiet = QUIET_PERIODS; await pause(timing.sweepMs, signal); quiet++) {
        const isAlert = deletions.hasRecent(alertMs) || journals.hasOverdue(alertMs);
        if (quiet < QUIET_PERIODS && !isAlert) continue;
        try {
          await sweep(provider);
          quiet = 0;
        } catch (error) {
          if (!signal.aborted) log.error('Sweep failed', errorFields(error));
        }
      }
    },
    async collect(key) {
      const arrivals = due.get(key) ?? [];
      due.delete(key);
      for (const [deletion, resources] of arrivals) {
        const { namespace, name, uid } = deletion;
        const fields = { service: key, uid, resources: resources.map(({ id }) => id).join(' ') };
        try {
          await confirm(deletion, resources);
          const service = { namespace, name, uid, cluster: await context.identity() };
          await provider?.collect(service, resources, {
            ...call,
            onWrite: context.writesFor(service, 'arrival'),
          });
          log.info('Swept up after a deleted Service', fields);
        } catch (error) {
          if (!signal.aborted) log.error('Sweep failed', { ...fields, ...errorFields(error) });
        }
      }
    },
  };
}
