import { listNodes } from '../cluster/facts.js';
import { imageHint } from '../diagnosis/wording.js';
import type { ProbeFinding, ProbeReport } from '../model/types.js';
import { clientPod, serverPod, type Placement } from '../pods/objects.js';
import { findHostPort } from './clients.js';
import type { ProbeContext } from './context.js';

/** One would do, but its kubelet may be down. */
const NODES_ASKED = 3;
const LIMITS = { stallMs: 13_000, workMs: 5000 };

/**
 * Where no pod could start, the image was never tried. A pod on the node's own network needs no CNI,
 * and runs on a NotReady node too, so it tells whether the probe could run once the network does.
 */
export async function withImageProved(
  context: ProbeContext,
  report: ProbeReport,
  prepare: () => Promise<void>,
): Promise<ProbeReport> {
  if (report.outcome !== 'no-nodes' && report.outcome !== 'no-pods') return report;
  const { pods, namespace, image, lifetimeMs } = context;
  const nodes = (await listNodes(context))
    .filter(({ unfit }) => !unfit || unfit.includes('NotReady'))
    .slice(0, NODES_ASKED);
  const [first] = nodes;
  if (!first) return report;

  context.onProgress("Trying the probe's image");
  await prepare();
  function place(node: string): Placement {
    const name = context.newName('image');
    context.clients.push(name);
    return { namespace, name, node, image, lifetimeMs };
  }
  const port = await findHostPort(context, first.name);
  if (typeof port === 'string') {
    // It cannot start, but admission gives its word on it.
    await pods.create(serverPod(place(first.name)));
    context.onWarning(`The probe's image cannot be tried before the network works, since ${port}`);
    return report;
  }
  const trials = nodes.map(({ name }) => clientPod(place(name), [], 0, port));
  await Promise.all(trials.map(pods.create));
  const names = trials.map(({ metadata }) => metadata.name);
  await pods.settle(names, 'finished', LIMITS);

  const states = names.map(pods.state);
  const problem = states.find((state) => state.problem?.isImage)?.problem;
  if (!problem || states.some(({ stage }) => stage === 'finished')) return report;
  const finding: ProbeFinding = {
    kind: 'pod-start',
    scope: 'everywhere',
    message: `The probe pod does not run even on a node's own network: ${problem.reason}`,
    hint: imageHint(image),
    suspects: [],
  };
  return { ...report, outcome: 'no-image', findings: [finding], suspects: [] };
}
