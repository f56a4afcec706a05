import {
  isNetloomError,
  messageOf,
  type CloudPlugin,
  type CloudProvider,
  type CloudSettings,
} from '@netloom/core';
import { connect, type Kube } from '@netloom/kube';
import { loadRegistry } from '../../plugins/registry.js';
import type { Invocation } from '../command.js';
import { cloudNamed, readCloudConfig } from './config.js';

export interface CloudFlags {
  readonly cloudProvider: string;
  readonly cloudConfig?: readonly string[];
}

/** A cluster that is gone does not refuse a connection. It just never answers. */
const ANSWER_MS = 10_000;

export async function readCloudFlags({
  flags,
  io,
  output,
}: Invocation<CloudFlags>): Promise<{ plugin: CloudPlugin; settings: CloudSettings }> {
  const { env, signal } = io;
  const plugin = cloudNamed(await loadRegistry(flags, output), flags.cloudProvider);
  const config = await readCloudConfig(flags.cloudConfig ?? [], signal);
  return {
    plugin,
    settings: { config, env, signal, onWarning: (warning) => output.diagnose([warning]) },
  };
}

export async function withCloud<T>(
  invocation: Invocation<CloudFlags>,
  use: (cloud: CloudProvider) => Promise<T>,
): Promise<T> {
  const { plugin, settings } = await readCloudFlags(invocation);
  invocation.output.progress(`Logging in to ${plugin.name}`);
  const cloud = await plugin.connect(settings);
  return use(cloud).finally(() => cloud.close());
}

export function warn({ output }: Invocation, code: string, message: string): void {
  output.diagnose([{ severity: 'warning', code, message }]);
}

/** Gives `use` the cluster if it answers. If not, it warns of the `outcome`. */
export async function withClusterIfAny<T>(
  invocation: Invocation,
  outcome: string,
  use: (kube?: Kube) => Promise<T>,
): Promise<T> {
  const { flags, io, output } = invocation;
  let kube: Kube | undefined;
  const timeout = AbortSignal.timeout(ANSWER_MS);
  try {
    kube = await connect({ kubeconfig: flags.kubeconfig, context: flags.context });
    output.progress(`Reading ${kube.server}`);
    await kube.version({ signal: AbortSignal.any([io.signal, timeout]) });
  } catch (error) {
    kube?.close();
    io.signal.throwIfAborted();
    if (!timeout.aborted && !isNetloomError(error)) throw error;
    const cause = timeout.aborted ? `${kube?.server} does not answer.` : messageOf(error);
    warn(invocation, 'cluster-unreachable', `There is no cluster to ask, so ${outcome}. ${cause}`);
    return use();
  }
  return use(kube).finally(() => kube.close());
}
