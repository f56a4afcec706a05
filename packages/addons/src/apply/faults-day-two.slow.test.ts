import type { Kube } from '@netloom/kube';
import { describe, expect, it } from 'vitest';
import { applyPlan, planAddons, planRemoval, planRollback } from '../index.js';
import { useCluster } from '../testing/cluster.js';
import { cut, spoilEachRequest, type Scenario } from '../testing/faults.js';
import { channel, configMap, daemonSet, reading } from '../testing/objects.js';

const cluster = useCluster();
const objects = (mtu: string, ...more: object[]) => [
  configMap('config', { mtu }),
  reading('app', 'config'),
  ...more,
];
const v1 = channel({ version: '1.0.0', objects: objects('1') });
const v2 = channel({ version: '2.0.0', objects: objects('2', configMap('added')) });
const { registry } = v1;
const applying = (source: typeof v1) => async (kube: Kube) =>
  applyPlan(kube, await planAddons(kube, source, { allow: ['switch'] }));
const cni = (name: string, more = {}) => {
  const labels = { 'role.kubernetes.io/networking': '1', ...more };
  return [configMap(name, {}, { labels }), daemonSet(name, { labels })];
};
const second = channel({ name: 'second', objects: cni('second') });

const scenarios: Record<string, Scenario> = {
  'a first install': { prepare: async () => undefined, run: applying(v1) },
  'an adoption': {
    async prepare() {
      for (const object of objects('0')) await cluster.applyAs('kops', object as never);
      await cluster.annotate('demo', { version: '0.9.0', channel: 's3://b/c.yaml' });
    },
    run: applying(v1),
  },
  'a switch from our own CNI': {
    prepare: () => cluster.apply(channel({ name: 'first', objects: cni('first') })),
    run: applying(second),
  },
  "a switch from kOps' CNI": {
    async prepare() {
      for (const object of cni('first', { 'addon.kops.k8s.io/name': 'first' }))
        await cluster.applyAs('kops', object);
      await cluster.annotate('first', {});
    },
    run: applying(second),
  },
  'a rollback': {
    prepare: () => cluster.apply(v1).then(() => cluster.apply(v2)),
    run: async (kube) => applyPlan(kube, await planRollback(kube, 'demo', { registry })),
  },
  'a removal': {
    prepare: () => cluster.apply(v1).then(() => cluster.apply(v2)),
    run: async (kube) => applyPlan(kube, await planRemoval(kube, 'demo', { registry })),
  },
};

describe('cut before any of its writes', { timeout: 300_000 }, () => {
  it.each(Object.keys(scenarios))('%s ends as if undisturbed', async (name) => {
    expect(
      await spoilEachRequest(cluster, scenarios[name]!, ({ writes }) => writes, cut('before')),
    ).toBeGreaterThan(4);
  });

  it('an upgrade leaves no orphan and no stale pod, even if the next run applies the old source', async () => {
    await cluster.apply(v1);
    cluster.proxy.fault = ({ writes, url }) =>
      writes && url.includes('/daemonsets/') ? { status: 403 } : undefined;
    await expect(cluster.apply(v2)).rejects.toMatchObject({ code: 'write-failed' });
    cluster.proxy.fault = undefined;
    await cluster.apply(v1);
    expect(await cluster.get(configMap('added'))).toBeUndefined();
    expect((await cluster.get(daemonSet('app'))).metadata.generation).toBe(2);
  });
});
