import { once } from 'node:events';
import {
  createServer,
  type IncomingMessage,
  type OutgoingHttpHeaders,
  type ServerResponse,
} from 'node:http';
import { Agent, request } from 'node:https';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { createSecureContext } from 'node:tls';
import type { ControlPlane } from '@netloom/control-plane';

export interface Request {
  method: string;
  url: string;
  /** Whether it would change the cluster. */
  writes: boolean;
}

/**
 * `before` and `after` drop the connection, without and with letting the server act. `truncated` sends half of
 * the reply. `gateway` answers with a page of its own. `heldUntil` drops the connection, and delivers the request later.
 */
export type Fault =
  | 'before'
  | 'after'
  | 'truncated'
  | { status: number }
  | { gateway: number }
  | { delayMs: number }
  | { heldUntil: Promise<unknown> }
  | undefined;

/** Sends requests as the administrator, unless their headers say otherwise. */
export function connectTo({ server, ca, token }: ControlPlane) {
  const agent = new Agent({ secureContext: createSecureContext({ ca }), keepAlive: true });
  const { hostname, port } = new URL(server);
  return {
    send: (method: string, path: string, given: OutgoingHttpHeaders, body?: Buffer | string) =>
      new Promise<IncomingMessage>((resolve, reject) => {
        const headers = { authorization: `Bearer ${token}`, ...given, host: hostname };
        request({ hostname, port, method, path, headers, agent }, resolve)
          .on('error', reject)
          .end(body);
      }),
    close: () => agent.destroy(),
  };
}

/** A plain HTTP door to the API server that records requests and can spoil them. */
export async function startProxy(plane: ControlPlane) {
  const upstream = connectTo(plane);
  const open = new Set<Promise<unknown>>();
  const proxy = {
    url: '',
    requests: [] as Request[],
    fault: undefined as ((request: Request) => Fault | Promise<Fault>) | undefined,
    /** Resolves once the server has finished with every forwarded request. */
    drained: () => Promise.allSettled(open),
    close() {
      server.closeAllConnections();
      server.close();
      upstream.close();
    },
  };

  function forward(incoming: IncomingMessage, body: Buffer): Promise<IncomingMessage> {
    const done = upstream.send(incoming.method!, incoming.url!, incoming.headers, body);
    open.add(done);
    return done.finally(() => open.delete(done));
  }

  async function serve(incoming: IncomingMessage, reply: ServerResponse): Promise<unknown> {
    const { method = '', url = '' } = incoming;
    const seen = { method, url, writes: method !== 'GET' && !url.includes('dryRun=All') };
    proxy.requests.push(seen);
    const body = await buffer(incoming);
    const fault = await proxy.fault?.(seen);
    if (fault === 'before') return reply.destroy();
    const given = typeof fault === 'object' ? fault : undefined;
    if (given && 'status' in given) {
      const status = { kind: 'Status', status: 'Failure', code: given.status, message: 'injected' };
      reply.writeHead(given.status, { 'content-type': 'application/json', 'retry-after': '0' });
      return reply.end(JSON.stringify(status));
    }
    if (given && 'gateway' in given)
      return reply.writeHead(given.gateway, { 'content-type': 'text/html' }).end('<h1>Oops</h1>');
    if (given && 'heldUntil' in given) {
      reply.destroy();
      await given.heldUntil;
      return (await forward(incoming, body)).resume();
    }
    const response = await forward(incoming, body);
    if (fault === 'after') return response.resume().on('end', () => reply.destroy());
    if (fault === 'truncated') {
      const headers = { 'content-type': response.headers['content-type'] };
      const whole = await buffer(response);
      return reply
        .writeHead(response.statusCode!, headers)
        .end(whole.subarray(0, whole.length / 2));
    }
    if (given) await setTimeout(given.delayMs);
    return response.pipe(reply.writeHead(response.statusCode!, response.headers));
  }

  const server = createServer((incoming, reply) => {
    serve(incoming, reply).catch(() => reply.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  proxy.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return proxy;
}
