import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import { messageOf } from '@netloom/io/errors';
import type { Authenticate } from './authenticator.js';
import { readPair, watchPair, type PairWatch } from './certificates.js';
import { answer } from './review.js';

export interface ServerOptions extends PairWatch {
  readonly host: string | undefined;
  readonly port: number;
  /** How long a stop waits for the reviews under way. */
  readonly graceMs: number;
  readonly authenticate: Authenticate;
  readonly isReady: () => Promise<boolean>;
}

export interface Server {
  readonly url: string;
  stop(): Promise<void>;
}

const READ_MS = 10_000;
/** Above the 90 s of Go's client, so that the API server is the one to close an idle connection. */
const IDLE_MS = 120_000;

export async function startServer(options: ServerOptions): Promise<Server> {
  const { host, port, authenticate, isReady, log } = options;
  const pair = await readPair(options.files);
  const server = createServer(
    { ...pair, handshakeTimeout: READ_MS, requestTimeout: READ_MS, keepAliveTimeout: IDLE_MS },
    async (request, response) => {
      const { code, body, headers } = await answer(request, authenticate, isReady);
      if (!server.listening) response.setHeader('connection', 'close');
      response.writeHead(code, { 'content-type': 'application/json', ...headers });
      response.end(JSON.stringify(body));
    },
  );
  // Node's own list lacks those that are still in their handshake.
  const sockets = new Set<Socket>();
  server.on('connection', (socket: Socket) => {
    sockets.add(socket.on('close', () => sockets.delete(socket)));
  });

  await once(server.listen(port, host), 'listening').catch((cause: unknown) => {
    throw new Error(`Cannot serve at the --listen address: ${messageOf(cause)}`, { cause });
  });
  server.on('error', (error) => log('error', messageOf(error)));
  const unwatch = watchPair(options, pair, (next) => server.setSecureContext(next));

  const bound = server.address() as AddressInfo;
  const address = bound.family === 'IPv6' ? `[${bound.address}]` : bound.address;
  return {
    url: `https://${address}:${bound.port}/webhook`,
    async stop() {
      unwatch();
      const cutOff = setTimeout(
        () => sockets.forEach((socket) => socket.destroy()),
        options.graceMs,
      );
      await new Promise((resolve) => server.close(resolve));
      clearTimeout(cutOff);
    },
  };
}
