import { labelNode } from '@netloom/addons';
import { NetloomError } from '@netloom/core';
import type { Kube } from '@netloom/kube';
import { withCluster } from '../cluster.js';
import type { Invocation } from '../command.js';
import { converge, showPlan } from './converge.js';
import { reportError } from '../../output/errors.js';
import type { PlanFlags, VerifyFlags, WriteFlags } from '../flags.js';
import type { SetupFlags } from '../node/flags.js';
import { openLocation } from '../source.js';
import { asksForSetup, planChannel } from './change.js';
import { verified } from './verified.js';

interface Flags extends PlanFlags, SetupFlags, WriteFlags, VerifyFlags {
  /** In milliseconds. */
  readonly interval?: number;
  readonly readyzPort: number;
  readonly nodeName?: string;
  readonly nodeLabels?: string;
  readonly filename?: readonly string[];
}

/** As in kOps: it never asks, a pending plan exits 0, and one channel's failure does not stop the others. */
export async function applyChannel(invocation: Invocation<Flags>): Promise<number> {
  const { flags, args, output } = invocation;
  const locations = [...args, ...(flags.filename ?? []), ...(flags.file ? [flags.file] : [])];
  if (locations.length === 0)
    throw new NetloomError('usage', 'At least one channel URL is required.', {
      hint: 'See "netloom apply channel --help".',
    });
  if (output.json && (locations.length > 1 || flags.interval)) {
    throw new NetloomError('usage', '-o json works only with one channel, applied once.', {
      hint: 'Name one channel, without --interval.',
    });
  }
  if (asksForSetup(flags)) {
    throw new NetloomError(
      'usage',
      'A channel has no node settings, so it cannot be used with --setup-nodes.',
      {
        hint: 'Use "netloom apply -f CLUSTER_FILE --setup-nodes".',
      },
    );
  }
  if ('plan' in flags) {
    throw new NetloomError('usage', '"apply channel" does not take a saved plan.', {
      hint: 'Use "netloom apply -f CHANNEL --plan FILE".',
    });
  }
  if (!flags.interval) return (await applyAll(invocation, locations)) ? 0 : 1;
  const { repeat } = await import('./repeat.js');
  const loop = { intervalMs: flags.interval, port: flags.readyzPort };
  await repeat(invocation, loop, () => applyAll(invocation, locations));
  return 0;
}

async function applyAll(
  invocation: Invocation<Flags>,
  locations: readonly string[],
): Promise<boolean> {
  const { flags, io, output } = invocation;
  const { nodeName, nodeLabels } = flags;
  const labelling = { labels: nodeLabels ? parseLabels(nodeLabels) : undefined, signal: io.signal };
  const tasks = [
    // First, so that pods which select the control plane can be scheduled as soon as they land.
    ...(nodeName && flags.yes ? [(kube: Kube) => labelNode(kube, nodeName, labelling)] : []),
    ...locations.map((location) => (kube: Kube) => applyOne(invocation, kube, location)),
  ];
  let succeeded = true;
  for (const task of tasks) {
    // A new connection each time picks up rotated credentials.
    await withCluster(flags, task).catch((error: unknown) => {
      if (io.signal.aborted) throw error;
      reportError(error, io, output);
      succeeded = false;
    });
  }
  return succeeded;
}

async function applyOne(
  invocation: Invocation<Flags>,
  kube: Kube,
  location: string,
): Promise<void> {
  const channel = await openLocation(invocation, location, { plainManifest: true });
  const makePlan = (): ReturnType<typeof planChannel> => planChannel(invocation, kube, channel);
  const { changed } = invocation.flags.yes
    ? await verified(invocation, kube, channel, (own) => converge(own, kube, makePlan))
    : await showPlan(invocation, kube, makePlan);
  if (!changed) invocation.output.show({}, () => [['No update required']]);
  else if (!invocation.flags.yes)
    invocation.output.show({}, () => [['Must specify --yes to update']]);
}

function parseLabels(text: string): Record<string, string> {
  const pairs = text.split(',').map((pair) => pair.split(/=(.*)/s));
  return Object.fromEntries(pairs.map(([key = '', value = '']) => [key, value]));
}
