import type { CloudRequest } from '@netloom/core';
import { Counter, Gauge, Histogram, Registry } from 'prom-client';

export interface Metrics {
  readonly registry: Registry;
  readonly leading: Gauge<'name'>;
  readonly queueDepth: Gauge<'name'>;
  readonly queueRetries: Counter<'name'>;
  readonly workSeconds: Histogram<'name'>;
  readonly services: Gauge<'state'>;
  readonly serviceUnreadySeconds: Gauge<'object' | 'state'>;
  readonly uninitializedNodes: Gauge;
  readonly unroutedNodes: Gauge;
  readonly repairs: Counter<'loop'>;
  readonly orphans: Gauge;
  observe(request: CloudRequest): void;
  /** For gauges that are worked out only when someone asks. */
  onScrape(update: () => void): void;
}

/** Names without `netloom_` are those of upstream's controller managers, so that dashboards and alerts carry over. */
export function createMetrics(cloudName: string): Metrics {
  const registry = new Registry();
  const registers = [registry];
  const define = <Label extends string>(name: string, help: string, ...labelNames: Label[]) =>
    ({ name, help, labelNames, registers }) as const;
  const api = `${cloudName.replace(/\W|^\d/g, '_')}_api_request`;

  const requests = new Counter(define(`${api}s_total`, 'Requests to the cloud', 'request'));
  const errors = new Counter(
    define(`${api}_errors_total`, 'Requests with no reply, or a status from 400 up', 'request'),
  );
  const seconds = new Histogram(
    define(`${api}_duration_seconds`, 'Time for a request to the cloud', 'request'),
  );
  const updates: (() => void)[] = [];
  // The registry collects in the order of definition, so this comes before the gauges that it updates.
  new Gauge({
    ...define('process_resident_memory_bytes', 'Resident memory'),
    collect() {
      this.set(process.memoryUsage.rss());
      for (const update of updates) update();
    },
  });

  const repairs = new Counter(
    define('netloom_cloud_repairs_total', "Writes that undid someone's change", 'loop'),
  );
  // Otherwise `increase` would miss the first.
  for (const loop of ['route', 'service']) repairs.inc({ loop }, 0);
  return {
    registry,
    repairs,
    onScrape: (update) => void updates.push(update),
    services: new Gauge(define('netloom_services', 'Services of type LoadBalancer', 'state')),
    serviceUnreadySeconds: new Gauge(
      define(
        'netloom_service_unready_seconds',
        'How long a Service has been pending or failing',
        'object',
        'state',
      ),
    ),
    uninitializedNodes: new Gauge(
      define('netloom_nodes_uninitialized', 'Nodes that are not initialised'),
    ),
    unroutedNodes: new Gauge(
      define('netloom_nodes_unrouted', 'Initialised Nodes whose pod range has no route'),
    ),
    orphans: new Gauge(
      define('netloom_cloud_orphans', 'Marked resources with no Service, at the last sweep'),
    ),
    leading: new Gauge(define('leader_election_master_status', '1 on the leader', 'name')),
    queueDepth: new Gauge(define('workqueue_depth', 'Keys that wait for a worker', 'name')),
    queueRetries: new Counter(define('workqueue_retries_total', 'Failed syncs', 'name')),
    workSeconds: new Histogram(
      define('workqueue_work_duration_seconds', 'Time for a sync', 'name'),
    ),
    observe({ operation: request, status, durationMs }) {
      requests.inc({ request });
      errors.inc({ request }, status === undefined || status >= 400 ? 1 : 0);
      seconds.observe({ request }, durationMs / 1000);
    },
  };
}
