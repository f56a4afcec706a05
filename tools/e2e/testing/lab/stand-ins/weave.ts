// Weave's real objects, with the stand-in data plane under its image names, or with real images.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Lab, LabNode } from '../kubernetes.js';
import { addImages, connect, hostTools, IDLE, installPrograms, locate } from './data-plane.js';
import { patchPod, programFiles, script, serveHealth, writeConfig } from './data-plane.js';
import type { DataPlane } from './data-plane.js';

const POOL = '10.32.0.0/12';
const CONFIG = '/host/etc/cni/net.d/10-weave.conflist';
const IMAGES = ['weave-kube', 'weave-npc'];
const folder = process.env.NETLOOM_LAB_IMAGES;
const archives = folder ? IMAGES.map((name) => join(folder, `${name}.tar`)) : [];
export const isRealWeave = archives.length > 0;

const missing = archives.find((path) => !existsSync(path));
if (missing) throw new Error(`NETLOOM_LAB_IMAGES is set, but there is no ${missing}.`);

const WEAVE: DataPlane = {
  name: 'weave',
  bridge: 'weave',
  chain: 'WEAVE',
  programs: { plugin: 'weave-net', ipam: 'weave-ipam' },
  tunnel: { device: 'vxlan-6784', id: 1, port: 6784 },
  pool: POOL,
  mtu: '1376',
};

/** Some of what the real one leaves, with a set whose name a shell would act on. */
const LEAVINGS = `
chain filter WEAVE-NPC; chain filter WEAVE-NPC-DEFAULT; chain mangle WEAVE-CANARY
rule filter WEAVE-NPC -j WEAVE-NPC-DEFAULT
rule filter FORWARD -o weave -m comment --comment "NOTE: this must go before '-j KUBE-FORWARD'" -j WEAVE-NPC
rule filter FORWARD -i weave ! -o weave -m comment --comment stand-in
/tools/ipset -exist create 'weave-;rGq$3]6!N' hash:ip
touch /weavedb/weave-netdata.db`;

export async function addWeaveImages(lab: Lab, nodes: readonly LabNode[]): Promise<void> {
  if (isRealWeave) {
    // Weave names a peer after this, and the nodes would share the machine's. Their /etc is an overlay.
    const identify = 'hostname | md5sum | cut -c1-32 >/etc/machine-id';
    await Promise.all(nodes.map(({ exec }) => exec('sh', '-c', identify)));
    for (const archive of archives)
      await Promise.all(
        nodes.map(({ exec }) => exec('ctr', '-n=k8s.io', 'images', 'import', archive)),
      );
    return;
  }
  const init = [
    locate(WEAVE),
    installPrograms('/host/opt/cni/bin'),
    `[ ! -e ${CONFIG} ] || exit 0`,
    writeConfig(WEAVE, CONFIG),
  ];
  const launch = [locate(WEAVE), connect(WEAVE), LEAVINGS, serveHealth(6784, '/status'), IDLE];
  await addImages(nodes, {
    'localhost/weaveworks/weave-kube:2.8.1': {
      ...hostTools(),
      ...programFiles(lab, WEAVE),
      '/home/weave/init.sh': script(init.join('\n')),
      '/home/weave/launch.sh': script(launch.join('\n')),
    },
    'localhost/weaveworks/weave-npc:2.8.1': { '/usr/bin/launch.sh': script(IDLE) },
  });
}

export function weaveSpec() {
  const containers = [
    {
      name: 'weave',
      readinessProbe: { periodSeconds: 1 },
      env: [{ name: 'CHECKPOINT_DISABLE', value: '1' }],
    },
    { name: 'weave-npc', command: ['/usr/bin/launch.sh'] },
  ];
  return {
    podCIDR: POOL,
    // The lab's kernel has no Open vSwitch.
    networking: { weave: { imageRepository: 'localhost/weaveworks', netExtraArgs: '--no-fastdp' } },
    netloom: {
      patches: [patchPod('DaemonSet', 'weave-net', { containers }, { minReadySeconds: 0 })],
    },
  };
}
