import type { Diagnostic, SourceFile } from '../../base/index.js';
import type { CloudCall } from './common.js';
import type { Instances } from './instances.js';
import type { Inventory } from './inventory.js';
import type { LoadBalancers } from './load-balancers.js';
import type { Preflight } from './preflight.js';
import type { Routes } from './routes.js';
import type { Volumes } from './volumes.js';

/** One request to the cloud. It holds no secret. */
export interface CloudRequest {
  /** One of a few fixed words, fit for a metric's label, such as `server_list`. */
  readonly operation: string;
  readonly method: string;
  readonly url: string;
  /** Absent if there was no reply. */
  readonly status?: number;
  readonly durationMs: number;
}

/** A write that a dry run left out. */
export interface SkippedWrite {
  readonly method: string;
  readonly url: string;
  readonly body?: unknown;
}

export interface CloudSettings extends CloudCall {
  /** The provider's own configuration, such as `cloud.conf`. Later files win. */
  readonly config: readonly SourceFile[];
  /** Stands in for `process.env`. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** With this, the provider changes nothing, and reports each write here instead. */
  readonly dryRun?: (write: SkippedWrite) => void;
  readonly onWarning?: (warning: Diagnostic) => void;
  readonly onRequest?: (request: CloudRequest) => void;
  /** A folder for notes that should outlast a restart, and that the cloud has no place for. */
  readonly stateDir?: string;
}

/** One thing that a cloud offers or lacks. */
export interface CloudFeature {
  readonly kind: 'service' | 'extension' | 'limit' | 'setting';
  readonly name: string;
  /** `failed` is something that the configuration asks for, and that cannot work. */
  readonly state: 'ok' | 'missing' | 'failed';
  /** What was found, or what the lack will cost. */
  readonly detail: string;
}

/** A capability is absent where the cloud, or its configuration, has no such thing. */
export interface CloudProvider {
  readonly instances?: Instances;
  readonly routes?: Routes;
  readonly loadBalancers?: LoadBalancers;
  readonly volumes?: Volumes;
  /** Holds a cluster file's needs against the Nodes' servers. */
  readonly preflight?: Preflight;
  /** For `netloom cloud list`, `describe` and `cleanup`. */
  readonly inventory?: Inventory;
  /** Reads, and changes nothing. */
  check(call?: CloudCall): Promise<readonly CloudFeature[]>;
  /** Closes idle connections. */
  close(): void;
}
