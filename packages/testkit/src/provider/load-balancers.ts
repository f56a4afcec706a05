import type { BalancedService, BalancerNode, LoadBalancers, SkippedWrite } from '@netloom/core';
import { expect } from 'vitest';
import { member } from './routes.js';
import type { Rule, TestBalancer, TestCloud } from './types.js';

export const uid = (digit: number): string => `00000000-0000-4000-8000-00000000000${digit}`;

export function service(...ports: number[]): BalancedService {
  return {
    cluster: { name: 'kubernetes', uid: uid(1) },
    uid: uid(2),
    namespace: 'default',
    name: 'web',
    annotations: {},
    ports: ports.map((port) => ({ protocol: 'TCP', port, nodePort: 30_000 + port })),
    ipFamilies: [4],
    sourceRanges: [],
    clientIPAffinity: false,
    ingress: [],
  };
}

export async function backend(cloud: TestCloud, number: number): Promise<BalancerNode> {
  const { name, providerId, addresses } = (await member(cloud, number)).node;
  return { name, providerId, addresses, labels: {} };
}

/** Gives the Service as the controller would then pass it. */
export async function ensured(
  balancers: LoadBalancers,
  before: BalancedService,
  ...nodes: BalancerNode[]
): Promise<BalancedService> {
  const { ingress, annotations } = await balancers.ensure(before, nodes);
  const kept = Object.entries({ ...before.annotations, ...annotations }).filter(
    (entry): entry is [string, string] => entry[1] !== null,
  );
  return { ...before, ingress, annotations: Object.fromEntries(kept) };
}

export function serving({ ports }: BalancedService, ...nodes: BalancerNode[]): TestBalancer {
  const members = nodes.flatMap(({ addresses }) => addresses.map(({ address }) => address));
  return { ports: ports.map(({ port }) => port), members };
}

export async function expectBalancers(
  cloud: TestCloud,
  ...expected: TestBalancer[]
): Promise<void> {
  const view =
    cloud.loadBalancers ??
    expect.fail('The provider has load balancers, so the test cloud needs "loadBalancers" too.');
  const lines = (all: readonly TestBalancer[]): string[] =>
    all
      .map(({ ports, members }) => `${ports.toSorted()} to ${[...new Set(members)].sort()}`)
      .sort();
  expect(lines(await view.list())).toEqual(lines(expected));
}

export const loadBalancerRules: Record<string, Rule<LoadBalancers>> = {
  async 'one follows its ports and nodes, and keeps its address'(balancers, { cloud }) {
    const [a, b] = [await backend(cloud, 1), await backend(cloud, 2)];
    const first = await ensured(balancers, service(80, 443), a);
    expect(first.ingress.filter(({ ip, hostname }) => ip ?? hostname)).not.toEqual([]);
    await expectBalancers(cloud, serving(first, a));
    const second = await ensured(balancers, { ...first, ports: service(80, 81).ports }, b);
    await expectBalancers(cloud, serving(second, b));
    expect(second.ingress).toEqual(first.ingress);
  },

  async 'a second ensure has nothing to write'(balancers, { cloud, connect }) {
    const a = await backend(cloud, 1);
    const web = await ensured(balancers, service(80), a);
    const writes: SkippedWrite[] = [];
    const preview = await connect({ dryRun: (write) => writes.push(write) });
    await preview.loadBalancers?.ensure(web, [a]);
    expect(writes).toEqual([]);
  },

  async 'one is found again though the result was lost'(balancers, { cloud, connect }) {
    const [web, a] = [service(80), await backend(cloud, 1)];
    await balancers.ensure(web, [a]);
    await (await connect({})).loadBalancers?.ensure(web, [a]);
    await expectBalancers(cloud, serving(web, a));
    await (await connect({})).loadBalancers?.remove(web);
    await expectBalancers(cloud);
  },

  async 'a removal takes back its annotations, and can be repeated'(balancers, { cloud }) {
    const web = await ensured(balancers, service(80), await backend(cloud, 1));
    const { annotations } = await balancers.remove(web);
    await expectBalancers(cloud);
    expect(Object.keys(web.annotations).filter((key) => annotations[key] !== null)).toEqual([]);
    await expect(balancers.remove(web)).resolves.toMatchObject({ ingress: [] });
  },

  async 'a namesake in another cluster cannot change or remove one'(balancers, { cloud }) {
    const a = await backend(cloud, 1);
    const web = await ensured(balancers, service(80), a);
    const namesake = { ...service(443), uid: uid(3), cluster: { ...web.cluster, uid: uid(4) } };
    // It may get its own, or be refused.
    await balancers.remove(await ensured(balancers, namesake, a).catch(() => namesake));
    await expectBalancers(cloud, serving(web, a));
  },

  async 'a dry run makes and removes none, and says what it would'(balancers, trial) {
    const a = await backend(trial.cloud, 1);
    const web = await ensured(balancers, service(80), a);
    const writes: SkippedWrite[] = [];
    const preview = await trial.connect({ dryRun: (write) => writes.push(write) });
    await preview.loadBalancers?.ensure({ ...service(443), name: 'other', uid: uid(3) }, [a]);
    expect(writes.splice(0)).not.toEqual([]);
    await preview.loadBalancers?.remove(web);
    expect(writes).not.toEqual([]);
    await expectBalancers(trial.cloud, serving(web, a));
  },

  async 'an outage is never taken for a finished removal'(balancers, { cloud }) {
    const web = await ensured(balancers, service(80), await backend(cloud, 1));
    await cloud.interrupt();
    await expect(balancers.remove(web)).rejects.toThrow();
  },

  async 'an aborted ensure rejects, and makes none'(balancers, { cloud }) {
    const a = await backend(cloud, 1);
    const call = { signal: AbortSignal.abort() };
    await expect(balancers.ensure(service(80), [a], call)).rejects.toThrow();
    await expectBalancers(cloud);
  },
};
