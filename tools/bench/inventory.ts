import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { create, LBAAS, startCloud, type LoadBalancer } from '@netloom/openstack-sim';
import { A_TENTH, NETLOOM, type Figure } from './figure.js';
import { alternate, type Bench, type Suite } from './suite.js';
import { timed } from './timed.js';

const BALANCERS = 500;
const PAGE_SIZE = 100;
const MOST_CALLS = 30;

/** `cloud list` on the simulated cloud. Each load balancer has a VIP port and a security group. */
export const inventory: Suite = async (bench): Promise<Figure[]> => [
  {
    name: `${BALANCERS} load balancers, ${PAGE_SIZE} to a page`,
    unit: 'calls',
    samples: await alternate(bench, {
      [NETLOOM]: () => callsFor(bench, BALANCERS),
      [A_TENTH]: () => callsFor(bench, BALANCERS / 10),
    }),
    target: { atMost: MOST_CALLS },
  },
];

async function callsFor({ scratch: home, signal, netloom }: Bench, count: number): Promise<number> {
  const cloud = await startCloud({ octaviaPageSize: PAGE_SIZE, neutronPageSize: PAGE_SIZE });
  try {
    const [vip_subnet_id] = cloud.addNetwork('wide', ['10.64.0.0/16'], { routed: true }).subnets;
    const cluster = randomUUID();
    for (let index = 0; index < count; index++) {
      const mark = `netloom.dev/v1:${cluster}:${randomUUID()}:default/s${index}`;
      await cloud.member.octavia.post<{ loadbalancer: LoadBalancer }>(`${LBAAS}/loadbalancers`, {
        loadbalancer: { name: `kube_service_bench_default_s${index}`, tags: [mark], vip_subnet_id },
      });
      await create(cloud, 'security_group', { name: `s${index}`, description: mark });
    }
    await writeFile(join(home, 'cloud.conf'), cloud.cloudConf());
    cloud.clearRequests();
    const flags = ['--cloud-config', 'cloud.conf', '--kubeconfig', 'none', '-o', 'json'];
    const { stdout } = await timed(
      { words: [process.execPath, netloom, 'cloud', 'list', ...flags], home },
      signal,
    );
    const { resources } = JSON.parse(stdout) as { resources: unknown[] };
    if (resources.length !== 2 * count)
      throw new Error(`It listed ${resources.length} of ${2 * count} resources.`);
    return cloud.requests().length;
  } finally {
    await cloud.stop();
  }
}
