import { applyCloudCleanup, listCloudResources, planCloudCleanup } from '@netloom/cloud-controller';
import { messageOf, NetloomError } from '@netloom/core';
import type { CleanupStep, CloudProvider, CloudWrite } from '@netloom/core';
import { formatCleanup, formatResults, ownerOf } from '../../output/cloud/cleanup.js';
import { formatRecord } from '../../output/log.js';
import { count, type Line } from '../../output/text.js';
import { withCluster } from '../cluster.js';
import type { Invocation } from '../command.js';
import { obtainApproval } from '../confirm.js';
import { warn, withCloud, withClusterIfAny, type CloudFlags } from './session.js';

interface Flags extends CloudFlags {
  readonly orphans?: boolean;
  readonly clusterUid?: string;
  readonly yes?: boolean;
}

type Target = Parameters<typeof planCloudCleanup>[1];

export function cloudCleanup(invocation: Invocation<Flags>): Promise<number> {
  const { orphans, clusterUid } = invocation.flags;
  if (Boolean(orphans) === (clusterUid !== undefined)) {
    throw new NetloomError('usage', 'Give one of --orphans and --cluster-uid.', {
      hint: '`netloom cloud list` shows the orphans, and the UID of each cluster.',
    });
  }
  return withCloud(invocation, (cloud) =>
    clusterUid === undefined
      ? withCluster(invocation.flags, (kube) => cleanUp(invocation, cloud, { kube }))
      : withClusterIfAny(invocation, 'only the cloud can show that it still runs', (kube) =>
          cleanUp(invocation, cloud, { kube, clusterUid }),
        ),
  );
}

async function cleanUp(
  invocation: Invocation<Flags>,
  cloud: CloudProvider,
  target: Target,
): Promise<number> {
  const { flags, io, output } = invocation;
  const { signal } = io;
  output.progress('Reading the cloud');
  const plan = await planCloudCleanup(cloud, target, { signal });
  const kube = target.clusterUid ? undefined : target.kube;
  const listed = await listCloudResources(cloud, { kube, signal }).catch((error: unknown) => {
    // No step rests on this list.
    signal.throwIfAborted();
    warn(invocation, 'list-incomplete', `Routes and volumes are not shown. ${messageOf(error)}`);
    return { resources: [] };
  });
  const unmarked = listed.resources.filter(
    ({ kind, owner, orphan }) => !owner && (target.clusterUid ? true : orphan && kind !== 'volume'),
  );
  const show = (): Line[] => formatCleanup(plan, unmarked);
  output.show({ cloud: flags.cloudProvider, ...plan, unmarked }, show);
  if (plan.blockers.length > 0)
    throw new NetloomError('plan-blocked', 'Nothing was deleted, since the cluster may still run.');
  if (plan.steps.every(({ action }) => action === 'keep')) return 0;
  if (!flags.yes) await obtainApproval(invocation, show);

  const why = target.clusterUid ? 'its cluster is gone' : 'its Service is gone';
  const log = (
    { what, method, url, status, requestId }: CloudWrite,
    { item }: CleanupStep,
  ): void => {
    const fields = { what, why, for: ownerOf(item), method, url, status, requestId };
    const line = formatRecord(
      { time: new Date().toISOString(), level: 'info', msg: 'Cloud write', ...fields },
      'text',
    );
    output.tell([[line.trimEnd()]]);
  };
  const results = await applyCloudCleanup(cloud, target, plan, { signal, onWrite: log });
  output.show({ results }, () => formatResults(results));
  const left = results.filter(({ outcome }) => outcome !== 'done').length;
  if (left === 0) return 0;
  throw new NetloomError(
    'cleanup-incomplete',
    `${count(left, 'step')} of the plan did not happen.`,
    {
      hint: 'Run the command again for a new plan.',
    },
  );
}
