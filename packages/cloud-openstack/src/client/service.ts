import type { CloudCall, SkippedWrite } from '@netloom/core/cloud';
import type { JsonReply } from '@netloom/io/http';
import { onceEach, remembered } from '@netloom/io/memo';
import * as z from 'zod';
import { ApiError, ifAbsent, isRefusal } from './errors.js';
import type { Endpoint } from './identity/catalog.js';
import type { Login } from './identity/login.js';
import type { Session } from './identity/session.js';
import { badReply, checked, refusal } from './reply.js';
import type { Exchange, Send } from './retry.js';
import type { ServiceType } from './services.js';
import { buildUrl, type Path, type Query } from './url.js';
import { compareVersions, listedVersions, newestVersion, type ListedVersion } from './versions.js';
import { writeOf } from './writes.js';

interface ServiceRequest extends CloudCall {
  /** A fixed word for metrics, such as `server_list`. */
  readonly operation: string;
  readonly path: Path;
  readonly query?: Query;
  /** Such as `2.47`. A service that lacks it answers 406; `supports` tells beforehand. */
  readonly microversion?: string;
}

export interface Read<T> extends ServiceRequest {
  readonly reply: z.ZodType<T>;
}

export interface Listing<T> extends ServiceRequest {
  /** The reply's key, such as `servers`. */
  readonly collection: string;
  readonly item: z.ZodType<T>;
}

export interface Write<T> extends Read<T> {
  /** A POST is never sent again if it may have arrived: see `ApiError.mayHaveApplied`. */
  readonly method: 'POST' | 'PUT' | 'DELETE';
  readonly body?: unknown;
  /** Treats it as a POST, for a caller that must learn of a lost answer. */
  readonly once?: boolean;
  /** Neutron answers 412 if the resource has moved on from this revision. */
  readonly ifRevision?: number;
}

/** One service of the catalog. A failed request throws an `ApiError`. */
export interface Service {
  /** Undefined if the catalog lacks the service; then every request throws. */
  readonly url: string | undefined;
  read<T>(request: Read<T>): Promise<T>;
  /** Undefined only if the service itself says of this very object that it does not exist. */
  find<T>(request: Read<T>): Promise<T | undefined>;
  /** A service ignores a filter that it does not know, so check what comes back. */
  list<T>(request: Listing<T>): Promise<T[]>;
  pages<T>(request: Listing<T>): AsyncGenerator<T[]>;
  /** Undefined in a dry run, which sends nothing. */
  write<T>(request: Write<T>): Promise<T | undefined>;
  /** The newest version on offer. Undefined if the service does not say; it is then asked again. */
  version(call?: CloudCall): Promise<string | undefined>;
  /** Every version that the service lists at its root. Empty if it does not say. */
  versions(call?: CloudCall): Promise<readonly ListedVersion[]>;
  supports(version: string, call?: CloudCall): Promise<boolean>;
  /** Throws if the service itself forbids its root, which `version` takes for saying nothing. */
  checkRoot(call?: CloudCall): Promise<void>;
}

export interface ServiceContext {
  readonly session: Session;
  readonly send: Send;
  readonly dryRun: ((write: SkippedWrite) => void) | undefined;
  readonly endpoint: () => Endpoint | undefined;
  readonly missing: () => Error;
}

type Page = Readonly<Record<string, unknown>>;

const linksSchema = z.array(z.object({ rel: z.string(), href: z.string() })).nullish();
const pageSchemas = new WeakMap<z.ZodType, (collection: string) => z.ZodType<Page>>();

/** Zod compiles each new schema, which costs more than reading a page. */
function pageSchemaOf({ collection, item }: Listing<unknown>): z.ZodType<Page> {
  const schemaOf =
    pageSchemas.get(item) ??
    onceEach((key: string) => z.object({ [key]: z.array(item), [`${key}_links`]: linksSchema }));
  pageSchemas.set(item, schemaOf);
  return schemaOf(collection);
}

