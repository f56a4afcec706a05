import { expect, it } from 'vitest';
import { cli, scratchFolder } from '../testing/cli.js';

const scratch = scratchFolder();

async function warningsOf(networking: object, target: [string, string], merge: object) {
  const patches = [{ target: { kind: target[0], name: target[1] }, merge }];
  const file = {
    apiVersion: 'kops.k8s.io/v1alpha2',
    kind: 'Cluster',
    metadata: { name: 'a' },
    spec: { podCIDR: '10.244.0.0/16', networking, netloom: { patches } },
  };
  const path = scratch.write('cluster.yaml', JSON.stringify(file));
  const { code, stderr } = await cli(['validate', '-f', path]);
  expect(code, stderr).toBe(0);
  return stderr.split('\n').filter((line) => line.includes('a patch sets'));
}

const pod = (spec: object) => ({ spec: { template: { spec } } });
const saying = (text: string) => [expect.stringContaining(text)];

it('warns of a field of an option that a patch hides', async () => {
  const cilium = { extraConfig: { 'debug-verbose': 'flow', other: 'kept' } };
  const merge = { data: { 'debug-verbose': null } };
  expect(await warningsOf({ cilium }, ['ConfigMap', 'cilium-config'], merge)).toEqual(
    saying('extraConfig.debug-verbose has no effect'),
  );
});

it('warns of an item of an option that a patch hides', async () => {
  const env = (value: string) => [{ name: 'WARM_ENI_TARGET', value }];
  const merge = pod({ containers: [{ name: 'aws-node', env: env('1') }] });
  const amazonvpc = { env: env('3') };
  expect(await warningsOf({ amazonvpc }, ['DaemonSet', 'aws-node'], merge)).toEqual(
    saying('env.WARM_ENI_TARGET.value has no effect'),
  );
});

it('warns of an option that the file sets back to its default', async () => {
  const net = { Network: '10.244.0.0/16', Backend: { Type: 'vxlan' } };
  const merge = { data: { 'net-conf.json': JSON.stringify(net) } };
  const target: [string, string] = ['ConfigMap', 'kube-flannel-cfg'];
  expect(await warningsOf({ flannel: { backend: 'udp' } }, target, merge)).toEqual(
    saying('backend has no effect'),
  );
  expect(await warningsOf({ flannel: {} }, target, merge)).toEqual([]);
});

it('warns of an item that the file sets back to its default, under an alias too', async () => {
  const env = (value: string) => [{ name: 'WARM_ENI_TARGET', value }];
  const merge = pod({ containers: [{ name: 'aws-node', env: env('3') }] });
  const target: [string, string] = ['DaemonSet', 'aws-node'];
  expect(await warningsOf({ amazonVPC: { env: env('1') } }, target, merge)).toEqual(
    saying('env.WARM_ENI_TARGET.value has no effect'),
  );
  const other = [{ name: 'WARM_IP_TARGET', value: '5' }];
  expect(await warningsOf({ amazonVPC: { env: other } }, target, merge)).toEqual([]);
});

it("warns of a container's image that a new version leaves behind", async () => {
  const image = 'example.com/operator-generic:v1.18.5';
  const merge = pod({ containers: [{ name: 'cilium-operator', image }] });
  const at = (version: string) =>
    warningsOf({ cilium: { version } }, ['Deployment', 'cilium-operator'], merge);
  expect(await at('v1.18.5')).toEqual([]);
  expect(await at('v1.18.6')).toEqual(
    saying(`version is 1.18.6, but a patch sets the image ${image}`),
  );
});

it("warns of an added container that has the provider's older image", async () => {
  const initContainers = [
    { name: 'mount-bpffs', image: 'example.com/calico/node:v3.30.1' },
    { name: 'helper', image: 'example.com/helper:1.2.3' },
  ];
  const calico = { version: 'v3.30.2', registry: 'example.com' };
  expect(
    await warningsOf({ calico }, ['DaemonSet', 'calico-node'], pod({ initContainers })),
  ).toEqual(saying('calico/node:v3.30.1'));
});

it('takes a range of the other family for an addition', async () => {
  const net = { Network: '10.244.0.0/16', IPv6Network: 'fd00::/56', EnableIPv6: true };
  const data = { 'net-conf.json': JSON.stringify({ ...net, Backend: { Type: 'vxlan' } }) };
  const flannel = { backend: 'vxlan' };
  expect(await warningsOf({ flannel }, ['ConfigMap', 'kube-flannel-cfg'], { data })).toEqual([]);
});
