import { expect, it } from 'vitest';
import { roleBinding } from '../testing/objects.js';
import { permissionsBetween } from './permissions.js';

const role = (...rules: object[]) => ({
  apiVersion: 'rbac.authorization.k8s.io/v1',
  kind: 'ClusterRole',
  metadata: { name: 'a' },
  rules: rules.map((rule) => ({ apiGroups: [''], resources: ['pods'], verbs: ['get'], ...rule })),
});
const urls = (url: string) => ({ apiGroups: [], resources: [], nonResourceURLs: [url] });

it.each([
  [role({ verbs: ['get', 'list'] }), role({ verbs: ['list'] }, {}), []],
  [role({}), role({ verbs: ['*'] }), ['* on pods']],
  [role({ resourceNames: ['a'] }), role({}), ['get on pods']],
  [role({}), role({ apiGroups: ['*'], resources: ['*'] }), ['get on *.*']],
  [role({ resources: ['pods/log'] }), role({ resources: ['*/log'] }), ['get on */log']],
  [role(urls('/api/a')), role(urls('/api/*')), ['get on /api/*']],
  [undefined, role({ apiGroups: ['x.io'], resources: ['a/status'] }), ['get on a.x.io/status']],
  [undefined, role({ resourceNames: ['a'] }), ['get on pods [a]']],
  [
    undefined,
    roleBinding('a', 'view'),
    ['ClusterRole view for ServiceAccount kube-system/default'],
  ],
])('counts only what is wider as gained, and its reverse as lost (%#)', (narrow, wide, rights) => {
  expect(permissionsBetween(narrow, wide).permissions).toEqual({ gained: rights, lost: [] });
  expect(permissionsBetween(wide, narrow).permissions).toEqual({ gained: [], lost: rights });
});
