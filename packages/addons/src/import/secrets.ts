import { isRecord, valueAt, type KubeObject } from '@netloom/core';
import { maskText } from '@netloom/io/secrets/text';
import { mask } from '../objects/mask.js';

const MARK = '\0secret\0';
/** What a CNI's installer fills in on the node. */
const PLACEHOLDER = /^["']?__[A-Z_]+__["']?$/;

export interface Stripped {
  readonly object: KubeObject;
  /** Where it had a literal secret. */
  readonly secrets: readonly string[];
}

/** What only looks like a secret: the plugin renders it itself. */
export function harmlessIn(rendered: readonly KubeObject[]): ReadonlySet<string> {
  const texts = new Set<string>();
  for (const object of rendered) mask(object, [], object, (text) => (texts.add(text), text));
  return texts;
}

/** Takes out each variable, argument or field that holds a literal secret. */
export function withoutSecrets(object: KubeObject, harmless: ReadonlySet<string>): Stripped {
  const masked = mask(object, [], object, (text) =>
    harmless.has(text) || PLACEHOLDER.test(text) ? text : MARK,
  );
  const secrets: string[] = [];
  const isSecret = (value: unknown): boolean => typeof value === 'string' && value.includes(MARK);

  const visit = (value: unknown, marks: unknown, path: string): unknown => {
    if (Array.isArray(value)) {
      return value.flatMap((item: unknown, index) => {
        const [own, next] = [valueAt(marks, index), valueAt(marks, index + 1)];
        const at = `${path}[${maskText(String(valueAt(item, 'name') ?? index))}]`;
        // A flag goes with the value after it.
        if (next === MARK && /^-[\w.-]+$/.test(String(item))) return [];
        if (!isSecret(own) && !isSecret(valueAt(own, 'value'))) return [visit(item, own, at)];
        secrets.push(at);
        return [];
      });
    }
    if (!isRecord(value)) return value;
    const fields = Object.entries(value).flatMap(([key, field]) => {
      const at = path ? `${path}.${maskText(key)}` : key;
      if (!isSecret(valueAt(marks, key))) return [[key, visit(field, valueAt(marks, key), at)]];
      secrets.push(at);
      return [];
    });
    return Object.fromEntries(fields);
  };
  return { object: visit(object, masked, '') as KubeObject, secrets };
}
