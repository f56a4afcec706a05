// Weave's real objects on real kubelets. The images are stand-ins: no Weave daemon runs.
import { afterAll, beforeAll, expect, it } from 'vitest';
import { weaveCluster } from '../testing/cli.js';
import { startLab, type Lab } from '../testing/lab/kubernetes.js';
import { IDLE, script } from '../testing/lab/stand-ins/data-plane.js';

const GOOD = '2.8.1';
const NEVER_READY = '2.8.2';

const ANSWER_PROBE = 'touch /tmp/status; httpd -p 127.0.0.1:6784 -h /tmp';
const COMPLAIN = String.raw`printf '\033[31mno peers\033[0m, password=hunter22\n'`;

// Only to save time: otherwise each pod would take up to 15 s to count as available.
const HURRY = `  netloom:
    patches:
      - target: { kind: DaemonSet, name: weave-net }
        merge:
          spec:
            minReadySeconds: 1
            template: { spec: { containers: [{ name: weave, readinessProbe: { periodSeconds: 1 } }] } }
`;

let lab: Lab;
beforeAll(async () => {
  lab = await startLab();
  await Promise.all(['n1', 'n2'].map(bootWithImages));
});
afterAll(() => lab?.stop());

async function bootWithImages(name: string) {
  const node = await lab.bootNode(name);
  for (const version of [GOOD, NEVER_READY]) {
    await node.addImage(`localhost/weave-npc:${version}`);
    await node.addImage(`localhost/weave-kube:${version}`, {
      '/home/weave/init.sh': script('true'),
      '/home/weave/launch.sh': script(
        version === GOOD ? `${ANSWER_PROBE}; ${IDLE}` : `${COMPLAIN}; ${IDLE}`,
      ),
    });
  }
}

function file(connLimit: number, version = GOOD): string {
  const options = ['imageRepository: localhost', `version: ${version}`, `connLimit: ${connLimit}`];
  return lab.write(`${version}-${connLimit}.yaml`, weaveCluster(...options) + HURRY);
}

const apply = (...args: string[]) => lab.netloom('apply', '--yes', '-f', ...args);
const tryApply = (...args: string[]) => lab.netloom.attempt('apply', '--yes', '-f', ...args);
const kubectl = (...args: string[]) => lab.kubectl('-n', 'kube-system', ...args);
const json = async (...args: string[]) => JSON.parse(await lab.netloom(...args, '-o', 'json'));
const status = async () => (await json('status')).addons[0];

async function podNames(): Promise<string[]> {
  return (await kubectl('get', 'pods', '-o', 'jsonpath={.items[*].metadata.name}')).split(' ');
}

/** Asks each pod's router for the variable that it was started with. */
async function runningLimits(): Promise<string[]> {
  const ask = (pod: string) =>
    kubectl('exec', pod, '-c', 'weave', '--', 'sh', '-c', 'echo $CONN_LIMIT');
  return Promise.all((await podNames()).map(ask));
}

// Each test starts where the one before it ended.
it('installs on nodes that are not Ready, and reports health', async () => {
  expect(await kubectl('get', 'nodes')).toMatch(/n1 +NotReady.*\nn2 +NotReady/);
  await apply(file(100), '--wait');
  expect(await runningLimits()).toEqual(['100', '100']);
  expect(await lab.netloom('status')).toMatch(/networking\.weave .* deployed +healthy/);
});

it('returns from --wait with a changed option inside every running pod', async () => {
  await apply(file(162), '--wait');
  expect(await runningLimits()).toEqual(['162', '162']);
});

it('restarts no pod when nothing has changed', async () => {
  const before = await podNames();
  await apply(file(162), '--wait');
  expect(await podNames()).toEqual(before);
});

it('undoes with --atomic a rollout that cannot become ready', async () => {
  const before = await podNames();
  const { code, stderr } = await tryApply(file(7, NEVER_READY), '--atomic', '--timeout', '8s');
  expect(code).toBe(1);
  expect(stderr).toContain('networking.weave was rolled back to release 2');

  // Nothing is applied from here on: the cluster has to be on its way back already.
  await lab.netloom('plan', '-f', file(162), '--detailed-exitcode');
  await expect.poll(runningLimits).toEqual(['162', '162']);
  await expect.poll(status).toMatchObject({ state: 'deployed', health: 'healthy' });
  // The bad release reached one node, and never the other.
  expect((await podNames()).filter((name) => before.includes(name))).toHaveLength(1);
  const { releases } = await json('history', 'networking.weave');
  expect(releases).toContainEqual(expect.objectContaining({ revision: 3, state: 'failed' }));
});

it('names each lagging pod and the reason when --wait times out', async () => {
  await apply(file(7, NEVER_READY));
  await expect.poll(async () => (await runningLimits()).sort()).toEqual(['162', '7']);
  const [names, limits] = await Promise.all([podNames(), runningLimits()]);
  const [stuck, old] = ['7', '162'].map((limit) => names[limits.indexOf(limit)]);
  const notReady = new RegExp(`${stuck}.*weave: running, but not ready`);
  await expect.poll(() => lab.netloom('status')).toMatch(notReady);
  expect(await status()).toMatchObject({ health: 'progressing' });

  const { code, stderr } = await tryApply(file(7, NEVER_READY), '--wait', '--timeout', '2s');
  expect(code).toBe(1);
  expect(stderr).toMatch(notReady);
  expect(stderr).toMatch(/The log of weave ends:\s+\| no peers, password=\(hidden\)\n/);
  expect(stderr).toMatch(new RegExp(`${old}.*runs an old template`));
});
