import type { BalancerNode } from '@netloom/core/cloud';
import type { FloatingIp } from '../../network/index.js';
import { planAdoption } from '../floating-ip/plan.js';
import { attachedTo, findSupply } from '../floating-ip/read.js';
import { addressMark, balancerError, holdMark, serviceMark } from '../model/index.js';
import type {
  BalancerChange,
  Capabilities,
  FoundBalancer,
  ReconcileContext,
  Role,
} from '../model/index.js';
import { ownershipOf } from '../ownership/ownership.js';
import { nodeGroups, noGroups, vipGroups } from '../security-groups/desired.js';
import type { Options } from '../spec/options.js';
import { giveAddress, reportExposure, withdrawAddress } from './address.js';
import { apply, reconcileGroups } from './apply.js';
import { onBalancer, planUpdate } from './plan.js';
import { deleteLoadBalancer } from './remove.js';
import { requestBalancer, type Requested } from './request.js';
import { resolveSpec } from './resolve-spec.js';
import { awaitCreation, failure } from './wait.js';

export interface Outcome {
  readonly balancer: FoundBalancer;
  readonly role: Role;
  /** Empty or absent only in a dry run. */
  readonly address: string | undefined;
}

/** Brings about all that the Service needs, in one order whether or not it has a load balancer yet. */
export async function converge(
  context: ReconcileContext,
  options: Options,
  nodes: readonly BalancerNode[],
  found?: FoundBalancer,
): Promise<Outcome> {
  const { backend, config } = context;
  const role = found ? roleIn(context, found) : 'owner';
  const spec = await resolveSpec(context, options, nodes, found);
  const [listeners, seen] = await Promise.all([
    found ? backend.listeners(found.id, context) : [],
    attachedTo(context, found?.vip.portId ?? options.portId),
  ]);
  const changes = found ? planUpdate(spec, found, listeners, seen) : [];
  const needsAddress = role === 'owner' && !options.internal;
  // A Service that can have no address gets no load balancer. One that exists still gets its members.
  const supply = needsAddress && !found ? await findSupply(context, options, seen) : undefined;

  const attached = found ? await takeOver(context, options, found, seen) : seen;
  if (options.manageSecurityGroups)
    await reconcileGroups(context, nodeGroups(spec, config.loadBalancer.nodeSecurityGroups));

  async function finish(
    balancer: FoundBalancer,
    plan: readonly BalancerChange[],
  ): Promise<Outcome> {
    if (options.manageSecurityGroups && spec.can.filteredVip)
      await reconcileGroups(context, vipGroups(spec, balancer.vip.portId));
    await apply(context, onBalancer(balancer, plan));
    const address = needsAddress
      ? await giveAddress(context, options, balancer, attached, supply)
      : (role === 'guest' && attached?.floating_ip_address) || balancer.vip.address;
    return { balancer, role, address };
  }
  if (found) return finish(found, changes);

  const requested = await requestBalancer(context, spec);
  // No guest may come before the floating IP, which would expose an internal one.
  return context.locks(requested.id ?? '', context.signal, async () => {
    const balancer = await created(context, requested, spec.can);
    // Only now is it known which provider the cloud has chosen, and so what the listeners may be.
    return backend.defaultProvider && !spec.options.provider && balancer.provider
      ? converge(context, options, nodes, balancer)
      : finish(balancer, requested.completion);
  });
}

/**
 * Acts on what the old tags prove, about the address and an earlier Service's groups, before they
 * change. Resolves with the floating IP that is then attached.
 */
async function takeOver(
  context: ReconcileContext,
  { internal }: Options,
  balancer: FoundBalancer,
  seen: FloatingIp | undefined,
): Promise<FloatingIp | undefined> {
  const { service } = context;
  const { role, previousUids, neighbours } = ownershipOf(balancer, service);
  // A guest that wants its address kept does not give it back. Release 1.0.0 wrote no tag for that
  // wish, so an owner that came back under it takes nothing.
  const isComingBack = !balancer.tags.includes(serviceMark(service));
  const heirs = neighbours.filter(
    (one) => isComingBack && !balancer.tags.includes(holdMark(one, 'keep')),
  );
  const adoption = seen && role === 'owner' ? planAdoption(service, balancer, seen, heirs) : [];
  await apply(context, adoption);
  for (const uid of previousUids) await reconcileGroups(context, noGroups({ ...service, uid }));
  const attached =
    seen && adoption.length > 0 ? { ...seen, description: addressMark(service) } : seen;
  if (!internal) return attached;
  // A Service that turns internal is not left exposed by an operation that fails later.
  if (attached && role === 'owner') await withdrawAddress(context, balancer, attached);
  else if (attached) reportExposure(context, attached);
  return undefined;
}

async function created(
  context: ReconcileContext,
  { creation, id }: Requested,
  can: Capabilities,
): Promise<FoundBalancer> {
  const balancer = await awaitCreation(context, creation, id, can);
  if (balancer.state !== 'failed') return balancer;
  await deleteLoadBalancer(context, balancer);
  throw balancerError(
    'openstack-lb-failed',
    `The new load balancer ${balancer.id} went into ERROR, and has been deleted.`,
    "The next attempt creates another. The cloud's logs have the cause, which is often a lack of room for an amphora.",
  );
}

function roleIn({ service }: ReconcileContext, balancer: FoundBalancer): Role {
  const { role } = ownershipOf(balancer, service);
  if (role === 'foreign') throw failure(balancer, 'has just been taken by another cluster');
  return role;
}
