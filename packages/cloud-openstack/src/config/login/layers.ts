// cloud.conf, clouds.yaml and the environment each give a layer of [Global] settings.
import type { Section } from '../cloud-conf/read.js';
import { SECRET_KEYS, type GlobalKey } from '../cloud-conf/keys.js';
import { upstreamIgnores, type Report, type Setting } from '../model/index.js';

export type Environment = Readonly<Record<string, string | undefined>>;

export type Layer = ReadonlyMap<GlobalKey, Setting>;

/** The OpenStack SDK's names for our keys. Of two names for one key, the first wins. */
export const AUTH_NAMES = new Map<string, GlobalKey>([
  ['auth_url', 'auth-url'],
  ['username', 'username'],
  ['user_id', 'user-id'],
  ['password', 'password'],
  ['token', 'token'],
  ['tenant_id', 'tenant-id'],
  ['project_id', 'tenant-id'],
  ['tenant_name', 'tenant-name'],
  ['project_name', 'tenant-name'],
  ['domain_id', 'domain-id'],
  ['domain_name', 'domain-name'],
  ['user_domain_id', 'user-domain-id'],
  ['user_domain_name', 'user-domain-name'],
  ['project_domain_id', 'tenant-domain-id'],
  ['project_domain_name', 'tenant-domain-name'],
  ['trust_id', 'trust-id'],
  ['application_credential_id', 'application-credential-id'],
  ['application_credential_name', 'application-credential-name'],
  ['application_credential_secret', 'application-credential-secret'],
]);

/** Those that clouds.yaml has beside `auth`, not in it. */
export const CONNECTION_NAMES = new Map<string, GlobalKey>([
  ['region_name', 'region'],
  ['endpoint_type', 'os-endpoint-type'],
  ['interface', 'os-endpoint-type'],
  ['cacert', 'ca-file'],
  ['cert', 'cert-file'],
  ['key', 'key-file'],
]);

export const USER_DOMAIN = [
  'user-domain-id',
  'user-domain-name',
  'domain-id',
  'domain-name',
] as const;

const SECRET_OF_AUTH_TYPE = new Map<string, GlobalKey>([
  ['password', 'password'],
  ['token', 'token'],
  ['applicationcredential', 'application-credential-secret'],
]);

const AUTH_TYPE_HINT = 'Use password, token or v3applicationcredential.';

/** The password of such a login is an identity provider's, and is not for Keystone to see. */
const FEDERATED = /oidc|saml|adfs|kerberos|oauth/i;

/**
 * The first of these keys in the first layer that has any of them. Keys that answer one question
 * are picked together, so that a stray OS_PROJECT_ID cannot beat the file's `tenant-name`.
 */
export function pick<K extends GlobalKey>(
  layers: readonly Layer[],
  ...keys: readonly K[]
): (Setting & { readonly key: K }) | undefined {
  for (const layer of layers) {
    for (const key of keys) {
      const setting = layer.get(key);
      if (setting) return { ...setting, key };
    }
  }
  return undefined;
}

export function confLayer({ values, origins }: Section<'Global'>): Layer {
  return new Map(
    Object.entries(values).flatMap(([key, value]): [GlobalKey, Setting][] =>
      typeof value === 'string' ? [[key as GlobalKey, { ...origins.get(key), value }]] : [],
    ),
  );
}

export function variable(env: Environment, name: string): Setting | undefined {
  const value = env[name];
  return value ? { field: name, value } : undefined;
}

/** A layer from a source that uses the SDK's names. */
export function sdkLayer(read: (name: string) => Setting | undefined, report: Report): Layer {
  const layer = new Map<GlobalKey, Setting>();
  for (const [name, key] of [...AUTH_NAMES, ...CONNECTION_NAMES]) {
    const setting = read(name);
    if (setting && !layer.has(key)) layer.set(key, setting);
  }
  fillDomains(layer, read('default_domain'));
  const type = read('auth_type');
  if (type === undefined) return layer;

  const wanted = SECRET_OF_AUTH_TYPE.get(type.value.toLowerCase().replace(/^v[23]|_/g, ''));
  if (wanted === undefined && !FEDERATED.test(type.value)) {
    const message = 'This way of logging in is not known, so the secret that is set decides.';
    report.warn(type, { code: 'ignored-value', message, hint: AUTH_TYPE_HINT }, { login: true });
    return layer;
  }
  if (wanted === undefined) {
    report.warn(type, {
      code: 'unsupported',
      message: 'This way of logging in is not supported, so its secrets are not used.',
      hint: AUTH_TYPE_HINT,
    });
  } else if (!layer.has(wanted)) return layer;
  else if (wanted !== 'token' && pick([layer], 'token', 'password', wanted)?.key !== wanted) {
    const note = upstreamIgnores('This key chooses among the secrets', 'Keep one secret.');
    report.warn(type, note, { login: true });
  }
  for (const key of SECRET_KEYS) if (key !== wanted) layer.delete(key);
  return layer;
}

/** `default_domain` is the ID of each domain that is not set. */
function fillDomains(layer: Map<GlobalKey, Setting>, fallback: Setting | undefined): void {
  for (const owner of ['user', 'tenant'] as const) {
    const id = `${owner}-domain-id` as const;
    const isSet = pick([layer], id, `${owner}-domain-name`, 'domain-id', 'domain-name');
    if (fallback && !isSet) layer.set(id, fallback);
  }
}

/** Both addresses, if the variables name another Keystone than the files do. */
export function keystoneClash(
  env: Environment,
  files: readonly Layer[],
): { ours: Setting; theirs: Setting } | undefined {
  const [ours, theirs] = [pick(files, 'auth-url'), variable(env, 'OS_AUTH_URL')];
  const root = ({ value }: Setting): string => value.trim().replace(/(\/v[\d.]+)?\/?$/, '');
  return ours && theirs && root(ours) !== root(theirs) ? { ours, theirs } : undefined;
}

/** Empty if the variables are those of another cloud, whose secrets must not be sent to this one. */
export function envLayer(env: Environment, above: readonly Layer[], report: Report): Layer {
  const clash = keystoneClash(env, above);
  if (clash) {
    report.warn(clash.theirs, {
      code: 'ignored-value',
      message: `This differs from ${clash.ours.field}, so the OS_* credentials are ignored.`,
      hint: 'Unset the variables, or make the two agree.',
    });
    return new Map();
  }
  // A stray OS_DEFAULT_DOMAIN must not move the project out of the domain that the files give its user.
  const hasDomain = pick(above, ...USER_DOMAIN);
  return sdkLayer(
    (name) =>
      name === 'default_domain' && hasDomain
        ? undefined
        : variable(env, `OS_${name.toUpperCase()}`),
    report,
  );
}
