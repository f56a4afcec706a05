import { NetloomError, type KubeObject, type Registry } from '@netloom/core';
import type { Address } from '@netloom/kube';
import type { Comparison } from './comparison.js';
import type { RecordEntry, Release } from './release.js';
import type { AddonAction, ObjectRef, Plan } from './types.js';

export interface WriteOperation {
  readonly addon: string;
  readonly action: 'create' | 'update' | 'adopt' | 'recreate';
  readonly address: Address;
  readonly body: KubeObject;
  readonly createOnly?: boolean;
  /** Of the live object. Before a `create` or `recreate`, that one must be gone. */
  readonly uid?: string;
  readonly resourceVersion?: string;
  /** Present if other tools' fields become ours first. It lists the unowned fields to take with them. */
  readonly inherit?: Readonly<Record<string, unknown>>;
}

export interface DeleteOperation {
  readonly addon: string;
  readonly address: Address;
  readonly uid: string | undefined;
}

/** Gives back an adopted object, if it is still the one with this UID. */
export interface RestoreOperation extends DeleteOperation {
  readonly found: KubeObject;
  /** Whether it may be deleted and created again. */
  readonly recreate?: true;
}

/** Made once and never rotated, stored or pruned: certificates in use depend on it. */
export interface PkiOperation {
  readonly address: Address;
  readonly body: KubeObject;
  /** The common name of a CA that is generated into the body when it is written. */
  readonly authority?: string;
}

export interface Baseline {
  readonly release: Omit<Release, 'time'>;
  readonly objects: readonly KubeObject[];
}

export interface AddonOperations {
  readonly action: AddonAction;
  /** As it is recorded before the first write. */
  readonly release: Omit<Release, 'time'> & { readonly time?: string };
  readonly objects: readonly KubeObject[];
  readonly baseline: Baseline | undefined;
  readonly writes: readonly WriteOperation[];
  readonly deletes: readonly DeleteOperation[];
  readonly restores: readonly RestoreOperation[];
  readonly pki: readonly PkiOperation[];
  /** Other Namespaces where this source once put its annotation. */
  readonly formerNamespaces: readonly string[];
  /** What `--atomic` goes back to: a revision, or nothing installed. Absent for a repair that restarts nothing. */
  readonly undo: number | 'remove' | undefined;
  /** For the undo of a canary: the stamps that the DaemonSets had, by key. */
  readonly stampsBefore?: Readonly<Record<string, number>>;
}

export interface RemovalOperations {
  readonly name: string;
  readonly deletes: readonly DeleteOperation[];
  readonly restores: readonly RestoreOperation[];
  /** The Namespaces that have its annotation. */
  readonly namespaces: readonly string[];
  readonly records: readonly RecordEntry[];
  /** True if its records stay, for a rollback. */
  readonly keepsHistory?: true;
  /** The workloads of its successor that must be ready first. */
  readonly after?: readonly ObjectRef[];
  /** True if a canary of its own may have left nodes cordoned. */
  readonly uncordon?: true;
}

/** All that an apply does, as JSON data. It holds Secret values, and the key of the plan's digest. */
export interface PlanOperations {
  readonly addons: readonly AddonOperations[];
  readonly removals: readonly RemovalOperations[];
  /** Of every planned add-on, changed or not. */
  readonly workloads: readonly ObjectRef[];
  /** As the planner saw them. */
  readonly records: readonly RecordEntry[];
  /** True if the plan counts on a canary to replace pods. */
  readonly canary?: true;
}

/** What a plan was made from. It holds Secret values, and the keys of a saved plan's digests. */
export interface PlanBasis {
  readonly cluster: {
    /** The UID of each Namespace, by name. */
    readonly namespaces: ReadonlyMap<string, string | undefined>;
    readonly records: readonly RecordEntry[];
  };
  readonly comparisons: readonly Comparison[];
  /** The objects that are deleted or given back. */
  readonly pruned: readonly Address[];
  /** The planner's options, as the command line spells them. */
  readonly flags: readonly string[];
  /** The findings that a consent has let pass. */
  readonly allowed: readonly string[];
  /** Gives an object as the planner saw it, if it did. */
  read(address: Address): Promise<KubeObject | undefined>;
}

/** What a planner returns: the public summary, and members that no copy or printout includes. */
export interface ExecutablePlan extends Plan {
  /** A method, so that not even a deep inspection of the plan prints a Secret. */
  operations(): PlanOperations;
  basis(): PlanBasis;
  /** The plugins whose guards an undo must pass. */
  readonly registry: Registry;
}

export function withOperations(
  summary: Plan,
  operations: PlanOperations,
  registry: Registry,
  basis: PlanBasis,
): Plan {
  return Object.defineProperties(summary, {
    operations: { value: () => operations },
    basis: { value: () => basis },
    registry: { value: registry },
  });
}

export function asExecutable(plan: Plan): ExecutablePlan {
  if ('operations' in plan && typeof plan.operations === 'function') return plan as ExecutablePlan;
  throw new NetloomError('plan-copied', 'This plan is a copy, and holds no writes.', {
    hint: 'Pass the object that the planner returned, in the same process.',
  });
}
