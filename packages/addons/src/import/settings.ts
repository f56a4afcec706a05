// The settings that the plugin and the cluster suggest, before any is tried.
import {
  ipFamily,
  isRecord,
  messageOf,
  NetloomError,
  resolveContainer,
  valueAt,
} from '@netloom/core';
import type { ImportedSettings, KubeObject, RunningNetwork } from '@netloom/core';
import { listAt } from '../objects/content.js';
import { describe, refOf } from '../objects/identity.js';
import type { Setting } from './draft.js';
import type { FoundProvider } from './provider.js';
import type { Surroundings } from './read.js';
import { guessPodRange, type Statement } from './witnesses.js';

export const POD_RANGE = ['spec', 'podCIDR'];
export const SERVICE_RANGE = ['spec', 'serviceClusterIPRange'];

export interface Suggestions {
  /** Without these there is no file. */
  readonly required: readonly Setting[];
  /** The ways to state the ranges, best first. */
  readonly ranges: readonly (readonly (Setting & Statement)[])[];
  readonly optional: readonly Setting[];
}

/** Without a hook, `inspect` still gives the version and the range. */
export function askPlugin(
  { plugin, definition }: FoundProvider,
  running: RunningNetwork,
): ImportedSettings {
  try {
    if (plugin.importSettings) return plugin.importSettings(running) ?? { options: {} };
    const { version, podCIDRs } = definition?.inspect?.(running.objects) ?? {};
    const hasVersion = valueAt(plugin.options['~standard'].validate({}), 'value', 'version');
    return { options: hasVersion ? { version } : {}, podCIDRs };
  } catch (cause) {
    throw new NetloomError(
      'plugin-failed',
      `Plugin "${plugin.name}" failed to read its settings: ${messageOf(cause)}`,
      { hint: "Report this to the plugin's authors. Nothing was changed.", cause },
    );
  }
}

export function suggest(
  { plugin, agent, definition }: FoundProvider,
  imported: ImportedSettings,
  { witnessed, nodes, annotations }: Surroundings,
  { objects, name }: { objects: readonly KubeObject[]; name: string | undefined },
): Suggestions {
  const { origins = {} } = imported;
  const workload = agent ? describe(refOf(agent)) : 'the provider';
  const said = (value: string | undefined, origin: string): Statement[] =>
    value ? [{ value, origin }] : [];
  const first = (path: string[], ...lists: Statement[][]): Setting[] =>
    lists
      .flat()
      .slice(0, 1)
      .map((statement) => ({ path, ...statement, isKept: true }));

  const source = annotations.find((one) => one.name === definition?.name)?.channel;
  const provider = ['spec', 'networking', plugin.name];
  const options = Object.entries(imported.options).flatMap(([key, value]) =>
    settingsAt([...provider, key], value, origins[key]),
  );
  const tag = definition?.inspect?.(objects).version;
  const version = options.find(({ value }) => tag && String(value).includes(tag));
  const usesSELinux = JSON.stringify(agent?.spec ?? '').includes('"spc_t"');
  return {
    required: [
      ...first(
        ['metadata', 'name'],
        said(name, 'as given'),
        said(/^cluster:(.+)/.exec(source ?? '')?.[1], "Netloom's last apply"),
        said(imported.name, workload),
        witnessed.name,
        said('kubernetes', 'a default; pass --name for another'),
      ),
      { path: provider, value: {}, isKept: true },
      ...(version ? [{ ...version, origin: `${workload}: image`, isKept: true }] : []),
      ...Object.entries(imported.spec ?? {}).flatMap(([key, value]) =>
        settingsAt(['spec', key], value, origins[key]),
      ),
    ],
    ranges: rangeChoices(
      [
        ...said(imported.podCIDRs?.join(), origins.podCIDRs ?? workload),
        ...witnessed.podCIDR,
        ...said(imported.usualPodCIDRs?.join(), origins.usualPodCIDRs ?? "the provider's default"),
        ...guessPodRange(nodes),
      ],
      witnessed.serviceCIDR[0],
    ),
    optional: [
      ...(imported.spec?.cloudProvider ? [] : first(['spec', 'cloudProvider'], witnessed.cloud)),
      ...(usesSELinux ? [{ path: ['spec', 'containerd', 'selinuxEnabled'], value: true }] : []),
      ...first(
        ['spec', 'netloom', 'apiEndpoint'],
        said(agent && endpointOf(agent, objects), `${workload}: KUBERNETES_SERVICE_HOST`),
        witnessed.apiEndpoint,
      ),
      ...options.filter((option) => option !== version),
    ],
  };
}

/** A map's fields are settings of their own, so that each can be dropped. */
function settingsAt(path: readonly string[], value: unknown, origin?: string): Setting[] {
  if (!isRecord(value)) return value === undefined ? [] : [{ path, value, origin }];
  return Object.entries(value).flatMap(([key, field]) => settingsAt([...path, key], field, origin));
}

/** A plugin that builds for one family can still keep a dual-stack cluster as it is, through patches. */
function rangeChoices(pods: Statement[], services: Statement | undefined): Suggestions['ranges'] {
  const choice = (pod: Statement | undefined, family?: 4): (Setting & Statement)[] =>
    [pod, services].flatMap((statement, index) => {
      if (!statement) return [];
      const value = statement.value
        .split(',')
        .map((range) => range.trim())
        .filter((range) => !family || ipFamily(range) === family)
        .join();
      const narrowed = family &&
        value !== statement.value && {
          origin: `the IPv4 part of ${statement.origin}`,
        };
      const path = index === 0 ? POD_RANGE : SERVICE_RANGE;
      return value ? [{ ...statement, ...narrowed, value, path, isKept: true }] : [];
    });
  return [...pods, undefined].flatMap((pod) => [choice(pod), choice(pod, 4)]);
}

function endpointOf(agent: KubeObject, objects: readonly KubeObject[]): string | undefined {
  const { name, namespace = '' } = agent.metadata;
  for (const container of listAt(agent, 'spec', 'template', 'spec', 'containers')) {
    const facts = resolveContainer(
      objects,
      { namespace, name },
      String(valueAt(container, 'name')),
    );
    const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = facts?.env ?? {};
    if (typeof host !== 'string' || !host) continue;
    return `${ipFamily(host) === 6 ? `[${host}]` : host}:${typeof port === 'string' ? port : 443}`;
  }
  return undefined;
}
