import { isDeepStrictEqual } from 'node:util';
import {
  NetloomError,
  type BuiltTask,
  type Channel,
  type Diagnostic,
  type KubeObject,
  type NodeFacts,
} from '@netloom/core';
import type { Kube } from '@netloom/kube';
import { diagnosticsOf, throwIfFailed } from './diagnostics.js';
import { runJob } from './jobs/run-job.js';
import type { NodeSetup, NodeSetupOptions, NodeSetupPlan } from './model.js';
import { byName, rangesOf, roleOfNode, whySkipped } from '../nodes/facts.js';
import type { AgentReport, MachineFacts } from './protocol.js';
import { eachNode, listNodes, openSession, requestFor, type Session } from './session.js';

/**
 * Asks an agent on each node what it would change there, and changes no node. If any fails, it
 * throws `node-setup-failed` once `onPlan` has seen the whole plan.
 */
export async function planNodeSetup(
  kube: Kube,
  channel: Channel,
  options: NodeSetupOptions = {},
): Promise<NodeSetupPlan> {
  const plan = await planNodes(openSession(kube, channel, options), options.nodes);
  throwIfFailed(plan.nodes, 'Nothing was changed.');
  return plan;
}

export async function planNodes(
  session: Session,
  names?: readonly string[],
): Promise<NodeSetupPlan> {
  const { image } = session;
  const found = (await listNodes(session, names)).map((node) => ({
    name: node.metadata.name,
    node,
  }));
  const versions = new Set<string | undefined>();
  // Nodes are mostly alike, so the last one's facts are the best guess at the next one's.
  let guess: MachineFacts = {};
  const nodes = await eachNode(session, 'plan', found, ({ node }) =>
    planOne(session, node, guess, (report) => {
      versions.add(report.version);
      guess = { distribution: report.facts?.distribution };
    }),
  );
  const present = new Set(found.map(({ name }) => name));
  const gone = (names ?? [])
    .filter((name) => !present.has(name))
    .map((name): NodeSetup => ({ name, state: 'skipped', reason: 'there is no such Node' }));
  const all = [...nodes, ...gone].sort(byName);
  const plan = {
    image,
    changed: all.some((node) => node.state === 'waiting' || hasChanges(node)),
    nodes: all,
    diagnostics: [...warnOfVersions(session, [...versions]), ...diagnosticsOf(all)],
  };
  session.onPlan?.(plan);
  return plan;
}

function warnOfVersions({ image, version }: Session, found: (string | undefined)[]): Diagnostic[] {
  return found
    .filter((other) => version !== undefined && other !== undefined && other !== version)
    .map((other) => ({
      severity: 'warning',
      code: 'agent-version',
      message: `${image} holds Netloom ${other}, and this program is ${version}. They can work together, but ${other} does the work on the nodes.`,
      hint: 'Use an image of the same version.',
    }));
}

export function hasChanges(node: NodeSetup): node is Extract<NodeSetup, { state: 'planned' }> {
  return node.state === 'planned' && node.plan.changed;
}

/**
 * The plugin runs here, since the image may not have it, but its tasks may depend on what only the
 * machine knows. So they are built on a guess, and built again if the real facts give other tasks.
 */
async function planOne(
  session: Session,
  node: KubeObject,
  guess: MachineFacts,
  onReport: (report: AgentReport) => void,
): Promise<NodeSetup> {
  const { name } = node.metadata;
  const reason = whySkipped(node);
  if (reason !== undefined) return { name, state: 'skipped', reason };
  // Only where `netloom node apply` would read them, so that the two agree.
  const podCIDRs = session.traits.usesKubenet ? rangesOf(node) : [];
  if (session.traits.usesKubenet && podCIDRs.length === 0) {
    return { name, state: 'waiting', reason: 'it has no pod range yet' };
  }
  const factsWith = (machine: MachineFacts): NodeFacts => ({
    ...machine,
    role: roleOfNode(node),
    podCIDRs,
  });

  let tasks = tasksOnGuess(session, factsWith(guess));
  for (let attempt = 0; attempt < 2; attempt++) {
    const report = await runJob(session, name, await requestFor(session, tasks));
    onReport(report);
    if (!report.facts) return failed(name, report);
    const facts = factsWith(report.facts);
    const right = session.tasksFor(facts);
    if (isDeepStrictEqual(right, tasks)) {
      return report.plan
        ? { name, state: 'planned', facts, plan: report.plan }
        : failed(name, report);
    }
    tasks = right;
  }
  throw new NetloomError(
    'node-tasks-unsteady',
    "The node's tasks come out differently each time.",
    {
      hint: "If the node's address has just changed, run again. Otherwise report this to the plugin's authors.",
    },
  );
}

function tasksOnGuess(session: Session, facts: NodeFacts): BuiltTask[] {
  try {
    return session.tasksFor(facts);
  } catch {
    // A builder may insist on a fact that the guess lacks. Any other fault shows again with the real ones.
    return [];
  }
}

export function appliedOrFailed(name: string, report: AgentReport): NodeSetup {
  return report.applied ? { name, state: 'applied', ...report.applied } : failed(name, report);
}

function failed(name: string, { error }: AgentReport): NodeSetup {
  const misread = {
    code: 'agent-failed',
    message: "The agent's report does not answer the request.",
  };
  return { name, state: 'failed', error: error ?? misread };
}
