import { keyOf, type Cache, type Metrics } from '../runtime/index.js';
import type { Tracked } from './reconcile.js';
import { wantsBalancer, type Service } from './service.js';

/** Keeps the metrics of the Services whose last pass has not succeeded. Times count from when this process saw that. */
export function followTroubles(
  metrics: Metrics,
  services: Cache<Service>,
  tracked: ReadonlyMap<string, Tracked>,
): void {
  // A Service is tracked only once it has had a worker and has got its finalizer. It may never.
  const wantedAt = new Map<string, number>();
  services.listen((key, before, after) => {
    if (!after || !wantsBalancer(after)) wantedAt.delete(key);
    else if (before?.uid !== after.uid || !wantedAt.has(key)) wantedAt.set(key, Date.now());
  });
  metrics.onScrape(() => {
    const counts = { ready: 0, pending: 0, failing: 0 };
    metrics.serviceUnreadySeconds.reset();
    function count(service: Service, state: keyof typeof counts, since: number): void {
      counts[state]++;
      if (state === 'ready') return;
      const labels = { object: keyOf(service), state };
      metrics.serviceUnreadySeconds.set(labels, (Date.now() - since) / 1000);
    }
    for (const { service, settled, unsettledAt, hasFailed } of tracked.values())
      count(service, settled ? 'ready' : hasFailed ? 'failing' : stateOf(service), unsettledAt);
    for (const [key, since] of wantedAt) {
      const service = services.get(key);
      if (service && !tracked.has(key)) count(service, stateOf(service), since);
    }
    for (const [state, total] of Object.entries(counts)) metrics.services.set({ state }, total);
  });
}

const stateOf = (service: Service): 'pending' | 'ready' =>
  wantsBalancer(service) && service.ingress.length === 0 ? 'pending' : 'ready';
