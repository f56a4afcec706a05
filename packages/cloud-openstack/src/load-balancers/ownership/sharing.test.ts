import { setTimeout as sleep } from 'node:timers/promises';
import { create, inventory, type FloatingIp } from '@netloom/openstack-sim';
import { describe, expect, it } from 'vitest';
import { addressMark } from '../model/index.js';
import { layout, SERVICE } from '../testing/life.js';
import { idOf, INTERNAL, noting, sibling, start } from '../testing/services.js';

const EXTERNAL = { [Object.keys(INTERNAL)[0]!]: 'false' };

async function world(conf = {}) {
  const life = await start(conf);
  const { cloud, ids, store } = life;
  const allocate = async (port_id?: string) =>
    (
      await create<FloatingIp>(cloud, 'floatingip', {
        floating_network_id: ids.external_network_id,
        port_id,
      })
    ).floating_ip_address;
  const portsOn = (id: string) =>
    store.listeners.all((row) => row.loadbalancer_id === id).map((row) => row.protocol_port);
  return { ...life, allocate, portsOn };
}

it.each([
  ['false', 1],
  ['true', 2],
])(
  "an owner that comes back and moves releases the old address, unless its heir's keep-floatingip (%s) says not to",
  async (keep, left) => {
    const { store, allocate, ensure, remove } = await world();
    const owner = await ensure();
    await ensure(noting({ 'load-balancer-id': idOf(owner), 'keep-floatingip': keep }, sibling(1)));
    await remove(owner);
    const back = await ensure({ ...SERVICE, uid: SERVICE.uid.replace(/2$/, '3') });
    expect(idOf(back)).toBe(idOf(owner));
    await ensure({ ...back, loadBalancerIP: await allocate() });
    expect(store.floatingIps.size).toBe(left);
  },
);

it("takes no address from a guest for an owner that came back under 1.0.0, which tagged no guest's wish", async () => {
  const { store, allocate, ensure } = await world();
  const owner = await ensure();
  const guest = await ensure(noting({ 'load-balancer-id': idOf(owner) }, sibling(1)));
  const [inherited] = store.floatingIps.all();
  inherited!.description = addressMark(guest);
  await ensure({ ...(await ensure(owner)), loadBalancerIP: await allocate() });
  expect(store.floatingIps.all()).toContainEqual(expect.objectContaining({ id: inherited!.id }));
});

