// Real packets on three nodes. One probe serves every fault, so that its servers start once.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, type Kube } from '@netloom/kube';
import { openProbe, type NetworkFacts, type Probe, type ProbeReport } from '@netloom/probe';
import { afterAll, beforeAll, describe, expect, inject, it, onTestFinished } from 'vitest';
import { fromGuide } from '../docs/testing/steps.js';
import { BUSYBOX, startLab, type Lab, type LabNode } from '../testing/lab/kubernetes.js';
import { addRules, forEach } from './testing/faults.js';
import { documentedRole } from './testing/role.js';

const HEALTHY_RUNS = Number(process.env.NETLOOM_VERIFY_RUNS ?? 1);
/** A static busybox to run in place of Debian's. */
const OTHER_BUSYBOX = process.env.NETLOOM_VERIFY_BUSYBOX;
const IMAGE = OTHER_BUSYBOX ? 'localhost/busybox:other' : BUSYBOX;
const dualStack = process.env.NETLOOM_VERIFY_STACK !== 'ipv4';
const inUse = (ipv4: string, ipv6: string) => (dualStack ? [ipv4, ipv6] : [ipv4]);
const POD_RANGES = inUse('100.96.0.0/11', 'fd00:96::/56');
const NETWORK: NetworkFacts = {
  podCIDRs: POD_RANGES,
  traits: {
    enforcesNetworkPolicy: true,
    mtuOption: 'mtu',
    ports: [{ protocol: 'udp', port: 4789, purpose: 'the tunnel' }],
  },
};

let lab: Lab;
let n1: LabNode, n2: LabNode, n3: LabNode;
/** Of an account with the documented role, and no more. */
let kubeconfig: string;
let kube: Kube;

const boot = (name: string) =>
  lab.bootNode(name, `--node-ip=${inUse(`10.250.0.1${name[1]}`, `fd00:250::1${name[1]}`).join()}`);
const rangesOf = async ({ name }: LabNode) =>
  (await lab.kubectl('get', 'node', name, '-ojsonpath={.spec.podCIDRs[*]}')).split(' ');
const messages = ({ findings }: ProbeReport) => findings.map(({ message }) => message);
const breakWith = async (...[where, hook, ...rules]: Parameters<typeof addRules>) =>
  onTestFinished(await addRules(where, hook, ...rules));
/** No policy controller is packaged, so a rule does what the probe's NetworkPolicy asks. */
const enforce = ({ exec }: LabNode) => addRules(exec, 'forward', 'tcp dport 8081 drop');
let stopEnforcingOnN2: () => Promise<void>;

beforeAll(async () => {
  lab = await startLab({ dualStack, kubenet: true, proxy: 'iptables', dns: true });
  n1 = await boot('n1');
  n2 = await boot('n2');
  n3 = await boot('n3');
  await lab.addRoutes();
  if (OTHER_BUSYBOX) {
    const files = { 'bin/busybox': readFileSync(OTHER_BUSYBOX) };
    await Promise.all([n1, n2, n3].map((node) => node.addImage(IMAGE, files)));
  }
  await lab.kubectl('taint', 'node', 'n1', 'dedicated=other:NoExecute');
  await lab.apply(...documentedRole());
  const token = await lab.kubectl('create', 'token', 'netloom-verify', '-nkube-system');
  const text = readFileSync(lab.kubeconfig, 'utf8').replace(/token: '.*'/, `token: '${token}'`);
  kubeconfig = lab.write('verify.kubeconfig', text);
  kube = await connect({ kubeconfig });
  await Promise.all([n1, n3].map(enforce));
  stopEnforcingOnN2 = await enforce(n2);
});
afterAll(async () => {
  kube?.close();
  await lab?.stop();
});

