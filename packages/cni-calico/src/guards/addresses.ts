import { valueAt } from '@netloom/core/plugin';
import type { NodeSettings } from '../inspect.js';
import { orElse, type DataPlane, type Setting } from './data-plane.js';

const ipam = ({ cni }: NodeSettings, ...path: string[]): unknown => valueAt(cni, 'ipam', ...path);

export const ADDRESSES: readonly Setting[] = [
  {
    code: 'calico-ipv4-changed',
    subject: 'IPv4',
    read: (plane) => familyOf(plane, 4),
    consequence: 'Running pods keep their old addresses, and may lose their routes.',
  },
  {
    code: 'calico-ipv6-changed',
    subject: 'IPv6',
    read: (plane) => familyOf(plane, 6),
    consequence:
      'Running pods keep their old addresses, and may lose their routes and policy. To keep it as it is, set podCIDR to the running ranges.',
  },
  {
    code: 'calico-ipv4-detection-changed',
    subject: "The detection of each node's IPv4 address",
    read: ({ node }) => detectionOf(node, 'IP'),
    consequence:
      'Routes and tunnels may move to another interface. To keep it, set ipv4AutoDetectionMethod.',
  },
  {
    code: 'calico-ipv6-detection-changed',
    subject: "The detection of each node's IPv6 address",
    read: ({ node }) => detectionOf(node, 'IP6'),
    consequence:
      'Routes and tunnels may move to another interface. To keep it, set ipv6AutoDetectionMethod.',
  },
  {
    code: 'calico-ipam-changed',
    subject: 'The IPAM plugin',
    read: ({ node }) => node.cni && String(ipam(node, 'type')),
    consequence: 'The new one does not know the addresses in use, and hands them out again.',
  },
  {
    code: 'calico-ipam-pools-changed',
    subject: 'The choice of pools in the CNI config',
    read: ({ node }) =>
      node.cni &&
      ([ipam(node, 'ipv4_pools') ?? [], ipam(node, 'ipv6_pools') ?? []].flat().sort().join(', ') ||
        'all'),
    consequence: 'New pods get addresses from other ranges.',
  },
  {
    code: 'calico-masquerade-changed',
    subject: "The first pool's masquerading",
    read: ({ node, hasPools }) => {
      const text = hasPools ? undefined : node.variable('CALICO_IPV4POOL_NAT_OUTGOING');
      return text === undefined ? undefined : !/^(false|f|no|n|0)$/i.test(text);
    },
    consequence:
      'Traffic that leaves the cluster would get another source address once the pool is made again.',
  },
];

/** Three places each turn on a part of a family. */
function familyOf({ node, felix }: DataPlane, family: 4 | 6): string {
  const address = node.variable(family === 4 ? 'IP' : 'IP6');
  const onNodes = address !== 'none' && (family === 4 || address !== '');
  const assigned = ipam(node, `assign_ipv${family}`);
  const onPods =
    ipam(node, 'type') === 'host-local'
      ? (family === 6 ? /usepodcidripv6|"subnet":"[^"]*:/ : /"usepodcidr"|"subnet":"[\d.]+\//).test(
          JSON.stringify(ipam(node)),
        )
      : String(assigned ?? family === 4) === 'true';
  // Felix's default is on, which matters only where something has an IPv6 address.
  const inFelix = family === 6 && felix.isOn('Ipv6Support', onNodes || onPods);
  const parts = [onNodes && 'nodes', onPods && 'pods', inFelix && 'policy'].filter(Boolean);
  return parts.length > 0 ? `on (for ${parts.join(', ')})` : 'off';
}

/** The method, or a fixed address. Undefined if the node has no address of that family. */
export function detectionOf(node: NodeSettings, variable: 'IP' | 'IP6'): string | undefined {
  const address = node.variable(variable);
  // With no variable, a node detects its IPv4 address once, and has no IPv6 one.
  if (address === undefined || address === 'none' || (!address && variable === 'IP6'))
    return undefined;
  if (address && address !== 'autodetect') return address;
  return orElse(node.variable(`${variable}_AUTODETECTION_METHOD`), 'first-found');
}
