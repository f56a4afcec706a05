import type { Socket } from 'node:net';
import { createSecureContext, type SecureContext, type TLSSocket } from 'node:tls';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { messageOf } from '@netloom/core';
import { withTimeout } from '@netloom/io/abort';
import { codedError } from '@netloom/io/errors';
import { once } from '@netloom/io/memo';
import { hostOf } from '@netloom/io/proxy';
import { trustedContext, trustedRoots } from '@netloom/io/tls/trust';
import type { Credential } from '../config/fields.js';
import type { RestConfig } from '../config/rest-config.js';
import { dial } from './dial.js';
import { http1Wire } from './http1.js';
import { http2Wire } from './http2.js';
import {
  MAX_REPLY_BYTES,
  replyTooLarge,
  type Wire,
  type WireReply,
  type WireRequest,
} from './wire.js';

/** Makes single attempts, and keeps the connections between them. */
export interface Transport {
  /** Whether the server has ever replied. */
  readonly contacted: boolean;
  send(request: WireRequest, credential: Credential, signal?: AbortSignal): Promise<WireReply>;
  close(): void;
}

/** The connections made with one client certificate. */
interface Link {
  wire(): Promise<Wire>;
  close(): void;
}

const FIRST_CONNECT_TIMEOUT_MS = 2000;
const CONNECT_TIMEOUT_MS = 8000;
const PROBE_MS = 2500;

export function createTransport(config: RestConfig, timeoutMs: number): Transport {
  let contacted = false;
  let current: { cert: string | undefined; link: Link } | undefined;

  function linkFor(credential: Credential): Link {
    if (current && current.cert === credential.cert) return current.link;
    current?.link.close();
    const link = createLink(config, credential, Math.min(PROBE_MS, timeoutMs / 2), () =>
      contacted ? CONNECT_TIMEOUT_MS : FIRST_CONNECT_TIMEOUT_MS,
    );
    current = { cert: credential.cert, link };
    return link;
  }

  return {
    get contacted() {
      return contacted;
    },
    async send(request, credential, signal) {
      const limitMs = request.stream?.timeoutMs ?? timeoutMs;
      const reply = await withTimeout(limitMs, [signal], async (attempt) => {
        const wire = await linkFor(credential).wire();
        attempt.throwIfAborted();
        return wire.send(request, attempt);
      });
      contacted = true;
      if (reply.headers['content-encoding'] !== 'gzip') return reply;
      const body = await promisify(gunzip)(reply.body, { maxOutputLength: MAX_REPLY_BYTES }).catch(
        (error: unknown) => Promise.reject(error instanceof RangeError ? replyTooLarge() : error),
      );
      return { ...reply, body };
    },
    close() {
      current?.link.close();
      current = undefined;
    },
  };
}

function createLink(
  { url, proxy, ca, serverName, insecure }: RestConfig,
  credential: Credential,
  probeMs: number,
  connectTimeoutMs: () => number,
): Link {
  const closing = new AbortController();
  const secureContext =
    url.protocol === 'https:' ? once(() => contextFor(ca, credential)) : undefined;
  let session: Buffer | undefined;
  let wire: Wire | undefined;
  let opening: Promise<Wire> | undefined;

  async function open(ALPNProtocols: string[]): Promise<Socket> {
    const host = serverName ?? hostOf(url);
    const socket = await dial({
      url,
      proxy,
      tls:
        secureContext &&
        (() => ({
          host,
          secureContext: secureContext(),
          session,
          ALPNProtocols,
          rejectUnauthorized: !insecure,
        })),
      connectTimeoutMs: connectTimeoutMs(),
      signal: closing.signal,
    });
    return socket.on('session', (ticket: Buffer) => (session = ticket));
  }

  async function negotiate(): Promise<Wire> {
    if (secureContext) {
      const socket = await open(['h2', 'http/1.1']);
      if ((socket as TLSSocket).alpnProtocol === 'h2') return http2Wire(url, socket, probeMs);
      socket.destroy();
    }
    return http1Wire(url, () => open(['http/1.1']));
  }

  return {
    async wire() {
      if (wire?.open) return wire;
      opening ??= negotiate()
        .then((opened) => (wire = opened))
        .finally(() => (opening = undefined));
      return opening;
    },
    close() {
      closing.abort(codedError('ECONNRESET', 'the client was closed'));
      wire?.close();
    },
  };
}

function contextFor(ca: string | undefined, { cert, key }: Credential): SecureContext {
  try {
    if (!ca && !cert && !key) return trustedContext();
    return createSecureContext({ ca: ca || trustedRoots(), cert, key });
  } catch (error) {
    const why = messageOf(error).replace(/.*:/, '');
    throw codedError('ERR_TLS_CLIENT_CERT', `the client certificate or key is unusable (${why})`);
  }
}
