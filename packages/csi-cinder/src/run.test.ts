import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';
import { socketPath } from './socket.js';
import { FILESYSTEM, WRITER, type Method } from './testing/client.js';
import { startDriver, type TestDriver } from './testing/start.js';

const NODE_ONLY = '--provide-controller-service=false';
const ZONE = 'topology.cinder.csi.openstack.org/zone';
const folder = fs.mkdtempSync(join(tmpdir(), 'netloom-csi-'));
const node = await startDriver('[BlockStorage]\nnode-volume-attach-limit = 25', [NODE_ONLY]);

afterAll(async () => {
  await node.stop();
  fs.rmSync(folder, { recursive: true });
});

async function start(...args: Parameters<typeof startDriver>): Promise<TestDriver> {
  const driver = await startDriver(...args);
  onTestFinished(driver.stop);
  return driver;
}

it('serves a node with no credentials, and no controller', async () => {
  expect(await node.call('GetPluginInfo')).toMatchObject({ name: 'cinder.csi.openstack.org' });
  expect(await node.call('Probe')).toEqual({ ready: { value: true } });
  expect(await node.call('NodeGetInfo')).toEqual({
    nodeId: 'node-1',
    maxVolumesPerNode: 25,
    accessibleTopology: { segments: { [ZONE]: 'az1' } },
  });
  expect(JSON.stringify(await node.call('GetPluginCapabilities'))).not.toContain('CONTROLLER');
  await expect(node.call('ListVolumes')).rejects.toThrow(/^UNIMPLEMENTED/);
});

it('reports no zone under --with-topology=false', async () => {
  const { call } = await start('', [NODE_ONLY, '--with-topology=false']);
  expect((await call('NodeGetInfo')).accessibleTopology).toBeNull();
  expect(JSON.stringify(await call('GetPluginCapabilities'))).not.toContain('ACCESSIBILITY');
});

it.each([
  [['--provide-node-service=false', NODE_ONLY], 'at least one'],
  [['--with-topology=maybe'], 'true or false'],
  [['--node-id='], 'must not be empty'],
  [['--endpoint=tcp://127.0.0.1:1'], 'not a Unix socket'],
  [[`--endpoint=unix:///${'x'.repeat(120)}`], 'too long'],
  [[`--cloud-config=${folder}/absent`], 'Cannot read'],
  [[], 'auth-url'],
])('does not start with %j', async (args, message) => {
  await expect(startDriver('', args)).rejects.toThrow(new RegExp(`^exit 1: .*${message}`, 's'));
});

it('asks metadata who it is, and never with --node-id', async () => {
  const uuid = '83679162-1378-4288-a2d4-70e13ec132aa';
  let asked = 0;
  const metadata = createServer((_, response) => {
    asked++;
    response.end(JSON.stringify({ uuid, availability_zone: 'az2' }));
  }).listen(0, '127.0.0.1');
  await once(metadata, 'listening');
  onTestFinished(() => void metadata.close());
  const url = `http://127.0.0.1:${(metadata.address() as AddressInfo).port}`;
  const conf = '[Metadata]\nsearch-order = metadataService';

  const told = await start(conf, [NODE_ONLY, '--node-id=n'], url);
  expect(await told.call('NodeGetInfo')).toMatchObject({ nodeId: 'n' });
  const stage = { volumeId: uuid, stagingTargetPath: folder, volumeCapability: FILESYSTEM };
  await expect(told.call('NodeStageVolume', stage)).rejects.toThrow(/^NOT_FOUND/);
  expect([asked, told.log()]).toEqual([0, expect.stringContaining('in no zone')]);

  expect(await (await start(conf, [NODE_ONLY], url)).call('NodeGetInfo')).toMatchObject({
    nodeId: uuid,
    accessibleTopology: { segments: { [ZONE]: 'az2' } },
  });
});

describe('the socket', () => {
  it.each(['unix:///csi/csi.sock', 'unix://csi/csi.sock', 'unix:/csi/csi.sock'])(
    'reads %s',
    (url) => {
      expect(socketPath(url)).toBe('/csi/csi.sock');
    },
  );

  it('replaces one that a crash left', async () => {
    const path = join(folder, 'stale.sock');
    const crash = `net.createServer().listen(process.argv[1], () => process.kill(process.pid, 9))`;
    spawnSync(process.execPath, ['-e', crash, path]);
    expect(fs.statSync(path).isSocket()).toBe(true);
    const driver = await start('', [NODE_ONLY, `--endpoint=unix://${path}`]);
    expect(driver.log()).toContain(`Listening on ${path}`);
  });

  it('replaces neither a live one nor another file', async () => {
    const file = join(folder, 'file');
    fs.writeFileSync(file, 'kept');
    const at = (path: string) => startDriver('', [NODE_ONLY, `--endpoint=unix://${path}`]);
    await expect(at(file)).rejects.toThrow('is not a socket');
    await expect(at(node.socket)).rejects.toThrow('Another program listens');
    expect(fs.readFileSync(file, 'utf8')).toBe('kept');
  });
});

describe('the node service', () => {
  const path = join(folder, 'absent');
  const whole = {
    volumeId: 'v',
    stagingTargetPath: path,
    targetPath: path,
    volumePath: path,
    volumeCapability: FILESYSTEM,
  };
  const needs: [Method, string[]][] = [
    ['NodeStageVolume', ['volumeId', 'stagingTargetPath', 'volumeCapability']],
    ['NodeUnstageVolume', ['volumeId', 'stagingTargetPath']],
    ['NodePublishVolume', ['volumeId', 'targetPath', 'volumeCapability']],
    ['NodeUnpublishVolume', ['volumeId', 'targetPath']],
    ['NodeGetVolumeStats', ['volumeId', 'volumePath']],
    ['NodeExpandVolume', ['volumeId', 'volumePath']],
  ];

  it.each(needs)('%s needs %j', async (method, fields) => {
    for (const field of fields) {
      await expect(node.call(method, { ...whole, [field]: undefined })).rejects.toThrow(
        /^INVALID_ARGUMENT: \w+ is required/,
      );
    }
  });

  it.each([
    { targetPath: '--all' },
    { volumeCapability: { accessMode: WRITER } },
    { volumeCapability: { mount: {} } },
    { volumeContext: { 'csi.storage.k8s.io/ephemeral': 'true' } },
  ])('refuses to publish with %j', async (change) => {
    await expect(node.call('NodePublishVolume', { ...whole, ...change })).rejects.toThrow(
      /^INVALID_ARGUMENT/,
    );
  });

  it.runIf(process.platform === 'linux')('never deletes data as it unpublishes', async () => {
    const target = join(folder, 'target');
    fs.mkdirSync(target);
    fs.writeFileSync(join(target, 'data'), 'kept');
    for (const targetPath of [target, join(target, 'data')]) {
      await expect(node.call('NodeUnpublishVolume', { volumeId: 'v', targetPath })).rejects.toThrow(
        /^FAILED_PRECONDITION/,
      );
    }
    expect(fs.readFileSync(join(target, 'data'), 'utf8')).toBe('kept');
  });
});
