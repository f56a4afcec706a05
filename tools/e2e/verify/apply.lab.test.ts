// Calico's real objects on three real nodes, over the lab's stand-in data plane.
import { afterAll, beforeAll, expect, it } from 'vitest';
import { BUSYBOX, startLab, type Lab, type LabNode } from '../testing/lab/kubernetes.js';
import { addCalicoImages, calicoSpec } from '../testing/lab/stand-ins/calico.js';

const CALICO = 'networking.projectcalico.org';

let lab: Lab;
let nodes: LabNode[];
beforeAll(async () => {
  lab = await startLab({ proxy: 'iptables', dns: true });
  nodes = await Promise.all(['n1', 'n2', 'n3'].map((name) => lab.bootNode(name)));
  await addCalicoImages(lab, nodes);
  await lab.kubectl('label', 'node', 'n1', 'node-role.kubernetes.io/control-plane=');
  // No policy controller is packaged, so this rule does what the probe's NetworkPolicy asks.
  const deny = ['iptables', '-I', 'FORWARD', '-p', 'tcp', '--dport', '8081', '-j', 'DROP'];
  await Promise.all(nodes.map(({ exec }) => exec(...deny)));
});
afterAll(() => lab?.stop());

function file(network: 'sound' | 'broken'): string {
  const spec = {
    nonMasqueradeCIDR: '100.64.0.0/10',
    ...calicoSpec({ broken: network === 'broken' }),
  };
  const cluster = {
    apiVersion: 'kops.k8s.io/v1alpha2',
    kind: 'Cluster',
    metadata: { name: 'lab' },
    spec,
  };
  return lab.write(`${network}.json`, JSON.stringify(cluster));
}

async function apply(network: 'sound' | 'broken', image = BUSYBOX, ...more: string[]) {
  const flags = [...more, '--yes', '--verify', '--atomic', '--probe-image', image, '-o', 'json'];
  const { code, stdout, stderr } = await lab.netloom.attempt(
    'apply',
    '-f',
    file(network),
    ...flags,
  );
  return { code, stderr, ...JSON.parse(stdout) };
}

/** Whether each other node reaches the add-on's own pod on the first, by no means of the probe's. */
async function trafficFlows(): Promise<boolean[]> {
  const address = await lab.kubectl(
    ...['get', 'pods', '-nkube-system', '-lk8s-app=calico-kube-controllers'],
    '-ojsonpath={.items[0].status.podIP}',
  );
  const pings = nodes
    .slice(1)
    .map(({ exec }) => exec.attempt('busybox', 'ping', '-c1', '-W1', address));
  return (await Promise.all(pings)).map(({ code }) => code === 0);
}

// Each test starts where the one before it ended.
it('installs nothing if the probe lacks its image, even while no node is Ready', async () => {
  const { code, error } = await apply('sound', 'localhost/No:Such:Image');
  expect([code, error.code]).toEqual([1, 'probe-image']);
  expect(await lab.kubectl('get', 'daemonsets,secrets', '-A', '-oname')).toBe('');
});

it('verifies a first install, once its nodes have turned Ready', async () => {
  const { code, stderr, verification } = await apply('sound');
  expect(code, stderr).toBe(0);
  expect(verification, stderr).toMatchObject({
    ok: true,
    before: { ok: false },
    after: { ok: true, nodes: ['n1', 'n2', 'n3'] },
  });
  await expect.poll(trafficFlows).toEqual([true, true]);
});

it('undoes a Calico that is Ready and carries no traffic', async () => {
  const { code, stderr, error, verification } = await apply('broken');
  expect([code, error.code], stderr).toEqual([1, 'rolled-back']);
  expect(verification).toMatchObject({ ok: false, before: { ok: true }, undone: { ok: true } });
  const lost = verification.newFailures.filter(
    ({ kind }: { kind: string }) => kind === 'pod-to-pod',
  );
  expect(lost).toHaveLength(6);
  expect(error.message).toMatch(/UDP 4789.*rolled back to release 1.*as it was before/s);

  await expect.poll(trafficFlows).toEqual([true, true]);
  const { releases } = JSON.parse(await lab.netloom('history', CALICO, '-o', 'json'));
  expect(releases).toContainEqual(expect.objectContaining({ revision: 2, state: 'failed' }));
  await expect
    .poll(() => lab.kubectl('get', 'namespaces', '-oname', '-lnetloom.dev/probe'))
    .toBe('');
});

it('gives that Calico to one node only under --canary 1, and puts the node back', async () => {
  const agents = async () =>
    (
      await lab.kubectl(
        'get',
        'pods',
        '-nkube-system',
        '-lk8s-app=calico-node',
        '--sort-by=.spec.nodeName',
        '-oname',
      )
    ).split('\n');
  const before = await agents();
  const { code, stderr, error } = await apply('broken', BUSYBOX, '--canary=1', '--drain');
  expect([code, error.code], stderr).toEqual([1, 'rolled-back']);
  expect(error.message).toMatch(/stopped at n2, with 1 of 3 nodes changed.*as it was before/s);
  expect((await agents()).map((name, index) => name === before[index])).toEqual([
    true,
    false,
    true,
  ]);
  expect(await lab.kubectl('get', 'nodes')).not.toContain('SchedulingDisabled');
  expect(JSON.parse(await lab.netloom('plan', '-f', file('sound'), '-ojson')).changed).toBe(false);
});
