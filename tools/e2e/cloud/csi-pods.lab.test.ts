// The volume add-on as pods of the image, under real kubelets and on real Cinder and Nova.
// Each test goes on from the one before.
import { truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { GIB } from '@netloom/csi-cinder/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { command } from '../testing/command.js';
import { NETLOOM_IMAGE, netloomImage } from '../testing/lab/image.js';
import { BUSYBOX, type Lab } from '../testing/lab/kubernetes.js';
import { startPodCluster, type CloudNode } from '../testing/lab/openstack-pods.js';
import { openstackLab } from '../testing/lab/openstack.js';
import { controllerSidecars, sidecarPatches, type VolumeKind } from './testing/csi-sidecars.js';

const KINDS: readonly VolumeKind[] = ['ext4', 'xfs', 'block'];
const ZONE_KEY = 'topology.cinder.csi.openstack.org/zone';
const NODE_PODS = 'app.kubernetes.io/name=netloom-cinder-node';
/** The group of a disk's device on Debian, which containerd keeps in the container. */
const DISK_GROUP = 6;

const [cloud, image] = await Promise.all([openstackLab(), netloomImage()]);
const zone = { [ZONE_KEY]: cloud.ids.zones[0]! };
const volumeIds = new Map<VolumeKind, string>();
let lab: Lab;
let first: CloudNode;
let second: CloudNode;
let sidecars: Awaited<ReturnType<typeof controllerSidecars>>;

const diskFile = (name: string) => join(lab.directory, 'files', `${name}.img`);
/** As udev names a virtio disk, whose serial is cut short. */
const linkOf = (kind: VolumeKind) => `by-id/virtio-${volumeIds.get(kind)!.slice(0, 20)}`;
const forEachVolume = (work: (kind: VolumeKind) => Promise<void>) => Promise.all(KINDS.map(work));

async function plugConfigDrive({ name, server, plug }: CloudNode): Promise<void> {
  const metadata = { uuid: server.id, name, availability_zone: zone[ZONE_KEY] };
  const file = lab.write(`${name}/openstack/latest/meta_data.json`, JSON.stringify(metadata));
  const folder = join(dirname(file), '../..');
  await command('mkfs.ext4')('-q', '-Lconfig-2', '-d', folder, diskFile(name), '4M');
  await plug('by-label/config-2', diskFile(name));
}

/** Starts a pod that is not root, with every volume. Gives what runs a script in it. */
async function startPod(name: string, node: CloudNode) {
  const container = {
    name: 'app',
    image: BUSYBOX,
    securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } },
    volumeMounts: ['ext4', 'xfs'].map((kind) => ({ name: kind, mountPath: `/${kind}` })),
    volumeDevices: [{ name: 'block', devicePath: '/block' }],
  };
  await lab.apply({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name },
    spec: {
      nodeSelector: { 'kubernetes.io/hostname': node.name },
      securityContext: {
        runAsUser: 1000,
        runAsGroup: 1000,
        fsGroup: 2000,
        supplementalGroups: [DISK_GROUP],
      },
      containers: [container],
      volumes: KINDS.map((kind) => ({ name: kind, persistentVolumeClaim: { claimName: kind } })),
    },
  });
  await forEachVolume((kind) =>
    sidecars.attach(kind, node.name, () => node.plug(linkOf(kind), diskFile(kind))),
  );
  await lab.kubectl('wait', `pod/${name}`, '--for=condition=Ready', '--timeout=120s');
  return lab.kubectl.with('exec', name, '--', 'sh', '-ec');
}

/** The loop devices of the whole machine that lie over a lab's disk, or over a device of its nodes. */
async function loopsOver(inodes: readonly string[]): Promise<string[]> {
  const lines = await command('losetup')('--noheadings', '--output=NAME,BACK-MAJ:MIN,BACK-INO');
  return lines.split('\n').filter((line) => inodes.includes(line.split(/ +/).slice(1).join(' ')));
}

