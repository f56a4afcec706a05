import { json } from 'node:stream/consumers';
import { send } from '@netloom/io/http';
import { expect, it, onTestFinished } from 'vitest';
import type { ControlPlane } from '../start.js';
import { borrowControlPlane } from './borrow.js';

async function call({ server, ca, token }: ControlPlane, line: string, body?: object) {
  const [method, path] = line.split(' ');
  const type = method === 'PATCH' ? 'merge-patch+json' : 'json';
  const headers = { authorization: `Bearer ${token}`, 'content-type': `application/${type}` };
  const options = { method, ca, headers, body: JSON.stringify(body) };
  const response = await send(new URL(path!, server), options);
  return json(response);
}

async function borrow() {
  const plane = await borrowControlPlane();
  onTestFinished(plane.stop);
  return plane;
}

const SYSTEM = '/api/v1/namespaces/kube-system';
const BUILT_IN_ROLE = '/apis/rbac.authorization.k8s.io/v1/clusterroles/system:basic-user';
const CONFIG_MAPS = '/api/v1/namespaces/default/configmaps';

it('lends the same server again, with nothing of the last borrower in it', async () => {
  const first = await borrow();
  const crd = {
    metadata: { name: 'things.example.com' },
    spec: {
      ...{ group: 'example.com', scope: 'Cluster', names: { kind: 'Thing', plural: 'things' } },
      versions: [
        {
          name: 'v1',
          served: true,
          storage: true,
          schema: { openAPIV3Schema: { type: 'object' } },
        },
      ],
    },
  };
  await call(first, 'POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions', crd);
  await expect
    .poll(() => call(first, 'GET /apis/example.com'), { timeout: 30_000 })
    .toHaveProperty('name');
  await call(first, 'POST /api/v1/namespaces', { metadata: { name: 'held', finalizers: ['a/b'] } });
  await call(first, `PATCH ${SYSTEM}`, { metadata: { annotations: { left: 'behind' } } });
  expect(await call(first, `DELETE ${BUILT_IN_ROLE}`)).toMatchObject({ status: 'Success' });
  await first.stop();

  const second = await borrow();
  expect(second.server).toBe(first.server);
  expect(JSON.stringify(await call(second, 'GET /apis'))).not.toContain('example.com');
  expect(await call(second, 'GET /api/v1/namespaces/held')).toMatchObject({ code: 404 });
  expect(await call(second, `GET ${SYSTEM}`)).not.toHaveProperty('metadata.annotations');
  expect(await call(second, `GET ${BUILT_IN_ROLE}`)).toHaveProperty('rules');
});

it('restores only what it is asked to, however much that is', async () => {
  const plane = await borrow();
  await call(plane, 'POST /api/v1/nodes', { metadata: { name: 'kept' } });
  for (let n = 0; n < 130; n++)
    await call(plane, `POST ${CONFIG_MAPS}`, { metadata: { name: `c${n}` } });
  expect(await call(plane, `GET ${CONFIG_MAPS}`)).toHaveProperty('items.length', 130);
  await plane.restore(['configmaps/default/']);
  expect(await call(plane, `GET ${CONFIG_MAPS}`)).toMatchObject({ items: [] });
  expect(await call(plane, 'GET /api/v1/nodes')).toHaveProperty('items.length', 1);
});
