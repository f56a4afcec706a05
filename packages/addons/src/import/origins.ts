import { isDeepStrictEqual } from 'node:util';
import { diffFields } from '../objects/diff.js';
import { describe, keyOf, refOf } from '../objects/identity.js';
import { isWorkload } from '../objects/pod-template.js';
import type { Draft, Setting } from './draft.js';
import type { LiveObjects } from './patches.js';

/** A field that a setting decides, or a whole object that it brings. */
interface Place {
  readonly object: string;
  readonly isWorkload: boolean;
  readonly field?: string;
  readonly holdsValue?: boolean;
}

const isConfig = ({ field = '' }: Place): boolean => /^data|\.env\[/.test(field);

/** The most telling first. */
const SIGNS: readonly ((place: Place) => boolean | undefined)[] = [
  (place) => place.holdsValue && isConfig(place),
  (place) => place.holdsValue,
  (place) => !place.field && place.isWorkload,
  (place) => !place.field,
  isConfig,
  () => true,
];

/** Where a setting shows in the cluster, going by what is rendered with it and without. */
export function originOf(
  { path: own, value }: Setting,
  draft: Draft,
  without: Draft,
  live: LiveObjects,
): string | undefined {
  const others = new Map(without.objects.map((object) => [keyOf(refOf(object)), object]));
  const places = draft.objects.flatMap((object): Place[] => {
    const ref = refOf(object);
    const other = others.get(keyOf(ref));
    if (!live.has(keyOf(ref)) || isDeepStrictEqual(other, object)) return [];
    const whole = { object: describe(ref), isWorkload: isWorkload(ref) };
    if (!other) return [whole];
    return diffFields(other, object).map(({ path, after }) => ({
      ...whole,
      // The live list may have another order, so an index would mislead.
      field: path.replace(/^spec\.template\.(spec\.)?|\.value$|\[\d+\].*/g, ''),
      holdsValue: String(after).split('=').at(-1)?.toLowerCase() === String(value).toLowerCase(),
    }));
  });
  const [best] = SIGNS.flatMap((sign) => places.filter(sign));
  // A key of a map need not be said twice.
  const field = best?.field?.replace(`[${JSON.stringify(own.at(-1))}]`, '');
  return best && [best.object, field].filter(Boolean).join(': ');
}
