import type { CleanupPlan, CleanupScope, CleanupStep, InventoryItem } from '@netloom/core/cloud';
import { rulesOf } from '../../network/index.js';
import { ADDRESS, BALANCER, GROUP, PORT } from '../lost-creates/intents.js';
import { holdMark, HOLDS, inTreeName, serviceMark } from '../model/index.js';
import type {
  BalancerChange,
  FoundBalancer,
  FoundListener,
  ReconcileContext,
} from '../model/index.js';
import { apply } from '../reconcile/apply.js';
import { listenerDeletion } from '../reconcile/plan-listeners.js';
import { onBalancer } from '../reconcile/plan.js';
import { deleteLoadBalancer } from '../reconcile/remove.js';
import { settled } from '../reconcile/wait.js';
import { identityOf, isGone, isTagOf, planSteps, type Gone } from './plan.js';
import { signsOfLife } from './signs-of-life.js';
import { addressesOf, datedGroupsOf, marksOn, projectPortsOf, type Snapshot } from './snapshot.js';

export async function planCleanup(
  context: ReconcileContext,
  snapshot: Snapshot,
  { clusterUid, usage }: CleanupScope,
): Promise<CleanupPlan> {
  const gone = { clusterUid, usage: await usage?.() };
  return {
    steps: planSteps(snapshot, gone).map(({ action, item, note }) => ({ action, item, note })),
    blockers: usage ? [] : await signsOfLife(context, snapshot, clusterUid),
  };
}

export async function cleanUp(
  context: ReconcileContext,
  { action, item }: CleanupStep,
  { clusterUid, usage }: CleanupScope,
): Promise<string | undefined> {
  if (action === 'keep') return undefined;
  const snapshot = await readAround(context, item);
  if (!snapshot) return undefined;
  const [sign] = usage ? [] : await signsOfLife(context, snapshot, clusterUid);
  if (sign) return sign;
  const gone = { clusterUid, usage: await usage?.() };
  const step = planSteps(snapshot, gone).find((one) => one.item.id === item.id);
  if (step?.action !== action) return step?.note ?? 'Its Service is back, or its mark has changed.';
  // A port's load balancer has had its turn. If that is still there, it needs the port.
  if (item.kind === PORT && snapshot.balancers.length > 0) return 'Its load balancer still exists.';
  if (step.balancer) return leave(context, step.balancer, action, gone);
  await apply(context, step.operations ?? []);
  return undefined;
}

async function leave(
  context: ReconcileContext,
  balancer: FoundBalancer,
  action: 'delete' | 'unmark',
  gone: Gone,
): Promise<string | undefined> {
  const leaving = marksOn(balancer).filter((mark) => isGone(gone, mark));
  const isOwners =
    isTagOf(leaving, balancer.name) ||
    leaving.some((mark) => inTreeName(identityOf(mark)) === balancer.name);
  // As upstream has it, the owner also has the listeners that bear no tag at all.
  const isTheirs = ({ tags = [] }: FoundListener): boolean =>
    tags.length === 0 ? isOwners : tags.some((tag) => isTagOf(leaving, tag));
  const listeners =
    action === 'delete' && isOwners ? [] : await context.backend.listeners(balancer.id, context);
  if (action === 'delete') {
    if (!listeners.every(isTheirs)) return 'It has listeners that are not of these Services.';
    await deleteLoadBalancer(context, balancer);
    return undefined;
  }
  if (balancer.state === 'failed') return 'It is in ERROR, and takes no change.';
  const marks = leaving.flatMap((mark) => [
    serviceMark(identityOf(mark)),
    ...HOLDS.map((hold) => holdMark(mark, hold)),
  ]);
  const isOwn = (tag: string): boolean => marks.includes(tag) || isTagOf(leaving, tag);
  const deletions = listeners.filter(isTheirs).flatMap(listenerDeletion);
  await apply(context, onBalancer(balancer, deletions));
  // The tags go last, since a second run finds the load balancer by them. The controller may have added some meanwhile.
  const latest = await settled(context, await context.backend.get(balancer.id, context));
  const retag = (tags: readonly string[]): BalancerChange[] => [
    { kind: 'tag-balancer', tags: tags.filter((tag) => !isOwn(tag)) },
  ];
  if (latest) await apply(context, onBalancer(latest, retag(latest.tags)));
  return undefined;
}

const NOTHING: Snapshot = { balancers: [], addresses: [], ports: [], groups: [] };

/** The resource as it is now, with all that its fate depends on. Undefined if it is gone. */
async function readAround(
  context: ReconcileContext,
  { kind, id }: InventoryItem,
): Promise<Snapshot | undefined> {
  const { client, backend } = context;
  if (kind === BALANCER) {
    const balancer = await settled(context, await backend.get(id, context));
    if (!balancer) return undefined;
    const { portId } = balancer.vip;
    const addresses = portId ? await addressesOf(client).having('port_id', portId, context) : [];
    return { ...NOTHING, balancers: [balancer], addresses };
  }
  if (kind === ADDRESS) {
    const ip = await addressesOf(client).find(id, context);
    // Only a load balancer's tags say whether an address, even a detached one, is to be kept.
    const vipAddress = ip?.fixed_ip_address ?? undefined;
    return (
      ip && { ...NOTHING, addresses: [ip], balancers: await backend.list({ vipAddress }, context) }
    );
  }
  if (kind === PORT) {
    const port = await projectPortsOf(client).find(id, context);
    const all = port ? await backend.list({}, context) : [];
    return (
      port && { ...NOTHING, ports: [port], balancers: all.filter(({ vip }) => vip.portId === id) }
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
