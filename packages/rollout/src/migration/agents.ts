// A migration's work on the nodes, all of it through the node agent.
import { isDeepStrictEqual } from 'node:util';
import { NetloomError, type Leftovers } from '@netloom/core';
import { listed } from '@netloom/io/names';
import { applyNodes } from '../node-agent/apply.js';
import { diagnosticsOf, throwIfFailed } from '../node-agent/diagnostics.js';
import { runJob } from '../node-agent/jobs/run-job.js';
import type { NodeSetup } from '../node-agent/model.js';
import { appliedOrFailed, planNodes } from '../node-agent/plan.js';
import { FORMAT, type AgentRequest, type SwitchRequest } from '../node-agent/protocol.js';
import { eachNode, type Session } from '../node-agent/session.js';
import { stagedTasks } from './beside.js';
import type { Cni, MigrateOptions } from './model.js';

export interface Agents extends Pick<MigrateOptions, 'onWarning'> {
  readonly session: Session;
}

const STOPPED = 'The migration has stopped.';

/** Adds what the new CNI needs, and keeps what the old one has. */
export function setUpBeside(agents: Agents, nodes: readonly string[]): Promise<void> {
  const { session } = agents;
  return setUp(agents, nodes, {
    keep: {},
    tasksFor: (facts) => stagedTasks(session.tasksFor(facts)),
  });
}

export function setUpAlone(agents: Agents, nodes: readonly string[]): Promise<void> {
  return setUp(agents, nodes, {});
}

/** Takes back what `setUpBeside` added. */
export function takeSetUpBack(
  agents: Agents,
  nodes: readonly string[],
  { provider }: Cni,
): Promise<void> {
  const none = { traits: {}, provider: { network: {} }, tasksFor: () => [] };
  return setUp(agents, nodes, { ...none, keep: { except: provider } });
}

async function setUp(
  agents: Agents,
  nodes: readonly string[],
  own: Partial<Session>,
): Promise<void> {
  const session = { ...agents.session, ...own };
  const plan = await planNodes(session, nodes);
  throwIfFailed(plan.nodes, STOPPED);
  const waiting = plan.nodes.filter(({ state }) => state === 'waiting').map(({ name }) => name);
  if (waiting.length > 0) {
    throw new NetloomError(
      'node-has-no-range',
      `These Nodes have no pod range: ${listed(waiting)}.`,
      {
        hint: 'Run kube-controller-manager with --allocate-node-cidrs=true.',
      },
    );
  }
  // The other CNI's config comes first on purpose.
  const warnings = plan.diagnostics.filter(({ code }) => code !== 'cni-config-shadowed');
  for (const { code, message } of warnings) agents.onWarning?.({ code, message });
  report(agents, await applyNodes(session, plan));
}

export function switchConfig(
  agents: Agents,
  nodes: readonly string[],
  change: SwitchRequest['change'],
): Promise<void> {
  return ask(agents, nodes, { format: FORMAT, kind: 'switch', change });
}

/** What the CNI that stays declares too is spared. */
export function clean(
  agents: Agents,
  nodes: readonly string[],
  leaving: Cni,
  staying: Cni,
): Promise<void> {
  const kept: Record<string, unknown> = { ...staying.plugin.leftovers };
  const isKept = (key: string, item: unknown): boolean =>
    [kept[key]].flat().some((other) => isDeepStrictEqual(other, item));
  const leftovers: Leftovers = Object.fromEntries(
    Object.entries(leaving.plugin.leftovers ?? {}).map(([key, items]) => [
      key,
      Array.isArray(items) ? items.filter((item) => !isKept(key, item)) : items,
    ]),
  );
  return ask(agents, nodes, { format: FORMAT, kind: 'clean', leftovers });
}

async function ask(agents: Agents, nodes: readonly string[], request: AgentRequest): Promise<void> {
  const { session } = agents;
  const named = nodes.map((name) => ({ name }));
  const results = await eachNode(session, 'apply', named, async ({ name }) =>
    appliedOrFailed(name, await runJob(session, name, request)),
  );
  report(agents, results);
}

function report({ onWarning }: Agents, nodes: readonly NodeSetup[]): void {
  throwIfFailed(nodes, STOPPED);
  for (const { code, message } of diagnosticsOf(nodes.filter(({ state }) => state === 'applied')))
    onWarning?.({ code, message });
}
