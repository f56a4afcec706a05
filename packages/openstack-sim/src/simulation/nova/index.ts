// Servers change state at once here, where the real Nova takes seconds.
import { find } from '../neutron/collection.js';
import { networks } from '../neutron/networks.js';
import { ports } from '../neutron/ports.js';
import { attachmentRoutes } from './attachments.js';
import { createServer, deleteServer, showServers, type Nic } from './servers.js';
import {
  NO_CONTENT,
  ok,
  open,
  pageLink,
  ApiError,
  route,
  type Call,
  type Route,
  type Service,
} from '../service.js';
import { isAdmin, ZONES, type StoredServer } from '../store.js';

interface BootRequest {
  name: string;
  flavorRef: string;
  availability_zone?: string;
  metadata?: Record<string, string>;
  networks: { uuid?: string; port?: string; fixed_ip?: string }[];
}

const FAULTS = {
  400: 'badRequest',
  404: 'itemNotFound',
  406: 'computeFault',
  409: 'conflictingRequest',
};

const ACTIONS: Record<string, { from: string; to: string }> = {
  'os-stop': { from: 'ACTIVE', to: 'SHUTOFF' },
  'os-start': { from: 'SHUTOFF', to: 'ACTIVE' },
};

const novaError = (code: keyof typeof FAULTS, message: string) =>
  new ApiError({ status: code, body: { [FAULTS[code]]: { code, message } } });

function microversion({ headers, store }: Call): number {
  const asked = String(headers['openstack-api-version'] ?? headers['x-openstack-nova-api-version']);
  const highest = store.settings.novaMicroversion;
  const minor = asked.endsWith('latest') ? highest : Number(/2\.(\d+)$/.exec(asked)?.[1] ?? 1);
  if (minor <= highest) return minor;
  throw novaError(
    406,
    `Version 2.${minor} is not supported by the API. Minimum is 2.1 and maximum is 2.${highest}.`,
  );
}

/** Makes a route's replies, errors included, state their microversion. */
const versioned = (inner: Route): Route => ({
  ...inner,
  handle(call) {
    const version = `2.${microversion(call)}`;
    const headers = {
      'openstack-api-version': `compute ${version}`,
      'x-openstack-nova-api-version': version,
    };
    try {
      return { ...inner.handle(call), headers };
    } catch (error) {
      throw error instanceof ApiError ? new ApiError({ ...error.reply, headers }) : error;
    }
  },
});

const owns = ({ caller }: Call, server: StoredServer) =>
  server.tenant_id === caller.projectId || isAdmin(caller);

/** Another project's server is as missing as a deleted one. */
export function findServer(call: Call): StoredServer {
  const [id] = call.params;
  const server = call.store.servers.get(id!);
  if (server && owns(call, server)) return server;
  throw novaError(404, `Instance ${id} could not be found.`);
}

function namePattern(source: string): RegExp {
  try {
    return new RegExp(source.replaceAll('|', '\\|'), 'i');
  } catch {
    throw novaError(400, `Invalid input for query parameters name. '${source}' is not a 'regex'`);
  }
}

/** Newest first. Filters that Nova does not know, or keeps for administrators, are ignored. */
function listServers({ store, caller, url }: Call, show: (page: StoredServer[]) => object[]) {
  const query = url.searchParams;
  const name = namePattern(query.get('name') ?? '');
  const statuses = query.getAll('status').map((status) => status.toUpperCase());
  const marker = query.get('marker');
  const all = store.servers.all().reverse();
  const start = marker ? all.findIndex(({ id }) => id === marker) + 1 : 0;
  if (marker && start === 0) throw novaError(400, `marker [${marker}] not found`);
  const limit = Math.min(Number(query.get('limit')) || Infinity, store.settings.novaPageSize);
  const page = all
    .slice(start)
    .filter((server) => server.tenant_id === caller.projectId && name.test(server.name))
    .filter((server) => statuses.length === 0 || statuses.includes(server.status))
    .slice(0, limit);
  const links = page.length === limit && [pageLink(url, 'next', { marker: page.at(-1)!.id })];
  return ok({ servers: show(page), ...(links && { servers_links: links }) });
}

