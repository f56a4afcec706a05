import { valueAt, type ClusterFacts, type Finding } from '@netloom/core/plugin';
import { configOf } from '../objects/config/index.js';
import { networkOf, type Network } from '../objects/config/network.js';
import { clusterDomainOf } from '../options/cluster-domain.js';
import { hubbleIssuerOf, hubbleMetricsOf } from '../options/datapath.js';
import { poolsFitCluster } from './pools.js';
import { settingValues } from './setting-values.js';
import { startUpChecks } from './start-up.js';
import { unusedOptions } from './unused-options.js';
import { PORTS } from '../objects/names.js';
import type { Options } from '../options/index.js';

type Case = [applies: boolean, option: keyof Options, message: string, hint: string];

export function validate(cluster: ClusterFacts, options: Options): Finding[] {
  const config = configOf(cluster, options);
  const network = networkOf(config);
  return [
    ...needsOneFamily(cluster),
    ...unsupported(options),
    ...conflicts(options, cluster),
    ...settingValues(cluster, options),
    ...startUpChecks(config, options),
    ...poolsFitCluster(cluster, options, network),
    ...domainIsValid(cluster, options),
    ...missingPrerequisites(options, cluster, network),
    ...keysAreValid(options),
    ...unusedOptions(options, cluster, network),
  ];
}

function report(severity: Finding['severity'], code: string, cases: Case[]): Finding[] {
  return cases
    .filter(([applies]) => applies)
    .map(([, option, message, hint]) => ({ severity, code, path: [option], message, hint }));
}

function* needsOneFamily({ ipv6Only, podCIDRs }: ClusterFacts): Iterable<Finding> {
  if (ipv6Only || (podCIDRs.length === 1 && !podCIDRs[0]?.includes(':'))) return;
  yield {
    severity: 'error',
    code: 'cilium-pod-range',
    path: [],
    message: `This plugin needs one IPv4 pod range, or an IPv6-only cluster, but the cluster has ${podCIDRs.join(' and ') || 'no pod range'}.`,
    hint: 'Set podCIDR to one IPv4 range, or nonMasqueradeCIDR to ::/0 for IPv6.',
  };
}

function unsupported(options: Options): Finding[] {
  const lacks = (applies: boolean | undefined, option: keyof Options, feature: string): Case => [
    applies ?? false,
    option,
    `This plugin does not support ${feature}.`,
    'Remove the option, or select cni and install Cilium yourself.',
  ];
  return report('error', 'cilium-unsupported', [
    lacks(options.ipam === 'eni', 'ipam', 'addresses from AWS network interfaces'),
    lacks(options.etcdManaged, 'etcdManaged', 'an etcd cluster for Cilium'),
    lacks(
      options.identityAllocationMode === 'kvstore',
      'identityAllocationMode',
      'identities in etcd',
    ),
    lacks(options.ingress?.enabled, 'ingress', "Cilium's Ingress controller"),
    lacks(options.gatewayAPI?.enabled, 'gatewayAPI', "Cilium's Gateway API controller"),
    [options.ipam === 'hostscope', 'ipam', 'Cilium 1.18 has no hostscope mode.', 'Use kubernetes.'],
  ]);
}