describe('a probe', () => {
  let probe: Probe;
  const warnings: string[] = [];
  beforeAll(async () => {
    probe = await openProbe(kube, { image: IMAGE, onWarning: (text) => warnings.push(text) });
  });
  afterAll(() => probe?.close());

  const run = (options?: Parameters<Probe['run']>[0]) =>
    probe.run({ network: NETWORK, patienceMs: 4000, ...options });

  it('passes every check of a healthy network, in each family', async () => {
    const report = await run({ patienceMs: undefined });
    expect(messages(report)).toEqual([]);
    const others = report.checks.filter(({ status }) => status !== 'ok');
    expect(others.map(({ reason }) => reason)).toEqual(
      dualStack ? Array(3).fill('the API Service has no IPv6 address') : [],
    );
    const kinds = new Set(report.checks.map(({ kind, family }) => `${kind} ${family}`));
    expect(kinds.size).toBe(2 + 10 * POD_RANGES.length);
    expect(warnings).toEqual([]);

    // The lab's rule stands for this policy: it covers the servers, and allows only their other port.
    const get = lab.kubectl.with('get', `-n${probe.namespace}`);
    const { spec } = JSON.parse(await get('networkpolicy', 'probe', '-ojson'));
    expect(spec.ingress).toEqual([{ ports: [{ protocol: 'TCP', port: 8080 }] }]);
    const covered = await get('pods', '-oname', `-l${spec.podSelector.matchExpressions[0].key}`);
    expect(covered).toMatch(/^(pod\/server-\d+\n?){3}$/);
  });

  it('blames a node that is cut off', async () => {
    const ranges = await rangesOf(n3);
    const rules = ['saddr', 'daddr'].flatMap((end) => forEach(ranges, `IP ${end} RANGE drop`));
    await breakWith(lab.router, 'forward', ...rules);
    const report = await run();
    expect(messages(report)).toEqual(['Pod traffic fails to and from n3: no answer.']);
    expect(report.findings[0]?.hint).toContain('UDP 4789 for the tunnel');
    expect(report).toMatchObject({ ok: false, outcome: 'failed', suspects: ['n3'] });
  });

  it('blames one pair, and in one family', async () => {
    const [[a], [b]] = await Promise.all([rangesOf(n1), rangesOf(n2)]);
    const rule = `ip saddr { ${a}, ${b} } ip daddr { ${a}, ${b} } drop`;
    await breakWith(lab.router, 'forward', rule);
    const report = await run();
    const family = dualStack ? ', over IPv4' : '';
    expect(messages(report)).toEqual([`Pod traffic fails between n1 and n2${family}: no answer.`]);
    expect(report.suspects).toEqual(['n1', 'n2']);
  });

  it('measures an MTU black hole to the byte', async () => {
    await breakWith(lab.router, 'forward', 'meta length > 1387 drop');
    const report = await run();
    expect(messages(report)).toEqual([
      "Small packets pass and large ones do not, between all nodes: the largest packet that passed has 1387 bytes, and the pods' MTU is 1500.",
    ]);
    expect(report.findings[0]?.hint).toContain('option mtu to 1387 or less');
    const measured = report.checks.flatMap(({ family, sizes }) => (sizes ? [family] : []));
    expect(new Set(measured).size).toBe(POD_RANGES.length);
  });

  it('blames the node whose Service path is dead', async () => {
    const services = inUse('100.64.0.0/13', 'fd00:64::/112');
    await breakWith(n2.exec, 'prerouting', ...forEach(services, 'IP daddr RANGE drop'));
    const report = await run();
    expect(messages(report)).toEqual(['Services (ClusterIP) fail from n2: no answer.']);
    expect(report.suspects).toEqual(['n2']);
  });

  it('tells apart faults that come at once: a closed API, dead DNS, a lost address and an open policy', async () => {
    const nodes = inUse('10.250.0.0/24', 'fd00:250::/64');
    const gateway = (await rangesOf(n3))[0]!.replace('.0/24', '.1');
    await breakWith(
      n1.exec,
      'prerouting',
      'ip daddr 100.64.0.1 tcp dport 443 reject with tcp reset',
    );
    await breakWith(lab.router, 'input', 'udp dport 53 drop');
    await breakWith(
      n3.exec,
      'postrouting',
      ...forEach(nodes, 'IP saddr RANGE ct status dnat masquerade'),
    );
    await stopEnforcingOnN2();
    onTestFinished(async () => void (await enforce(n2)));
    const { findings } = await run();
    expect(findings.map(({ message, suspects }) => [message, suspects])).toEqual([
      ['Pods cannot reach the API Service on n1: connection refused.', ['n1']],
      ['DNS lookups fail on every node: no answer.', []],
      [
        expect.stringContaining(
          `externalTrafficPolicy: Local, to n3: the pod saw the address ${gateway}`,
        ),
        ['n3'],
      ],
      ['NetworkPolicy is not enforced on n2: a port that the policy denies was reached.', ['n2']],
    ]);
  });

  it('tries old pods beside new ones, even under restricted Pod Security', async () => {
    await lab.kubectl(
      'label',
      'namespace',
      probe.namespace,
      'pod-security.kubernetes.io/enforce=restricted',
    );
    const pods = lab.kubectl.with(
      'get',
      'pods',
      `-n${probe.namespace}`,
      '-lnetloom.dev/probe-server',
    );
    const old = await pods('--field-selector=spec.nodeName=n1', '-ojsonpath={..podIP}');
    await breakWith(n1.exec, 'forward', `ip daddr ${old} drop`);
    const report = await run({ nodes: ['n1'], against: [['n2', 'n3']], servers: 'add' });
    const failed = report.checks.filter(({ status }) => status === 'failed');
    expect(failed.map(({ id, reason }) => `${id}: ${reason}`).sort()).toEqual(
      ['n1', 'n2', 'n3'].map(
        (from) => `pod-to-pod/IPv4/${from}/n1: no answer (a pod made before the change)`,
      ),
    );
    const host = report.checks.filter(({ kind }) => /node-to|to-node|source/.test(kind));
    expect(new Set(host.map(({ status, reason }) => `${status}: ${reason?.slice(0, 54)}`))).toEqual(
      new Set(['skipped: host-network pods are forbidden: violates PodSecurity ']),
    );
  });
});

