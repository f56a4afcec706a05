/** One request that changes the cloud. It holds no secret. */
export interface CloudWrite {
  /** Starts with a verb, as in `delete listener ID of load balancer ID`. */
  readonly what: string;
  /** Where the provider knows better than its caller. */
  readonly why?: string;
  /** The name or ID of the volume or snapshot that it is for. */
  readonly subject?: string;
  /** The ranges of the nodes that it is for. */
  readonly podCIDRs?: readonly string[];
  /** Whether it takes something away. */
  readonly deletes: boolean;
  readonly method: string;
  readonly url: string;
  /** Absent if there was no reply. */
  readonly status?: number;
  /** By which the cloud's own logs know it. */
  readonly requestId?: string;
}

export interface CloudCall {
  readonly signal?: AbortSignal;
  /** Told of each write that the call sends, once it has ended; in a dry run, of each that it leaves out. */
  readonly onWrite?: (write: CloudWrite) => void;
}

// These are all text, and often equal by chance. As distinct types, one cannot stand in for another.

type Branded<Name extends string> = string & { readonly __brand: Name };

/** A Node's `metadata.name`. */
export type NodeName = Branded<'NodeName'>;
/** What a machine calls itself. */
export type Hostname = Branded<'Hostname'>;
/** The cloud's own ID of a server. */
export type InstanceId = Branded<'InstanceId'>;
/** A Node's `spec.providerID`, such as `openstack:///<InstanceId>`. */
export type ProviderId = Branded<'ProviderId'>;
