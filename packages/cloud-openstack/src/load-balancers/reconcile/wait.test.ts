import { gatewayError, type Fault } from '@netloom/openstack-sim';
import { expect, it } from 'vitest';
import { SERVICE } from '../testing/life.js';
import { start } from '../testing/services.js';

const READY = { provisioning_status: 'ACTIVE' };
const treeOf = (listeners: object[]) => ({
  status: 200,
  body: { statuses: { loadbalancer: { ...READY, listeners } } },
});

const TREES: Record<string, Fault['reply']> = {
  whole: undefined,
  forbidden: { status: 403, body: { faultcode: 'Client', faultstring: 'Policy forbids it.' } },
  'hidden by a gateway': gatewayError(404),
  empty: { status: 200, body: {} },
  'without listeners': treeOf([]),
  'without pools': treeOf([{ ...READY, pools: [] }]),
  'without members': treeOf([{ ...READY, pools: [READY] }]),
};

it.each(Object.entries(TREES))(
  'reports a member that fails, and writes it again, where the status tree is %s',
  async (_, reply) => {
    const { cloud, store, nodes, ensure, addNode } = await start();
    const service = await ensure();
    const more = [...nodes, addNode('late')];
    cloud.inject({ path: '/status', times: Infinity, reply });
    cloud.settings.octaviaFailures = 1;
    await expect(ensure(service, more)).rejects.toThrow(/on port 80 .* went into ERROR/);
    await ensure(service, more);
    expect(store.members.all()).toMatchObject(more.map(() => READY));
  },
);

it('reports a monitor that fails', async () => {
  const { cloud, ensure } = await start({ 'create-monitor': true });
  const service = await ensure(SERVICE);
  cloud.store.monitors.all()[0]!.delay += 1;
  cloud.settings.octaviaFailures = 1;
  await expect(ensure(service)).rejects.toThrow(/on port 80 .* went into ERROR/);
});
