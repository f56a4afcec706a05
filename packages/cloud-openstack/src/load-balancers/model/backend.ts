import type { CloudCall } from '@netloom/core/cloud';
import type {
  FoundBalancer,
  FoundListener,
  ListenerOutline,
  PoolOutline,
  Transport,
} from './balancer.js';
import type { BalancerOperation } from './operations.js';

/**
 * What a back end can do. A Service that asks for more is refused, or warned if it is only a matter
 * of tuning, before anything is written. No plan uses a capability that is false.
 */
export interface Capabilities {
  /** For messages, such as `Octavia 2.26`. */
  readonly name: string;
  readonly transports: readonly Transport[];
  /** The most ports of one Service. */
  readonly maxPorts: number;
  /** Its listener holds its address, so it takes no `delete-listener`. */
  readonly fixedPort?: boolean;
  /** Without tags there is no sharing, and the name carries the Service's UID instead. */
  readonly tags: boolean;
  /** `create-balancer` makes the listeners, and all below them, too. Otherwise it is given none. */
  readonly populatedCreate: boolean;
  /** `set-members`. Otherwise `create-member` and `delete-member`. */
  readonly batchMembers: boolean;
  /** A member that stays is known to keep its subnet if `set-members` names none. */
  readonly keepsMemberSubnets?: boolean;
  /** `delete-balancer` takes all its parts with it. Otherwise they are deleted first. */
  readonly cascade: boolean;
  /** One that has failed accepts only `delete-balancer`, which then cascades whatever `cascade` says. */
  readonly frozenByFailure?: boolean;
  /** Where source ranges are enforced. A security group needs `manage-security-groups`. */
  readonly sourceRanges: 'listener' | 'vip-group' | 'node-group' | 'nowhere';
  /** The project's security groups filter the VIP's port, so a managed group must open it. */
  readonly filteredVip: boolean;
  /** The transports whose members it can check by HTTP, on a port of their own. */
  readonly httpMonitors: readonly Transport[];
  readonly maxRetriesDown: boolean;
  readonly timeouts: boolean;
  readonly forwardedFor: boolean;
  readonly tls: boolean;
  readonly proxyProtocols: readonly ('PROXY' | 'PROXYV2')[];
  readonly flavors: boolean;
  readonly availabilityZones: boolean;
  /** `vip.portId`. */
  readonly vipPort: boolean;
  readonly defaultMethod: string;
  /** Absent where only the cloud knows. */
  readonly methods?: readonly string[];
  /** The transports whose members it cannot check at all. */
  readonly unmonitored?: readonly Transport[];
  /**
   * The network itself forwards the packets. So it counts no connections, a member is of the VIP's
   * family, and a member is found and checked on its own subnet.
   */
  readonly inNetwork?: boolean;
  /** A new load balancer needs a server of its own, which takes a while to boot. */
  readonly bootsServer?: boolean;
}

/** How far a change to a load balancer has come. */
export interface Progress extends Pick<FoundBalancer, 'state'> {
  /** Present only if every listener, pool, member and monitor was seen to be ready. */
  readonly readyPools?: readonly PoolOutline[];
}

export type Offer = 'providers' | 'flavors' | 'availability_zones';

/** One load balancer API. It makes requests; the caller decides, waits and retries. */
export interface Backend {
  /** `provider` is the load balancer's own, or the chosen one for one that is yet to be made. */
  capabilities(provider: string | undefined, call: CloudCall): Promise<Capabilities>;
  /** The project's exact matches. Asked for anything but a name only if it has tags. */
  list(
    filter: {
      readonly name?: string;
      readonly tag?: string;
      readonly anyTag?: readonly string[];
      readonly vipAddress?: string;
      readonly vipPortId?: string;
    },
    call: CloudCall,
  ): Promise<FoundBalancer[]>;
  /** Undefined if there is no such load balancer. */
  get(id: string, call: CloudCall): Promise<FoundBalancer | undefined>;
  /** The state of the load balancer and of its parts, in one call. Undefined if the cloud does not say. */
  readonly progress?: (id: string, call: CloudCall) => Promise<Progress | undefined>;
  /** Each with its pool, members and monitor. */
  listeners(balancerId: string, call: CloudCall): Promise<FoundListener[]>;
  /** As `listeners`, in two calls however many pools there are. Undefined unless all of it is seen to be ready. */
  readonly outline?: (
    balancerId: string,
    call: CloudCall,
  ) => Promise<ListenerOutline[] | undefined>;
  /**
   * Resolves with the ID of what the operation `makes`, or undefined in a dry run. It does not wait for the
   * load balancer to be ready again. A refusal is thrown as it comes: a 404 on a deletion counts as
   * done, and a 409 restarts the reconcile.
   */
  execute(
    balancerId: string,
    operation: BalancerOperation,
    call: CloudCall,
  ): Promise<string | undefined>;
  /** The names, or for flavors the IDs, that a create may ask for. Undefined if the cloud does not say. */
  readonly offered?: (kind: Offer, call: CloudCall) => Promise<readonly string[] | undefined>;
  /** The provider to ask for if none is configured. Undefined if only the cloud can choose. */
  readonly defaultProvider?: (
    method: string | undefined,
    call: CloudCall,
  ) => Promise<string | undefined>;
  /** The VIP ports of all the project's load balancers. Only where a refused create may leave one behind. */
  readonly usedPorts?: (call: CloudCall) => Promise<ReadonlySet<string>>;
}
