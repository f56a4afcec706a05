import type { KubeObject } from '@netloom/core';

export interface CniSuiteOptions {
  /**
   * Values to try for an option, by its path, such as `ipam.mode`. Needed only where neither the
   * schema nor a sample offers one that is valid and has an effect.
   */
  readonly values?: Readonly<Record<string, readonly unknown[]>>;
  /** The content of each outside file that a sample or a value names, by its location. */
  readonly files?: Readonly<Record<string, Uint8Array>>;
  /** CRDs that the samples use, but that something else installs, such as cert-manager. */
  readonly crds?: readonly KubeObject[];
  /** Workloads whose selector changed on purpose, each with the revision that changed it. */
  readonly recreated?: Readonly<Record<string, number>>;
}
