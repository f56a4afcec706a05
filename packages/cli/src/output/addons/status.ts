import type { AddonStatus, Status } from '@netloom/addons';
import { formatChange } from '../changes.js';
import { describeServer, type ServerInfo } from './plan.js';
import { formatRollout } from './rollouts.js';
import {
  count,
  heading,
  indent,
  paragraphs,
  table,
  styled,
  type Line,
  type Style,
} from '../text.js';

const HEALTH_STYLES: Record<AddonStatus['health'], Style> = {
  healthy: 'green',
  progressing: 'yellow',
  unhealthy: 'red',
  unknown: 'dim',
};

export function formatStatus({ addons, migration }: Status, server: ServerInfo): Line[] {
  return paragraphs([
    [[`Server: ${describeServer(server)}`]],
    addons.length === 0
      ? [['No add-ons are installed.']]
      : table([
          heading('NAME', 'VERSION', 'RELEASE', 'STATE', 'HEALTH', 'DRIFT', 'SOURCE'),
          ...addons.map(summaryRow),
        ]),
    migration ? formatMigration(migration) : [],
    ...addons.map(details),
  ]);
}

function formatMigration({
  from,
  to,
  phase,
  moved,
  moving,
  waiting,
}: NonNullable<Status['migration']>): Line[] {
  const total = count(moved.length + moving.length + waiting.length, 'node');
  const way = phase === 'abort' ? 'netloom migrate --abort' : 'netloom migrate';
  return [
    heading(`Migration from ${from} to ${to}, in the phase "${phase}":`),
    ...indent([
      [`${moved.length} of ${total} moved to ${to}.`],
      ...(moving.length > 0 ? [[styled('yellow', `Between the two: ${moving.join(', ')}.`)]] : []),
      [`Unless it is running now, resume it with \`${way}\`.`],
    ]),
  ];
}

function summaryRow(addon: AddonStatus): Line {
  const { name, version, revision, state, health, drift, source } = addon;
  const noDrift = state === 'unmanaged' ? '-' : 'none';
  return [
    name,
    version ?? '-',
    String(revision ?? '-'),
    state,
    styled(HEALTH_STYLES[health], health),
    drift.length > 0 ? styled('yellow', count(drift.length, 'object')) : noDrift,
    source ?? '-',
  ];
}

function details({ name, state, drift, rollouts }: AddonStatus): Line[] {
  const lines = [
    ...(state === 'unmanaged' && rollouts.length > 0
      ? [['Netloom does not manage this CNI. `netloom import` prints a cluster file for it.']]
      : []),
    ...rollouts.filter((rollout) => rollout.state !== 'ready').flatMap(formatRollout),
    ...(drift.length > 0 ? [['An apply would repair:'], ...drift.flatMap(formatChange)] : []),
  ];
  return lines.length > 0 ? [heading(`${name}:`), ...indent(lines)] : [];
}
