import type { Finding } from '@netloom/core/plugin';
import { networkOf, type Network } from '../objects/config/network.js';
import type { Options } from '../options/index.js';
import { packetChecks } from './packets.js';
import { poolChecks } from './pools.js';
import type { Refusal } from './refusal.js';

const CLUSTER_NAME = /^[a-z\d]([a-z\d-]{0,30}[a-z\d])?$/;

/** Judges the final settings, so that `extraConfig` can both cause a refusal and lift one. */
export function startUpChecks(
  config: Readonly<Record<string, string>>,
  { extraConfig = {} }: Options,
): Finding[] {
  const network = networkOf(config);
  return [
    ...identity(network, config['cluster-name'] ?? ''),
    ...[encryption, masquerading, datapath, packetChecks, poolChecks].flatMap((checks) =>
      checks(network),
    ),
  ]
    .filter(({ applies }) => applies)
    .map(
      ({
        keys,
        option = 'extraConfig',
        program = 'agent',
        failure = 'does not start',
        cause,
        hint,
      }) => {
        const key = keys.find((one) => Object.hasOwn(extraConfig, one));
        return {
          severity: 'error',
          code: 'cilium-options-conflict',
          path: key ? ['extraConfig', key] : [option],
          message: `The ${program} ${failure} ${cause}.`,
          hint,
        };
      },
    );
}

function identity({ text }: Network, name: string): Refusal[] {
  const id = Number(text('cluster-id', '0'));
  const fitting = name
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .slice(0, 32)
    .replace(/^-|-$/g, '');
  return [
    {
      applies: !CLUSTER_NAME.test(name),
      keys: ['cluster-name'],
      option: 'clusterName',
      cause:
        'unless clusterName is at most 32 lower-case letters, digits and inner dashes, with no dots',
      hint: `Use a name such as ${fitting || 'east'}. It need not be metadata.name.`,
    },
    {
      applies: id !== 0 && name === 'default',
      keys: ['cluster-id'],
      option: 'clusterID',
      cause: 'with a clusterID while clusterName is "default"',
      hint: 'Set clusterName too, or remove clusterID.',
    },
    {
      applies: (id & 0x80) !== 0 && text('cni-chaining-mode', '') === 'aws-cni',
      keys: ['cluster-id'],
      option: 'clusterID',
      cause: `with clusterID ${id} and chainingMode aws-cni`,
      hint: 'Use a clusterID below 128.',
    },
  ];
}

function encryption({ isOn, text, tunnel }: Network): Refusal[] {
  const [ipsec, wireguard] = [isOn('enable-ipsec'), isOn('enable-wireguard')];
  const chained = text('cni-chaining-mode', 'none') !== 'none';
  return [
    {
      applies: ipsec && wireguard,
      keys: ['enable-ipsec', 'enable-wireguard'],
      cause: 'with both IPsec and WireGuard',
      hint: 'Choose one with encryptionType, and remove this key.',
    },
    {
      applies: ipsec && isOn('enable-host-firewall'),
      keys: ['enable-host-firewall'],
      option: 'enableHostFirewall',
      cause: 'with both IPsec and the host firewall',
      hint: 'Set encryptionType: wireguard, or remove enableHostFirewall.',
    },
    {
      applies:
        ipsec &&
        isOn('enable-l7-proxy', true) &&
        !isOn('dnsproxy-enable-transparent-mode') &&
        !isOn('dnsproxy-insecure-skip-transparent-mode-check'),
      keys: ['dnsproxy-enable-transparent-mode'],
      option: 'chainingMode',
      cause: `with IPsec unless its DNS proxy is transparent${chained ? ', which chainingMode turns off' : ''}`,
      hint: `Remove ${chained ? 'chainingMode' : 'this key'}, or set encryptionType: wireguard or enableL7Proxy: false.`,
    },
    {
      applies: wireguard && tunnel !== undefined && text('underlay-protocol', '') === 'ipv6',
      keys: ['underlay-protocol'],
      cause: 'with WireGuard and a tunnel over IPv6',
      hint: 'Remove this key, or enableEncryption.',
    },
  ];
}

