// The phases of a migration. Each can be cut anywhere, and repeated.
import { listed } from '@netloom/io/names';
import { CONFIG_MAPS, PODS } from '../nodes/resources.js';
import { waitFor } from '../nodes/wait.js';
import {
  planFinalSettings,
  planNewBeside,
  planOldBeside,
  planRemovalOf,
  planRestoring,
} from './addons.js';
import { clean, setUpAlone, setUpBeside, switchConfig, takeSetUpBack } from './agents.js';
import type { Cni, MigrationResult } from './model.js';
import { dueNodes, linuxNodes, takeCensus } from './plan.js';
import { nodeOf } from './pods.js';
import { apply, enter, isAgentOf, workloadOf, type Run } from './run.js';
import { isAstray, refuseEndlessTurns, takeTurn } from './turn.js';

export async function goForward(run: Run): Promise<MigrationResult> {
  const { old, next, moved } = run;
  const prepared = new Set<string>();
  if (run.state.phase !== 'finish') await install(run, prepared);
  const waiting = await moveNodes(run, next, prepared);
  if (waiting) return { state: 'paused', moved, waiting };

  await enter(run, 'finish');
  const nodes = await removeCni(run, old, next);
  await setUpAlone(run, nodes);
  await apply(run, await planFinalSettings(run, run.state.to.digest === next.digest), true);
  await switchConfig(run, nodes, { to: 'done', file: run.state.to.configFile });
  run.onStep?.(`${next.provider} has its final settings.`);
  await end(run, next);
  return { state: 'done', moved, waiting: [] };
}

export async function goBack(run: Run): Promise<MigrationResult> {
  const { old, next, moved } = run;
  await enter(run, 'abort');
  const waiting = await moveNodes(run, old);
  if (waiting) return { state: 'paused', moved, waiting };

  const change = { to: 'undone', file: run.state.to.configFile } as const;
  const nodes = await removeCni(run, next, old);
  await takeSetUpBack(run, nodes, next);
  await switchConfig(run, nodes, change);
  const { revision } = run.state.from;
  if (old.addon && revision !== undefined && (old.revision !== revision || old.isUnfinished))
    await apply(run, await planRestoring(run, old.addon, revision), true);
  await end(run, old);
  return { state: 'aborted', moved, waiting: [] };
}

/** A resumed run does this too, since nodes may have joined or rebooted, and the file may have a fix. */
async function install(run: Run, prepared: Set<string>): Promise<void> {
  const { old, next, access } = run;
  const isFirst = run.state.phase === 'install';
  await enter(run, run.state.phase);
  const preparing = isFirst ? await planOldBeside(run, old) : undefined;
  if (preparing) await apply(run, preparing, true);

  const nodes = await namesOfNodes(run);
  await setUpBeside(run, nodes);
  for (const node of nodes) prepared.add(node);
  const canary = access.installed.some(({ addon }) => addon === next.addon);
  // The file's other add-ons wait for the end, unless one of them may have to route the new network.
  if (next.traits.needsCloudRoutes)
    await apply(run, await planNewBeside(run, next, { canary }), canary);
  else if (next.addon)
    await apply(run, await planNewBeside(run, next, { only: [next.addon], canary }), canary);
  if (isFirst) {
    await run.watch.checkAll();
    run.onStep?.(`${next.provider} is installed beside ${old.provider}.`);
  }
  run.state = { ...run.state, to: { ...run.state.to, digest: next.digest } };
  await enter(run, 'move');
}

/** Returns the nodes that have yet to move if it pauses. `prepared` are those that are set up. */
async function moveNodes(run: Run, to: Cni, prepared?: Set<string>): Promise<string[] | undefined> {
  const { access, maxNodes = Infinity } = run;
  const isFinishing = run.state.phase === 'finish';
  for (;;) {
    const census = await takeCensus(run);
    const due = dueNodes(access, run, census, to === run.old);
    // Also after the last node, since what follows cannot be taken back.
    if (run.moved.length >= maxNodes && !isFinishing) return due;
    const [node] = due;
    if (node === undefined) return undefined;
    refuseEndlessTurns(run, node, census.pods.filter(isAstray(run, to)));
    if (prepared && !prepared.has(node)) await setUpBeside(run, [node]);

    const others = census.nodes.filter(({ metadata }) => metadata.name !== node);
    const against = ['moved', undefined].map((turn) =>
      others.filter((other) => access.turnOf(other) === turn).map(({ metadata }) => metadata.name),
    );
    const found = census.nodes.find(({ metadata }) => metadata.name === node);
    const moved = await takeTurn(run, { node, to, was: found && access.turnOf(found), against });
    run.moved.push(moved);
    run.onStep?.(
      `${node} is on ${to.provider}, and verified: ${moved.seconds} s, with ${moved.drainSeconds} s of draining.`,
    );
  }
}

/** Removes a CNI that no pod uses any more, and cleans the nodes, whose names it returns. */
async function removeCni(run: Run, leaving: Cni, staying: Cni): Promise<string[]> {
  const { kube, signal, access } = run;
  const { addon, plugin, provider } = leaving;
  if (addon && access.installed.some((cni) => cni.addon === addon))
    await apply(run, await planRemovalOf(run, addon), false);
  const namespace = workloadOf(leaving)?.namespace;
  // A daemon that still ran would make its links again.
  await waitFor(run, async () => {
    const pods = namespace ? await kube.list(PODS, { namespace, signal }) : [];
    const nodes = pods.filter(isAgentOf(leaving)).flatMap((pod) => nodeOf(pod) ?? []);
    return nodes.length > 0 ? `${provider} still has a pod on ${listed(nodes)}` : undefined;
  });
  const nodes = await namesOfNodes(run);
  await clean(run, nodes, leaving, staying);
  for (const address of plugin.leftovers?.configMaps ?? [])
    await kube.delete({ resource: CONFIG_MAPS, ...address }, { signal });
  run.onStep?.(
    [`${provider} is removed, and the nodes are cleaned.`, plugin.leftovers?.remains]
      .join(' ')
      .trim(),
  );
  return nodes;
}

/** A fault now is no reason to go on refusing `apply`, which is what could repair it. */
async function end(run: Run, cni: Cni): Promise<void> {
  const { access } = run;
  const marked = (await linuxNodes(run)).filter((node) => access.turnOf(node));
  await access.save(undefined);
  run.hasEnded = true;
  await Promise.all(marked.map(({ metadata }) => access.saveTurn(metadata.name, undefined)));
  await run.watch.checkEnd(cni);
}

async function namesOfNodes(run: Run): Promise<string[]> {
  return (await linuxNodes(run)).map(({ metadata }) => metadata.name);
}
