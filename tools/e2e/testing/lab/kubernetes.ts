// Drives tools/lab/kubernetes/kube-lab, whose README describes the lab itself.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { inject } from 'vitest';
import { command, type Command } from '../command.js';
import { KUBE_LAB } from './kube-lab.js';
// It declares what `inject` gives.
import type {} from './setup.js';

export const BUSYBOX = 'localhost/busybox:lab';

export interface LabOptions {
  /** Logs each request to `audit.log` in the lab's directory. */
  readonly audit?: boolean;
  /** Gives pods a cluster DNS. It is behind a Service, so it needs `proxy` and routes. */
  readonly dns?: boolean;
  /** Gives each node a `/dev` of its own, into which disks can be plugged. */
  readonly disks?: boolean;
  readonly dualStack?: boolean;
  /** Ports of this machine's loopback that also answer on each node's. */
  readonly forward?: readonly number[];
  /** Gives nodes a pod network of the lab's own. Otherwise they have no CNI. */
  readonly kubenet?: boolean;
  /** The entry of the built `netloom`, for a lab outside the tests. */
  readonly program?: string;
  readonly proxy?: 'iptables' | 'nftables';
  /** Once it aborts, no more nodes boot. */
  readonly signal?: AbortSignal;
}

export interface LabNode {
  readonly name: string;
  readonly ipv4: string;
  readonly ipv6: string;
  /** Runs a command inside the node. */
  readonly exec: Command;
  /** The built program, inside the node. */
  readonly netloom: Command;
  /** Adds an image of busybox and these executable files, given by path. */
  addImage(tag: string, files?: Record<string, string | Buffer>): Promise<void>;
  /** Shows a file in the lab's directory as the disk `/dev/disk/LINK`, until the node stops. */
  plug(link: string, file: string): Promise<void>;
  unplug(link: string): Promise<void>;
}

export interface Lab {
  readonly directory: string;
  /** An administrator's, for use outside the nodes. */
  readonly kubeconfig: string;
  /** The folder to give as `--cni-plugins`. */
  readonly cniPlugins: string;
  readonly kubectl: Command;
  /** The built program, outside the nodes. */
  readonly netloom: Command;
  /** Runs a command in the network namespace that joins the nodes, once there is one. */
  readonly router: Command;
  /** Boots a node with these kubelet flags, or reboots it. Resolves once it has registered. */
  bootNode(name: string, ...flags: string[]): Promise<LabNode>;
  /** Ends a node's processes, as a power cut would. `bootNode` starts it again. */
  haltNode(name: string): Promise<void>;
  /** Routes each node's pod ranges to it, as a cloud would. */
  addRoutes(): Promise<void>;
  /** Returns a kubeconfig whose user has no rights until RBAC grants them. */
  addUser(name: string): Promise<string>;
  apply(...objects: object[]): Promise<void>;
  /** Writes a file that the nodes see at the same path, and returns that path. */
  write(name: string, content: string): string;
  /** Ends every process and deletes the directory. The end of this process does the same. */
  stop(): Promise<void>;
}

export async function startLab(options: LabOptions = {}): Promise<Lab> {
  const { program = inject('netloom') } = options;
  const script = command(KUBE_LAB);
  const [tools, cniPlugins] = await Promise.all([script('path'), script('path', 'cni')]);
  const directory = mkdtempSync(join(tmpdir(), 'netloom-lab-'));
  const stop = await runControlPlane(directory, options);
  const kubeconfig = join(directory, 'kubeconfig');
  const access = `--kubeconfig=${kubeconfig}`;
  const kubectl = command(join(tools, 'kubectl'), access, `--cache-dir=${directory}/kubectl-cache`);

  const write = (name: string, content: string) => writeBelow(`${directory}/files`, name, content);

  async function bootNode(name: string, ...flags: string[]): Promise<LabNode> {
    options.signal?.throwIfAborted();
    await script('node', directory, name, ...flags);
    const host = Number(readFileSync(join(directory, 'nodes', name, 'host'), 'utf8'));
    const exec = script.with('exec', directory, name);
    return {
      name,
      ipv4: `10.250.0.${host}`,
      ipv6: `fd00:250::${host}`,
      exec,
      netloom: exec.with(process.execPath, program),
      plug: async (link, file) => void (await script('plug', directory, name, link, file)),
      unplug: async (link) => void (await script('unplug', directory, name, link)),
      async addImage(tag, files = {}) {
        const folder = mkdtempSync(join(directory, 'image-'));
        for (const [path, content] of Object.entries(files)) {
          writeBelow(folder, path, content, 0o755);
        }
        await script('image', directory, name, folder, tag);
      },
    };
  }

  return {
    directory,
    kubeconfig,
    cniPlugins,
    kubectl,
    netloom: command(process.execPath, program, access),
    router: script.with('exec', directory, 'router'),
    bootNode,
    haltNode: async (name) => void (await script('halt', directory, name)),
    addRoutes: async () => void (await script('routes', directory)),
    addUser: (name) => script('user', directory, name),
    async apply(...items) {
      const list = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
      await kubectl('apply', '-f', write(`${randomUUID()}.json`, list));
    },
    write,
    stop,
  };
}

/** Resolves, once the control plane answers, to the function that ends the lab. */
async function runControlPlane(directory: string, options: LabOptions) {
  const flags = [
    ...(options.audit ? ['--audit'] : []),
    ...(options.dns ? ['--dns'] : []),
    ...(options.disks ? ['--disks'] : []),
    ...(options.dualStack ? ['--dual-stack'] : []),
    ...(options.forward ?? []).flatMap((port) => ['--forward', String(port)]),
    ...(options.kubenet ? ['--kubenet'] : []),
    ...(options.proxy ? ['--proxy', options.proxy] : []),
  ];
  // Detached, so that Ctrl-C cannot cut its clean-up short.
  const child = spawn(KUBE_LAB, ['run', directory, ...flags], { detached: true });
  const ended = Promise.all([once(child, 'close'), text(child.stderr)]).then(([[code], errors]) => {
    if (code !== 0) throw new Error(`The lab in ${directory} failed: ${errors}`);
  });
  await Promise.race([once(child.stdout, 'data'), ended]);
  return (): Promise<void> => {
    child.stdin.end();
    return ended;
  };
}

function writeBelow(folder: string, name: string, content: string | Buffer, mode = 0o644): string {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode });
  return path;
}
