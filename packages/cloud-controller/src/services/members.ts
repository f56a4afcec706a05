import { isDeepStrictEqual } from 'node:util';
import type { BalancerNode } from '@netloom/core';
import type { NodeContext } from '../nodes/context.js';
import { hasTaint, identityOf, isInitialised, type Node } from '../nodes/node.js';
import { debounce } from '../runtime/index.js';

const EXCLUSION_LABEL = 'node.kubernetes.io/exclude-from-external-load-balancers';
const AUTOSCALER_TAINT = 'ToBeDeletedByClusterAutoscaler';
/** The words of Go's `strconv.ParseBool`. */
const FALSE = /^(0|f|F|false|False|FALSE)$/;

/** Sorted by name. It is the very same array for as long as its content is the same. */
export type Members = () => readonly BalancerNode[];

/** Calls `onSettled` once for each burst of changes. */
export function followMembers(context: NodeContext, onSettled: () => void): Members {
  const { nodes, timing, signal } = context;
  const changed = debounce(onSettled, timing.memberSettleMs, signal);
  let members: readonly BalancerNode[] = [];
  let stale = false;

  nodes.listen((_, before, after) => {
    if (isDeepStrictEqual(before && toMember(before), after && toMember(after))) return;
    stale = true;
    changed();
  });

  return () => {
    if (!stale) return members;
    stale = false;
    const present = membersAmong(nodes.values());
    if (!isDeepStrictEqual(present, members)) members = present;
    return members;
  };
}

export const membersAmong = (nodes: readonly Node[]): BalancerNode[] =>
  nodes.flatMap((node) => toMember(node) ?? []).sort((a, b) => (a.name < b.name ? -1 : 1));

/** Nodes that are cordoned or not Ready stay in: health checks judge those, and sooner. */
function toMember(node: Node): BalancerNode | undefined {
  const { labels, addresses } = node;
  const leaving = node.deleting || hasTaint(node, AUTOSCALER_TAINT);
  const excluded = !FALSE.test(labels[EXCLUSION_LABEL] ?? 'false');
  // Until a Node is initialised, its addresses are the kubelet's guess.
  const reachable = isInitialised(node) && addresses.some(({ type }) => type.endsWith('IP'));
  if (leaving || excluded || !reachable) return undefined;
  return { ...identityOf(node), labels, addresses };
}
