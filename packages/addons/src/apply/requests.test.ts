// What each kind of run may ask of the server. Times vary; these counts do not.
import { NETWORKING_LABEL, type AddonDefinition } from '@netloom/core';
import { expect, it, vi } from 'vitest';
import { useCluster } from '../testing/cluster.js';
import { channel, configMap, reading } from '../testing/objects.js';

const cluster = useCluster();

const source = (mtu: string) =>
  channel([
    { name: 'net', objects: [configMap('config', { mtu }), reading('app', 'config')] },
    { name: 'bulk', objects: Array.from({ length: 100 }, (_, index) => configMap(`c${index}`)) },
  ]);

async function requestsOf(run: () => Promise<unknown>) {
  // A slow run renews its lease.
  return (await cluster.requestsOf(run))
    .filter(({ url }) => !url.includes('/leases'))
    .map(({ method, url, writes }) => {
      const verb = method === 'GET' ? 'read' : writes ? 'write' : 'try';
      return `${verb} ${url.split('?')[0]!.split('/').at(-1)}`;
    });
}

it('tries and writes each new object once, and never reads it', async () => {
  const requests = await requestsOf(() => cluster.apply(source('1')));
  expect(requests.filter((one) => one.endsWith(' c7'))).toEqual(['try c7', 'write c7']);
  expect(requests.length).toBe(2 * 102 + 11);
});

it('lists each kind once when there is nothing to do', async () => {
  await cluster.apply(source('1'));
  expect((await requestsOf(() => cluster.apply(source('1')))).sort()).toEqual(
    ['api', 'apis', 'configmaps', 'daemonsets', 'namespaces']
      .concat('netloom.bulk.v1', 'netloom.net.v1', 'secrets', 'version')
      .map((name) => `read ${name}`),
  );
});

it('sends only a changed object and the workload that reads it', async () => {
  await cluster.apply(source('1'));
  const requests = await requestsOf(() => cluster.apply(source('2')));
  expect(requests.filter((one) => !one.startsWith('read'))).toEqual([
    'try config',
    'try app',
    'write netloom.net.v2',
    'write config',
    'write app',
    'write netloom.net.v2',
    'write kube-system',
  ]);
  expect(requests.length).toBe(19);
});

it('looks for a second CNI in its first round trip', async () => {
  const selector = { [NETWORKING_LABEL]: '1' };
  const cni = channel({ selector, objects: [configMap('config')] });
  cluster.proxy.requests.length = 0;
  const hasListed = () => cluster.proxy.requests.some(({ url }) => url.includes('/daemonsets'));
  cluster.proxy.fault = async ({ url }) => {
    if (url === '/version') await vi.waitUntil(hasListed, { timeout: 10_000 });
  };
  const requests = await requestsOf(() => cluster.plan(cni));
  expect(requests.filter((one) => one === 'read daemonsets')).toHaveLength(1);
  expect(requests.filter((one) => one === 'read version')).toHaveLength(1);
});

it('loads the manifests while it waits for the releases', async () => {
  const whole = source('1');
  const entries = whole.entries.map((entry) => ({ ...entry, load: vi.fn(entry.load) }));
  const areLoading = () => entries.every(({ load }) => load.mock.calls.length > 0);
  cluster.proxy.fault = async ({ url }) => {
    if (url.includes('/secrets?')) await vi.waitUntil(areLoading, { timeout: 10_000 });
  };
  await cluster.plan({ ...whole, entries });
  for (const { load } of entries) expect(load).toHaveBeenCalledOnce();
});

it("asks for a guard's objects once, before it parses the changed manifest", async () => {
  const versionWith = (mtu: string) =>
    channel({ objects: [configMap('config', { mtu }), configMap('steady')] });
  await cluster.apply(versionWith('1'));
  const changed = versionWith('2');
  const steps: string[] = [];
  const get = cluster.direct.get;
  const reads = vi.spyOn(cluster.direct, 'get').mockImplementation((address, options) => {
    if (address.name === 'steady') steps.push('read');
    return get(address, options);
  });
  const entries = changed.entries.map((entry) => ({
    ...entry,
    async load() {
      const manifest = await entry.load();
      return { ...manifest, objects: () => (steps.push('parse'), manifest.objects()) };
    },
  }));
  const definition = { name: 'demo', guards: () => [] } as unknown as AddonDefinition;
  const registry = { ...changed.registry, addon: () => definition };
  await cluster.plan({ ...changed, entries, registry }).finally(() => reads.mockRestore());
  expect(steps.lastIndexOf('read')).toBe(0);
  expect(steps[1]).toBe('parse');
});
