import type { KubeObject } from '../base/index.js';
import type { Patch } from './settings.js';

/** What `netloom import` has read of a cluster. Literal secrets are taken out. */
export interface RunningNetwork {
  /** The objects that exist, among those that the plugin's samples render. */
  readonly objects: readonly KubeObject[];
  /** Every object of the kinds in `customResources`. */
  readonly resources: readonly KubeObject[];
  readonly nodes: readonly KubeObject[];
}

/**
 * The settings under which a plugin comes closest to what runs. They need not be exact: Netloom drops
 * each one that is invalid or changes nothing, and writes patches for what still differs.
 */
export interface ImportedSettings {
  /** As in a cluster file, so text will do for a number or a boolean. Undefined if the objects do not say. */
  readonly options: Readonly<Record<string, unknown>>;
  /** The cluster's name, if the objects hold it. */
  readonly name?: string;
  /** The pod ranges that the provider runs with. */
  readonly podCIDRs?: readonly string[];
  /** Those to assume if nothing else in the cluster states any. */
  readonly usualPodCIDRs?: readonly string[];
  /** More fields of a v1alpha2 file's `spec`, such as `cloudProvider`. */
  readonly spec?: Readonly<Record<string, unknown>>;
  /** Where an option or `podCIDRs` was read, by its name, if not from the field that it renders to. */
  readonly origins?: Readonly<Record<string, string | undefined>>;
  /** Patches of the plugin's own, each with the reason to print beside it. */
  readonly patches?: readonly { readonly patch: Patch; readonly reason: string }[];
}
