import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { connect as connectTcp, isIP, type Socket } from 'node:net';
import { unescape } from 'node:querystring';
import { connect as connectTls, type ConnectionOptions } from 'node:tls';
import { onAbort, unlessAborted } from '@netloom/io/abort';
import { codedError } from '@netloom/io/errors';
import { hostOf, portOf, proxyLogin } from '@netloom/io/proxy';
import { CONNECT_TIMEOUT } from './wire.js';

export interface DialOptions {
  readonly url: URL;
  readonly proxy: URL | undefined;
  /** Absent for plain HTTP. `host` is the name that the certificate must have. */
  readonly tls: (() => ConnectionOptions & { host: string }) | undefined;
  /** For TCP alone, counted from when the address is known. */
  readonly connectTimeoutMs: number;
  readonly signal: AbortSignal;
}

const DIAL_TIMEOUT_MS = 10_000;

/** A socket to the server, ready for HTTP: through the proxy, and with TLS done. */
export async function dial(options: DialOptions): Promise<Socket> {
  const { url, proxy } = options;
  const attempt = new AbortController();
  const giveUpAfter = (ms: number, what: string): NodeJS.Timeout =>
    setTimeout(() => {
      // After a turn of I/O, in case it was this process that was busy.
      setImmediate(() => {
        if (what === 'handshake' || socket.connecting) {
          attempt.abort(codedError(CONNECT_TIMEOUT, `no ${what} within ${ms / 1000} s`));
        }
      });
    }, ms);
  const ready = (event: string): Promise<unknown> =>
    unlessAborted(once(socket, event), attempt.signal);

  const firstHop = proxy ?? url;
  let socket = quiet(
    connectTcp({
      host: hostOf(firstHop),
      port: portOf(firstHop),
      noDelay: true,
      keepAlive: true,
      keepAliveInitialDelay: 30_000,
      // Node's 250 ms drops a good address on a slow link.
      autoSelectFamilyAttemptTimeout: 750,
    }),
  );
  const timers = [giveUpAfter(DIAL_TIMEOUT_MS, 'handshake')];
  const limitConnect = (): void =>
    void timers.push(giveUpAfter(options.connectTimeoutMs, 'connection'));
  if (isIP(hostOf(firstHop))) limitConnect();
  else socket.once('lookup', limitConnect);
  const stopWatching = onAbort(options.signal, () => attempt.abort(options.signal.reason));

  try {
    // A first TLS context takes Node about as long as a round trip, so it is made once TCP is under way.
    const underWay = new Promise((resolve) => process.nextTick(resolve));
    const [tls] = await Promise.all([underWay.then(() => options.tls?.()), ready('connect')]);
    if (proxy?.protocol === 'https:') {
      socket = secure(socket, { host: hostOf(proxy) });
      await ready('secureConnect');
    }
    if (proxy) {
      const tunnel = proxy.protocol.startsWith('socks') ? socksTunnel : httpTunnel;
      await unlessAborted(tunnel(socket, proxy, url), attempt.signal);
    }
    if (tls) {
      socket = secure(socket, tls);
      await ready('secureConnect');
    }
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  } finally {
    timers.forEach(clearTimeout);
    stopWatching();
  }
}

/** Between owners, an error would end the process. The next owner finds the socket closed. */
function quiet(socket: Socket): Socket {
  return socket.on('error', () => undefined);
}

function secure(socket: Socket, options: ConnectionOptions & { host: string }): Socket {
  const servername = isIP(options.host) ? undefined : options.host;
  return quiet(connectTls({ ...options, socket, servername }));
}

async function httpTunnel(socket: Socket, proxy: URL, url: URL): Promise<void> {
  const authority = `${url.hostname}:${portOf(url)}`;
  const tunnel = request({
    method: 'CONNECT',
    path: authority,
    headers: { host: authority, connection: 'keep-alive', ...proxyLogin(proxy) },
    createConnection: () => socket,
  });
  const [reply] = (await once(tunnel.end(), 'connect')) as [IncomingMessage];
  if (reply.statusCode !== 200) {
    throw new Error(`the proxy answered ${reply.statusCode} ${reply.statusMessage}`);
  }
}

async function socksTunnel(socket: Socket, proxy: URL, url: URL): Promise<void> {
  const { SocksClient } = await import('./socks.js');
  try {
    await SocksClient.createConnection({
      command: 'connect',
      existing_socket: socket,
      destination: { host: hostOf(url), port: portOf(url) },
      proxy: {
        type: 5,
        host: hostOf(proxy),
        port: portOf(proxy),
        userId: unescape(proxy.username),
        password: unescape(proxy.password),
      },
    });
  } catch (error) {
    // The library's error carries its options, with the password.
    throw new Error(error instanceof Error ? error.message : 'the proxy refused');
  }
}
