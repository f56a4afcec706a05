import { mustSucceed, type NodeState } from '../machine/index.js';
import { combine, sha256, skip, UNITS, warn } from '../model/index.js';
import type { Command, Operation, OperationOf, Planned } from '../model/index.js';
import type { Task, Tasks } from '../tasks/sort.js';

type Unit = Task<'unit'>;

export async function planStarts(
  node: NodeState,
  tasks: Tasks,
  writes: readonly Operation[],
): Promise<Planned> {
  const parts: Planned[] = [];
  for (const unit of tasks('unit')) {
    const { builder, name, stop, start, check } = unit;
    const subject = `${name}.service`;
    const entry = { builder, ...(stop && { stop }), ran: node.record.units[name]?.ran };
    parts.push({ record: { units: { [name]: entry } } });
    if (node.manner === 'offline') {
      parts.push(skip('unit', subject));
      continue;
    }
    // The files that the command names, such as its script, are part of what it does.
    const inputs = tasks('file').filter(({ path }) => start.includes(path));
    const digest = sha256(JSON.stringify([start, inputs.map(({ content }) => content)]));
    const boot = node.disk.text('/proc/sys/kernel/random/boot_id')?.trim() ?? '';
    const isRewritten = writes.some(({ change }) => start.includes(change.subject));

    let reason: string | undefined;
    if (!entry.ran) reason = 'it has not run yet';
    else if (entry.ran.digest !== digest || isRewritten) reason = 'it has changed';
    else reason = await whyNotInEffect(node, unit, entry.ran.boot === boot);
    if (reason === undefined) continue;

    const change = { action: 'start', kind: 'unit', subject, builder, reason } as const;
    parts.push({
      record: { units: { [name]: { ...entry, ran: { digest, boot } } } },
      operations: [{ type: 'start-unit', start, check, change }],
    });
  }
  return combine(parts);
}

async function whyNotInEffect(
  { manner, run, signal }: NodeState,
  { name, check }: Unit,
  ranSinceBoot: boolean,
): Promise<string | undefined> {
  const fails = async (command: Command): Promise<boolean> => !(await run(command, signal)).ok;
  if (manner === 'systemd') {
    if (await fails(['systemctl', 'is-active', `${name}.service`])) return 'it is not active';
  } else if (!check && !ranSinceBoot) return 'it has not run since the last boot';
  return check && (await fails(check)) ? 'its check fails' : undefined;
}

export async function startUnit(
  { manner, run, signal }: NodeState,
  { start, check, change: { subject } }: OperationOf<'start-unit'>,
): Promise<void> {
  const [command, hint] =
    manner === 'systemd'
      ? [['systemctl', 'restart', subject], `See "journalctl -u ${subject}", then run again.`]
      : [start];
  mustSucceed(await run(command, signal), `start ${subject}`, hint);
  if (check) mustSucceed(await run(check, signal), `confirm the work of ${subject}`);
}

/** Stops the units that no builder asks for any longer. */
export function planStops({ manner, record }: NodeState, units: readonly Unit[]): Planned {
  const parts = Object.entries(record.units).map(([name, { builder, stop }]): Planned => {
    if (units.some((unit) => unit.name === name) || (!stop && manner !== 'systemd')) return {};
    const subject = `${name}.service`;
    if (manner === 'offline') return skip('unit', subject);
    const change = { action: 'stop', kind: 'unit', subject, builder } as const;
    return { operations: [{ type: 'stop-unit', stop, change }] };
  });
  return combine(parts);
}

export async function stopUnit(
  { manner, run, signal }: NodeState,
  { stop, change: { subject } }: OperationOf<'stop-unit'>,
): Promise<Planned> {
  // This fails only if systemd has never loaded the unit, which is as good as stopped.
  if (manner === 'systemd') await run(['systemctl', 'stop', subject], signal);
  const outcome = stop && (await run(stop, signal));
  if (!outcome || outcome.ok) return {};
  // As an error, a script that is broken or gone would bar every later apply.
  return warn(
    'unit-not-stopped',
    `The stop command of ${subject} failed: ${outcome.output}`,
    'What the unit set up stays in effect until the next boot.',
  );
}

/** `owed` is for an apply that was cut off, perhaps between writing a unit and reloading. */
export function planReload(
  { manner }: NodeState,
  after: readonly Operation[] = [],
  owed = false,
): Operation[] {
  const touchesUnits = after.some(({ change }) => change.subject.startsWith(`${UNITS}/`));
  if (manner !== 'systemd' || !(touchesUnits || owed)) return [];
  const change = { action: 'reload', kind: 'unit', subject: UNITS, builder: 'netloom' } as const;
  return [{ type: 'reload-systemd', change }];
}
