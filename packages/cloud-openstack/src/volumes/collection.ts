import type { CloudCall, Volume, VolumePage, VolumePageQuery } from '@netloom/core/cloud';
import * as z from 'zod';
import { ApiError, isRefusal, isUuid } from '../client/index.js';
import { volumeError } from './errors.js';
import { accepted } from './replies.js';
import type { Chosen } from './version.js';

export type Item = Pick<Volume, 'id' | 'name' | 'state' | 'status' | 'createdAt'> &
  Partial<Pick<Volume, 'metadata'>>;

export interface Filter<T> {
  readonly query: Readonly<Record<string, string>>;
  /** Cinder ignores a filter that its operator has not allowed. */
  readonly keeps: (item: T) => boolean;
}

/** Volumes or snapshots, alike in every version of the API. A write gives undefined in a dry run. */
export interface Collection<T extends Item> {
  readonly kind: 'volume' | 'snapshot';
  get(id: string): Promise<T | undefined>;
  named(name: string): Promise<T[]>;
  page(query: VolumePageQuery, filter?: Filter<T>): Promise<VolumePage<T>>;
  create(name: string, fields: object): Promise<T | undefined>;
  delete(id: string): Promise<boolean | undefined>;
  setMetadata(id: string, key: string, value: string): Promise<unknown>;
  deleteMetadata(id: string, key: string): Promise<unknown>;
  extend(id: string, sizeGiB: number, microversion?: string): Promise<boolean | undefined>;
}

const LARGEST_PAGE = 1000;

/** Cinder reads a filter as a Python literal where it can, and then matches something else. */
const PLAIN_NAME = /^(?!(True|False|None)$)[A-Za-z][\w.-]*$/;

/** Before microversion 3.67 a path must name the project, whether or not the catalog does. */
export function rootOf({ service, version }: Chosen, projectId: string): string[] {
  return service.url?.endsWith(`/${version}`) ? [projectId] : [];
}

export function collection<T extends Item>(
  { service, version }: Chosen,
  projectId: string,
  kind: Collection<T>['kind'],
  item: z.ZodType<T>,
  { signal, onWrite }: CloudCall,
): Collection<T> {
  const plural = `${kind}s`;
  const root = [...rootOf({ service, version }, projectId), plural];
  const nameKey = version === 'v1' ? 'display_name' : 'name';
  const reply = z.object({ [kind]: item }).transform((body) => body[kind] as T);
  const request = (verb: string, ...path: string[]) =>
    ({ operation: `${kind}_${verb}`, path: [...root, ...path], signal, onWrite }) as const;
  const listing = { ...request('list', 'detail'), collection: plural, item };

  /** v1 has no markers, and gives no sign that it has cut a list short. */
  async function* byOffset(query: Filter<T>['query'], after?: string): AsyncGenerator<T[]> {
    const all = new Map<string, T>();
    for (let offset = 0; ;) {
      const items = await service.list({ ...listing, query: { ...query, offset } });
      if (items.every(({ id }) => all.has(id))) break;
      for (const one of items) all.set(one.id, one);
      offset += items.length;
    }
    if (after && !all.has(after)) throw badToken(after);
    yield [...all.values()].slice([...all.keys()].indexOf(after ?? '') + 1);
  }

  async function page(
    { limit = 0, token }: VolumePageQuery,
    { query, keeps }: Filter<T> = { query: {}, keeps: () => true },
  ): Promise<VolumePage<T>> {
    if (!Number.isSafeInteger(limit) || limit < 0) {
      throw volumeError(
        'volume-invalid',
        `The limit must be a whole number of 0 or more, but is ${limit}.`,
      );
    }
    if (token && !isUuid(token)) throw badToken(token);
    // One more than is wanted shows whether there is a next page.
    const paging = {
      ...(token && { marker: token }),
      ...(limit > 0 && { limit: Math.min(limit + 1, LARGEST_PAGE) }),
    };
    const pages =
      version === 'v1'
        ? byOffset(query, token)
        : service.pages({ ...listing, query: { ...query, ...paging } });
    const items: T[] = [];
    try {
      for await (const more of pages) {
        items.push(...more.filter(keeps));
        if (limit > 0 && items.length > limit) {
          return { items: items.slice(0, limit), next: items[limit - 1]?.id };
        }
      }
    } catch (error) {
      throw token && isRefusal(error, 400, 404) ? badToken(token, error) : error;
    }
    return { items };
  }

  return {
    kind,
    page,
    get: async (id) => (isUuid(id) ? service.find({ ...request('get', id), reply }) : undefined),
    async named(name) {
      const query = PLAIN_NAME.test(name) ? { [nameKey]: name } : {};
      return [...(await page({}, { query, keeps: (one) => one.name === name })).items];
    },
    create(name, fields) {
      const body = { [kind]: { [nameKey]: name, ...fields } };
      return service.write({ ...request('create'), method: 'POST', body, reply });
    },
    delete: (id) => service.write({ ...request('delete', id), method: 'DELETE', reply: accepted }),
    setMetadata: (id, key, value) =>
      service.write({
        ...request('metadata_set', id, 'metadata', key),
        method: 'PUT',
        body: { meta: { [key]: value } },
        reply: accepted,
      }),
    async deleteMetadata(id, key) {
      const removal = { ...request('metadata_delete', id, 'metadata', key), reply: accepted };
      await service.write({ ...removal, method: 'DELETE' }).catch((error: unknown) => {
        // Cinder answers this with an empty 200, which the client takes for a gateway's page.
        if (!(error instanceof ApiError && error.status === 200)) throw error;
      });
    },
    extend: (id, sizeGiB, microversion) =>
      service.write({
        ...request('extend', id, 'action'),
        method: 'POST',
        body: { 'os-extend': { new_size: sizeGiB } },
        microversion,
        reply: accepted,
      }),
  };
}

function badToken(token: string, cause?: unknown): Error {
  const message = `The token ${JSON.stringify(token)} is not valid for this list. List again from the start.`;
  return volumeError('volume-bad-token', message, cause);
}
