// The resources that can bear a Service's mark, with the fields that an inventory shows.
import type { InventoryItem } from '@netloom/core/cloud';
import * as z from 'zod';
import { neutronCollection, type FloatingIp, type FoundRule } from '../../network/index.js';
import {
  floatingIpSchema,
  groupSchema,
  portSummarySchema,
  ruleSchema,
} from '../../network/index.js';
import { ADDRESS, BALANCER, GROUP, PORT, RULE } from '../lost-creates/intents.js';
import { readAddressMark, readServiceMark } from '../model/index.js';
import type { FoundBalancer, FoundListener, Mark } from '../model/index.js';
import { describeRule } from '../reconcile/wording.js';

const shown = { status: z.string().nullish(), created_at: z.string().nullish() };
const addressSchema = floatingIpSchema.extend(shown);
const datedRuleSchema = ruleSchema.extend({ created_at: shown.created_at });
const datedGroupSchema = groupSchema.extend({
  created_at: shown.created_at,
  security_group_rules: z.array(datedRuleSchema),
});
const datedPortSchema = portSummarySchema.extend({
  ...shown,
  device_owner: z.string().nullish(),
  security_groups: z.array(z.string()).nullish(),
  allowed_address_pairs: z.array(z.object({ ip_address: z.string() })).nullish(),
});

export type Address = z.infer<typeof addressSchema>;
export type Group = z.infer<typeof datedGroupSchema>;
export type ProjectPort = z.infer<typeof datedPortSchema>;

export const addressesOf = neutronCollection('floatingip', addressSchema);
export const datedGroupsOf = neutronCollection('security_group', datedGroupSchema);
export const projectPortsOf = neutronCollection('port', datedPortSchema);

/** The whole project, or just what one decision rests on. */
export interface Snapshot {
  readonly balancers: readonly FoundBalancer[];
  readonly addresses: readonly Address[];
  readonly ports: readonly ProjectPort[];
  readonly groups: readonly Group[];
}

/** With the listeners of each load balancer that may go, by its ID. Without them, it stays. */
export interface Evidence extends Snapshot {
  readonly listeners: ReadonlyMap<string, readonly FoundListener[]>;
}

export const marksOn = ({ tags }: FoundBalancer): Mark[] =>
  tags.flatMap((tag) => readServiceMark(tag) ?? []);

/** The load balancers by their VIP's port. Two share one if a create arrived twice. */
export type Holders = ReadonlyMap<string, readonly FoundBalancer[]>;

export function holdersAmong(balancers: readonly FoundBalancer[]): Holders {
  const holders = new Map<string, FoundBalancer[]>();
  for (const one of balancers)
    holders.set(one.vip.portId, [...(holders.get(one.vip.portId) ?? []), one]);
  return holders;
}

export function balancerItem(balancer: FoundBalancer, service: Mark): InventoryItem {
  const { id, vip, status: state, createdAt } = balancer;
  const detail = `${vip.address}${marksOn(balancer).length > 1 ? ', shared' : ''}`;
  return { kind: BALANCER, id, detail, state, createdAt: inUtc(createdAt), service };
}

export function addressItem(ip: Address): InventoryItem | undefined {
  const mark = readAddressMark(ip.description ?? '');
  const { clusterUid = '', namespace = '', name = '' } = mark ?? {};
  return (
    mark && {
      ...itemOf(ADDRESS, ip, describeAddress(ip)),
      service: { clusterUid, namespace, name },
    }
  );
}

export const describeAddress = (ip: FloatingIp): string =>
  `${ip.floating_ip_address}${ip.port_id ? '' : ', detached'}`;

/** A load balancer that outlives its first Service takes its port along to those that stay. */
export function portItem(port: ProjectPort, holders: Holders): InventoryItem | undefined {
  const item = marked(PORT, port, port.fixed_ips.map(({ ip_address }) => ip_address).join(', '));
  const users = holders.get(port.id)?.flatMap(marksOn) ?? [];
  const service = users.find(({ uid }) => uid === item?.service?.uid) ?? users[0] ?? item?.service;
  return item && { ...item, service };
}

export const groupItem = (group: Group): InventoryItem | undefined =>
  marked(GROUP, group, `rules: ${group.security_group_rules.length}`);

/** A rule in its Service's own group goes with that group, and is no item of its own. */
export function looseRules(group: Group): { rule: FoundRule; item: InventoryItem }[] {
  return group.security_group_rules.flatMap((rule) => {
    const item = marked(RULE, rule, `${describeRule(rule)}, in group ${group.id}`);
    return item && rule.description !== group.description ? [{ rule, item }] : [];
  });
}

export function itemsIn({ balancers, addresses, ports, groups }: Snapshot): InventoryItem[] {
  const holders = holdersAmong(balancers);
  return [
    ...balancers.flatMap((one) => marksOn(one).map((mark) => balancerItem(one, mark))),
    ...addresses.map(addressItem),
    ...ports.map((port) => portItem(port, holders)),
    ...groups.map(groupItem),
    ...groups.flatMap(looseRules).map(({ item }) => item),
  ].filter((item) => item !== undefined);
}

type Row = { id: string; description?: string | null } & Partial<
  z.infer<z.ZodObject<typeof shown>>
>;

function marked(kind: string, row: Row, detail: string): InventoryItem | undefined {
  const service = readServiceMark(row.description ?? '');
  return service && { ...itemOf(kind, row, detail), service };
}

function itemOf(kind: string, { id, status, created_at }: Row, detail: string): InventoryItem {
  return { kind, id, detail, state: status ?? undefined, createdAt: inUtc(created_at) };
}

/** Octavia's times are in UTC, and do not say so. */
function inUtc(time: string | null | undefined): string | undefined {
  return time ? time.replace(/(?<=T[\d:.]+)$/, 'Z') : undefined;
}
