import type { Comparison } from '../model/comparison.js';
import { danger, type PlanIssue } from '../model/issues.js';
import type { FieldChange } from '../model/types.js';
import { describe } from '../objects/identity.js';

/** `import` puts it on an object whose literal secrets it left out of the file. */
export const LITERAL_SECRETS = 'netloom.dev/literal-secrets';

/** The live object may hold the only copy. */
export function checkDroppedSecrets({ desired, diffs }: Comparison): PlanIssue[] {
  return diffs.flatMap(({ body, fields, desired: { item } }) => {
    if (!body?.metadata.annotations?.[LITERAL_SECRETS]) return [];
    const lost = fields.filter((field) => losesSecret(field, fields)).map(({ path }) => path);
    if (lost.length === 0) return [];
    const message = `${describe(item.object)} would lose the secret in ${lost.join(' and ')}, which the file does not have. Move it into a Secret, and refer to that with an option or a patch.`;
    return [danger('disruption', 'secret-dropped', desired.spec.name, message)];
  });
}

function losesSecret({ path, before, after }: FieldChange, all: readonly FieldChange[]): boolean {
  const count = (value: unknown): number => JSON.stringify(value ?? '').split('(hidden').length;
  // kubectl's copy of the object goes at any adoption.
  if (path.includes('last-applied-configuration') || count(before) <= count(after)) return false;
  return !all.some((other) => other.after !== undefined && other.path.startsWith(`${path}From`));
}
