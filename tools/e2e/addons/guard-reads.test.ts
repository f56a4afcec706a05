// What guards read beyond an add-on's own objects, and what a plan does when it cannot.
import { describe, expect, it } from 'vitest';
import { cli } from '../testing/cli.js';
import { blocker, named, node, useNetloom } from '../testing/cluster.js';

const { cluster, scratch, netloom, succeed, json, blockersOf, installAs } = useNetloom();

let files = 0;
function file(networking: object, spec: object = {}) {
  const metadata = { name: 'test.example.com' };
  const whole = { apiVersion: 'kops.k8s.io/v1alpha2', kind: 'Cluster', metadata };
  const text = JSON.stringify({ ...whole, spec: { ...spec, networking } });
  return scratch.write(`cluster-${++files}.yaml`, text);
}

const fail = (part: string, status: number) => {
  cluster.proxy.fault = ({ url }) => (url.includes(part) ? { status } : undefined);
};

describe('custom resources', () => {
  const calico = file({ calico: { crds: 'none' } });
  const FELIX = '/apis/crd.projectcalico.org/v1/felixconfigurations';
  const withoutVariable = (object: object) =>
    JSON.parse(JSON.stringify(object).replace('FELIX_WIREGUARDENABLED', 'UNUSED'));

  it('need no CRD', async () => {
    await installAs('kubectl', calico, withoutVariable);
    expect(await json('plan', '-f', calico)).toMatchObject({ blockers: [], warnings: [] });
  });

  it('are guarded if they can be read, named if that is forbidden, and never taken for none', async () => {
    await installAs('kubectl', file({ calico: {} }), withoutVariable);
    await expect.poll(() => cluster.send('GET', FELIX)).toBeDefined();
    await cluster.send('POST', FELIX, {
      apiVersion: 'crd.projectcalico.org/v1',
      kind: 'FelixConfiguration',
      metadata: { name: 'node.a' },
      spec: { wireguardEnabled: true },
    });
    expect(await blockersOf('apply', '-f', calico)).toEqual([
      blocker('calico-wireguard-removed', 'disruption', /FelixConfiguration node\.a applies/),
    ]);

    fail(FELIX, 403);
    expect((await succeed('plan', '-f', calico)).stderr).toMatch(
      /may not list felixconfigurations\.crd\.projectcalico\.org, so .* went unchecked/,
    );
    // Unlike 500, 501 is not tried again for many seconds.
    for (const status of [404, 501]) {
      fail(FELIX, status);
      const { code, stderr } = await netloom(['plan', '-f', calico]);
      expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('injected') });
    }
  });
});

it("a variable is followed into a ConfigMap that is not the add-on's", async () => {
  const weave = file({ weave: {} });
  await cluster.create({ ...named('v1', 'ConfigMap', 'tuning'), ...{ data: { off: '1' } } });
  await succeed('apply', '-f', weave, '--yes');
  const valueFrom = { configMapKeyRef: { name: 'tuning', key: 'off' } };
  const containers = [{ name: 'weave', env: [{ name: 'WEAVE_NO_FASTDP', valueFrom }] }];
  const patch = { spec: { template: { spec: { containers } } } };
  await cluster.edit(named('apps/v1', 'DaemonSet', 'weave-net'), patch, 'kubectl-edit');
  expect(await blockersOf('apply', '-f', weave)).toEqual([
    blocker('weave-fastdp-changed', 'disruption', /from off to on/),
  ]);
  fail('/configmaps/tuning', 403);
  expect((await netloom(['plan', '-f', weave])).stderr).toContain(
    'may not get ConfigMap kube-system/tuning',
  );
});

it('a setting that another manager keeps is no change', async () => {
  await succeed('apply', '-f', file({ weave: {} }), '--yes');
  const containers = [{ name: 'weave', env: [{ name: 'WEAVE_NO_FASTDP', value: '1' }] }];
  const patch = { spec: { template: { spec: { containers } } } };
  await cluster.edit(named('apps/v1', 'DaemonSet', 'weave-net'), patch, 'an-operator');
  await succeed('apply', '-f', file({ weave: { connLimit: 7 } }), '--yes');
});

