import type { KubeObject } from '@netloom/core';
import { describe, expect, it } from 'vitest';
import { blocker, named, node, WEAVE, WEAVE_NET } from '../testing/cluster.js';
import { useImport } from './testing/adopt.js';

const tools = useImport();
const { cluster, scratch, netloom, succeed, json, weaveFile, installAs, imported, adopt } = tools;

// Tests change the objects freely.
// eslint-disable-next-line @typescript-eslint/no-explicit-any
type Loose = any;

/** Weave as kubectl would install it, after a change to its pods or to any object. */
const installWeave = (
  editPod: (pod: Loose) => unknown = () => {},
  edit: (object: Loose) => unknown = () => {},
) =>
  installAs('kubectl', weaveFile(['mtu: 1400']), (object: Loose) => {
    object.metadata.labels = { name: 'weave-net' };
    if (object.kind === 'DaemonSet') editPod(object.spec.template.spec);
    edit(object);
    return object;
  });

const configMap = (name: string, data: object) => ({ ...named('v1', 'ConfigMap', name), data });
const errorOf = async (...flags: string[]) => (await json('import', ...flags)).error;

describe('the file', () => {
  it('has the version, the ranges, and only the options that are set', async () => {
    await installWeave();
    const { spec, text, stderr } = await adopt('--name', 'prod.example.com');
    expect(spec).toEqual({
      podCIDR: '100.96.0.0/11',
      serviceClusterIPRange: '100.64.0.0/13',
      networking: { weave: { version: '2.8.1', mtu: 1400 } },
    });
    expect(text).toMatch(/mtu: 1400 # DaemonSet kube-system\/weave-net: .*WEAVE_MTU/);
    expect(stderr).toBe('');
    expect((await imported()).name).toBe('prod.example.com');
  });

  it("takes the name, the pod range and the API address from kubeadm's record", async () => {
    await installAs('kubectl', scratch.write('kindnet.yaml', header('kindnet')));
    const ClusterConfiguration =
      'clusterName: east\ncontrolPlaneEndpoint: 192.0.2.7:6443\nnetworking: { podSubnet: 10.9.0.0/16 }';
    await cluster.create(configMap('kubeadm-config', { ClusterConfiguration, other: '{{' }));
    expect(await adopt()).toMatchObject({
      name: 'east',
      spec: { podCIDR: '10.9.0.0/16', netloom: { apiEndpoint: '192.0.2.7:6443' } },
    });
  });

  it("says so when it has only the Nodes' ranges to go by", async () => {
    await installAs('kubectl', scratch.write('kindnet.yaml', header('kindnet')));
    await Promise.all(
      ['10.244.0.0/24', '10.245.3.0/24'].map((range, n) => cluster.create(node(`n${n}`, range))),
    );
    const { spec, stderr } = await adopt();
    expect(spec.podCIDR).toBe('10.244.0.0/15');
    expect(stderr).toContain('assumes 10.244.0.0/15');
  });

  it('states a mirror, digests and pull secrets as settings', async () => {
    const digest = `@sha256:${'a'.repeat(64)}`;
    await installWeave((pod) => {
      pod.imagePullSecrets = [{ name: 'login' }];
      for (const container of [...pod.initContainers, ...pod.containers])
        container.image = `mirror.example.com/${container.image.replace('/', '-')}${digest}`;
    });
    const { spec } = await adopt();
    expect(spec.assets).toEqual({ containerRegistry: 'mirror.example.com' });
    expect(spec.netloom).toEqual({
      pinnedImages: [expect.stringContaining('kube:2.8.1@'), expect.stringContaining('npc:2.8.1@')],
      imagePullSecrets: ['login'],
    });
  });

  it.each<[string, (pod: Loose) => unknown]>([
    [
      'a variable at the front',
      (pod) => pod.containers[0].env.unshift({ name: 'A', value: '0X1F' }),
    ],
    ['another order', (pod) => [pod.volumes.reverse(), pod.containers.reverse()]],
    ['a container less', (pod) => pod.containers.pop()],
    [
      'a sidecar',
      (pod) => pod.containers.push({ name: 'side', image: 'side', args: ['a: b\n\n', ' #'] }),
    ],
    [
      'a volume mounted twice',
      (pod) => pod.containers[0].volumeMounts.push({ name: 'dbus', mountPath: '/b' }),
    ],
    ['a floating tag', (pod) => (pod.containers[0].image = 'weaveworks/weave-kube:latest')],
    ['a digest alone', (pod) => (pod.containers[0].image = `weave@sha256:${'b'.repeat(64)}`)],
    ['a value that the option refuses', (pod) => (pod.containers[0].env[3].value = '12')],
    [
      'a variable from a ConfigMap',
      (pod) =>
        (pod.containers[0].env[3] = {
          name: 'WEAVE_MTU',
          valueFrom: { configMapKeyRef: { name: 'a', key: 'b' } },
        }),
    ],
  ])('keeps %s', async (_, edit) => {
    await installWeave(edit);
    await adopt();
  });

  it("keeps a role's extra permissions, and an account's annotations", async () => {
    const rule = { apiGroups: [''], resources: ['pods', 'services'], verbs: ['get'] };
    await installWeave(undefined, (object) => {
      if (object.kind === 'ClusterRole') object.rules.push(rule);
      if (object.kind === 'ServiceAccount')
        object.metadata.annotations = { 'example.com/role': 'cni' };
    });
    await adopt();
    const role = {
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'ClusterRole',
      metadata: { name: 'weave-net' },
    };
    expect((await cluster.get(role)).rules).toContainEqual(rule);
    const { metadata } = await cluster.get(named('v1', 'ServiceAccount', 'weave-net'));
    expect(metadata.annotations).toEqual({ 'example.com/role': 'cni' });
  });

  it('has what `kubectl set env` added, and not the time of a restart', async () => {
    await installWeave();
    const containers = [{ name: 'weave', env: [{ name: 'CONN_LIMIT', value: '50' }] }];
    await cluster.edit(WEAVE_NET, { spec: { template: { spec: { containers } } } }, 'kubectl-set');
    const metadata = { annotations: { 'kubectl.kubernetes.io/restartedAt': 'now' } };
    await cluster.edit(WEAVE_NET, { spec: { template: { metadata } } }, 'kubectl-rollout');
    const { spec, text } = await adopt();
    expect(spec.networking.weave.connLimit).toBe(50);
    expect(text).not.toContain('restartedAt');
  });
});

describe('it says', () => {
  const install = (provider: string, edit: (object: Loose) => unknown = () => {}, options = '') =>
    installAs(
      'kubectl',
      scratch.write('provider.yaml', header(provider, options, 'kubeProxy: { enabled: false },')),
      (object: Loose) => {
        object.metadata.labels = { 'app.kubernetes.io/part-of': provider };
        edit(object);
        return object;
      },
    );
  const daemonSet = (name: string, labels = {}) => ({
    ...named('apps/v1', 'DaemonSet', name),
    metadata: { name, namespace: 'kube-system', labels },
    spec: {
      selector: { matchLabels: { name } },
      template: { metadata: { labels: { name } }, spec: { containers: [{ name, image: name }] } },
    },
  });

  it('that kube-proxy runs against the file, and that an image names no release', async () => {
    await install('kuberouter', ({ kind, spec }) => {
      if (kind === 'DaemonSet') spec.template.spec.containers[0].image = 'kube-router';
    });
    await cluster.create(daemonSet('kube-proxy'));
    const { stderr } = await imported();
    expect(stderr).toContain('kube-system/kube-proxy runs');
    expect(stderr).toContain('names no release');
  });

  it('which workloads of a chart it leaves out, even with no Helm release', async () => {
    await installWeave(undefined, ({ metadata }) => {
      metadata.labels['app.kubernetes.io/part-of'] = 'weave';
    });
    await cluster.create(daemonSet('extra', { 'app.kubernetes.io/part-of': 'weave' }));
    await cluster.create(daemonSet('stranger'));
    expect((await imported()).stderr).toMatch(
      /^.*cannot express DaemonSet kube-system\/extra.*\n$/,
    );
  });

  it.each([
    ['cilium', 'enableNodePort: true, ipam: cluster-pool', /ipam: \S+ # .*: data\.ipam\n/],
    [
      'cilium',
      'enableNodePort: true, enableEncryption: true, encryptionType: wireguard',
      /kube-proxy-replacement\n.*enable-wireguard\n.*enable-wireguard\n/,
    ],
    ['calico', 'typhaReplicas: 2', /typhaReplicas: 2 # Deployment kube-system\/calico-typha/],
    ['calico', 'bpfEnabled: true', /bpfEnabled: true # .*env\[FELIX_BPFENABLED\]/],
    ['kindnet', 'fastPathThreshold: 20', /fastPathThreshold: 20 # .*\.command\n/],
  ])("where %s's { %s } was read", async (provider, options, comment) => {
    await install(provider, undefined, options);
    expect((await imported()).text).toMatch(comment);
  });
});

describe('a literal secret', () => {
  it.each<[string, (container: Loose) => unknown]>([
    ['a variable', ({ env }) => env.push({ name: 'API_TOKEN', value: 'hunter2' })],
    ['an option', ({ env }) => env.push({ name: 'EXTRA_ARGS', value: '--token=hunter2' })],
    ['an argument', (container) => (container.args = ['--verbose', '--api-key', 'hunter2'])],
    ['a URL', ({ env }) => env.push({ name: 'HTTP_PROXY', value: 'http://me:hunter2@proxy' })],
  ])('in %s is left out, and an apply that would drop it is blocked', async (_, edit) => {
    await installWeave((pod) => edit(pod.containers[0]));
    const { text, stderr, file } = await imported();
    expect(text + stderr + JSON.stringify(await json('import'))).not.toContain('hunter2');
    expect(stderr).toMatch(/has a literal secret.*leaves out that whole value/);
    expect(await tools.blockersOf('apply', '-f', file)).toEqual([
      blocker('secret-dropped', 'disruption'),
    ]);
  });

  it('may move into a Secret', async () => {
    await installWeave((pod) =>
      pod.containers[0].env.push({ name: 'WEAVE_PASSWORD', value: 'hunter2' }),
    );
    const { text } = await imported();
    const moved = text.replace(/( +)mtu:/, '$1passwordSecret: weave\n$&');
    await succeed('apply', '-f', scratch.write('moved.yaml', moved), '--yes');
  });
});

describe('it refuses', () => {
  it("an operator's CNI, and names the way out", async () => {
    const owner = {
      apiVersion: 'operator.example.com/v1',
      kind: 'Installation',
      name: 'default',
      uid: 'u',
    };
    await installWeave(undefined, ({ metadata }) => (metadata.ownerReferences = [owner]));
    expect(await errorOf()).toMatchObject({
      code: 'import-unsupported',
      message: expect.stringContaining('Installation default (operator.example.com/v1)'),
      hint: expect.stringContaining('--provider cni'),
    });
    expect((await imported('--provider', 'cni')).spec.networking).toEqual({ cni: {} });
  });

  it('a release that the plugin does not fit', async () => {
    await installWeave((pod) => (pod.containers[0].image = 'weaveworks/weave-kube:2.6.5'));
    expect(await errorOf()).toMatchObject({ message: expect.stringContaining('2.8.0') });
  });

  it('to choose among two CNIs', async () => {
    await installWeave();
    await installAs('kubectl', scratch.write('kindnet.yaml', header('kindnet')));
    expect(await errorOf()).toMatchObject({ code: 'import-ambiguous' });
    expect((await imported('--provider', 'kindnet')).spec.networking).toHaveProperty('kindnet');
  });

  it('to take no sign of a CNI for kubenet, unless the cloud routes the Nodes', async () => {
    const { stdout, code } = await netloom(['import']);
    expect([code, stdout]).toEqual([1, '']);
    await cluster.create(node('a', '100.96.1.0/24'));
    const conditions = [{ type: 'NetworkUnavailable', status: 'False', reason: 'RouteCreated' }];
    await cluster.setStatus(node('a'), { conditions });
    expect((await imported()).spec.networking).toEqual({ kubenet: {} });
  });
});

describe('status', () => {
  const pods = (numberAvailable: number, updatedNumberScheduled = 2) =>
    cluster.setStatus(WEAVE_NET, {
      desiredNumberScheduled: 2,
      currentNumberScheduled: 2,
      updatedNumberScheduled,
      numberAvailable,
      numberReady: numberAvailable,
    });
  const exitCode = async () => (await netloom(['status', '--detailed-exitcode'])).code;

  it('shows a CNI that Netloom does not manage, with its health', async () => {
    await installWeave();
    await pods(2);
    expect((await json('status')).addons).toMatchObject([
      { name: WEAVE, version: '2.8.1', state: 'unmanaged', health: 'healthy' },
    ]);
    expect(await exitCode()).toBe(0);
    await pods(0);
    expect(await exitCode()).toBe(2);
    expect((await succeed('status')).stdout).toContain('netloom import');
  });

  it('exits 2 on drift, and on a rollout whose pods crash', async () => {
    await succeed('apply', '-f', weaveFile(), '--yes');
    await pods(1, 1);
    expect(await exitCode()).toBe(0);
    const { metadata } = await cluster.get(WEAVE_NET);
    const pod: KubeObject = {
      ...named('v1', 'Pod', 'weave-net-a'),
      spec: { containers: [{ name: 'weave', image: 'weave' }] },
    };
    Object.assign(pod.metadata, {
      labels: { name: 'weave-net' },
      ownerReferences: [
        { apiVersion: 'apps/v1', kind: 'DaemonSet', name: 'weave-net', uid: metadata.uid },
      ],
    });
    await cluster.create(pod);
    const state = { waiting: { reason: 'CrashLoopBackOff' } };
    await cluster.setStatus(pod, { containerStatuses: [{ name: 'weave', image: 'weave', state }] });
    expect(await exitCode()).toBe(2);
    await pods(2);
    expect(await exitCode()).toBe(0);
    await cluster.delete(named('v1', 'ServiceAccount', 'weave-net'));
    expect(await exitCode()).toBe(2);
  });
});

function header(provider: string, options = '', spec = ''): string {
  return `{ apiVersion: kops.k8s.io/v1alpha2, kind: Cluster, metadata: { name: a }, spec: { ${spec} networking: { ${provider}: { ${options} } } } }`;
}