beforeAll(async () => {
  const cluster = await startPodCluster(cloud, image, { kubenet: true, disks: true });
  ({ lab } = cluster);
  [first, second] = await Promise.all([
    cluster.bootNode('csi-pods-1'),
    cluster.bootNode('csi-pods-2'),
  ]);
  await Promise.all([first, second].map(plugConfigDrive));
  const spec = {
    cloudProvider: 'openstack',
    networking: { cni: {} },
    netloom: { openstack: { csi: { image: NETLOOM_IMAGE } }, patches: await sidecarPatches(lab) },
  };
  const file = {
    apiVersion: 'kops.k8s.io/v1alpha2',
    kind: 'Cluster',
    metadata: { name: 'lab' },
    spec,
  };
  await lab.netloom(
    'apply',
    '--yes',
    '--wait',
    '-f',
    lab.write('cluster.json', JSON.stringify(file)),
  );
  sidecars = await controllerSidecars(lab);
});

afterAll(async () => {
  sidecars?.close();
  await lab?.stop();
});

it("registers with each kubelet, under the server's ID and zone from the config drive", async () => {
  for (const { name, server } of [first, second]) {
    const get = async (kind: string) => JSON.parse(await lab.kubectl('get', kind, name, '-ojson'));
    await expect
      .poll(async () => (await get('csinode')).spec.drivers)
      .toMatchObject([
        { name: 'cinder.csi.openstack.org', nodeID: server.id, topologyKeys: [ZONE_KEY] },
      ]);
    expect((await get('node')).metadata.labels).toMatchObject(zone);
  }
});

it('lets a pod that is not root write to ext4, XFS and a raw device', async () => {
  await forEachVolume(async (kind) => {
    volumeIds.set(kind, await sidecars.provision(kind, zone));
    truncateSync(lab.write(`${kind}.img`, ''), GIB);
  });
  const writer = await startPod('writer', first);
  expect(
    await writer(
      'id -u; for path in /ext4 /xfs; do grep " $path " /proc/mounts | cut -d" " -f3; done',
    ),
  ).toBe('1000\next4\nxfs');
  await writer('echo one >/ext4/data; echo two >/xfs/data; echo three | dd of=/block');
});

it('releases the volumes, even if the driver has been replaced since it staged them', async () => {
  await lab.kubectl(
    'delete',
    'pods',
    '-nkube-system',
    `--selector=${NODE_PODS}`,
    `--field-selector=spec.nodeName=${first.name}`,
  );
  await lab.kubectl('delete', 'pod', 'writer');
  await forEachVolume((kind) => sidecars.detach(kind, first.name));
  expect(await first.exec('cat', '/proc/mounts')).not.toMatch(/kubernetes\.io[/~]csi/);
  await forEachVolume((kind) => first.unplug(linkOf(kind)));
});

it('gives the same data, on grown volumes, to a pod on another node', async () => {
  await forEachVolume(async (kind) => {
    await sidecars.resize(kind, 2 * GIB);
    truncateSync(diskFile(kind), 2 * GIB);
  });

  const reader = await startPod('reader', second);
  expect(await reader('cat /ext4/data /xfs/data; head -c 5 /block')).toBe('one\ntwo\nthree');
  for (const path of ['/ext4', '/xfs']) {
    expect(Number(await reader(`echo $(($(stat -fc '%b * %S' ${path})))`))).toBeGreaterThan(
      1.5 * GIB,
    );
  }
  for (const id of volumeIds.values()) {
    expect(await cloud.member.cinder.get(`/volumes/${id}`)).toMatchObject({
      volume: { attachments: [{ server_id: second.server.id }] },
    });
  }
});

it('leaves no loop device on this machine when a node dies with its volumes in use', async () => {
  const identify = ['stat', '--dereference', '--format=%Hd:%Ld %i'] as const;
  const disks = await second.exec(
    ...identify,
    ...KINDS.map(diskFile),
    `/dev/disk/${linkOf('block')}`,
  );
  const inodes = disks.split('\n');
  // The kubelet puts one more over a raw device.
  expect(await loopsOver(inodes)).toHaveLength(KINDS.length + 1);
  await lab.haltNode(second.name);
  await expect.poll(() => loopsOver(inodes)).toEqual([]);
});