/** Holds only a server's creation and deletion. */
function history(call: Call) {
  const deleted = microversion(call) >= 21 && call.store.deletedServers.get(call.params[0]!);
  const isDeleted = deleted && owns(call, deleted);
  if (!isDeleted) findServer(call);
  const actions = isDeleted ? ['delete', 'create'] : ['create'];
  return ok({ instanceActions: actions.map((action) => ({ action })) });
}

function boot(call: Call<{ server: BootRequest }>) {
  const {
    name,
    flavorRef,
    availability_zone = ZONES[0],
    metadata = {},
    networks: requested,
  } = call.body.server;
  const flavor = call.store.flavors.get(flavorRef);
  if (!flavor) throw novaError(400, `Flavor ${flavorRef} could not be found.`);
  const nics = requested.map(({ uuid, port, fixed_ip }): Nic =>
    port
      ? { port: find(ports, call, port) }
      : { network: find(networks, call, uuid), addresses: fixed_ip ? [fixed_ip] : undefined },
  );
  const fields = { name, metadata, flavor: { ...flavor }, tenant_id: call.caller.projectId };
  const { id } = createServer(
    call.store,
    { ...fields, 'OS-EXT-AZ:availability_zone': availability_zone },
    nics,
  );
  return ok({ server: { id } }, 202);
}

const version = ({ store, url }: Call) => ({
  id: 'v2.1',
  status: 'CURRENT',
  version: `2.${store.settings.novaMicroversion}`,
  min_version: '2.1',
  links: [{ rel: 'self', href: `${url.origin}/v2.1/` }],
});

const routes: Route[] = [
  route('GET /v2.1/servers', (call) =>
    listServers(call, (page) => page.map(({ id, name }) => ({ id, name }))),
  ),
  route('GET /v2.1/servers/detail', (call) =>
    listServers(call, (page) => showServers(call.store, page, microversion(call))),
  ),
  route('GET /v2.1/servers/:id', (call) =>
    ok({ server: showServers(call.store, [findServer(call)], microversion(call))[0] }),
  ),
  route('GET /v2.1/servers/:id/os-instance-actions', history),
  ...attachmentRoutes(findServer),
  route('POST /v2.1/servers', boot),
  route('DELETE /v2.1/servers/:id', (call) => {
    deleteServer(call.store, findServer(call));
    return NO_CONTENT;
  }),
  route<object>('POST /v2.1/servers/:id/action', (call) => {
    const server = findServer(call);
    const [name = ''] = Object.keys(call.body);
    const action = ACTIONS[name];
    if (!action) throw novaError(400, `There is no such action: ${name}`);
    if (server.status !== action.from) {
      throw novaError(409, `Cannot '${name}' instance ${server.id} while it is ${server.status}`);
    }
    server.status = action.to;
    return { status: 202 };
  }),
  route('GET /v2.1/flavors/:id', ({ store, params: [id] }) => {
    if (!store.flavors.has(id!)) throw novaError(404, `Flavor ${id} could not be found.`);
    return ok({ flavor: store.flavors.get(id!) });
  }),
  route('GET /v2.1/os-availability-zone', () =>
    ok({
      availabilityZoneInfo: ZONES.map((zoneName) => ({ zoneName, zoneState: { available: true } })),
    }),
  ),
  route('GET /v2.1/limits', ({ store, caller }) => {
    const totalInstancesUsed = store.servers.all((s) => s.tenant_id === caller.projectId).length;
    return ok({ limits: { rate: [], absolute: { maxTotalInstances: -1, totalInstancesUsed } } });
  }),
];

export const nova: Service = {
  name: 'nova',
  type: 'compute',
  path: () => '/v2.1',
  unknownPath: ok(
    { code: '404 Not Found', title: 'Not Found', message: 'The resource could not be found.' },
    404,
  ),
  routes: [
    open(route('GET /', (call) => ok({ versions: [version(call)] }))),
    open(route('GET /v2.1', (call) => ok({ version: version(call) }))),
    ...routes.map(versioned),
  ],
};
