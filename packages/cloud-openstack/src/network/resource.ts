import type { CloudCall } from '@netloom/core/cloud';
import * as z from 'zod';
import {
  ifAbsent,
  NEUTRON,
  type Client,
  type Listing,
  type Query,
  type Service,
} from '../client/index.js';

type Fields = Readonly<Record<string, unknown>>;

export interface NeutronResource<T> {
  /** Neutron ignores a filter that it does not know, so check what comes back. */
  list(filter: Readonly<Record<string, string | readonly string[]>>, call: CloudCall): Promise<T[]>;
  pages(query: Query, call: CloudCall): AsyncGenerator<T[]>;
  /** Exact matches only. */
  having(key: keyof T & string, value: string, call: CloudCall): Promise<T[]>;
  find(id: string, call: CloudCall): Promise<T | undefined>;
  /** Undefined in a dry run. */
  create(fields: Fields, call: CloudCall): Promise<T | undefined>;
  update(id: string, fields: Fields, call: CloudCall, ifRevision?: number): Promise<void>;
  /** One that is already gone counts as deleted. */
  delete(id: string, call: CloudCall, ifRevision?: number): Promise<void>;
}

/** `name` is the key of one such object in Neutron's JSON, such as `security_group`. */
export function neutronResource<Shape extends z.ZodRawShape>(
  neutron: Service,
  name: string,
  item: z.ZodObject<Shape>,
): NeutronResource<z.infer<z.ZodObject<Shape>>> {
  const collection = `${name}s`;
  const root = collection.replaceAll('_', '-');
  const reply = z.object({ [name]: item }).transform((body) => body[name]);
  const request = (verb: string, { signal, onWrite }: CloudCall, ...id: string[]) =>
    ({ operation: `${name}_${verb}`, path: [root, ...id], signal, onWrite }) as const;
  const saving = (method: 'POST' | 'PUT', fields: Fields) =>
    ({ method, body: { [name]: fields }, reply }) as const;
  const listing = (query: Query, call: CloudCall): Listing<z.infer<typeof item>> => ({
    ...request('list', call),
    query: { ...query, fields: Object.keys(item.shape) },
    collection,
    item,
  });
  return {
    list: (filter, call) => neutron.list(listing(filter, call)),
    pages: (query, call) => neutron.pages(listing(query, call)),
    async having(key, value, call) {
      return (await this.list({ [key]: value }, call)).filter((one) => one[key] === value);
    },
    find: (id, call) => neutron.find({ ...request('get', call, id), reply }),
    create: (fields, call) =>
      neutron.write({ ...request('create', call), ...saving('POST', fields) }),
    async update(id, fields, call, ifRevision) {
      await neutron.write({ ...request('update', call, id), ...saving('PUT', fields), ifRevision });
    },
    async delete(id, call, ifRevision) {
      const deletion = { ...request('delete', call, id), reply: z.unknown(), ifRevision };
      await neutron.write({ ...deletion, method: 'DELETE' }).catch(ifAbsent);
    },
  };
}

export function neutronCollection<Shape extends z.ZodRawShape>(
  name: string,
  item: z.ZodObject<Shape>,
): (client: Client) => NeutronResource<z.infer<z.ZodObject<Shape>>> {
  return (client) => neutronResource(client.service(NEUTRON), name, item);
}
