import type { MigrationPlan, MigrationResult } from '@netloom/rollout';
import { describeServer, formatAddon, formatBlocker, type ServerInfo } from './addons/plan.js';
import { listOf } from './lists.js';
import { count, heading, indent, labelled, paragraphs, styled, type Line } from './text.js';

/** docs/migrating.md has the same table. A pair that is not here has not been run. */
const TESTED: Readonly<Record<string, string>> = {
  'weave calico': "with Weave's real daemon, and a stand-in for Calico's",
  'weave kubenet': "with Weave's real daemon",
  'weave cilium': 'with stand-ins for both daemons',
  'flannel calico': 'with stand-ins for both daemons',
  'cilium calico': 'with stand-ins for both daemons',
  'kubenet calico': "with a stand-in for Calico's daemon",
};
const MOST_NODES = 10;

export function evidenceFor({ from, to }: MigrationPlan): string | undefined {
  if (!from || !to) return undefined;
  const how = TESTED[`${from.provider} ${to.provider}`];
  return how
    ? `Netloom's lab has run this pair ${how}. Try it on a copy of your cluster first.`
    : "Netloom's lab has not run this pair, with real daemons or with stand-ins. Try it on a copy of your cluster first.";
}

export function formatMigrationPlan(plan: MigrationPlan, server: ServerInfo): Line[] {
  const { action, from, to, phase, blockers } = plan;
  const header: Line[] = [[`Server:  ${describeServer(server)}`]];
  if (action === 'none' || !from || !to)
    return paragraphs([header, [heading('Nothing to do: no migration is needed or under way.')]]);
  header.push([`From:    ${nameOf(from)}`], [`To:      ${nameOf(to)}`]);
  if (blockers.length > 0) return paragraphs([header, blockers.flatMap(formatBlocker)]);
  const moving = `${count(plan.nodes.length, 'node')} and ${count(plan.pods, 'pod')}`;
  const summary = {
    start: `The two can run side by side. Plan: ${moving} to move.`,
    resume: `Plan: to resume from the phase "${phase}", with ${moving} to move.`,
    abort: `Plan: to abort, with ${moving} to move back.`,
  }[action];
  return paragraphs([
    [...header, ...labelled(['Tested:  '], evidenceFor(plan) ?? '')],
    ...plan.addons.flatMap(({ addons }) =>
      addons
        .filter((one) => !['none', 'leftover'].includes(one.action))
        .map((one) => formatAddon(one, true)),
    ),
    section(
      'Steps:',
      stepsOf(plan, from.provider, to.provider).map((step, at) => [`${at + 1}. `, step]),
    ),
    section(
      'Meanwhile:',
      plan.meanwhile.map((text) => ['- ', text]),
    ),
    settingsOf(plan, 'before', 'Before you go on:'),
    settingsOf(plan, 'after', 'After the migration:'),
    [heading(summary)],
  ]);
}

function stepsOf({ action, phase, nodes }: MigrationPlan, from: string, to: string): string[] {
  const names = listOf(nodes, MOST_NODES);
  const move = (cni: string): string[] =>
    nodes.length > 0
      ? [`One node at a time, drain it, switch it to ${cni}, verify and uncordon: ${names}.`]
      : [];
  if (action === 'abort')
    return [
      ...move(from),
      `Remove ${to}, clean every node, give ${from} its earlier settings, and verify.`,
    ];
  return [
    ...(phase === 'finish'
      ? []
      : [`Verify, set up each node for ${to}, and install it beside ${from}. No pod uses it yet.`]),
    ...move(to),
    `Remove ${from}, clean every node, apply the whole file, and verify. ${phase === 'finish' ? 'This step has begun, so there is no way back.' : '--abort works until this step begins.'}`,
  ];
}

export function formatMigrationResult(
  plan: MigrationPlan,
  { state, waiting }: MigrationResult,
): Line[] {
  if (state === 'unchanged') return [];
  if (state === 'aborted')
    return [[styled('green', 'Aborted: '), `the cluster runs ${plan.from?.provider} alone.`]];
  if (state === 'paused') {
    const rest =
      waiting.length > 0
        ? `${count(waiting.length, 'node')} still to move`
        : 'only the last step left';
    return [
      [styled('yellow', 'Paused, '), `with ${rest}. Run the same command again to continue.`],
    ];
  }
  return paragraphs([
    [[styled('green', 'Migrated: '), `the cluster runs ${plan.to?.provider} alone.`]],
    settingsOf(plan, 'after', 'Now:'),
  ]);
}

function nameOf({ provider, podCIDRs }: NonNullable<MigrationPlan['from']>): string {
  const ranges = podCIDRs.length > 2 ? count(podCIDRs.length, 'range') : podCIDRs.join(', ');
  return `${provider}, on ${ranges || 'an unknown range'}`;
}

function settingsOf({ settings }: MigrationPlan, when: string, title: string): Line[] {
  const due = settings.filter((setting) => setting.when === when);
  return section(
    title,
    due.map(({ component, change }) => [`- ${component}: `, change]),
  );
}

function section(
  title: string,
  items: readonly (readonly [label: string, text: string])[],
): Line[] {
  const lines = items.flatMap(([label, text]) => labelled([label], text));
  return lines.length > 0 ? [heading(title), ...indent(lines)] : [];
}
