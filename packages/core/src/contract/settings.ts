import type { CniTraits } from './traits.js';

/** At most one of the two. */
export interface Assets {
  readonly containerRegistry?: string;
  readonly containerProxy?: string;
}

/** Where a cluster's pods get their images. */
export interface ImageSettings {
  readonly assets?: Assets;
  /** Secrets for every pod to pull with. They must exist in each pod's namespace. */
  readonly imagePullSecrets?: readonly string[];
  /** Each `IMAGE:TAG@sha256:…` takes the place of `IMAGE:TAG`. */
  readonly pinnedImages?: readonly string[];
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
  /** Maps merge, `null` deletes, lists of named items merge by name, and other lists are replaced. `$patch: delete` removes an item or the object. */
  readonly merge?: Readonly<Record<string, unknown>>;
  /** RFC 6902. */
  readonly json?: readonly JsonPatchOperation[];
}

/** What a cluster file would say, for a caller that has none. Defaults are those of the file. */
export interface ProviderSettings<Input> extends ImageSettings {
  readonly options?: Input;
  /** The cluster's name. By default, `kubernetes`. */
  readonly name?: string;
  /** One range, or one of each IP family with a comma between. */
  readonly podCIDR?: string;
  /** One range, or one of each IP family with a comma between. */
  readonly serviceCIDR?: string;
  readonly nonMasqueradeCIDR?: string;
  readonly kubernetesVersion?: string;
  readonly cloud?: string;
  /** `HOST`, `HOST:PORT` or an https URL. */
  readonly apiEndpoint?: string;
  /** By default, true unless the provider replaces kube-proxy. */
  readonly kubeProxy?: boolean;
  readonly patches?: readonly Patch[];
  /** More fields of a v1alpha2 file's `spec`, such as `egressProxy`. The settings above win. */
  readonly spec?: Readonly<Record<string, unknown>>;
}

/** The settings for a cloud's add-ons, where `cloud` is by default the plugin's name, or for an add-on plugin. */
export interface CloudAddonSettings<Input> extends ProviderSettings<Input> {
  /** Stands in for the cluster's CNI. */
  readonly cni?: CniTraits;
}
