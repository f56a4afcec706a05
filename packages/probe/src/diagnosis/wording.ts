import type { CniTraits, PortRule } from '@netloom/core';
import { listed } from '@netloom/io/names';
import { maskText } from '@netloom/io/secrets/text';
import { unique } from '../model/collections.js';
import type { JudgedCheck } from '../model/plan.js';
import type { CheckKind, ProbeFinding } from '../model/types.js';
import type { Place } from './locate.js';

export function scopeOf(place: Place): ProbeFinding['scope'] {
  if ('node' in place) return 'node';
  if ('zone' in place || place.shape === 'zone-pair') return 'zone';
  return 'ends' in place || place.shape === 'scattered' ? 'pair' : 'everywhere';
}

export function where(place: Place, checks: readonly JudgedCheck[]): string {
  switch (place.shape) {
    case 'all':
      return 'everywhere';
    case 'across-nodes':
      return 'between all nodes';
    case 'within-nodes':
      return 'within every node';
    case 'scattered':
      return `on scattered paths: ${listed(checks.map(({ from, to }) => `${from} to ${to}`))}`;
    case 'node':
      return `to and from ${place.node}`;
    case 'from-node':
      return `from ${place.node}`;
    case 'to-node':
      return `to ${place.node}`;
    case 'within-node':
      return `within ${place.node}`;
    case 'zone':
      return `to and from the zone ${place.zone}`;
    case 'from-zone':
      return `from the zone ${place.zone}`;
    case 'to-zone':
      return `to the zone ${place.zone}`;
    case 'zone-pair':
      return `between the zones ${place.ends.join(' and ')}`;
    case 'pair':
      return `between ${place.ends.join(' and ')}`;
    case 'one-way':
      return `from ${place.ends.join(' to ')}`;
  }
}

/** Each is followed by a place. */
export const SYMPTOMS: Record<CheckKind, string> = {
  'pod-start': 'The probe pod fails',
  'pod-to-pod': 'Pod traffic fails',
  'large-packets': 'Small packets pass and large ones do not,',
  'pod-to-node': 'Traffic from pods to nodes fails',
  'node-to-pod': 'Traffic from nodes to pods fails',
  'cluster-ip': 'Services (ClusterIP) fail',
  'node-port': 'Node ports (NodePort) fail',
  'api-service': 'Pods cannot reach the API Service',
  dns: 'DNS lookups fail',
  'source-address': "The client's address is lost under externalTrafficPolicy: Local,",
  'network-policy': 'NetworkPolicy is not enforced',
  'pod-range': 'Running pods have addresses outside the pod range',
};

const PROXY_HINT = 'Check that kube-proxy, or what replaces it, runs there, and read its log.';
const POLICY_HINT =
  'It fails within nodes too, so also look for a cluster-wide policy that denies new namespaces.';

const HINTS: Partial<Record<CheckKind, string>> = {
  'pod-to-node':
    "Check the nodes' firewalls, and that traffic from pods is masqueraded or routed back.",
  'node-to-pod': "Check the nodes' routes to the pod range, and their firewalls.",
  'cluster-ip': PROXY_HINT,
  'node-port': `${PROXY_HINT} Firewalls between nodes must let the node port range through.`,
  'api-service':
    'Check that pods can reach the addresses in `kubectl get endpointslice kubernetes`.',
  dns: "Check the DNS server's pods and Service, and that UDP port 53 is let through.",
  'source-address': 'Look for a rule that masquerades traffic on its way to the pod.',
  'network-policy': "Check the provider's policy controller there, and read its log.",
  'pod-range': 'They may be left from another network. Delete them, so that they are recreated.',
};

export function hintFor(
  kind: CheckKind,
  scope: ProbeFinding['scope'],
  checks: readonly JudgedCheck[],
  traits: CniTraits,
): string | undefined {
  if (kind === 'large-packets') return mtuHint(checks, traits);
  if (kind === 'cluster-ip' && scope === 'everywhere') {
    return `${PROXY_HINT} If the cluster is meant to have no Service proxy, pass a file with kubeProxy.enabled: false.`;
  }
  if (kind !== 'pod-to-pod') return HINTS[kind];
  if (checks.every(({ from, to }) => from === to)) {
    return "Check the provider's pod there, and the rules that filter forwarded packets.";
  }
  const start = scope === 'node' ? ["Check the provider's pod and the firewall on that node."] : [];
  const isLocalToo = scope === 'everywhere' && checks.some(({ from, to }) => from === to);
  return [...start, ...pathHints(traits), ...(isLocalToo ? [POLICY_HINT] : [])].join(' ');
}

export function imageHint(image: string): string {
  return `The image is ${maskText(image)}. Pass --probe-image with a busybox image that the nodes can pull.`;
}

function pathHints({ ports = [], needsCloudRoutes, bareTraffic = [] }: CniTraits): string[] {
  const hints = [
    ...(ports.length > 0
      ? [
          `Firewalls and security groups must let these pass between nodes: ${listed(ports.map(portOf), Infinity)}.`,
        ]
      : []),
    ...(needsCloudRoutes ? ["The cloud must route each node's pod range to it."] : []),
    ...bareTraffic.map(
      ({ what, remedy }) => `A cloud may drop ${what}.${remedy ? ` ${remedy}` : ''}`,
    ),
  ];
  return hints.length > 0
    ? hints
    : ["Check the routes between nodes, and that firewalls let the provider's own ports pass."];
}

function portOf({ protocol, port, purpose }: PortRule): string {
  const name = typeof protocol === 'number' ? `IP protocol ${protocol}` : protocol.toUpperCase();
  return `${name}${port === undefined ? '' : ` ${port}`} for ${purpose}`;
}

/** The narrowest path decides. */
export function narrowest(checks: readonly JudgedCheck[]): JudgedCheck['sizes'] {
  return checks.flatMap(({ sizes }) => sizes ?? []).sort((a, b) => a.passed - b.passed)[0];
}

function mtuHint(checks: readonly JudgedCheck[], traits: CniTraits): string {
  const { mtuOption, mtuOptionIncludesTunnel, tunnelOverhead = 0 } = traits;
  const passed = narrowest(checks)?.passed;
  const option = mtuOption
    ? `the provider's option ${mtuOption}`
    : "the pods' MTU in the provider's settings";
  const extra = mtuOption && mtuOptionIncludesTunnel ? tunnelOverhead : 0;
  const change = passed ? `Set ${option} to ${passed + extra} or less` : `Lower ${option}`;
  return `${change}, or raise the MTU between the nodes. Running pods keep their MTU until they are recreated.`;
}

export function reasonsOf(checks: readonly JudgedCheck[], most: number): string {
  const reasons = unique(checks.flatMap(({ reason }) => reason ?? []));
  return [...reasons.slice(0, most), ...(reasons.length > most ? ['and more'] : [])].join('; ');
}
