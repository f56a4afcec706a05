import type { Kube } from '@netloom/kube';
import type { PluginUnderTest } from '../plugin-under-test.js';
import { tryOnCluster, type ClusterTrial } from './cluster.js';
import { checkDeterminism } from './determinism.js';
import { checkCustomResources } from './guards.js';
import { checkBumps, checkSelectors } from './lock.js';
import { checkCoexistence, checkLeftovers } from './migration.js';
import { checkNeeds } from './needs.js';
import { checkNodeTasks } from './node.js';
import { checkDescriptions, checkEffects } from './options.js';
import { checkPodRange } from './pod-range.js';
import { checkRequests } from './requests.js';
import { checkBareTraffic } from './traits.js';

/** Gives what is wrong, in sentences. */
export type Check = () => string[] | Promise<string[]>;

export interface Environment {
  /** The folder of the plugin's package. */
  directory(): string;
  /** Lends an API server on which no add-on is installed. */
  withCluster<T>(use: (kube: Kube) => Promise<T>): Promise<T>;
}

/** The checks that apply to this plugin, by the name of their test. */
export function checksOf(tested: PluginUnderTest, environment: Environment): Record<string, Check> {
  const { plugin, recreated } = tested;
  let trial: Promise<ClusterTrial> | undefined;
  const onCluster = (): Promise<ClusterTrial> =>
    (trial ??= environment.withCluster((kube) => tryOnCluster(tested, kube)));
  const ofAddons: Record<string, Check> = {
    ...(plugin.kind === 'cloud' && {
      'add-ons are rendered only on request': () => checkRequests(tested),
    }),
    'a real API server accepts the objects': async () => (await onCluster()).refused,
    'a second apply is empty': async () => (await onCluster()).changedAgain,
    ...(plugin.kind === 'cni' &&
      plugin.importSettings && {
        'an import renders the same objects': async () => (await onCluster()).misread,
      }),
    ...(plugin.addons?.some(({ customResources }) => customResources) && {
      'guards can read their custom resources': () => checkCustomResources(tested),
    }),
    ...(plugin.kind === 'cni' &&
      plugin.traits && { 'bare traffic has a way out': () => checkBareTraffic(tested) }),
    'selectors match earlier revisions': () =>
      checkSelectors(plugin, environment.directory(), recreated),
    'bumps are in order': () => checkBumps(plugin, environment.directory()),
  };
  return {
    'rendering is deterministic': () => checkDeterminism(tested),
    'every option has a description': () => checkDescriptions(tested),
    'every option has an effect': () => checkEffects(tested),
    ...(plugin.kind === 'cni' && { 'the pod range has an effect': () => checkPodRange(tested) }),
    ...(plugin.kind === 'cni' &&
      plugin.traits && { 'its MTU and kernel are sound': () => checkNeeds(tested) }),
    ...(plugin.kind === 'cni' &&
      plugin.coexistence && {
        'it can run beside another CNI': () => checkCoexistence(tested, plugin),
      }),
    ...(plugin.kind === 'cni' &&
      plugin.leftovers && { 'its leftovers are its own': () => checkLeftovers(tested, plugin) }),
    ...(plugin.addons?.length ? ofAddons : {}),
    ...(plugin.kind !== 'cloud' &&
      plugin.nodeBuilders?.length && {
        'node tasks are idempotent': () => checkNodeTasks(tested),
      }),
  };
}
