import { createRegistry } from '@netloom/core';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { applyPlan, getHistory, getStatus, planRemoval, planRollback } from '../index.js';
import { useCluster } from '../testing/cluster.js';
import { channel, configMap } from '../testing/objects.js';

const cluster = useCluster();
const registry = createRegistry([]);

/** ConfigMap names to values. */
type Content = Record<string, string>;

const name = fc.constantFrom('a', 'b', 'c');
const content = fc
  .dictionary(name, fc.constantFrom('1', '2'), { minKeys: 1, noNullPrototype: true })
  .map((all) => Object.fromEntries(Object.entries(all).sort()));
const command = fc.oneof(
  { weight: 4, arbitrary: fc.record({ type: fc.constant('apply' as const), content }) },
  {
    weight: 2,
    arbitrary: fc.record({
      type: fc.constant('edit' as const),
      name,
      by: fc.constantFrom('kubectl-edit', 'operator'),
    }),
  },
  { weight: 1, arbitrary: fc.record({ type: fc.constant('delete' as const), name }) },
  {
    weight: 2,
    arbitrary: fc.record({
      type: fc.constant('rollback' as const),
      back: fc.integer({ min: 1, max: 3 }),
    }),
  },
  { weight: 1, arbitrary: fc.record({ type: fc.constant('remove' as const) }) },
);
const same = (a: Content | undefined, b: Content) =>
  a !== undefined &&
  JSON.stringify(Object.entries(a).sort()) === JSON.stringify(Object.entries(b).sort());

it(
  'agrees with a simple model over any sequence of apply, edit, delete, rollback and remove',
  { timeout: 180_000 },
  async () => {
    const property = fc.asyncProperty(
      fc.array(command, { minLength: 8, maxLength: 16 }),
      async (commands) => {
        await cluster.reset();
        await cluster.create(configMap('bystander', { value: 'theirs' }));
        let live: Content = {};
        let releases: Content[] = [];
        const deploy = (wanted: Content) => {
          if (!same(releases.at(-1), wanted)) releases.push(wanted);
          live = { ...wanted };
        };

        for (const step of commands) {
          if (step.type === 'apply') {
            const plan = await cluster.apply(
              channel({
                objects: Object.entries(step.content).map(([name, value]) =>
                  configMap(name, { value }),
                ),
              }),
            );
            expect(plan.changed).toBe(
              !same(releases.at(-1), step.content) || !same(live, step.content),
            );
            deploy(step.content);
          } else if (step.type === 'edit' && step.name in live) {
            await cluster.edit(configMap(step.name), { data: { value: 'edited' } }, step.by);
            live[step.name] = 'edited';
          } else if (step.type === 'delete') {
            await cluster.delete(configMap(step.name));
            delete live[step.name];
          } else if (step.type === 'rollback' && releases.length > step.back) {
            const to = releases.length - step.back;
            await applyPlan(
              cluster.direct,
              await planRollback(cluster.direct, 'demo', { registry, to }),
            );
            deploy(releases[to - 1]!);
          } else if (step.type === 'remove' && releases.length > 0) {
            await applyPlan(
              cluster.direct,
              await planRemoval(cluster.direct, 'demo', { registry }),
            );
            [live, releases] = [{}, []];
          }

          const found = Object.entries(await cluster.contents()).filter(([path]) =>
            path.includes('/configmaps/'),
          );
          expect(
            Object.fromEntries(found.map(([, { metadata, data }]) => [metadata.name, data.value])),
          ).toEqual({ ...live, bystander: 'theirs' });
          const { addons } = await getStatus(cluster.direct, { registry });
          const drifted = Object.keys(releases.at(-1) ?? {}).filter(
            (name) => live[name] !== releases.at(-1)![name],
          );
          expect(
            addons.map(({ revision, drift }) => [revision, drift.map(({ object }) => object.name)]),
          ).toEqual(releases.length > 0 ? [[releases.length, drifted]] : []);
        }
        if (releases.length > 0)
          expect(await getHistory(cluster.direct, 'demo')).toHaveLength(
            Math.min(releases.length, 10),
          );
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 15 });
  },
);
