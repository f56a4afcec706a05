import type { LoadBalancerConfig } from '../../../config/index.js';
import type { Capabilities } from '../../model/index.js';

/** Its names, the usual one first. */
export const AMPHORA = ['amphora', 'amphorav2', 'octavia'];
export const OVN = 'ovn';

export function octaviaCapabilities(
  version: string,
  provider: string | undefined,
  config: Pick<LoadBalancerConfig, 'providerRequiresSerialApiCalls' | 'cascadeDelete'>,
): Capabilities {
  const since = (minor: number): boolean => Number(version.split('.')[1]) >= minor;
  const isAmphora = provider !== undefined && AMPHORA.includes(provider);
  const proxy: Capabilities = {
    name: `Octavia ${version}`,
    transports: [
      'TCP',
      ...(since(1) ? (['UDP'] as const) : []),
      ...(since(23) ? (['SCTP'] as const) : []),
    ],
    maxPorts: Infinity,
    tags: since(5),
    // A populated create needs a port of ours, which only amphora is known to accept and to delete.
    populatedCreate: !config.providerRequiresSerialApiCalls && isAmphora,
    batchMembers: !config.providerRequiresSerialApiCalls,
    // Octavia hands a provider the batch as it was sent.
    keepsMemberSubnets: isAmphora,
    cascade: config.cascadeDelete,
    frozenByFailure: true,
    sourceRanges: since(12) ? 'listener' : 'nowhere',
    filteredVip: false,
    httpMonitors: since(16) ? ['TCP', 'UDP', 'SCTP'] : ['TCP'],
    maxRetriesDown: true,
    timeouts: since(1),
    forwardedFor: true,
    tls: true,
    proxyProtocols: since(22) ? ['PROXY', 'PROXYV2'] : ['PROXY'],
    flavors: since(6),
    availabilityZones: since(14),
    vipPort: true,
    defaultMethod: 'ROUND_ROBIN',
    methods: isAmphora ? ['ROUND_ROBIN', 'LEAST_CONNECTIONS', 'SOURCE_IP'] : undefined,
    bootsServer: isAmphora,
  };
  if (provider !== OVN) return proxy;
  // OVN forwards packets as they are, so the nodes see the clients' own addresses.
  return {
    ...proxy,
    name: "Octavia's ovn provider",
    sourceRanges: 'node-group',
    httpMonitors: [],
    timeouts: false,
    forwardedFor: false,
    tls: false,
    proxyProtocols: [],
    flavors: false,
    availabilityZones: false,
    // Up to 10.0.0 it makes a second port with the same address, and Octavia does not show its release.
    vipPort: false,
    defaultMethod: 'SOURCE_IP_PORT',
    methods: ['SOURCE_IP_PORT', 'SOURCE_IP'],
    unmonitored: ['SCTP'],
    inNetwork: true,
  };
}
