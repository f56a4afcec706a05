import { isDeepStrictEqual } from 'node:util';
import type { RoutedNode, RouteResult, Routes } from '@netloom/core';
import { createPacer, createQueue, type Next } from '../runtime/index.js';
import type { NodeContext } from './context.js';
import { conditionOf, identityOf, isInitialised, type Node } from './node.js';
import { networkPatch } from './patches.js';
import { createRouteReporter } from './route-writes.js';

const KEY = 'routes';

/** Has the cloud route each Node's pod ranges to it, and says so in the Node's conditions. */
export async function runRoutes(context: NodeContext, routes: Routes): Promise<void> {
  const { nodes, signal, settings, timing, metrics } = context;
  const pace = createPacer(context);
  /** By UID, as of the last sync. A Node's condition cannot tell, since a CNI may have set it. */
  let routed: ReadonlySet<string> | undefined;
  const isRouted = (node: Node): boolean => routed?.has(node.uid) ?? wasRoutedByUs(node);
  const reporterFor = createRouteReporter(context, isRouted);
  let gathering = false;
  metrics.onScrape(() =>
    metrics.unroutedNodes.set(
      nodes.values().filter((node) => isRoutable(node) && !isRouted(node)).length,
    ),
  );

  async function sync(): Promise<Next> {
    gathering = true;
    return pace(async () => {
      gathering = false;
      const asked = new Map(nodes.values().map((node) => [node.name, node]));
      const wanted = {
        clusterCIDRs: settings.clusterCIDRs,
        nodes: [...asked.values()].map(toRouted),
      };
      const onWrite = context.isDryRun ? undefined : reporterFor([...asked.values()]);
      const results = await routes.sync(wanted, { signal, onWrite });
      routed = new Set(
        results
          .flatMap(({ node, failure }) => (failure === undefined && asked.get(node)) || [])
          .filter(isRoutable)
          .map(({ uid }) => uid),
      );
      const outcomes = await Promise.allSettled(
        results.map((result) =>
          context.inTurn(() => report(context, asked.get(result.node), result)),
        ),
      );
      for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
      const complete = outcomes.every((outcome) => outcome.status === 'fulfilled' && outcome.value);
      return complete ? timing.routeResyncMs : 'retry';
    });
  }

  const queue = createQueue(context, { name: 'route', concurrency: 1, sync });
  nodes.listen((_, before, after) => {
    // A sync that is still gathering will see the change.
    if (!gathering && matters(before, after)) queue.add(KEY);
  });
  queue.add(KEY);
  await queue.stopped;
}

/** Until a Node is initialised, its addresses are the kubelet's guess. */
function toRouted(node: Node): RoutedNode {
  const addresses = isInitialised(node) ? node.addresses : [];
  return { ...identityOf(node), podCIDRs: node.podCIDRs, addresses };
}

function isRoutable(node: Node): boolean {
  return isInitialised(node) && node.podCIDRs.length > 0;
}

function wasRoutedByUs(node: Node): boolean {
  const condition: { status?: string; reason?: string } =
    conditionOf(node, 'NetworkUnavailable') ?? {};
  return condition.status === 'False' && condition.reason === 'RouteCreated';
}

function matters(before: Node | undefined, after: Node | undefined): boolean {
  if (!after) return true;
  if (!isRoutable(after)) return false;
  if (!before || !isDeepStrictEqual(toRouted(before), toRouted(after))) return true;
  return hasNetworkCondition(before) && !hasNetworkCondition(after);
}

function hasNetworkCondition(node: Node): boolean {
  return conditionOf(node, 'NetworkUnavailable') !== undefined;
}

/** Resolves to false if the Node should have a route, and has none. */
async function report(
  context: NodeContext,
  asked: Node | undefined,
  { node: name, failure, warning }: RouteResult,
): Promise<boolean> {
  const node = context.nodes.get(name);
  if (!asked || !isRoutable(asked) || node?.uid !== asked.uid) return true;
  const patch = (live: Node): ReturnType<typeof networkPatch> =>
    networkPatch(live, failure, new Date());
  if (failure !== undefined) {
    context.record(node, { type: 'Warning', reason: 'FailedToCreateRoute', message: failure });
  } else if (warning !== undefined) {
    context.record(node, { type: 'Warning', reason: 'PodRangeNotRouted', message: warning });
  }
  const after = await context.update(node, patch);
  if (failure === undefined && after !== node) {
    context.log.info('Routed', { node: name, podCIDRs: node.podCIDRs.join(',') });
  }
  return failure === undefined;
}
