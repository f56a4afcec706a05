import { isDeepStrictEqual } from 'node:util';
import type { CloudWrite } from '@netloom/core';
import { NAMESPACES, reportWrite } from '../runtime/index.js';
import type { NodeContext } from './context.js';
import type { Node } from './node.js';

const NAMED = 5;
/** A route may stay for a while after its Node. Beyond this many, a departed Node's name is forgotten. */
const MOST_REMEMBERED = 10_000;

/** Says for which Nodes each write of the route loop was made. Call the result before each sync. */
export function createRouteReporter(
  context: NodeContext,
  isRouted: (node: Node) => boolean,
): (nodes: readonly Node[]) => (write: CloudWrite) => void {
  const byRange = new Map<string, Node>();
  return (nodes) => {
    const wasRouted = new Set(
      nodes.filter(
        (node) =>
          isRouted(node) && node.podCIDRs.every((range) => isUnchanged(byRange.get(range), node)),
      ),
    );
    if (byRange.size > MOST_REMEMBERED + 2 * nodes.length) byRange.clear();
    for (const node of nodes) for (const range of node.podCIDRs) byRange.set(range, node);
    return (write) => {
      const owners = [...new Set(write.podCIDRs?.flatMap((range) => byRange.get(range) ?? []))];
      const repaired = owners.filter((node) => wasRouted.has(node));
      const names =
        owners.length > NAMED
          ? `${owners.length} Nodes`
          : owners.map(({ name }) => `Node ${name}`).join(', ');
      const event = reportWrite(context, write, {
        loop: 'route',
        owner: names || 'a Node that is gone',
        why: 'the Nodes have changed',
        isRepair: repaired.length > 0,
      });
      if (!event) return;
      for (const node of repaired.length > 0 ? repaired : owners) context.record(node, event);
      if (owners.length === 0)
        context.recorder.record(NAMESPACES, { name: 'kube-system', uid: '' }, event);
    };
  };
}

function isUnchanged(before: Node | undefined, node: Node): boolean {
  return (
    !before || (before.uid === node.uid && isDeepStrictEqual(before.addresses, node.addresses))
  );
}
