// What the operator has to know, and to do, around a migration. Pure.
import type { Setting } from './model.js';
import type { Pair } from './pair.js';

/** `policies` is how many NetworkPolicies there are, if that is known. */
export function whatLapses({ old, next }: Pair, policies: number | undefined): string[] {
  const have = policies === undefined ? '' : ` The cluster has ${policies || 'none'}.`;
  const drops = old.traits.enforcesNetworkPolicy && next.traits.enforcesNetworkPolicy === false;
  return [
    `NetworkPolicy is unreliable: neither CNI knows the other's pods, so a policy may drop what it should allow, or allow what it should drop.${have}`,
    ...(drops
      ? [`${next.provider} enforces no NetworkPolicy at all, even after the migration.`]
      : []),
    "Between the two networks, a pod sees a node's address in place of its client's.",
    "Each pod is evicted at least once, which ends its connections. A DaemonSet's pods restart in place.",
  ];
}

export function settingsToChange({ old, next }: Pair): Setting[] {
  const range = next.podCIDRs.join(',');
  const settings: (Setting | false | undefined)[] = [
    next.traits.needsCloudRoutes && {
      component: 'cloud-controller-manager',
      when: 'before',
      change: `Set --configure-cloud-routes=true and --cluster-cidr=${range}, unless this file deploys it.`,
    },
    next.traits.usesKubenet &&
      !next.traits.needsCloudRoutes && {
        component: 'your network',
        when: 'before',
        change: "Route each Node's range to that node.",
      },
    next.traits.usesNodeRanges === false
      ? {
          component: 'kube-controller-manager',
          when: 'after',
          change: `Leave --cluster-cidr as it is: the program exits if a Node's range is outside it. ${next.provider} does not need --allocate-node-cidrs.`,
        }
      : {
          component: 'kube-controller-manager',
          when: 'before',
          change: `Set --allocate-node-cidrs=true and --cluster-cidr=${range}, if they are not so already.`,
        },
    {
      component: 'kube-proxy',
      when: 'after',
      change: `Set clusterCIDR (--cluster-cidr) to ${range}. While it does not contain a pod's address, that pod's calls to Services are masqueraded.`,
    },
    old.traits.needsCloudRoutes &&
      !next.traits.needsCloudRoutes && {
        component: 'cloud-controller-manager',
        when: 'after',
        change:
          'Set --configure-cloud-routes=false, and delete the routes, unless this file deploys it.',
      },
  ];
  return settings.filter((setting) => !!setting);
}
