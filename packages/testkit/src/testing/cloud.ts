import { cidrContains } from '@netloom/core';
import type { CloudProvider, CloudSettings, InstanceId, InstanceLookup } from '@netloom/core';
import type { NodeIdentity, ProviderId, RouteResult, WantedRoutes } from '@netloom/core';
import type { BalancedService, LoadBalancers, Preflight, PreflightResult } from '@netloom/core';
import type { TestCloud, TestRoute, TestServer } from '../provider/types.js';
import { INVENTORY_FAULTS, toyInventory, type MarkedBalancer } from './inventory.js';

export type Fault =
  | 'check fails'
  | 'leaks the password'
  | 'skips repeated nodes'
  | 'invalid label'
  | 'unstable addresses'
  | 'prefers the name'
  | 'matches a prefix'
  | 'unmatched name is gone'
  | 'never stopped'
  | 'never gone'
  | 'foreign node is gone'
  | 'outage is gone'
  | 'ignores the signal'
  | 'no results'
  | 'always writes'
  | 'never removes'
  | 'removes what overlaps'
  | 'drops a node without addresses'
  | 'writes in a dry run'
  | 'outage blames nodes'
  | 'keeps old members'
  | 'trusts only its annotation'
  | 'leaves its annotation'
  | 'owns by name'
  | 'outage is removal'
  | 'preflight writes'
  | 'gives no fix'
  | 'overlooks a node'
  | 'outage passes'
  | (typeof INVENTORY_FAULTS)[number];

interface Server extends TestServer {
  readonly name: string;
  stopped: boolean;
}

const PASSWORD = 'correct-horse';

