import { NetloomError } from '@netloom/core/cloud';
import * as z from 'zod';
import { explained, isRefusal, NEUTRON, type ClientCall } from '../client/index.js';
import { canonical, untilUncontested } from '../network/index.js';

/** Neutron's default. No API shows the real value. */
export const MAX_ROUTES = 30;

const routeSchema = z.object({ destination: z.string(), nexthop: z.string() });
const replySchema = z.object({
  router: z.object({
    name: z.string().nullish(),
    routes: z.array(routeSchema).default([]),
    revision_number: z.number().optional(),
    external_gateway_info: z
      .object({ external_fixed_ips: z.array(z.object({ subnet_id: z.string() })).default([]) })
      .nullish(),
  }),
});

export type Route = z.infer<typeof routeSchema>;
export type Router = z.infer<typeof replySchema>['router'];

export function keyOf({ destination, nexthop }: Route): string {
  return `${canonical(destination)} via ${canonical(nexthop)}`;
}

export async function readRouter(call: ClientCall, id: string): Promise<Router> {
  const reply = await call.client.service(NEUTRON).find({
    operation: 'router_get',
    path: ['routers', id],
    reply: replySchema,
    signal: call.signal,
  });
  if (reply) return reply.router;
  throw new NetloomError(
    'openstack-no-router',
    `Project ${call.client.project.name} has no router ${JSON.stringify(id)}.`,
    { hint: 'Check router-id under [Route], and the project and region under [Global].' },
  );
}

/** Changes these routes in one write, and no others, whoever else is writing. */
export type RouteWriter = (verb: 'add' | 'remove', routes: readonly Route[]) => Promise<void>;

function about(
  call: ClientCall,
  id: string,
  ...[verb, routes]: Parameters<RouteWriter>
): ClientCall {
  const listed =
    routes.length > 5 ? `${routes.length} routes` : `the route to ${routes.map(keyOf).join(', ')}`;
  const removes = verb === 'remove';
  return explained(call, {
    what: `${verb} ${listed} ${removes ? 'from' : 'on'} router ${id}`,
    why: removes
      ? 'no node has that pod range at that address'
      : "the router lacks a route to a node's pods",
    podCIDRs: routes.map(({ destination }) => canonical(destination)),
    deletes: removes,
  });
}

export function atomicWriter(call: ClientCall, id: string): RouteWriter {
  return async (verb, routes) => {
    const { client, signal, onWrite } = about(call, id, verb, routes);
    await client.service(NEUTRON).write({
      operation: `router_routes_${verb}`,
      method: 'PUT',
      path: ['routers', id, `${verb}_extraroutes`],
      body: { router: { routes } },
      reply: replySchema,
      signal,
      onWrite,
    });
  };
}

export function wholeListWriter(call: ClientCall, id: string): RouteWriter {
  // What a dry run left on the router must not show up again in its next write.
  const leftBehind = new Set<string>();
  return (verb, routes) =>
    untilUncontested(call, async () => {
      const router = await readRouter(call, id);
      const keys = new Set([...leftBehind, ...routes.map(keyOf)]);
      const others = router.routes.filter((route) => !keys.has(keyOf(route)));
      const written = await call.client.service(NEUTRON).write({
        operation: 'router_update',
        method: 'PUT',
        path: ['routers', id],
        body: { router: { routes: verb === 'add' ? [...others, ...routes] : others } },
        ifRevision: router.revision_number,
        reply: replySchema,
        signal: call.signal,
        onWrite: about(call, id, verb, routes).onWrite,
      });
      if (!written && verb === 'remove') keys.forEach((key) => leftBehind.add(key));
    });
}

/** Neutron's `max_routes`, which it reveals only in this refusal. */
export function limitIn(error: unknown): number | undefined {
  if (!isRefusal(error, 400) || error.fault.type !== 'RoutesExhausted') return undefined;
  const [, limit] = /(\d+)\D*$/.exec(error.fault.message) ?? [];
  return limit === undefined ? undefined : Number(limit);
}
