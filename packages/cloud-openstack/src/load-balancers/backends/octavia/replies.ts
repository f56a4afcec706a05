// The replies of the LBaaS v2 API, as the model has them.
import * as z from 'zod';
import { ApiError } from '../../../client/index.js';
import { canonical } from '../../../network/index.js';
import type { Found, FoundBalancer } from '../../model/index.js';

const optional = <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> =>
  schema.nullish().transform((value) => value ?? undefined);
const text = optional(z.string()).transform((value) => value ?? '');
const texts = optional(z.array(z.string())).transform((value) => value ?? []);
const number = optional(z.number());
const references = optional(z.array(z.object({ id: z.string() }))).transform((all = []) =>
  all.map(({ id }) => id),
);
const common = {
  id: z.string(),
  name: text,
  provisioning_status: text,
  operating_status: optional(z.string()),
  admin_state_up: optional(z.boolean()),
};

const STATES: Readonly<Record<string, FoundBalancer['state']>> = {
  ACTIVE: 'ready',
  ERROR: 'failed',
};

/** Undefined for one that is deleted, which old versions go on showing. */
export const balancerSchema = z
  .object({
    ...common,
    description: text,
    created_at: optional(z.string()),
    tags: texts,
    provider: optional(z.string()),
    vip_subnet_id: text,
    vip_port_id: text,
    vip_address: text,
  })
  .transform(({ id, name, description, tags, provider, ...raw }): FoundBalancer | undefined => {
    if (raw.provisioning_status === 'DELETED') return undefined;
    const vip = {
      subnetId: raw.vip_subnet_id,
      portId: raw.vip_port_id,
      address: canonical(raw.vip_address),
    };
    const state = STATES[raw.provisioning_status] ?? 'busy';
    const disabled = raw.admin_state_up === false;
    const shown = {
      status: raw.provisioning_status,
      health: raw.operating_status,
      createdAt: raw.created_at,
    };
    return { id, name, description, tags, provider, vip, state, disabled, ...shown };
  });

function partOf(raw: z.infer<z.ZodObject<typeof common>>): Found & { readonly name: string } {
  return {
    id: raw.id,
    name: raw.name,
    failed: raw.provisioning_status === 'ERROR',
    health: raw.operating_status,
    disabled: raw.admin_state_up === false,
  };
}

export const listenerSchema = z
  .object({
    ...common,
    protocol: z.string(),
    protocol_port: z.number(),
    loadbalancers: references,
    default_pool_id: text,
    tags: texts,
    connection_limit: number,
    allowed_cidrs: texts,
    insert_headers: optional(z.record(z.string(), z.unknown())),
    default_tls_container_ref: optional(z.string()),
    timeout_client_data: number,
    timeout_member_data: number,
    timeout_member_connect: number,
    timeout_tcp_inspect: number,
  })
  .transform((raw) => ({
    ...partOf(raw),
    balancerIds: raw.loadbalancers,
    poolId: raw.default_pool_id,
    protocol: raw.protocol,
    port: raw.protocol_port,
    tags: raw.tags,
    connectionLimit: raw.connection_limit ?? -1,
    allowedCidrs: raw.allowed_cidrs.map(canonical),
    forwardedFor: String(raw.insert_headers?.['X-Forwarded-For']).toLowerCase() === 'true',
    tlsRef: raw.default_tls_container_ref,
    timeouts: {
      clientData: raw.timeout_client_data ?? 0,
      memberData: raw.timeout_member_data ?? 0,
      memberConnect: raw.timeout_member_connect ?? 0,
      tcpInspect: raw.timeout_tcp_inspect ?? 0,
    },
  }));

export const poolSchema = z
  .object({
    ...common,
    protocol: z.string(),
    lb_algorithm: z.string(),
    session_persistence: optional(z.object({ type: z.string() })),
    healthmonitor_id: text,
  })
  .transform((raw) => ({
    ...partOf(raw),
    monitorId: raw.healthmonitor_id,
    protocol: raw.protocol,
    method: raw.lb_algorithm,
    sticky: raw.session_persistence?.type === 'SOURCE_IP',
  }));

export const memberSchema = z
  .object({
    ...common,
    address: z.string(),
    protocol_port: z.number(),
    monitor_port: number,
    weight: number,
    subnet_id: optional(z.string()),
  })
  .transform((raw) => ({
    // With the spread first, V8 would give each of thousands of members a hidden class of its own.
    address: canonical(raw.address),
    ...partOf(raw),
    disabled: raw.admin_state_up === false || raw.weight === 0,
    port: raw.protocol_port,
    monitorPort: raw.monitor_port,
    subnetId: raw.subnet_id,
  }));

export const monitorSchema = z
  .object({
    ...common,
    type: z.string(),
    delay: z.number(),
    timeout: z.number(),
    max_retries: z.number(),
    max_retries_down: number,
  })
  .transform((raw) => ({
    ...partOf(raw),
    type: raw.type,
    delay: raw.delay,
    timeout: raw.timeout,
    maxRetries: raw.max_retries,
    maxRetriesDown: raw.max_retries_down,
  }));

/** For `catch`, on a read that Netloom can do without. It has a policy of its own, and a gateway may not pass it on. */
export function ifWithheld(error: unknown): undefined {
  if (!(error instanceof ApiError) || ![403, 404, 405].includes(error.status ?? 0)) throw error;
}

/** The one object in the reply to a POST. */
export const createdSchema = z
  .record(z.string(), z.object({ id: z.string() }))
  .transform((reply) => Object.values(reply)[0]?.id)
  .pipe(z.string());
