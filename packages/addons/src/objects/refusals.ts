import type { KubeObject } from '@netloom/core';
import { isSecretName } from '@netloom/io/secrets/names';
import { HIDDEN, maskMessage } from '@netloom/io/secrets/text';
import type { KubeError } from '@netloom/kube';
import type { ObjectRef } from '../model/types.js';
import { SECRET, typeOf } from './identity.js';
import { mask } from './mask.js';

/** Anything shorter would match the message's own words. */
const SHORTEST_SECRET = 4;

/**
 * Why the server refused an object. For a Secret it only names fields, since the server quotes values.
 * Of any other object, what a plan would hide in `body` is hidden wherever a validator or a webhook quotes it.
 */
export function refusalOf(ref: ObjectRef, error: KubeError, body?: KubeObject): string {
  if (error.status === undefined || error.status === 401) return error.message;
  if (typeOf(ref) !== SECRET || / cannot \w+ resource /.test(error.serverMessage)) {
    const causes = error.status === 422 ? error.causes.filter(({ field }) => field) : [];
    const hideSecrets = secretHider(body);
    const clean = (message: string): string => hideSecrets(withoutQuotes(message));
    const said = causes.map(({ field = '', message = '' }) => {
      const last = field.slice(field.lastIndexOf('.') + 1);
      const isSecret = last !== 'key' && isSecretName(last);
      return `${field}: ${clean(isSecret ? message.replace(/".*"/s, HIDDEN) : message)}`;
    });
    return said.join('; ') || clean(error.serverMessage);
  }
  const fields = error.causes.flatMap(({ field }) => field ?? []).join(', ');
  return `status ${error.status}${fields && ` for ${fields}`} (the server's message is withheld, as it may quote a secret value)`;
}

/** For messages about `object`, which may quote its secrets with no name beside them. */
export function secretHider(
  object: KubeObject | undefined,
  known: readonly string[] = [],
): (message: string) => string {
  const secrets = secretsIn(object, known);
  return (message) =>
    maskMessage(secrets.reduce((text, secret) => text.replaceAll(secret, HIDDEN), message));
}

/** Each as it is and as the server quotes it, longest first, as one may hold another. */
function secretsIn(object: KubeObject | undefined, known: readonly string[]): string[] {
  const found = new Set<string>();
  const note = (secret: string): string => {
    // Where a value has no quotes, what is hidden may run on past the secret.
    for (const part of [secret, secret.split(/\s/, 1)[0] ?? '']) {
      found.add(part).add(JSON.stringify(part).slice(1, -1));
    }
    return HIDDEN;
  };
  if (object) mask(object, [], object, note);
  known.forEach(note);
  return [...found]
    .filter(({ length }) => length >= SHORTEST_SECRET)
    .sort((a, b) => b.length - a.length);
}

/** The server may quote a whole pod template, a diff of two, or a value of the wrong type. */
function withoutQuotes(message: string): string {
  return message
    .replace(/^(\w+ value): [^"].*[}\]](: |$)/s, '$1$2')
    .replace(/\n(@@|[ \t\u00a0]*core\.).*/s, '')
    .replace(/, got &?value\.\w+\{(?:.*\}|.*)/g, '');
}
