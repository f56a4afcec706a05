import { NetloomError, type Diagnostic } from '@netloom/core';
import { listed } from '@netloom/io/names';
import type { NodeSetup } from './model.js';

/** Each failure and warning once, with the names of the nodes that have it. */
export function diagnosticsOf(nodes: readonly NodeSetup[]): Diagnostic[] {
  const groups = new Map<string, { diagnostic: Diagnostic; names: string[] }>();
  for (const node of nodes) {
    for (const diagnostic of ownDiagnostics(node)) {
      const key = JSON.stringify(diagnostic);
      const group = groups.get(key) ?? { diagnostic, names: [] };
      group.names.push(node.name);
      groups.set(key, group);
    }
  }
  return [...groups.values()].map(({ diagnostic, names }) => ({
    ...diagnostic,
    message: `${listed(names)}: ${diagnostic.message}`,
  }));
}

function ownDiagnostics(node: NodeSetup): readonly Diagnostic[] {
  switch (node.state) {
    case 'failed':
      return [{ severity: 'error', ...node.error }];
    case 'skipped': {
      const message = `Passed over, as ${node.reason}.`;
      return [{ severity: 'warning', code: 'node-skipped', message }];
    }
    case 'waiting':
      return [];
    case 'planned':
      return node.plan.warnings;
    case 'applied':
      return node.warnings;
  }
}

/** Throws `node-setup-failed` if a node has failed. `outcome` says what has been changed all the same. */
export function throwIfFailed(nodes: readonly NodeSetup[], outcome: string): void {
  const failed = nodes.filter(({ state }) => state === 'failed');
  if (failed.length === 0) return;
  const message = `Node setup failed on ${listed(failed.map(({ name }) => name))}. ${outcome}`;
  throw new NetloomError('node-setup-failed', message, {
    hint: 'Fix the problems above, then run again.',
    diagnostics: diagnosticsOf(failed),
  });
}
