// Stand-ins for the CSI sidecars, whose images the lab cannot get.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { connectCsi, GIB, REGISTRAR } from '@netloom/csi-cinder/testing';
import { build } from 'esbuild';
import type { Pod } from 'kubernetes-types/core/v1.js';
import type { VolumeAttachment } from 'kubernetes-types/storage/v1.js';
import { expect } from 'vitest';
import { NETLOOM_IMAGE } from '../../testing/lab/image.js';
import { BUSYBOX, type Lab } from '../../testing/lab/kubernetes.js';
import { IDLE, patchPod } from '../../testing/lab/stand-ins/data-plane.js';

const DRIVER = 'cinder.csi.openstack.org';
const CONTROLLER = 'netloom-cinder-controller';

export type VolumeKind = 'ext4' | 'xfs' | 'block';

/** For `netloom.patches`. The driver's commands stay as rendered, as do the sidecars' flags and rights. */
export async function sidecarPatches(lab: Lab): Promise<object[]> {
  const folder = join(lab.directory, 'registrar');
  await build({
    entryPoints: [REGISTRAR],
    outfile: join(folder, 'main.mjs'),
    bundle: true,
    platform: 'node',
    format: 'esm',
    banner: { js: 'const require = process.getBuiltinModule;' },
  });
  const registrar = {
    name: 'node-driver-registrar',
    image: NETLOOM_IMAGE,
    command: ['node', '/stand-in/main.mjs'],
    volumeMounts: [{ name: 'stand-in', mountPath: '/stand-in', readOnly: true }],
  };
  // To find a missing disk the driver writes to /sys, which in the lab is this machine's.
  const driver = {
    name: 'driver',
    volumeMounts: [{ name: 'sys', mountPath: '/sys', readOnly: true }],
  };
  const idle = ['provisioner', 'attacher', 'resizer'].map((name) => ({
    name,
    image: BUSYBOX,
    command: ['sh', '-c', IDLE, name],
  }));
  return [
    // The lab's cloud answers only on a node's loopback.
    patchPod('Deployment', CONTROLLER, { hostNetwork: true, containers: idle }),
    patchPod('DaemonSet', 'netloom-cinder-node', {
      containers: [driver, registrar],
      volumes: [
        { name: 'stand-in', hostPath: { path: folder } },
        { name: 'sys', hostPath: { path: '/sys' } },
      ],
    }),
  ];
}

/** Makes the calls of the provisioner, the attacher and the resizer, at the socket of the controller's pod. */
export async function controllerSidecars(lab: Lab) {
  const { call, close } = connectCsi(await controllerSocket(lab));
  const volumes = new Map<string, { volumeId: string; volumeCapability: object }>();
  const volumeOf = (name: string) => volumes.get(name)!;
  const nodeIdOf = (node: string) =>
    lab.kubectl('get', 'csinode', node, '-ojsonpath={.spec.drivers[0].nodeID}');

  function patch(object: string, change: { spec: object } | { status: object }) {
    const part = 'status' in change ? ['--subresource=status'] : [];
    return lab.kubectl('patch', object, ...part, '--type=merge', '-p', JSON.stringify(change));
  }

  async function attachmentOf(name: string, node: string): Promise<string | undefined> {
    const list = await lab.kubectl('get', 'volumeattachments', '-ojson');
    return (JSON.parse(list).items as VolumeAttachment[]).find(
      ({ spec }) => spec.nodeName === node && spec.source.persistentVolumeName === name,
    )?.metadata?.name;
  }

  return {
    close,

    /** Makes a volume, with a PersistentVolume and a claim named after its kind. Gives its ID. */
    async provision(name: VolumeKind, zone: Record<string, string>): Promise<string> {
      const fsType = name === 'block' ? undefined : name;
      const volumeCapability = {
        ...(fsType ? { mount: { fsType } } : { block: {} }),
        accessMode: { mode: 'SINGLE_NODE_WRITER' },
      };
      const { volume } = await call('CreateVolume', {
        name: `csi-pods-${name}`,
        capacityRange: { requiredBytes: GIB },
        volumeCapabilities: [volumeCapability],
        accessibilityRequirements: { preferred: [{ segments: zone }] },
      });
      volumes.set(name, { volumeId: volume.volumeId, volumeCapability });
      const storage = { storage: String(volume.capacityBytes) };
      const common = {
        accessModes: ['ReadWriteOnce'],
        storageClassName: 'cinder',
        volumeMode: fsType ? 'Filesystem' : 'Block',
      };
      const nodeSelectorTerms = volume.accessibleTopology?.map(({ segments }) => ({
        matchExpressions: Object.entries(segments).map(([key, value]) => ({
          key,
          operator: 'In',
          values: [value],
        })),
      }));
      const object = (kind: string, spec: object) => ({
        apiVersion: 'v1',
        kind,
        metadata: { name },
        spec: { ...common, ...spec },
      });
      await lab.apply(
        object('PersistentVolume', {
          capacity: storage,
          csi: {
            driver: DRIVER,
            volumeHandle: volume.volumeId,
            fsType,
            volumeAttributes: volume.volumeContext,
          },
          nodeAffinity: { required: { nodeSelectorTerms } },
        }),
        object('PersistentVolumeClaim', { volumeName: name, resources: { requests: storage } }),
      );
      return volume.volumeId;
    },

    /** Waits until Kubernetes asks for it. `plug` does the hypervisor's part. */
    async attach(name: VolumeKind, node: string, plug: () => Promise<void>): Promise<void> {
      await expect.poll(() => attachmentOf(name, node)).toBeDefined();
      const request = { ...volumeOf(name), nodeId: await nodeIdOf(node) };
      const { publishContext } = await call('ControllerPublishVolume', request);
      await plug();
      const status = { attached: true, attachmentMetadata: publishContext };
      await patch(`volumeattachment/${await attachmentOf(name, node)}`, { status });
    },

    /** Grows the volume in the cloud, and leaves the rest to the next kubelet that mounts it. */
    async resize(name: VolumeKind, requiredBytes: number): Promise<void> {
      const size = { storage: String(requiredBytes) };
      await patch(`pvc/${name}`, { spec: { resources: { requests: size } } });
      await call('ControllerExpandVolume', { ...volumeOf(name), capacityRange: { requiredBytes } });
      await patch(`pv/${name}`, { spec: { capacity: size } });
      await patch(`pvc/${name}`, {
        status: {
          allocatedResources: size,
          allocatedResourceStatuses: { storage: 'NodeResizePending' },
        },
      });
    },

    /** Waits until Kubernetes is done with it, which is after the kubelet has unstaged it. */
    async detach(name: VolumeKind, node: string): Promise<void> {
      await expect.poll(() => attachmentOf(name, node)).toBeUndefined();
      await call('ControllerUnpublishVolume', { ...volumeOf(name), nodeId: await nodeIdOf(node) });
    },
  };
}

async function controllerSocket(lab: Lab): Promise<string> {
  const pods = await lab.kubectl('get', 'pods', '-nkube-system', '-ojson');
  const { metadata, spec } = (JSON.parse(pods).items as Pod[]).find((pod) =>
    pod.metadata?.name?.startsWith(CONTROLLER),
  )!;
  const volumes = `nodes/${spec?.nodeName}/var/lib/kubelet/pods/${metadata?.uid}/volumes`;
  // Its own path is too long for a socket's address.
  const link = join(lab.directory, 'csi.sock');
  symlinkSync(`${volumes}/kubernetes.io~empty-dir/socket/csi.sock`, link);
  return link;
}
