import type { Verifier } from '@netloom/addons';
import type { Check, NetworkFacts, Probe, ProbeReport } from '@netloom/probe';

/** What is known so far of a change's effect on the network. */
export interface Verification {
  /** True once it is shown that the change broke nothing. `after.ok` tells whether all is well. */
  readonly ok: boolean;
  /** Absent if there was nothing to change. */
  readonly before?: ProbeReport;
  /** If a canary's batch has failed, this is its run. */
  readonly after?: ProbeReport;
  /** The run after an undo, if any packet could be sent before the change. */
  readonly undone?: ProbeReport;
  /** A canary's batches that have passed, each as the names of its nodes. */
  readonly batches?: readonly (readonly string[])[];
  /** The checks of `after` that count against the change. */
  readonly newFailures: readonly Check[];
}

export type Stage = 'before' | 'batch' | 'after' | 'undone';

/** The nodes of one run of the probe. */
export type Scope = Pick<NonNullable<Parameters<Probe['run']>[0]>, 'nodes' | 'against' | 'servers'>;

export interface CanaryOptions {
  /** How many nodes the first batch has. */
  readonly first: number;
  /** Cordons each node and evicts its pods first. */
  readonly drain?: boolean;
  /** What a drain may lose: `pod-without-controller`, `pod-local-data`. */
  readonly allowCodes?: readonly string[];
  /** For each drain. Five minutes by default. */
  readonly timeoutMs?: number;
}

export interface VerifyOptions {
  /** What the network is meant to be after the change. Every run is held to it. */
  readonly network?: NetworkFacts;
  /** Gives changed DaemonSets to the nodes in batches. The plan needs the option `canary` too. */
  readonly canary?: CanaryOptions;
  /** The probe's busybox. */
  readonly image?: string;
  /** Sends no packet if there is nothing to change. Otherwise the probe runs once. */
  readonly onlyChanges?: boolean;
  /** How long a check is tried before it fails. Defaults to the probe's own. */
  readonly patienceMs?: number;
  readonly signal?: AbortSignal;
  /** Is told after each run, so that a caller has the reports even if the change fails. */
  readonly onRun?: (stage: Stage, verification: Verification) => void;
  readonly onProgress?: (message: string) => void;
  readonly onWarning?: (warning: { readonly code: string; readonly message: string }) => void;
}

export interface NetworkVerifier extends Verifier {
  /** Takes the first run now, for a change that does something else before it applies add-ons. */
  begin(): Promise<void>;
}
