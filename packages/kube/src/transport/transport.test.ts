import { once } from 'node:events';
import { createServer as createHttpServer, type RequestListener } from 'node:http';
import { constants, createSecureServer, type ServerHttp2Stream } from 'node:http2';
import { createServer as createHttpsServer } from 'node:https';
import { connect as connectTcp, createServer as createTcpServer, Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';
import { inspect } from 'node:util';
import { Worker } from 'node:worker_threads';
import { gzipSync } from 'node:zlib';
import { selfSigned } from '@netloom/test-support';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { at, base64, clientFor, CONFIG_MAPS, failureOf } from '../testing/fixtures.js';
import { listen, reply, serve, splice, tcpRelay } from '../testing/servers.js';

const identity = await selfSigned('server');
const VERSION = { gitVersion: 'v1.2.3' };
const trusting = (server: string) => ({
  server,
  'certificate-authority-data': base64(identity.cert),
});
const many = <T>(count: number, work: () => Promise<T>) =>
  Promise.all(Array.from({ length: count }, work));
const answer: RequestListener = (_, response) => reply(response, 200, VERSION);

function answerStream(stream: ServerHttp2Stream) {
  stream.respond({ ':status': 200 });
  stream.end(JSON.stringify(VERSION));
}

/** `index` counts requests from 0. */
function serveHttp2(handle: (stream: ServerHttp2Stream, index: number) => void = answerStream) {
  let requests = 0;
  const server = createSecureServer(identity);
  server.on('stream', (stream) =>
    handle(
      stream.on('error', () => undefined),
      requests++,
    ),
  );
  return listen(server, 'https');
}

/** Answers with each fault in turn, and then properly. */
async function serveFaults(...faults: RequestListener[]) {
  const times: number[] = [];
  const { url } = await serve((request, response) => {
    (faults[times.push(performance.now()) - 1] ?? answer)(request, response);
  });
  return { server: url, times };
}
const status =
  (code: number, headers = {}): RequestListener =>
  (_, response) =>
    reply(response, code, { message: 'not\nnow' }, headers);

describe('retries', () => {
  it('gets past 5xx, 429, a lost connection, half a reply and a timeout', async () => {
    const { server } = await serveFaults(
      status(500),
      status(503),
      status(429),
      (request) => request.socket.destroy(),
      (_, response) => response.write('{"git', () => response.destroy()),
      (_, response) => response.end('{"git'),
      () => undefined,
    );
    const kube = await clientFor({ server }, {}, { requestTimeoutMs: 1000 });
    expect(await kube.version()).toBe('v1.2.3');
  });

  it.each([
    { 'retry-after': '1' },
    { date: 'Mon, 01 Jan 2001 00:00:00 GMT', 'retry-after': 'Mon, 01 Jan 2001 00:00:01 GMT' },
  ])('waits as long as it is told: %o', async (headers) => {
    const { server, times } = await serveFaults(status(429, headers));
    await (await clientFor({ server })).version();
    expect(times[1]! - times[0]!).toBeGreaterThan(900);
  });

  it.each([
    [503, 3],
    [400, 1],
    [501, 1],
  ])('gives up on %i after %i', async (code, attempts) => {
    const { server, times } = await serveFaults(...Array(9).fill(status(code)));
    const kube = await clientFor({ server }, {}, { retry: { attempts: 3, baseDelayMs: 1 } });
    expect(await failureOf(kube.version())).toMatchObject({
      code: 'kube-api',
      message: `Cannot read the server's version: not now (HTTP ${code})`,
    });
    expect(times).toHaveLength(attempts);
  });

  it('gives up on a server that never replies', async () => {
    const { url } = await serve(() => undefined);
    const kube = await clientFor({ server: url }, {}, { requestTimeoutMs: 100 });
    expect((await failureOf(kube.version())).message).toBe(
      `Cannot reach ${url}: no reply within 0.1 s`,
    );
  });
});

describe('a wrong address', () => {
  /** Counts attempts, which are what takes the time, since a busy machine stretches any clock. */
  function dialsTo(port: number | string) {
    const spy = vi.spyOn(Socket.prototype, 'connect');
    onTestFinished(() => spy.mockRestore());
    return () => spy.mock.calls.flat(2).filter((to) => Object(to).port === Number(port));
  }

  it('fails quickly if nothing listens', async () => {
    const { url, stop } = await serveHttp2();
    stop();
    const kube = await clientFor({ server: url.replace('//', '//me:secret@') }, {}, { retry: {} });
    const dials = dialsTo(new URL(url).port);
    expect(await failureOf(kube.version())).toMatchObject({
      code: 'kube-unreachable',
      message: `Cannot reach ${url}: connection refused`,
      status: undefined,
    });
    expect(dials()).toHaveLength(3);
  });

  // Linux drops what a full backlog cannot take, just as a firewall does.
  it.runIf(process.platform === 'linux')(
    'fails in two seconds if packets are dropped',
    async () => {
      const worker = new Worker(
        `const server = require('net').createServer().listen({ host: '127.0.0.1', port: 0, backlog: 1 }, () => {
        require('worker_threads').parentPort.postMessage(server.address().port);
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
      });`,
        { eval: true },
      );
      const [port] = await once(worker, 'message');
      const backlog = [1, 2, 3].map(() =>
        connectTcp(port, '127.0.0.1').on('error', () => undefined),
      );
      onTestFinished(async () => {
        for (const socket of backlog) socket.destroy();
        await worker.terminate();
      });
      const kube = await clientFor({ server: `https://127.0.0.1:${port}` });
      const dials = dialsTo(port);
      expect((await failureOf(kube.version())).message).toContain('no connection within 2 s');
      expect(dials()).toHaveLength(1);
    },
  );

  it('says so if the server does not speak TLS', async () => {
    const { port } = await serve(answer);
    const kube = await clientFor({ server: `127.0.0.1:${port}` });
    expect(await failureOf(kube.version())).toMatchObject({
      code: 'kube-tls',
      message: `TLS with https://127.0.0.1:${port} failed: wrong version number`,
    });
  });

  it.each(['<html>Sign in</html>', '{}', ''])('does not take %j for an answer', async (body) => {
    const kube = await clientFor({
      server: (await serve((_, response) => response.end(body))).url,
    });
    const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' } };
    const calls = [
      kube.version(),
      kube.discover(),
      kube.get(at('a')),
      kube.list(CONFIG_MAPS),
      kube.apply(at('a'), object),
    ];
    for (const error of await Promise.all(calls.map(failureOf))) {
      expect(error.message).toContain("not the Kubernetes API's");
    }
  });
});

describe('requests', () => {
  it('keep the path prefix, and unpack gzip', async () => {
    const { url } = await serve((request, response) => {
      const gitVersion = `${request.url} ${request.headers['accept-encoding']}`;
      response.setHeader('content-encoding', 'gzip').end(gzipSync(JSON.stringify({ gitVersion })));
    });
    const kube = await clientFor({ server: `${url}/k8s/c-1/` });
    expect(await kube.version()).toBe('/k8s/c-1/version gzip');
    expect(kube.server).toBe(`${url}/k8s/c-1`);
  });

  it('share as many HTTP/1.1 connections as may be in flight', async () => {
    const { url, sockets } = await listen(createHttpsServer(identity, answer), 'https');
    const kube = await clientFor(trusting(url), {}, { concurrency: 4 });
    await many(100, () => kube.version());
    // One more found out that there is no HTTP/2.
    expect(sockets).toHaveLength(5);
    kube.close();
    await vi.waitFor(() => expect(sockets.filter((socket) => !socket.destroyed)).toEqual([]));
    expect(await kube.version()).toBe('v1.2.3');
  });

  it('reject with the reason of an abort, whether sent, waiting to retry or queued', async () => {
    const warned = vi.fn();
    process.once('warning', warned);
    onTestFinished(() => void process.off('warning', warned));
    const { server, times } = await serveFaults(
      status(429, { 'retry-after': '60' }),
      () => undefined,
    );
    const kube = await clientFor({ server }, {}, { concurrency: 2 });
    const stop = new AbortController();
    const calls = many(50, () => failureOf(kube.version(stop)));
    await vi.waitFor(() => expect(times).toHaveLength(2));
    stop.abort('enough');
    expect(new Set(await calls)).toEqual(new Set(['enough']));
    await expect(kube.version(stop)).rejects.toBe('enough');
    expect(await kube.version()).toBe('v1.2.3');
    expect(times).toHaveLength(3);
    expect(warned).not.toHaveBeenCalled();
  });

  it('resume the TLS session on a new connection', async () => {
    const server = createHttpsServer(identity, (request, response) => {
      const gitVersion = String((request.socket as TLSSocket).isSessionReused());
      reply(response, 200, { gitVersion }, { connection: 'close' });
    });
    const kube = await clientFor(trusting((await listen(server, 'https')).url));
    await kube.version();
    expect(await kube.version()).toBe('true');
  });
});

describe('HTTP/2', () => {
  it('moves to a new connection on GOAWAY, at no cost in attempts', async () => {
    const { url, sockets } = await serveHttp2((stream) => {
      if (stream.id === 19) stream.session!.goaway(constants.NGHTTP2_NO_ERROR, stream.id);
      answerStream(stream);
    });
    const kube = await clientFor(trusting(url), {}, { retry: { attempts: 1 } });
    expect(new Set(await many(200, () => kube.version()))).toEqual(new Set(['v1.2.3']));
    expect(sockets.length).toBeGreaterThan(1);
  });

  it.each<[string, (stream: ServerHttp2Stream, socket: Socket) => void]>([
    ['a reset stream', (stream) => stream.destroy(new Error('reset'))],
    ['a failed session', (stream) => stream.session!.destroy(new Error('failed'))],
    ['a closed socket', (_, socket) => socket.destroy()],
    ['a reset socket', (_, socket) => socket.resetAndDestroy()],
  ])('repeats a request whose reply is cut by %s', async (_, cut) => {
    const { port } = await serveHttp2((stream, index) => {
      if (index > 0) return answerStream(stream);
      stream.respond({ ':status': 200 });
      stream.write('{"git', () => setTimeout(cut, 30, stream, relay.sockets[0]!));
    });
    const relay = await tcpRelay(port);
    expect(await (await clientFor(trusting(relay.url))).version()).toBe('v1.2.3');
  });

  it('replaces a connection that has gone silent, even while calls keep giving up early', async () => {
    const relay = await tcpRelay((await serveHttp2()).port);
    const kube = await clientFor(trusting(relay.url), {}, { requestTimeoutMs: 1000 });
    await kube.version();
    relay.sockets[0]!.unpipe();
    await vi.waitFor(() => kube.version({ signal: AbortSignal.timeout(300) }), {
      timeout: 10_000,
      interval: 10,
    });
    expect(relay.sockets).toHaveLength(2);
  });

  it('keeps a connection whose server is only slow', async () => {
    const { url, sockets } = await serveHttp2(() => undefined);
    const kube = await clientFor(trusting(url), {}, { requestTimeoutMs: 500 });
    for (const error of [await failureOf(kube.version()), await failureOf(kube.version())]) {
      expect(error.message).toContain('no reply within');
    }
    expect(sockets).toHaveLength(1);
  });

  it('lets a request in flight finish on close', async () => {
    const { url } = await serveHttp2((stream) => {
      kube.close();
      setTimeout(answerStream, 50, stream);
    });
    const kube = await clientFor(trusting(url), {}, { retry: { attempts: 1 } });
    expect(await kube.version()).toBe('v1.2.3');
  });
});

describe('proxies', () => {
  // Only the proxy knows this name; it joins the tunnel to a server on loopback.
  const cluster = trusting('https://kube.test:6443');

  async function connectProxy(port: number) {
    const proxy = createHttpServer().on('connect', (request, socket: Socket) => {
      const known = request.headers['proxy-authorization'] === `Basic ${base64('me:p@ss')}`;
      if (!known || request.url !== 'kube.test:6443') return socket.end('HTTP/1.1 407 Who\r\n\r\n');
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      splice(socket, port);
    });
    return `127.0.0.1:${(await listen(proxy)).port}`;
  }

  it('tunnels through proxy-url and HTTPS_PROXY', async () => {
    const http2 = await connectProxy((await serveHttp2()).port);
    const http1 = await connectProxy((await listen(createHttpsServer(identity, answer))).port);
    const clients = [
      await clientFor({ ...cluster, 'proxy-url': `http://me:p%40ss@${http2}` }),
      await clientFor(cluster, {}, { env: { HTTPS_PROXY: `me:p%40ss@${http1}` } }),
    ];
    for (const kube of clients) expect(await kube.version()).toBe('v1.2.3');
  });

  it("names a proxy that refuses, but not the proxy's password", async () => {
    const proxy = await connectProxy((await serveHttp2()).port);
    const kube = await clientFor({ ...cluster, 'proxy-url': `http://me:hunter2@${proxy}` });
    const error = await failureOf(kube.version());
    expect(error.message).toBe(
      `Cannot reach https://kube.test:6443 through the proxy ${proxy}: the proxy answered 407 Who`,
    );
    expect(inspect(error, { depth: 9 })).not.toContain('hunter2');
  });

  it('tunnels through SOCKS5', async () => {
    const { port } = await serveHttp2();
    const proxy = createTcpServer(async (socket) => {
      await once(socket, 'data');
      socket.write(Buffer.from([5, 0]));
      const [request] = await once(socket, 'data');
      if (!request.includes('kube.test')) return socket.destroy();
      socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
      splice(socket, port);
    });
    const kube = await clientFor({ ...cluster, 'proxy-url': (await listen(proxy, 'socks5')).url });
    expect(await kube.version()).toBe('v1.2.3');
  });
});
