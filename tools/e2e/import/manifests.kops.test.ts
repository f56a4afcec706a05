// What people really run: installed with kubectl, imported, and applied.
import { readdirSync, readFileSync } from 'node:fs';
import { readContainer, type KubeObject } from '@netloom/core';
import { testData } from '@netloom/test-support';
import { afterEach, describe, expect, it, onTestFinished } from 'vitest';
import { command } from '../testing/command.js';
import { useImport } from './testing/adopt.js';

const { cluster, scratch, imported, adopt, succeed, json, clearFlannel } = useImport();
afterEach(clearFlannel);

const upstream = (name: string) => readFileSync(testData('upstream-manifests', name), 'utf8');
const linesOf = (text: string) => text.trimEnd().split('\n').length;

async function install(manifest: string) {
  const kubectl = command(
    cluster.plane.kubectl ?? 'kubectl',
    '--kubeconfig',
    cluster.plane.kubeconfig,
  );
  await kubectl('apply', '--validate=false', '-f', scratch.write('manifest.yaml', manifest));
}

async function createCalico(kind: string, name: string, spec: object) {
  const object: KubeObject = {
    apiVersion: 'crd.projectcalico.org/v1',
    kind,
    metadata: { name },
    spec,
  };
  await expect
    .poll(() => cluster.create(object).catch(() => undefined), { timeout: 10_000 })
    .toBeDefined();
  onTestFinished(() => cluster.delete(object));
}

const pool = (cidr: string, modes: object) =>
  createCalico('IPPool', 'default-ipv4-ippool', { cidr, natOutgoing: true, ...modes });

async function adoptBriefly() {
  const plan = await succeed('plan', '-f', (await imported()).file);
  const result = await adopt();
  expect(linesOf(result.text)).toBeLessThan(100);
  expect(linesOf(plan.stdout)).toBeLessThanOrEqual(60);
  return result;
}

describe("a provider's own manifest", () => {
  it.each(['v3.28.5', 'v3.31.3'])('Calico %s', async (version) => {
    await install(upstream(`calico-${version}.yaml`));
    await pool('192.168.0.0/16', { ipipMode: 'Always' });
    const { spec } = await adoptBriefly();
    expect(spec).toMatchObject({
      podCIDR: '192.168.0.0/16',
      networking: { calico: { version, ipipMode: 'Always' } },
    });
  });

  it('Weave', async () => {
    await install(upstream('weave-v2.8.1.yaml'));
    const { spec } = await adoptBriefly();
    expect(spec).toMatchObject({
      podCIDR: '10.32.0.0/12',
      networking: { weave: { version: '2.8.1' } },
    });
  });

  it('Flannel, whose patch is warned of once it hides an option', async () => {
    await install(upstream('flannel-v0.28.9.yaml'));
    const { spec, text } = await adoptBriefly();
    expect(spec.podCIDR).toBe('10.244.0.0/16');
    expect(spec.networking).toEqual({ flannel: { version: 'v0.28.9', backend: 'vxlan' } });
    const edited = text
      .replace(/podCIDR: \S+/, 'podCIDR: 10.10.0.0/16')
      .replace(/( +)backend:/, '$1iptablesResyncSeconds: 9\n$&');
    const { stderr } = await succeed('validate', '-f', scratch.write('edited.yaml', edited));
    expect(stderr).toMatch(/iptablesResyncSeconds has no effect[^]*podCIDR has no effect/);
  });
});

describe("upstream's Calico, changed since", () => {
  const manifest = upstream('calico-v3.31.3.yaml');

  it('has its pool and FelixConfiguration as options', async () => {
    await install(manifest.replace(/# (- name: CALICO_IPV4POOL_CIDR\n +)# /, '$1'));
    await pool('10.48.0.0/16', { vxlanMode: 'CrossSubnet', ipipMode: 'Never' });
    await createCalico('FelixConfiguration', 'default', {
      wireguardEnabled: true,
      bpfEnabled: true,
      logSeverityScreen: 'Info',
    });
    const { spec, text } = await adoptBriefly();
    expect(spec).toMatchObject({
      podCIDR: '10.48.0.0/16',
      kubeProxy: { enabled: false },
      networking: {
        calico: { encapsulationMode: 'vxlan', wireguardEnabled: true, bpfEnabled: true },
      },
    });
    expect(text).toContain('wireguardEnabled: true # FelixConfiguration default');
  });

  it('takes an option whose variable a patch deletes', async () => {
    await install(manifest);
    await pool('192.168.0.0/16', { ipipMode: 'Always' });
    const { text } = await adopt();
    const edited = text.replace(/( +)version:/, '$1logSeverityScreen: debug\n$&');
    const { addons } = await json('plan', '-f', scratch.write('edited.yaml', edited));
    expect(addons[0].changes.flatMap(({ fields }: { fields: object[] }) => fields)).toEqual([
      { path: expect.stringContaining('env[FELIX_LOGSEVERITYSCREEN]'), after: 'debug' },
    ]);
  });
});

it.each(readdirSync(testData('kops-data/manifests')))("kOps' %s", async (name) => {
  const { items } = JSON.parse(
    readFileSync(testData('kops-data/manifests', name, 'expected.json'), 'utf8'),
  );
  // Most goldens have CRDs with no schema, which no server takes. Those of the tests above stand in.
  const objects = items.filter(
    ({ kind }: KubeObject) => kind !== 'CustomResourceDefinition' || !name.startsWith('calico-'),
  );
  await install(JSON.stringify({ apiVersion: 'v1', kind: 'List', items: objects }));
  if (name.startsWith('calico')) {
    const { env } = readContainer(
      items,
      { namespace: 'kube-system', name: 'calico-node' },
      'calico-node',
    )!;
    await pool('100.96.0.0/11', {
      ipipMode: env.CALICO_IPV4POOL_IPIP,
      vxlanMode: env.CALICO_IPV4POOL_VXLAN,
    });
  }
  const { spec } = await adoptBriefly();
  expect(spec).toMatchObject({
    podCIDR: expect.any(String),
    serviceClusterIPRange: expect.any(String),
  });
  // These render exactly as kOps does, so options say everything.
  if (!['cilium', 'kube-router'].includes(name)) expect(spec.netloom?.patches).toBeUndefined();
});
