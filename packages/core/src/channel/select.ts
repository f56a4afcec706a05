import { NetloomError, type Diagnostic } from '../base/index.js';
import { groupByName, noVariant, variantsFor } from '../versions/variants.js';
import { compareVersions, parseKubernetesVersion } from '../versions/version.js';
import type { Channel, ChannelEntry } from './model/channel.js';

export interface SelectOptions {
  /**
   * Such as a server's `gitVersion`. Defaults to the cluster file's version;
   * with neither, each add-on's newest variant is taken.
   */
  readonly kubernetesVersion?: string | undefined;
  /** Names of add-ons. Absent or empty means all. */
  readonly only?: readonly string[] | undefined;
}

/** One entry for each add-on, in the channel's order. */
export function selectEntries(channel: Channel, options: SelectOptions): ChannelEntry[] {
  return select(channel, options).entries;
}

export function select(
  channel: Channel,
  { kubernetesVersion = channel.cluster?.kubernetesVersion, only = [] }: SelectOptions,
): { entries: ChannelEntry[]; warnings: Diagnostic[] } {
  const version =
    kubernetesVersion === undefined ? undefined : parseKubernetesVersion(kubernetesVersion);
  const addons = groupByName(channel.entries);
  checkNames(only, [...addons.keys()]);

  const chosen = new Set<ChannelEntry>();
  const warnings: Diagnostic[] = [];
  for (const [name, variants] of addons) {
    if (only.length > 0 && !only.includes(name)) continue;
    const entry = lastOfHighest(variantsFor(variants, version));
    if (!entry) {
      // A channel file uses ranges to keep an add-on off some clusters. One that was asked for must exist.
      if (channel.cluster || only.length > 0) throw noVariant(name, variants, version);
      continue;
    }
    chosen.add(entry);
    if (!version && variants.some((other) => other.kubernetes !== entry.kubernetes)) {
      warnings.push(assumedNewest(entry));
    }
  }
  return { entries: channel.entries.filter((entry) => chosen.has(entry)), warnings };
}

function checkNames(only: readonly string[], known: readonly string[]): void {
  const unknown = only.filter((name) => !known.includes(name));
  if (unknown.length === 0) return;
  const names = unknown.map((name) => JSON.stringify(name)).join(' or ');
  throw new NetloomError('unknown-addon', `The source has no add-on named ${names}.`, {
    hint: known.length > 0 ? `It has: ${known.join(', ')}.` : 'It has no add-ons at all.',
  });
}

/** The last entry whose version no other entry's exceeds. */
function lastOfHighest(entries: readonly ChannelEntry[]): ChannelEntry | undefined {
  const highest = entries.reduce(
    (top, { version = top }) =>
      compareVersions(top, version, 'semver') === 'upgrade' ? version : top,
    '0.0.0-0',
  );
  return entries.findLast(
    ({ version }) => compareVersions(highest, version, 'semver') !== 'downgrade',
  );
}

function assumedNewest({ name, id, kubernetes }: ChannelEntry): Diagnostic {
  return {
    severity: 'warning',
    code: 'kubernetes-version-unknown',
    message: `No Kubernetes version is known, so add-on "${name}" takes its newest variant (${id ?? kubernetes ?? 'for any version'}).`,
    hint: 'Set spec.kubernetesVersion in a cluster file to choose another.',
  };
}
