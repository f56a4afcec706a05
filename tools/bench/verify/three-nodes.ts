// `netloom verify` against a kubectl script, on real nodes.
import { deepStrictEqual, strictEqual } from 'node:assert';
import { delimiter, join } from 'node:path';
import type { ProbeReport } from '@netloom/probe';
import { command } from '../../e2e/testing/command.js';
import { installKubeLab, KUBE_LAB } from '../../e2e/testing/lab/kube-lab.js';
import { BUSYBOX, startLab, type Lab } from '../../e2e/testing/lab/kubernetes.js';
import { addRules } from '../../e2e/verify/testing/faults.js';
import { alternate, type Bench } from '../suite.js';
import { timed, type Run } from '../timed.js';

const SCRIPT = join(import.meta.dirname, 'kubectl-verify');
const NODES = ['n1', 'n2', 'n3'];
/** Seven kinds on nine paths, but for a node's own source address; and two kinds on each node. */
const PACKET_CHECKS = 7 * 9 - 3 + 2 * 3;

/** In seconds. */
export interface Times {
  readonly healthy: number[];
  readonly serial: number[];
  readonly parallel: number[];
  readonly failing: number;
}

export async function verifyThreeNodes(bench: Bench): Promise<Times> {
  bench.progress('starting three nodes');
  installKubeLab();
  const lab = await startLab({
    kubenet: true,
    proxy: 'iptables',
    dns: true,
    program: bench.netloom,
  });
  try {
    await Promise.all(NODES.map((name) => lab.bootNode(name)));
    await lab.addRoutes();
    await lab.kubectl('wait', 'nodes', '--all', '--for=condition=Ready', '--timeout=120s');
    return await compare(bench, lab);
  } finally {
    await lab.stop();
  }
}

async function compare(bench: Bench, lab: Lab): Promise<Times> {
  const { scratch: home, signal } = bench;
  const PATH = [await command(KUBE_LAB)('path'), process.env.PATH].join(delimiter);
  const env = { KUBECONFIG: lab.kubeconfig, PATH };
  const namespaces = lab.kubectl.with('get', 'namespaces', '-oname');
  const untouched = await namespaces();

  async function run(words: [string, ...string[]], exitCode?: number): Promise<Run> {
    const result = await timed({ words, home, env, exitCode }, signal);
    strictEqual(await namespaces(), untouched);
    return result;
  }

  async function netloom(exitCode?: number): Promise<ProbeReport & { seconds: number }> {
    const args = ['verify', '--probe-image', BUSYBOX, '-ojson'];
    const { seconds, stdout } = await run([process.execPath, bench.netloom, ...args], exitCode);
    return { seconds, ...(JSON.parse(stdout) as ProbeReport) };
  }

  const script = (mode: string) => async (): Promise<number> => {
    const { seconds, stdout } = await run([SCRIPT, mode, BUSYBOX]);
    strictEqual(stdout.match(/^ok /gm)?.length, PACKET_CHECKS);
    return seconds;
  };

  const times = await alternate(bench, {
    async Netloom() {
      const { seconds, checks } = await netloom();
      const passed = checks.filter(({ family, status }) => family && status === 'ok');
      strictEqual(passed.length, PACKET_CHECKS);
      return seconds;
    },
    serial: script('serial'),
    parallel: script('parallel'),
  });

  bench.progress('cutting a node off');
  const range = await lab.kubectl('get', 'node', 'n3', '-ojsonpath={.spec.podCIDR}');
  await addRules(lab.router, 'forward', `ip saddr ${range} drop`, `ip daddr ${range} drop`);
  const { seconds: failing, suspects } = await netloom(1);
  deepStrictEqual(suspects, ['n3']);

  const { Netloom: healthy = [], serial = [], parallel = [] } = times;
  return { healthy, serial, parallel, failing };
}
