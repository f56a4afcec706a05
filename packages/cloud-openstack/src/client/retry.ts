import {
  isNetloomError,
  messageOf,
  valueAt,
  type CloudCall,
  type CloudRequest,
} from '@netloom/core/cloud';
import { REPLY_TIMEOUT } from '@netloom/io/abort';
import type { JsonClient, JsonReply, JsonRequest } from '@netloom/io/http';
import type { Clock } from './async.js';
import { ApiError } from './errors.js';
import type { Path } from './url.js';
import { writeOf } from './writes.js';

export interface Exchange extends JsonRequest, Pick<CloudCall, 'onWrite'> {
  /** Who is being asked, such as `Nova`. */
  readonly service: string;
  readonly operation: string;
  /** Below the service's endpoint. */
  readonly path?: Path;
  /** Whether it does no harm to arrive twice. */
  readonly repeatable: boolean;
}

/** Resolves with any reply, once repeating can do no more good. Throws if there is none. */
export type Send = (exchange: Exchange) => Promise<JsonReply>;

const ATTEMPTS = 4;
const FIRST_PAUSE_MS = 250;
/** A longer wait is left to the caller's own back-off. */
const LONGEST_PAUSE_MS = 30_000;
const PASSING_STATUSES = [500, 502, 503, 504];
const NEVER_SENT = ['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN'];
const BROKEN = ['ECONNRESET', 'EPIPE', 'ETIMEDOUT', 'EHOSTUNREACH', 'ENETUNREACH'];
const UNTRUSTED = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY/;
const OUT_OF_DATE = "Check this machine's clock, and the dates of the cloud's certificates.";
/** Failures that no ca-file fixes. */
const CERTIFICATE_HINTS: Readonly<Record<string, string>> = {
  ERR_TLS_CERT_ALTNAME_INVALID:
    'Reach the cloud by a name that the certificate lists: check auth-url and os-endpoint-type under [Global].',
  CERT_HAS_EXPIRED: OUT_OF_DATE,
  CERT_NOT_YET_VALID: OUT_OF_DATE,
};

export function withRetries(
  transport: JsonClient,
  clock: Clock,
  onRequest: ((request: CloudRequest) => void) | undefined,
): Send {
  async function attempt(exchange: Exchange): Promise<JsonReply> {
    const { operation, method, url } = exchange;
    const started = performance.now();
    let reply: JsonReply | undefined;
    try {
      return (reply = await transport.send(exchange));
    } finally {
      const durationMs = performance.now() - started;
      onRequest?.({ operation, method, url: url.href, status: reply?.status, durationMs });
      const requestId = reply?.headers['x-openstack-request-id']?.toString().slice(0, 100);
      exchange.onWrite?.({ ...writeOf(exchange), status: reply?.status, requestId });
    }
  }

  return async (exchange) => {
    for (let count = 1; ; count++) {
      let pause = FIRST_PAUSE_MS * 2 ** (count - 1) * (1 + Math.random());
      try {
        const reply = await attempt(exchange);
        const passing = exchange.repeatable && PASSING_STATUSES.includes(reply.status);
        if (!passing && reply.status !== 429) return reply;
        pause = Math.max(pause, retryAfterMs(reply, clock));
        if (count === ATTEMPTS || pause > LONGEST_PAUSE_MS) return reply;
      } catch (error) {
        if (exchange.signal?.aborted || isNetloomError(error)) throw error;
        const code = String(valueAt(error, 'code'));
        const safe = NEVER_SENT.includes(code) || (exchange.repeatable && BROKEN.includes(code));
        if (!safe || count === ATTEMPTS) throw noReply(exchange, code, messageOf(error) || code);
      }
      await clock.sleep(pause, exchange.signal ?? transport.closed);
    }
  };
}

function retryAfterMs({ headers }: JsonReply, clock: Clock): number {
  const text = headers['retry-after'] ?? '';
  return (/^\d+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - clock.now()) || 0;
}

/** Leaves out the query, which can be long. */
export function describe({ method, url }: Pick<JsonRequest, 'method' | 'url'>): string {
  return `${method} ${url.origin}${url.pathname}`;
}

function noReply(exchange: Exchange, code: string, cause: string): ApiError {
  const message = `${exchange.service} did not answer ${describe(exchange)}: ${cause}.`;
  if (code === REPLY_TIMEOUT) {
    return new ApiError('openstack-timeout', message, {
      mayHaveApplied: true,
      hint: 'If the cloud is this slow, raise request-timeout under [Metadata].',
    });
  }
  if (UNTRUSTED.test(code)) {
    return new ApiError('openstack-tls', message, {
      mayHaveApplied: false,
      hint:
        CERTIFICATE_HINTS[code] ??
        "Under [Global], set ca-file to the cloud's CA, and cert-file and key-file if it asks for a certificate. A pod trusts its node's CAs only with useHostCertificates in the cluster file.",
    });
  }
  return new ApiError('openstack-unreachable', message, {
    mayHaveApplied: !NEVER_SENT.includes(code),
    hint: 'Check auth-url and os-endpoint-type under [Global], and the proxy variables.',
  });
}
