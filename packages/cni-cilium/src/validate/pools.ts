import {
  cidrContains,
  cidrsOverlap,
  ipFamily,
  valueAt,
  type ClusterFacts,
  type Finding,
} from '@netloom/core/plugin';
import type { Network } from '../objects/config/network.js';
import {
  maskKey,
  MOST_IPV6_NODE_BITS,
  poolKey,
  poolsOf,
  prefixOf,
  type Family,
} from '../objects/config/pools.js';
import type { Options } from '../options/index.js';
import type { Refusal } from './refusal.js';

const FAMILIES = [4, 6] as const;
/** Two addresses of a node's range are never used, and the agent takes two, so a /30 has none for pods. */
const LEAST_HOST_BITS = 3;

/** The operator's checks of its pools. Without it no node gets a range, and every agent waits. */
export function poolChecks(network: Network): Refusal[] {
  if (network.ipam !== 'cluster-pool') return [];
  return FAMILIES.flatMap((family) => checksOf(network, family));
}

function checksOf(network: Network, family: Family): Refusal[] {
  const pools = poolsOf(network, family);
  const list = {
    program: 'operator',
    keys: [poolKey(family), 'ipam'],
    option: `clusterPoolIPv${family}PodCIDRList`,
  } as const;
  if (!network.families.includes(`IPv${family}`)) {
    const cause = `with an IPv${family} pool while IPv${family} is off`;
    return [{ ...list, applies: pools.length > 0, cause, hint: 'Remove that pool.' }];
  }
  const odd = pools.find((range) => !range.includes('/') || ipFamily(range) !== family);
  if (odd || pools.length === 0) {
    const cause = odd
      ? `with the pool ${odd}, which is not an IPv${family} range`
      : `with ipam cluster-pool and no IPv${family} pool`;
    const hint = `Set ipam: cluster-pool, and state the range in podCIDR or ${list.option}.`;
    return [{ ...list, applies: true, cause, hint }];
  }

  const size = {
    program: 'operator',
    keys: [maskKey(family)],
    option: `clusterPoolIPv${family}MaskSize`,
  } as const;
  const mask = Number(network.text(maskKey(family), family === 4 ? '24' : '112'));
  const longest = (family === 4 ? 32 : 128) - LEAST_HOST_BITS;
  const clash = pools.find((range, index) =>
    pools.slice(0, index).some((one) => cidrsOverlap(one, range)),
  );
  const small = pools.find((range) => prefixOf(range) > mask);
  const wide = family === 6 && pools.find((range) => mask - prefixOf(range) > MOST_IPV6_NODE_BITS);
  return [
    {
      ...list,
      applies: Boolean(clash),
      cause: `while the pool ${clash} overlaps another`,
      hint: 'Use ranges that do not overlap.',
    },
    {
      ...size,
      applies: Boolean(small),
      cause: `while the pool ${small} is smaller than one node's range, a /${mask}`,
      hint: `Widen the pool, or raise ${size.option}.`,
    },
    {
      ...size,
      applies: Boolean(wide),
      cause: `while the pool ${wide} holds more than 2^${MOST_IPV6_NODE_BITS} ranges of /${mask}`,
      hint: `Narrow the pool, or lower ${size.option}.`,
    },
    {
      keys: size.keys,
      option: size.option,
      applies: mask > longest,
      failure: 'cannot serve pods',
      cause: `from a /${mask}, whose addresses it needs itself`,
      hint: `Use ${longest} or less.`,
    },
  ];
}

/** Core checks the pod range in this way, and does not know of these lists. */
export function* poolsFitCluster(
  cluster: ClusterFacts,
  options: Options,
  network: Network,
): Iterable<Finding> {
  const nodes = [cluster.spec, cluster.spec.networking]
    .flatMap((place) =>
      ['networkCIDR', 'additionalNetworkCIDRs'].flatMap((key) => valueAt(place, key)),
    )
    .filter((range) => typeof range === 'string');
  for (const family of FAMILIES) {
    const option = `clusterPoolIPv${family}PodCIDRList` as const;
    const native = network.text(`ipv${family}-native-routing-cidr`, '');
    const stated = poolsOf(network, family).filter((range) => options[option]?.includes(range));
    for (const range of stated.filter((one) => !cluster.podCIDRs.includes(one))) {
      const taken = [...cluster.serviceCIDRs, ...nodes].find((other) => cidrsOverlap(range, other));
      const finding = { severity: 'error', code: 'cilium-pod-range', path: [option] } as const;
      if (taken) {
        const message = `The pool ${range} overlaps ${taken}, which ${nodes.includes(taken) ? 'nodes' : 'Services'} use.`;
        yield { ...finding, message, hint: 'Choose another range.' };
      } else if (!network.tunnel && native && !cidrContains(native, range)) {
        const message = `The pool ${range} lies outside ${native}, so traffic to its pods would be masqueraded.`;
        const hint = `In extraConfig, set ipv${family}-native-routing-cidr to a range that holds every pool.`;
        yield { ...finding, message, hint };
      }
    }
  }
}
