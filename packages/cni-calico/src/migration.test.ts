import { applyPatches, type KubeObject } from '@netloom/core';
import { expect, test } from 'vitest';
import { coexistence } from './migration.js';
import { NODE } from './objects/names.js';
import { envOf, render } from './testing/cluster.js';

function withVariable(variable: object): KubeObject[] {
  const spec = { containers: [{ name: NODE, env: [variable] }] };
  const patch = { target: { kind: 'DaemonSet' }, merge: { spec: { template: { spec } } } };
  return render().map((object) => applyPatches(object, [patch]));
}

test.each([
  ['true', 1],
  ['True', 1],
  ['1', 1],
  ['false', 0],
])('FELIX_BPFENABLED=%s gives %i obstacles', (value, count) => {
  const objects = withVariable({ name: 'FELIX_BPFENABLED', value });
  expect(coexistence.obstacles?.(objects)).toHaveLength(count);
});

test.each([
  [{ value: 'first-found' }, 'kubernetes-internal-ip'],
  // As in Calico's own manifest.
  [{ $patch: 'delete' }, 'kubernetes-internal-ip'],
  [{ value: 'interface=eth0' }, 'interface=eth0'],
])("beside another CNI, a node does not take that CNI's address: %j", (fields, method) => {
  const objects = withVariable({ name: 'IP_AUTODETECTION_METHOD', ...fields });
  const patches = coexistence.patches?.(objects) ?? [];
  expect(envOf(objects.map((object) => applyPatches(object, patches)))).toMatchObject({
    IP_AUTODETECTION_METHOD: method,
    IP6_AUTODETECTION_METHOD: 'none',
  });
});
