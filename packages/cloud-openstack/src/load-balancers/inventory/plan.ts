// What a cleanup does with each resource. The same rules decide the plan, and each step just before it is taken.
import type { CleanupStep, ClusterUsage, InventoryItem } from '@netloom/core/cloud';
import { addressMark, holdMark, inTreeName, isExternalName, isInTreeName } from '../model/index.js';
import { keptAddressMark, parseExternalName, pathOf, readAddressMark } from '../model/index.js';
import type {
  FoundBalancer,
  FoundListener,
  Mark,
  Operation,
  ServiceIdentity,
} from '../model/index.js';
import { addressItem, balancerItem, groupItem, holdersAmong } from './snapshot.js';
import { looseRules, marksOn, portItem } from './snapshot.js';
import type { Address, Evidence, Group, Holders, ProjectPort } from './snapshot.js';

/** Whose resources may go. With no usage, the whole cluster is gone. */
export interface Gone {
  readonly clusterUid: string;
  readonly usage?: ClusterUsage;
}

export interface PlannedStep extends CleanupStep {
  readonly operations?: readonly Operation[];
  /** In place of operations, since its last tags are read between two of them. */
  readonly balancer?: FoundBalancer;
}

export const isGone = ({ clusterUid, usage }: Gone, service: InventoryItem['service']): boolean =>
  service?.clusterUid === clusterUid && !usage?.services.has(pathOf(service));

/** Addresses go first, while their load balancer still shows whether they are shared or to be kept. */
export function planSteps(snapshot: Evidence, gone: Gone): PlannedStep[] {
  const balancers = snapshot.balancers.flatMap((one) => planBalancer(one, snapshot, gone) ?? []);
  const deletions = balancers.filter(({ action }) => action === 'delete');
  const keepers = snapshot.balancers.flatMap(keepersOn).filter((one) => isGone(gone, one));
  const rest: Surroundings = {
    ports: snapshot.ports,
    holders: holdersAmong(snapshot.balancers),
    deleted: new Set(deletions.map(({ item }) => item.id)),
    keepers: new Set(keepers.map(pathOf)),
    gone,
  };
  return [
    ...snapshot.addresses.flatMap((ip) => planAddress(ip, rest) ?? []),
    ...balancers,
    ...snapshot.ports.flatMap((port) => planPort(port, rest) ?? []),
    ...snapshot.groups.flatMap((group) => planGroup(group, rest)),
  ];
}

interface Surroundings {
  readonly ports: readonly ProjectPort[];
  readonly holders: Holders;
  /** The IDs of the load balancers that go. */
  readonly deleted: ReadonlySet<string>;
  /** The Services that are gone, and had `keep-floatingip`. */
  readonly keepers: ReadonlySet<string>;
  readonly gone: Gone;
}

const keep = (item: InventoryItem, note: string): PlannedStep => ({ action: 'keep', item, note });

function planBalancer(
  balancer: FoundBalancer,
  { addresses, listeners }: Evidence,
  gone: Gone,
): PlannedStep | undefined {
  const marks = marksOn(balancer);
  const leaving = marks.filter((mark) => isGone(gone, mark));
  const [first] = leaving;
  if (!first) return undefined;
  const item = balancerItem(balancer, first);
  const ip = addresses.find(({ port_id }) => port_id === balancer.vip.portId);
  const stays = (note: string): PlannedStep => ({ action: 'unmark', item, balancer, note });
  const parts = `Only the listeners of ${leaving.map(pathOf).join(' and ')} are deleted.`;

  if (marks.some(({ clusterUid }) => clusterUid !== gone.clusterUid) || hasNewerMark(balancer))
    return keep(item, 'It also has the mark of another cluster, or of a newer Netloom.');
  const namesakes = balancer.tags.filter((tag) => isTagOf(leaving, tag));
  if (namesakes.length > new Set(leaving.map(pathOf)).size)
    return keep(item, `Its tags name more than one cluster: ${namesakes.join(', ')}.`);
  const guests = balancer.tags.filter((tag) => isExternalName(tag) && !isTagOf(leaving, tag));
  const others = [
    ...marks.filter((mark) => !leaving.includes(mark)).map(pathOf),
    ...guests.map((tag) => parseExternalName(tag)?.path ?? tag),
  ];
  if (others.length > 0)
    return stays(`It is shared with ${[...new Set(others)].join(', ')}. ${parts}`);
  if (!isExternalName(balancer.name) && !isInTreeName(balancer.name))
    return stays(`Someone made it by hand. ${parts}`);
  if (!listeners.get(balancer.id)?.every((one) => isListenerOf(leaving, balancer, one)))
    return stays(`It has listeners of someone else's. ${parts}`);
  // A guest that came while the controller was down has left no mark yet.
  const names = [balancer.id, balancer.vip.address, ip?.floating_ip_address ?? ''];
  if (names.some((name) => gone.usage?.references.has(name)))
    return keep(item, 'Another Service names it, or its address.');
  const note =
    ip && !readAddressMark(ip.description ?? '')
      ? `Floating IP ${ip.floating_ip_address} has no mark, and stays.`
      : undefined;
  return { action: 'delete', item, balancer, note };
}

