// Tainted, NotReady nodes with no CNI, kube-proxy or DNS become a working cluster by one command,
// and nobody logs in to them. Each test builds on the one before.
import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { listOctavia } from '@netloom/openstack-sim';
import type { NodeSetup } from '@netloom/rollout';
import type { Node } from 'kubernetes-types/core/v1.js';
import { afterAll, beforeAll, expect, inject, it } from 'vitest';
import { fromGuide } from '../docs/testing/steps.js';
import { startCli } from '../testing/cli.js';
import { NETLOOM_IMAGE, netloomImage } from '../testing/lab/image.js';
import { BUSYBOX, type Lab } from '../testing/lab/kubernetes.js';
import { startPodCluster, type CloudNode, type PodCluster } from '../testing/lab/openstack-pods.js';
import { openstackLab, type LoadBalancer } from '../testing/lab/openstack.js';
import { sourceSeen, startEchoPod } from '../testing/lab/pods.js';
import { clusterWith, pluginWith } from '../testing/node-plugin.js';

const CONFIG = '/etc/cni/net.d/10-kubenet.conflist';
const SYSCTLS = '/etc/sysctl.d/99-netloom.conf';
const UNINITIALIZED = 'node.cloudprovider.kubernetes.io/uninitialized';
const PLUGINS = '--cni-plugins=/srv/plugins';
const MINUTES = { timeout: 240_000 };

const [cloud, image] = await Promise.all([openstackLab(), netloomImage()]);
let cluster: PodCluster, lab: Lab, first: CloudNode, second: CloudNode;
let path: string, setup: string[];

beforeAll(async () => {
  cluster = await startPodCluster(cloud, image, { dualStack: true });
  lab = cluster.lab;
  [first, second] = await Promise.all([
    cluster.bootNode('bare-1', '--cloud-provider=external'),
    cluster.bootNode('bare-2', '--cloud-provider=external'),
  ]);
  await lab.kubectl('label', 'node', first.name, 'node-role.kubernetes.io/control-plane=');
  await Promise.all([first, second].map(checkProcessOne));
  // A path that only the nodes have, with links that lead somewhere only there.
  const link = `mkdir /srv/plugins /srv/real && cp "$0"/* /srv/real && ln -s /srv/real/* /srv/plugins`;
  await Promise.all([first, second].map(({ exec }) => exec('sh', '-c', link, lab.cniPlugins)));

  const spec = {
    cloudProvider: 'openstack',
    podCIDR: '100.96.0.0/11,fd00:96::/56',
    networking: { kubenet: { mtu: 1450 } },
    kubeProxy: { enabled: false },
    netloom: {
      apiEndpoint: cluster.apiEndpoint,
      agentImage: NETLOOM_IMAGE,
      openstack: { controller: { image: NETLOOM_IMAGE } },
    },
  };
  const file = {
    apiVersion: 'kops.k8s.io/v1alpha2',
    kind: 'Cluster',
    metadata: { name: 'bare' },
    spec,
  };
  path = lab.write('cluster.json', JSON.stringify(file));
  setup = ['-f', path, '--setup-nodes', PLUGINS];
});
afterAll(() => lab?.stop());

/** The agent works on whatever process 1 is, so no privileged pod may run until that is the node's. */
async function checkProcessOne({ name, exec }: CloudNode): Promise<void> {
  const script = 'readlink /proc/self/ns/pid >/dev/termination-log';
  const containers = [{ name: 'look', image: BUSYBOX, command: ['sh', '-c', script] }];
  const where = {
    nodeName: name,
    hostPID: true,
    hostNetwork: true,
    tolerations: [{ operator: 'Exists' }],
  };
  await lab.apply({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name },
    spec: { ...where, restartPolicy: 'Never', containers },
  });
  await lab.kubectl(
    'wait',
    `pod/${name}`,
    '--for=jsonpath={.status.phase}=Succeeded',
    '--timeout=90s',
  );
  const seen = await lab.kubectl('get', 'pod', name, '-ojsonpath={..terminated.message}');
  const [pid, mount] = (await exec('readlink', '/proc/1/ns/pid', '/proc/1/ns/mnt')).split('\n');
  expect(seen).toBe(pid);
  expect(pid).not.toBe(readlinkSync('/proc/self/ns/pid'));
  expect(mount).not.toBe(readlinkSync('/proc/self/ns/mnt'));
}

const nodes = async () => JSON.parse(await lab.kubectl('get', 'nodes', '-ojson')).items as Node[];
const isReady = ({ status }: Node) =>
  status!.conditions!.find(({ type }) => type === 'Ready')!.status;
const isTainted = ({ spec }: Node) =>
  spec!.taints?.some(({ key }) => key === UNINITIALIZED) ?? false;
const leftovers = () =>
  lab.kubectl(
    'get',
    'jobs,pods,secrets',
    '-A',
    '-lapp.kubernetes.io/name=netloom-node-agent',
    '-oname',
  );
