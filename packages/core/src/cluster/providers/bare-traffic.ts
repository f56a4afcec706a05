import type { CloudClusterFacts } from '../../contract/index.js';
import { callPlugin } from '../../plugins/call.js';
import type { Registry } from '../../plugins/registry.js';
import type { Cluster } from '../model/cluster.js';
import type { Report } from '../model/report.js';
import type { Provider } from './cni.js';
import { reportFailure } from './hooks.js';

/** Only a warning: the filter can be turned off, which the file does not show. */
export function warnOfDroppedTraffic(
  { path }: Provider,
  cluster: CloudClusterFacts,
  stated: Cluster['cloudPlugin'],
  registry: Registry,
  report: Report,
): void {
  const { bareTraffic = [] } = cluster.cni;
  const cloud = registry.cloud(stated?.name ?? cluster.cloud ?? '');
  if (!cloud || bareTraffic.length === 0) return;
  const filter = reportFailure(['spec', 'cloudProvider'], report, () =>
    callPlugin(cloud.name, 'describe its network', () =>
      cloud.sourceFilter?.(cluster, stated?.options),
    ),
  );
  if (!filter) return;
  for (const { what, option, remedy, fromNodeRanges } of bareTraffic) {
    if (fromNodeRanges && filter.passesNodeRanges) continue;
    const remedies = [remedy, fromNodeRanges && filter.remedy].filter(Boolean);
    report.warn(
      'pod-traffic-dropped',
      option ? [...path, option] : path,
      `${filter.name} drops ${what}. Nodes still become Ready.`,
      remedies.join(' ') || 'Choose another provider, or have the cloud let this traffic pass.',
    );
  }
}
