import { valueAt } from '@netloom/core';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { isKubeError, type Resource } from './index.js';
import { at, base64, clientFor, CONFIG_MAPS, configMap, failureOf } from './testing/fixtures.js';
import { useControlPlane } from './testing/plane.js';
import { faultProxy, reply, tcpRelay, type Exchange } from './testing/servers.js';

const real = useControlPlane();

const cluster = () => ({
  server: real.plane.server,
  'certificate-authority-data': base64(real.plane.ca),
});
const admin = () => ({ token: real.plane.token });
const through = async (decide: (exchange: Exchange) => void) =>
  clientFor({ server: (await faultProxy(real.plane, decide)).url }, admin());
const clusterWide = (apiVersion: string, kind: string, plural: string): Resource => ({
  apiVersion,
  kind,
  plural,
  namespaced: false,
});

describe('objects', () => {
  it('creates, reads, replaces, patches and deletes', async () => {
    const { kube } = real;
    const created = await kube.create(at('life'), configMap('life', { a: '1' }));
    expect(created.metadata.managedFields).toMatchObject([{ manager: 'netloom' }]);
    const again = await failureOf(kube.create(at('life'), configMap('life')));
    expect(again).toMatchObject({ code: 'kube-api', status: 409, reason: 'AlreadyExists' });
    expect([isKubeError(again), isKubeError(again, 404, 409), isKubeError(again, 404)]).toEqual([
      true,
      true,
      false,
    ]);

    await kube.replace(at('life'), { ...created, data: { a: '2', b: '2' } });
    expect(await failureOf(kube.replace(at('life'), created))).toMatchObject({
      reason: 'Conflict',
    });
    await kube.patch(at('life'), { data: { a: null } });
    await kube.patch(at('life'), [{ op: 'add', path: '/data/c', value: '3' }]);
    expect((await kube.get(at('life')))?.data).toEqual({ b: '2', c: '3' });

    await kube.delete(at('life'));
    await kube.delete(at('life'));
    expect(await kube.get(at('life'))).toBeUndefined();
  });

  it("applies over another manager's field", async () => {
    await real.kube.create(at('forced'), configMap('forced', { a: '1' }));
    expect((await real.kube.apply(at('forced'), configMap('forced', { a: '2' }))).data).toEqual({
      a: '2',
    });
  });

  it('applies any text unchanged', async () => {
    const awkward = fc.constantFrom(
      ...'\0\t\r\n "#\\/\x7f\x85\x9f\xa0\u2028\u2029\ufeff\ufffe\uffff😀',
    );
    const text = fc.string({
      unit: fc.oneof(awkward, fc.string({ unit: 'binary', maxLength: 1 })),
    });
    await fc.assert(
      fc.asyncProperty(text, async (value) => {
        const applied = await real.kube.apply(at('text'), configMap('text', { value }));
        expect(applied.data).toEqual({ value });
      }),
      { seed: 1, numRuns: 60 },
    );
  });

  it('changes nothing in a dry run', async () => {
    const { kube } = real;
    const dryRun = { dryRun: true };
    await kube.create(at('dry'), configMap('dry'), dryRun);
    const before = await kube.create(at('dry'), configMap('dry', { a: '1' }));
    await kube.apply(at('dry'), configMap('dry', { a: '2' }), dryRun);
    await kube.replace(at('dry'), configMap('dry', { a: '3' }), dryRun);
    await kube.patch(at('dry'), { data: { a: '4' } }, dryRun);
    await kube.delete(at('dry'), dryRun);
    expect(await kube.get(at('dry'))).toEqual(before);
  });

  it('spares a successor of the object that was to be deleted', async () => {
    const { kube } = real;
    const first = await kube.create(at('heir'), configMap('heir'));
    await kube.delete(at('heir'), { uid: first.metadata.uid });
    const second = await kube.create(at('heir'), configMap('heir'));
    await kube.delete(at('heir'), { uid: first.metadata.uid });
    expect(await kube.get(at('heir'))).toEqual(second);
  });

  it('refuses an address that would reach something else', async () => {
    await real.kube.apply(at('bystander'), configMap('bystander'));
    const addresses = [
      ...['', '.', '..', 'bystander/', '\ud800'].map((name) => at(name)),
      { resource: CONFIG_MAPS, name: 'bystander' },
    ];
    for (const address of addresses) {
      expect(await failureOf(real.kube.delete(address))).toMatchObject({ code: 'kube-address' });
    }
    await real.kube.delete(at('bystander?x'));
    expect(await real.kube.get(at('bystander'))).toBeDefined();
  });

  it('keeps an odd name whole', async () => {
    const roles = clusterWide('rbac.authorization.k8s.io/v1', 'ClusterRole', 'clusterroles');
    const name = 'odd:name #1?&é';
    await real.kube.apply(at(name, roles), {
      apiVersion: roles.apiVersion,
      kind: roles.kind,
      metadata: { name },
    });
    expect((await real.kube.get(at(name, roles)))?.metadata.name).toBe(name);
  });

  it('writes a subresource', async () => {
    const node = { resource: clusterWide('v1', 'Node', 'nodes'), name: 'a' };
    await real.kube.create(node, { apiVersion: 'v1', kind: 'Node', metadata: { name: 'a' } });
    await real.kube.patch(
      { ...node, subresource: 'status' },
      { status: { capacity: { pods: '7' } } },
    );
    expect(valueAt(await real.kube.get(node), 'status', 'capacity', 'pods')).toBe('7');
  });

  it('passes on each warning', async () => {
    const warnings: string[] = [];
    const object = { ...configMap('warned'), 'a,é': 1, b: 2 };
    await real.kube.create(at('warned'), object, { onWarning: (text) => warnings.push(text) });
    expect(warnings).toEqual(['unknown field "a,é"', 'unknown field "b"']);
  });

  it('names the fields that the server rejects', async () => {
    const error = await failureOf(real.kube.apply(at('bad'), configMap('bad', { 'a b': '' })));
    expect(error).toMatchObject({
      status: 422,
      reason: 'Invalid',
      causes: [{ field: 'data[a b]' }],
    });
    expect(error.message).toMatch(/^Cannot apply ConfigMap default\/bad: /);
  });

  it.each([
    ['an unknown field', { ...configMap('misfit'), dta: {} }],
    ['a wrong type', configMap('misfit', { a: 1 })],
  ])('does not repeat an apply with %s', async (_, object) => {
    let requests = 0;
    const kube = await through(({ pass }) => void (requests++, pass()));
    expect((await failureOf(kube.apply(at('misfit'), object))).serverMessage).toMatch(
      /\.d(ta|ata\.a)/,
    );
    expect(requests).toBe(1);
  });

  it('hears a refusal that comes while a large object is still being sent', async () => {
    const huge = configMap('huge', { blob: 'x'.repeat(8_000_000) });
    const stranger = await clientFor(cluster(), { token: 'wrong' });
    expect(await failureOf(real.kube.apply(at('huge'), huge))).toMatchObject({ status: 413 });
    expect(await failureOf(stranger.apply(at('huge'), huge))).toMatchObject({ status: 401 });
  });

  it('carries many large objects at once over one connection', async () => {
    const relay = await tcpRelay(Number(new URL(real.plane.server).port));
    const kube = await clientFor({ ...cluster(), server: relay.url }, admin());
    const data = { blob: 'x'.repeat(400_000) };
    const applies = Array.from({ length: 50 }, () =>
      kube.apply(at('big'), configMap('big', data), { dryRun: true }),
    );
    for (const object of await Promise.all(applies)) expect(object.data).toEqual(data);
    expect(relay.sockets).toHaveLength(1);
  });
});

