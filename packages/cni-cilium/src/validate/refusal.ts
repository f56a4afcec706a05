import type { Options } from '../options/index.js';

/** One of Cilium's own checks. */
export interface Refusal {
  readonly applies: boolean;
  /** The settings at fault. The error points at the first that `extraConfig` has, or else at `option`. */
  readonly keys: readonly string[];
  readonly option?: keyof Options;
  /** By default, the agent. */
  readonly program?: 'operator';
  /** By default, "does not start". */
  readonly failure?: string;
  /** Ends the sentence "The agent does not start". */
  readonly cause: string;
  readonly hint: string;
}
