import { randomUUID } from 'node:crypto';
import { startCloud } from '@netloom/openstack-sim';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { BLOCK, FILESYSTEM, GIB, type Method, type Request } from '../testing/client.js';
import { startDriver } from '../testing/start.js';
import { inZone } from '../testing/upstream-cases.js';

const cloud = await startCloud({ cinderPageSize: 2, cinderBusyLooks: 0 });
const driver = await startDriver(cloud.cloudConf());
const { call } = driver;
const shared = { mode: 'MULTI_NODE_MULTI_WRITER' };

afterAll(async () => {
  await driver.stop();
  await cloud.stop();
});

async function create(changes?: Request<'CreateVolume'>, through = call) {
  const request = { name: randomUUID(), volumeCapabilities: [FILESYSTEM], ...changes };
  const { volume } = await through('CreateVolume', request);
  onTestFinished(async () => void (await call('DeleteVolume', volume)));
  return volume;
}

const whole = {
  name: 'n',
  volumeId: 'v',
  nodeId: 'n',
  sourceVolumeId: 'v',
  snapshotId: 's',
  capacityRange: { requiredBytes: GIB },
  volumeCapability: FILESYSTEM,
  volumeCapabilities: [FILESYSTEM],
};

it.each<[Method, string[]]>([
  ['CreateVolume', ['name', 'volumeCapabilities']],
  ['DeleteVolume', ['volumeId']],
  ['ControllerPublishVolume', ['volumeId', 'nodeId', 'volumeCapability']],
  ['ControllerUnpublishVolume', ['volumeId']],
  ['ValidateVolumeCapabilities', ['volumeId', 'volumeCapabilities']],
  ['ControllerGetVolume', ['volumeId']],
  ['ControllerExpandVolume', ['volumeId', 'capacityRange']],
  ['CreateSnapshot', ['name', 'sourceVolumeId']],
  ['DeleteSnapshot', ['snapshotId']],
])('%s needs %j', async (method, fields) => {
  for (const field of fields) {
    await expect(call(method, { ...whole, [field]: undefined })).rejects.toThrow(
      /^INVALID_ARGUMENT: \w+ is required/,
    );
  }
});

it.each<[Method, object, string]>([
  ['CreateVolume', { capacityRange: { limitBytes: GIB - 1 } }, 'OUT_OF_RANGE'],
  ['CreateVolume', { capacityRange: { requiredBytes: -1 } }, 'INVALID_ARGUMENT'],
  ['CreateVolume', { volumeCapabilities: [{ mount: {}, accessMode: shared }] }, 'INVALID_ARGUMENT'],
  ['CreateVolume', { volumeContentSource: { snapshot: { snapshotId: 's' } } }, 'NOT_FOUND'],
  ['CreateVolume', { volumeContentSource: { volume: { volumeId: 'v' } } }, 'NOT_FOUND'],
  ['ValidateVolumeCapabilities', {}, 'NOT_FOUND'],
  ['ControllerExpandVolume', {}, 'NOT_FOUND'],
  ['ListVolumes', { startingToken: 'invalid-token' }, 'ABORTED'],
  ['ListVolumes', { maxEntries: -1 }, 'INVALID_ARGUMENT'],
  ['CreateSnapshot', { parameters: { type: 'backup' } }, 'INVALID_ARGUMENT'],
  ['CreateSnapshot', { parameters: { 'force-create': 'yes' } }, 'INVALID_ARGUMENT'],
])('%s with %j is %s', async (method, change, code) => {
  await expect(call(method, { ...whole, ...change })).rejects.toThrow(new RegExp(`^${code}`));
});

it("lists the volumes past the cloud's first page", async () => {
  const made = await Promise.all([1, 2, 3, 4, 5].map(() => create()));
  const ids = (entries: readonly { volume: { volumeId: string } }[]) =>
    entries.map(({ volume }) => volume.volumeId).sort();
  const all = await call('ListVolumes');
  expect([ids(all.entries), all.nextToken]).toEqual([made.map((one) => one.volumeId).sort(), '']);

  const first = await call('ListVolumes', { maxEntries: 3 });
  const second = await call('ListVolumes', { maxEntries: 3, startingToken: first.nextToken });
  expect([first.entries.length, second.nextToken]).toEqual([3, '']);
  expect(ids([...first.entries, ...second.entries])).toEqual(ids(all.entries));
});

it('takes the zone from the parameter, else from the topology', async () => {
  const [one, two] = cloud.ids.zones;
  const accessibilityRequirements = {
    preferred: [inZone(two)],
    requisite: [inZone(one), inZone(two)],
  };
  const forced = { accessibilityRequirements, parameters: { availability: one } };
  expect((await create({ accessibilityRequirements })).accessibleTopology).toEqual([inZone(two)]);
  expect((await create(forced)).accessibleTopology).toEqual([inZone(one)]);

  const lax = await startDriver(cloud.cloudConf({ BlockStorage: { 'ignore-volume-az': 'true' } }));
  onTestFinished(lax.stop);
  expect((await create(forced, lax.call)).accessibleTopology).toEqual([inZone(two)]);
});

