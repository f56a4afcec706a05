import { connect, type Kube } from '@netloom/kube';
import { expect } from 'vitest';
import { getHistory } from '../index.js';
import type { useCluster } from './cluster.js';
import type { Fault, Request } from './proxy.js';

type Cluster = ReturnType<typeof useCluster>;

export interface Scenario {
  prepare(): Promise<unknown>;
  /** The command that is spoiled, and then run again. */
  run(kube: Kube): Promise<unknown>;
}

/** Everything in the cluster, without what differs between two equal runs. */
export async function outcomeOf(cluster: Cluster) {
  const objects = Object.entries(await cluster.contents()).map(([path, { metadata, ...body }]) => {
    const { labels, annotations, generation, managedFields } = metadata;
    if (body.type === 'netloom.dev/release') return [path, labels];
    const managers = path.includes('/kube-system/')
      ? managedFields?.map(({ manager }: { manager: string }) => manager)
      : undefined;
    return [path, { ...body, labels, annotations, generation, managers }];
  });
  const addons = new Set(
    (await cluster.records()).map(({ metadata }) => metadata.labels['netloom.dev/addon']),
  );
  const histories = await Promise.all(
    [...addons].map((addon) => getHistory(cluster.direct, addon)),
  );
  return {
    objects: Object.fromEntries(objects),
    history: histories.flat().map((entry) => ({ ...entry, time: '' })),
  };
}

/**
 * Spoils each request of a run in turn, runs again, and expects what an undisturbed run leaves.
 * `spoil` is told how far a request is past the chosen one. Returns how many runs failed.
 */
export async function spoilEachRequest(
  cluster: Cluster,
  scenario: Scenario,
  counts: (request: Request) => boolean,
  spoil: (past: number) => Fault,
) {
  const kubeconfig = await cluster.kubeconfig();
  const impatient = await connect({ kubeconfig, env: {}, retry: { attempts: 1 } });
  await scenario.prepare();
  const requests = await cluster.requestsOf(() => scenario.run(cluster.kube));
  // The last request only frees the lease: by then the run is complete.
  const total = requests.slice(0, -1).filter(counts).length;
  const expected = await outcomeOf(cluster);

  let failures = 0;
  for (let chosen = 0; chosen < total; chosen++) {
    await cluster.reset();
    await scenario.prepare();
    let seen = 0;
    cluster.proxy.fault = (request) =>
      counts(request) ? spoil(seen++ - chosen) : seen > chosen ? spoil(1) : undefined;
    const failed = await scenario.run(impatient).then(
      () => false,
      () => true,
    );
    await cluster.proxy.drained();
    cluster.proxy.fault = undefined;
    await cluster.expireLease();
    if (failed) await scenario.run(cluster.direct);
    expect(await outcomeOf(cluster), `spoiled at request ${chosen + 1} of ${total}`).toEqual(
      expected,
    );
    failures += Number(failed);
  }
  impatient.close();
  return failures;
}

/** As `kill -9` looks to the server: nothing after the chosen request arrives. */
export const cut =
  (when: 'before' | 'after') =>
  (past: number): Fault =>
    past < 0 ? undefined : past === 0 ? when : 'before';
