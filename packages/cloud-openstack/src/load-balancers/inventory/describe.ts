import type { BalancerDescription, BalancerNode, BalancerPart } from '@netloom/core/cloud';
import { groupsOf, rulesOf } from '../../network/index.js';
import { ADDRESS, BALANCER, GROUP, RULE } from '../lost-creates/intents.js';
import { parseExternalName, pathOf, serviceMark } from '../model/index.js';
import type {
  Found,
  FoundBalancer,
  FoundListener,
  FoundPool,
  ReconcileContext,
} from '../model/index.js';
import { locate } from '../ownership/locate.js';
import { isOwnListener, ownershipOf } from '../ownership/ownership.js';
import { describeRule } from '../reconcile/wording.js';
import { noGroups } from '../security-groups/desired.js';
import { ifRefused } from '../../client/index.js';
import { settingsOf } from './settings.js';
import { addressesOf, describeAddress } from './snapshot.js';

export async function describe(
  context: ReconcileContext,
  nodes: readonly BalancerNode[],
): Promise<BalancerDescription> {
  const { service, config, backend, client } = context;
  const [{ balancer }, groups] = await Promise.all([locate(context, nodes), groupsFor(context)]);
  const settings = settingsOf(service, config);
  if (!balancer) return { parts: groups, settings, problems: [] };

  const ownership = ownershipOf(balancer, service);
  const { portId } = balancer.vip;
  const [all, [ip]] = await Promise.all([
    backend.listeners(balancer.id, context),
    portId ? addressesOf(client).having('port_id', portId, context) : [],
  ]);
  const listeners = all
    .filter((one) => isOwnListener(one, ownership))
    .sort((a, b) => a.port - b.port);
  const sharers = ownership.neighbours.map(pathOf).join(', ');
  const detail = [
    `VIP ${balancer.vip.address}`,
    balancer.provider,
    sharers && `shared with ${sharers}`,
  ];
  const main: BalancerPart = {
    kind: BALANCER,
    id: balancer.id,
    detail: detail.filter(Boolean).join(', '),
    state: [balancer.status, balancer.disabled ? 'disabled' : balancer.health]
      .filter(Boolean)
      .join(', '),
    isFaulty: balancer.state === 'failed' || balancer.disabled,
    parts: listeners.map(listenerPart),
  };
  const address = ip && {
    kind: ADDRESS,
    id: ip.id,
    detail: describeAddress(ip),
    state: ip.status ?? undefined,
  };
  const ownTag = balancer.tags.filter(ownership.isOwnTag).map(parseExternalName).find(Boolean);
  return {
    clusterName: ownTag?.cluster,
    parts: [...(address ? [address] : []), main, ...groups],
    settings,
    problems: problemsOf(balancer, listeners),
  };
}

function partOf(kind: string, found: Found, detail: string, parts?: BalancerPart[]): BalancerPart {
  const state = found.failed ? 'ERROR' : found.disabled ? 'disabled' : found.health;
  return {
    kind,
    id: found.id,
    detail,
    state,
    isFaulty: state === 'ERROR' || found.disabled,
    parts,
  };
}

function listenerPart(listener: FoundListener): BalancerPart {
  const { protocol, port, allowedCidrs = [], pool } = listener;
  const sources = allowedCidrs.length > 0 ? `, from ${allowedCidrs.join(', ')}` : '';
  return partOf('listener', listener, `${protocol} ${port}${sources}`, pool && [poolPart(pool)]);
}

function poolPart(pool: FoundPool): BalancerPart {
  const { protocol, method, monitor, members } = pool;
  return partOf('pool', pool, `${protocol}, ${method}`, [
    ...(monitor
      ? [partOf('health monitor', monitor, `${monitor.type}, every ${monitor.delay} s`)]
      : []),
    ...members.map((one) =>
      partOf('member', one, `${one.name} ${one.address} port ${one.port}`.trim()),
    ),
  ]);
}

async function groupsFor(context: ReconcileContext): Promise<BalancerPart[]> {
  const { client, service } = context;
  const { names } = noGroups(service);
  // A 404 is from a Neutron without security groups.
  const [named = [], marked = []] = await Promise.all([
    groupsOf(client).list({ name: names }, context).catch(ifRefused(404)),
    rulesOf(client).having('description', serviceMark(service), context).catch(ifRefused(404)),
  ]);
  const own = named.filter(({ name }) => names.includes(name));
  const rules = [...marked, ...own.flatMap((group) => group.security_group_rules)];
  const groupIds = new Set([
    ...own.map(({ id }) => id),
    ...marked.map((rule) => rule.security_group_id),
  ]);
  return [...groupIds].map((id) => ({
    kind: GROUP,
    id,
    detail: own.some((group) => group.id === id) ? "the Service's own" : 'shared',
    parts: [...new Map(rules.map((rule) => [rule.id, rule])).values()]
      .filter((rule) => rule.security_group_id === id)
      .map((rule) => ({ kind: RULE, id: rule.id, detail: describeRule(rule) })),
  }));
}

function problemsOf(
  { id, state, status }: FoundBalancer,
  listeners: readonly FoundListener[],
): string[] {
  const isDown = ({ pool }: FoundListener): boolean =>
    pool !== undefined &&
    pool.members.length > 0 &&
    pool.members.every(({ health }) => health === 'ERROR');
  const busy = `Load balancer ${id} is ${status}, and takes no change until that ends. If it lasts more than a few minutes, only the cloud's operator can free it.`;
  return [
    ...(state === 'busy' ? [busy] : []),
    ...listeners
      .filter(isDown)
      .map(
        ({ protocol, port }) =>
          `Every member of port ${port}/${protocol} fails its health check. Check that the Service has ready pods, and that the nodes' security groups admit the load balancer's subnet to the node port.`,
      ),
  ];
}
