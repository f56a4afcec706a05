import type { CloudCall } from './common.js';
import type { NodeAddress, NodeIdentity } from './instances.js';

interface ClusterIdentity {
  /** From `--cluster-name`. Several clusters may share it. */
  readonly name: string;
  /** The UID of the Namespace `kube-system`, which no other cluster has. */
  readonly uid: string;
}

interface BalancedPort {
  readonly protocol: 'TCP' | 'UDP' | 'SCTP';
  readonly port: number;
  readonly nodePort?: number;
}

/** What a load balancer depends on, of a Service. */
export interface BalancedService {
  readonly cluster: ClusterIdentity;
  readonly uid: string;
  readonly namespace: string;
  readonly name: string;
  readonly annotations: Readonly<Record<string, string>>;
  readonly ports: readonly BalancedPort[];
  /** The primary one first. */
  readonly ipFamilies: readonly (4 | 6)[];
  readonly loadBalancerIP?: string;
  /** Valid ranges, from the field or else the standard annotation. Empty admits everyone. */
  readonly sourceRanges: readonly string[];
  readonly clientIPAffinity: boolean;
  /** Present under `externalTrafficPolicy: Local`. */
  readonly healthCheckNodePort?: number;
  /** The addresses that its status shows now. */
  readonly ingress: readonly Ingress[];
}

export interface BalancerNode extends NodeIdentity {
  readonly labels: Readonly<Record<string, string>>;
  readonly addresses: readonly NodeAddress[];
}

interface Ingress {
  readonly ip?: string;
  readonly hostname?: string;
  readonly ipMode?: 'VIP' | 'Proxy';
}

interface IntentOptions {
  /** The cloud refuses a second one, and one whose parent has gone. It is stored only if its answer is lost. */
  readonly unique?: boolean;
  /** The create that follows at once. One write stores both, and neither begins while it is waited for. */
  readonly next?: string;
}

/**
 * A create whose answer was lost may still happen, minutes later. The caller keeps this record of such
 * creates across restarts. `what` names one in events, such as `load balancer`, and is its key.
 */
interface CreateIntents {
  /**
   * Await it just before a create, and send nothing if it rejects. It does so if the intent cannot be
   * stored, or while an earlier create of `what` is waited for.
   */
  begin(what: string, options?: IntentOptions): Promise<void>;
  /** The cloud has made it, has refused it, or now shows it. Does nothing if `what` is not open. */
  end(what: string): void;
  /** Those that have begun, have not ended, and are still waited for. */
  open(): readonly string[];
  /** Those too that were waited for in vain, and so may arrive as duplicates. */
  unanswered(): readonly string[];
}

export interface BalancerCall extends CloudCall {
  /** Without it, a create is sent again as soon as its result is not found. */
  readonly intents?: CreateIntents;
  /**
   * For `ensure`: the last one succeeded, and nothing but the nodes has changed since. It may then see only
   * to what depends on the nodes, and return the Service's own `ingress`. Later calls without this repair the rest.
   */
  readonly onlyNodesChanged?: boolean;
  /** Becomes a warning event on the Service. `reason` is one CamelCase word. */
  readonly onWarning?: (warning: { readonly reason: string; readonly message: string }) => void;
}

export interface BalancerResult {
  readonly ingress: readonly Ingress[];
  /** Annotations to write on the Service. `null` removes one. */
  readonly annotations: Readonly<Record<string, string | null>>;
}

type ServiceReference = Pick<BalancedService, 'namespace' | 'name' | 'uid'>;

/** Something in the cloud that bears this cluster's mark. */
export interface MarkedResource {
  /** Such as `load balancer`. A create of it has a `what` that starts with these words. */
  readonly kind: string;
  readonly id: string;
  /** Whom the mark names. It lacks `uid` if the mark does. */
  readonly service: Omit<ServiceReference, 'uid'> & { readonly uid?: string };
  /** The Service has more of these than it needs, which `ensure` sorts out. */
  readonly duplicated?: boolean;
}

interface BalancerSweep {
  /** Only reads, in a few calls. `expected` are the Services, live or deleted, for which something may yet arrive. */
  list(
    cluster: ClusterIdentity,
    expected: readonly ServiceReference[],
    call?: BalancerCall,
  ): Promise<MarkedResource[]>;
  /** Deletes those of a deleted Service's resources that still bear its mark, with their parts. */
  collect(
    service: ServiceReference & Pick<BalancedService, 'cluster'>,
    resources: readonly MarkedResource[],
    call?: BalancerCall,
  ): Promise<void>;
}

/**
 * Both calls are safe to repeat after a failure at any point, and return once the cloud has finished.
 * They may run for many Services at once, but never twice at once for one. What they throw becomes
 * an event on the Service, and is retried. A Service's deletion aborts the signal of its `ensure`.
 */
export interface LoadBalancers {
  /** The only way to create or change one, whatever the trigger. */
  ensure(
    service: BalancedService,
    nodes: readonly BalancerNode[],
    call?: BalancerCall,
  ): Promise<BalancerResult>;
  /** Removes all that was made for the Service, of which there may be nothing. */
  remove(service: BalancedService, call?: BalancerCall): Promise<BalancerResult>;
  /** Whether a change to this annotation can change a load balancer. Without it, any can. */
  readsAnnotation?(name: string): boolean;
  /** Without it, what arrives after its Service has gone is never found. */
  readonly sweep?: BalancerSweep;
}