const stateOf = ({ exec }: CloudNode) =>
  exec(
    'sh',
    '-c',
    'find /etc/cni /etc/sysctl.d /etc/systemd/system /opt/cni /opt/netloom /var/lib/netloom 2>&1; iptables -t nat -S',
  );
const thisMachine = () => [
  ...[CONFIG, SYSCTLS, '/var/lib/netloom', '/opt/netloom/bin'].map(existsSync),
  readFileSync('/proc/sys/net/ipv4/ip_forward', 'utf8'),
];
const untouched = thisMachine();

it('a plan groups the like nodes, and changes neither', async () => {
  expect((await nodes()).map((node) => [isReady(node), isTainted(node)])).toEqual([
    ['False', true],
    ['False', true],
  ]);
  await Promise.all(
    [first, second].map(({ exec }) => exec('sysctl', '-w', 'net.ipv4.ip_forward=0')),
  );
  const before = await stateOf(first);
  const { code, stdout, stderr } = await lab.netloom.attempt(
    'plan',
    ...setup,
    '--detailed-exitcode',
  );
  expect(code, stderr).toBe(2);
  expect(stdout).toMatch(/^Nodes bare-1 \(100\.96.*\), bare-2 \(100\.96.*\): \d+ changes$/m);
  expect(stdout).toContain(CONFIG);
  expect(stdout).toContain("<the node's range>");
  expect(stdout).toContain('net.ipv4.ip_forward');
  expect(await stateOf(first)).toBe(before);
  await expect.poll(leftovers).toBe('');
});

it('one apply gives the nodes kubenet, and the controller initialises them', MINUTES, async () => {
  const runtime = await first.exec('pidof', 'containerd');
  const line = 'netloom apply -f cluster.yaml --setup-nodes --wait';
  const apply = fromGuide('openstack-from-nothing', line, path);
  const result = JSON.parse(await lab.netloom(...apply, PLUGINS, '--yes', '-ojson'));
  expect(result.appliedNodes).toMatchObject([
    { name: 'bare-1', state: 'applied', restart: [] },
    { name: 'bare-2', state: 'applied', restart: [] },
  ]);
  expect(result.applied.rollouts).toMatchObject([{ state: 'ready' }]);
  await expect
    .poll(async () =>
      (await nodes()).map((node) => [isReady(node), isTainted(node), node.spec!.providerID]),
    )
    .toEqual(
      [first, second].map(({ server }) => ['True', false, expect.stringContaining(server.id)]),
    );
  expect(await first.exec('pidof', 'containerd')).toBe(runtime);
  // The image has no iptables, so this is the work of the node's own.
  expect(await second.exec('iptables', '-t', 'nat', '-S')).toContain('NETLOOM-MASQ');
  expect(thisMachine()).toEqual(untouched);
  await expect.poll(leftovers).toBe('');
});

it('pods talk across the nodes', async () => {
  // The last test collects these two, so that their time passes beside the tests between.
  await lab.apply({
    apiVersion: 'v1',
    kind: 'Service',
    metadata: { name: 'web' },
    spec: { type: 'LoadBalancer', ports: [{ port: 80 }] },
  });
  await killMidway('plan', ...setup, '--timeout=10s');

  // The lab's Neutron has no data plane, so the lab's own router carries the routes.
  await lab.addRoutes();
  const [a, b] = await Promise.all([startEchoPod(lab, first, 'a'), startEchoPod(lab, second, 'b')]);
  expect(await sourceSeen(a.exec, b.ipv4)).toBe(a.ipv4);
  expect(await sourceSeen(b.exec, a.ipv6)).toBe(b.ipv6);
});

async function killMidway(...argv: string[]): Promise<void> {
  const { child, done } = startCli(
    inject('netloom'),
    [...argv, `--kubeconfig=${lab.kubeconfig}`],
    lab.directory,
  );
  await expect.poll(leftovers, { interval: 100 }).toContain('job.batch/');
  child.kill('SIGKILL');
  await done;
  // Spares the test the minute for which Kubernetes would keep the finished Jobs.
  const ttl = '/spec/ttlSecondsAfterFinished';
  const patch = JSON.stringify([
    { op: 'test', path: ttl, value: 60 },
    { op: 'replace', path: ttl, value: 0 },
  ]);
  const jobs = (await leftovers()).split('\n').filter((name) => name.startsWith('job.'));
  await lab.kubectl('patch', '-nkube-system', ...jobs, '--type=json', `--patch=${patch}`);
}

