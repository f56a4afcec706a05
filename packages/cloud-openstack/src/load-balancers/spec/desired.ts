import type { BalancedService } from '@netloom/core/cloud';
import {
  cut,
  descriptionOf,
  externalName,
  holdMark,
  inTreeName,
  serviceMark,
} from '../model/index.js';
import type {
  DesiredBalancer,
  Listener,
  ListenerTimeouts,
  Placement,
  Pool,
} from '../model/index.js';
import { keepsAddress } from './annotations.js';
import { hasMethod, rangesOf, type BalancerRequest } from './support.js';

/** All that a load balancer depends on. */
export type LoadBalancerSpec = BalancerRequest & Placement;

type BalancedPort = BalancedService['ports'][number];

const PLAIN_MONITORS = { TCP: 'TCP', UDP: 'UDP-CONNECT', SCTP: 'SCTP' } as const;

export function desiredBalancer(spec: LoadBalancerSpec): DesiredBalancer {
  const { service, options, can } = spec;
  const name = can.tags ? externalName(service) : inTreeName(service);
  // If the Service vanishes, only this tells a cleanup to spare its address.
  const keeps = keepsAddress(service.annotations) ? [holdMark(service, 'keep')] : [];
  return {
    name,
    description: descriptionOf(service),
    tags: can.tags ? [name, serviceMark(service), ...keeps] : [],
    vip: {
      subnetId: spec.vipSubnetId,
      portId: options.portId,
      address: options.internal ? options.address : undefined,
    },
    provider: options.provider,
    flavorId: can.flavors ? options.flavorId : undefined,
    availabilityZone: can.availabilityZones ? options.availabilityZone : undefined,
    listeners: service.ports.map((port, index) =>
      desiredListener(spec, port, (kind) =>
        cut(can.tags ? `${kind}_${index}_${name}` : `${kind}_${name}_${index}`),
      ),
    ),
  };
}

export const isMonitored = ({ service, options }: LoadBalancerSpec): boolean =>
  options.monitors ?? service.healthCheckNodePort !== undefined;

function desiredListener(
  spec: LoadBalancerSpec,
  port: BalancedPort,
  nameOf: (kind: string) => string,
): Listener {
  const { service, options, can } = spec;
  const isTcp = port.protocol === 'TCP';
  const tlsRef = isTcp ? options.tlsRef : undefined;
  const isHttp = isTcp && (options.forwardedFor || tlsRef !== undefined);
  const plain = isHttp ? 'HTTP' : port.protocol;
  return {
    name: nameOf('listener'),
    protocol: tlsRef ? 'TERMINATED_HTTPS' : plain,
    port: port.port,
    tags: can.tags ? [externalName(service)] : undefined,
    connectionLimit: options.connectionLimit,
    timeouts: isTcp && can.timeouts ? withDefaults(options.timeouts) : undefined,
    allowedCidrs: can.sourceRanges === 'listener' ? rangesOf(service, options.family) : undefined,
    forwardedFor: isHttp ? options.forwardedFor : undefined,
    tlsRef,
    pool: desiredPool(spec, port, (isTcp && options.proxyProtocol) || plain, nameOf),
  };
}

function withDefaults(timeouts: Partial<ListenerTimeouts>): ListenerTimeouts {
  const {
    clientData = 50_000,
    memberData = 50_000,
    memberConnect = 5000,
    tcpInspect = 0,
  } = timeouts;
  return { clientData, memberData, memberConnect, tcpInspect };
}

function desiredPool(
  spec: LoadBalancerSpec,
  port: BalancedPort,
  protocol: string,
  nameOf: (kind: string) => string,
): Pool {
  const { service, options, can, memberNodes, memberSubnet } = spec;
  const { nodePort } = port;
  const monitored = isMonitored(spec) && !can.unmonitored?.includes(port.protocol);
  const monitorPort =
    monitored && can.httpMonitors.includes(port.protocol) ? service.healthCheckNodePort : undefined;
  const members = nodePort
    ? memberNodes.map(({ node, address, subnetId }) => ({
        name: node.name,
        address,
        port: nodePort,
        monitorPort,
        subnetId: (can.inNetwork && subnetId) || memberSubnet.id,
        needsSubnet: can.inNetwork && monitored && subnetId !== undefined,
      }))
    : [];
  const monitor = {
    ...options.monitor,
    name: nameOf('monitor'),
    type: monitorPort ? 'HTTP' : PLAIN_MONITORS[port.protocol],
    maxRetriesDown: can.maxRetriesDown ? options.monitor.maxRetriesDown : undefined,
  };
  return {
    name: nameOf('pool'),
    protocol,
    method: (hasMethod(spec) && options.method) || can.defaultMethod,
    sticky: service.clientIPAffinity,
    // An empty node list is usually a mistake or a lagging cache, so the members stay.
    members: memberNodes.length > 0 ? members : undefined,
    monitor: monitored ? monitor : undefined,
  };
}
