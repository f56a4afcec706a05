import { cidrsOverlap } from '@netloom/core/cloud';
import { describeAll, type Subnet } from '../../network/index.js';
import { balancerError, type ReconcileContext } from '../model/index.js';

/** Those of `others` that no router which the project sees joins to `from`. */
async function apartFrom(
  context: ReconcileContext,
  from: Subnet,
  others: readonly Subnet[],
): Promise<Subnet[]> {
  const apart: Subnet[] = [];
  for (const to of others.filter(({ id }) => id !== from.id)) {
    const [here, there] = await Promise.all([
      context.topology.routersOn(from, context),
      context.topology.routersOn(to, context),
    ]);
    if (!here.some((router) => there.includes(router))) apart.push(to);
  }
  return apart;
}

/** The project sees every router only on a subnet of its own. */
async function isIsolated(context: ReconcileContext, subnet: Subnet): Promise<boolean> {
  const routers = await context.topology.routersOn(subnet, context);
  return routers.length === 0 && subnet.project_id === context.client.project.id;
}

/** Those of `others` that `from` is certain not to reach. */
export async function cutOffFrom(
  context: ReconcileContext,
  from: Subnet,
  others: readonly Subnet[],
): Promise<Subnet[]> {
  const cutOff: Subnet[] = [];
  for (const to of await apartFrom(context, from, others)) {
    if (
      cidrsOverlap(from.cidr, to.cidr) ||
      (await isIsolated(context, from)) ||
      (await isIsolated(context, to))
    )
      cutOff.push(to);
  }
  return cutOff;
}

/** A route may exist that the project cannot see, so only a certain fault stops a creation. An update only warns. */
export async function checkReach(
  context: ReconcileContext,
  from: Subnet,
  nodeSubnets: readonly Subnet[],
  creating: boolean,
): Promise<void> {
  for (const to of await apartFrom(context, from, nodeSubnets)) {
    const overlap = cidrsOverlap(from.cidr, to.cidr);
    const sure = overlap || (await isIsolated(context, from));
    const why = overlap ? 'their ranges overlap' : 'no router that the project sees joins them';
    const problem = `Subnet ${describeAll([from])} ${sure ? 'cannot' : 'may not'} reach the nodes' subnet ${describeAll([to])}: ${why}.`;
    const hint =
      "Join them by a router, or set subnet-id or member-subnet-id to the nodes' subnet.";
    if (sure && creating) throw balancerError('openstack-lb-subnet', problem, hint);
    context.warn({ reason: 'NodesUnreachable', message: `${problem} ${hint}` });
  }
}