/** A cloud in memory, whose provider is right but for one fault. */
export function toyCloud(fault?: Fault): TestCloud {
  const servers = new Map<string, Server>();
  const balancers = new Map<string, MarkedBalancer>();
  let table: TestRoute[] = [];
  let [made, calls, down] = [0, 0, false];

  function ask(signal: AbortSignal | undefined): void {
    if (fault !== 'ignores the signal') signal?.throwIfAborted();
    const cause = fault === 'leaks the password' ? { body: { password: PASSWORD } } : undefined;
    if (down) throw new Error('The cloud is down.', { cause });
  }

  const isServer = (address: string): boolean =>
    [...servers.values()].some((one) => one.address === address);

  function find({ name, providerId }: NodeIdentity): InstanceLookup {
    const unknown = { outcome: 'unknown', reason: 'No such server.' } as const;
    const unless = (gone: boolean): InstanceLookup => (gone ? { outcome: 'gone' } : unknown);
    if (providerId && !providerId.startsWith('toy:')) {
      return unless(fault === 'foreign node is gone');
    }
    const named = [...servers.values()].find((one) =>
      fault === 'matches a prefix' ? one.name.startsWith(name) : one.name === name,
    );
    const server = providerId && fault !== 'prefers the name' ? servers.get(providerId) : named;
    if (!server) {
      return unless(providerId ? fault !== 'never gone' : fault === 'unmatched name is gone');
    }
    const addresses = [
      { type: 'InternalIP', address: server.address },
      { type: 'InternalDNS', address: server.name },
    ] as const;
    const instance = {
      id: server.name as InstanceId,
      providerId: server.providerId,
      stopped: server.stopped && fault !== 'never stopped',
      addresses: fault === 'unstable addresses' && calls++ % 2 ? addresses.toReversed() : addresses,
      type: fault === 'invalid label' ? 'm1 (large)' : 'm1.large',
    };
    return { outcome: 'found', instance };
  }

  function nextTable({ clusterCIDRs: [range = ''], nodes }: WantedRoutes): TestRoute[] {
    const own = nodes.flatMap(({ podCIDRs, addresses: [first] }) =>
      first ? podCIDRs.map((destination) => ({ destination, nextHop: first.address })) : [],
    );
    const waiting = nodes.flatMap((one) => (one.addresses.length > 0 ? [] : one.podCIDRs));
    const kept = table.filter(({ destination }) => {
      if (fault === 'never removes') return own.every((one) => one.destination !== destination);
      if (fault === 'removes what overlaps' && cidrContains(destination, range)) return false;
      if (waiting.includes(destination)) return fault !== 'drops a node without addresses';
      return !cidrContains(range, destination);
    });
    return [...kept, ...own];
  }

  function loadBalancers(dryRun: CloudSettings['dryRun']): LoadBalancers {
    function idOf({ name, uid, annotations }: BalancedService): string {
      if (fault === 'trusts only its annotation') return annotations.id ?? String(calls++);
      return fault === 'owns by name' ? name : uid;
    }
    const writes = !dryRun || fault === 'writes in a dry run';
    return {
      async ensure(service, nodes, call) {
        ask(call?.signal);
        const id = idOf(service);
        const old = balancers.get(id);
        const members = nodes.flatMap(({ addresses }) => addresses.map(({ address }) => address));
        const { namespace, name, uid, cluster } = service;
        const next = {
          service: { namespace, name, uid, clusterUid: cluster.uid },
          ports: service.ports.map(({ port }) => port),
          members: old && fault === 'keeps old members' ? old.members : members,
        };
        if (fault === 'always writes' || JSON.stringify(next) !== JSON.stringify(old)) {
          dryRun?.({ method: 'PUT', url: `/balancers/${id}` });
        }
        if (writes) balancers.set(id, next);
        return { ingress: [{ ip: '203.0.113.1' }], annotations: { id } };
      },
      async remove(service, call) {
        if (fault !== 'outage is removal') ask(call?.signal);
        dryRun?.({ method: 'DELETE', url: `/balancers/${idOf(service)}` });
        if (writes) balancers.delete(idOf(service));
        return { ingress: [], annotations: { id: fault === 'leaves its annotation' ? '' : null } };
      },
    };
  }

  function preflight(dryRun: CloudSettings['dryRun']): Preflight {
    return {
      async run({ cni: { podMtu = 0 }, nodes }, call) {
        if (fault !== 'ignores the signal') call?.signal?.throwIfAborted();
        if (fault === 'preflight writes') dryRun?.({ method: 'POST', url: '/rules' });
        const row = { kind: 'mtu', name: 'MTU', detail: '1500' } as const;
        const lost = nodes.filter((one) => down || find(one).outcome !== 'found');
        const remedy = fault === 'gives no fix' ? undefined : 'Set mtu: 1500.';
        const results: PreflightResult[] = [];
        if (lost.length > 0 && (down || fault !== 'overlooks a node')) {
          results.push({ ...row, state: 'unchecked', nodes: lost.map(({ name }) => name) });
        }
        if (down && fault !== 'outage passes') return results;
        return [...results, { ...row, state: podMtu > 1500 ? 'failed' : 'ok', remedy }];
      },
    };
  }

  function provider({ dryRun }: Omit<CloudSettings, 'config'>): CloudProvider {
    return {
      instances: {
        async lookUp(nodes, call) {
          if (down && fault === 'outage is gone') return nodes.map(() => ({ outcome: 'gone' }));
          ask(call?.signal);
          const distinct = new Map(nodes.map((one) => [one.name, one])).values();
          return (fault === 'skips repeated nodes' ? [...distinct] : nodes).map(find);
        },
      },
      routes: {
        async sync(wanted, call) {
          const results: RouteResult[] = wanted.nodes.map(({ name }) => ({ node: name }));
          if (down && fault === 'outage blames nodes') {
            return results.map((one) => ({ ...one, failure: 'The cloud is down.' }));
          }
          ask(call?.signal);
          const next = nextTable(wanted);
          if (fault === 'always writes' || JSON.stringify(next) !== JSON.stringify(table)) {
            dryRun?.({ method: 'PUT', url: '/routes', body: next });
          }
          if (!dryRun || fault === 'writes in a dry run') table = next;
          return fault === 'no results' ? [] : results;
        },
      },
      loadBalancers: loadBalancers(dryRun),
      preflight: preflight(dryRun),
      // The other faults would fail its rules too.
      ...((!fault || INVENTORY_FAULTS.some((one) => one === fault)) && {
        inventory: toyInventory({ balancers, isServer, ask }, fault),
      }),
      check: async () => [
        {
          kind: 'service',
          name: 'toy',
          state: fault === 'check fails' ? 'failed' : 'ok',
          detail: 'v1',
        },
      ],
      close() {},
    };
  }

  return {
    connect: async (settings) => provider(settings),
    secrets: [PASSWORD],
    createServer(name) {
      const providerId = `toy:///${++made}` as ProviderId;
      const server = { name, providerId, address: `192.0.2.${made}`, stopped: false };
      servers.set(providerId, server);
      return server;
    },
    stopServer: (server) => void Object.assign(server, { stopped: true }),
    deleteServer: ({ providerId }) => void servers.delete(providerId),
    interrupt: () => void (down = true),
    routes: { list: () => table, add: (route) => void table.push(route) },
    loadBalancers: { list: () => [...balancers.values()] },
    close() {},
  };
}
