import {
  guardSettings,
  isRecord,
  readFlags,
  resolveContainer,
  valueAt,
} from '@netloom/core/plugin';
import type { GuardedSetting, GuardFinding, KubeObject } from '@netloom/core/plugin';
import { CONFIG_KEY, CONFIG_MAP, DAEMON, WORKLOAD } from './objects/names.js';

interface DataPlane {
  readonly flags: ReadonlyMap<string, readonly string[]>;
  /** Undefined if the objects do not show it. */
  readonly cniConfig: unknown;
}

type Setting = GuardedSetting<DataPlane>;

const SPLIT = "Updated nodes and the rest cannot reach each other's pods.";
const ROUTES = 'BGP sessions end, and the routes that they carry go with them.';
const SOURCE = 'Traffic gets another source address.';
const POLICY = 'That changes which traffic is allowed.';
const REUSE = 'Addresses that are in use would be handed out again.';

/** A flag with kube-router's default for it. A list gathers all its values; otherwise the last one wins. */
function flag(
  code: string,
  name: string,
  unset: string | boolean | string[],
  consequence: string,
): Setting {
  const read: Setting['read'] = ({ flags }) => {
    const values = flags.get(name);
    if (Array.isArray(unset))
      return (values?.join() || unset.join()).split(',').sort().join(', ') || undefined;
    const last = values?.at(-1)?.toLowerCase();
    if (last === undefined) return unset;
    return typeof unset === 'boolean' ? /^(t|true|1)$/.test(last) : last;
  };
  return { code: `kube-router-${code}`, subject: `The flag --${name}`, consequence, read };
}

/** What may be gained freely, but not lost by an oversight. */
function feature(code: string, name: string, loss: string): Setting {
  return { ...flag(code, name, false, loss), only: 'off' };
}

function advertisement(what: string): Setting {
  const loss = 'BGP peers lose their routes to those addresses.';
  return feature(`${what}-withdrawn`, `advertise-${what}`, loss);
}

/** A setting that has no effect unless another has this value. */
function needing(other: Setting, value: string | boolean, setting: Setting): Setting {
  return {
    ...setting,
    read: (plane) => (other.read(plane) === value ? setting.read(plane) : undefined),
  };
}

/** A field of the config's first plugin, which attaches the pod. */
function cniField(code: string, subject: string, path: string[], consequence: string): Setting {
  const read: Setting['read'] = ({ cniConfig }) => {
    const plugin = valueAt(cniConfig, 'plugins', 0) ?? cniConfig;
    return isRecord(plugin) ? String(valueAt(plugin, ...path) ?? 'none') : undefined;
  };
  return { code: `kube-router-${code}`, subject, consequence, read };
}

const OVERLAY = flag('overlay-changed', 'enable-overlay', true, SPLIT);
const ENCAPSULATION = needing(
  OVERLAY,
  true,
  flag('encapsulation-changed', 'overlay-encap', 'ipip', SPLIT),
);

