import type { CleanupScope, CloudWrite, Inventory, SkippedWrite } from '@netloom/core';
import { expect } from 'vitest';
import { backend, ensured, expectBalancers, service, serving, uid } from './load-balancers.js';
import type { Rule, Trial } from './types.js';

const scopeOf = (...live: string[]): CleanupScope => ({
  clusterUid: service().cluster.uid,
  usage: async () => ({ services: new Set(live), references: new Set() }),
});

/** A Service, and its namesake in another cluster, on one node. */
async function twoClusters({ cloud, connect }: Trial): Promise<{
  ours: ReturnType<typeof serving>;
  theirs: ReturnType<typeof serving>;
  removeNode(): Promise<void>;
}> {
  const balancers =
    (await connect({})).loadBalancers ?? expect.fail('An inventory needs load balancers to list.');
  const node = await backend(cloud, 1);
  const other = { ...service(443), uid: uid(3), cluster: { name: 'other', uid: uid(4) } };
  const server = {
    providerId: node.providerId ?? expect.fail('No provider ID.'),
    address: node.addresses[0]?.address ?? '',
  };
  return {
    ours: serving(await ensured(balancers, service(80), node), node),
    theirs: serving(await ensured(balancers, other, node), node),
    removeNode: async () => cloud.deleteServer(server),
  };
}

async function clean(inventory: Inventory, planned: CleanupScope, later = planned): Promise<void> {
  for (const step of (await inventory.planCleanup(planned)).steps)
    await inventory.cleanUp(step, later);
}

export const inventoryRules: Record<string, Rule<Inventory>> = {
  async 'it lists each cluster, describes and plans without a write'(_, trial) {
    await twoClusters(trial);
    const writes: SkippedWrite[] = [];
    const { inventory } = await trial.connect({ dryRun: (write) => writes.push(write) });
    const clusters = (await inventory?.list())?.flatMap((item) => item.service?.clusterUid ?? []);
    expect(new Set(clusters)).toEqual(new Set([uid(1), uid(4)]));
    expect((await inventory?.planCleanup(scopeOf()))?.steps).not.toEqual([]);
    expect((await inventory?.describe?.(service(80), []))?.parts).not.toEqual([]);
    expect(writes).toEqual([]);
  },

  async "a cleanup takes a deleted Service's resources alone, reports its writes, and can be repeated"(
    inventory,
    trial,
  ) {
    const { theirs } = await twoClusters(trial);
    const { steps } = await inventory.planCleanup(scopeOf());
    const writes: CloudWrite[] = [];
    for (const step of [...steps, ...steps])
      expect(
        await inventory.cleanUp(step, scopeOf(), { onWrite: (write) => writes.push(write) }),
      ).toBeUndefined();
    await expectBalancers(trial.cloud, theirs);
    expect((await inventory.list()).filter((item) => item.service?.clusterUid === uid(1))).toEqual(
      [],
    );
    expect(writes.filter(({ deletes, what }) => deletes && what)).not.toEqual([]);
  },

  async 'a Service that is back by the time of a step keeps everything'(inventory, trial) {
    await twoClusters(trial);
    const before = new Set(await inventory.list());
    expect((await inventory.planCleanup(scopeOf('default/web'))).steps).toEqual([]);
    await clean(inventory, scopeOf(), scopeOf('default/web'));
    expect(new Set(await inventory.list())).toEqual(before);
  },

  async 'a cluster is not taken to be gone while a member is a server'(inventory, trial) {
    const { ours, theirs, removeNode } = await twoClusters(trial);
    const gone = { clusterUid: uid(1) };
    expect((await inventory.planCleanup(gone)).blockers).not.toEqual([]);
    await clean(inventory, gone);
    await expectBalancers(trial.cloud, ours, theirs);
    await removeNode();
    expect((await inventory.planCleanup(gone)).blockers).toEqual([]);
    await clean(inventory, gone);
    await expectBalancers(trial.cloud, theirs);
  },

  async 'an outage is never taken for an empty cloud, or a finished step'(inventory, trial) {
    await twoClusters(trial);
    const [step = expect.fail('The plan is empty.')] = (await inventory.planCleanup(scopeOf()))
      .steps;
    await trial.cloud.interrupt();
    await expect(inventory.list()).rejects.toThrow();
    await expect(inventory.planCleanup(scopeOf())).rejects.toThrow();
    await expect(inventory.cleanUp(step, scopeOf())).rejects.toThrow();
  },
};
