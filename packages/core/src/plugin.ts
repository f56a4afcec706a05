import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import type { AddonInput, AddonInputs } from './channel/inputs.js';
import { checkSupported } from './channel/supported-versions.js';
import type { ProviderSettings } from './cluster/settings.js';
import type { ClusterFacts } from './cluster/types.js';
import type { Finding } from './diagnostics.js';
import type { NodeBuilder } from './node/builder.js';
import type { BuiltObject, KubeObject } from './objects.js';

/** The newest plugin contract that this core understands. */
export const CONTRACT_VERSION = 1;

/**
 * One schema gives validation, types, JSON Schema and help. Any synchronous Standard Schema that
 * can describe itself will do, such as zod's. A property marked `deprecated` draws a warning.
 */
export type OptionsSchema<Input = unknown, Options = Input> = StandardSchemaV1<Input, Options> &
  StandardJSONSchemaV1<Input, Options>;

/** A change to what an add-on's builders return. Revisions count up from 1. */
export interface Bump {
  readonly revision: number;
  /** Shown in the plan of each upgrade that crosses it. */
  readonly note: string;
}

export interface AddonVariant<Options = unknown, Facts = ClusterFacts> {
  readonly id: string;
  /** A range in kOps' syntax, such as `>=1.12.0 <1.16.0`. Absent means any. The last match wins. */
  readonly kubernetes?: string;
  /** Pure: the same arguments give the same objects. */
  build(cluster: Facts, options: Options, inputs: AddonInputs): readonly BuiltObject[];
}

/** What an add-on's objects say of themselves, whichever tool wrote them. */
export interface AddonFacts {
  /** The upstream version, usually an image tag. One that is not semver counts as unknown. */
  readonly version?: string;
  readonly podCIDRs?: readonly string[];
}

/** What a guard says of a change to a running cluster. */
export interface GuardFinding {
  /** `block` needs the operator's consent to disruption. No consent lifts `refuse`. */
  readonly severity: 'refuse' | 'block' | 'warn';
  readonly code: string;
  readonly message: string;
}

export type RollingUpdateScope = 'control-plane' | 'workers' | 'all';

/** A set of objects that is versioned, applied and rolled back as one. */
export interface AddonDefinition<Options = unknown, Facts = ClusterFacts> {
  /** As kOps names it, such as `networking.weave`. */
  readonly name: string;
  readonly bumps: readonly Bump[];
  readonly variants: readonly AddonVariant<Options, Facts>[];
  /** The DaemonSet that shows this add-on to be running, whichever tool installed it. */
  readonly workload?: { readonly namespace: string; readonly name: string };
  /** Nodes to mark for `kops rolling-update` after an update. */
  readonly needsRollingUpdate?: RollingUpdateScope;
  /** The upstream versions that its objects fit. Any other is an error in the cluster file. */
  readonly supports?: {
    /** In kOps' syntax, such as `>=3.30.0 <3.32.0`. */
    readonly range: string;
    /** Why others do not fit, in whole sentences. */
    readonly reason: string;
    /** The option that selects the version, for the error to point at. */
    readonly option?: string;
  };
  /** How to do without create-only objects. Shown where objects are rendered for another tool. */
  readonly createOnlyHint?: string;
  /** The outside files that these options need, by name. */
  inputs?(options: Options): Readonly<Record<string, AddonInput>>;
  /** Whether these options need a CA, and a cert-manager Issuer that has the add-on's name. */
  needsPKI?(options: Options): boolean;
  /** The upstream version that these options run. */
  version(options: Options): string;
  /** Called on live objects and on wanted ones. The engine guards the pod range from the result. */
  inspect?(objects: readonly KubeObject[]): AddonFacts;
  /** Sees objects alone, not options, so that a rollback passes the same guards. */
  guards?(live: readonly KubeObject[], next: readonly KubeObject[]): readonly GuardFinding[];
}

/** Traffic that must pass between nodes. */
export interface PortRule {
  /** A number is an IP protocol, such as 4 for IP-in-IP. */
  readonly protocol: 'tcp' | 'udp' | number;
  readonly port?: number;
  readonly purpose: string;
}

/** Facts about a provider that other parts need, so that none has to know its name. */
export interface CniTraits {
  readonly ports?: readonly PortRule[];
  /** Bytes that the tunnel adds to each packet. */
  readonly tunnelOverhead?: number;
  /** The file that the provider keeps in `/etc/cni/net.d`. */
  readonly cniConfigFile?: string;
  /** Core then refuses a cluster file that leaves kube-proxy on. */
  readonly replacesKubeProxy?: boolean;
  /** Each node bridges its own pod range, which it has to know, and no daemon joins the nodes. */
  readonly usesKubenet?: boolean;
  /** The cloud has to route each node's pod range to it. */
  readonly needsCloudRoutes?: boolean;
  /** The user installs the network, so a CNI that is found running is no rival. */
  readonly bringYourOwn?: boolean;
}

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
}

export interface CniPlugin<Input = unknown, Options = Input> extends CniDefinition<Input, Options> {
  readonly kind: 'cni';
}

/** Makes a CNI plugin, whose `validate` also checks each add-on's `supports`. */
export function defineCni<Input, Options>(
  definition: CniDefinition<Input, Options>,
): CniPlugin<Input, Options> {
  return {
    ...definition,
    kind: 'cni',
    validate: (cluster, options) => [
      ...(definition.addons ?? []).flatMap((addon) => checkSupported(addon, options)),
      ...(definition.validate?.(cluster, options) ?? []),
    ],
  };
}
