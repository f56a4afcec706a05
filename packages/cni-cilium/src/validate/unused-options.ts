import type { ClusterFacts, Finding } from '@netloom/core/plugin';
import { chosenSettings } from '../objects/config/chosen.js';
import type { Network } from '../objects/config/network.js';
import { datapathOf } from '../options/datapath.js';
import type { Options } from '../options/index.js';

/** Warns of each option that is set, but that Cilium would not act on. */
export function* unusedOptions(
  options: Options,
  cluster: ClusterFacts,
  network: Network,
): Iterable<Finding> {
  const { hubble, enablePrometheusMetrics: serves } = options;
  const { encryption } = datapathOf(cluster, options);
  const enforcesPolicy = options.extraConfig?.['enable-policy'] !== 'never';
  const hasPool = options.ipam === 'cluster-pool';
  const noMetrics = 'enablePrometheusMetrics is off';
  const noIPv4 = 'the cluster uses IPv6 alone';
  const cases: [unused: boolean, path: string[], reason: string][] = [
    [!serves && options.agentPrometheusPort !== 9090, ['agentPrometheusPort'], noMetrics],
    [!serves && options.metrics !== undefined, ['metrics'], noMetrics],
    [hubble?.enabled === false && !!hubble.metrics, ['hubble', 'metrics'], 'Hubble is off'],
    [hubble?.enabled === false && !!hubble.tls, ['hubble', 'tls'], 'Hubble is off'],
    [Boolean(options.tunnelPort) && !usesTunnelPort(network), ['tunnelPort'], 'there is no tunnel'],
    ...([4, 6] as const).flatMap((family) =>
      ([`clusterPoolIPv${family}PodCIDRList`, `clusterPoolIPv${family}MaskSize`] as const).map(
        (name): (typeof cases)[number] => [
          options[name] !== undefined && (!hasPool || cluster.ipv6Only !== (family === 6)),
          [name],
          hasPool ? `the cluster has no IPv${family}` : 'ipam is not cluster-pool',
        ],
      ),
    ),
    [options.nodeEncryption && encryption !== 'wireguard', ['nodeEncryption'], 'WireGuard is off'],
    [
      options.disableEndpointCRD && enforcesPolicy,
      ['disableEndpointCRD'],
      'network policy needs CiliumEndpoints',
    ],
    [cluster.ipv6Only && options.enableBPFMasquerade, ['enableBPFMasquerade'], noIPv4],
    [cluster.ipv6Only && options.masquerade === true, ['masquerade'], noIPv4],
    [cluster.ipv6Only && options.disableMasquerade === false, ['disableMasquerade'], noIPv4],
    ...(['ingress', 'gatewayAPI'] as const).flatMap((name) =>
      Object.keys(options[name] ?? {}).map((key): (typeof cases)[number] => [
        key !== 'enabled' && !options[name]?.enabled,
        [name, key],
        `${name} is off`,
      ]),
    ),
  ];
  for (const [, path, reason] of cases.filter(([unused]) => unused)) {
    const message = `${path.join('.')} has no effect, as ${reason}.`;
    yield { severity: 'warning', code: 'cilium-option-idle', path, message };
  }
  yield* overriddenOptions(options, cluster);
}

/** Direct server return may use Geneve even where pod traffic takes no tunnel. */
function usesTunnelPort({ tunnel, repliesDirectly, text }: Network): boolean {
  return tunnel !== undefined || (repliesDirectly && text('bpf-lb-dsr-dispatch', '') === 'geneve');
}

function* overriddenOptions(options: Options, cluster: ClusterFacts): Iterable<Finding> {
  const chosen = new Map(Object.entries(chosenSettings(cluster, options)));
  for (const [key, value] of Object.entries(options.extraConfig ?? {})) {
    const own = chosen.get(key);
    if (own === undefined || String(own) === value) continue;
    yield {
      severity: 'warning',
      code: 'cilium-option-overridden',
      path: ['extraConfig', key],
      message: `This overrides ${key}, which the other options set to ${own}.`,
      hint: 'Set the matching option instead, if there is one. Other objects and checks depend on it too.',
    };
  }
}
