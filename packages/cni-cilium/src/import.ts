import { isRecord, valueAt } from '@netloom/core/plugin';
import type { ImportedSettings, KubeObject, RunningNetwork } from '@netloom/core/plugin';
import { findConfig, inspect } from './inspect.js';
import { FIXED } from './objects/config/fixed.js';
import { networkOf, type Network } from './objects/config/network.js';
import { maskKey, poolKey, poolsOf } from './objects/config/pools.js';
import { AGENT, CONFIG_MAP, OPERATOR, RELAY, WORKLOAD } from './objects/names.js';

/** Options that are one key of `cilium-config`, as it stands. */
const KEYS = {
  mtu: 'mtu',
  tunnelPort: 'tunnel-port',
  autoDirectNodeRoutes: 'auto-direct-node-routes',
  enableBPFMasquerade: 'enable-bpf-masquerade',
  chainingMode: 'cni-chaining-mode',
  cniExclusive: 'cni-exclusive',
  bpfLBSock: 'bpf-lb-sock',
  bpfLBSockHostNSOnly: 'bpf-lb-sock-hostns-only',
  enableServiceTopology: 'enable-service-topology',
  enableLocalRedirectPolicy: 'enable-local-redirect-policy',
  enableHostFirewall: 'enable-host-firewall',
  enableL7Proxy: 'enable-l7-proxy',
  toFQDNsDNSRejectResponseCode: 'tofqdns-dns-reject-response-code',
  nodeEncryption: 'encrypt-node',
  clusterName: 'cluster-name',
  clusterID: 'cluster-id',
  identityChangeGracePeriod: 'identity-change-grace-period',
  disableEndpointCRD: 'disable-endpoint-crd',
  enableEndpointHealthChecking: 'enable-endpoint-health-checking',
  preallocateBPFMaps: 'preallocate-bpf-maps',
  debug: 'debug',
  monitorAggregation: 'monitor-aggregation',
};

export function importSettings({ objects }: RunningNetwork): ImportedSettings {
  const data = findConfig(objects)?.data;
  const config = isRecord(data) ? data : {};
  const network = networkOf(config);
  const template = (kind: string, name: string, ...path: string[]): unknown =>
    valueAt(find(objects, kind, name), 'spec', 'template', ...path);
  const agent = (...path: string[]): unknown =>
    template('DaemonSet', WORKLOAD.name, 'spec', 'containers', AGENT, ...path);
  const metricsPort = /:(\d+)$/.exec(network.text('prometheus-serve-addr', ''))?.[1];
  const { version, podCIDRs } = inspect(objects);
  const ipv6Only = network.families === 'IPv6';
  const family = ipv6Only ? 6 : 4;
  const pools = poolsOf(network, family);
  const inConfig = (key: string): string => `ConfigMap ${WORKLOAD.namespace}/${CONFIG_MAP}: ${key}`;
  const encryption = network.encryption && inConfig(`data.enable-${network.encryption}`);
  return {
    podCIDRs: pools.length > 0 ? pools.slice(0, 1) : podCIDRs,
    origins: {
      podCIDRs: inConfig(pools.length > 0 ? `data.${poolKey(family)}` : 'an annotation'),
      enableNodePort: inConfig('data.kube-proxy-replacement'),
      enableEncryption: encryption,
      encryptionType: encryption,
    },
    spec: {
      nonMasqueradeCIDR: ipv6Only ? '::/0' : undefined,
      clusterDNSDomain: clusterDomainIn(objects),
    },
    options: {
      version,
      registry: /^(.+)\/cilium\/cilium[:@]/.exec(String(agent('image')))?.[1],
      cpuRequest: agent('resources', 'requests', 'cpu'),
      memoryRequest: agent('resources', 'requests', 'memory'),
      ipam: network.ipam,
      ...(pools.length > 0 && {
        [`clusterPoolIPv${family}PodCIDRList`]: pools,
        [`clusterPoolIPv${family}MaskSize`]: config[maskKey(family)],
      }),
      tunnel: network.tunnel?.protocol ?? 'disabled',
      masquerade: network.masquerades,
      enableNodePort: network.replacesKubeProxy,
      enableEncryption: network.encryption !== undefined,
      encryptionType: network.encryption,
      ...Object.fromEntries(Object.entries(KEYS).map(([option, key]) => [option, config[key]])),
      enablePrometheusMetrics: metricsPort !== undefined,
      agentPrometheusPort: metricsPort,
      metrics: wordsIn(network, 'metrics'),
      hubble: hubbleOf(objects, network),
      agentPodAnnotations: template('DaemonSet', WORKLOAD.name, 'metadata', 'annotations'),
      operatorPodAnnotations: template('Deployment', OPERATOR, 'metadata', 'annotations'),
      // Netloom drops those that the options above give already.
      extraConfig: Object.fromEntries(
        Object.entries(config).filter(([key, value]) => String(FIXED[key]) !== value),
      ),
    },
  };
}

function find(objects: readonly KubeObject[], kind: string, name?: string): KubeObject | undefined {
  return objects.find((one) => one.kind === kind && (!name || one.metadata.name === name));
}

function wordsIn({ text }: Network, key: string): string[] | undefined {
  return text(key, '').match(/\S+/g) ?? undefined;
}

/** The option also issues certificates, so it is left off where Helm or a person made them. */
function hubbleOf(objects: readonly KubeObject[], network: Network): object | undefined {
  const issuer = find(objects, 'CronJob') ?? find(objects, 'Certificate');
  if (!issuer || !find(objects, 'Deployment', RELAY)) return undefined;
  const method = issuer.kind === 'CronJob' ? 'cronJob' : 'certmanager';
  return { enabled: true, metrics: wordsIn(network, 'hubble-metrics'), tls: { auto: { method } } };
}

function clusterDomainIn(objects: readonly KubeObject[]): string | undefined {
  const config = valueAt(find(objects, 'ConfigMap', `${RELAY}-config`), 'data', 'config.yaml');
  return /\.svc\.([\w.-]*\w)\.?:\d+/.exec(String(config))?.[1];
}
