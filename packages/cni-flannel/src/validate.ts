import { ipFamily, type ClusterFacts, type Finding } from '@netloom/core/plugin';
import type { Options } from './options.js';

export function validate(cluster: ClusterFacts, options: Options): Finding[] {
  return [...needsIPv4(cluster), ...networkHasAnOutside(cluster), ...backendIsVxlan(options)];
}

function* needsIPv4({ podCIDRs, ipv6Only }: ClusterFacts): Iterable<Finding> {
  if (!ipv6Only && podCIDRs.every((range) => ipFamily(range) === 4)) return;
  yield {
    severity: 'error',
    code: 'flannel-ipv6',
    message: 'Netloom sets Flannel up for IPv4 alone, but the pods have IPv6 addresses.',
    hint: 'Use IPv4 ranges alone, or a provider that supports IPv6.',
  };
}

function* networkHasAnOutside({ nonMasqueradeCIDR }: ClusterFacts): Iterable<Finding> {
  if (nonMasqueradeCIDR !== '0.0.0.0/0') return;
  yield {
    severity: 'warning',
    code: 'flannel-network-unbounded',
    path: ['spec', 'nonMasqueradeCIDR'],
    message:
      "Flannel uses this as its network, so it treats every address as a pod's, and masquerades no traffic that leaves the cluster.",
    hint: 'Set nonMasqueradeCIDR to the pod range.',
  };
}

function* backendIsVxlan({ backend }: Options): Iterable<Finding> {
  if (backend === 'vxlan') return;
  yield {
    severity: 'warning',
    code: 'flannel-udp',
    path: ['backend'],
    message:
      'The udp backend is meant for debugging. It runs only on amd64, and needs /dev/net/tun. Like kOps, Netloom does not mount that device in the pods.',
    hint: 'Set backend: vxlan on a new cluster.',
  };
}
