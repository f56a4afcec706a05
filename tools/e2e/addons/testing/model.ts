// Runs a sequence, and holds each command to what may have happened whether or not it finished.
import { applyPlan, getHistory, planAddons, planRemoval, planRollback } from '@netloom/addons';
import { configMap, type useCluster } from '@netloom/addons/testing';
import { createRegistry, isNetloomError, type KubeObject } from '@netloom/core';
import { connect } from '@netloom/kube';
import { expect } from 'vitest';
import { ATTEMPTS, createNetwork } from './network.js';
import { channelOf, CONFIGS, objectOf, type Command, type Content, type Step } from './sequence.js';
import { addLookAlikes, look, pathOf, type World } from './world.js';

const NAMES = [...CONFIGS, 'agent', 'binding', 'stuck'];
const registry = createRegistry([]);

/** A ConfigMap that a tenant made under one of the add-on's names. */
interface Squatter {
  readonly found: KubeObject;
  /** `asked`: a command has listed it. `given`: a release with it has run, so an apply may prune it. */
  state: 'unknown' | 'asked' | 'given';
}

export async function runSequence(
  cluster: ReturnType<typeof useCluster>,
  { steps, last }: { steps: readonly Step[]; last: Content },
  trace: string[],
): Promise<void> {
  const lookAlikes = await addLookAlikes(cluster);
  const network = createNetwork(cluster, trace);
  const kubeconfig = await cluster.kubeconfig();
  const squatters = new Map<string, Squatter>();
  const contents = new Map<string, Content>();
  let world = lookAlikes;
  let history: Awaited<ReturnType<typeof getHistory>> = [];

  /** Returns `ok`, or the code of the error. */
  async function perform(command: Command, to?: number): Promise<string> {
    const kill = new AbortController();
    const retry = { attempts: ATTEMPTS, baseDelayMs: 0 };
    const kube = await connect({ kubeconfig, env: {}, retry });
    const consents = command.consent ? ['removes-cni'] : [];
    const options = {
      registry,
      allow: ['recreate' as const],
      allowCodes: consents,
      signal: kill.signal,
    };
    const makePlan = () => {
      if (command.type === 'remove') return planRemoval(kube, 'demo', options);
      if (command.type === 'rollback') return planRollback(kube, 'demo', { ...options, to });
      const source = command.type === 'other source' ? 'team-b' : undefined;
      return planAddons(
        kube,
        channelOf('content' in command ? command.content : {}, source),
        options,
      );
    };
    network.spoil(command.weather, new Set(Object.keys(world)), kill);
    try {
      const atomic = command.type === 'atomic';
      await applyPlan(kube, await makePlan(), { atomic, timeoutMs: 20, signal: kill.signal });
      return 'ok';
    } catch (error) {
      if (kill.signal.aborted) return 'killed';
      if (!isNetloomError(error)) throw error;
      trace.push(`  ${error.message}`);
      return error.code;
    } finally {
      kube.close();
      await network.endCommand();
      cluster.proxy.fault = undefined;
      await cluster.expireLease();
    }
  }

  async function run(command: Command): Promise<string> {
    const before = world;
    const head = history.at(-1);
    const isSettled =
      !head || (head.state === 'deployed' && contents.has(head.digest) && !before[pathOf('stuck')]);
    const isInstalled = history.length > 0;
    const ran = history.findLast(({ state }) => state === 'deployed');
    const target =
      command.type === 'rollback'
        ? history
            .filter(({ state, digest }) => state === 'superseded' && contents.has(digest))
            .at(-command.back)
        : undefined;
    const needsNothing = command.type === 'apply' || command.type === 'atomic';
    if (!needsNothing && (!isInstalled || (command.type === 'rollback' && !target)))
      return 'skipped';
    const wanted = needsNothing ? command.content : (contents.get(target?.digest ?? '') ?? {});
    if (needsNothing) contents.set((await channelOf(wanted).entries[0]!.load()).digest, wanted);
    // An undo applies the release that ran. If that was a snapshot, it may list any name.
    const previous = command.type === 'atomic' && ran ? contents.get(ran.digest) : {};
    for (const [name, squatter] of squatters) {
      if (squatter.state === 'unknown' && (name in wanted || !previous || name in previous))
        squatter.state = 'asked';
      // A first adoption stores all that it finds as a release that has run.
      if (!isInstalled && name in wanted) squatter.state = 'given';
    }

    trace.push(JSON.stringify({ ...command, to: target?.revision }));
    const outcome = await perform(command, target?.revision);
    [world, history] = await Promise.all([look(cluster), readHistory()]);
    trace.push(
      `  ${outcome}; ${history.map(({ revision, state }) => `${revision} ${state}`).join(', ')}`,
    );

    expect(world, "others' objects are untouched").toMatchObject(lookAlikes);
    if (!command.weather)
      expect(expectedOutcomes(command, before, wanted, isSettled)).toContain(outcome);
    if (
      command.type === 'emptied' ||
      command.type === 'other source' ||
      outcome === 'plan-blocked'
    ) {
      expect(outcome).not.toBe('ok');
      expect(world, 'a refused command changes nothing').toEqual(before);
    }
    for (const name of [...CONFIGS, 'agent']) {
      const was = before[pathOf(name)]?.metadata.uid;
      const stays = name in wanted && (command.type !== 'atomic' || name in (previous ?? {}));
      if (was && (stays || (name === 'agent' && !command.consent)))
        expect(world[pathOf(name)]?.metadata.uid, `${name} is not deleted`).toBe(was);
    }
    checkSquatters(command, outcome, wanted, previous);
    if (outcome === 'ok') checkConverged(wanted);
    const undoneTo = outcome === 'rolled-back' && ran && previous;
    if (undoneTo) checkConverged(undoneTo);
    return outcome;
  }

  function checkSquatters(command: Command, outcome: string, wanted: Content, previous?: Content) {
    const ran = history.findLast(({ state }) => state === 'deployed');
    const running = ran && contents.get(ran.digest);
    for (const [name, squatter] of squatters) {
      const { found, state } = squatter;
      const live = world[pathOf(name)];
      const isUndo = command.type === 'atomic' && name in wanted;
      if (state === 'unknown') expect(live, `the tenant's ${name} is untouched`).toEqual(found);
      if (state === 'asked' || isUndo || command.type === 'rollback')
        expect(live?.metadata.uid, `the tenant's ${name} is not deleted`).toBe(found.metadata.uid);
      if (live?.metadata.uid !== found.metadata.uid) {
        squatters.delete(name);
        continue;
      }
      const isBack =
        outcome === 'ok'
          ? !(name in wanted)
          : outcome === 'rolled-back' && previous && !(name in previous);
      if (isBack) {
        const valuesOf = ({ data, metadata }: KubeObject) => [data, metadata.labels];
        expect(valuesOf(live!), `the tenant's ${name} is as it was found`).toEqual(valuesOf(found));
      }
      if (state === 'asked' && ran && (!running || name in running)) squatter.state = 'given';
    }
  }

  function checkConverged(wanted: Content): void {
    for (const name of NAMES) {
      const live = world[pathOf(name)];
      const form = wanted[name];
      if (!form) {
        if (!squatters.has(name)) expect(live, `${name} is not leaked`).toBeUndefined();
        continue;
      }
      const object = objectOf(name, form);
      // The items of a list do not say their type.
      const typed = { apiVersion: object.apiVersion, kind: object.kind, ...live };
      expect(typed, `${name} is as the source has it`).toMatchObject(object);
    }
  }

  const readHistory = () =>
    getHistory(cluster.direct, 'demo').catch((error: unknown) => {
      if (isNetloomError(error) && error.code === 'addon-not-found') return [];
      throw error;
    });

  for (const { squatter, again, ...command } of steps) {
    const free = CONFIGS.filter((one) => !world[pathOf(one)]);
    const name = free.find((one) => 'content' in command && one in command.content) ?? free[0];
    if (squatter && name) {
      trace.push(`a tenant creates ${name}`);
      await cluster.create(configMap(name, { form: 'theirs', note: 'theirs' }), 'kubectl-create');
      world = await look(cluster);
      squatters.set(name, { found: world[pathOf(name)]!, state: 'unknown' });
    }
    const outcome = await run(command);
    if (again && command.weather && outcome !== 'ok') await run({ ...command, weather: undefined });
  }

  await run({ type: 'apply', content: last, consent: true });
  await network.deliverAll();
  expect((await cluster.plan(channelOf(last))).changed, 'it has converged').toBe(false);
  await run({ type: 'emptied', consent: true });
  await run({ type: 'other source', content: last, consent: true });
  await run({ type: 'remove', consent: true });
  const others = [...Object.keys(lookAlikes), ...[...squatters.keys()].map(pathOf)];
  expect(Object.keys(world).sort(), 'nothing is leaked').toEqual(others.sort());
  expect(Object.keys(await cluster.annotations())).toEqual(['addons.k8s.io/demo.v1']);
}

/** How a command may end if nothing disturbs it. */
function expectedOutcomes(
  { type, consent }: Command,
  before: World,
  wanted: Content,
  isSettled: boolean,
): string[] {
  const losesCni = pathOf('agent') in before && !('agent' in wanted);
  if (type === 'emptied' || type === 'other source' || (losesCni && !consent))
    return ['plan-blocked'];
  const usual = type === 'atomic' ? 'rolled-back' : 'ok';
  const losesRole = 'agent' in wanted && pathOf('binding') in before && !('binding' in wanted);
  // If nothing else changes, that looks like a cut file.
  const mayLookCut = type === 'apply' && losesRole && !consent;
  if (isSettled) return mayLookCut ? [usual, 'plan-blocked'] : [usual];
  // An unfinished apply may leave part of a CNI, and no release to go back to.
  return [
    usual,
    ...(consent ? [] : ['plan-blocked']),
    ...(type === 'atomic' ? ['rollout-timeout', 'undo-failed'] : []),
  ];
}