function masquerading({ isOn, text, tunnel, masquerades, servesNodePorts }: Network): Refusal[] {
  const masqueradesIPv6 = isOn('enable-ipv6', true) && isOn('enable-ipv6-masquerade', true);
  const inBpf = isOn('enable-bpf-masquerade');
  const eitherFamily = isOn('enable-ipv4-masquerade', true) || isOn('enable-ipv6-masquerade', true);
  const bpf = { keys: ['enable-bpf-masquerade'], option: 'enableBPFMasquerade' } as const;
  return [
    {
      ...bpf,
      applies: inBpf && eitherFamily && !servesNodePorts,
      cause: 'with masquerading in eBPF unless it also serves node ports',
      hint: 'Set enableNodePort: true and turn kube-proxy off, or remove enableBPFMasquerade.',
    },
    {
      ...bpf,
      applies: inBpf && !eitherFamily,
      cause: 'with masquerading in eBPF while masquerading is off',
      hint: 'Remove enableBPFMasquerade, or turn masquerading on.',
    },
    {
      applies:
        inBpf &&
        (text('egress-masquerade-interfaces', '') !== '' ||
          isOn('enable-masquerade-to-route-source')),
      keys: ['egress-masquerade-interfaces', 'enable-masquerade-to-route-source'],
      cause: 'with both this setting and masquerading in eBPF',
      hint: 'Remove this key, or enableBPFMasquerade.',
    },
    {
      applies: isOn('enable-ip-masq-agent') && !inBpf,
      keys: ['enable-ip-masq-agent'],
      cause: 'with its masquerading agent unless it masquerades in eBPF',
      hint: 'Set enableBPFMasquerade: true, or remove this key.',
    },
    ...Object.entries({ ipv4: masquerades, ipv6: masqueradesIPv6 }).map(
      ([family, isMasqueraded]) => {
        const range = `${family}-native-routing-cidr`;
        return {
          applies: isMasqueraded && !tunnel && !text(range, '') && !isOn('enable-ip-masq-agent'),
          keys: [range, `enable-${family}-masquerade`, `enable-${family}`, 'routing-mode'],
          cause: 'with masquerading and no tunnel unless it knows which range to leave alone',
          hint: `Set ${range} in extraConfig to the pod range.`,
        };
      },
    ),
  ];
}

function datapath({ isOn, text, tunnel, families, repliesDirectly }: Network): Refusal[] {
  const dispatch = text('bpf-lb-dsr-dispatch', 'opt');
  return [
    {
      applies: families === '',
      keys: ['enable-ipv4', 'enable-ipv6'],
      cause: 'with neither IPv4 nor IPv6',
      hint: "Remove this key: the cluster's ranges decide the family.",
    },
    {
      applies: tunnel !== undefined && isOn('auto-direct-node-routes'),
      keys: ['auto-direct-node-routes'],
      option: 'autoDirectNodeRoutes',
      cause: 'with both direct routes and a tunnel',
      hint: 'Set tunnel: disabled, or remove autoDirectNodeRoutes.',
    },
    {
      applies: isOn('direct-routing-skip-unreachable') && !isOn('auto-direct-node-routes'),
      keys: ['direct-routing-skip-unreachable'],
      cause: 'with this setting and no direct routes',
      hint: 'Set autoDirectNodeRoutes: true, or remove this key.',
    },
    {
      applies: tunnel !== undefined && isOn('install-no-conntrack-iptables-rules'),
      keys: ['install-no-conntrack-iptables-rules'],
      cause: 'with both this setting and a tunnel',
      hint: 'Set tunnel: disabled, or remove this key.',
    },
    {
      applies:
        repliesDirectly &&
        tunnel !== undefined &&
        dispatch !== 'ipip' &&
        (tunnel.protocol !== 'geneve' || dispatch !== 'geneve'),
      keys: ['bpf-lb-mode'],
      cause: 'with direct server return in this kind of tunnel',
      hint: 'Set tunnel: disabled, or tunnel: geneve with bpf-lb-dsr-dispatch: geneve.',
    },
    {
      applies:
        isOn('enable-l7-proxy', true) &&
        !isOn('install-iptables-rules', true) &&
        !isOn('enable-bpf-tproxy'),
      keys: ['install-iptables-rules'],
      cause: 'with its HTTP and DNS proxy and no iptables rules',
      hint: 'Set enableL7Proxy: false, or remove this key.',
    },
    {
      applies: isOn('enable-cilium-endpoint-slice') && isOn('disable-endpoint-crd'),
      keys: ['enable-cilium-endpoint-slice'],
      cause: 'with endpoint slices and no CiliumEndpoints',
      hint: 'Remove this key, or disableEndpointCRD.',
    },
    {
      applies:
        text('cni-chaining-mode', '') === 'generic-veth' &&
        text('write-cni-conf-when-ready', '') !== '' &&
        !text('cni-chaining-target', text('read-cni-conf', '')),
      keys: ['cni-chaining-mode'],
      option: 'chainingMode',
      failure: 'cannot serve pods',
      cause: 'with chainingMode generic-veth until it knows which network to join',
      hint: "In extraConfig, set cni-chaining-target to that network's name, or read-cni-conf to a file.",
    },
  ];
}