function conflicts(options: Options, cluster: ClusterFacts): Finding[] {
  const { masquerade, disableMasquerade, agentPrometheusPort: port } = options;
  const codes = [options.toFQDNsDNSRejectResponseCode, options.toFqdnsDnsRejectResponseCode];
  const flowMetrics = hubbleMetricsOf(options).map((metric) => metric.split(':')[0]);
  const taken: number[] = Object.values(PORTS).filter(
    (own) =>
      (own !== PORTS.hubblePeer || options.hubble?.enabled) &&
      (own !== PORTS.hubbleMetrics || hubbleMetricsOf(options).length > 0),
  );
  return report('error', 'cilium-options-conflict', [
    [
      masquerade !== undefined && masquerade === disableMasquerade,
      'disableMasquerade',
      'masquerade and disableMasquerade contradict each other.',
      'Keep one.',
    ],
    [
      new Set(codes.filter(Boolean)).size > 1,
      'toFqdnsDnsRejectResponseCode',
      'The two spellings of toFQDNsDNSRejectResponseCode have different values.',
      'Keep one.',
    ],
    [
      options.enableEncryption && cluster.ipv6Only,
      'enableEncryption',
      'Encryption is not supported on an IPv6 cluster.',
      'Remove enableEncryption.',
    ],
    [
      options.encryptionType !== undefined && !options.enableEncryption,
      'encryptionType',
      'encryptionType is set, but nothing would be encrypted.',
      'Set enableEncryption: true, or remove encryptionType.',
    ],
    [
      options.bpfLBSockHostNSOnly && !options.bpfLBSock,
      'bpfLBSockHostNSOnly',
      'bpfLBSockHostNSOnly needs bpfLBSock, which is off.',
      'Set bpfLBSock: true.',
    ],
    [
      ['http', 'httpV2'].every((name) => flowMetrics.includes(name)),
      'hubble',
      'Hubble does not start with both of the metrics http and httpV2.',
      'Keep httpV2.',
    ],
    [
      options.enablePrometheusMetrics && taken.includes(port),
      'agentPrometheusPort',
      `Cilium already uses port ${port} of the node.`,
      'Choose another, such as 9090.',
    ],
  ]);
}

/** Warnings, since something that the file does not show may fill each gap. */
function missingPrerequisites(
  options: Options,
  cluster: ClusterFacts,
  { tunnel, text }: Network,
): Finding[] {
  return report('warning', 'cilium-needs-more', [
    [
      !cluster.kubeProxy && !options.enableNodePort,
      'enableNodePort',
      'kube-proxy is off, and Cilium does not replace it.',
      'Set enableNodePort: true, unless something else handles Service traffic.',
    ],
    [
      cluster.ipv6Only && tunnel !== undefined && text('underlay-protocol', 'ipv4') === 'ipv4',
      'tunnel',
      'The tunnel runs over IPv4, so the agent does not start on a node with no IPv4 address.',
      'For such nodes, set underlay-protocol: ipv6 in extraConfig.',
    ],
    [
      hubbleIssuerOf(options) === 'certmanager' &&
        valueAt(cluster.spec, 'certManager', 'enabled') !== true,
      'hubble',
      'Hubble gets its certificates from cert-manager, which is not enabled in this file.',
      'Install cert-manager first, or do without it: set hubble.tls.auto.method: cronJob.',
    ],
  ]);
}

function* domainIsValid(cluster: ClusterFacts, { hubble }: Options): Iterable<Finding> {
  if (!hubble?.enabled || clusterDomainOf(cluster)) return;
  yield {
    severity: 'error',
    code: 'cilium-cluster-domain',
    path: ['spec', 'clusterDNSDomain'],
    message: "Hubble's relay finds the agents under this domain, but it is not a DNS name.",
    hint: "Use the kubelets' cluster domain, such as cluster.local.",
  };
}

const CONFIG_KEY = /^[\w.-]{1,253}$/;
const ANNOTATION_KEY = /^([a-z\d]([a-z\d.-]{0,251}[a-z\d])?\/)?[a-z\d]([\w.-]{0,61}[a-z\d])?$/i;

function* keysAreValid(options: Options): Iterable<Finding> {
  for (const option of ['extraConfig', 'agentPodAnnotations', 'operatorPodAnnotations'] as const) {
    const pattern = option === 'extraConfig' ? CONFIG_KEY : ANNOTATION_KEY;
    for (const key of Object.keys(options[option] ?? {})) {
      if (pattern.test(key)) continue;
      yield {
        severity: 'error',
        code: 'cilium-invalid-key',
        path: [option, key],
        message: `${JSON.stringify(key)} is not a valid Kubernetes key.`,
        hint: 'Use letters, digits, dashes, dots and underscores.',
      };
    }
  }
}