describe('internal Services', () => {
  async function pair() {
    const life = await world({ 'max-shared-lb': '3' });
    const before = layout(life.cloud);
    const owner = await life.ensure(noting(INTERNAL));
    const joining = noting({ ...INTERNAL, 'load-balancer-id': idOf(owner) }, sibling(1));
    return { ...life, before, owner, guest: await life.ensure(joining) };
  }

  it('share a load balancer that never gets a floating IP, and the last deletes it', async () => {
    const { cloud, store, events, before, owner, guest, portsOn, ensure, remove } = await pair();
    await ensure(owner);
    expect(guest.ingress).toEqual(owner.ingress);
    expect([portsOn(idOf(owner)), store.floatingIps.size, events]).toEqual([[80, 8001], 0, []]);
    await remove(owner);
    expect((await ensure(guest)).ingress).toEqual(guest.ingress);
    await remove(guest);
    expect(layout(cloud)).toEqual(before);
  });

  it('are exposed by no other Service, until they have left', async () => {
    const { store, owner, guest, restart, ensure, remove } = await pair();
    await restart();
    const outsider = noting({ 'load-balancer-id': idOf(owner) }, sibling(2));
    await expect(ensure(outsider)).rejects.toThrow(/it has no floating IP/);
    await expect(ensure(noting(EXTERNAL, guest))).rejects.toThrow(/it has no floating IP/);
    await expect(ensure(noting(EXTERNAL, owner))).rejects.toThrow(/expose .* shop\/sibling-1/);
    expect(store.floatingIps.size).toBe(0);
    await remove(guest);
    await ensure(noting(EXTERNAL, owner));
    expect(store.floatingIps.size).toBe(1);
  });

  it.each([0, 1])('are not exposed by an owner that turns external meanwhile (%i)', async (n) => {
    const { store, ensure, portsOn } = await world();
    const owner = await ensure(noting(INTERNAL));
    const guest = noting({ ...INTERNAL, 'load-balancer-id': idOf(owner) }, sibling(1));
    const both = [guest, noting(EXTERNAL, owner)];
    await Promise.allSettled((n ? both.toReversed() : both).map((one) => ensure(one)));
    expect(portsOn(idOf(owner)).length + store.floatingIps.size).toBe(2);
  });

  it("cannot join an external Service's load balancer before its floating IP does", async () => {
    const { cloud, store, ensure } = await world();
    let joining: Promise<unknown> | undefined;
    const join = () => {
      const { id } = store.loadBalancers.all()[0]!;
      const guest = noting({ ...INTERNAL, 'load-balancer-id': id }, sibling(1));
      joining = ensure(guest).catch((error: Error) => error.message);
      // Time enough to join, if nothing held it back.
      return sleep(300);
    };
    cloud.inject({ method: 'POST', path: '/floatingips', run: join });
    await ensure();
    expect([await joining, store.listeners.size]).toEqual([expect.stringContaining('expose'), 1]);
  });

  it('go on being served, with an event, if someone attaches a floating IP', async () => {
    const { store, events, owner, guest, nodes, allocate, ensure } = await pair();
    await allocate(store.loadBalancers.get(idOf(owner))!.vip_port_id);
    for (const one of [owner, guest])
      expect((await ensure(one, nodes.slice(1))).ingress).toEqual(owner.ingress);
    expect(store.members.size).toBe(4);
    expect(events).toEqual(Array(2).fill(expect.stringMatching(/^FloatingIPKept/)));
  });

  it('share by loadBalancerIP', async () => {
    const { store, ensure, portsOn } = await world();
    const services = [1, 2].map((n) => ({
      ...noting(INTERNAL, sibling(n)),
      loadBalancerIP: '10.0.0.99',
    }));
    const [first, second] = await Promise.all(services.map((one) => ensure(one)));
    expect([idOf(second!), second!.ingress[0]!.ip]).toEqual([idOf(first!), '10.0.0.99']);
    expect([portsOn(idOf(first!)), store.floatingIps.size]).toEqual([[8001, 8002], 0]);
  });

  it("cannot join an external Service by naming its VIP's address", async () => {
    const { store, ensure } = await world();
    const { vip_address: loadBalancerIP } = store.loadBalancers.get(idOf(await ensure()))!;
    await expect(ensure({ ...noting(INTERNAL, sibling(1)), loadBalancerIP })).rejects.toThrow(
      /would expose an internal Service/,
    );
  });
});

