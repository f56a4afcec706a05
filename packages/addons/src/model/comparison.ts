import type { KubeObject } from '@netloom/core';
import type { Address } from '@netloom/kube';
import type { DesiredAddon, DesiredObject } from './desired.js';
import type { PlanIssue } from './issues.js';
import type { Adoption, InventoryItem } from './release.js';
import type { FieldChange, ForeignFields, ObjectChange, ObjectRef, Restart } from './types.js';

/** What has to happen to one desired object. */
export interface ObjectDiff {
  readonly desired: DesiredObject;
  readonly action: 'none' | 'create' | 'update' | 'adopt' | 'recreate';
  readonly reason?: string;
  readonly fields: readonly FieldChange[];
  readonly issues: readonly PlanIssue[];
  /** What to send. Absent where there is nothing to do. */
  readonly body?: KubeObject;
  /** What the server would store, where a dry run of an update showed it. */
  readonly result?: KubeObject;
  /** Absent if the object does not exist, or is known to be as recorded. */
  readonly live?: KubeObject;
  /** Of the live object, where there is nothing to do. */
  readonly fingerprint?: string;
}

/** What happens to an object that an add-on no longer has. */
export interface PruneAction {
  readonly address: Address;
  readonly live: KubeObject;
  readonly action: Extract<ObjectChange['action'], 'delete' | 'keep' | 'update'>;
  readonly reason?: string;
  /** Present for an `update`, which gives an adopted object back. */
  readonly adoption?: Adoption;
  readonly fields?: readonly FieldChange[];
}

/** Whether a diff changes more than labels, annotations and who owns which field. */
export function changesBehaviour({ action, fields }: ObjectDiff): boolean {
  return (
    action === 'create' ||
    action === 'recreate' ||
    fields.some(({ path }) => !path.startsWith('metadata'))
  );
}

/** The ConfigMaps and Secrets that one add-on's pods read, and no add-on holds. */
export interface OutsideConfigs {
  /** What to record, by the workload's key. */
  readonly states: ReadonlyMap<string, InventoryItem['outside']>;
  /** Those that a workload has to restart for, by its key. */
  readonly changed: ReadonlyMap<string, readonly ObjectRef[]>;
  /** Those whose state has to be recorded, though nothing restarts. */
  readonly unrecorded: readonly ObjectRef[];
  readonly issues: readonly PlanIssue[];
}

/** One add-on's objects, compared with the cluster's. */
export interface Comparison {
  readonly desired: DesiredAddon;
  /** True if there is no record, or another tool has written since it was made. */
  readonly adopting: boolean;
  readonly diffs: readonly ObjectDiff[];
  readonly prunes: readonly PruneAction[];
  readonly restarts: readonly Restart[];
  readonly outside: OutsideConfigs;
  readonly foreignFields: readonly ForeignFields[];
  readonly issues: readonly PlanIssue[];
}

export function isDeletion({ action }: PruneAction): boolean {
  return action === 'delete';
}
