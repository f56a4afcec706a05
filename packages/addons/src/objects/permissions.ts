import { isRecord, valueAt, type KubeObject } from '@netloom/core';
import type { ObjectChange } from '../model/types.js';
import { listAt } from './content.js';
import { groupOf } from './identity.js';

const RBAC = 'rbac.authorization.k8s.io';

/** One verb on one resource or URL. A URL has no `group`. */
interface Right {
  readonly verb: string;
  readonly group?: string;
  readonly resource: string;
  readonly name?: string;
}

/** What a change to a role or a binding comes to. An object that is absent grants nothing. */
export function permissionsBetween(
  before: KubeObject | undefined,
  after: KubeObject | undefined,
): Pick<ObjectChange, 'permissions'> {
  const object = before ?? after;
  if (!object || groupOf(object) !== RBAC) return {};
  const onlyIn = object.kind.endsWith('Binding') ? grantsOnlyIn : rightsOnlyIn;
  return { permissions: { gained: onlyIn(after, before), lost: onlyIn(before, after) } };
}

function grantsOnlyIn(binding: KubeObject | undefined, other: KubeObject | undefined): string[] {
  const shared = new Set(grantsOf(other));
  return [...new Set(grantsOf(binding))].filter((grant) => !shared.has(grant));
}

function grantsOf(binding: KubeObject | undefined): string[] {
  const role = `${valueAt(binding, 'roleRef', 'kind')} ${valueAt(binding, 'roleRef', 'name')}`;
  return listAt(binding, 'subjects')
    .filter(isRecord)
    .map(({ kind, namespace, name }) => {
      const home = kind === 'ServiceAccount' && (namespace || binding?.metadata.namespace);
      return `${role} for ${kind} ${home ? `${home}/` : ''}${name}`;
    });
}

function rightsOnlyIn(role: KubeObject | undefined, other: KubeObject | undefined): string[] {
  const shared = rightsOf(other);
  const rights = rightsOf(role).filter((right) => !shared.some((one) => covers(one, right)));
  const verbs = collect(rights.map((right) => [targetOf(right), right.verb]));
  const targets = collect([...verbs].map(([target, list]) => [list, target]));
  return [...targets].map(([verbList, targetList]) => `${verbList} on ${targetList}`).sort();
}

function collect(pairs: readonly (readonly [string, string])[]): Map<string, string> {
  const sets = new Map<string, Set<string>>();
  for (const [key, value] of pairs) sets.set(key, (sets.get(key) ?? new Set<string>()).add(value));
  return new Map([...sets].map(([key, set]) => [key, [...set].sort().join(', ')]));
}

function rightsOf(role: KubeObject | undefined): Right[] {
  return listAt(role, 'rules').flatMap((rule) => {
    const list = (field: string): string[] => listAt(rule, field).map(String);
    const names = list('resourceNames').length > 0 ? list('resourceNames') : [undefined];
    const targets = [
      ...list('apiGroups').flatMap((group) =>
        list('resources').flatMap((resource) => names.map((name) => ({ group, resource, name }))),
      ),
      ...list('nonResourceURLs').map((resource) => ({ resource })),
    ];
    return list('verbs').flatMap((verb) => targets.map((target) => ({ verb, ...target })));
  });
}

/** By the wildcards of Kubernetes' authorizer. */
function covers(wide: Right, { verb, group, resource, name }: Right): boolean {
  if (wide.verb !== '*' && wide.verb !== verb) return false;
  if (wide.group === undefined || group === undefined) {
    const isPrefix = wide.resource.endsWith('*') && resource.startsWith(wide.resource.slice(0, -1));
    return wide.group === group && (isPrefix || wide.resource === resource);
  }
  return (
    ['*', group].includes(wide.group) &&
    ['*', resource, resource.replace(/^[^/]*\//, '*/')].includes(wide.resource) &&
    (wide.name === undefined || wide.name === name)
  );
}

/** As `kubectl auth can-i --list` writes it, such as `ippools.crd.projectcalico.org/status`. */
function targetOf({ group, resource, name }: Right): string {
  const qualified = group ? resource.replace(/^[^/]*/, (plural) => `${plural}.${group}`) : resource;
  return name === undefined ? qualified : `${qualified} [${name}]`;
}
