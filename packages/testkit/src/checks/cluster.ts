import { applyPlan, getStatus, planAddons, planRemoval, type Plan } from '@netloom/addons';
import { clusterFromSettings } from '@netloom/core';
import type { Kube } from '@netloom/kube';
import {
  channelOf,
  describeError,
  type Settings,
  type PluginUnderTest,
} from '../plugin-under-test.js';
import { installCrds } from './crds.js';
import { checkImport } from './import.js';

export interface ClusterTrial {
  /** What kept a sample from being installed. */
  readonly refused: string[];
  /** What a second apply would have done. */
  readonly changedAgain: string[];
  /** What an import would lose. */
  readonly misread: string[];
}

/** Installs each sample with the engine that users run, plans it again, and removes it. */
export async function tryOnCluster(tested: PluginUnderTest, kube: Kube): Promise<ClusterTrial> {
  await installCrds(kube, tested.crds ?? []);
  const trial: ClusterTrial = { refused: [], changedAgain: [], misread: [] };
  for (const [name, settings] of tested.samples) {
    const about = (problem: string): string => `Sample "${name}": ${problem}`;
    const refusals = await install(tested, settings, kube).catch((error: unknown) => [
      describeError(error),
    ]);
    trial.refused.push(...refusals.map(about));
    const pending =
      refusals.length > 0
        ? ['the first apply failed.']
        : pendingChanges(await planOf(tested, settings, kube));
    trial.changedAgain.push(...pending.map(about));
    if (refusals.length === 0 && tested.plugin.kind === 'cni' && tested.plugin.importSettings) {
      const faults = await checkImport(tested, settings, kube).catch((error: unknown) => [
        describeError(error),
      ]);
      trial.misread.push(...faults.map(about));
    }
    await removeAll(tested, kube);
  }
  return trial;
}

function planOf(tested: PluginUnderTest, settings: Settings, kube: Kube): Promise<Plan> {
  return planAddons(kube, channelOf(tested, clusterFromSettings(tested.plugin, settings)));
}

async function install(tested: PluginUnderTest, settings: Settings, kube: Kube): Promise<string[]> {
  const plan = await planOf(tested, settings, kube);
  const unfit = plan.warnings.filter(({ code }) => code === 'no-entry-fits');
  const refusals = [...plan.blockers, ...unfit].map(({ message }) => message);
  if (refusals.length === 0) await applyPlan(kube, plan);
  return refusals;
}

function pendingChanges({ addons, blockers }: Plan): string[] {
  const pending = addons
    .filter(({ action }) => action !== 'none')
    .map(({ name, action, reason, changes }) => {
      const objects = changes.map(({ object, fields }) =>
        [object.kind, object.name, ...fields.map(({ path }) => path)].join(' '),
      );
      return `a second apply would ${action} ${name}: ${objects.join('; ') || reason}`;
    });
  return [...pending, ...blockers.map(({ message }) => `a second apply is refused: ${message}`)];
}

/** Samples need not be upgrades of each other: they may differ in their pod range. */
async function removeAll({ registry }: PluginUnderTest, kube: Kube): Promise<void> {
  for (const { name } of (await getStatus(kube, { registry })).addons) {
    await applyPlan(kube, await planRemoval(kube, name, { registry, allow: ['disruption'] }));
  }
}
