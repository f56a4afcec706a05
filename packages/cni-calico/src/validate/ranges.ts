import { cidrsOverlap, type ClusterFacts, type Finding } from '@netloom/core/plugin';
import { poolRange } from '../options/families.js';

const FAMILIES = [
  { family: 4, blockPrefix: 26, linkLocal: '169.254.0.0/16' },
  { family: 6, blockPrefix: 122, linkLocal: 'fe80::/10' },
] as const;

function refuse(message: string, hint: string): Finding {
  return { severity: 'error', code: 'calico-pod-range', path: [], message, hint };
}

/** calico-node exits if it cannot make the first IPPools from the pod ranges. */
export function* rangesMakePools(cluster: ClusterFacts): Iterable<Finding> {
  if (!cluster.ipv6Only && !poolRange(cluster, 4)) {
    yield refuse(
      `This plugin needs an IPv4 pod range, or an IPv6-only cluster, but the cluster has ${cluster.podCIDRs.join(' and ') || 'no pod range'}.`,
      'Put an IPv4 range in podCIDR, or set nonMasqueradeCIDR to ::/0 for IPv6 alone.',
    );
  }
  for (const { family, blockPrefix, linkLocal } of FAMILIES) {
    const range = poolRange(cluster, family);
    if (!range) continue;
    const start = `calico-node does not start with the pod range ${range}, which`;
    if (Number(range.split('/')[1]) > blockPrefix)
      yield refuse(
        `${start} is smaller than one node's block, a /${blockPrefix}.`,
        'Widen podCIDR.',
      );
    if (cidrsOverlap(range, linkLocal))
      yield refuse(
        `${start} overlaps the link-local range ${linkLocal}.`,
        'Choose another podCIDR.',
      );
  }
}