it('logs each write to the cloud once, at the default level', async () => {
  const nodeId = cloud.addServer('logged').id;
  const start = driver.log().length;
  cloud.clearRequests();
  const { volumeId } = await create({ name: 'data\nmsg="forged"' });
  await call('ControllerPublishVolume', { volumeId, nodeId, volumeCapability: FILESYSTEM });
  await call('ControllerUnpublishVolume', { volumeId, nodeId });
  await call('ControllerExpandVolume', { volumeId, capacityRange: { requiredBytes: 2 * GIB } });
  const { snapshot } = await call('CreateSnapshot', { name: 'copy', sourceVolumeId: volumeId });
  await call('DeleteSnapshot', snapshot);
  await call('DeleteVolume', { volumeId });

  const sent = cloud
    .requests()
    .filter(({ method, service }) => method !== 'GET' && service !== 'keystone');
  const lines =
    driver
      .log()
      .slice(start)
      .match(/^.*Cloud write.*$/gm) ?? [];
  const fields =
    /^\S+ msg="Cloud write" what="\w+ .+" why=".+" for=".+" method="(\w+)" url=".+" status=20\d requestId="req-.+"$/;
  expect(sent.length).toBeGreaterThanOrEqual(7);
  expect(lines.map((line) => fields.exec(line)?.[1] ?? line)).toEqual(
    sent.map(({ method }) => method),
  );
});

it('confirms only what the volume can do', async () => {
  const { volumeId } = await create();
  const ask = (...volumeCapabilities: object[]) =>
    call('ValidateVolumeCapabilities', { volumeId, volumeCapabilities });
  expect((await ask(FILESYSTEM, BLOCK)).confirmed?.volumeCapabilities).toHaveLength(2);
  expect(await ask(FILESYSTEM, { block: {}, accessMode: shared })).toEqual({
    confirmed: null,
    message: expect.stringContaining('multiattach'),
  });
});

it('runs one operation at a time on a volume, and gives it to one node', async () => {
  const [{ volumeId }, other] = [await create(), await create()];
  const [a, b] = [cloud.addServer('a'), cloud.addServer('b')];
  const publish = (nodeId: string) =>
    call('ControllerPublishVolume', { volumeId, nodeId, volumeCapability: FILESYSTEM });
  let meanwhile: unknown;
  cloud.inject({
    path: 'os-volume_attachments',
    method: 'POST',
    run: async () =>
      (meanwhile = await Promise.all([
        call('DeleteVolume', { volumeId }).catch(String),
        call('DeleteVolume', other),
      ])),
  });
  await publish(a.id);
  expect(meanwhile).toEqual([expect.stringContaining('ABORTED'), {}]);
  await publish(a.id.toUpperCase());
  await expect(publish(b.id)).rejects.toThrow(new RegExp(`^FAILED_PRECONDITION.*${a.id}`));

  await call('ControllerUnpublishVolume', { volumeId });
  expect((await call('ControllerGetVolume', { volumeId })).status.publishedNodeIds).toEqual([]);
});

it('does not call a volume unpublished while a lost attach may arrive, even after a restart', async () => {
  const { volumeId } = await create();
  const nodeId = cloud.addServer('late').id;
  let arrive!: () => unknown;
  cloud.inject({ service: 'nova', method: 'POST', late: (act) => (arrive = act) });
  await expect(
    call('ControllerPublishVolume', { volumeId, nodeId, volumeCapability: FILESYSTEM }),
  ).rejects.toThrow(/^UNAVAILABLE/);
  const next = await startDriver(cloud.cloudConf());
  onTestFinished(next.stop);
  for (const request of [{ volumeId, nodeId }, { volumeId }]) {
    await expect(next.call('ControllerUnpublishVolume', request)).rejects.toThrow(/^ABORTED/);
  }
  arrive();
  await next.call('ControllerUnpublishVolume', { volumeId, nodeId });
  expect(cloud.store.volumes.get(volumeId)).toMatchObject({ status: 'available', attachments: [] });
});

it('tells the node what a blank volume may read as', async () => {
  const parameters = { 'format-unrecognized': 'True' };
  const [plain, { volumeId, volumeContext }] = [await create(), await create({ parameters })];
  expect([plain.volumeContext, volumeContext].map((one) => one['format-unrecognized'])).toEqual([
    undefined,
    'true',
  ]);
  Object.assign(cloud.store.volumes.get(volumeId)!, { encrypted: true });
  const request = { volumeId, nodeId: cloud.addServer('c').id, volumeCapability: FILESYSTEM };
  expect((await call('ControllerPublishVolume', request)).publishContext).toMatchObject({
    Encrypted: 'true',
  });
  await call('ControllerUnpublishVolume', request);
});

it('tells the caller when the cloud has no API version that fits', async () => {
  const odd = await startCloud({ cinderVersions: { 'v4.0': 'CURRENT' } });
  onTestFinished(odd.stop);
  const stranded = await startDriver(odd.cloudConf());
  onTestFinished(stranded.stop);
  await expect(stranded.call('ListVolumes')).rejects.toThrow(/v4\.0.*CURRENT.*bs-version/s);
});
