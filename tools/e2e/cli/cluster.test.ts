// The commands that talk to a real API server.
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { startControlPlane } from '@netloom/control-plane';
import { valueAt } from '@netloom/core';
import { connect, type Kube } from '@netloom/kube';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { cli, scratchFolder, weaveCluster, writeChannel, type CliOptions } from '../testing/cli.js';

const scratch = scratchFolder();
let plane: Awaited<ReturnType<typeof startControlPlane>>;
let kube: Kube;

beforeAll(async () => {
  plane = await startControlPlane();
  kube = await connect({ kubeconfig: plane.kubeconfig });
});

afterAll(async () => {
  kube?.close();
  await plane?.stop();
});

const netloom = (argv: string[], options?: CliOptions) =>
  cli([...argv, '--kubeconfig', plane.kubeconfig], options);

function read(apiVersion: string, kind: string, namespace: string, name: string) {
  const resource = { apiVersion, kind, plural: `${kind.toLowerCase()}s`, namespaced: true };
  return kube.get({ resource, namespace, name });
}

function settings(name: string, value: string, version = '1.0.0') {
  const metadata = { name, namespace: 'default' };
  const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { value } };
  return writeChannel(scratch, name, version, [object]);
}

const liveSetting = async (name: string) =>
  valueAt(await read('v1', 'ConfigMap', 'default', name), 'data', 'value');

it('gets a new Weave option to the pods, though it is miscased and no version moves', async () => {
  const noMasqLocal = async () =>
    valueAt(
      await read('apps/v1', 'DaemonSet', 'kube-system', 'weave-net'),
      ...['spec', 'template', 'spec', 'containers', 'weave', 'env', 'NO_MASQ_LOCAL', 'value'],
    );
  const file = scratch.write('cluster.yaml', weaveCluster());
  const install = await netloom(['apply', '-f', file, '--yes']);
  expect(install.code).toBe(0);
  expect(install.stdout).toContain(`Server:  ${plane.server}`);
  expect(install.stdout).toMatch(/^Default: .*100\.96\.0\.0\/11/m);

  scratch.write('cluster.yaml', weaveCluster('NoMasqLocal: 1'));
  const plan = await netloom(['plan', '-f', file, '--detailed-exitcode']);
  expect(plan.code).toBe(2);
  expect(plan.stderr).toMatch(/cluster\.yaml:9:7: warning: .*noMasqLocal/);
  expect(plan.stdout).toContain('networking.weave: reconfigure');
  expect(plan.stdout).toMatch(/^ +\+ .*NO_MASQ_LOCAL.*"1"/m);
  expect(plan.stdout).toContain('the pods of DaemonSet kube-system/weave-net');
  expect((await netloom(['plan', '-f', file])).code).toBe(0);
  expect(await noMasqLocal()).toBeUndefined();

  expect((await netloom(['apply', '-f', file, '--yes'])).code).toBe(0);
  expect(await noMasqLocal()).toBe('1');
  expect((await netloom(['plan', '-f', file, '--detailed-exitcode'])).code).toBe(0);

  const status = await cli(['--kubeconfig', plane.kubeconfig, 'status']);
  expect(status.stdout).toMatch(/^networking\.weave +2\.8\.1-netloom\.\d+ +2 +deployed/m);
});

describe('apply', () => {
  it('needs --yes away from a terminal, but only if there is something to do', async () => {
    const file = settings('unasked', 'a');
    const refused = await netloom(['apply', '-f', file]);
    expect(refused.code).toBe(1);
    expect(refused.stdout).toContain('+ create ConfigMap default/unasked');
    expect(refused.stderr).toContain('--yes');
    expect(await liveSetting('unasked')).toBeUndefined();

    await netloom(['apply', '-f', file, '--yes']);
    expect(await netloom(['apply', '-f', file])).toMatchObject({ code: 0, stderr: '' });
  });

  it('asks on a terminal, and writes only on yes', async () => {
    const argv = ['apply', '-f', settings('asked', 'a')];
    for (const typed of ['', 'n', 'yesterday', undefined]) {
      expect((await netloom(argv, { terminal: true, answer: () => typed })).code).toBe(1);
    }
    expect(await liveSetting('asked')).toBeUndefined();
    expect((await netloom(argv, { terminal: true, answer: () => 'Y' })).code).toBe(0);
    expect(await liveSetting('asked')).toBe('a');
  });

  it('stops at the question when interrupted', async () => {
    const interrupt = new AbortController();
    const { code, stderr } = await netloom(['apply', '-f', settings('halted', 'a')], {
      terminal: true,
      signal: interrupt.signal,
      answer: () => new Promise(() => interrupt.abort()),
    });
    expect(code).toBe(1);
    expect(stderr).toContain('Interrupted');
    expect(await liveSetting('halted')).toBeUndefined();
  });

  it('plans and asks again if another apply wrote in the meantime', async () => {
    let questions = 0;
    const answer = async () => {
      if (++questions === 1) await netloom(['apply', '-f', settings('raced', 'theirs'), '--yes']);
      return 'y';
    };
    const argv = ['apply', '-f', settings('raced', 'ours')];
    const { code, stdout } = await netloom(argv, {
      terminal: true,
      env: { NO_COLOR: '1' },
      answer,
    });
    expect({ code, questions }).toEqual({ code: 0, questions: 2 });
    expect(stdout).toContain('"theirs" -> "ours"');
    expect(await liveSetting('raced')).toBe('ours');
  });

  it('holds a downgrade until its flag is given', async () => {
    await netloom(['apply', '-f', settings('held', 'new', '1.5.0'), '--yes']);
    const file = settings('held', 'old', '1.3.3');
    const plan = await netloom(['plan', '-f', file, '--detailed-exitcode']);
    expect(plan.code).toBe(1);
    expect(plan.stdout).toMatch(/--allow-downgrade[^]*1\.5\.0 -> 1\.3\.3/);
    expect((await netloom(['apply', '-f', file, '--yes', '--allow-recreate'])).code).toBe(1);
    expect(await liveSetting('held')).toBe('new');
    expect((await netloom(['apply', '-f', file, '--yes', '--allow-downgrade'])).code).toBe(0);
    expect(await liveSetting('held')).toBe('old');
  });

  it('waits even with nothing to do, and names the workload on timeout', async () => {
    const labels = { app: 'slow' };
    const template = { metadata: { labels }, spec: { containers: [{ name: 'c', image: 'c' }] } };
    const metadata = { name: 'slow', namespace: 'default' };
    const spec = { selector: { matchLabels: labels }, template };
    const deployment = { apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec };
    const file = writeChannel(scratch, 'slow', '1.0.0', [deployment]);
    await netloom(['apply', '-f', file, '--yes']);
    const argv = ['apply', '-f', file, '--wait', '--timeout', '500ms', '-o', 'json'];
    const { code, stdout } = await netloom(argv);
    expect(code).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject({
      changed: false,
      error: { code: 'rollout-timeout', message: expect.stringContaining('slow') },
    });
  });

  it('prints the plan and the result as one JSON document', async () => {
    const { stdout } = await netloom(['apply', '-f', settings('json', 'a'), '--yes', '-o', 'json']);
    expect(JSON.parse(stdout)).toMatchObject({
      server: plane.server,
      addons: [{ name: 'json', action: 'install' }],
      applied: { addons: [{ name: 'json', version: '1.0.0' }] },
      diagnostics: [],
    });
  });
});

