import type { CleanupPlan, CleanupScope, CleanupStep } from '@netloom/core/cloud';
import { mapConcurrently } from '../../client/index.js';
import { rulesOf } from '../../network/index.js';
import { ADDRESS, BALANCER, GROUP, PORT } from '../lost-creates/intents.js';
import { holdMark, HOLDS, serviceMark } from '../model/index.js';
import type { FoundBalancer, ReconcileContext } from '../model/index.js';
import { apply } from '../reconcile/apply.js';
import { listenerDeletion } from '../reconcile/plan-listeners.js';
import { onBalancer } from '../reconcile/plan.js';
import { deleteLoadBalancer } from '../reconcile/remove.js';
import { settled } from '../reconcile/wait.js';
import { identityOf, isGone, isListenerOf, isTagOf, keepersOn, planSteps } from './plan.js';
import type { Gone } from './plan.js';
import { isAnyInUse, signsOfLife, tracesIn } from './signs-of-life.js';
import { addressesOf, datedGroupsOf, marksOn, projectPortsOf } from './snapshot.js';
import type { Evidence, Snapshot } from './snapshot.js';

export async function planCleanup(
  context: ReconcileContext,
  snapshot: Snapshot,
  { clusterUid, usage }: CleanupScope,
): Promise<CleanupPlan> {
  const gone = { clusterUid, usage: await usage?.() };
  const evidence = await withListeners(context, snapshot, (one) =>
    marksOn(one).some((mark) => isGone(gone, mark)),
  );
  return {
    steps: planSteps(evidence, gone).map(({ action, item, note }) => ({ action, item, note })),
    blockers: usage ? [] : await signsOfLife(context, tracesIn(evidence, clusterUid)),
  };
}

/** Only the members matter here, and the status tree shows those of a load balancer in one call. */
export async function blockersOf(
  context: ReconcileContext,
  snapshot: Snapshot,
  clusterUid: string,
): Promise<string[]> {
  const { backend } = context;
  const own = snapshot.balancers.filter((one) =>
    marksOn(one).some((mark) => isGone({ clusterUid }, mark)),
  );
  const entries = await mapConcurrently(own, async ({ id }) => {
    const pools = (await backend.progress?.(id, context))?.readyPools;
    return [
      id,
      pools?.map((pool) => ({ pool })) ?? (await backend.listeners(id, context)),
    ] as const;
  });
  return signsOfLife(context, tracesIn({ ...snapshot, listeners: new Map(entries) }, clusterUid));
}

export async function cleanUp(
  context: ReconcileContext,
  { action, item }: CleanupStep,
  { clusterUid, usage }: CleanupScope,
): Promise<string | undefined> {
  if (action === 'keep') return undefined;
  const snapshot = await readAround(context, { action, item });
  if (!snapshot) return undefined;
  const evidence = await withListeners(
    context,
    snapshot,
    ({ id, vip }) =>
      id === item.id || snapshot.addresses.some(({ port_id }) => port_id === vip.portId),
  );
  const traces = tracesIn(evidence, clusterUid);
  const [sign] =
    !usage && (await isAnyInUse(context, traces)) ? await signsOfLife(context, traces) : [];
  if (sign) return sign;
  const gone = { clusterUid, usage: await usage?.() };
  const steps = planSteps(evidence, gone);
  const step = steps.find((one) => one.item.id === item.id);
  if (!step) return 'Its Service is back, or its mark has changed.';
  if (step.action !== action) return step.note ?? 'It has changed since the plan.';
  if (!step.balancer) return void (await apply(context, step.operations ?? []));
  // Without this load balancer's tags, a second run would delete the address.
  const spared = steps.find((one) => one.item.kind === ADDRESS && one.action === 'unmark');
  if (spared) return `Floating IP ${spared.item.id} is to stay, and still has the old mark.`;
  if (action === 'delete') return void (await deleteLoadBalancer(context, step.balancer));
  return leave(context, step.balancer, evidence, gone);
}

async function withListeners(
  context: ReconcileContext,
  snapshot: Snapshot,
  matters: (balancer: FoundBalancer) => boolean,
): Promise<Evidence> {
  const entries = await mapConcurrently(
    snapshot.balancers.filter(matters),
    async ({ id }) => [id, await context.backend.listeners(id, context)] as const,
  );
  return { ...snapshot, listeners: new Map(entries) };
}

async function leave(
  context: ReconcileContext,
  balancer: FoundBalancer,
  { listeners }: Evidence,
  gone: Gone,
): Promise<string | undefined> {
  if (balancer.state === 'failed')
    return "It is in ERROR, and takes no change. Ask the cloud's operator to fail it over.";
  const leaving = marksOn(balancer).filter((mark) => isGone(gone, mark));
  const marks = leaving.flatMap((mark) => [
    serviceMark(identityOf(mark)),
    ...HOLDS.map((hold) => holdMark(mark, hold)),
  ]);
  const deletions = (listeners.get(balancer.id) ?? [])
    .filter((one) => isListenerOf(leaving, balancer, one))
    .flatMap(listenerDeletion);
  await apply(context, onBalancer(balancer, deletions));
  // The tags go last, since a second run finds the load balancer by them. The controller may have added some meanwhile.
  const latest = await settled(context, await context.backend.get(balancer.id, context));
  if (!latest) return undefined;
  const tags = latest.tags.filter((tag) => !marks.includes(tag) && !isTagOf(leaving, tag));
  await apply(context, onBalancer(latest, [{ kind: 'tag-balancer', tags }]));
  return undefined;
}

const NOTHING: Snapshot = { balancers: [], addresses: [], ports: [], groups: [] };

/** The resource as it is now, with all that its fate depends on. Undefined if it is gone. */
async function readAround(
  context: ReconcileContext,
  { action, item: { kind, id } }: CleanupStep,
): Promise<Snapshot | undefined> {
  const { client, backend } = context;
  if (kind === BALANCER) {
    const balancer = await settled(context, await backend.get(id, context));
    if (!balancer) return undefined;
    const { portId } = balancer.vip;
    // An address that is to be kept need not be on the load balancer.
    const addresses =
      keepersOn(balancer).length > 0
        ? await addressesOf(client).list({ project_id: client.project.id }, context)
        : portId
          ? await addressesOf(client).having('port_id', portId, context)
          : [];
    return { ...NOTHING, balancers: [balancer], addresses };
  }
  if (kind === ADDRESS) {
    const ip = await addressesOf(client).find(id, context);
    // Only a load balancer's tags say whether an address, even a detached one, is to be kept.
    const vipAddress = (action === 'delete' && ip?.fixed_ip_address) || undefined;
    return (
      ip && { ...NOTHING, addresses: [ip], balancers: await backend.list({ vipAddress }, context) }
    );
  }
  if (kind === PORT) {
    const port = await projectPortsOf(client).find(id, context);
    return (
      port && {
        ...NOTHING,
        ports: [port],
        balancers: await backend.list({ vipPortId: id }, context),
      }
    );
  }
  const groupId =
    kind === GROUP ? id : (await rulesOf(client).find(id, context))?.security_group_id;
  const group = groupId ? await datedGroupsOf(client).find(groupId, context) : undefined;
  const ports =
    group && kind === GROUP
      ? await projectPortsOf(client).list({ security_groups: id }, context)
      : [];
  return group && { ...NOTHING, groups: [group], ports };
}
