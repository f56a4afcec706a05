import { useCluster } from '@netloom/addons/testing';
import { valueAt, type KubeObject } from '@netloom/core';
import { beforeAll, expect } from 'vitest';
import { cli, scratchFolder, weaveCluster, type CliOptions } from './cli.js';

export const WEAVE = 'networking.weave';

export function named(apiVersion: string, kind: string, name: string) {
  return { apiVersion, kind, metadata: { name, namespace: 'kube-system' } };
}

export const WEAVE_NET = named('apps/v1', 'DaemonSet', 'weave-net');

export function configMap(name: string, value: string) {
  return { ...named('v1', 'ConfigMap', name), data: { value } };
}

export function node(name: string, ...podCIDRs: string[]) {
  return { apiVersion: 'v1', kind: 'Node', metadata: { name }, spec: { podCIDRs } };
}

/** The command line against a real API server, which is emptied before each test. */
export function useNetloom() {
  const cluster = useCluster();
  const scratch = scratchFolder();
  let proxied: string;
  let files = 0;
  beforeAll(async () => {
    proxied = await cluster.kubeconfig();
  });

  const netloom = (argv: readonly string[], options?: CliOptions) =>
    cli(
      [...argv, '--kubeconfig', cluster.needsProxy() ? proxied : cluster.plane.kubeconfig],
      options,
    );

  async function succeed(...argv: string[]) {
    const outcome = await netloom(argv);
    expect(outcome.code, outcome.stdout + outcome.stderr).toBe(0);
    return outcome;
  }

  const json = async (...argv: string[]) =>
    JSON.parse((await netloom([...argv, '-o', 'json'])).stdout);

  const router = async (...path: string[]) =>
    valueAt(
      await cluster.get(WEAVE_NET),
      'spec',
      'template',
      'spec',
      'containers',
      'weave',
      ...path,
    );

  return {
    cluster,
    scratch,
    netloom,
    succeed,
    json,
    /** A field of Weave's live router container. */
    router,

    /** Writes a cluster file. `ranges` stand in for its `nonMasqueradeCIDR` line. */
    weaveFile(options: string[] = [], ranges?: string[]) {
      const text = weaveCluster(...options);
      return scratch.write(
        `cluster-${++files}.yaml`,
        ranges ? text.replace(/nonMasqueradeCIDR: .*/, ranges.join('\n  ')) : text,
      );
    },

    /** Runs a command that has to be blocked before any write, and returns its blockers. */
    async blockersOf(...argv: string[]): Promise<{ code: string; message: string }[]> {
      let result = { error: undefined, blockers: [] };
      const writes = await cluster.writesOf(async () => (result = await json(...argv, '--yes')));
      expect(result.error).toMatchObject({ code: 'plan-blocked' });
      expect(writes).toEqual([]);
      return result.blockers;
    },

    /** Puts a file's objects into the cluster as another tool would, with no record. */
    async installAs(manager: string, file: string, edit = (object: KubeObject) => object) {
      const { items } = JSON.parse((await succeed('render', '-f', file, '-o', 'json')).stdout);
      for (const object of items) await cluster.applyAs(manager, edit(object));
    },

    /** The state of each release, oldest first. */
    async statesOf(addon: string): Promise<string[]> {
      const releases: { revision: number; state: string }[] = (await json('history', addon))
        .releases;
      return releases.toSorted((a, b) => a.revision - b.revision).map(({ state }) => state);
    },
  };
}

export function blocker(code: string, consent: string, message: RegExp = /./) {
  return expect.objectContaining({ code, consent, message: expect.stringMatching(message) });
}
