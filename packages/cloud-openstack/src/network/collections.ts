// Neutron's resources, each with the fields that are read of it.
import * as z from 'zod';
import { canonical } from './ip.js';
import { neutronCollection } from './resource.js';

const networkSchema = z.object({ id: z.string(), name: z.string() });
const subnetSchema = z.object({
  id: z.string(),
  name: z.string(),
  network_id: z.string(),
  project_id: z.string().optional(),
  cidr: z.string().transform(canonical),
  tags: z.array(z.string()).optional(),
});

export const portSummarySchema = z.object({
  id: z.string(),
  name: z.string().nullish(),
  description: z.string().nullish(),
  device_id: z.string(),
  device_owner: z.string(),
  fixed_ips: z.array(z.object({ subnet_id: z.string(), ip_address: z.string().optional() })),
});

const portGroupsSchema = z.object({
  id: z.string(),
  security_groups: z.array(z.string()),
  port_security_enabled: z.boolean().nullish(),
  revision_number: z.number().optional(),
});

export const floatingIpSchema = z.object({
  id: z.string(),
  floating_ip_address: z.string(),
  fixed_ip_address: z.string().nullish(),
  port_id: z.string().nullish(),
  description: z.string().nullish(),
  revision_number: z.number().optional(),
});

export const ruleSchema = z.object({
  id: z.string(),
  security_group_id: z.string(),
  direction: z.string(),
  ethertype: z.string(),
  protocol: z.string().nullish(),
  port_range_min: z.number().nullish(),
  port_range_max: z.number().nullish(),
  remote_ip_prefix: z.string().nullish(),
  remote_group_id: z.string().nullish(),
  description: z.string().nullish(),
});

export const groupSchema = z.object({
  id: z.string(),
  name: z.string(),
  description: z.string().nullish(),
  security_group_rules: z.array(ruleSchema),
});

export type Subnet = z.infer<typeof subnetSchema>;
export type PortSummary = z.infer<typeof portSummarySchema>;
export type PortGroups = z.infer<typeof portGroupsSchema>;
export type FloatingIp = z.infer<typeof floatingIpSchema>;
export type FoundRule = z.infer<typeof ruleSchema>;
export type Rule = Omit<FoundRule, 'id' | 'security_group_id' | 'description'>;
export type SecurityGroup = z.infer<typeof groupSchema>;

export const networksOf = neutronCollection('network', networkSchema);
export const subnetsOf = neutronCollection('subnet', subnetSchema);
export const portsOf = neutronCollection('port', portSummarySchema);
export const portGroupsOf = neutronCollection('port', portGroupsSchema);
export const floatingIpsOf = neutronCollection('floatingip', floatingIpSchema);
export const rulesOf = neutronCollection('security_group_rule', ruleSchema);
export const groupsOf = neutronCollection('security_group', groupSchema);

/** For messages. */
export const describeAll = (all: readonly { id: string; name: string; cidr?: string }[]): string =>
  all
    .map(({ id, name, cidr }) => `${id} (${[name, cidr].filter(Boolean).join(', ') || 'unnamed'})`)
    .join(', ');
