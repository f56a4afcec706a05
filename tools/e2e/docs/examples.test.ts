import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { weave } from '@netloom/cni-weave';
import { startControlPlane, type ControlPlane } from '@netloom/control-plane';
import { renderProvider, valueAt, type KubeObject } from '@netloom/core';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { cli, ROOT, scratchFolder } from '../testing/cli.js';
import { command, type Command } from '../testing/command.js';
import { documentsOf } from '../testing/yaml.js';

const scratch = scratchFolder();
let plane: ControlPlane;
let kubectl: Command;
beforeAll(async () => {
  plane = await startControlPlane();
  const cache = join(scratch.path, 'cache');
  kubectl = command(plane.kubectl!, '--kubeconfig', plane.kubeconfig, '--cache-dir', cache);
});
afterAll(() => plane?.stop());

it('examples/cdk8s passes our objects on unchanged, and the API server takes them', async () => {
  const tsx = command(process.execPath, join(ROOT, 'node_modules/tsx/dist/cli.mjs'));
  const yaml = await tsx(join(ROOT, 'examples/cdk8s/main.ts'));

  const ours = renderProvider(weave, { options: { mtu: 1400 }, podCIDR: '10.32.0.0/12' });
  for (const { kind, metadata, spec } of ours) {
    metadata.labels = { ...metadata.labels, team: 'platform' };
    if (kind === 'DaemonSet') Object.assign(spec as object, { revisionHistoryLimit: 3 });
  }
  expect(documentsOf(yaml)).toEqual(ours);

  await kubectl('apply', '--server-side', '-f', scratch.write('cdk8s.yaml', yaml));
  const live = JSON.parse(await kubectl('get', '-n', 'kube-system', 'ds/weave-net', '-o', 'json'));
  expect(live.spec.revisionHistoryLimit).toBe(3);
});

describe('examples/gitops', { timeout: 180_000 }, () => {
  function checkOut(name: string) {
    const folder = join(scratch.path, name);
    cpSync(join(ROOT, 'examples/gitops'), folder, { recursive: true });
    return {
      folder,
      edit(file: string, change: (text: string) => string) {
        const before = readFileSync(join(folder, file), 'utf8');
        expect(change(before)).not.toBe(before);
        writeFileSync(join(folder, file), change(before));
      },
      async build(stderr = '') {
        const flags = ['--out', join(folder, 'network'), '--layout', 'kustomize'];
        const rendered = await cli(['render', '-f', join(folder, 'cluster.yaml'), ...flags]);
        expect(rendered).toMatchObject({ code: 0, stderr });
        const objects = documentsOf<KubeObject>(await kubectl('kustomize', folder));
        const find = (kind: string) => objects.find((object) => object.kind === kind);
        const pod = valueAt(find('DaemonSet'), 'spec', 'template');
        return {
          team: find('DaemonSet')?.metadata.labels?.team,
          mtu: valueAt(find('ConfigMap'), 'data', 'veth_mtu'),
          podSpec: valueAt(pod, 'spec'),
          checksum: valueAt(pod, 'metadata', 'annotations', 'netloom.dev/config-checksum'),
        };
      },
    };
  }

  it('rolls the pods when their configuration changes, and only then', async () => {
    const { folder, edit, build } = checkOut('change');
    async function sync() {
      await kubectl('apply', '--server-side', '-k', folder);
      const generation = 'jsonpath={.metadata.generation}';
      return kubectl('get', '-n', 'kube-system', 'ds/calico-node', '-o', generation);
    }
    const first = await build();
    expect(first).toMatchObject({ team: 'platform', mtu: '1400', checksum: expect.any(String) });
    expect(await sync()).toBe('1');
    expect(await build()).toEqual(first);
    expect(await sync()).toBe('1');

    edit('cluster.yaml', (text) => text.replace('mtu: 1400', 'mtu: 1380'));
    const second = await build();
    expect(second).toMatchObject({ mtu: '1380', podSpec: first.podSpec });
    expect(second.checksum).not.toBe(first.checksum);
    expect(await sync()).toBe('2');
  });

  it("moves the checksum for the cluster file's patches, but not for kustomize's", async () => {
    const { edit, build } = checkOut('patches');
    const { checksum } = await build();
    const target = { kind: 'ConfigMap', name: 'calico-config' };
    const json = [{ op: 'replace', path: '/data/veth_mtu', value: '1300' }];

    const theirs = JSON.stringify([{ target, patch: JSON.stringify(json) }]);
    edit('kustomization.yaml', (text) => `${text}patches: ${theirs}\n`);
    expect(await build()).toMatchObject({ mtu: '1300', checksum });

    const ours = JSON.stringify({ patches: [{ target, json }] });
    edit('cluster.yaml', (text) => `${text}  netloom: ${ours}\n`);
    const warning = expect.stringMatching(/^warning: mtu has no effect/);
    expect((await build(warning)).checksum).not.toBe(checksum);
  });
});