const hasNewerMark = ({ tags }: FoundBalancer): boolean =>
  tags.some((tag) => /^netloom\.dev\/v(?!1:)/.test(tag));

/** Upstream's tag for one of these Services. It is cut to 255 bytes, and may have any cluster name. */
export function isTagOf(marks: readonly Mark[], tag: string): boolean {
  return marks.some((mark) => parseExternalName(tag)?.path === pathOf(mark));
}

/** As upstream has it, the owner also has the listeners that bear no tag at all. */
export function isListenerOf(
  marks: readonly Mark[],
  { name }: FoundBalancer,
  { tags = [] }: FoundListener,
): boolean {
  if (tags.length > 0) return tags.some((tag) => isTagOf(marks, tag));
  return isTagOf(marks, name) || marks.some((mark) => inTreeName(identityOf(mark)) === name);
}

/** The Services of this load balancer that have had `keep-floatingip`. */
export const keepersOn = (balancer: FoundBalancer): Mark[] =>
  marksOn(balancer).filter((mark) => balancer.tags.includes(holdMark(mark, 'keep')));

function planAddress(
  ip: Address,
  { holders, deleted, keepers, gone }: Surroundings,
): PlannedStep | undefined {
  const [item, mark] = [addressItem(ip), readAddressMark(ip.description ?? '')];
  if (!item || !mark || !isGone(gone, mark)) return undefined;
  const [holder] = (ip.port_id && holders.get(ip.port_id)) || [];
  const change = { ipId: ip.id, from: ip.port_id ?? null, mark: ip.description ?? '' };
  const relabel = (description: string, note: string): PlannedStep => ({
    action: 'unmark',
    item,
    note,
    operations: [{ kind: 'mark-floating-ip', ...change, description }],
  });
  const isKept =
    keepers.has(pathOf(mark)) || (holder && keepersOn(holder).some((one) => isGone(gone, one)));
  if (isKept)
    return relabel(
      keptAddressMark(mark),
      'Its Service had keep-floatingip, so it stays allocated.',
    );
  if (ip.port_id && !deleted.has(holder?.id ?? '')) {
    const heir =
      holder &&
      marksOn(holder).find((one) => one.clusterUid === gone.clusterUid && !isGone(gone, one));
    return heir
      ? relabel(
          addressMark(identityOf(heir, mark.clusterName)),
          `It passes to ${pathOf(heir)}, which shares it.`,
        )
      : keep(item, `It is in use on port ${ip.port_id}.`);
  }
  if (gone.usage?.references.has(ip.floating_ip_address))
    return keep(item, 'Another Service names it.');
  // Release 1.0.0 wrote no tag for keep-floatingip, and the tag goes if someone deletes the load balancer.
  const note = 'The address is given up for good. To keep it, first change its description.';
  return { action: 'delete', item, note, operations: [{ kind: 'delete-floating-ip', ...change }] };
}

export function identityOf({ clusterUid, ...service }: Mark, clusterName = ''): ServiceIdentity {
  return { ...service, cluster: { uid: clusterUid, name: clusterName } };
}

function planPort(
  port: ProjectPort,
  { holders, deleted, gone }: Surroundings,
): PlannedStep | undefined {
  const item = portItem(port, holders);
  if (!item || !isGone(gone, item.service)) return undefined;
  const holder = holders.get(port.id)?.find(({ id }) => !deleted.has(id));
  if (holder) return keep(item, `Load balancer ${holder.id} has it.`);
  if (!holders.has(port.id) && port.device_id)
    return keep(item, `It is in use by ${port.device_id}.`);
  if (gone.usage?.references.has(port.id)) return keep(item, 'Another Service names it.');
  return { action: 'delete', item, operations: [{ kind: 'delete-port', portId: port.id }] };
}

function planGroup(group: Group, { ports, gone }: Surroundings): PlannedStep[] {
  const item = groupItem(group);
  if (!item || !isGone(gone, item.service)) {
    return looseRules(group)
      .filter((one) => isGone(gone, one.item.service))
      .map((one) => ({
        action: 'delete',
        item: one.item,
        operations: [{ kind: 'delete-rule', ruleId: one.rule.id }],
      }));
  }
  const groupId = group.id;
  const members = ports.filter(({ security_groups }) => security_groups?.includes(groupId));
  const operations: Operation[] = [
    ...members.map(({ id }) => ({ kind: 'leave-group', groupId, portId: id }) as const),
    { kind: 'delete-group', groupId },
  ];
  const note =
    members.length > 0
      ? `It is first removed from the ports that use it (${members.length}).`
      : undefined;
  return [{ action: 'delete', item, operations, note }];
}
