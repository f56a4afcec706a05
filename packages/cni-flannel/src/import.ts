import { readContainer, readFlags, valueAt } from '@netloom/core/plugin';
import type { ImportedSettings, RunningNetwork } from '@netloom/core/plugin';
import { inspect, readConfig } from './inspect.js';
import { DAEMON, WORKLOAD } from './objects/names.js';

const KOPS_NETWORK = '100.64.0.0/10';
const KOPS_POD_RANGE = '100.96.0.0/11';
/** flanneld's own default. */
const RESYNC_SECONDS = 5;

export function importSettings({ objects }: RunningNetwork): ImportedSettings {
  const net = readConfig(objects, 'net-conf.json') ?? {};
  const { version, podCIDRs } = inspect(objects);
  const flags = readFlags(readContainer(objects, WORKLOAD, DAEMON)?.commandLine ?? []);
  return {
    // The network only has to hold the Nodes' ranges, so the cluster's own word comes first.
    usualPodCIDRs: net.network === KOPS_NETWORK ? [KOPS_POD_RANGE] : podCIDRs,
    spec: { nonMasqueradeCIDR: net.network },
    origins: { usualPodCIDRs: 'Network in net-conf.json' },
    options: {
      version,
      backend: valueAt(net, 'backend', 'type'),
      iptablesResyncSeconds: flags.get('iptables-resync')?.at(-1) ?? RESYNC_SECONDS,
    },
  };
}
