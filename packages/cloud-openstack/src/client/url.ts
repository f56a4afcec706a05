import { NetloomError } from '@netloom/core/cloud';

/** Each segment is escaped, so that an ID cannot lead to another resource. */
export type Path = readonly string[];
/** A list repeats the key, which Neutron reads as "any of". */
export type Query = Readonly<Record<string, string | number | readonly string[]>>;

/** Refuses an empty ID or filter, with which a service would act on everything. */
export function buildUrl(base: string, path: Path, query: Query = {}): URL {
  if (path.some((segment) => !segment || segment === '.' || segment === '..')) {
    throw emptyId(`the path ${JSON.stringify(path)} has an empty or relative part`);
  }
  const url = new URL([base, ...path.map(encodeURIComponent)].join('/'));
  for (const [key, value] of Object.entries(query)) {
    const values = [value].flat();
    if (values.length === 0 || values.some((one) => !one && one !== 0)) {
      throw emptyId(`the filter ${key} on ${path.join('/')} is empty`);
    }
    for (const one of values) url.searchParams.append(key, String(one));
  }
  return url;
}

function emptyId(problem: string): NetloomError {
  return new NetloomError('openstack-empty-id', `A request was not sent: ${problem}.`, {
    hint: 'Look for an empty ID in the configuration or in an annotation.',
  });
}

/** Any other text is no ID, and might be a path such as `detail`. */
export function isUuid(text: string): boolean {
  return /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(text);
}
