import type { Bump, Cluster, PortRule } from '@netloom/core';
import type { MigrationStatus } from './migration.js';

export interface ObjectRef {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
}

/** `before` is absent for a field that is added, and `after` for one that goes. Secret values are masked. */
export interface FieldChange {
  /** Such as `spec.template.spec.containers[weave].env[NO_MASQ_LOCAL].value`. */
  readonly path: string;
  readonly before?: unknown;
  readonly after?: unknown;
}

export interface ObjectChange {
  readonly object: ObjectRef;
  /** `adopt` takes over what another tool wrote. `keep` leaves in place an object that the add-on no longer has. */
  readonly action: 'create' | 'update' | 'adopt' | 'recreate' | 'delete' | 'keep';
  readonly reason?: string;
  readonly fields: readonly FieldChange[];
  /** For a role or a binding: what the change comes to, such as `get, list on nodes, pods`. */
  readonly permissions?: { readonly gained: readonly string[]; readonly lost: readonly string[] };
}

/** What another field manager has added to a workload. An apply leaves it there. */
export interface ForeignFields {
  readonly object: ObjectRef;
  readonly manager: string;
  /** Each has its value in `after`. */
  readonly fields: readonly FieldChange[];
}

export interface Restart {
  readonly workload: ObjectRef;
  readonly reason: string;
  /** True for an `OnDelete` workload, whose pods change only when someone deletes them. */
  readonly pending: boolean;
}

export type AddonAction =
  | 'install'
  | 'adopt'
  | 'upgrade'
  | 'downgrade'
  | 'reconfigure'
  | 'repair'
  /** Finishes an apply that was interrupted. */
  | 'resume'
  | 'rollback'
  | 'remove'
  /** It has left its source, and stays until pruned. */
  | 'leftover'
  | 'none';

export interface AddonPlan {
  readonly name: string;
  readonly action: AddonAction;
  /** Versions, where known. */
  readonly from?: string;
  readonly to?: string;
  readonly reason: string;
  /** The manifest bumps that this change crosses. */
  readonly bumps: readonly Bump[];
  readonly changes: readonly ObjectChange[];
  /** How many objects need no change. */
  readonly unchanged: number;
  readonly restarts: readonly Restart[];
  /** Ports that the provider needs between nodes, and did not need before. */
  readonly newPorts: readonly PortRule[];
  /** What else happens, or is left for the operator to do. */
  readonly notes: readonly string[];
  /** Absent if there are none. */
  readonly foreignFields?: readonly ForeignFields[];
}

/** A dangerous step that the operator has to allow. */
export type Consent = 'downgrade' | 'recreate' | 'switch' | 'disruption';

export interface Notice {
  readonly code: string;
  readonly addon?: string;
  readonly message: string;
}

export interface Blocker extends Notice {
  /** The consent that lifts it. Absent if the input or the cluster has to be fixed. */
  readonly consent?: Consent;
}

/** Plain data that is safe to print or store. Only the very object that a planner returned can be applied. */
export interface Plan {
  readonly source: string;
  /**
   * Identifies what applying it would do. Every planner sets it. No secret can be guessed from it: a
   * secret enters it only under a key that stays in the cluster's release records. So while the cluster
   * has no record at all, a change to a secret's value alone does not change it.
   */
  readonly digest?: string;
  readonly kubernetesVersion: string;
  /** Whether applying it would write anything. */
  readonly changed: boolean;
  readonly addons: readonly AddonPlan[];
  readonly defaults: Cluster['defaults'];
  readonly warnings: readonly Notice[];
  /** With any of these, nothing at all is applied. */
  readonly blockers: readonly Blocker[];
}

export interface Rollout {
  readonly workload: ObjectRef;
  /** `pending`: an `OnDelete` workload has pods on an old template. It is never waited for. */
  readonly state: 'ready' | 'progressing' | 'pending' | 'failed';
  /** Such as "2 of 3 pods run the new template". */
  readonly summary: string;
  /** Pods that are not ready or run an old template, and why. */
  readonly pods: readonly {
    readonly name: string;
    readonly node?: string;
    readonly reason: string;
  }[];
}

export type ApplyEvent =
  | { readonly type: 'lease-wait'; readonly holder: string }
  | {
      readonly type: 'object';
      readonly addon: string;
      readonly object: ObjectRef;
      readonly action: ObjectChange['action'];
    }
  | {
      readonly type: 'addon';
      readonly addon: string;
      readonly action: AddonAction;
      readonly version?: string;
    }
  | { readonly type: 'rollout'; readonly rollout: Rollout }
  | { readonly type: 'undo'; readonly addon: string };

export interface ApplyResult {
  /** The add-ons that were written. */
  readonly addons: readonly {
    readonly name: string;
    readonly action: AddonAction;
    readonly version?: string;
    readonly revision?: number;
  }[];
  /** Empty unless the apply waited. */
  readonly rollouts: readonly Rollout[];
}

export interface AddonStatus {
  readonly name: string;
  readonly version?: string;
  /** Absent, as is `revision`, for an add-on that Netloom does not manage. */
  readonly source?: string;
  readonly revision?: number;
  readonly state: 'deployed' | 'pending' | 'failed' | 'unmanaged';
  /** `unknown` for an unmanaged add-on other than a CNI. */
  readonly health: 'healthy' | 'progressing' | 'unhealthy' | 'unknown';
  /** What an apply of the stored release would repair. */
  readonly drift: readonly ObjectChange[];
  readonly rollouts: readonly Rollout[];
}

export interface Status {
  readonly addons: readonly AddonStatus[];
  /** Present while `netloom migrate` has not finished. */
  readonly migration?: MigrationStatus;
  readonly warnings: readonly Notice[];
}

/** What kOps' annotation on a Namespace says of an add-on, whichever tool wrote it. */
export interface AnnotatedAddon {
  readonly namespace: string;
  readonly name: string;
  readonly version?: string;
  readonly channel?: string;
  readonly id?: string;
  readonly manifestHash?: string;
  /** True if the annotation is not a JSON object. */
  readonly broken: boolean;
}

export interface HistoryEntry {
  readonly revision: number;
  /** `pending` is an apply that is under way or was interrupted; `failed` one that was undone. */
  readonly state: 'deployed' | 'superseded' | 'pending' | 'failed';
  readonly action: AddonAction;
  readonly rollbackTo?: number;
  readonly time: string;
  readonly source: string;
  readonly version?: string;
  readonly id?: string;
  readonly digest: string;
}
