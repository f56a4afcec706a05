import type { Finding } from '../base/index.js';
import type { AddonDefinition } from './addon.js';
import type { ClusterFacts } from './facts.js';
import type { ImportedSettings, RunningNetwork } from './import.js';
import type { Coexistence, Leftovers } from './migration.js';
import type { NodeBuilder } from './node.js';
import type { OptionsSchema } from './plugin.js';
import type { ProviderSettings } from './settings.js';
import type { CniTraits } from './traits.js';

export interface CniDefinition<Input = unknown, Options = Input> {
  /** The contract version that the plugin was written for. */
  readonly contract: number;
  /** Its key under `spec.networking`. */
  readonly name: string;
  /** Other keys that select it. */
  readonly aliases?: readonly string[];
  readonly description: string;
  readonly options: OptionsSchema<Input, Options>;
  /**
   * Named settings that between them reach every branch of the builders. The lock and the
   * conformance suite use them. There is always one named `default`, which is `{}` unless stated.
   */
  readonly samples?: Readonly<Record<string, ProviderSettings<NoInfer<Input>>>>;
  readonly addons?: readonly AddonDefinition<Options>[];
  readonly nodeBuilders?: readonly NodeBuilder<NoInfer<Options>>[];
  /** Rules that span fields. Runs once the options fit their schema. */
  validate?(cluster: ClusterFacts, options: Options): readonly Finding[];
  traits?(cluster: ClusterFacts, options: Options): CniTraits;
  /**
   * For `netloom import`: reads options back from live objects. Without it, all that differs becomes a patch.
   * A provider with no workload gives undefined unless the cluster shows that it runs.
   */
  importSettings?(running: RunningNetwork): ImportedSettings | undefined;
  /** Without it, `netloom migrate` refuses to move a cluster to or from this CNI. */
  readonly coexistence?: Coexistence;
  /** For `netloom migrate` and `netloom node clean`. */
  readonly leftovers?: Leftovers;
}

export interface CniPlugin<Input = unknown, Options = Input> extends CniDefinition<Input, Options> {
  readonly kind: 'cni';
}
