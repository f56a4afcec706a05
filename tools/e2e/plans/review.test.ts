import { expect, it, onTestFinished } from 'vitest';
import { writeChannel } from '../testing/cli.js';
import { configMap, named, useNetloom, WEAVE_NET } from '../testing/cluster.js';

const { cluster, scratch, netloom, succeed, json, weaveFile } = useNetloom();

const role = (...rules: [string[], string[]][]) => ({
  ...named('rbac.authorization.k8s.io/v1', 'Role', 'reader'),
  rules: rules.map(([verbs, resources]) => ({ apiGroups: [''], verbs, resources })),
});

function crd(properties: object) {
  const schema = { openAPIV3Schema: { type: 'object', properties } };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'pools.example.com' },
    spec: {
      group: 'example.com',
      scope: 'Cluster',
      names: { kind: 'Pool', plural: 'pools' },
      versions: [{ name: 'v1', served: true, storage: true, schema }],
    },
  };
}

it('puts behaviour first and sums up the rest, unless asked for all', async () => {
  const maps = ['a', 'b', 'c', 'd'].map((name) => configMap(name, 'same'));
  const string = { type: 'string' };
  const before = [
    crd({ old: { type: 'object', properties: { inner: string } }, kept: string }),
    role([['get', 'delete'], ['pods']]),
    ...maps,
    configMap('z', 'old'),
  ];
  for (const object of before) await cluster.applyAs('kubectl', object);
  onTestFinished(() => cluster.delete(crd({})));
  const file = writeChannel(scratch, 'app', '1.0.0', [
    crd({ fresh: string, kept: { ...string, maxLength: 5, description: 'Kept.' } }),
    role([['list'], ['pods', 'secrets']], [['get'], ['pods']]),
    ...maps,
    configMap('z', 'new'),
  ]);
  const { stdout } = await succeed('plan', '-f', file);
  expect(stdout.slice(stdout.indexOf('  ~ '), stdout.indexOf('Plan: '))).toBe(
    `  ~ adopt ConfigMap kube-system/z: written by kubectl
      ~ data.value: "old" -> "new"
  ~ adopt Role kube-system/reader: written by kubectl
      - loses delete on pods
      + gains list on pods, secrets
  ~ schemas of 1 CRD: 1 field added, 2 fields removed, 1 other rule changed, 1 description changed
      - pools.old
  ~ adopt 5 objects: written by kubectl (1 CustomResourceDefinition, 4 ConfigMap)
  ~ labels and annotations of 7 objects: +netloom.dev/addon

Pass --full to see every object and field.
`,
  );
  const full = (await succeed('plan', '-f', file, '--full')).stdout;
  const { changes } = (await json('plan', '-f', file)).addons[0];
  expect(changes).toHaveLength(7);
  for (const { object, fields } of changes) {
    expect(full).toContain(`${object.name}: written by`);
    for (const { path } of fields) expect(full).toContain(path);
  }
});

it('lists what another manager added to a workload, masked, for as long as it is there', async () => {
  await succeed('apply', '-f', weaveFile(), '--yes');
  const env = [
    { name: 'DEBUG', value: '1' },
    { name: 'API_TOKEN', value: 'hunter2' },
    { name: 'CONN_LIMIT', value: '5' },
  ];
  const metadata = { annotations: { 'kubectl.kubernetes.io/restartedAt': 'now' } };
  await cluster.edit(WEAVE_NET, { spec: { template: { metadata } } }, 'kubectl-rollout');
  const spec = { containers: [{ name: 'weave', env }] };
  await cluster.edit(WEAVE_NET, { spec: { template: { spec } } }, 'kubectl-set');
  const listed = `  Not in the file: kubectl-set has set these on DaemonSet kube-system/weave-net, and they stay:
      spec.template.spec.containers[weave].env[DEBUG].value: "1"
      spec.template.spec.containers[weave].env[API_TOKEN].value: "(hidden)"
`;
  const file = weaveFile(['connLimit: 7']);
  for (const command of [['apply', '--yes'], ['plan']]) {
    const { stdout } = await succeed(...command, '-f', file);
    expect(stdout).toContain(listed);
    expect(stdout).not.toMatch(/hunter2|restartedAt|CONN_LIMIT\].value: "7"/);
  }
  await succeed('plan', '-f', file, '--detailed-exitcode');
});

it("keeps the cluster's text inside a code block, and reports a failure in Markdown too", async () => {
  await cluster.applyAs('kubectl', configMap('a', '```\n@everyone <img src=x> | a |\x1b[2J\n````'));
  const file = writeChannel(scratch, 'app', '1.0.0', [configMap('a', 'plain')]);
  const { stdout } = await succeed('plan', '-f', file, '-o', 'markdown');
  const [before, inside, after] = stdout.split(/^`{5}(?:text)?\n/m);
  expect([before, after]).toEqual(['### Plan: 1 add-on to adopt; 1 object to adopt.\n\n', '']);
  expect(inside).toContain('- @everyone <img src=x> | a |\\u001b[2J');

  expect(await netloom(['plan', '-f', weaveFile(['mtuu: 1']), '-o', 'markdown'])).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^### No plan\n[^]*Did you mean "mtu"/),
  });
});
