import type { NodeSetup, NodeSetupPlan } from '@netloom/rollout';
import { groupBy } from './lists.js';
import { formatNodeWork } from './node.js';
import { count, indent, paragraphs, styled, type Line } from './text.js';

type Planned = Extract<NodeSetup, { state: 'planned' }>;

const OWN_RANGE = "<the node's range>";

/** It follows the add-ons' plan, so it starts with a blank line. Failures and warnings are diagnostics. */
export function formatSetupPlan({ image, nodes }: NodeSetupPlan): Line[] {
  const groups = groupBy(nodes, (node) => JSON.stringify(describe(withoutRanges(node))));
  return [
    [],
    ...paragraphs([
      [[`Agent:   ${image}`]],
      ...groups.map((group) => {
        const [status = [], ...details] = describe(
          group.length > 1 ? withoutRanges(group[0]) : group[0],
        );
        return [[styled('bold', `${title(group)}: `), ...status], ...indent(details)];
      }),
      [[styled('bold', summarise(nodes))]],
    ]),
  ];
}

export function formatSetupResult(nodes: readonly NodeSetup[]): Line[] {
  const applied = nodes.filter((node) => node.state === 'applied');
  return groupBy(applied, ({ changes, restart }) => `${changes} ${restart}`).map((group) => {
    const [{ changes, restart }] = group;
    const made = `${count(changes, 'change')}${group.length > 1 ? ' each' : ''}`;
    const now = restart.length > 0 ? ` Now restart ${restart.join(', then ')} there.` : '';
    return [
      styled('green', 'Set up '),
      `${group.map(({ name }) => name).join(', ')}: ${made}.`,
      styled('yellow', now),
    ];
  });
}

/** The rest of a heading, and the lines below it. */
function describe(node: NodeSetup): Line[] {
  switch (node.state) {
    case 'skipped':
      return [[styled('dim', 'skipped'), `, as ${node.reason}`]];
    case 'waiting':
      return [[styled('yellow', 'to be planned after the add-ons'), `, as ${node.reason}`]];
    case 'failed':
      return [[styled('red', 'failed')]];
    case 'planned':
      return describePlan(node);
    case 'applied':
      return [[styled('green', 'set up')]];
  }
}

function describePlan({ plan }: Planned): Line[] {
  const { changed, changes, omitted = 0 } = plan;
  const total = changes.length + omitted;
  const status =
    total > 0 ? count(total, 'change') : changed ? 'the record to update' : 'up to date';
  const [listed = [], ...rest] = formatNodeWork(plan);
  const more: Line[] =
    omitted > 0 ? [[`and ${omitted} more, which \`netloom node plan\` shows on the node`]] : [];
  return [[styled(changed ? 'yellow' : 'dim', status)], ...listed, ...more, ...rest.flat()];
}

/** Nodes that differ only in their own ranges are alike. */
function withoutRanges(node: NodeSetup): NodeSetup {
  if (node.state !== 'planned') return node;
  const hide = (text: string | undefined): string | undefined =>
    node.facts.podCIDRs.reduce(
      (rest, range) => rest?.replaceAll(`"${range}"`, `"${OWN_RANGE}"`),
      text,
    );
  const changes = node.plan.changes.map((change) => ({
    ...change,
    before: hide(change.before),
    after: hide(change.after),
  }));
  return { ...node, plan: { ...node.plan, changes } };
}

function labelOf(node: NodeSetup): string {
  const ranges = node.state === 'planned' && node.plan.changed ? node.facts.podCIDRs : [];
  return ranges.length > 0 ? `${node.name} (${ranges.join(' and ')})` : node.name;
}

function title(nodes: readonly NodeSetup[]): string {
  return `${nodes.length > 1 ? 'Nodes' : 'Node'} ${nodes.map(labelOf).join(', ')}`;
}

function summarise(nodes: readonly NodeSetup[]): string {
  const outcomes = {
    planned: 'up to date',
    applied: 'set up',
    waiting: 'to plan later',
    skipped: 'skipped',
    failed: 'failed',
  };
  const outcomeOf = (node: NodeSetup): string =>
    node.state === 'planned' && node.plan.changed ? 'to set up' : outcomes[node.state];
  const parts = groupBy(nodes, outcomeOf).map(
    (group) => `${count(group.length, 'node')} ${outcomeOf(group[0])}`,
  );
  return `Node setup: ${parts.join('; ') || 'the cluster has no nodes'}.`;
}
