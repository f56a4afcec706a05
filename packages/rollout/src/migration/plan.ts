import type { Plan } from '@netloom/addons';
import type { KubeObject } from '@netloom/core';
import { isKubeError } from '@netloom/kube';
import { adviceOn, DRAIN_CODES, isProbe } from '../nodes/evictions.js';
import { inTurn, isLinux } from '../nodes/facts.js';
import { findObstacles } from '../nodes/obstacles.js';
import { DAEMON_SETS, NODES, PODS, POLICIES, type Connection } from '../nodes/resources.js';
import { planNewBeside, planOldBeside, type Planning } from './addons.js';
import { settingsToChange, whatLapses } from './advice.js';
import { checkNodesAnswer, checkOtherWriters, checkRangeIsFree, checkTarget } from './checks.js';
import type { Access, MigrateOptions, MigrationPlan } from './model.js';
import { findPair, type Pair } from './pair.js';
import { isIn, needsNetwork, nodeOf } from './pods.js';

const NOTHING = {
  nodes: [],
  pods: 0,
  addons: [],
  meanwhile: [],
  settings: [],
  warnings: [],
  blockers: [],
};

export interface Census {
  readonly nodes: readonly KubeObject[];
  /** Those on a pod network, but for the probe's. */
  readonly pods: readonly KubeObject[];
}

export async function takeCensus(connection: Connection): Promise<Census> {
  const { kube, signal } = connection;
  const [linux, pods] = await Promise.all([linuxNodes(connection), kube.list(PODS, { signal })]);
  const names = new Set<string | undefined>(linux.map(({ metadata }) => metadata.name));
  const counted = pods.filter(
    (pod) => needsNetwork(pod) && !isProbe(pod) && names.has(nodeOf(pod)),
  );
  return { nodes: linux, pods: counted };
}

export async function linuxNodes({ kube, signal }: Connection): Promise<KubeObject[]> {
  return (await kube.list(NODES, { signal })).filter(isLinux);
}

/** The nodes that have yet to move, in their order. A pod's address counts for more than its node's mark. */
export function dueNodes(
  access: Access,
  { next }: Pair,
  { nodes, pods }: Census,
  isAbort: boolean,
): string[] {
  const astray = new Set(pods.filter((pod) => isIn(next.podCIDRs, pod) === isAbort).map(nodeOf));
  const isDue = (node: KubeObject): boolean =>
    astray.has(node.metadata.name) || access.turnOf(node) !== (isAbort ? undefined : 'moved');
  const begun = nodes.filter((node) => access.turnOf(node) === 'moving');
  return inTurn(
    nodes.filter(isDue),
    begun.map(({ metadata }) => metadata.name),
  );
}

/** It reads and dry-runs, and writes nothing. */
export async function planMigration(
  planning: Planning,
  access: Access,
  options: MigrateOptions,
): Promise<{ plan: MigrationPlan; pair?: Pair }> {
  const { state } = access;
  const isAbort = options.abort === true;
  const census = await takeCensus(planning);
  const pair = findPair(access, planning.channel, census.nodes, options);
  if (!pair) return { plan: { ...NOTHING, action: 'none' } };

  const { old, next } = pair;
  const [from, to] = [old, next].map(({ provider, podCIDRs }) => ({ provider, podCIDRs }));
  const action = isAbort ? 'abort' : state ? 'resume' : 'start';
  const outline = { ...NOTHING, action, from, to, phase: state?.phase } as const;
  const isInstalling = !isAbort && state?.phase !== 'finish';
  const found = [
    ...(isInstalling ? await findBlockers(planning, access, pair, census) : []),
    ...checkNodesAnswer(census.nodes),
  ];
  const isAllowed = ({ code, consent }: Plan['blockers'][number]): boolean =>
    consent !== undefined &&
    Boolean(options.allow?.includes(consent) || options.allowCodes?.includes(code));
  const blockers = found.filter((blocker) => !isAllowed(blocker));
  if (blockers.length > 0) return { plan: { ...outline, blockers }, pair };

  // The add-ons' plans would warn that the migration's own consents have no effect.
  const own = [...DRAIN_CODES, ...found.map(({ code }) => code)];
  const allowCodes = planning.allowCodes?.filter((code) => !own.includes(code));
  const addons = isInstalling ? await planInstall({ ...planning, allowCodes }, access, pair) : [];
  const moving = census.pods.filter((pod) => (isIn(next.podCIDRs, pod) ?? false) === isAbort);
  const obstacles = await findObstacles(planning, moving, options.allowCodes);
  const plan: MigrationPlan = {
    ...outline,
    nodes: dueNodes(access, pair, census, isAbort),
    pods: moving.length,
    addons,
    meanwhile: isInstalling ? whatLapses(pair, await countPolicies(planning)) : [],
    settings: isAbort ? [] : settingsToChange(pair),
    warnings: [
      ...found.map(({ code, message }) => ({ code, message })),
      ...addons.flatMap(({ warnings }) => warnings),
      ...obstacles.map((obstacle) => ({
        code: obstacle.code,
        message: `${obstacle.message} The run stops at the first node that has one. ${adviceOn([obstacle])}`,
      })),
    ],
    blockers: addons.flatMap((addon) => addon.blockers),
  };
  return { plan, pair };
}

async function findBlockers(
  { kube, channel, signal }: Planning,
  access: Access,
  pair: Pair,
  { nodes, pods }: Census,
): Promise<Plan['blockers']> {
  const { old, next } = pair;
  const conflicts = access.findConflicts(old, next);
  if (conflicts.length > 0) return conflicts;
  const message = `The last apply of ${old.addon} did not finish. Finish it, or roll it back.`;
  return [
    ...(!access.state && old.isUnfinished ? [{ code: 'apply-unfinished', message }] : []),
    ...checkTarget(next, channel, nodes),
    ...(access.state ? [] : checkRangeIsFree(next, pods)),
    ...checkOtherWriters(pair, channel, await kube.list(DAEMON_SETS, { signal })),
  ];
}

async function planInstall(
  planning: Planning,
  access: Access,
  { old, next }: Pair,
): Promise<Plan[]> {
  const isFirst = (access.state?.phase ?? 'install') === 'install';
  const canary = access.installed.some(({ addon }) => addon === next.addon);
  const plans = [
    isFirst ? await planOldBeside(planning, old) : undefined,
    await planNewBeside(planning, next, { canary }),
  ];
  return plans.filter((plan) => plan !== undefined);
}

async function countPolicies({ kube, signal }: Connection): Promise<number | undefined> {
  try {
    return (await kube.list(POLICIES, { metadataOnly: true, signal })).length;
  } catch (error) {
    if (isKubeError(error, 403)) return undefined;
    throw error;
  }
}
