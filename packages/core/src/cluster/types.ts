import type { Diagnostic } from '../diagnostics.js';
import type { CniTraits } from '../plugin.js';

// Aliases, because a plugin's declarations can spell out an alias that the entry does not export.

export type Endpoint = {
  readonly host: string;
  readonly port: number;
};

export type EgressProxy = Endpoint & {
  /** Comma-separated, as in `NO_PROXY`. */
  readonly excludes: string;
};

/** What plugins see of a cluster: the same shape for every version of the file, with defaults filled in. */
export interface ClusterFacts {
  readonly name: string;
  /** Three numbers, such as `1.30.0`. */
  readonly kubernetesVersion?: string;
  /** In lower case, such as `aws` or `openstack`. */
  readonly cloud?: string;
  /** At most one of each family. Empty where the cloud hands out per-node prefixes. */
  readonly podCIDRs: readonly string[];
  readonly serviceCIDRs: readonly string[];
  readonly nonMasqueradeCIDR: string;
  readonly ipv6Only: boolean;
  /** How nodes reach the API server without a Service. */
  readonly apiEndpoint: Endpoint;
  readonly kubeProxy: boolean;
  readonly selinux: boolean;
  readonly egressProxy?: EgressProxy;
  /** The file's own `spec`, unchecked, for a field that core does not model. */
  readonly spec: Readonly<Record<string, unknown>>;
}

/** At most one of the two. */
export interface Assets {
  readonly containerRegistry?: string;
  readonly containerProxy?: string;
}

export interface JsonPatchOperation {
  readonly op: 'add' | 'remove' | 'replace' | 'move' | 'copy' | 'test';
  readonly path: string;
  readonly from?: string;
  readonly value?: unknown;
}

/** A change to rendered objects, with exactly one of `merge` and `json`. It must match an object. */
export interface Patch {
  readonly target: { readonly kind: string; readonly name?: string; readonly namespace?: string };
  /** Maps merge, `null` deletes, lists of named items merge by name, and other lists are replaced. */
  readonly merge?: Readonly<Record<string, unknown>>;
  /** RFC 6902. */
  readonly json?: readonly JsonPatchOperation[];
}

/** A range that the file did not state. */
export interface DefaultedValue {
  readonly field: string;
  readonly value: string;
  /** Such as "the upper half of nonMasqueradeCIDR". */
  readonly origin: string;
}

/** A cluster file, read and checked. */
export interface Cluster extends ClusterFacts {
  /** The plugin's own name and its parsed options. Absent for `cni: {}` or no provider. */
  readonly networking?: { readonly provider: string; readonly options: unknown };
  /** Present if the file has options for a cloud plugin. `cni` is what that plugin learns of the CNI. */
  readonly cloudPlugin?: {
    readonly name: string;
    readonly options: unknown;
    readonly cni: CniTraits;
  };
  readonly assets: Assets;
  readonly patches: readonly Patch[];
  readonly defaults: readonly DefaultedValue[];
  readonly warnings: readonly Diagnostic[];
}
