// Runs against the simulated cloud and the real one.
import { randomUUID } from 'node:crypto';
import {
  bootServer,
  create,
  deleteServer,
  inventory,
  LBAAS,
  settled,
} from '@netloom/openstack-sim';
import type { ConfSections, LoadBalancer, TestCloud } from '@netloom/openstack-sim';
import { expect } from 'vitest';
import { nodeOf, type useScene } from './scene.js';

type Row = { kind: string; id: string; orphan: boolean; clusterUid?: string };

/** `reader` changes the login to one that may only read. */
export async function cleanUpBesideOthers(
  cloud: TestCloud,
  scene: ReturnType<typeof useScene>,
  reader: ConfSections = {},
) {
  const { run, json, serve, world } = scene;
  const [ours, theirs, uid] = await Promise.all([
    bootServer(cloud, 'inventory-a'),
    bootServer(cloud, 'inventory-b'),
    scene.clusterUid(),
  ]);
  const [node, otherUid] = [nodeOf(ours), randomUUID()];
  await world.addNode(node.name, {
    initialised: true,
    providerID: node.providerId,
    addresses: node.addresses,
  });
  const description = 'Kubernetes external service default/web from cluster prod';
  const [, twin] = await Promise.all([
    create(cloud, 'security_group', { name: `lb-sg-${randomUUID()}-default-web`, description }),
    cloud.member.octavia.post<{ loadbalancer: LoadBalancer }>(`${LBAAS}/loadbalancers`, {
      loadbalancer: {
        name: 'kube_service_prod_default_web',
        vip_subnet_id: cloud.ids.cluster_subnet_v4_id,
      },
    }),
    create(cloud, 'floatingip', {
      floating_network_id: cloud.ids.external_network_id,
      description: `Floating IP for ${description}`,
    }),
  ]);
  await settled(cloud, twin.loadbalancer.id);
  const empty = await inventory(cloud);
  const [other, api] = await Promise.all([
    serve('web', nodeOf(theirs), { clusterUid: otherUid }),
    serve('api', node),
  ]);
  const before = await inventory(cloud);
  const web = await serve('web', node);

  const described = await run(['describe', 'service', 'default/web'], { conf: reader });
  expect(described.stdout + described.stderr).toMatch(
    new RegExp(
      `floating IP +${web.address}[^]*${web.id}[^]*listener +TCP 80[^]*member +inventory-a[^]*security group[^]*would change nothing`,
    ),
  );
  await scene.vanish('web');
  const { resources, diagnostics } = await json(['list'], { conf: reader });
  expect(
    diagnostics.filter(({ message }: { message: string }) => message.includes('lacks')),
  ).toEqual([]);
  const orphans: Row[] = resources.filter(({ orphan }: Row) => orphan);
  expect(orphans.map(({ kind }) => kind)).toEqual(
    expect.arrayContaining(['load balancer', 'floating IP', 'security group']),
  );
  expect(orphans.find(({ id }) => id === web.id)).toMatchObject({
    state: 'ACTIVE',
    createdAt: expect.stringMatching(/Z$/),
  });
  expect(resources.find(({ id }: Row) => id === other.id)).toMatchObject({
    clusterUid: otherUid,
    orphan: false,
  });

  const cleaned = await run(['cleanup', '--orphans', '--yes']);
  expect(cleaned.code, cleaned.stdout + cleaned.stderr).toBe(0);
  expect(cleaned.stderr).toMatch(
    /msg="Cloud write" what="delete load balancer .* for="Service default\/web" .*requestId=req-/,
  );
  expect(await inventory(cloud)).toEqual(before);

  // This kubeconfig is the wrong one for the other cluster, and the right one for this.
  for (const live of [otherUid, uid])
    expect((await json(['cleanup', '--cluster-uid', live, '--yes'])).error.code).toBe(
      'plan-blocked',
    );
  expect(await inventory(cloud)).toEqual(before);

  await deleteServer(cloud, theirs.id);
  const gone = await run(['cleanup', '--cluster-uid', otherUid, '--yes']);
  expect(gone.code, gone.stdout + gone.stderr).toBe(0);
  expect(await settled(cloud, api.id)).toMatchObject({ provisioning_status: 'ACTIVE' });
  await api.remove();
  const left = await inventory(cloud);
  expect(left.filter((line) => !empty.includes(line))).toEqual([]);
  expect(empty.filter((line) => !left.includes(line))).toEqual([expect.stringMatching(/^port /)]);
  return { twinId: twin.loadbalancer.id, serverId: ours.id };
}
