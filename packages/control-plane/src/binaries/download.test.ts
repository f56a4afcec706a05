import { createHash, randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import https from 'node:https';
import { connect, createServer as createSilentServer } from 'node:net';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { selfSigned } from '@netloom/test-support';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { makeArchive } from '../testing/archive.js';
import { firstLine, listen, runUser, temporaryDirectory } from '../testing/support.js';
import { download } from './download.js';

afterEach(() => vi.unstubAllEnvs());

/** Downloads from a loopback server, with no proxy but the one given. */
async function downloadFrom(
  handler: RequestListener,
  options: Parameters<typeof download>[2] = {},
  proxy?: string,
  noProxy?: string,
) {
  for (const name of Object.keys(process.env))
    if (/proxy$/i.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv('HTTP_PROXY', proxy);
  vi.stubEnv('NO_PROXY', noProxy);
  const file = join(temporaryDirectory(), 'file');
  const sha512 = await download(`http://${await listen(createServer(handler))}/`, file, options);
  return { sha512, bytes: readFileSync(file) };
}

it('follows redirects, reports progress and returns the digest', async () => {
  const content = randomBytes(2_000_000);
  const progress: string[] = [];
  const { sha512, bytes } = await downloadFrom(
    ({ url }, response) => {
      if (url === '/asset') response.end(content);
      else response.writeHead(302, { location: url === '/' ? '/next' : 'asset' }).end();
    },
    { onProgress: (line) => progress.push(line) },
  );
  expect(bytes.equals(content)).toBe(true);
  expect(sha512).toBe(createHash('sha512').update(content).digest('hex'));
  expect(progress).toHaveLength(11);
  expect(progress.at(-1)).toBe('Downloaded 2.0 of 2.0 MB');
});

it.each<[string, RequestListener]>([
  ['HTTP 404 Not Found', (_, response) => response.writeHead(404).end()],
  ['more than 10 redirects', (_, response) => response.writeHead(302, { location: '/' }).end()],
  ['socket hang up', (_, response) => response.destroy()],
  [
    'aborted',
    (_, response) =>
      response.writeHead(200, { 'content-length': 9 }).write('half', () => response.destroy()),
  ],
])('fails with "%s"', async (reason, handler) => {
  await expect(downloadFrom(handler)).rejects.toMatchObject({
    code: 'download-failed',
    message: expect.stringContaining(reason),
  });
});

it.each<[string, RequestListener]>([
  ['before', () => undefined],
  ['during', (_, response) => response.write('half')],
])('gives up on a server that falls silent %s its answer', async (_, handler) => {
  await expect(downloadFrom(handler, { stallMs: 200 })).rejects.toThrow('no data for 0.2 s');
});

it("rejects with the signal's reason when cancelled", async () => {
  const cancel = new AbortController();
  const reason = new Error('enough');
  await expect(downloadFrom(() => cancel.abort(reason), { signal: cancel.signal })).rejects.toBe(
    reason,
  );
});

describe('a proxy', () => {
  it('in HTTPS_PROXY carries the download', async () => {
    const { bytes, sha512 } = await makeArchive();
    const tls = await selfSigned('origin');
    const origin = await listen(https.createServer(tls, (_, response) => response.end(bytes)));
    const tunnels: unknown[] = [];
    const proxy = await listen(
      createServer().on('connect', ({ url, headers }, client) => {
        tunnels.push([url, headers['proxy-authorization']]);
        const upstream = connect(Number(origin.split(':')[1]), '127.0.0.1');
        client.write('HTTP/1.1 200 OK\r\n\r\n');
        client.pipe(upstream.on('error', () => client.destroy())).pipe(client);
      }),
    );
    const trusted = join(temporaryDirectory(), 'ca.pem');
    writeFileSync(trusted, tls.cert);

    const user = runUser(['find', `https://${origin}/envtest.tar.gz`, sha512], {
      HTTPS_PROXY: `http://me:secret@${proxy}`,
      NETLOOM_CACHE_DIR: temporaryDirectory(),
      NODE_EXTRA_CA_CERTS: trusted,
    });
    expect(readFileSync(await firstLine(user), 'utf8')).toContain('echo etcd');
    expect(tunnels).toEqual([[origin, `Basic ${btoa('me:secret')}`]]);
  });

  it('that never answers is given up on', async () => {
    const proxy = `http://${await listen(createSilentServer())}`;
    await expect(
      downloadFrom((_, response) => response.end(), { stallMs: 200 }, proxy),
    ).rejects.toThrow('no data');
  });

  it('is passed by for a range in NO_PROXY', async () => {
    const proxy = `http://${await listen(createServer())}`;
    const answer: RequestListener = (_, response) => response.end('direct');
    const { bytes } = await downloadFrom(answer, {}, proxy, '127.0.0.0/8');
    expect(bytes.toString()).toBe('direct');
  });

  it('that is mistyped is reported without its password', async () => {
    const error = await downloadFrom(
      (_, response) => response.end(),
      {},
      'http://me:secret@127.0.0.1:port',
    ).catch((error) => error);
    expect(error.message).toContain('not a valid URL');
    expect(inspect(error)).not.toContain('secret');
  });
});
