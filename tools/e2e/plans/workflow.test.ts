// The steps of examples/ci/netloom.yml that have an `id`, in bash. The others need GitHub.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, copyFileSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { valueAt } from '@netloom/core';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { buildCli, ROOT } from '../testing/cli.js';
import { useNetloom, WEAVE_NET } from '../testing/cluster.js';
import { documentsOf } from '../testing/yaml.js';

const { cluster, scratch, router } = useNetloom();
const EXAMPLE = join(ROOT, 'examples/ci');
const [workflow] = documentsOf<object>(readFileSync(join(EXAMPLE, 'netloom.yml'), 'utf8'));
const steps = valueAt(workflow, 'jobs', 'cluster', 'steps') as { id?: string; run: string }[];

let env: NodeJS.ProcessEnv;
beforeAll(async () => {
  const program = `#!/bin/sh\nexec '${process.execPath}' '${await buildCli(scratch)}' "$@"\n`;
  const shim = scratch.write('bin/netloom', program);
  chmodSync(shim, 0o755);
  const PATH = [dirname(shim), dirname(cluster.plane.kubectl!), process.env.PATH].join(':');
  env = { PATH, HOME: scratch.path, KUBECONFIG: await cluster.kubeconfig() };
}, 180_000);

let jobs = 0;
/** A job starts in a new checkout. */
async function startJob(CLUSTER: string, edit = (base: string) => base) {
  const cwd = join(scratch.path, `job-${++jobs}`);
  cpSync(EXAMPLE, cwd, { recursive: true });
  const base = join(cwd, 'base/cluster.yaml');
  writeFileSync(base, edit(readFileSync(base, 'utf8')));
  async function run(id: string) {
    const script = steps.find((step) => step.id === id)!.run;
    const child = spawn('bash', ['--norc', '-eo', 'pipefail', '-c', script], {
      cwd,
      env: { ...env, CLUSTER },
    });
    const [stdout, stderr, [code]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close'),
    ]);
    return { code, stdout, stderr };
  }
  expect(await run('build')).toMatchObject({ code: 0 });
  return { run, file: (name: string) => join(cwd, name) };
}

const READY = {
  desiredNumberScheduled: 1,
  currentNumberScheduled: 1,
  updatedNumberScheduled: 1,
  numberReady: 1,
  numberAvailable: 1,
};

it('plans on a pull request, applies that plan on merge, and checks at night', async () => {
  const review = await startJob('production');
  expect(await review.run('plan')).toMatchObject({ code: 0 });
  expect(readFileSync(review.file('comment.md'), 'utf8')).toMatch(
    /^## production\n### Plan: 1 add-on to install[^]*cluster:production\.example\.com/,
  );
  async function merge(...job: Parameters<typeof startJob>) {
    const { run, file } = await startJob(...job);
    copyFileSync(review.file('plan.json'), file('plan.json'));
    return run('apply');
  }

  expect(await merge('staging')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('is now cluster:staging.example.com'),
  });
  expect(await merge('production', (base) => base.replace('1376', '1300'))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('render DaemonSet kube-system/weave-net differently'),
  });
  expect(await cluster.get(WEAVE_NET)).toBeUndefined();

  const controller = setInterval(() => cluster.setStatus(WEAVE_NET, READY).catch(() => {}), 200);
  onTestFinished(() => clearInterval(controller));
  expect(await merge('production')).toMatchObject({ code: 0 });
  clearInterval(controller);
  expect(await router('env', 'CONN_LIMIT', 'value')).toBe('300');
  expect(await router('env', 'WEAVE_MTU', 'value')).toBe('1376');

  const night = await startJob('production');
  const codes = async () => [(await night.run('status')).code, (await night.run('applied')).code];
  expect(await codes()).toEqual([0, 0]);
  await cluster.edit(WEAVE_NET, { spec: { template: { spec: { hostNetwork: false } } } });
  expect(await codes()).toEqual([2, 2]);
}, 180_000);
