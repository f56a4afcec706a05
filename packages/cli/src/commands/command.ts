import type { Option } from 'commander';
import type { GlobalFlags } from './flags.js';
import type { Io } from '../output/io.js';
import type { Output } from '../output/output.js';

export interface Invocation<Flags = unknown> {
  readonly flags: GlobalFlags & Flags;
  readonly args: readonly string[];
  readonly io: Io;
  readonly output: Output;
}

/** Resolves to the exit code. A failure is thrown. */
export type Handler<Flags> = (invocation: Invocation<Flags>) => Promise<number>;

/** All that parsing and `--help` need, so that the code of a command loads only when it runs. */
export interface CommandSpec {
  /** The name and its arguments, such as `explain <option>` or `get addons`. */
  readonly usage: string;
  readonly aliases?: readonly string[];
  /** All that its first argument may be. */
  readonly choices?: readonly string[];
  readonly summary: string;
  readonly examples: readonly string[];
  flags(): Option[];
  /** Rewrites a command line that names this command, before it is parsed. */
  normalizeArgs?(argv: readonly string[]): string[];
  load(): Promise<Handler<never>>;
}