describe('Services with one loadBalancerIP', () => {
  async function pair() {
    const life = await world();
    const loadBalancerIP = await life.allocate();
    const before = layout(life.cloud);
    const [owner, guest] = await Promise.all(
      [SERVICE, sibling(1)].map((one) => life.ensure({ ...one, loadBalancerIP })),
    );
    return { ...life, loadBalancerIP, before, owner: owner!, guest: guest! };
  }

  it.each([0, 1])('share a load balancer, whichever leaves first (%i)', async (first) => {
    const { cloud, loadBalancerIP, before, owner, guest, ...life } = await pair();
    expect([idOf(guest), guest.ingress[0]!.ip]).toEqual([idOf(owner), loadBalancerIP]);
    const [leaving, staying] = first ? [guest, owner] : [owner, guest];
    expect((await life.remove(leaving)).annotations).toEqual({});
    cloud.clearRequests();
    expect(await life.ensure(staying)).toEqual(staying);
    expect([life.portsOn(idOf(owner)), life.writes()]).toEqual([[staying.ports[0]!.port], []]);
    await life.remove(staying);
    expect([layout(cloud), life.events]).toEqual([before, []]);
  });

  it('are refused a port that is taken, and more than max-shared-lb', async () => {
    const { loadBalancerIP, guest, ensure, remove, store } = await pair();
    await expect(ensure({ ...sibling(2), loadBalancerIP })).rejects.toThrow(/max-shared-lb is 2/);
    await remove(guest);
    await expect(ensure({ ...sibling(2), loadBalancerIP, ports: SERVICE.ports })).rejects.toThrow(
      /is in use on port .* has port 80\/TCP/,
    );
    expect([store.loadBalancers.size, store.listeners.size]).toEqual([1, 1]);
  });

  it.each(['another', 'none'])('part when the guest names %s', async (which) => {
    const { store, owner, guest, allocate, ensure, portsOn } = await pair();
    const moving = { ...guest, loadBalancerIP: which === 'none' ? undefined : await allocate() };
    const moved = await ensure(moving);
    // As if the first result had not been stored.
    expect(await ensure(moving)).toEqual(moved);
    expect([portsOn(idOf(owner)), portsOn(idOf(moved))]).toEqual([[80], [8001]]);
    expect(moved.ingress).toMatchObject([{ ip: moving.loadBalancerIP ?? expect.any(String) }]);
    expect(moved.ingress).not.toEqual(owner.ingress);
    expect([store.loadBalancers.size, store.floatingIps.size]).toEqual([2, 2]);
  });

  it('keep it while one of them names it, and can move to another together', async () => {
    const { store, nodes, loadBalancerIP, owner, guest, allocate, ensure, portsOn } = await pair();
    const next = await allocate();
    await expect(ensure({ ...owner, loadBalancerIP: next }, nodes.slice(1))).rejects.toThrow(
      `shop/sibling-1 names ${loadBalancerIP}`,
    );
    expect(store.members.all((row) => row.protocol_port === 30_080)).toHaveLength(2);
    const moved = await ensure({ ...guest, loadBalancerIP: next });
    expect(idOf(await ensure({ ...owner, loadBalancerIP: next }))).toBe(idOf(moved));
    expect([store.loadBalancers.size, portsOn(idOf(moved))]).toEqual([1, [8001, 80]]);
  });

  it('keep their own load balancer up to date while the move is refused', async () => {
    const { store, nodes, allocate, ensure } = await world();
    const loadBalancerIP = await allocate();
    await ensure({ ...SERVICE, loadBalancerIP });
    const mover = await ensure({
      ...sibling(1),
      ports: [{ ...SERVICE.ports[0]!, nodePort: 31e3 }],
    });
    await expect(ensure({ ...mover, loadBalancerIP }, nodes.slice(1))).rejects.toThrow(
      /has port 80\/TCP/,
    );
    expect(store.members.all((row) => row.protocol_port === 31e3)).toHaveLength(2);
    expect(store.floatingIps.all((row) => row.port_id !== null)).toHaveLength(2);
  });

  it('get no other address while the move is refused', async () => {
    const { store, allocate, ensure } = await world();
    const loadBalancerIP = await allocate();
    await ensure({ ...SERVICE, loadBalancerIP });
    const mover = await ensure(noting(INTERNAL, { ...sibling(1), ports: SERVICE.ports }));
    await expect(ensure({ ...noting(EXTERNAL, mover), loadBalancerIP })).rejects.toThrow(/port 80/);
    expect(store.floatingIps.size).toBe(1);
  });

  it.each([
    ['hand-made', []],
    ["another cluster's", ['netloom.dev/v1:elsewhere:uid:shop/web']],
  ])('leave alone a load balancer that has it and is %s', async (_, tags) => {
    const { cloud, store, ids, allocate, ensure } = await world();
    await cloud.member.octavia.post('/v2.0/lbaas/loadbalancers', {
      loadbalancer: { name: 'theirs', tags, vip_subnet_id: ids.cluster_subnet_v4_id },
    });
    const loadBalancerIP = await allocate(store.loadBalancers.all()[0]!.vip_port_id);
    const before = await inventory(cloud);
    await expect(ensure({ ...SERVICE, loadBalancerIP })).rejects.toThrow(/is in use on port/);
    expect([await inventory(cloud), store.listeners.size]).toEqual([before, 0]);
  });
});