describe('lists', () => {
  const names = Array.from({ length: 510 }, (_, index) => `page-${String(index).padStart(3, '0')}`);
  const options = { namespace: 'default', labelSelector: 'set in (paged)' };
  let filled: Promise<unknown>;
  const fill = () =>
    (filled ??= Promise.all(
      names.map((name) => real.kube.apply(at(name), configMap(name, { name }, { set: 'paged' }))),
    ));

  it('follows every page', async () => {
    await fill();
    const items = await real.kube.list(CONFIG_MAPS, options);
    expect(items).toMatchObject(names.map((name) => configMap(name, { name }, { set: 'paged' })));
  });

  it('starts again when the snapshot keeps expiring', async () => {
    await fill();
    const kube = await through(({ request, response, pass }) =>
      request.url!.includes('continue=') ? reply(response, 410, { reason: 'Expired' }) : pass(),
    );
    expect((await kube.list(CONFIG_MAPS, options)).map(({ metadata }) => metadata.name)).toEqual(
      names,
    );
  });

  it('fetches metadata alone', async () => {
    const { metadata } = await real.kube.apply(at('meta'), configMap('meta', { a: '1' }));
    const expected = { apiVersion: 'v1', kind: 'ConfigMap', metadata };
    const select = (name: string) =>
      real.kube.list(CONFIG_MAPS, { metadataOnly: true, fieldSelector: `metadata.name=${name}` });
    expect(await real.kube.get(at('meta'), { metadataOnly: true })).toEqual(expected);
    expect(await select('meta')).toEqual([expected]);
    expect(await select('none')).toEqual([]);
  });
});

