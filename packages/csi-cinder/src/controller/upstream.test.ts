import { randomUUID } from 'node:crypto';
import { startCloud } from '@netloom/openstack-sim';
import { afterAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { FILESYSTEM, type Request } from '../testing/client.js';
import { startDriver } from '../testing/start.js';
import { inZone, upstreamCases } from '../testing/upstream-cases.js';

const shared = await startCloud({ cinderBusyLooks: 0 });
afterAll(() => shared.stop());

describe('as on the lab', () => upstreamCases(shared));

async function setUp(cinderZones?: string[], args?: string[]) {
  const cloud = await startCloud({ cinderBusyLooks: 0, ...(cinderZones && { cinderZones }) });
  onTestFinished(() => cloud.stop());
  const driver = await startDriver(cloud.cloudConf(), args);
  onTestFinished(driver.stop);
  async function create(changes?: Request<'CreateVolume'>) {
    const request = { name: randomUUID(), volumeCapabilities: [FILESYSTEM], ...changes };
    return (await driver.call('CreateVolume', request)).volume;
  }
  return { cloud, create, ...driver };
}

const preferring = (zone: string) => ({ accessibilityRequirements: { preferred: [inZone(zone)] } });

it.each([
  ['Hall Two', 'Hall-Two'],
  ['(Zürich) 1', 'Z-rich-1'],
  [`${'a'.repeat(62)} b`, 'a'.repeat(62)],
])('reports the zone %j as one label, and maps that back', async (zone, label) => {
  const { cloud, call, create } = await setUp(['nova', zone], [`--node-zone=${zone}`]);
  expect((await call('NodeGetInfo')).accessibleTopology).toEqual(inZone(label));
  const { volumeId, accessibleTopology } = await create(preferring(label));
  const volumeContentSource = { volume: { volumeId } };
  const copy = await create({ ...preferring(label), volumeContentSource });
  expect([accessibleTopology, copy.accessibleTopology]).toEqual([[inZone(label)], [inZone(label)]]);
  expect(cloud.store.volumes.all().map((one) => one.availability_zone)).toEqual([zone, zone]);
});

it('asks once more for a zone that Cinder lists and refuses', async () => {
  const { cloud, create } = await setUp();
  const body = { badRequest: { code: 400, message: "Availability zone 'zone-b' is invalid." } };
  cloud.inject({ service: 'cinder', method: 'POST', times: 3, reply: { status: 400, body } });
  await expect(create(preferring('zone-b'))).rejects.toThrow('volume type may not allow');
  expect((await create(preferring('zone-b'))).accessibleTopology).toEqual([inZone('zone-b')]);
});

it('does not choose between two zones of one label', async () => {
  const { create } = await setUp(['a b', 'a/b']);
  await expect(create(preferring('a-b'))).rejects.toThrow('any of ["a b","a/b"]');
  await create({ parameters: { availability: 'a/b' } });
});

it('lets several nodes write to a multiattach volume only with a filesystem made for that', async () => {
  const { cloud, call, create } = await setUp();
  const { volumeId } = await create({ parameters: { type: 'multiattach' } });
  const publish = (name: string, fsType: string) =>
    call('ControllerPublishVolume', {
      volumeId,
      nodeId: cloud.addServer(name).id,
      volumeCapability: { mount: { fsType }, accessMode: { mode: 'MULTI_NODE_MULTI_WRITER' } },
    });
  await publish('a', 'ext4');
  await expect(publish('b', 'ext4')).rejects.toThrow(/^FAILED_PRECONDITION.*is corrupted if/);
  await publish('c', 'ocfs2');
  expect(cloud.store.volumes.get(volumeId)?.attachments).toHaveLength(2);
});

it('has a copy grown, and never vouches for it, even if it has no attributes', async () => {
  const { cloud, call, create } = await setUp();
  const copy = await create({ volumeContentSource: { volume: await create() } });
  expect(Object.keys(copy.volumeContext)).toEqual(['cinder.csi.openstack.org/resizeRequired']);
  const { publishContext } = await call('ControllerPublishVolume', {
    volumeId: copy.volumeId,
    nodeId: cloud.addServer('a').id,
    volumeCapability: FILESYSTEM,
  });
  expect(publishContext).toEqual({ DevicePath: '/dev/sdb', ...copy.volumeContext });
});

it('says what it leaves undone of backups and of several clouds', async () => {
  const { cloud, call, create, log } = await setUp();
  const snapshotId = randomUUID();
  await expect(create({ volumeContentSource: { snapshot: { snapshotId } } })).rejects.toThrow(
    /^NOT_FOUND.*backup/,
  );
  await call('DeleteSnapshot', { snapshotId });
  expect(log()).not.toContain('warning');
  cloud.inject({ path: '/backups/', reply: { status: 200, body: { backup: { id: snapshotId } } } });
  await call('DeleteSnapshot', { snapshotId });
  await create({ secretKeys: [{ key: 'cloud' }] });
  expect(log()).toContain(`volume backup delete ${snapshotId}`);
  expect(log()).toContain('has the key cloud');
});

it("reports this cluster's duplicates every ten minutes, and keeps them", async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const { cloud, create, log } = await setUp(undefined, ['--cluster=prod']);
  await Promise.all([create(), create(), create()]);
  const [a, b, others] = cloud.store.volumes.all();
  for (const volume of [a, b, others]) volume!.name = 'twin';
  others!.metadata = { 'cinder.csi.openstack.org/cluster': 'staging' };
  vi.advanceTimersByTime(10 * 60_000);
  await expect.poll(log).toContain(`The volumes ${b!.id}, ${a!.id} all have`);
  expect(cloud.store.volumes.all(({ status }) => status === 'available')).toHaveLength(3);
});

it('finishes a write before it stops, so that the next process need not wait', async () => {
  const { cloud, call, create, stop } = await setUp();
  const { volumeId } = await create();
  cloud.inject({ service: 'nova', method: 'POST', run: () => void stop() });
  const request = { volumeId, nodeId: cloud.addServer('a').id, volumeCapability: FILESYSTEM };
  await call('ControllerPublishVolume', request).catch(() => undefined);
  await stop();
  const { status, metadata } = cloud.store.volumes.get(volumeId)!;
  expect([status, Object.keys(metadata)]).toEqual(['in-use', ['cinder.csi.openstack.org/cluster']]);
});