export function createService(type: ServiceType, context: ServiceContext): Service {
  const { session, send, dryRun } = context;

  function endpoint(): Endpoint {
    const found = context.endpoint();
    if (!found) throw context.missing();
    return found;
  }

  function prepare(request: ServiceRequest & Partial<Write<unknown>>): Exchange {
    const { operation, path, method = 'GET', body, signal, microversion, ifRevision } = request;
    const headers = {
      ...(microversion && { 'openstack-api-version': `${type.microversionName} ${microversion}` }),
      ...(ifRevision !== undefined && { 'if-match': `revision_number=${ifRevision}` }),
    };
    const url = buildUrl(endpoint().base, path, request.query);
    const repeatable = method !== 'POST' && !request.once;
    return { service: type.name, operation, method, url, path, headers, body, signal, repeatable };
  }

  async function perform(
    exchange: Exchange,
    accepts = (status: number) => status < 300,
  ): Promise<JsonReply> {
    const sendAs = ({ token }: Login): Promise<JsonReply> =>
      send({ ...exchange, headers: { ...exchange.headers, 'x-auth-token': token.reveal() } });
    let login = await session.current(exchange.signal);
    let reply = await sendAs(login);
    if (reply.status === 401) {
      login = await session.replace(login, exchange.signal);
      reply = await sendAs(login);
    }
    if (accepts(reply.status)) return reply;
    throw refusal(exchange, reply, type.readFault, [login.token.reveal()]);
  }

  async function read<T>(request: Read<T>): Promise<T> {
    const exchange = prepare(request);
    return checked(exchange, await perform(exchange), request.reply);
  }

  // A next link can drop the filters or name an internal host, so only its marker is taken.
  async function* pages<T>(request: Listing<T>): AsyncGenerator<T[]> {
    const { collection } = request;
    const linksKey = `${collection}_links`;
    const pageSchema = pageSchemaOf(request);
    const markers = new Set<string>();
    for (let query = request.query; ;) {
      const exchange = prepare({ ...request, query });
      const reply = await perform(exchange);
      const page = checked(exchange, reply, pageSchema);
      const items = page[collection] as T[];
      yield items;
      const next = (page[linksKey] as z.infer<typeof linksSchema>)?.find(
        ({ rel }) => rel === 'next',
      );
      if (!next) return;
      const marker = URL.parse(next.href, exchange.url.href)?.searchParams.get('marker');
      if (!marker || markers.has(marker)) {
        if (items.length === 0) return;
        throw badReply(exchange, reply, 'its link to the next page leads no further');
      }
      markers.add(marker);
      query = { ...request.query, marker };
    }
  }

  const discovery = (url: string, signal?: AbortSignal): Exchange => ({
    ...prepare({ operation: 'version_get', path: [], signal }),
    url: new URL(url),
  });

  async function discover(url: string): Promise<unknown> {
    return (await perform(discovery(url), (status) => status < 500 && status !== 429)).body;
  }

  const versions = rememberedOnceKnown(async () => {
    const listed = listedVersions(await discover(`${endpoint().root}/`));
    return listed.length > 0 ? listed : undefined;
  });

  const version = rememberedOnceKnown(async () => {
    const { root, version: path } = endpoint();
    // Some gateways publish only the versioned path.
    for (const url of [`${root}/`, `${root}/${path}/`]) {
      const newest = newestVersion(await discover(url), path);
      if (newest) return newest;
    }
    return undefined;
  });

  return {
    get url() {
      return context.endpoint()?.base;
    },
    read,
    pages,
    find: (request) => read(request).catch(ifAbsent),
    async list<T>(request: Listing<T>) {
      const all: T[][] = [];
      for await (const page of pages(request)) all.push(page);
      return all.flat();
    },
    async write(request) {
      const exchange = { ...prepare(request), onWrite: request.onWrite };
      if (dryRun) {
        request.onWrite?.(writeOf(exchange));
        dryRun({ method: exchange.method, url: exchange.url.href, body: exchange.body });
        return undefined;
      }
      const reply = await perform(exchange);
      // A service that has nothing to say answers 202 or 204, so a 200 with no JSON is a gateway's page.
      if (reply.status === 200) checked(exchange, reply, z.object({}));
      return checked(exchange, reply, request.reply);
    },
    version: (call) => version(call?.signal),
    versions: async (call) => (await versions(call?.signal)) ?? [],
    async checkRoot(call) {
      await perform(discovery(`${endpoint().root}/`, call?.signal)).catch((error: unknown) => {
        if (!(error instanceof ApiError) || isRefusal(error, 403)) throw error;
      });
    },
    async supports(wanted, call) {
      const newest = await version(call?.signal);
      return newest !== undefined && compareVersions(newest, wanted) >= 0;
    },
  };
}

/** No answer may be a gateway's passing fault, so only an answer is kept. */
function rememberedOnceKnown<T>(
  ask: () => Promise<T | undefined>,
): (signal?: AbortSignal) => Promise<T | undefined> {
  let answer = remembered(ask);
  return async (signal) => {
    const asked = answer;
    const value = await asked(signal);
    if (value === undefined && answer === asked) answer = remembered(ask);
    return value;
  };
}