describe('a connection that fails', () => {
  async function closedPort() {
    const server = createServer().listen(0, '127.0.0.1');
    await once(server, 'listening');
    const { port } = server.address() as AddressInfo;
    await once(server.close(), 'close');
    return `https://127.0.0.1:${port}`;
  }

  function kubeconfig(cluster: object) {
    const config = {
      clusters: [{ name: 'c', cluster }],
      users: [{ name: 'u', user: { token: 'wrong-token' } }],
      contexts: [{ name: 'x', context: { cluster: 'c', user: 'u' } }],
      'current-context': 'x',
    };
    return ['--kubeconfig', scratch.write('kubeconfig', JSON.stringify(config))];
  }

  const trusting = () => ({ server: plane.server, 'insecure-skip-tls-verify': true });

  it.each([
    ['no server', async () => kubeconfig({ server: await closedPort() }), /refused/i],
    ['an unknown certificate', () => kubeconfig({ server: plane.server }), /certificate/i],
    ['a wrong token', () => kubeconfig(trusting()), /401|credentials/i],
    ['an unknown context', () => [...kubeconfig(trusting()), '--context', 'other'], /other/],
    ['no kubeconfig', () => ['--kubeconfig', `${scratch.path}/absent`], /absent/],
  ])('for %s says why in one line', async (_, flags, cause) => {
    const { code, stdout, stderr } = await cli(['status', ...(await flags())]);
    expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
    expect(stderr).toMatch(/^error: .*\n$/);
    expect(stderr).toMatch(cause);
    expect(stderr).not.toMatch(/wrong-token|NETLOOM_DEBUG/);
  });
});

it('prints no secret from outside a Secret, in a plan, a refusal or the history', async () => {
  const channel = (secret: string, name = 'main') => {
    const metadata = { name: 'hushed', namespace: 'default' };
    const httpHeaders = [{ name: 'Authorization', value: `Basic ${secret}` }];
    const container = {
      name,
      image: 'example.com/agent:v1',
      command: ['sh', '-c', `WEAVE_PASSWORD=${secret} run`],
      args: [`--pass=${secret}`, '--token', secret, `https://me:a/b@${secret}@example.com`],
      env: [{ name: 'KEY_PASSPHRASE', value: secret }],
      livenessProbe: { httpGet: { port: 80, httpHeaders } },
      // The server quotes a value that it refuses.
      ...(name !== 'main' && { imagePullPolicy: secret }),
    };
    const data = { OS_PASSWORD: secret, run: `export WEAVE_PASSWORD=${secret}\nrun --mtu=1400\n` };
    return writeChannel(scratch, 'hushed', '1.0.0', [
      { apiVersion: 'v1', kind: 'ConfigMap', metadata, data },
      {
        apiVersion: 'v1',
        kind: 'PodTemplate',
        metadata,
        template: { spec: { containers: [container] } },
      },
    ]);
  };
  expect((await netloom(['apply', '-f', channel('hunter2'), '--yes'])).code).toBe(0);
  const plan = await netloom(['plan', '-f', channel('hunter3')]);
  const json = await netloom(['apply', '-f', channel('hunter3'), '--yes', '-o', 'json']);
  const refused = await netloom(['plan', '-f', channel('hunter4', 'other')]);
  const history = await netloom(['history', 'hushed', '-o', 'json']);
  expect([plan, json, refused, history].map(({ code }) => code)).toEqual([0, 0, 1, 0]);
  expect(plan.stdout).toContain('data.OS_PASSWORD: "(hidden)" -> "(hidden, new)"');
  expect(plan.stdout).toContain('--mtu=1400');
  expect(refused.stdout + refused.stderr).toContain('Unsupported value: "(hidden)"');
  expect(JSON.stringify([plan, json, history])).not.toContain('hunter');
});
