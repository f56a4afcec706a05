// Calico on a real API server: its variants, its guards and its CRDs.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pathToFileURL } from 'node:url';
import { openSource } from '@netloom/addons';
import { clusterFile, fileOf, IPV6, realCrds, registry, render } from '@netloom/cni-calico/testing';
import { renderChannel, valueAt } from '@netloom/core';
import { beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { cli } from '../testing/cli.js';
import { blocker, named, useNetloom } from '../testing/cluster.js';

const { cluster, scratch, succeed, json, blockersOf } = useNetloom();

const CALICO = 'networking.projectcalico.org';
const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const POOL_CRD = `${CRDS}/ippools.crd.projectcalico.org`;
const NODE = named('apps/v1', 'DaemonSet', 'calico-node');
const CONSENTS = ['disruption', 'downgrade', 'recreate', 'switch'].map((name) => `--allow-${name}`);

let files = 0;
const file = (options: object, spec?: object) =>
  scratch.write(`cluster-${++files}.yaml`, clusterFile(options, spec));
const apply = (path: string, ...flags: string[]) => succeed('apply', '-f', path, '--yes', ...flags);
const expectSettled = (path: string) => succeed('plan', '-f', path, '--detailed-exitcode');

/** The `crds` option for a file beside the cluster files. */
function crdFile(minor: number) {
  const { text, sha256 } = fileOf(realCrds(minor));
  const location = `crds/3.${minor}.yaml`;
  scratch.write(location, text);
  return { location, sha256 };
}

describe('without CRDs', () => {
  const calico = (options: object, spec?: object) => file({ crds: 'none', ...options }, spec);
  const typha = { typhaReplicas: 3, typhaPrometheusMetricsEnabled: true };
  const noKubeProxy = { kubeProxy: { enabled: false } };

  it.each<[object, object]>([
    ...['aws', 'azure', 'gce', 'openstack'].map((cloudProvider): [object, object] => [
      {},
      { cloudProvider },
    ]),
    [{}, { cloudProvider: 'aws', ...IPV6 }],
    [
      { ...typha, bpfEnabled: true },
      { ...IPV6, ...noKubeProxy },
    ],
    [{ ...typha, encapsulationMode: 'vxlan', prometheusMetricsEnabled: true }, {}],
    [{ bpfEnabled: true, bpfExternalServiceMode: 'DSR' }, noKubeProxy],
    [
      { wireguardEnabled: true, nftablesMode: 'Enabled', allowIPForwarding: true, cpuRequest: 0.5 },
      { egressProxy: { httpProxy: { host: 'proxy.example.com', port: 3128 } } },
    ],
  ])('the server takes %j with %j', async (options, spec) => {
    const path = calico(options, spec);
    await apply(path);
    expect(await cluster.get(NODE)).toBeDefined();
    await expectSettled(path);
  });

  it('a changed mtu restarts calico-node, and nothing else', async () => {
    await apply(calico(typha));
    await apply(calico({ ...typha, mtu: 8981 }));
    expect((await cluster.get(named('v1', 'ConfigMap', 'calico-config'))).data.veth_mtu).toBe(
      '8981',
    );
    const others = ['calico-typha', 'calico-kube-controllers'].map((name) =>
      named('apps/v1', 'Deployment', name),
    );
    const live = await Promise.all([NODE, ...others].map(cluster.get));
    expect(live.map(({ metadata }) => metadata.generation)).toEqual([2, 1, 1]);
  });

  it('Typha goes with its last replica', async () => {
    const parts = [
      named('apps/v1', 'Deployment', 'calico-typha'),
      named('v1', 'Service', 'calico-typha'),
      named('policy/v1', 'PodDisruptionBudget', 'calico-typha'),
    ];
    const present = async () => (await Promise.all(parts.map(cluster.get))).filter(Boolean).length;
    await apply(calico(typha));
    expect(await present()).toBe(3);
    await apply(calico({ typhaReplicas: 0 }));
    expect(await present()).toBe(0);
  });

  it('a changed range or encapsulation needs consent', async () => {
    await apply(calico({}));
    expect(
      await blockersOf('apply', '-f', calico({}, { nonMasqueradeCIDR: '10.0.0.0/16' })),
    ).toEqual([
      blocker('pod-range-changed', 'disruption', /100\.96\.0\.0\/11 to 10\.0\.128\.0\/17/),
    ]);
    const vxlan = calico({ encapsulationMode: 'vxlan' });
    expect(await blockersOf('apply', '-f', vxlan)).toEqual([
      blocker('calico-encapsulation-changed', 'disruption', /IPPool will not be updated/),
    ]);
    await apply(vxlan, '--allow-disruption');
    await expectSettled(vxlan);
  });
});

describe('CRDs', () => {
  beforeEach(async () => {
    await cluster.send('DELETE', CRDS);
    await expect
      .poll(async () => (await cluster.send('GET', CRDS)).items.length, { timeout: 50_000 })
      .toBe(0);
  });

  const poolSchema = async () =>
    (await cluster.send('GET', POOL_CRD)).spec.versions[0].schema.openAPIV3Schema;
  const schemaOf = (minor: number) =>
    valueAt(
      realCrds(minor).find(({ metadata }) => POOL_CRD.endsWith(metadata.name)),
      'spec',
      'versions',
      0,
      'schema',
      'openAPIV3Schema',
    );

  it('go from open to a file, and stay real on the way back', async () => {
    const [open, real] = [file({}), file({ crds: crdFile(31) })];
    await apply(open);
    await expectSettled(open);
    expect((await cluster.send('GET', CRDS)).items).toHaveLength(24);
    const spec = { cidr: '100.96.0.0/11', namespaceSelector: 'all()' };
    const pool = {
      apiVersion: 'crd.projectcalico.org/v1',
      kind: 'IPPool',
      metadata: { name: 'a' },
    };
    expect((await cluster.create({ ...pool, ...{ spec } })).spec).toEqual(spec);

    await apply(real);
    await expectSettled(real);
    expect(await poolSchema()).toEqual(schemaOf(31));
    expect(JSON.stringify(await cluster.send('GET', POOL_CRD))).not.toContain('create-only');

    for (const path of [open, file({ crds: 'none' })]) {
      const writes = await cluster.writesOf(() => apply(path));
      expect(JSON.stringify(writes)).not.toContain('customresourcedefinitions');
      await expectSettled(path);
    }
    expect(await poolSchema()).toEqual(schemaOf(31));
    expect((await cluster.get(pool)).spec).toEqual(spec);
    expect((await cluster.get(NODE)).metadata.generation).toBe(1);
  });

  it('of 3.25 refuse 3.31 under any consent, until the matching file is given', async () => {
    const old = JSON.parse(
      JSON.stringify(render({ crds: 'none' })).replaceAll('v3.31.3', 'v3.25.1'),
    );
    await Promise.all([...realCrds(25), ...old].map((object) => cluster.applyAs('kops', object)));

    expect(await blockersOf('apply', '-f', file({}), ...CONSENTS)).toEqual([
      {
        code: 'calico-crds-outdated',
        addon: CALICO,
        message: expect.stringMatching(/crds\.yaml of Calico v3\.31\.3/),
      },
    ]);
    expect((await json('plan', '-f', file({ crds: crdFile(25) }))).error.code).toBe(
      'input-unsuitable',
    );

    const matching = file({ crds: crdFile(31) });
    expect((await apply(matching, '--allow-disruption')).stdout).toMatch(/3\.25\.1.*3\.31\.3/);
    expect(await poolSchema()).toEqual(schemaOf(31));
    await expectSettled(matching);
  });

  it('keep their objects whole from 3.28 to 3.32 and back', async () => {
    const release = (minor: number, crds = minor) =>
      file({ version: `v3.${minor}.1`, crds: crdFile(crds) });
    await apply(release(28));
    await apply(release(32));
    const tier = {
      apiVersion: 'crd.projectcalico.org/v1',
      kind: 'Tier',
      metadata: { name: 'default' },
    };
    const pool = { ...tier, kind: 'IPPool' };
    const spec = { cidr: '100.96.0.0/11', namespaceSelector: 'all()' };
    await cluster.create(tier);
    await cluster.create({ ...pool, ...{ spec } });

    expect(await blockersOf('apply', '-f', release(28), '--allow-downgrade')).toEqual([
      blocker(
        'calico-crds-drop-fields',
        'disruption',
        /namespaceSelector of the IPPool default.*keep crds/,
      ),
    ]);
    for (const path of [release(28, 32), file({ version: 'v3.28.1' })]) {
      await apply(path, '--allow-downgrade');
      expect((await cluster.get(pool)).spec).toEqual(spec);
      expect(await cluster.get(tier)).toBeDefined();
    }
  });

  it('that are open neither replace real ones nor hold up an upgrade', async () => {
    await cluster.applyAs(
      'kubectl',
      realCrds(31).find(({ metadata }) => POOL_CRD.endsWith(metadata.name))!,
    );
    const before = await poolSchema();
    await apply(file({ version: 'v3.30.4' }));
    await apply(file({}));
    expect(await poolSchema()).toEqual(before);
    expect((await cluster.send('GET', CRDS)).items).toHaveLength(24);
  });
});

describe('with no cluster', () => {
  it('render warns of open CRDs, and of no others', async () => {
    expect((await cli(['render', '-f', file({})])).stderr).toMatch(/would overwrite[^]*set crds/);
    const { location, sha256 } = crdFile(31);
    const url = pathToFileURL(`${scratch.path}/${location}`).href;
    for (const crds of ['none', { location, sha256 }, { location: url, sha256 }]) {
      expect(await cli(['render', '-f', file({ crds })])).toMatchObject({ code: 0, stderr: '' });
    }
  });

  it('validate checks the digest of a local file', async () => {
    const crds = { ...crdFile(31), sha256: crdFile(30).sha256 };
    const { code, stderr } = await cli(['validate', '-f', file({ crds })]);
    expect([code, stderr]).toEqual([
      1,
      expect.stringContaining(`has the SHA-256 ${crdFile(31).sha256}`),
    ]);
  });

  it('a remote file is fetched to render, unless the caller only checks', async () => {
    const { text, sha256 } = fileOf(realCrds(31));
    let requests = 0;
    const server = createServer((_, response) => {
      requests++;
      response.end(text);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    const location = `http://127.0.0.1:${(server.address() as AddressInfo).port}/crds.yaml`;
    const path = file({ crds: { location, sha256 } });

    const { warnings } = await renderChannel(
      await openSource(path, { registry, skipRemoteInputs: true }),
    );
    expect([requests, warnings]).toMatchObject([0, [{ code: 'input-not-read' }]]);
    const { stdout } = await cli(['render', '-f', path]);
    expect([requests, stdout]).toEqual([1, expect.stringContaining('namespaceSelector')]);
  });
});
