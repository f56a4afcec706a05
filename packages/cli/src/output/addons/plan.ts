import type { AddonPlan, Plan } from '@netloom/addons';
import type { PortRule } from '@netloom/core';
import { nameOf } from '../changes.js';
import { count, indent, labelled, paragraphs, styled, type Line, type Style } from '../text.js';
import { formatChanges, isSummedUp } from './review.js';

/** Which cluster a command talks to. */
export interface ServerInfo {
  readonly server: string;
  readonly context?: string;
}

const ACTION_STYLES: Record<AddonPlan['action'], Style> = {
  install: 'green',
  adopt: 'cyan',
  upgrade: 'yellow',
  downgrade: 'red',
  reconfigure: 'yellow',
  repair: 'yellow',
  resume: 'yellow',
  rollback: 'yellow',
  remove: 'red',
  leftover: 'dim',
  none: 'dim',
};

export function describeServer({ server, context }: ServerInfo): string {
  return context ? `${server} (context ${context})` : server;
}

const FOREIGN_LINES = 8;

export interface PlanView {
  /** What to say if there is nothing to do. */
  readonly idle?: string;
  /** Shows every field of every object, in place of summaries. */
  readonly full?: boolean;
}

export function formatPlan(plan: Plan, server: ServerInfo, view: PlanView = {}): Line[] {
  const { full = false } = view;
  const addons = plan.addons.toSorted((a, b) => Number(disrupts(b)) - Number(disrupts(a)));
  const hasMore = !full && addons.some(({ changes }) => isSummedUp(changes));
  return paragraphs([
    [
      [`Server:  ${describeServer(server)}, Kubernetes ${plan.kubernetesVersion}`],
      [`Source:  ${plan.source}`],
      ...plan.defaults.map(formatDefault),
    ],
    plan.blockers.flatMap(formatBlocker),
    ...addons.map((addon) => formatAddon(addon, full)),
    [
      ...(hasMore ? [[styled('dim', 'Pass --full to see every object and field.')]] : []),
      [styled('bold', summarise(plan, view))],
    ],
  ]);
}

function disrupts({ restarts, changes }: AddonPlan): boolean {
  return restarts.length > 0 || changes.some(({ action }) => /^(delete|recreate)$/.test(action));
}

export function formatDefault({ field, value, origin }: Plan['defaults'][number]): Line {
  return [`Default: ${field} is ${value} (${origin})`];
}

export function formatAddon(addon: AddonPlan, full: boolean): Line[] {
  const { name, action, from, to } = addon;
  const versions = [...new Set([from, to])].filter(Boolean).join(' -> ');
  const title = [
    styled('bold', `${name}: `),
    styled(ACTION_STYLES[action], action === 'none' ? 'up to date' : action),
    versions && ` ${versions}`,
  ];
  const showUnchanged = addon.unchanged > 0 && action !== 'none';
  return [
    title,
    ...indent([
      ...(action === 'none' ? [] : labelled(['Why: '], addon.reason)),
      ...addon.bumps.flatMap(({ revision, note }) => labelled([`Revision ${revision}: `], note)),
      ...addon.restarts.map(formatRestart),
      ...formatChanges(addon.changes, full),
      ...(showUnchanged
        ? [[styled('dim', `= ${count(addon.unchanged, 'object')} unchanged`)]]
        : []),
      ...(addon.foreignFields ?? []).flatMap((foreign) => formatForeign(foreign, full)),
      ...addon.newPorts.map(formatPort),
      ...addon.notes.flatMap((note) => labelled([styled('cyan', 'Note: ')], note)),
    ]),
  ];
}

function formatForeign(
  { object, manager, fields }: NonNullable<AddonPlan['foreignFields']>[number],
  full: boolean,
): Line[] {
  // With no mark, since the apply does not add them.
  const lines = fields.map(({ path, after }): Line => [`${path}: ${JSON.stringify(after)}`]);
  const hidden = full ? 0 : lines.splice(FOREIGN_LINES).length;
  if (hidden > 0) lines.push([styled('dim', `and ${hidden} more; --full shows them`)]);
  const title = `${manager} has set these on ${nameOf(object)}, and they stay:`;
  return [[styled('yellow', 'Not in the file: '), title], ...indent(lines, 4)];
}

function formatRestart({ workload, reason, pending }: AddonPlan['restarts'][number]): Line {
  const pods = `the pods of ${nameOf(workload)}`;
  return pending
    ? [styled('yellow', 'Pending: '), `${pods} change only when deleted (OnDelete): ${reason}`]
    : [styled('yellow', 'Restarts: '), `${pods}: ${reason}`];
}

function formatPort({ protocol, port, purpose }: PortRule): Line {
  const name = typeof protocol === 'number' ? `IP protocol ${protocol}` : protocol.toUpperCase();
  const traffic = port === undefined ? name : `${name} ${port}`;
  return [styled('cyan', 'Open between nodes: '), `${traffic}, for ${purpose}`];
}

type Blocker = Plan['blockers'][number];

/** The narrowest flag that lifts this blocker, if any can. */
export function flagFor({ code, consent }: Blocker): string | undefined {
  return consent && `--allow ${code}`;
}

export function formatBlocker(blocker: Blocker): Line[] {
  const { addon, code, message, consent } = blocker;
  const flag = flagFor(blocker);
  const remedy: Line = flag
    ? [
        'To go ahead anyway, pass ',
        styled('bold', flag),
        ` (or --allow-${consent}, for all of its kind)`,
      ]
    : [`No flag overrides this blocker (${code}). Fix its cause.`];
  return [
    ...labelled([styled('red', 'Blocked: ')], aboutAddon(addon, message)),
    ...indent([remedy]),
  ];
}

/** Names the add-on, unless the message already does. */
export function aboutAddon(addon: string | undefined, message: string): string {
  return addon && !message.includes(addon) ? `${addon}: ${message}` : message;
}

/** One line, with no text from a file or the cluster. */
export function summarise(
  { addons, blockers, changed }: Plan,
  { idle = 'Nothing to do.' }: PlanView,
): string {
  if (!changed && blockers.length === 0) return idle;
  const actions = addons.map(({ action }) => action);
  const changes = addons.flatMap((addon) => addon.changes.map(({ action }) => action));
  const restarts = addons.flatMap((addon) => addon.restarts);
  const rolling = restarts.filter(({ pending }) => !pending).length;
  const pending = restarts.length - rolling;
  const parts = [
    tally('add-on', actions, ['none', 'leftover']).replace('to rollback', 'to roll back'),
    tally('object', changes, ['keep']),
    rolling > 0 && `${count(rolling, 'workload')} to restart`,
    pending > 0 && `${count(pending, 'workload')} left pending`,
    blockers.length > 0 && count(blockers.length, 'blocker'),
  ];
  return `Plan: ${parts.filter(Boolean).join('; ') || 'records to update'}.`;
}

/** Such as "2 objects to create, 1 to delete". */
function tally(noun: string, actions: readonly string[], idle: readonly string[]): string {
  return [...new Set(actions)]
    .filter((action) => !idle.includes(action))
    .map((action, index) => {
      const amount = actions.filter((other) => other === action).length;
      return `${index === 0 ? count(amount, noun) : amount} to ${action}`;
    })
    .join(', ');
}
