import { cidrContains, valueAt } from '@netloom/core/plugin';
import type { ImportedSettings, KubeObject, RunningNetwork } from '@netloom/core/plugin';
import { felixOf, felixScopes } from './guards/felix.js';
import { followsPools, modeOf, poolsOf, type Pool } from './guards/resources.js';
import { readNode, type NodeSettings } from './inspect.js';
import { FOLLOWS_POOLS, NODE, TYPHA } from './objects/names.js';

/** The pool that calico-node makes when it is told no range, and kubeadm has none. */
const BUILT_IN_POD_RANGE = '192.168.0.0/16';

/** Options that have the name of one of Felix's parameters. */
const FELIX_OPTIONS = `wireguardEnabled awsSrcDstCheck bpfEnabled bpfExternalServiceMode
  bpfKubeProxyIptablesCleanupEnabled bpfLogLevel chainInsertMode iptablesBackend nftablesMode
  logSeverityScreen prometheusMetricsEnabled prometheusMetricsPort prometheusGoMetricsEnabled
  prometheusProcessMetricsEnabled`.split(/\s+/);

export function importSettings({ objects, resources }: RunningNetwork): ImportedSettings {
  const node = readNode(objects);
  if (!node) return { options: {} };
  const workload = (name: string): KubeObject | undefined =>
    objects.find(({ metadata, spec }) => metadata.name === name && valueAt(spec, 'template'));
  const container = (name: string, ...path: string[]): unknown =>
    valueAt(workload(name), 'spec', 'template', 'spec', 'containers', name, ...path);
  const variable = (name: string): string | undefined => node.variable(name) || undefined;

  const felix = felixOf(node, felixScopes(resources)[0]?.configurations ?? []);
  const fromFelix = FELIX_OPTIONS.map((option) => ({
    option,
    stated: variable(`FELIX_${option.toUpperCase()}`),
    inEffect: felix.text(option) || undefined,
  }));
  const ipv6Only = variable('IP') === 'none';
  const pools = ipv6Only ? { options: {} } : poolSettings(node, resources, followsPools(objects));
  const checksSource = !/^(donothing|)$/.test(felix.text('awsSrcDstCheck') ?? '');
  return {
    ...pools,
    spec: {
      nonMasqueradeCIDR: ipv6Only ? '::/0' : undefined,
      cloudProvider: checksSource ? 'aws' : undefined,
    },
    origins: {
      ...pools.origins,
      ...Object.fromEntries(
        fromFelix.map(({ option, stated }) => [
          option,
          stated === undefined ? 'FelixConfiguration default' : undefined,
        ]),
      ),
    },
    options: {
      version: node.version,
      registry: /^(.+)\/calico\/node[:@]/.exec(String(container(NODE, 'image')))?.[1],
      ...pools.options,
      mtu: valueAt(objects.find(isConfig), 'data', 'veth_mtu'),
      ipv4AutoDetectionMethod: variable('IP_AUTODETECTION_METHOD'),
      ipv6AutoDetectionMethod: variable('IP6_AUTODETECTION_METHOD'),
      allowIPForwarding: valueAt(node.cni, 'container_settings', 'allow_ip_forwarding') === true,
      ...Object.fromEntries(fromFelix.map((one) => [one.option, one.stated ?? one.inEffect])),
      cpuRequest: container(NODE, 'resources', 'requests', 'cpu'),
      typhaReplicas: workload(TYPHA) && (valueAt(workload(TYPHA), 'spec', 'replicas') ?? 1),
      typhaPrometheusMetricsEnabled: container(
        TYPHA,
        'env',
        'TYPHA_PROMETHEUSMETRICSENABLED',
        'value',
      ),
      typhaPrometheusMetricsPort: container(TYPHA, 'env', 'TYPHA_PROMETHEUSMETRICSPORT', 'value'),
    },
  };
}

function isConfig({ kind, data }: KubeObject): boolean {
  return kind === 'ConfigMap' && valueAt(data, 'veth_mtu') !== undefined;
}

/** The variables only make the first pool. Once there is one, the pool says what runs. */
function poolSettings(
  node: NodeSettings,
  resources: readonly KubeObject[],
  areVariablesStale: boolean,
): ImportedSettings {
  const [ipv4, ipv6] = ([4, 6] as const).map((family) => {
    const variable = (name: string): string =>
      node.variable(`CALICO_IPV${family}POOL_${name}`) ?? '';
    const pools = poolsOf(resources, family);
    const stated: Pool = {
      name: '',
      cidr: variable('CIDR'),
      ipip: modeOf(variable('IPIP')),
      vxlan: modeOf(variable('VXLAN')),
      masquerades: variable('NAT_OUTGOING') === 'true',
    };
    const [pool = stated] = pools;
    // A range may be divided into pools, such as one for each zone.
    const holdsPools = pools.every(({ cidr }) => cidrContains(stated.cidr, cidr));
    const agrees = pool.ipip === stated.ipip && pool.vxlan === stated.vxlan;
    const isStale = stated.cidr ? !holdsPools || !agrees : family === 4 && !agrees;
    return { ...pool, cidr: holdsPools ? stated.cidr : pool.cidr, isStale };
  });
  if (!ipv4 || !ipv6 || (areVariablesStale && !ipv4.name)) return { options: {} };

  const origin = ipv4.name ? `IPPool ${ipv4.name}` : undefined;
  const isVxlan = ipv4.vxlan !== 'Never' || node.variable('CALICO_NETWORKING_BACKEND') === 'vxlan';
  const patch = {
    target: { kind: 'DaemonSet', name: NODE },
    merge: { metadata: { annotations: { [FOLLOWS_POOLS]: 'true' } } },
  };
  const reason = 'The IPPools have changed since the CALICO_IPV*POOL variables made them.';
  return {
    podCIDRs: ipv4.cidr ? [ipv4.cidr, ipv6.cidr].filter(Boolean) : undefined,
    usualPodCIDRs: [BUILT_IN_POD_RANGE],
    origins: {
      podCIDRs: origin ?? 'CALICO_IPV4POOL_CIDR',
      encapsulationMode: origin,
      ipipMode: origin,
      vxlanMode: origin,
      ipv6NatOutgoing: ipv6.name ? `IPPool ${ipv6.name}` : undefined,
    },
    options: {
      encapsulationMode: isVxlan ? 'vxlan' : 'ipip',
      ...(isVxlan ? { vxlanMode: ipv4.vxlan } : { ipipMode: ipv4.ipip }),
      ipv6NatOutgoing: ipv6.cidr ? ipv6.masquerades : undefined,
    },
    patches: ipv4.isStale || ipv6.isStale ? [{ patch, reason }] : [],
  };
}