it("an image that cannot be had, or has no agent, gives the kubelet's reason", async () => {
  const old = { 'bin/netloom': `#!/bin/sh\necho "error: unknown command 'agent'" >&2; exit 1\n` };
  await Promise.all([first, second].map((node) => node.addImage('localhost/old:lab', old)));
  const failureOf = async (name: string) => {
    const flags = [...setup, `--agent-image=${name}`, '--yes', '-ojson'];
    const { error, nodeSetup } = JSON.parse((await lab.netloom.attempt('apply', ...flags)).stdout);
    expect(error.code).toBe('node-setup-failed');
    return (nodeSetup.nodes[0] as Extract<NodeSetup, { state: 'failed' }>).error;
  };
  const images = ['localhost/absent:lab', 'localhost/old:lab', BUSYBOX];
  expect(await Promise.all(images.map(failureOf))).toMatchObject([
    { code: 'agent-image', message: expect.stringMatching(/ErrImagePull|ImagePullBackOff/) },
    { code: 'agent-version', message: expect.stringContaining('too old') },
    { code: 'agent-failed', message: expect.stringContaining('executable file not found') },
  ]);
});

it('Pod Security is quoted', async () => {
  const label = (value: string) =>
    lab.kubectl('label', 'ns', 'kube-system', `pod-security.kubernetes.io/enforce${value}`);
  await label('=baseline');
  const { stderr } = await lab.netloom.attempt('plan', ...setup).finally(() => label('-'));
  expect(stderr).toMatch(/bare-1.*The pod was refused.*violates PodSecurity "baseline/);
});

it('`node plan` on the node agrees that nothing is left to do', async () => {
  const flags = setup.filter((flag) => flag !== '--setup-nodes');
  const kubelet = '--kubeconfig=/etc/kubernetes/kubelet.conf';
  await second.netloom('node', 'plan', ...flags, kubelet, '--detailed-exitcode');
});

/** Has the node look as if systemd ran it. A process outside any pod really restarts containerd. */
const STAND_IN_SYSTEMD = `
mkdir -p /run/systemd/system && mkfifo /run/restart /run/restarted
cat >/usr/local/sbin/systemctl <<'END'
#!/bin/sh
case $* in
  show*) printf 'ActiveState=active\\nKillMode=process\\n' ;;
  'start srv-scratch.mount') mount -t tmpfs tmpfs /srv/scratch ;;
  'restart containerd.service') echo >/run/restart && cat /run/restarted ;;
esac
END
chmod +x /usr/local/sbin/systemctl
echo 'cni.bin_dir = "/srv/real"' >>/etc/containerd/config.toml
setsid -f sh -c 'cat /run/restart; kill $0; while pidof containerd; do sleep 0.1; done
  containerd & until ctr version; do sleep 0.1; done; echo >/run/restarted' "$0" </dev/null >/dev/null 2>&1`;

it("a third party's tasks run, and the agent outlives its restart of containerd", async () => {
  const runtime = await second.exec('pidof', 'containerd');
  await second.exec('sh', '-ec', STAND_IN_SYSTEMD, runtime);
  const tasks = [
    { kind: 'mount', path: '/srv/scratch', type: 'tmpfs', source: 'tmpfs' },
    { kind: 'file', path: '/srv/private', content: 'hunter2', mode: 0o600 },
  ] as const;
  const output = await lab.netloom(
    `--plugin=${lab.write('fixed.mjs', pluginWith(tasks))}`,
    ...['apply', '-f', lab.write('fixed.yaml', clusterWith('fixed'))],
    ...['--setup-nodes', `--agent-image=${NETLOOM_IMAGE}`, '--yes'],
  );
  expect(output).toMatch(/^Node bare-2: [^]*containerd.service.*a restart/m);
  expect(output).not.toMatch(/hunter2|Now restart/);
  for (const node of [first, second]) {
    expect(await node.exec('findmnt', '-no', 'FSTYPE', '/srv/scratch')).toBe('tmpfs');
    expect(await node.exec('cat', '/srv/private')).toBe('hunter2');
    expect(await stateOf(node)).not.toMatch(/NETLOOM-MASQ|10-kubenet/);
  }
  expect(await second.exec('pidof', 'containerd')).not.toBe(runtime);
  expect(await lab.kubectl('get', 'pod', 'b', '-ojsonpath={..restartCount}')).toBe('0');
  expect(thisMachine()).toEqual(untouched);
});

it('the Service has a load balancer, and the killed run has left nothing', MINUTES, async () => {
  const address = () => lab.kubectl('get', 'svc', 'web', '-ojsonpath={..ingress[0].ip}');
  await expect.poll(address, { timeout: 180_000, interval: 1000 }).not.toBe('');
  const balancers = await listOctavia<LoadBalancer>(cloud, 'loadbalancers');
  expect(balancers.filter(({ name }) => name.includes('_bare_'))).toMatchObject([
    { vip_subnet_id: cluster.subnetId },
  ]);
  await lab.kubectl('delete', 'svc', 'web', '--timeout=120s');
  await expect.poll(leftovers, { timeout: 120_000, interval: 1000 }).toBe('');
});
