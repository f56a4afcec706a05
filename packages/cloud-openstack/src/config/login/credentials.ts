import { SECRET_KEYS, type GlobalKey } from '../cloud-conf/keys.js';
import { Secret } from '../model/index.js';
import type {
  Credentials,
  DomainRef,
  IdentityRef,
  Origin,
  Report,
  Scope,
  Setting,
} from '../model/index.js';
import { pick, USER_DOMAIN, type Layer } from './layers.js';

const PROJECT_DOMAIN = [
  'tenant-domain-id',
  'tenant-domain-name',
  'domain-id',
  'domain-name',
] as const;

export type Missing = (origin: Origin, message: string, hint: string) => undefined;

/** The first layer with a secret decides the method. An ID beats a name. */
export function toCredentials(
  layers: readonly Layer[],
  report: Report,
  missing: Missing,
): Credentials | undefined {
  const trust = pick(layers, 'trust-id', 'tenant-id', 'tenant-name')?.key === 'trust-id';
  const secretKeys = SECRET_KEYS.filter((key) => trust || key !== 'trustee-password');
  const chosen = pick(layers, ...secretKeys);
  if (chosen === undefined) {
    const hint = 'Set password, application-credential-secret or token under [Global].';
    return missing({}, 'There is no secret to log in with.', hint);
  }
  const secret = new Secret(chosen.value);
  warnAboutSecret(chosen, layers, report);

  function domain(owner: Setting, keys: readonly GlobalKey[]): DomainRef {
    // A project is most often in its user's domain.
    const found = pick(layers, ...keys) ?? pick(layers, ...USER_DOMAIN);
    if (found) return found.key.endsWith('-id') ? { id: found.value } : { name: found.value };
    const message = 'No domain is set for this name, so the default domain is assumed.';
    const hint = 'Set domain-name or domain-id.';
    report.warn(owner, { code: 'default-domain', message, hint }, { login: true });
    return { id: 'default' };
  }

  function user(): IdentityRef | undefined {
    const found = pick(layers, ...(trust ? (['trustee-id'] as const) : []), 'user-id', 'username');
    if (!found)
      return missing(chosen ?? {}, 'No user is set for this secret.', 'Set username or user-id.');
    if (found.key !== 'username') return { id: found.value };
    return { name: found.value, domain: domain(found, USER_DOMAIN) };
  }

  function scope(): Scope | undefined {
    const found = pick(layers, 'trust-id', 'tenant-id', 'tenant-name');
    if (!found) return undefined;
    const { key, value } = found;
    if (key === 'trust-id') return { kind: 'trust', trustId: value };
    if (key === 'tenant-id') return { kind: 'project', project: { id: value } };
    const project = { name: value, domain: domain(found, PROJECT_DOMAIN) };
    return { kind: 'project', project };
  }

  const setProject = 'Set tenant-id or tenant-name.';
  if (chosen.key === 'token') {
    const scoped = scope() ?? missing(chosen, 'A token needs a project.', setProject);
    return scoped && { method: 'token', token: secret, scope: scoped };
  }
  if (chosen.key === 'application-credential-secret') {
    const method = 'application_credential';
    const found = pick(layers, 'application-credential-id', 'application-credential-name');
    if (!found) return missing(chosen, 'This needs its ID.', 'Set application-credential-id.');
    if (found.key.endsWith('-id')) return { method, credential: { id: found.value }, secret };
    const owner = user();
    return owner && { method, credential: { name: found.value, user: owner }, secret };
  }
  const [who, scoped] = [user(), scope()];
  if (!scoped) {
    const message = 'No project is set, so this works only if the user has a default project.';
    report.warn(chosen, { code: 'no-project', message, hint: setProject }, { login: true });
  }
  return who && { method: 'password', user: who, password: secret, scope: scoped };
}

function warnAboutSecret(
  chosen: Setting & { readonly key: (typeof SECRET_KEYS)[number] },
  layers: readonly Layer[],
  report: Report,
): void {
  const warn = (code: string, message: string, hint: string): void =>
    report.warn(chosen, { code, message, hint }, { login: true });
  const own = layers.filter((layer) => layer.has(chosen.key)).slice(0, 1);
  const rival = pick(own, ...SECRET_KEYS.filter((key) => key !== chosen.key));
  if (rival)
    warn('several-secrets', `This is used, and ${rival.field} is not.`, 'Keep one of them.');
  if (chosen.key === 'token') {
    warn(
      'token-expires',
      'A token cannot be renewed past its expiry.',
      'Use an application credential.',
    );
  }
  if (chosen.value.endsWith('\n')) {
    const hint = 'If it was written with echo, write it again with printf.';
    warn('space-in-value', 'This ends in a line break, which is sent with it.', hint);
  }
}