describe('an API address that the file does not state', () => {
  const NO_PROXY = { kubeProxy: { enabled: false } };
  const ASSUMED = 'would reach the API server at api.internal.test.example.com';
  const cilium = file({ cilium: {} });
  const stated = file({ cilium: {} }, { netloom: { apiEndpoint: '192.0.2.1:6443' } });
  const wrong = (evidence: RegExp) => [blocker('api-endpoint-wrong', 'disruption', evidence)];
  const recordServer = (host: string) => {
    const data = { 'kubeconfig.conf': `clusters:\n- cluster:\n    server: https://${host}:6443\n` };
    return cluster.applyAs('kubeadm', { ...named('v1', 'ConfigMap', 'kube-proxy'), ...{ data } });
  };

  it.each([
    ['Cilium', cilium],
    ["Calico's eBPF", file({ calico: { bpfEnabled: true, crds: 'none' } }, NO_PROXY)],
    ['kube-router', file({ kuberouter: {} }, NO_PROXY)],
  ])('is warned of for %s, and blocked where kubeadm recorded another', async (_, path) => {
    for (const verb of ['validate', 'render'])
      expect((await cli([verb, '-f', path])).stderr).toContain(ASSUMED);
    expect((await succeed('plan', '-f', path)).stderr).toContain(ASSUMED);
    await recordServer('192.0.2.1');
    expect(await blockersOf('apply', '-f', path)).toEqual(wrong(/kube-proxy names 192\.0\.2\.1/));
  });

  it('is not mentioned where it is unused', async () => {
    for (const path of [file({ calico: { crds: 'none' } }), stated])
      expect((await succeed('plan', '-f', path)).stderr).not.toContain('api.internal');
  });

  it("is not mentioned for kOps' own file on kOps' own Nodes", async () => {
    const fromKops = file({ cilium: {} }, { configBase: 'memfs://clusters/test' });
    expect((await succeed('plan', '-f', fromKops)).stderr).toContain('no sign of kOps');
    const labels = { 'kops.k8s.io/instancegroup': 'nodes' };
    await cluster.create({ ...node('a'), metadata: { name: 'a', ...{ labels } } });
    expect((await succeed('plan', '-f', fromKops)).stderr).not.toContain('api.internal');
  });

  it('does not replace the one that runs', async () => {
    await succeed('apply', '-f', stated, '--yes');
    expect(await blockersOf('apply', '-f', cilium)).toEqual(wrong(/names 192\.0\.2\.1/));
  });

  it('passes where the cluster confirms it, and wherever it runs already', async () => {
    await recordServer('api.internal.test.example.com');
    await succeed('apply', '-f', cilium, '--yes');
    await recordServer('192.0.2.1');
    await succeed('apply', '-f', file({ cilium: { debug: true } }), '--yes');
  });

  it('is named as unchecked where the evidence may not be read', async () => {
    fail('/configmaps/kube-proxy', 403);
    expect((await succeed('plan', '-f', cilium)).stderr).toMatch(
      /may not get ConfigMap kube-system\/kube-proxy, so the API address .* went unchecked/,
    );
  });
});

describe("Weave's password, edited in its Secret", () => {
  const weave = file({ weave: { passwordSecret: 'weave-password' } });
  const setPassword = (text: string) =>
    cluster.applyAs('someone', {
      ...named('v1', 'Secret', 'weave-password'),
      ...{ data: { 'network-password': btoa(text) } },
    });

  it('restarts the pods with a warning of the split, and is blocked if it is empty', async () => {
    await setPassword('first-password');
    await succeed('apply', '-f', weave, '--yes');
    await setPassword('');
    expect(await blockersOf('apply', '-f', weave)).toEqual([
      blocker('weave-password-removed', 'disruption', /is now empty/),
    ]);
    await setPassword('second-password');
    const { stdout, stderr } = await succeed('apply', '-f', weave, '--yes');
    expect(stdout).toMatch(/Restarts: .*weave-net: Secret kube-system\/weave-password changed/);
    expect(stderr).toContain('updated nodes and the rest cannot reach each other');
    expect(stdout + stderr).not.toMatch(new RegExp(`second-password|${btoa('second-password')}`));
  });
});

it('a Secret that the provider reloads restarts nothing', async () => {
  const cilium = file({ cilium: { enableEncryption: true } });
  const setKeys = (keys: string) =>
    cluster.applyAs('someone', {
      ...named('v1', 'Secret', 'cilium-ipsec-keys'),
      ...{ data: { keys: btoa(keys) } },
    });
  await setKeys('3+ first');
  await succeed('apply', '-f', cilium, '--yes');
  await setKeys('4+ second');
  expect(await json('plan', '-f', cilium)).toMatchObject({ changed: false });
});
