import fc from 'fast-check';
import { expect, it } from 'vitest';
import { useCluster } from '../testing/cluster.js';
import { channel, configMap, daemonSet, deployment, secret } from '../testing/objects.js';

const cluster = useCluster();

const name = fc.constantFrom('a', 'b', 'c');
const text = fc.oneof(
  fc.string({ unit: 'grapheme', maxLength: 6 }),
  fc.constantFrom('012', 'yes', 'null', '1e3', 'two\nlines\n'),
);
const data = fc.dictionary(name, text, { noNullPrototype: true });
const container = fc.record({
  env: data.map((values) => Object.entries(values).map(([name, value]) => ({ name, value }))),
  envFrom: fc.array(
    name.map((name) => ({ configMapRef: { name } })),
    { maxLength: 2 },
  ),
  resources: fc.constantFrom({}, { requests: { cpu: 0.5 } }, { limits: { memory: '1024Mi' } }),
  ports: fc.constantFrom(
    [],
    [{ containerPort: 80 }],
    [{ containerPort: 53, protocol: 'UDP' }, { containerPort: 53 }],
  ),
});
const object = fc.oneof(
  fc.tuple(name, data).map(([name, data]) => configMap(name, data)),
  fc.tuple(name, data).map(([name, data]) => secret(name, data)),
  fc
    .tuple(fc.constantFrom(daemonSet, deployment), name, container)
    .map(([kind, name, container]) => kind(name, { container })),
);
const manifest = fc.uniqueArray(object, {
  selector: ({ kind, metadata }) => `${kind}/${metadata.name}`,
  minLength: 1,
  maxLength: 6,
});

it('leaves exactly the manifest, and an empty plan, whatever was there before', async () => {
  const property = fc.asyncProperty(manifest, async (objects) => {
    const { addons } = await cluster.apply(channel({ objects }));
    // A ConfigMap that pods still need is handed over to the operator.
    for (const { action, object } of addons[0]!.changes) {
      if (action !== 'keep') continue;
      expect(JSON.stringify(objects)).toContain(`"configMapRef":{"name":"${object.name}"}`);
      await cluster.delete(configMap(object.name));
    }
    const live = Object.entries(await cluster.contents()).filter(([path]) => /\/[abc]$/.test(path));
    expect(live.map(([path]) => path.split('/').slice(-2).join('/')).sort()).toEqual(
      objects.map(({ kind, metadata }) => `${kind.toLowerCase()}s/${metadata.name}`).sort(),
    );
    for (const object of objects)
      if ('data' in object) expect((await cluster.get(object)).data ?? {}).toEqual(object.data);

    // An outside label spoils every fingerprint, so that the server's dry run has to agree too.
    expect(await cluster.plan(channel({ objects }))).toMatchObject({ changed: false });
    await Promise.all(
      objects.map((object) =>
        cluster.edit(object, { metadata: { labels: { outside: String(Date.now()) } } }),
      ),
    );
    expect(await cluster.plan(channel({ objects }))).toMatchObject({ changed: false });
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});
