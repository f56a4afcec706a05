import { createHash } from 'node:crypto';
import { decodeText, isRecord, NetloomError, type SourceFile } from '@netloom/core';
import { parseJson } from '@netloom/io/json';
import type { Plan } from '../model/types.js';

const KIND = 'NetloomPlan';
const FORMAT = 1;

/** Texts or digests, by the name that a refusal gives each. */
export type Facts = Readonly<Record<string, string>>;

/** JSON data with no secret in it. docs/stored-state.md describes it, and a fixture tests it. */
export interface SavedPlan {
  readonly kind: string;
  readonly format: number;
  readonly cluster: string;
  readonly flags: readonly string[];
  readonly plugins: Facts;
  /** The add-ons' versions, and the objects that the source gives. */
  readonly inputs: Facts;
  readonly secretInputs: Facts;
  readonly releases: Facts;
  readonly live: Facts;
  /** The ConfigMaps and Secrets that pods read, and no add-on holds. */
  readonly outside: Facts;
  /** The findings that a consent has let pass. */
  readonly allowed: readonly string[];
  readonly plan: Plan;
  /** Shows damage. It is no signature. */
  readonly checksum: string;
}

export function stamped(content: Omit<SavedPlan, 'kind' | 'format' | 'checksum'>): SavedPlan {
  const body = { kind: KIND, format: FORMAT, ...content };
  return { ...body, checksum: checksumOf(body) };
}

/** With keys in order, so that a tool which sorts them changes nothing. */
export function canonical(value: unknown): string {
  return JSON.stringify(value, (_, part: unknown) =>
    isRecord(part)
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
      : part,
  );
}

function checksumOf(body: object): string {
  return createHash('sha256').update(canonical(body)).digest('hex');
}

/** Reads the JSON of a saved plan. Throws `not-text`, `saved-plan-invalid` or `saved-plan-too-new`. */
export function readSavedPlan(file: SourceFile): SavedPlan {
  const invalid = (problem: string): NetloomError =>
    new NetloomError('saved-plan-invalid', `${file.name} ${problem}.`, {
      hint: 'Name the file that `netloom plan --out` wrote, or save the plan again.',
    });
  const text = decodeText(file);
  if (text.trim() === '') throw invalid('is empty');
  const data = parseJson(text);
  if (data === undefined && text.includes(KIND)) throw invalid('is damaged: it is not valid JSON');
  if (!isRecord(data) || data.kind !== KIND) throw invalid('is not a saved plan');
  if (typeof data.format === 'number' && data.format > FORMAT) {
    throw new NetloomError(
      'saved-plan-too-new',
      `${file.name} has format ${data.format}, and this Netloom reads format ${FORMAT}.`,
      { hint: 'Apply it with the version of Netloom that saved it, or plan again with this one.' },
    );
  }
  const { checksum, ...body } = data;
  if (checksum !== checksumOf(body) || !isWhole(body))
    throw invalid('is damaged, or was edited after it was saved');
  return data as unknown as SavedPlan;
}

function isWhole(data: Record<string, unknown>): boolean {
  const maps = ['plugins', 'inputs', 'secretInputs', 'releases', 'live', 'outside', 'plan'];
  return (
    data.format === FORMAT &&
    maps.every((field) => isRecord(data[field])) &&
    [data.flags, data.allowed].every(Array.isArray)
  );
}
