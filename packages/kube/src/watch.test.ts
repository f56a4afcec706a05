import type { KubeObject } from '@netloom/core';
import { expect, it, onTestFinished } from 'vitest';
import { connect, type Kube, type Resource } from './index.js';
import { kubeconfig, tempFile } from './testing/fixtures.js';
import { useControlPlane } from './testing/plane.js';
import { faultProxy, reply, serve } from './testing/servers.js';
import type { WatchOptions } from './types.js';

const real = useControlPlane();
const MAPS: Resource = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  plural: 'configmaps',
  namespaced: true,
};
const eventually = <T>(read: () => T) => expect.poll(read, { timeout: 30_000, interval: 20 });
const at = (name: string) => ({ resource: MAPS, namespace: 'default', name });

const put = (group: string, name: string, text = '') =>
  real.kube.apply(at(name), {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: { name, labels: { group } },
    data: { text },
  });

async function clientOf(server: string, token = 'none') {
  const kube = await connect({ kubeconfig: tempFile(kubeconfig({ server }, { token })), env: {} });
  onTestFinished(() => kube.close());
  return kube;
}

function follow(kube: Kube, group: string, overrides: Partial<WatchOptions<KubeObject>> = {}) {
  const stop = new AbortController();
  const seen: string[] = [];
  const errors: unknown[] = [];
  const done = kube.watch(MAPS, {
    signal: stop.signal,
    labelSelector: `group=${group}`,
    select: (object) => object,
    onList: (all) => seen.push(`list ${all.map(({ metadata }) => metadata.name)}`),
    onChange: ({ metadata }) => seen.push(`change ${metadata.name}`),
    onDelete: ({ metadata }) => seen.push(`delete ${metadata.name}`),
    onError: (error) => errors.push(error),
    ...overrides,
  });
  onTestFinished(() => stop.abort());
  return { seen, errors, done, stop };
}

it('lists, follows, and leaves the queue free', async () => {
  const kube = await connect({ kubeconfig: real.plane.kubeconfig, env: {}, concurrency: 1 });
  await put('plain', 'a');
  const texts: unknown[] = [];
  const watch = follow(kube, 'plain', { onChange: ({ data }) => texts.push(data) });
  await eventually(() => watch.seen).toEqual(['list a']);
  // Many frames long, so that some end within a character.
  const text = '€'.repeat(100_000);
  await put('plain', 'b', text);
  await put('other', 'c');
  await kube.delete(at('a'));
  await eventually(() => watch.seen).toEqual(['list a', 'delete a']);
  expect(texts).toEqual([{ text }]);
  watch.stop.abort();
  await watch.done;
  expect(watch.errors).toEqual([]);
  kube.close();
});

it('resumes after a lost connection, with nothing missed or repeated', async () => {
  let down = false;
  const proxy = await faultProxy(real.plane, ({ response, pass }) =>
    down ? response.destroy() : pass(),
  );
  const watch = follow(await clientOf(proxy.url, real.plane.token), 'cut');
  await eventually(() => watch.seen).toEqual(['list ']);
  await put('cut', 'd');
  await eventually(() => watch.seen).toHaveLength(2);
  down = true;
  proxy.sockets.forEach((socket) => socket.destroy());
  await put('cut', 'e');
  await real.kube.delete(at('d'));
  await eventually(() => watch.errors[0]).toMatchObject({ code: 'kube-unreachable' });
  down = false;
  await eventually(() => watch.seen).toEqual(['list ', 'change d', 'change e', 'delete d']);
});

it('ends with the error of a callback', async () => {
  const failure = new Error('mine');
  const watch = follow(real.kube, 'throws', {
    onChange() {
      throw failure;
    },
  });
  const outcome = watch.done.catch((error: unknown) => error);
  await eventually(() => watch.seen).toHaveLength(1);
  await put('throws', 'f');
  expect(await outcome).toBe(failure);
});

const event = (type: string, object: object) => `${JSON.stringify({ type, object })}\n`;
const tooNew = { code: 504, details: { causes: [{ reason: 'ResourceVersionTooLarge' }] } };

it.each([
  ['a bookmark', 200, event('BOOKMARK', { metadata: { resourceVersion: '9' } }), '9'],
  ['a line cut short', 200, '{"type":"ADDED","obj', '1'],
  ["a proxy's page", 200, '<html>\n', '1'],
  ['a refusal', 403, '{}', '1'],
  ['410 as an event', 200, event('ERROR', { code: 410 }), 'list'],
  ['410 as the status', 410, '{}', 'list'],
  ['a restored etcd', 200, event('ERROR', tooNew), 'list'],
])('after %s, goes on from the right place', async (_, status, body, next) => {
  const asked: string[] = [];
  const { url } = await serve((request, response) => {
    const version = new URL(request.url!, 'http://server').searchParams.get('resourceVersion');
    asked.push(version ?? 'list');
    if (asked.length === 1) reply(response, 200, { items: [], metadata: { resourceVersion: '1' } });
    if (asked.length === 2) response.writeHead(status).end(body);
  });
  const watch = follow(await clientOf(url), 'any');
  await eventually(() => asked).toEqual(['list', '1', next]);
  expect(watch.seen).toEqual(['list ']);
});
