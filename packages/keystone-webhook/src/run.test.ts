import { once } from 'node:events';
import { copyFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { startCloud } from '@netloom/openstack-sim';
import { createCertificates } from '@netloom/test-support';
import { afterAll, expect, it, onTestFinished, vi } from 'vitest';
import { run } from './run.js';
import { logIn, rawRequest, servedUrl, servingFiles } from './testing/support.js';

const cloud = await startCloud({ tls: true });
afterAll(() => cloud.stop());
const certificates = await createCertificates();

const POLL_POLICY = { timeout: 30_000 };
const tokenReview = (token: string, version = 'v1') => ({
  apiVersion: `authentication.k8s.io/${version}`,
  kind: 'TokenReview',
  spec: { token, audiences: ['vault'] },
});

async function launch(args: string[] = [], variables: NodeJS.ProcessEnv = {}, reloadMs?: number) {
  const files = await servingFiles(certificates);
  const stop = new AbortController();
  let output = '';
  const stream = { write: (text: string) => (output += text) };
  const env = {
    OS_AUTH_URL: new URL(cloud.ids.auth_url).origin,
    KEYSTONE_CA_FILE: cloud.caFile,
    ...variables,
  };
  const io = { env, stdout: stream, stderr: stream, signal: stop.signal, reloadMs };
  const exit = run([...files.flags, '--keystone-timeout=1m30s', ...args], io);
  onTestFinished(async () => {
    stop.abort();
    await exit;
    files.remove();
  });
  async function post(body: unknown, caFile = files.caFile) {
    const url = await vi.waitUntil(() => servedUrl(output), POLL_POLICY);
    const reply = await rawRequest('POST', `${url}?timeout=30s`, { body, caFile });
    return { status: reply.status, body: reply.body };
  }
  async function statusOf(path: string) {
    const url = await vi.waitUntil(() => servedUrl(output), POLL_POLICY);
    return (await rawRequest('GET', new URL(path, url).href, { caFile: files.caFile })).status;
  }
  return { files, exit, post, statusOf, stop: () => stop.abort(), output: () => output };
}

it.each(['v1', 'v1beta1'])(
  "answers %s with upstream's fields, no token and no audience",
  async (version) => {
    const { post } = await launch();
    const { project_id, user_id } = cloud.ids;
    const user = {
      username: 'lab',
      uid: user_id,
      groups: [project_id],
      extra: {
        'alpha.kubernetes.io/identity/roles': expect.arrayContaining(['member']),
        'alpha.kubernetes.io/identity/project/id': [project_id],
        'alpha.kubernetes.io/identity/project/name': ['lab'],
        'alpha.kubernetes.io/identity/user/domain/id': ['default'],
        'alpha.kubernetes.io/identity/user/domain/name': ['Default'],
      },
    };
    const { spec, ...type } = tokenReview(await logIn(cloud), version);
    expect(await post({ ...type, spec })).toEqual({
      status: 200,
      body: { ...type, status: { authenticated: true, user } },
    });
  },
);

it('is ready while Keystone answers, and alive all along', async () => {
  let up = false;
  const keystone = createServer((_, response) =>
    response.end(up ? '{"version": {"id": "v3.14"}}' : '<h1>Back soon</h1>'),
  );
  await once(keystone.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void keystone.close());
  const url = `http://127.0.0.1:${(keystone.address() as AddressInfo).port}`;
  const { statusOf, output } = await launch([`--keystone-url=${url}`]);

  expect([await statusOf('/healthz'), await statusOf('/healthz?ready')]).toEqual([200, 503]);
  expect(output()).toMatch(/Not ready: .*Check --keystone-url/);
  up = true;
  await expect.poll(() => statusOf('/healthz?ready'), POLL_POLICY).toBe(200);
  keystone.close().closeAllConnections();
  await expect.poll(() => statusOf('/healthz?ready'), POLL_POLICY).toBe(503);
  expect(await statusOf('/healthz')).toBe(200);
});

it('refuses one bad token 100 times, in either version, for one call to Keystone', async () => {
  const { post } = await launch();
  cloud.clearRequests();
  for (let round = 0; round < 100; round++) {
    const { spec, ...type } = tokenReview('stray', round % 2 ? 'v1' : 'v1beta1');
    expect(await post({ ...type, spec })).toEqual({
      status: 200,
      body: { ...type, status: { authenticated: false } },
    });
  }
  expect(cloud.requests()).toHaveLength(1);
});

it('answers an outage with 503, and shows the token nowhere', async () => {
  const { post, output } = await launch();
  const token = await logIn(cloud);
  cloud.inject({
    reply: { status: 500, body: { error: { code: 500, title: token, message: token } } },
  });
  const reply = await post(tokenReview(token));
  expect(reply).toMatchObject({
    status: 503,
    body: { message: expect.stringContaining('HTTP 500') },
  });
  expect(await post(tokenReview(token))).toMatchObject({
    body: { status: { authenticated: true } },
  });
  expect(JSON.stringify(reply) + output()).not.toContain(token);
});

it('does not trust Keystone without its CA', async () => {
  const { post } = await launch([], { KEYSTONE_CA_FILE: '' });
  expect(await post(tokenReview('any'))).toMatchObject({
    status: 503,
    body: { message: expect.stringContaining('certificate') },
  });
});

it('turns away what is not a TokenReview', async () => {
  const { post } = await launch();
  for (const body of [
    undefined,
    null,
    [],
    tokenReview('a', 'v2'),
    { ...tokenReview(''), spec: { token: 1 } },
  ]) {
    expect(await post(body)).toMatchObject({ status: 400 });
  }
  expect(await post({ kind: 'SubjectAccessReview' })).toMatchObject({
    status: 400,
    body: { message: expect.stringContaining('RBAC') },
  });
  expect(await post(tokenReview('x'.repeat(66_000)))).toMatchObject({ status: 413 });
});

it('takes up a renewed certificate, but not half of one', async () => {
  const { post, files, output } = await launch([], {}, 20);
  const renewed = await servingFiles();
  onTestFinished(renewed.remove);
  await post(tokenReview(''));
  copyFileSync(renewed.cert, files.cert);
  await expect.poll(output, POLL_POLICY).toContain('Keeping the certificate in use');
  expect(await post(tokenReview(''))).toMatchObject({ status: 200 });
  copyFileSync(renewed.key, files.key);
  await expect.poll(output, POLL_POLICY).toContain('Loaded a new certificate');
  expect(await post(tokenReview(''), renewed.caFile)).toMatchObject({ status: 200 });
});

it('finishes a review that is under way when it is stopped', async () => {
  const { post, stop, exit } = await launch();
  const token = await logIn(cloud);
  cloud.inject({ run: stop });
  expect(await post(tokenReview(token))).toMatchObject({
    body: { status: { authenticated: true } },
  });
  expect(await exit).toBe(0);
});

it("warns of upstream's flags that do nothing", async () => {
  const { output } = await launch(['--kubeconfig=k', '--v=4']);
  expect(output()).toContain('warning: --kubeconfig has no effect.\nwarning: --v has no effect.');
});

it.each<[string[], RegExp, NodeJS.ProcessEnv?]>([
  [['--keystone-policy-file=p'], /Not supported: --keystone-policy-file.*RBAC/],
  [[], /Not supported.*KEYSTONE_SYNC_CONFIG_FILE/, { KEYSTONE_SYNC_CONFIG_FILE: 's' }],
  [[], /--keystone-url/, { OS_AUTH_URL: '' }],
  [['--keystone-url=https://me:hunter2@127.0.0.1'], /^(?!.*hunter2).*no credentials/s],
  [['--keystone-url=https://127.0.0.1/v2.0/'], /end it with \/v3/],
  [['--listen=8443'], /HOST:PORT/],
  [['--cache-ttl=11m'], /10m at most/],
  [['--cache-ttl=9m61s'], /10m at most/],
  [['--cache-size=0'], /whole number/],
  [['--keystone-timeout=0s'], /above 0/],
  [['--tls-cert-file=absent'], /--tls-cert-file.*ENOENT/],
  [['--keystone-ca-file', import.meta.filename], /must name a PEM certificate/],
])('does not start with %j: %s', async (args, message, env) => {
  const { exit, output } = await launch(args, env);
  expect(await exit).toBe(1);
  expect(output()).toMatch(message);
});
