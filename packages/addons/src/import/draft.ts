// A cluster file in the making, as a list of settings.
import { buildChannel, isNetloomError, readCluster, renderChannel } from '@netloom/core';
import type { Cluster, Diagnostic, KubeObject, Registry } from '@netloom/core';

export interface Setting {
  /** From the top of the file. */
  readonly path: readonly string[];
  readonly value: unknown;
  /** Absent if it was read from the field that it renders to. */
  readonly origin?: string;
  /** Written even where it is the default. */
  readonly isKept?: boolean;
}

export interface Draft {
  readonly settings: readonly Setting[];
  readonly cluster: Cluster;
  readonly objects: readonly KubeObject[];
}

/** A draft, or why the settings make no valid file. */
export type Render = (
  settings: readonly Setting[],
) => Promise<{ draft?: Draft; errors: readonly Diagnostic[] }>;

export const HEAD = { apiVersion: 'kops.k8s.io/v1alpha2', kind: 'Cluster' };

const WITHOUT_KUBE_PROXY: Setting = {
  path: ['spec', 'kubeProxy', 'enabled'],
  value: false,
  origin: 'the plugin requires it with these options',
};

export function renderer(registry: Registry, kubernetesVersion: string): Render {
  return async function render(settings): ReturnType<Render> {
    try {
      const text = JSON.stringify(documentOf(settings));
      return {
        draft: { settings, ...(await renderText(text, registry, kubernetesVersion)) },
        errors: [],
      };
    } catch (error) {
      if (!isNetloomError(error) || error.code !== 'invalid-cluster-file') throw error;
      const errors = error.diagnostics.filter(({ severity }) => severity === 'error');
      const needsFlag = errors.some(({ code }) => code === 'kube-proxy-conflict');
      return needsFlag ? render([...settings, WITHOUT_KUBE_PROXY]) : { errors };
    }
  };
}

/** By the same way as every other command, so that what holds here holds for an apply. */
export async function renderText(
  text: string,
  registry: Registry,
  kubernetesVersion: string,
): Promise<Omit<Draft, 'settings'>> {
  const cluster = readCluster({ name: 'The imported file', bytes: Buffer.from(text) }, registry);
  const { addons } = await renderChannel(buildChannel(cluster, registry), { kubernetesVersion });
  return { cluster, objects: addons.flatMap(({ manifest }) => manifest.objects()) };
}

function documentOf(settings: readonly Setting[]): object {
  const document: Record<string, unknown> = { ...HEAD };
  for (const { path, value } of settings) {
    const holder = path
      .slice(0, -1)
      .reduce((map, key) => (map[key] ??= Object.create(null)) as typeof map, document);
    holder[path.at(-1) ?? ''] ??= structuredClone(value);
  }
  return document;
}

export function isUnder({ path }: Setting, prefix: readonly string[]): boolean {
  return prefix.every((key, index) => path[index] === key);
}
