import { connect, type Kube } from '@netloom/kube';
import { describe, expect, it } from 'vitest';
import { applyPlan, planAddons } from '../index.js';
import { useCluster } from '../testing/cluster.js';
import { cut, outcomeOf, spoilEachRequest } from '../testing/faults.js';
import { channel, configMap, node, reading, roleBinding, secret } from '../testing/objects.js';
import type { Fault } from '../testing/proxy.js';

const cluster = useCluster();
const app = reading('app', 'config');
const entry = { needsRollingUpdate: 'all' };
const v1 = channel({
  ...entry,
  version: '1.0.0',
  objects: [configMap('config', { mtu: '1' }), app, configMap('dropped'), roleBinding('b', 'view')],
});
const v2 = channel({
  ...entry,
  version: '2.0.0',
  objects: [configMap('config', { mtu: '2' }), app, secret('added'), roleBinding('b', 'edit')],
});

/** Restarts pods for a ConfigMap, takes back an edit, creates, recreates, prunes and marks a node. */
const upgrade = {
  async prepare() {
    await Promise.all([cluster.create(node('n1')), cluster.apply(v1)]);
    await cluster.edit(configMap('config'), { data: { debug: 'on' } }, 'kubectl-edit');
  },
  run: async (kube: Kube) => applyPlan(kube, await planAddons(kube, v2, { allow: ['recreate'] })),
};

describe('an upgrade ends as if undisturbed', { timeout: 300_000 }, () => {
  it.each(['before', 'after'] as const)(
    'when cut at any request, %s the server acts',
    async (when) => {
      expect(await spoilEachRequest(cluster, upgrade, () => true, cut(when))).toBeGreaterThan(25);
    },
  );

  it.each([429, 500])('when any write gets %i and is not retried', async (status) => {
    const spoil = (past: number) => (past === 0 ? { status } : undefined);
    expect(await spoilEachRequest(cluster, upgrade, ({ writes }) => writes, spoil)).toBeGreaterThan(
      8,
    );
  });

  it.each<[string, Fault]>([
    ['429', { status: 429 }],
    ['500', { status: 500 }],
    ['no reply', 'after'],
    ['a reply too slow to wait for', { delayMs: 5000 }],
  ])('in one run, when every request first gets %s', async (_, fault) => {
    await upgrade.prepare();
    await upgrade.run(cluster.kube);
    const expected = await outcomeOf(cluster);
    await cluster.reset();
    await upgrade.prepare();

    const kube = await connect({
      kubeconfig: await cluster.kubeconfig(),
      env: {},
      requestTimeoutMs: 500,
      retry: { baseDelayMs: 1 },
    });
    const spoiled = new Set<string>();
    cluster.proxy.fault = ({ method, url }) =>
      spoiled.delete(method + url) ? undefined : (spoiled.add(method + url), fault);
    await upgrade.run(kube).finally(() => kube.close());
    cluster.proxy.fault = undefined;
    expect(await outcomeOf(cluster)).toEqual(expected);
  });
});
