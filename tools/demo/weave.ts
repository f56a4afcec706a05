// The CNI of the tour: a manifest for kubectl, and what the API server holds of it.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { valueAt, type KubeObject } from '@netloom/core';
import type { Kube } from '@netloom/kube';
import { PROGRAM, ROOT, signal } from './terminal.js';

/** Weave's objects without the labels that Netloom adds, so that nothing has to be downloaded. */
export async function plainManifest(): Promise<KubeObject[]> {
  const render = [PROGRAM, 'render', '-f', join(ROOT, 'examples/weave.yaml'), '-o', 'json'];
  const { stdout } = await promisify(execFile)(process.execPath, render, { signal });
  const { items } = JSON.parse(stdout) as { items: KubeObject[] };
  return items.map(({ metadata: { name, namespace }, ...object }) => ({
    ...object,
    metadata: { name, namespace, labels: { name: 'weave-net' } },
  }));
}

export interface Weave {
  /** The field managers of all its objects. */
  readonly managers: readonly unknown[];
  readonly mentionsNetloom: boolean;
  readonly uids: readonly unknown[];
  /** Any write changes one of these. */
  readonly resourceVersions: readonly unknown[];
  readonly template: unknown;
  readonly connLimit: unknown;
}

export async function readWeave(kube: Kube, manifest: readonly KubeObject[]): Promise<Weave> {
  const objects = await Promise.all(
    manifest.map(async ({ apiVersion, kind, metadata: { name, namespace } }) => {
      const plural = `${kind.toLowerCase()}s`;
      const resource = { apiVersion, kind, plural, namespaced: namespace !== undefined };
      const object = await kube.get({ resource, namespace, name }, { signal });
      if (!object) throw new Error(`The API server has no ${kind} ${name}.`);
      return object;
    }),
  );
  const metadata = (key: string): unknown[] =>
    objects.map((object) => valueAt(object, 'metadata', key));
  const managers = metadata('managedFields').flat();
  const daemonSet = objects.find(({ kind }) => kind === 'DaemonSet');
  const template = valueAt(daemonSet, 'spec', 'template');
  return {
    managers: [...new Set(managers.map((entry) => valueAt(entry, 'manager')))],
    mentionsNetloom: /netloom/i.test(JSON.stringify(objects)),
    uids: metadata('uid'),
    resourceVersions: metadata('resourceVersion'),
    template,
    connLimit: valueAt(template, 'spec', 'containers', 'weave', 'env', 'CONN_LIMIT', 'value'),
  };
}
