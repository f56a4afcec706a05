import type { CloudCall } from '@netloom/core/cloud';
import * as z from 'zod';
import type { Service } from '../../../client/index.js';
import { canonical, neutronResource, type NeutronResource } from '../../../network/index.js';

const text = z
  .string()
  .nullish()
  .transform((value) => value ?? '');

const poolSchema = z.object({
  id: z.string(),
  admin_state_up: z.boolean().nullish(),
  name: text,
  description: text,
  status: z.string(),
  provider: text,
  subnet_id: z.string(),
  protocol: z.string(),
  lb_method: z.string(),
  vip_id: text,
  health_monitors: z.array(z.string()),
});

const vipSchema = z.object({
  id: z.string(),
  admin_state_up: z.boolean().nullish(),
  name: text,
  description: text,
  status: z.string(),
  subnet_id: text,
  port_id: text,
  address: text.transform(canonical),
  protocol: z.string(),
  protocol_port: z.number(),
  connection_limit: z.number().nullish(),
  session_persistence: z.looseObject({ type: z.string() }).nullish(),
});

const memberSchema = z.object({
  id: z.string(),
  admin_state_up: z.boolean().nullish(),
  status: z.string(),
  pool_id: z.string(),
  address: z.string().transform(canonical),
  protocol_port: z.number(),
});

const monitorSchema = z.object({
  id: z.string(),
  admin_state_up: z.boolean().nullish(),
  type: z.string(),
  delay: z.number(),
  timeout: z.number(),
  max_retries: z.number(),
  pools: z.array(z.object({ pool_id: z.string() })),
});

export type V1Monitor = z.infer<typeof monitorSchema>;
export type V1Pool = z.infer<typeof poolSchema>;
export type V1Vip = z.infer<typeof vipSchema>;

export interface V1Resources {
  readonly pools: NeutronResource<V1Pool>;
  readonly vips: NeutronResource<V1Vip>;
  readonly members: NeutronResource<z.infer<typeof memberSchema>>;
  readonly monitors: NeutronResource<z.infer<typeof monitorSchema>>;
  link(poolId: string, monitorId: string, call: CloudCall): Promise<unknown>;
  unlink(poolId: string, monitorId: string, call: CloudCall): Promise<unknown>;
}

export function v1Resources(neutron: Service): V1Resources {
  const lb = underLb(neutron);
  const links = (poolId: string): string[] => ['lb', 'pools', poolId, 'health_monitors'];
  return {
    pools: neutronResource(lb, 'pool', poolSchema),
    vips: neutronResource(lb, 'vip', vipSchema),
    members: neutronResource(lb, 'member', memberSchema),
    monitors: neutronResource(lb, 'health_monitor', monitorSchema),
    link: (poolId, id, { signal, onWrite }) =>
      neutron.write({
        operation: 'health_monitor_link',
        method: 'POST',
        path: links(poolId),
        body: { health_monitor: { id } },
        reply: z.unknown(),
        signal,
        onWrite,
      }),
    unlink: (poolId, id, { signal, onWrite }) =>
      neutron.write({
        operation: 'health_monitor_unlink',
        method: 'DELETE',
        path: [...links(poolId), id],
        reply: z.unknown(),
        signal,
        onWrite,
      }),
  };
}

/** This API's collections are below `lb`, and keep their underscores. */
function underLb(neutron: Service): Service {
  const moved = <Request extends { path: readonly string[] }>(request: Request): Request => {
    const [collection = '', ...rest] = request.path;
    return { ...request, path: ['lb', collection.replaceAll('-', '_'), ...rest] };
  };
  return {
    ...neutron,
    list: (request) => neutron.list(moved(request)),
    pages: (request) => neutron.pages(moved(request)),
    find: (request) => neutron.find(moved(request)),
    write: (request) => neutron.write(moved(request)),
  };
}
