import { mapConcurrently } from '../../client/index.js';
import { nameOf } from '../lost-creates/intents.js';
import type { Created, Operation, ReconcileContext } from '../model/index.js';
import type { DesiredGroups } from '../security-groups/desired.js';
import { planGroups } from '../security-groups/plan.js';
import { readGroups } from '../security-groups/read.js';
import { execute } from './execute.js';
import { awaitChange } from './wait.js';

/** A run of one of these kinds goes side by side. A load balancer takes one change at a time. */
const INDEPENDENT = new Set<Operation['kind']>([
  'create-rule',
  'delete-rule',
  'join-group',
  'leave-group',
]);

/** Applies a plan in order, and stops at the first failure. */
export async function apply(
  context: ReconcileContext,
  plan: readonly Operation[],
): Promise<Created> {
  const created: Created = {};
  const ids = new Map<string, string>();
  const touched = new Set<unknown>();

  async function applyOne(planned: Operation): Promise<void> {
    const operation = withIds(planned, ids);
    const result = await execute(context, operation);
    Object.assign(created, result);
    if (result.id && 'makes' in operation) ids.set(operation.makes, result.id);
    if (!('on' in operation) || context.dryRun) return;

    const { kind, on: balancer } = operation;
    if (kind.endsWith('-balancer') || balancer.state === 'failed')
      return awaitChange(context, balancer, operation);
    for (const value of [result.id, ...Object.values(operation)]) touched.add(value);
    // What follows a pool's deletion, or the last change to a part, would hide that it has failed.
    const next = plan[plan.indexOf(planned) + 1];
    const isDue =
      !next || !('on' in next) || next.kind.endsWith('-balancer') || kind === 'delete-pool';
    await awaitChange(context, balancer, operation, isDue ? touched : undefined);
  }

  for (const batch of batchesOf(plan)) await mapConcurrently(batch, applyOne);
  return created;
}

export async function reconcileGroups(
  context: ReconcileContext,
  desired: DesiredGroups,
): Promise<void> {
  const found = await readGroups(context, desired);
  for (const { name } of found.named) context.intents?.end(nameOf.group(name));
  for (const rule of found.markedRules)
    context.intents?.end(nameOf.rule(rule, rule.security_group_id));
  const { group } = await apply(context, planGroups(desired, found));
  if (group)
    await apply(context, planGroups(desired, { ...found, named: [{ ...group, ports: [] }] }));
}

function batchesOf(plan: readonly Operation[]): Operation[][] {
  const batches: Operation[][] = [];
  for (const operation of plan) {
    const last = batches.at(-1);
    if (last?.[0]?.kind === operation.kind && INDEPENDENT.has(operation.kind)) last.push(operation);
    else batches.push([operation]);
  }
  return batches;
}

function withIds(operation: Operation, ids: ReadonlyMap<string, string>): Operation {
  const real = (id: string): string => ids.get(id) ?? id;
  return {
    ...operation,
    ...('listenerId' in operation && { listenerId: real(operation.listenerId) }),
    ...('poolId' in operation && { poolId: real(operation.poolId) }),
    ...('ipId' in operation && { ipId: real(operation.ipId) }),
  };
}
