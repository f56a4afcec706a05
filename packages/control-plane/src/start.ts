import { readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { codeOf, messageOf } from '@netloom/io/errors';
import { findBinaries, type Binaries } from './binaries/find.js';
import { writeCredentials, writeKubeconfig, type Access } from './credentials.js';
import { ControlPlaneError } from './errors.js';
import { apiServerFlags, etcdFlags, LOOPBACK } from './flags.js';
import { freePorts } from './ports.js';
import { probeApiServer, probeEtcd, waitUntilReady } from './readiness.js';
import { createSandbox, type Sandbox } from './sandbox.js';
import type { TaskOptions } from './task.js';

export interface ControlPlaneOptions extends TaskOptions {
  /** More flags for kube-apiserver, placed after the built-in ones. */
  readonly apiServerArgs?: readonly string[];
}

export interface ControlPlane extends Access {
  /** The path of a kubeconfig for the administrator. */
  readonly kubeconfig: string;
  /** The path of kubectl, if there is one. */
  readonly kubectl: string | undefined;
  /** The servers' working directory, with `etcd.log` and `kube-apiserver.log`. */
  readonly directory: string;
  /** Ends both servers and removes the directory. Safe to repeat. */
  stop(): Promise<void>;
}

interface ServerOptions extends ControlPlaneOptions {
  /** Variables for the Go runtime of both servers. */
  readonly goSettings?: NodeJS.ProcessEnv;
}

interface Servers {
  readonly plane: ControlPlane;
  readonly etcdUrl: string;
}

const PORT_ATTEMPTS = 5;

/**
 * Starts an empty etcd and kube-apiserver on loopback, and resolves once they are ready.
 * They end with this process, however it ends. `signal` cancels the start only.
 */
export async function startControlPlane(options: ControlPlaneOptions = {}): Promise<ControlPlane> {
  return (await startServers(options)).plane;
}

export async function startServers(options: ServerOptions): Promise<Servers> {
  options.signal?.throwIfAborted();
  const binaries = await findBinaries(process.env, options);
  options.onProgress?.('Starting etcd and kube-apiserver');
  for (let attempt = 1; ; attempt++) {
    const sandbox = temporarySandbox();
    try {
      return await launch(sandbox, binaries, options);
    } catch (error) {
      await sandbox.destroy();
      if (codeOf(error) !== 'port-in-use' || attempt === PORT_ATTEMPTS) throw error;
    }
  }
}

function temporarySandbox(): Sandbox {
  try {
    return createSandbox(join(tmpdir(), 'netloom-control-plane-'));
  } catch (cause) {
    throw new ControlPlaneError(
      'start-failed',
      `Cannot make a directory in ${tmpdir()}: ${messageOf(cause)}`,
      {
        hint: 'Set TMPDIR to a directory that you can write to.',
        cause,
      },
    );
  }
}

async function launch(
  sandbox: Sandbox,
  binaries: Binaries,
  { signal, apiServerArgs = [], goSettings }: ServerOptions,
): Promise<Servers> {
  const { directory } = sandbox;
  const ports = await freePorts('etcd', 'peer', 'api');
  const credentials = await writeCredentials(directory);
  // The caller's ETCD_* and proxy variables must not configure these servers.
  const env = { ...goSettings, PATH: process.env.PATH };

  const etcdUrl = `http://${LOOPBACK}:${ports.etcd}`;
  const etcd = sandbox.run(binaries.etcd, etcdFlags(etcdUrl, `http://${LOOPBACK}:${ports.peer}`), {
    ...env,
    // Before 3.5, etcd refuses to run on Arm without this.
    ...(process.arch === 'arm64' && { ETCD_UNSUPPORTED_ARCH: 'arm64' }),
  });
  await waitUntilReady(etcd, () => probeEtcd(etcdUrl), { signal });

  const flags = [...apiServerFlags(ports.api, etcdUrl, credentials), ...apiServerArgs];
  // Collecting garbage less often saves a fifth of the start's CPU, for 100 MB.
  const apiServer = sandbox.run(binaries.apiServer, flags, { ...env, GOGC: '400' });
  const connect = async (): Promise<Access> => {
    // The server makes its own certificate, and writes it here along with the issuer's.
    const ca = await readFile(join(directory, 'apiserver.crt'), 'utf8');
    const access = { server: `https://${LOOPBACK}:${ports.api}`, token: credentials.token, ca };
    await probeApiServer(access);
    return access;
  };
  const access = await waitUntilReady(apiServer, connect, { needs: [etcd], signal });

  const kubeconfig = await writeKubeconfig(directory, access);
  const { kubectl } = binaries;
  return { plane: { ...access, kubeconfig, kubectl, directory, stop: sandbox.destroy }, etcdUrl };
}
