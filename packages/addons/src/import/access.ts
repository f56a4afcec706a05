import { isDeepStrictEqual } from 'node:util';
import { valueAt, type KubeObject, type Patch } from '@netloom/core';
import { listAt } from '../objects/content.js';

/** What a live role or binding grants and the rendered one does not. The running daemon may need it. */
export function lostAccess(rendered: KubeObject, live: KubeObject): NonNullable<Patch['json']> {
  const [rules, subjects] = [listAt(rendered, 'rules'), listAt(rendered, 'subjects')];
  const append = (field: string, items: unknown[]): NonNullable<Patch['json']> => {
    if (rendered[field]) return items.map((value) => ({ op: 'add', path: `/${field}/-`, value }));
    return items.length > 0 ? [{ op: 'add', path: `/${field}`, value: items }] : [];
  };
  const movesRole = ['kind', 'name'].some(
    (field) => valueAt(rendered, 'roleRef', field) !== valueAt(live, 'roleRef', field),
  );
  return [
    // A controller fills in the rules of an aggregated role.
    ...append(
      'rules',
      listAt(live, 'rules').filter((rule) => !live.aggregationRule && !isCovered(rule, rules)),
    ),
    ...append(
      'subjects',
      listAt(live, 'subjects').filter((one) => !subjects.some((own) => isSameSubject(own, one))),
    ),
    ...(movesRole ? [{ op: 'replace' as const, path: '/roleRef', value: live.roleRef }] : []),
  ];
}

function isSameSubject(...pair: unknown[]): boolean {
  const [a, b] = pair.map((one) => ['kind', 'name', 'namespace'].map((key) => valueAt(one, key)));
  return isDeepStrictEqual(a, b);
}

const PARTS = ['verbs', 'apiGroups', 'resources', 'nonResourceURLs', 'resourceNames'];

/** Whether every single permission in the rule is in one of the others. */
function isCovered(rule: unknown, others: readonly unknown[], [part, ...rest] = PARTS): boolean {
  if (part === undefined) return others.length > 0;
  const own = listAt(rule, part);
  return (own.length > 0 ? own : [undefined]).every((value) =>
    isCovered(
      rule,
      others.filter((other) => {
        const granted = listAt(other, part);
        if (granted.length === 0) return value === undefined || part === 'resourceNames';
        return granted.includes(value) || (part !== 'resourceNames' && granted.includes('*'));
      }),
      rest,
    ),
  );
}
