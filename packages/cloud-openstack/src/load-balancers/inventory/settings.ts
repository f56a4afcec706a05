import type { BalancedService, BalancerDescription } from '@netloom/core/cloud';
import type { LoadBalancerClass, LoadBalancerConfig } from '../../config/index.js';
import type { OptionSections } from '../model/index.js';
import { readAnnotations, type Annotations } from '../spec/annotations.js';
import { optionsOf, type Options } from '../spec/options.js';

type Value = string | number | boolean | undefined;
/** The annotation's or the config's key, the value in effect, and the config's field. */
type Row = readonly [key: string, value: Value, field?: keyof LoadBalancerConfig];

/** Each setting that is in effect, and the layer that decided it. None if the annotations are refused. */
export function settingsOf(
  service: BalancedService,
  sections: OptionSections,
): BalancerDescription['settings'] {
  const { loadBalancer: config, loadBalancerClasses: classes } = sections;
  const { values } = readAnnotations(service.annotations);
  const chosen = classes.get(values.class ?? '');
  let options: Options;
  try {
    options = optionsOf(service, sections);
  } catch {
    // The dry run of the next pass says what is wrong.
    return [];
  }
  const originOf = ([key, value, field]: Row): string => {
    const annotated = values[key as keyof Annotations];
    const isClasses = field && chosen?.[field as keyof LoadBalancerClass] === value;
    if (annotated === value) return 'annotation';
    if (isClasses) return `[LoadBalancerClass "${values.class}"]`;
    if (key === 'internal' && options.family === 6) return 'IPv6 has no floating IPs';
    if (!field || config[field] !== value) return 'default';
    // The config's reader has filled in these defaults.
    return typeof value === 'number' || value === false
      ? '[LoadBalancer], or its default'
      : '[LoadBalancer]';
  };
  const fromSpec = [
    ['loadBalancerIP', service.loadBalancerIP],
    ['source ranges', service.sourceRanges.join(', ')],
  ].flatMap(([name = '', value]) => (value ? [{ name, value, origin: 'the Service' }] : []));
  return [
    ...fromSpec,
    ...rowsOf(options, values)
      .filter(([, value]) => value !== undefined)
      .map((row) => ({ name: row[0], value: String(row[1]), origin: originOf(row) })),
  ];
}

function rowsOf(options: Options, values: Annotations): Row[] {
  const { monitor, defaults, internal } = options;
  const floating: Row[] = [
    ['floating-network-id', options.floatingNetworkId, 'floatingNetworkId'],
    ['floating-subnet-id', options.floatingSubnetId, 'floatingSubnetId'],
    ['floating-subnet', options.floatingSubnet, 'floatingSubnet'],
    ['floating-subnet-tags', options.floatingSubnetTags, 'floatingSubnetTags'],
  ];
  const monitoring: Row[] = [
    ['health-monitor-delay', monitor.delay, 'monitorDelaySeconds'],
    ['health-monitor-timeout', monitor.timeout, 'monitorTimeoutSeconds'],
    ['health-monitor-max-retries', monitor.maxRetries, 'monitorMaxRetries'],
    ['health-monitor-max-retries-down', monitor.maxRetriesDown, 'monitorMaxRetriesDown'],
  ];
  const annotatedOnly = Object.entries(values).filter(([key]) =>
    /^(class|port-id|keep-floatingip|connection-limit|timeout-.*|proxy-protocol|x-forwarded-for|hostname)$/.test(
      key,
    ),
  );
  return [
    ['internal', internal, 'internalLb'],
    [
      'subnet-id',
      options.subnetId ?? (options.networkId ? undefined : defaults.subnetId),
      'subnetId',
    ],
    ['network-id', options.networkId, 'networkId'],
    ['member-subnet-id', options.memberSubnetId ?? defaults.memberSubnetId, 'memberSubnetId'],
    ...(internal ? [] : floating),
    ['lb-provider', options.provider, 'lbProvider'],
    ['lb-method', options.method, 'lbMethod'],
    ['flavor-id', options.flavorId, 'flavorId'],
    ['availability-zone', options.availabilityZone, 'availabilityZone'],
    ['node-selector', options.nodeSelector, 'nodeSelector'],
    ['default-tls-container-ref', options.tlsRef, 'defaultTlsContainerRef'],
    ['enable-health-monitor', options.monitors, 'createMonitor'],
    ...(options.monitors ? monitoring : []),
    ['manage-security-groups', options.manageSecurityGroups, 'manageSecurityGroups'],
    ...annotatedOnly,
  ];
}
