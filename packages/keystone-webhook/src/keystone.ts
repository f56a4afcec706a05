// The two calls that a review makes, each with the token under review, and one that needs no token.
import { REPLY_TIMEOUT } from '@netloom/io/abort';
import { codeOf, messageOf } from '@netloom/io/errors';
import { createJsonClient, type JsonReply as Reply } from '@netloom/io/http';
import { trustedContext } from '@netloom/io/tls/trust';
import * as z from 'zod/mini';

const MAX_REPLY_BYTES = 4 * 1024 * 1024;
const MAX_CONNECTIONS = 64;
const CHECK_THE_WAY = 'Check --keystone-url, Keystone, and any proxy in front of it.';

const text = z.string().check(z.minLength(1));
const named = { id: text, name: text };
const tokenReply = z.object({
  token: z.object({
    expires_at: text,
    user: z.object({ ...named, domain: z.object(named) }),
    project: z.optional(z.object(named)),
    roles: z.optional(z.array(z.object({ name: text }))),
  }),
});
const groupsReply = z.object({
  groups: z.array(z.object({ name: text, domain_id: text })),
  truncated: z.optional(z.boolean()),
});
const versionReply = z.object({ version: z.object({ id: z.string().check(z.startsWith('v3')) }) });
const errorReply = z.object({
  error: z.object({ code: z.number(), title: z.string(), message: z.optional(z.string()) }),
});
/** Keystone's words for a token that is void, or whose user or scope is gone. */
const VOID_TOKEN =
  /(^| )(token|Fernet)\b|^Could not find (user|project|domain|trust|application credential)\b/i;

export type Token = z.infer<typeof tokenReply>['token'];
export type Group = z.infer<typeof groupsReply>['groups'][number];

/** A call resolves with `undefined` if Keystone refuses the token, and rejects if there is no verdict. */
export interface Keystone {
  validate(token: string): Promise<Token | undefined>;
  groups(token: string, userId: string): Promise<Group[] | undefined>;
  close(): void;
}

export interface KeystoneOptions {
  /** The root of the v3 API, with a final slash. */
  readonly url: URL;
  readonly ca?: string;
  readonly timeoutMs: number;
}

export interface KeystoneClient extends Keystone {
  /** Rejects unless Keystone's v3 API answers. */
  reach(): Promise<void>;
}

export function connectKeystone({ url, ca, timeoutMs }: KeystoneOptions): KeystoneClient {
  const client = createJsonClient({
    tls: () => (ca ? { ca } : { secureContext: trustedContext() }),
    pool: { maxSockets: MAX_CONNECTIONS },
    timeoutMs,
    maxReplyBytes: MAX_REPLY_BYTES,
  });

  const get = (path: string, headers: Record<string, string>): Promise<Reply> =>
    client
      .send({ method: 'GET', url: new URL(path, url), headers, resend: true })
      .catch((cause: unknown) => {
        const late = codeOf(cause) === REPLY_TIMEOUT;
        const reason = late ? `no reply within ${timeoutMs} ms` : messageOf(cause);
        throw new Error(`Cannot ask Keystone at ${url.href}: ${reason}`, { cause });
      });

  // The body stays out of the message: Keystone's errors and a proxy's pages can quote the token.
  const unexpected = ({ status }: Reply, subject: string, hint: string): Error =>
    new Error(`${url.href} gave an unusable reply (HTTP ${status}) about ${subject}. ${hint}`);

  return {
    async reach() {
      const reply = await get('', {});
      if (reply.status === 200 && versionReply.safeParse(reply.body).success) return;
      throw unexpected(reply, 'its version', CHECK_THE_WAY);
    },
    async validate(token) {
      const reply = await get('auth/tokens?nocatalog', {
        'x-auth-token': token,
        'x-subject-token': token,
      });
      if (keystoneSays(reply, 401) || disownsToken(reply)) return undefined;
      const { data } = tokenReply.safeParse(reply.body);
      if (reply.status === 200 && data) return data.token;
      const hint = keystoneSays(reply, 403)
        ? "Keystone's policy identity:validate_token must let users validate their own tokens."
        : CHECK_THE_WAY;
      throw unexpected(reply, 'a token', hint);
    },
    async groups(token, userId) {
      const reply = await get(`users/${encodeURIComponent(userId)}/groups`, {
        'x-auth-token': token,
      });
      if (keystoneSays(reply, 401)) return undefined;
      const { data } = groupsReply.safeParse(reply.body);
      if (reply.status === 200 && data && !data.truncated) return data.groups;
      let hint = 'Check Keystone, and any proxy in front of it';
      if (data?.truncated) hint = "The list is cut short: raise Keystone's list_limit";
      if (keystoneSays(reply, 403))
        hint = "Keystone's policy identity:list_groups_for_user must let users list their own";
      throw unexpected(
        reply,
        `the groups of user ${JSON.stringify(userId)}`,
        `${hint}, or pass --skip-groups.`,
      );
    },
    close: () => client.close(),
  };
}

/** A 401 or 404 from a proxy, or for a wrong path, lacks Keystone's error body and judges no token. */
const keystoneSays = ({ status, body }: Reply, code: number): boolean =>
  status === code && errorReply.safeParse(body).data?.error.code === code;

/** A 404 in Keystone's form may still be about the route. */
const disownsToken = (reply: Reply): boolean =>
  keystoneSays(reply, 404) && VOID_TOKEN.test(errorReply.parse(reply.body).error.message ?? '');