const SETTINGS: readonly Setting[] = [
  flag('ipv4-changed', 'enable-ipv4', true, 'Running pods keep their old addresses.'),
  flag('ipv6-changed', 'enable-ipv6', false, 'Running pods keep their old addresses.'),
  flag('routing-changed', 'run-router', true, 'That changes what routes traffic between pods.'),
  flag('cni-changed', 'enable-cni', true, 'That changes which plugin attaches new pods.'),
  flag(
    'services-changed',
    'run-service-proxy',
    true,
    'Each node needs either this or kube-proxy, and never both.',
  ),
  flag('policy-changed', 'run-firewall', true, POLICY),
  flag('default-deny-changed', 'netpol-default-deny', false, POLICY),
  flag(
    'nftables-changed',
    'use-nftables-for-netpol',
    false,
    'Each node rebuilds its policy rules in the other backend.',
  ),
  OVERLAY,
  needing(
    OVERLAY,
    true,
    flag('overlay-type-changed', 'overlay-type', 'subnet', `${SPLIT} To keep it, set overlayType.`),
  ),
  ENCAPSULATION,
  needing(
    ENCAPSULATION,
    'fou',
    flag('encapsulation-port-changed', 'overlay-encap-port', '5555', SPLIT),
  ),
  flag('masquerade-changed', 'enable-pod-egress', true, SOURCE),
  flag('service-masquerade-changed', 'masquerade-all', false, SOURCE),
  // Its default is only a guess, so stating the range for the first time is no change.
  flag(
    'service-range-changed',
    'service-cluster-ip-range',
    [],
    'Network policy may drop traffic to Services.',
  ),
  flag(
    'node-ports-changed',
    'service-node-port-range',
    '30000-32767',
    'Network policy may drop traffic to node ports.',
  ),
  flag('external-ranges-changed', 'service-external-ip-range', ['none'], POLICY),
  flag('loadbalancer-ranges-changed', 'loadbalancer-ip-range', ['none'], POLICY),
  flag(
    'excluded-ranges-changed',
    'excluded-cidrs',
    ['none'],
    "It deletes others' IPVS services outside those ranges.",
  ),
  feature('loadbalancer-removed', 'run-loadbalancer', 'New LoadBalancer Services get no address.'),
  feature(
    'node-port-addresses-removed',
    'nodeport-bindon-all-ip',
    "Node ports close on the nodes' other addresses.",
  ),
  flag('mesh-changed', 'nodes-full-mesh', true, ROUTES),
  flag('ibgp-changed', 'enable-ibgp', true, ROUTES),
  flag('asn-changed', 'cluster-asn', '64512', ROUTES),
  flag('bgp-port-changed', 'bgp-port', '179', ROUTES),
  flag('peers-changed', 'peer-router-ips', ['none'], ROUTES),
  flag('peer-asns-changed', 'peer-router-asns', ['none'], ROUTES),
  flag('peer-ports-changed', 'peer-router-ports', ['179'], ROUTES),
  flag('peer-hops-changed', 'peer-router-multihop-ttl', '0', ROUTES),
  flag('next-hop-changed', 'override-nexthop', false, 'BGP peers get another next hop.'),
  {
    code: 'kube-router-peer-passwords-changed',
    subject: 'The use of passwords with BGP peers',
    consequence: ROUTES,
    // Only whether there are any, since the value goes into a message.
    read: ({ flags }) =>
      flags.has('peer-router-passwords') || flags.has('peer-router-passwords-file'),
  },
  flag(
    'pod-routes-changed',
    'advertise-pod-cidr',
    true,
    'That changes whether BGP peers have routes to pods.',
  ),
  ...['cluster-ip', 'external-ip', 'loadbalancer-ip'].map(advertisement),
  cniField(
    'plugin-changed',
    'The CNI plugin',
    ['type'],
    'Running pods stay attached in the old way.',
  ),
  cniField('bridge-changed', 'The bridge', ['bridge'], 'Running pods stay on the old one.'),
  cniField('ipam-changed', 'The IPAM plugin', ['ipam', 'type'], REUSE),
  {
    code: 'kube-router-network-name-changed',
    subject: "The network's name, under which host-local stores its leases,",
    consequence: REUSE,
    read: ({ cniConfig }) => (isRecord(cniConfig) ? String(cniConfig.name) : undefined),
  },
];

export function guards(live: readonly KubeObject[], next: readonly KubeObject[]): GuardFinding[] {
  const [before, after] = [live, next].map(dataPlaneOf);
  return before && after ? guardSettings(SETTINGS, [{ before, after }]) : [];
}

function dataPlaneOf(objects: readonly KubeObject[]): DataPlane | undefined {
  const daemon = resolveContainer(objects, WORKLOAD, DAEMON);
  return daemon && { flags: readFlags(daemon.commandLine), cniConfig: cniConfigOf(objects) };
}

function cniConfigOf(objects: readonly KubeObject[]): unknown {
  const map = objects.find(
    ({ kind, metadata }) => kind === 'ConfigMap' && metadata.name === CONFIG_MAP,
  );
  try {
    return JSON.parse(String(valueAt(map, 'data', CONFIG_KEY)));
  } catch {
    return undefined;
  }
}
