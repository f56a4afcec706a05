import type { KubeObject } from '@netloom/core';
import { expect } from 'vitest';
import { useNetloom } from '../../testing/cluster.js';
import { documentsOf } from '../../testing/yaml.js';

// The tests read the file freely.
// eslint-disable-next-line @typescript-eslint/no-explicit-any
type Spec = any;

export function useImport() {
  const tools = useNetloom();
  const { cluster, scratch, succeed, json } = tools;

  async function imported(...flags: string[]) {
    let outcome = { stdout: '', stderr: '' };
    const writes = await cluster.writesOf(
      async () => (outcome = await succeed('import', ...flags)),
    );
    expect(writes).toEqual([]);
    const [{ spec, metadata }] = documentsOf<Spec>(outcome.stdout);
    const file = scratch.write('imported.yaml', outcome.stdout);
    return { text: outcome.stdout, stderr: outcome.stderr, spec, name: metadata.name, file };
  }

  async function workloads() {
    const lists = await Promise.all(
      ['daemonsets', 'deployments'].map((plural) => cluster.send('GET', `/apis/apps/v1/${plural}`)),
    );
    return lists
      .flatMap(({ items }) => items)
      .map(({ metadata, spec }: KubeObject) => ({ uid: metadata.uid, spec }));
  }

  /** Imports and applies with no consent, and checks that no workload or setting has changed. */
  async function adopt(...flags: string[]) {
    const before = await workloads();
    const result = await imported(...flags);
    const applied = await json('apply', '-f', result.file, '--yes');
    expect(applied.error, result.text).toBeUndefined();
    expect(await workloads(), result.text).toEqual(before);
    const fields: { path: string }[] = applied.addons.flatMap(({ changes }: Spec) =>
      changes.flatMap((change: Spec) => change.fields),
    );
    expect(fields.filter(({ path }) => /^(data|spec)\b/.test(path))).toEqual([]);
    expect(result.stderr).not.toContain('cannot express all');
    expect(applied.warnings.map(({ code }: Spec) => code)).not.toContain('option-overridden');
    await succeed('plan', '-f', result.file, '--detailed-exitcode');
    return result;
  }

  /** Flannel's namespace is not emptied between tests. */
  async function clearFlannel() {
    for (const path of [
      '/apis/apps/v1/%/daemonsets',
      '/api/v1/%/configmaps',
      '/api/v1/%/serviceaccounts',
    ])
      await cluster.send('DELETE', path.replace('%', 'namespaces/kube-flannel'));
    await cluster.send('DELETE', '/apis/policy/v1/namespaces/kube-system/poddisruptionbudgets');
  }

  return { ...tools, imported, adopt, clearFlannel };
}
