import { NetloomError } from '@netloom/core/cloud';
import * as z from 'zod';
import { Secret, type Config, type Credentials, type Scope } from '../../config/index.js';
import { keystoneFault } from '../errors.js';
import { badReply, checked, refusal } from '../reply.js';
import type { Exchange, Send } from '../retry.js';
import { catalogSchema, type Catalog } from './catalog.js';

export interface Login {
  readonly token: Secret;
  /** By Keystone's clock alone, so that a wrong clock here does no harm. */
  readonly lifetimeMs: number;
  readonly user: string;
  readonly project: { readonly id: string; readonly name: string };
  readonly catalog: Catalog;
}

const time = z.string().transform(Date.parse).pipe(z.number());
const tokenSchema = z.object({
  token: z.object({
    issued_at: time,
    expires_at: time,
    user: z.object({ name: z.string() }),
    project: z.object({ id: z.string(), name: z.string() }).optional(),
    catalog: catalogSchema.default([]),
  }),
});

/** Keystone serves v3 beside v2.0, under the same prefix. */
function identityUrl(authUrl: string): string {
  return `${authUrl.replace(/\/v(3(\.\d+)?|2\.0)$/, '')}/v3`;
}

export async function logIn(config: Config, send: Send): Promise<Login> {
  const { credentials } = config;
  const exchange: Exchange = {
    service: 'Keystone',
    operation: 'token_create',
    method: 'POST',
    url: new URL(`${identityUrl(config.authUrl)}/auth/tokens`),
    headers: {},
    body: { auth: authOf(credentials) },
    // A token that nobody receives just expires.
    repeatable: true,
  };
  const reply = await send(exchange);
  if (reply.status >= 300) {
    const error = refusal(exchange, reply, keystoneFault, [secretOf(credentials)]);
    // Keystone says 404 of an unknown token, trust or application credential.
    const denied = reply.status === 401 || (reply.status === 404 && error.fault);
    throw denied ? loginRefused(config, error.fault?.message) : error;
  }
  const { token } = checked(exchange, reply, tokenSchema);
  const id = reply.headers['x-subject-token'];
  if (typeof id !== 'string' || !id) throw badReply(exchange, reply, 'it has no X-Subject-Token');
  if (!token.project) {
    throw new NetloomError('openstack-no-project', 'The login is not scoped to a project.', {
      hint: 'Set tenant-id or tenant-name under [Global].',
    });
  }
  return {
    token: new Secret(id),
    lifetimeMs: token.expires_at - token.issued_at,
    user: token.user.name,
    project: token.project,
    catalog: token.catalog,
  };
}

function authOf(credentials: Credentials): object {
  const secret = secretOf(credentials);
  const identity = (proof: object): object => ({
    methods: [credentials.method],
    [credentials.method]: proof,
  });
  switch (credentials.method) {
    case 'password':
      return {
        identity: identity({ user: { ...credentials.user, password: secret } }),
        scope: credentials.scope && scopeOf(credentials.scope),
      };
    case 'application_credential':
      return { identity: identity({ ...credentials.credential, secret }) };
    case 'token':
      return { identity: identity({ id: secret }), scope: scopeOf(credentials.scope) };
  }
}

function scopeOf(scope: Scope): object {
  return scope.kind === 'trust'
    ? { 'OS-TRUST:trust': { id: scope.trustId } }
    : { project: scope.project };
}

function secretOf(credentials: Credentials): string {
  if (credentials.method === 'password') return credentials.password.reveal();
  return (credentials.method === 'token' ? credentials.token : credentials.secret).reveal();
}

export const LOGIN_REFUSED = 'openstack-login-refused';

const HINTS: Record<Credentials['method'], string> = {
  password:
    'Check the user, the password, the domain and the project, and that the user has a role there.',
  application_credential: 'Check the credential and its secret, and that it has not expired.',
  token: 'A token cannot be renewed once it expires. Use an application credential.',
};

/** Keystone says the same of a wrong secret as of a wrong project, so this blames neither. */
function describeLogin(credentials: Credentials): string {
  const login = `the login by ${credentials.method.replace('_', ' ')}`;
  const scope = 'scope' in credentials ? credentials.scope : undefined;
  if (!scope) return login;
  if (scope.kind === 'trust') return `${login} under a trust`;
  const { project } = scope;
  return `${login} to project ${JSON.stringify('id' in project ? project.id : project.name)}`;
}

function loginRefused(config: Config, said = 'Unauthorized.'): NetloomError {
  const { authUrl, credentials, loginWarnings } = config;
  // In the message too, since a log line or an event shows nothing else.
  const suspects = loginWarnings.map(({ location, message }) =>
    location ? `${location.file}:${location.line}: ${message}` : message,
  );
  const refused = `Keystone at ${authUrl} refused ${describeLogin(credentials)}: ${said}`;
  const message = [refused, ...suspects].join(' ');
  return new NetloomError(LOGIN_REFUSED, message, {
    hint: loginWarnings[0]?.hint ?? HINTS[credentials.method],
    diagnostics: loginWarnings,
  });
}
