import {
  withoutDigest,
  type ClusterFacts,
  type CniTraits,
  type PortRule,
} from '@netloom/core/plugin';
import { configOf } from './objects/config/index.js';
import { networkOf, overheadOf, type Network } from './objects/config/network.js';
import { CNI_CONFIG_FILE, PORTS, WIREGUARD_PORT } from './objects/names.js';
import type { Options } from './options/index.js';

type BareTraffic = NonNullable<CniTraits['bareTraffic']>;

const ESP = 50;

export function traits(cluster: ClusterFacts, options: Options): CniTraits {
  // From the final settings, so that extraConfig counts.
  const network = networkOf(configOf(cluster, options));
  const { tunnel, encryption, ipam } = network;
  const ports: PortRule[] = [
    { protocol: 'tcp', port: PORTS.nodeHealth, purpose: 'Cilium health checks' },
  ];
  if (tunnel) {
    const purpose = `Cilium data (${tunnel.protocol})`;
    ports.push({ protocol: 'udp', port: tunnel.port, purpose, ...underlayOf(cluster, network) });
  }
  if (encryption === 'ipsec')
    ports.push({ protocol: ESP, purpose: 'Cilium encrypted data (IPsec)' });
  if (encryption === 'wireguard') {
    ports.push({
      protocol: 'udp',
      port: WIREGUARD_PORT,
      purpose: 'Cilium encrypted data (WireGuard)',
    });
  }
  if (options.hubble?.enabled) {
    ports.push({ protocol: 'tcp', port: PORTS.hubblePeer, purpose: 'Hubble flows' });
  }
  const tunnelOverhead = overheadOf(network);
  return {
    ports,
    tunnelOverhead,
    ...mtuOf(network, tunnelOverhead, options),
    leastKernel: leastKernel(options),
    enforcesNetworkPolicy: enforcesPolicy(network),
    cniConfigFile: CNI_CONFIG_FILE,
    replacesKubeProxy: options.enableNodePort,
    usesNodeRanges: ipam === 'kubernetes',
    bareTraffic: [...fromPods(cluster, options, network), ...directReplies(network)],
  };
}

/** Stated only where the tunnel runs over another family than the pods have. */
function underlayOf({ ipv6Only }: ClusterFacts, { text }: Network): Pick<PortRule, 'family'> {
  const isIPv6 = text('underlay-protocol', 'ipv4') === 'ipv6';
  return isIPv6 === ipv6Only ? {} : { family: isIPv6 ? 6 : 4 };
}

/** Cilium's setting is the MTU of the nodes' network, from which it takes the overhead itself. */
function mtuOf({ text }: Network, overhead: number, { extraConfig }: Options): CniTraits {
  const mtu = Number(text('mtu', '0'));
  return {
    ...(mtu > overhead ? { podMtu: mtu - overhead } : { derivesPodMtu: true }),
    mtuOption: extraConfig?.mtu === undefined ? 'mtu' : 'extraConfig.mtu',
    mtuOptionIncludesTunnel: true,
  };
}

/** From 1.18, the agent exits on a kernel without the eBPF helpers of 5.10. */
function leastKernel({ version }: Options): CniTraits['leastKernel'] {
  return {
    what: `Cilium ${withoutDigest(version)}`,
    version: '5.10',
    failsBelow: '5.10',
    redHat: '4.18',
  };
}

function enforcesPolicy({ text, isOn }: Network): boolean {
  return (
    text('enable-policy', 'default').toLowerCase() !== 'never' &&
    isOn('enable-k8s-networkpolicy', true) &&
    !isOn('policy-audit-mode')
  );
}

function fromPods({ ipv6Only }: ClusterFacts, options: Options, network: Network): BareTraffic {
  const { tunnel, ipam, masquerades, isOn, text } = network;
  // In any other chain, the first plugin carries the traffic.
  if (!['none', 'portmap'].includes(text('cni-chaining-mode', 'none'))) return [];
  const fromNodeRanges = ipam === 'kubernetes';
  if (!tunnel) {
    const remedy = tunnelRemedy(options);
    const what = 'pod traffic between nodes, which Cilium puts in no tunnel';
    const viaRouter = !isOn('auto-direct-node-routes') && !isOn('enable-bgp-control-plane');
    return [{ what, option: 'tunnel', remedy, fromNodeRanges, viaRouter }];
  }
  if (ipv6Only ? isOn('enable-ipv6-masquerade') : masquerades) return [];
  const what = 'traffic from pods to anything outside the pod network, which is not masqueraded';
  const [option, remedy] = ipv6Only
    ? ['extraConfig', 'Set enable-ipv6-masquerade: "true" in extraConfig.']
    : ['masquerade', 'Set masquerade: true, in place of any disableMasquerade.'];
  return [{ what, option, remedy, fromNodeRanges, scope: 'outside' }];
}

/** Names what has to go too: extraConfig beats the option, and a tunnel rules out direct routes. */
function tunnelRemedy({ autoDirectNodeRoutes, extraConfig = {} }: Options): string {
  const obstacles = [
    ...(autoDirectNodeRoutes ? ['autoDirectNodeRoutes'] : []),
    ...['routing-mode', 'auto-direct-node-routes']
      .filter((key) => Object.hasOwn(extraConfig, key))
      .map((key) => `extraConfig.${key}`),
  ];
  return obstacles.length > 0
    ? `Set tunnel: vxlan, and remove ${obstacles.join(' and ')}.`
    : 'Set tunnel: vxlan or, on ports that filter nothing, autoDirectNodeRoutes: true.';
}

function directReplies({ repliesDirectly }: Network): BareTraffic {
  if (!repliesDirectly) return [];
  const what = "replies to outside clients, which DSR sends from another node's address";
  return [
    { what, option: 'extraConfig', remedy: 'Remove bpf-lb-mode from extraConfig.', scope: 'reply' },
  ];
}
