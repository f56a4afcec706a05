import type { Metrics } from '../runtime/index.js';
import type { Tracked } from './reconcile.js';
import { wantsBalancer } from './service.js';

/** Keeps the metrics of the Services whose last pass has not succeeded. Times count from when this process saw that. */
export function followTroubles(metrics: Metrics, tracked: ReadonlyMap<string, Tracked>): void {
  metrics.onScrape(() => {
    const counts = { ready: 0, pending: 0, failing: 0 };
    metrics.serviceUnreadySeconds.reset();
    for (const [object, { service, settled, unsettledAt, hasFailed }] of tracked) {
      const hasAddress = service.ingress.length > 0 || !wantsBalancer(service);
      const state = settled ? 'ready' : hasFailed ? 'failing' : hasAddress ? 'ready' : 'pending';
      counts[state]++;
      if (state !== 'ready')
        metrics.serviceUnreadySeconds.set({ object, state }, (Date.now() - unsettledAt) / 1000);
    }
    for (const [state, count] of Object.entries(counts)) metrics.services.set({ state }, count);
  });
}
