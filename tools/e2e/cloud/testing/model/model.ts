// What the users have asked for, and what they may rely on. It shares no code with the product.
import type { StoredServer } from '@netloom/openstack-sim';
import type { Setup } from './sequence.js';

export const ID = 'loadbalancer.openstack.org/load-balancer-id';
export const INTERNAL = 'service.beta.kubernetes.io/openstack-internal-load-balancer';
export const FINALIZER = 'service.kubernetes.io/load-balancer-cleanup';
export const SERVICES = { apiVersion: 'v1', kind: 'Service', plural: 'services', namespaced: true };

export interface LiveService {
  metadata: {
    name: string;
    uid: string;
    annotations?: Record<string, string>;
    finalizers?: string[];
  };
  spec: { ports: { port: number; nodePort: number }[] };
  status: { loadBalancer?: { ingress?: { ip: string }[] } };
}

export interface ModelService {
  readonly slot: number;
  readonly name: string;
  uid: string;
  state: 'balanced' | 'cluster IP' | 'deleted';
  ports: number[];
  internal: boolean;
  loadBalancerIP?: string;
  /** The load balancer that the user has named. */
  guestOf?: string;
  /** Counts the user's changes. */
  revision: number;
  /** The first of the controller's passes that has seen every late write. */
  trustedFrom: number;
  /** Whether a write with its mark was held back, and so may arrive after it has gone. */
  hasLateWrite?: boolean;
  /** What carries its traffic. It must stay at every moment, until a user's change gives it up. */
  serving: { balancerId?: string; addressId?: string; listenerIds?: string[] };
}

export function createModel({ longNames }: Setup) {
  // Together, the long names leave no room for the digit that tells Services apart.
  const clusterName = longNames ? 'c'.repeat(130) : 'blue';
  const namespace = longNames ? 'n'.repeat(63) : 'shop';
  const nameOf = (slot: number) => `${longNames ? 's'.repeat(60) : 'web'}-${slot}`;
  const services: ModelService[] = [];
  return {
    clusterName,
    namespace,
    nameOf,
    /** Every Service that there has been, oldest first. */
    services,
    inSlot: (slot: number) => services.find((one) => one.slot === slot && one.state !== 'deleted'),
    balanced: () => services.filter(({ state }) => state === 'balanced'),
    nodes: new Set<StoredServer>(),
    /** The floating IPs that the user has allocated, to name in `loadBalancerIP`. */
    addresses: [] as string[],
    /** The floating IPs that someone has put on an internal load balancer, where they may stay. */
    handAttached: new Set<string>(),
    /** By ID, what is not the controller's: a description, and how to tell that it is unchanged. */
    foreign: new Map<string, { what: string; read: () => unknown; expected: unknown }>(),
    addressOf: (name: string) => ({ resource: SERVICES, namespace, name }),
    upstreamName: (name: string) =>
      `kube_service_${clusterName}_${namespace}_${name}`.slice(0, 255),
    upstreamDescription: (name: string) =>
      `Kubernetes external service ${namespace}/${name} from cluster ${clusterName}`.slice(0, 255),
  };
}

/** No two Services have a port in common, so any may share a load balancer. */
export const portsOf = (slot: number, indexes: readonly number[]): number[] =>
  indexes.map((index) => 8000 + slot * 10 + index);

export const shownAddress = (live?: LiveService) => live?.status.loadBalancer?.ingress?.[0]?.ip;
