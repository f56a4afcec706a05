import { NetloomError, type InstanceLookup, type Instances } from '@netloom/core';
import pLimit from 'p-limit';
import type { Settings } from '../model/settings.js';
import { createCache, createUpdater } from '../runtime/index.js';
import type { Cache, Cluster, Occurrence, Recorder, Runtime, Update } from '../runtime/index.js';
import { identityOf, isReady, NODES, toNode, type Node } from './node.js';

/** What the loops share. */
export interface NodeContext extends Runtime {
  readonly settings: Settings;
  readonly cluster: Cluster;
  readonly recorder: Recorder;
  readonly nodes: Cache<Node>;
  readonly update: Update<Node>;
  record(node: Node, occurrence: Occurrence): void;
  /** Bounds the Nodes that are written to at once. */
  inTurn<T>(write: () => Promise<T>): Promise<T>;
}

export function createNodeContext(
  runtime: Runtime,
  settings: Settings,
  cluster: Cluster,
  recorder: Recorder,
): NodeContext {
  return {
    ...runtime,
    settings,
    cluster,
    recorder,
    nodes: createCache(runtime, cluster, NODES, toNode),
    update: createUpdater(cluster, NODES, toNode, runtime.signal),
    record: (node, occurrence) => recorder.record(NODES, node, occurrence),
    inTurn: pLimit(settings.nodeConcurrency),
  };
}

/** Answers go by position, so with one missing, a Node could be deleted on another's. */
export async function lookUp(
  { nodes: cache, signal }: NodeContext,
  instances: Instances,
  nodes: readonly Node[],
): Promise<readonly InstanceLookup[]> {
  const healthyFirst = cache.values().sort((a, b) => Number(isReady(b)) - Number(isReady(a)));
  const witnesses = healthyFirst.map(identityOf);
  const answers = await instances.lookUp(nodes.map(identityOf), { signal, witnesses });
  if (answers.length === nodes.length) return answers;
  throw new NetloomError(
    'plugin-failed',
    `The cloud provider gave ${answers.length} answers for ${nodes.length} nodes.`,
    { hint: "Report this to the provider's authors." },
  );
}
