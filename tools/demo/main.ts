// `npm start`: the built CLI against a throw-away real control plane.
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { startControlPlane } from '@netloom/control-plane';
import { isNetloomError, messageOf, valueAt } from '@netloom/core';
import { connect } from '@netloom/kube';
import { abortOnSignals } from '../interrupt.js';
import { netloom, ROOT, say } from './terminal.js';

type Netloom = (...args: string[]) => Promise<void>;

const EXAMPLE = 'examples/weave.yaml';
const DAEMON_SETS = {
  apiVersion: 'apps/v1',
  kind: 'DaemonSet',
  plural: 'daemonsets',
  namespaced: true,
};

const interrupt = abortOnSignals();
const { signal } = interrupt;
process.stdout.on('error', () => interrupt.abort());

async function withControlPlane(
  use: (run: Netloom, kubeconfig: string) => Promise<void>,
): Promise<void> {
  say('Starting a throw-away etcd and kube-apiserver');
  const { kubeconfig, server, stop } = await startControlPlane({ signal, onProgress: console.log });
  try {
    console.log(`Listening on ${server}. It has no nodes, so no pod will start.`);
    await use((...args) => netloom([...args, '--kubeconfig', kubeconfig], signal), kubeconfig);
  } finally {
    await stop();
    say('The control plane is stopped and its data is gone');
  }
}

async function applyOwnFile(location: string): Promise<void> {
  // npm runs scripts in the repository's root, and keeps the user's own directory in INIT_CWD.
  const isPath = location !== '-' && !/^[a-z][a-z0-9+.-]+:/i.test(location);
  const file = isPath ? resolve(process.env.INIT_CWD ?? '.', location) : location;
  // A mistake should show before the wait for a control plane. Standard input can be read only once.
  if (file !== '-') await netloom(['validate', '-f', file], signal);
  await withControlPlane(async (run) => {
    await run('apply', '-f', file, '--yes');
    await run('status');
  });
}

async function changeAnOption(run: Netloom, kubeconfig: string): Promise<void> {
  say('Installing Weave');
  await run('apply', '-f', EXAMPLE, '--yes');

  const folder = await mkdtemp(join(tmpdir(), 'netloom-demo-'));
  try {
    say(`Adding "noMasqLocal: 1" to a copy of ${EXAMPLE}, with no change of version`);
    const copy = join(folder, 'cluster.yaml');
    const example = await readFile(join(ROOT, EXAMPLE), 'utf8');
    await writeFile(copy, example.replace(/^( +)weave:\r?\n/m, '$&$1  noMasqLocal: 1\n'));
    await run('plan', '-f', copy);
    await run('apply', '-f', copy, '--yes');
  } finally {
    await rm(folder, { recursive: true, force: true });
  }

  say('Reading DaemonSet kube-system/weave-net back from the API server');
  const value = await readWeaveVariable(kubeconfig, 'NO_MASQ_LOCAL');
  if (value !== '1') throw new Error(`NO_MASQ_LOCAL should be 1, but is ${value ?? 'not set'}.`);
  console.log(`NO_MASQ_LOCAL=${value}`);
}

async function readWeaveVariable(kubeconfig: string, name: string): Promise<unknown> {
  const kube = await connect({ kubeconfig });
  try {
    const address = { resource: DAEMON_SETS, namespace: 'kube-system', name: 'weave-net' };
    const pod = valueAt(await kube.get(address, { signal }), 'spec', 'template', 'spec');
    return valueAt(pod, 'containers', 'weave', 'env', name, 'value');
  } finally {
    kube.close();
  }
}

try {
  const [file, ...others] = process.argv.slice(2);
  if (others.length > 0) throw new Error('Usage: npm start [-- FILE]');
  await (file === undefined ? withControlPlane(changeAnOption) : applyOwnFile(file));
} catch (error) {
  const hint = isNetloomError(error) && error.hint ? ` ${error.hint}` : '';
  console.error(signal.aborted ? 'Interrupted.' : `${messageOf(error)}${hint}`);
  process.exitCode = 1;
}
