import { messageOf } from '@netloom/core/cloud';
import { listBy } from '../../client/index.js';
import type { Listing } from '../model.js';

/** Never rejects: a failure becomes the listing's problem. */
export async function attempt<T>(
  read: () => Promise<Iterable<readonly [string, T]>>,
): Promise<Listing<T>> {
  try {
    return { found: new Map(await read()) };
  } catch (error) {
    return { found: new Map(), problem: messageOf(error) };
  }
}

export function listById<T extends { readonly id: string }>(
  ids: readonly string[],
  list: (filter: { id: string[] }) => Promise<T[]>,
): Promise<Listing<T>> {
  return attempt(async () => {
    const all = await listBy(ids, (id) => list({ id }));
    const wanted = new Set(ids);
    return all.filter(({ id }) => wanted.has(id)).map((one) => [one.id, one] as const);
  });
}
