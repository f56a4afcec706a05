import { expect, it } from 'vitest';
import { cli, scratchFolder, weaveCluster, writeChannel } from '../testing/cli.js';

const scratch = scratchFolder();
const linesOf = async (...argv: string[]) =>
  (await cli(['images', '-f', ...argv])).stdout.split('\n').slice(0, -1);

it("lists each image once, and the probe's and the agent's on request, after the overrides", async () => {
  const pin = `@sha256:${'a'.repeat(64)}`;
  const file = scratch.write(
    'mirror.yaml',
    `${weaveCluster()}  assets: { containerProxy: mirror.example.com }
  netloom:
    agentImage: registry.example.com/netloom:1.0.0
    pinnedImages: ['docker.io/library/busybox:1.37.0${pin}']
`,
  );
  const own = ['kube', 'npc'].map((part) => `mirror.example.com/weaveworks/weave-${part}:2.8.1`);
  expect(await linesOf(file)).toEqual(own);
  expect(await linesOf(file, '--probe', '--agent')).toEqual([
    `mirror.example.com/library/busybox:1.37.0${pin}`,
    'mirror.example.com/netloom:1.0.0',
    ...own,
  ]);
  const { stdout } = await cli(['images', '-f', file, '--agent-image', 'own:1', '-o', 'json']);
  expect(JSON.parse(stdout).images).toEqual([...own, 'own:1']);
});

it('finds the pods of a CronJob, and takes no other `image` for one', async () => {
  const spec = { initContainers: [{ image: 'a:1' }], containers: [{ image: 'b:1' }] };
  const metadata = { name: 'x' };
  const file = writeChannel(scratch, 'jobs', '1.0.0', [
    {
      apiVersion: 'batch/v1',
      kind: 'CronJob',
      metadata,
      spec: { jobTemplate: { spec: { template: { spec } } } },
    },
    { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { image: 'logo.png', containers: '2' } },
  ]);
  expect(await linesOf(file)).toEqual(['a:1', 'b:1']);
});

it("does not leave out the agent's image in silence", async () => {
  const file = scratch.write('plain.yaml', weaveCluster());
  expect(await cli(['images', '-f', file, '--agent'])).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('spec.netloom.agentImage'),
  });
});
