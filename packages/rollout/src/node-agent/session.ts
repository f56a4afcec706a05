import { applyImageSettings, buildNodeTasks, NetloomError, traitsOf, valueAt } from '@netloom/core';
import type { BuiltTask, Channel, Cluster, CniTraits, KubeObject, NodeFacts } from '@netloom/core';
import { describeProvider, signNodeTasks } from '@netloom/host';
import { isKubeError, type Kube } from '@netloom/kube';
import pLimit from 'p-limit';
import { byName, namedIn } from '../nodes/facts.js';
import { NODES } from '../nodes/resources.js';
import type { JobContext } from './jobs/run-job.js';
import type { NodeSetup, NodeSetupOptions } from './model.js';
import { failureOf, FORMAT, type SetUpRequest } from './protocol.js';

/** The checked options, and what every step of one run shares. */
export interface Session extends JobContext, Omit<NodeSetupOptions, keyof JobContext> {
  readonly cluster: Cluster;
  readonly traits: CniTraits;
  readonly provider: SetUpRequest['provider'];
  readonly keep?: SetUpRequest['keep'];
  readonly concurrency: number;
  tasksFor(facts: NodeFacts): BuiltTask[];
}

/** The kubelet judges the rest. This keeps a URL, which may hold a password, out of a pod's spec. */
const IMAGE = /^(?!.*:\/\/)[\w[][\w.:/[\]-]*(@\w+:[\da-f]+)?$/;
const PATH_OR_URL = /^(\/|file:\/|https?:\/\/)/;

/** Refuses bad options before anything is asked of the cluster. */
export function openSession(
  kube: Kube,
  { cluster, registry }: Channel,
  options: NodeSetupOptions,
): Session {
  if (!cluster) {
    const message = 'Node setup needs a cluster file, but this file is a channel.';
    throw new NetloomError('not-a-cluster-file', message, {
      hint: 'Name a file with "kind: Cluster".',
    });
  }
  const { image = cluster.agentImage, cniPlugins, concurrency = 10, timeoutMs = 300_000 } = options;
  if (image === undefined || !IMAGE.test(image)) {
    const message =
      image === undefined
        ? "Node setup needs Netloom's image."
        : "The name of the agent's image is not valid.";
    throw new NetloomError('agent-image', message, {
      hint: 'Pass --agent-image, or set spec.netloom.agentImage, to a name such as registry.example.com/netloom:1.0.0.',
    });
  }
  if (cniPlugins !== undefined && !PATH_OR_URL.test(cniPlugins)) {
    const message =
      '--cni-plugins must be a URL or an absolute path, because each node reads it itself.';
    throw new NetloomError('invalid-cni-plugins', message, {
      hint: 'Give an http: or https: URL, or an absolute path that exists on the nodes.',
    });
  }
  return {
    ...options,
    kube,
    cluster,
    image: options.image ?? imageIn(cluster, image),
    pullSecrets: cluster.imagePullSecrets ?? [],
    concurrency,
    timeoutMs,
    env: proxyVariables(cluster),
    traits: traitsOf(cluster, registry),
    provider: describeProvider(cluster, registry),
    tasksFor: (facts) => buildNodeTasks(cluster, registry, facts),
  };
}

/** As the file's `assets` and `pinnedImages` have it. */
function imageIn(cluster: Cluster, image: string): string {
  const pod = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: '' },
    spec: { containers: [{ image }] },
  };
  return String(valueAt(applyImageSettings(pod, cluster), 'spec', 'containers', 0, 'image'));
}

function proxyVariables({ egressProxy }: Cluster): Record<string, string> {
  if (!egressProxy) return {};
  const { host, port, excludes } = egressProxy;
  const proxy = `http://${/^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(host) ? `[${host}]` : host}:${port}`;
  // Package managers read only the lower-case names.
  return { http_proxy: proxy, https_proxy: proxy, ...(excludes && { no_proxy: excludes }) };
}

/** Sorted by name. */
export async function listNodes(
  { kube, signal }: Session,
  names?: readonly string[],
): Promise<KubeObject[]> {
  const nodes = await kube.list(NODES, { signal });
  return namedIn(nodes, names).sort((a, b) => byName(a.metadata, b.metadata));
}

/** Without `approved`, a request for a plan. */
export async function requestFor(
  { ca, cniPlugins, provider, keep }: Session,
  tasks: readonly BuiltTask[],
  approved?: string,
): Promise<SetUpRequest> {
  const identities = Object.entries(ca ? await signNodeTasks(tasks, ca) : {});
  // A plan shows no private file, so it comes out the same without working credentials.
  const blank = approved === undefined && { certificate: 'unsigned', key: 'unsigned' };
  const signed = Object.fromEntries(identities.map(([path, one]) => [path, { ...one, ...blank }]));
  const kind = keep ? 'set-up-beside' : 'set-up';
  return { format: FORMAT, kind, keep, tasks, provider, cniPlugins, signed, approved };
}

/** Does one step for each node, a few at a time. One node's failure is its result, and stops no other. */
export async function eachNode<T extends { readonly name: string }>(
  { concurrency, signal, onEvent }: Session,
  step: 'plan' | 'apply',
  nodes: readonly T[],
  work: (node: T) => Promise<NodeSetup>,
): Promise<NodeSetup[]> {
  let done = 0;
  let refusal: unknown;
  const report = (): void => onEvent?.({ type: 'node-progress', step, done, total: nodes.length });
  if (nodes.length > 0) report();
  const results = await pLimit(concurrency).map(nodes, async (node): Promise<NodeSetup> => {
    try {
      signal?.throwIfAborted();
      if (refusal) throw refusal;
      return await work(node);
    } catch (error) {
      // The other nodes would meet the same, each after the client's own retries.
      if (isKubeError(error) && [undefined, 401, 403].includes(error.status)) refusal = error;
      return { name: node.name, state: 'failed', error: failureOf(error) };
    } finally {
      done++;
      report();
    }
  });
  // Only now, when every Job has been deleted.
  signal?.throwIfAborted();
  return results;
}
