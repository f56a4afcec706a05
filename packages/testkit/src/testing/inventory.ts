import type { CleanupScope, CloudCall, Inventory, InventoryItem } from '@netloom/core';
import type { TestBalancer } from '../provider/types.js';

export const INVENTORY_FAULTS = [
  'lists one cluster',
  'reports no write',
  'does not look again',
  'takes the word that a cluster is gone',
  'outage is an empty cloud',
] as const;

export type MarkedBalancer = TestBalancer & Pick<InventoryItem, 'service'>;

interface Toy {
  readonly balancers: Map<string, MarkedBalancer>;
  isServer(address: string): boolean;
  /** Throws in an outage. */
  ask(signal: CloudCall['signal']): void;
}

export function toyInventory(
  { balancers, isServer, ask }: Toy,
  fault: string | undefined,
): Inventory {
  const items = (): InventoryItem[] =>
    [...balancers].map(([id, { service }]) => ({ kind: 'balancer', id, detail: '', service }));

  async function plan({ clusterUid, usage }: CleanupScope): ReturnType<Inventory['planCleanup']> {
    ask(undefined);
    const live = (await usage?.())?.services;
    const due = items().filter(
      ({ service }) =>
        service?.clusterUid === clusterUid && !live?.has(`${service.namespace}/${service.name}`),
    );
    const members =
      live || fault === 'takes the word that a cluster is gone'
        ? []
        : due.flatMap(({ id }) => balancers.get(id)!.members);
    return {
      steps: due.map((item) => ({ action: 'delete', item })),
      blockers: members.filter(isServer),
    };
  }

  return {
    async list() {
      if (fault !== 'outage is an empty cloud') ask(undefined);
      return items().slice(fault === 'lists one cluster' ? -1 : 0);
    },
    planCleanup: plan,
    async cleanUp({ item: { id } }, scope, call) {
      const { steps, blockers } = await plan(scope);
      if (!balancers.has(id)) return undefined;
      if (blockers.length > 0) return blockers[0];
      if (fault !== 'does not look again' && !steps.some(({ item }) => item.id === id))
        return 'It is back.';
      balancers.delete(id);
      if (fault !== 'reports no write')
        call?.onWrite?.({ what: `delete ${id}`, deletes: true, method: 'DELETE', url: id });
      return undefined;
    },
  };
}
