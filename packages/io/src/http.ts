// Node's own HTTP/1.1 client. The README says why it is not undici.
import { setMaxListeners } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { checkServerIdentity, type ConnectionOptions } from 'node:tls';
import { withTimeout } from './abort.js';
import { readBody } from './body.js';
import { codeOf } from './errors.js';
import { parseJson } from './json.js';
import { once } from './memo.js';
import { hostOf, proxyLogin } from './proxy.js';
import { trustedContext } from './tls/trust.js';

export interface SendOptions extends https.RequestOptions {
  readonly body?: string;
  /** Sends again if the server was just closing an idle connection. Never for a write. */
  readonly resend?: boolean;
}

/** One request, up to the head of its reply. It follows no redirect. */
export function send(url: URL, options: SendOptions): Promise<http.IncomingMessage> {
  return new Promise((resolve, reject) => {
    const request = (url.protocol === 'http:' ? http : https).request(url, options, resolve);
    let answered = false;
    request.on('response', () => (answered = true));
    request.on('error', (error) => {
      const wasClosing = !answered && request.reusedSocket && codeOf(error) === 'ECONNRESET';
      if (options.resend && wasClosing) resolve(send(url, options));
      else reject(error);
    });
    request.end(options.body);
  });
}

/** Give it a signal: a request ignores its own until the proxy has answered. */
export async function tunnelAgent(
  proxy: URL,
  options: http.AgentOptions & { readonly signal: AbortSignal },
): Promise<http.Agent> {
  const { HttpsProxyAgent } = await import('./tls/proxy-agent.js');
  return new HttpsProxyAgent(proxy, { ...options, ...trustFor(proxy) });
}

/** The system's roots, unless the program has given Node's shared agent its own. */
export function trustFor({ protocol }: URL): Pick<ConnectionOptions, 'ca' | 'secureContext'> {
  if (protocol !== 'https:') return {};
  const { ca } = https.globalAgent.options;
  return ca ? { ca } : { secureContext: trustedContext() };
}

/** Through the agent, the certificate of a bare IP address would be checked against `localhost`. */
export function throughTunnel(url: URL, agent: http.Agent): https.RequestOptions {
  return { agent, checkServerIdentity: (_, found) => checkServerIdentity(hostOf(url), found) };
}

export interface JsonClientOptions {
  /** Called at the first https request, since to load the roots takes time. */
  readonly tls: () => Pick<ConnectionOptions, 'ca' | 'secureContext' | 'rejectUnauthorized'>;
  readonly pool: http.AgentOptions;
  /** For a request and all of its reply. Zero is no limit. */
  readonly timeoutMs: number;
  readonly maxReplyBytes: number;
  /** It must give one proxy at most for all https URLs. Without it, no proxy is used. */
  readonly proxyFor?: (url: URL) => URL | undefined;
}

export interface JsonRequest {
  readonly method: string;
  readonly url: URL;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: unknown;
  readonly signal?: AbortSignal;
  readonly resend?: boolean;
}

export interface JsonReply {
  readonly status: number;
  readonly headers: http.IncomingHttpHeaders;
  /** Undefined unless it is JSON. */
  readonly body: unknown;
}

export interface JsonClient {
  /** One attempt. It follows no redirect, which would carry a token elsewhere. */
  send(request: JsonRequest): Promise<JsonReply>;
  /** Aborts once the client is closed. */
  readonly closed: AbortSignal;
  close(reason?: Error): void;
}

/** A client for a JSON API, which keeps its connections open. */
export function createJsonClient(settings: JsonClientOptions): JsonClient {
  const { timeoutMs, maxReplyBytes, proxyFor } = settings;
  const tls = once(settings.tls);
  const pool = { keepAlive: true, ...settings.pool };
  const [plain, secure] = [new http.Agent(pool), new https.Agent(pool)];
  let tunnel: Promise<http.Agent> | undefined;
  const lifetime = new AbortController();
  setMaxListeners(0, lifetime.signal);

  async function route(url: URL, options: SendOptions): Promise<http.IncomingMessage> {
    const proxy = proxyFor?.(url);
    if (url.protocol === 'https:') {
      if (!proxy) return send(url, { ...options, ...tls(), agent: secure });
      tunnel ??= tunnelAgent(proxy, { ...pool, signal: lifetime.signal });
      return send(url, { ...options, ...tls(), ...throughTunnel(url, await tunnel) });
    }
    if (!proxy) return send(url, { ...options, agent: plain });
    return send(new URL(proxy.origin), {
      ...options,
      ...trustFor(proxy),
      agent: proxy.protocol === 'http:' && plain,
      path: url.href,
      headers: { ...options.headers, host: url.host, ...proxyLogin(proxy) },
    });
  }

  async function exchange(request: JsonRequest, signal: AbortSignal): Promise<JsonReply> {
    const { method, url, resend } = request;
    const body = request.body === undefined ? undefined : JSON.stringify(request.body);
    const headers = {
      accept: 'application/json',
      'user-agent': 'netloom',
      ...(body && {
        'content-type': 'application/json',
        'content-length': Buffer.byteLength(body),
      }),
      ...request.headers,
    };
    const reply = await route(url, { method, headers, body, resend, signal });
    const text = (await readBody(reply, maxReplyBytes, 'the reply')).toString();
    return { status: reply.statusCode ?? 0, headers: reply.headers, body: parseJson(text) };
  }

  return {
    closed: lifetime.signal,
    send: (request) =>
      withTimeout(timeoutMs, [lifetime.signal, request.signal], (stop) => exchange(request, stop)),
    close(reason) {
      lifetime.abort(reason);
      [plain, secure].forEach((agent) => agent.destroy());
      tunnel?.then((agent) => agent.destroy()).catch(() => undefined);
    },
  };
}
