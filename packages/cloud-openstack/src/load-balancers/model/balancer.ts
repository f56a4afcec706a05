// A load balancer as it should be, and as a back end finds it. Nothing here belongs to one API.

export type Transport = 'TCP' | 'UDP' | 'SCTP';

/** Its address and port identify it. */
export interface Member {
  readonly name: string;
  readonly address: string;
  readonly port: number;
  readonly monitorPort?: number;
  readonly subnetId?: string;
  /** Its monitor works only on `subnetId`, so one that is on another subnet is replaced. */
  readonly needsSubnet?: boolean;
}

/** An `HTTP` monitor asks for `/healthz` and expects 200. Times are in seconds. */
export interface Monitor {
  readonly name: string;
  readonly type: string;
  readonly delay: number;
  readonly timeout: number;
  readonly maxRetries: number;
  /** Absent where the back end has no such setting. */
  readonly maxRetriesDown?: number;
}

export interface PoolSettings {
  readonly name: string;
  readonly protocol: string;
  readonly method: string;
  /** A client's address decides which member it gets. */
  readonly sticky: boolean;
}

export interface Pool extends PoolSettings {
  /** Undefined leaves the members that are there. */
  readonly members: readonly Member[] | undefined;
  readonly monitor?: Monitor;
}

/** In milliseconds. */
export interface ListenerTimeouts {
  readonly clientData: number;
  readonly memberData: number;
  readonly memberConnect: number;
  readonly tcpInspect: number;
}

/** An optional field is absent where the back end has no such setting, and is then not compared. */
export interface ListenerSettings {
  readonly name: string;
  readonly protocol: string;
  readonly port: number;
  readonly tags?: readonly string[];
  /** -1 is no limit. */
  readonly connectionLimit: number;
  readonly timeouts?: ListenerTimeouts;
  /** Empty admits everyone. */
  readonly allowedCidrs?: readonly string[];
  /** Only on a listener that speaks HTTP. */
  readonly forwardedFor?: boolean;
  readonly tlsRef?: string;
}

export interface Listener extends ListenerSettings {
  readonly pool: Pool;
}

export interface DesiredBalancer {
  readonly name: string;
  readonly description: string;
  /** Empty where the back end has no tags. */
  readonly tags: readonly string[];
  /** This and the next three count only at creation. */
  readonly vip: { readonly subnetId: string; readonly portId?: string; readonly address?: string };
  readonly provider?: string;
  readonly flavorId?: string;
  readonly availabilityZone?: string;
  readonly listeners: readonly Listener[];
}

export interface Found {
  readonly id: string;
  /** The cloud could not carry out the last change to it. */
  readonly failed?: boolean;
  /** The cloud's own word for whether it serves, such as `ONLINE`. It is only shown. */
  readonly health?: string;
  /** Someone has taken it out of service. Any update puts it back. */
  readonly disabled?: boolean;
}

export interface FoundMember extends Member, Found {}

export interface FoundMonitor extends Monitor, Found {}

export interface FoundPool extends PoolSettings, Found {
  readonly members: readonly FoundMember[];
  readonly monitor?: FoundMonitor;
}

export interface FoundListener extends ListenerSettings, Found {
  readonly pool?: FoundPool;
}

/** What a pool holds, without the settings of any of it. */
export interface PoolOutline {
  readonly id: string;
  readonly members: readonly Pick<FoundMember, 'id' | 'address' | 'port'>[];
  readonly monitorId?: string;
}

export interface ListenerOutline extends Omit<FoundListener, 'pool'> {
  readonly pool?: PoolOutline;
}

export interface FoundBalancer {
  readonly id: string;
  readonly name: string;
  readonly description: string;
  readonly tags: readonly string[];
  /** Only one that is `ready` takes changes. One that has `failed` can still be deleted. */
  readonly state: 'ready' | 'busy' | 'failed';
  /** These three are the cloud's own words, and are only shown. */
  readonly status?: string;
  readonly health?: string;
  readonly createdAt?: string;
  /** Its `admin_state_up` is false. */
  readonly disabled?: boolean;
  readonly provider?: string;
  readonly vip: { readonly subnetId: string; readonly portId: string; readonly address: string };
}
