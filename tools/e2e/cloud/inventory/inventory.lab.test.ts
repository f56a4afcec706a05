import { it } from 'vitest';
import { deleteServer, LBAAS, openstackLab, settled } from '../../testing/lab/openstack.js';
import { useScene } from './testing/scene.js';
import { cleanUpBesideOthers } from './testing/story.js';

const cloud = await openstackLab();
const scene = useScene(() => cloud);

const ROLES = ['reader', 'load-balancer_observer'];

/** A user who may only read in the lab's project. */
async function addReader() {
  const { keystone } = cloud.admin;
  const login = { name: 'inventory-reader', password: 'inventory-reader-password' };
  const { user } = await keystone.post<{ user: { id: string } }>('/users', { user: login });
  await keystone.send('POST', '/roles', { body: { role: { name: ROLES[1] } } });
  const { roles } = await keystone.get<{ roles: { id: string; name: string }[] }>('/roles');
  for (const { id } of roles.filter(({ name }) => ROLES.includes(name)))
    await keystone.put(`/projects/${cloud.ids.project_id}/users/${user.id}/roles/${id}`);
  return { Global: { username: login.name, password: login.password } };
}

it(
  'cleans up after a Service and then a cluster, beside another and look-alikes',
  { timeout: 900_000 },
  async () => {
    const { twinId, serverId } = await cleanUpBesideOthers(cloud, scene, await addReader());
    await cloud.member.octavia.delete(`${LBAAS}/loadbalancers/${twinId}`);
    await Promise.all([settled(cloud, twinId), deleteServer(cloud, serverId)]);
  },
);
