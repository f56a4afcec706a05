import { isDeepStrictEqual } from 'node:util';
import { openMigration } from '@netloom/addons';
import { isNetloomError, NetloomError, type Channel } from '@netloom/core';
import { withLease, type Kube } from '@netloom/kube';
import { networkOf, openProbe, probeImage } from '@netloom/probe';
import { openSession } from '../node-agent/session.js';
import { DRAIN_RIGHTS, requireRights } from '../nodes/access.js';
import type { Access, MigrateOptions, MigrationResult, State } from './model.js';
import type { Pair } from './pair.js';
import { goBack, goForward } from './phases.js';
import { linuxNodes, planMigration } from './plan.js';
import type { Run } from './run.js';
import { watchNetwork } from './watch.js';

/**
 * Moves a running cluster to the CNI of a cluster file, node by node. Its state is in the cluster, so
 * the same call goes on after a pause, a failure or a kill. Throws `plan-blocked` or `declined` before any write.
 */
export async function migrate(
  kube: Kube,
  channel: Channel,
  options: MigrateOptions = {},
): Promise<MigrationResult> {
  const { signal, allow, allowCodes, timeoutMs = 300_000 } = options;
  const planned = await openMigration(kube, channel, { signal });
  const { plan, pair } = await planMigration(
    { kube, channel, allow, allowCodes, signal },
    planned,
    options,
  );
  options.onPlan?.(plan);
  if (!pair) return { state: 'unchanged', moved: [], waiting: [] };
  if (plan.blockers.length > 0) {
    const problems = plan.blockers.map(({ message }) => message).join(' ');
    throw new NetloomError('plan-blocked', `Nothing was changed. ${problems}`);
  }
  const session = openSession(kube, channel, {
    ...options,
    image: options.agentImage,
    onPlan: undefined,
  });
  await requireRights({ kube, signal }, DRAIN_RIGHTS);
  if (options.approve && !(await options.approve(plan)))
    throw new NetloomError('declined', 'Nothing was written: the plan was not approved.');

  const onWait = (holder: string): void =>
    options.onStep?.(`Waiting for another migration, by ${holder}, to end.`);
  const claim = { namespace: 'kube-system', name: 'netloom-migration', timeoutMs, signal, onWait };
  return withLease(kube, claim, async (leased) => {
    const access = await openMigration(kube, channel, { signal: leased });
    if (!isDeepStrictEqual(outlineOf(access), outlineOf(planned))) {
      const message = 'Another run changed the cluster while this plan was waiting.';
      throw new NetloomError('plan-stale', message, { hint: 'Run the same command again.' });
    }
    const own = {
      kube,
      channel,
      access,
      timeoutMs,
      signal: leased,
      session: { ...session, signal: leased },
    };
    return await execute(
      { ...options, ...pair, ...own, state: access.state ?? firstState(pair), moved: [] },
      options,
    );
  });
}

function outlineOf({ state, installed }: Access): unknown {
  return [state, installed.map(({ addon, revision }) => [addon, revision])];
}

function firstState({ old, next }: Pair): State {
  const sideOf = ({ provider, addon, podCIDRs }: Pair['old']): State['from'] => ({
    provider,
    addon,
    podCIDRs,
  });
  return {
    phase: 'install',
    from: { ...sideOf(old), revision: old.revision },
    to: { ...sideOf(next), configFile: next.traits.cniConfigFile ?? '' },
  };
}

async function execute(
  base: Omit<Run, 'watch'>,
  options: MigrateOptions,
): Promise<MigrationResult> {
  const { kube, channel, access, signal, onProgress, onWarning } = base;
  const probe = await openProbe(kube, {
    image: options.probeImage ?? probeImage(channel.cluster),
    signal,
    onProgress,
    onWarning: (message) => onWarning?.({ code: 'probe-incomplete', message }),
  });
  try {
    const run: Run = { ...base, watch: watchNetwork(probe, base, networkOf(channel), base) };
    const nodes = await linuxNodes(run);
    if (access.state) {
      const settled = nodes.filter((node) => access.turnOf(node) !== 'moving');
      const names = settled.map(({ metadata }) => metadata.name);
      await run.watch.resume(names, access.state.faults ?? []);
    } else {
      const faults = await run.watch.begin();
      if (faults.length > 0) run.state = { ...run.state, faults };
      // The marks of a run that was cut at its very end.
      const marked = nodes.filter((node) => access.turnOf(node));
      await Promise.all(marked.map(({ metadata }) => access.saveTurn(metadata.name, undefined)));
    }
    return await (options.abort ? goBack(run) : goForward(run)).catch((error: unknown) => {
      throw withNextStep(run, error);
    });
  } finally {
    await probe.close();
  }
}

function withNextStep({ state, hasEnded, signal }: Run, error: unknown): unknown {
  if (!isNetloomError(error) || signal?.aborted) return error;
  const canAbort = state.phase === 'install' || state.phase === 'move';
  const way = hasEnded
    ? 'The migration itself has ended. See `netloom verify`, and apply a fix.'
    : `Run the same command again to continue${canAbort ? ', or add --abort to go back' : ''}.`;
  // An apply's own hint names commands that a migration holds off, and node setup's only says to run again.
  const own = /netloom rollback|roll back|then run again/.test(error.hint ?? '')
    ? undefined
    : error.hint;
  return new NetloomError(error.code, error.message, {
    hint: [own, way].join(' ').trim(),
    diagnostics: error.diagnostics,
    cause: error,
  });
}
