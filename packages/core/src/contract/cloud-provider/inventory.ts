import type { CloudCall } from './common.js';
import type { BalancedService, BalancerNode } from './load-balancers.js';

/** Something in the cloud that Netloom has made, or may have. */
export interface InventoryItem {
  /** Such as `load balancer`, `route` or `volume`. */
  readonly kind: string;
  readonly id: string;
  /** A few words to know it by, such as its address. */
  readonly detail: string;
  /** The cloud's own word. */
  readonly state?: string;
  /** In ISO 8601. */
  readonly createdAt?: string;
  /** Whom its mark names. What bears the marks of several Services is listed once for each. */
  readonly service?: {
    readonly clusterUid: string;
    readonly namespace: string;
    readonly name: string;
    readonly uid?: string;
  };
  /** For a route or the like, which bears no mark: the range that it serves. */
  readonly podRange?: { readonly cidr: string; readonly leadsToServer: boolean };
  /** For a volume: the cluster's name, as its mark has it. */
  readonly volume?: { readonly clusterName?: string };
}

/** What a cluster's Services of type LoadBalancer use. */
export interface ClusterUsage {
  /** Each as `NAMESPACE/NAME`. A Service takes over what an earlier one of its name has left. */
  readonly services: ReadonlySet<string>;
  /** Their addresses, and the values of their annotations, which may name a resource by its ID. */
  readonly references: ReadonlySet<string>;
}

export interface CleanupScope {
  readonly clusterUid: string;
  /**
   * Asks the cluster afresh. Call it after reading the cloud, or a new Service would seem to be gone.
   * Without it the whole cluster is said to be gone, which the provider must hold against the cloud.
   */
  readonly usage?: () => Promise<ClusterUsage>;
}

export interface CleanupStep {
  /** `unmark` takes the marks of Services that are gone, and their parts, off something that stays. */
  readonly action: 'delete' | 'unmark' | 'keep';
  readonly item: InventoryItem;
  /** Why it stays, or what else the step does. */
  readonly note?: string;
}

export interface CleanupPlan {
  /** In the order in which to take them. */
  readonly steps: readonly CleanupStep[];
  /** Signs that a cluster which is said to be gone still runs. Each ends with the way out. */
  readonly blockers: readonly string[];
}

/** One piece of a Service's load balancer. */
export interface BalancerPart {
  readonly kind: string;
  readonly id?: string;
  readonly detail: string;
  readonly state?: string;
  readonly isFaulty?: boolean;
  readonly parts?: readonly BalancerPart[];
}

export interface BalancerDescription {
  /** The cluster's name that the load balancer was made under, if it shows. */
  readonly clusterName?: string;
  readonly parts: readonly BalancerPart[];
  readonly settings: readonly {
    readonly name: string;
    readonly value: string;
    readonly origin: string;
  }[];
  /** What is wrong in the cloud, and what to do, in sentences. */
  readonly problems: readonly string[];
}

export interface InventoryCall extends CloudCall {
  /** Told of each kind that may not be listed. */
  readonly onWarning?: (message: string) => void;
}

export interface Inventory {
  /** Of every cluster in the project. It only reads, in calls that grow with pages and not with resources. */
  list(
    query?: { readonly volumeIds?: readonly string[] },
    call?: InventoryCall,
  ): Promise<readonly InventoryItem[]>;
  /** Only reads, and rejects if it cannot read all that a decision rests on. No step touches a volume or a route. */
  planCleanup(scope: CleanupScope, call?: CloudCall): Promise<CleanupPlan>;
  /** Just the `blockers` of a plan for the whole cluster. They are asked for again before the first step, by a whole plan if this is absent. */
  blockers?(clusterUid: string, call?: CloudCall): Promise<readonly string[]>;
  /**
   * Reads the resource again, and takes the step only if a new plan would have it. Resolves to why it
   * did not, or to undefined once the cloud has finished. What is gone already counts as done.
   */
  cleanUp(step: CleanupStep, scope: CleanupScope, call?: CloudCall): Promise<string | undefined>;
  /** Only reads. */
  describe?(
    service: BalancedService,
    nodes: readonly BalancerNode[],
    call?: CloudCall,
  ): Promise<BalancerDescription>;
}