describe('discovery', () => {
  const withoutAggregation = ({ request, pass }: Exchange) => {
    request.headers.accept = 'application/json';
    pass();
  };

  it('takes two requests', async () => {
    const paths: string[] = [];
    const kube = await through(({ request, pass }) => void (paths.push(request.url!), pass()));
    expect((await kube.discover()).find('v1', 'ConfigMap')).toEqual(CONFIG_MAPS);
    expect(paths.sort()).toEqual(['/api', '/apis']);
  });

  it.each([
    ['aggregated', async () => real.kube],
    ['per group', () => through(withoutAggregation)],
  ])('%s, survives an API service that points nowhere', async (_, client) => {
    const resource = clusterWide('apiregistration.k8s.io/v1', 'APIService', 'apiservices');
    const name = 'v1.gone.example.com';
    await real.kube.apply(
      { resource, name },
      {
        apiVersion: resource.apiVersion,
        kind: resource.kind,
        metadata: { name },
        spec: {
          group: 'gone.example.com',
          version: 'v1',
          groupPriorityMinimum: 100,
          versionPriority: 100,
          service: { namespace: 'default', name: 'gone' },
        },
      },
    );
    const kube = await client();
    await vi.waitFor(
      async () => expect((await kube.discover()).unavailable).toEqual(['gone.example.com/v1']),
      20_000,
    );

    const discovery = await kube.discover();
    expect(discovery.preferred('', 'ConfigMap')).toEqual(CONFIG_MAPS);
    expect(discovery.find(resource.apiVersion, resource.kind)).toEqual(resource);
    expect(discovery.preferred('autoscaling', 'HorizontalPodAutoscaler')?.apiVersion).toBe(
      'autoscaling/v2',
    );
    expect(discovery.find('autoscaling/v1', 'HorizontalPodAutoscaler')).toBeDefined();
    expect(discovery.find('apps/v1', 'Scale')).toBeUndefined();
  });
});

describe('access', () => {
  it('reads the version and the time', async () => {
    const before = Date.now();
    expect(await real.kube.version()).toMatch(/^v1\.\d+\./);
    // The header is cut to the second.
    expect(real.kube.serverTime().getTime()).toBeGreaterThan(before - 2000);
    expect(real.kube.serverTime().getTime()).toBeLessThan(Date.now() + 1000);
  });

  it('impersonates', async () => {
    const resource = clusterWide(
      'authentication.k8s.io/v1',
      'SelfSubjectReview',
      'selfsubjectreviews',
    );
    const kube = await clientFor(cluster(), {
      ...admin(),
      as: 'zoë',
      'as-uid': '7',
      'as-groups': ['a, b', 'c'],
      'as-user-extra': { 'example.com/team': ['net'] },
    });
    const review = {
      apiVersion: resource.apiVersion,
      kind: resource.kind,
      metadata: { name: 'me' },
    };
    expect(
      valueAt(await kube.create({ resource, name: 'me' }, review), 'status', 'userInfo'),
    ).toEqual({
      username: 'zoë',
      uid: '7',
      groups: ['a, b', 'c', 'system:authenticated'],
      extra: { 'example.com/team': ['net'] },
    });
  });

  it.each([
    [
      'kube-unauthorized',
      /did not accept the credentials/,
      () => clientFor(cluster(), { token: 'wrong' }),
    ],
    [
      'kube-forbidden',
      /get ConfigMap default\/a: .*User "guest"/,
      () => clientFor(cluster(), { ...admin(), as: 'guest' }),
    ],
    ['kube-tls', /certificate/, () => clientFor({ server: real.plane.server }, admin())],
    [
      'kube-tls',
      /other\.test/,
      () => clientFor({ ...cluster(), 'tls-server-name': 'other.test' }, admin()),
    ],
  ])('gives every one of many calls %s, in one line', async (code, message, client) => {
    const kube = await client();
    for (const error of await Promise.all(
      Array.from({ length: 50 }, () => failureOf(kube.get(at('a')))),
    )) {
      expect(error).toMatchObject({
        code,
        message: expect.stringMatching(message),
        hint: expect.any(String),
      });
      expect(error.message).not.toContain('\n');
    }
  });
});