describe('netloom verify', () => {
  const probes = () => lab.kubectl('get', 'namespaces', '-oname', '-lnetloom.dev/probe');

  function start(...args: string[]) {
    const argv = [
      inject('netloom'),
      'verify',
      `--kubeconfig=${kubeconfig}`,
      `--probe-image=${IMAGE}`,
    ];
    return spawn(process.execPath, [...argv, ...args], { stdio: 'ignore' });
  }

  it(
    `raises no alarm in ${HEALTHY_RUNS} healthy runs, and leaves nothing, even after Ctrl-C or a kill`,
    { timeout: 90_000 + HEALTHY_RUNS * 60_000 },
    async () => {
      const [killed, interrupted] = [start(), start()];
      const ended = Promise.all([once(killed, 'close'), once(interrupted, 'close')]);
      await expect
        .poll(() => lab.kubectl('get', 'pods', '-A', '-oname'))
        .toMatch(/server-1\n.*server-1\n/s);
      killed.kill('SIGKILL');
      interrupted.kill('SIGINT');
      await ended;
      expect(await probes()).toMatch(/^namespace\/netloom-probe-\w+$/);

      for (let run = 0; run < HEALTHY_RUNS; run++) {
        const { code, stdout, stderr } = await lab.netloom.attempt(
          ...fromGuide('leaving-weave', 'netloom verify'),
          '--probe-image',
          IMAGE,
        );
        expect(code, stdout + stderr).toBe(0);
        expect(stdout).toMatch(/^dns +[36] +0 +0$/m);
        expect(stdout).toMatch(/^pod-range +3 +0 +0$/m);
        expect(stdout).toMatch(/^3 n3 +ok +ok +ok$/m);
        expect(await probes()).toBe('');
      }
    },
  );
});
