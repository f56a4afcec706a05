// The cloud as a preflight reads it. Everything after the reading is a pure function of this.
import type { NodeName, PreflightRequest, PreflightResult, RoutedNode } from '@netloom/core/cloud';
import * as z from 'zod';
import { canonical, type Port } from '../network/index.js';

export type Family = 4 | 6;

const routes = z.array(z.object({ destination: z.string(), nexthop: z.string() })).default([]);
const named = { id: z.string(), name: z.string().nullish() };

export const networkSchema = z.object({ ...named, mtu: z.number().nullish() });
export const subnetSchema = z.object({
  ...named,
  cidr: z.string().transform(canonical),
  host_routes: routes,
});
export const routerSchema = z.object({ ...named, routes });

const ruleSchema = z.object({
  direction: z.string(),
  ethertype: z.string(),
  protocol: z.union([z.string(), z.number()]).nullish(),
  port_range_min: z.number().nullish(),
  port_range_max: z.number().nullish(),
  remote_ip_prefix: z.string().nullish(),
  remote_group_id: z.string().nullish(),
  remote_address_group_id: z.string().nullish(),
});
export const groupSchema = z.object({
  ...named,
  project_id: z.string().optional(),
  stateful: z.boolean().nullish(),
  security_group_rules: z.array(ruleSchema),
});

const usage = z.object({ limit: z.number(), used: z.number(), reserved: z.number().default(0) });
export const quotaSchema = z
  .object({ security_group: usage, security_group_rule: usage, port: usage, floatingip: usage })
  .partial();

export type Subnet = z.infer<typeof subnetSchema>;
export type Rule = z.infer<typeof ruleSchema>;
export type Group = z.infer<typeof groupSchema>;
export type Quota = z.infer<typeof quotaSchema>;
export type Router = z.infer<typeof routerSchema> & { readonly subnetIds: readonly string[] };

/** Where a node meets the other nodes in one family: its first InternalIP, and the port that has it. */
export interface Link {
  readonly node: NodeName;
  readonly podCIDRs: readonly string[];
  readonly family: Family;
  readonly address: string;
  readonly subnetId: string;
  readonly port: Port;
  /** The Node lists no address of this family, but that port has one, which a daemon finds by itself. */
  readonly isUnlisted?: boolean;
}

/** A node whose server was found. Its addresses are those that it has, or will be given. */
export interface Member extends RoutedNode {
  readonly ports: readonly Port[];
  readonly links: readonly Link[];
}

/** Objects by ID. One that is not here is unknown, which is never the same as absent. */
export interface Listing<T> {
  readonly found: ReadonlyMap<string, T>;
  /** Why the read failed, if it did. */
  readonly problem?: string;
}

export interface Snapshot {
  readonly projectId: string;
  /** From `cloud.conf`. */
  readonly routerId?: string;
  readonly members: readonly Member[];
  /** Why each of the other nodes has no known port. */
  readonly lost: ReadonlyMap<NodeName, string>;
  readonly networks: Listing<z.infer<typeof networkSchema>>;
  readonly subnets: Listing<Subnet>;
  /** The configured router, and those on the nodes' subnets. */
  readonly routerIds: readonly string[];
  readonly routers: Listing<Router>;
  readonly groups: Listing<Group>;
  /** For each remote group of a rule, its ports' own addresses. */
  readonly groupMembers: Listing<readonly string[]>;
  /** And their allowed address pairs. */
  readonly groupPairs: ReadonlyMap<string, readonly string[]>;
  readonly addressGroups: Listing<readonly string[]>;
  /** Has neither member if Neutron does not show usage. */
  readonly quota: { readonly usage?: Quota; readonly problem?: string };
}

/** What a check finds, less the row that it goes in. */
export type Outcome = Omit<PreflightResult, 'kind' | 'name'>;

/** What each check is given. */
export interface Facts extends PreflightRequest {
  readonly cloud: Snapshot;
  /** Of the cluster file, or else of the Nodes. */
  readonly podRanges: readonly string[];
  readonly podFamilies: readonly Family[];
  /**
   * Who gives each node's pod range a route and an address pair: the controller that the file installs,
   * one that the CNI asks for and the file says nothing of, or nobody.
   */
  readonly routedBy: 'add-on' | 'another controller' | 'nobody';
}
