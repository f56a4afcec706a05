// The provider, or its client, on a simulated cloud of its own that ends with the test.
import type {
  CloudSettings,
  Diagnostic,
  NodeName,
  ProviderId,
  RoutedNode,
} from '@netloom/core/cloud';
import {
  startCloud,
  type CloudOptions,
  type ConfSections,
  type StoredServer,
} from '@netloom/openstack-sim';
import { onTestFinished } from 'vitest';
import { createClient, systemClock, type Clock } from '../client/index.js';
import { loadConfig } from '../config/index.js';
import { connect } from '../connect.js';
import { openstack } from '../index.js';

export interface TestClock extends Clock {
  advance(ms: number): void;
  readonly pauses: number[];
}

/** A sleep takes no real time. */
function testClock(): TestClock {
  let now = Date.UTC(2030, 0);
  const pauses: number[] = [];
  const advance = (ms: number) => void (now += ms);
  return { now: () => now, advance, pauses, sleep: async (ms) => (pauses.push(ms), advance(ms)) };
}

/** For a controller, which keeps real time and polls meanwhile. Each pause is a tenth as long. */
export const hurriedOpenstack: typeof openstack = {
  ...openstack,
  connect: (settings) =>
    connect(settings, { ...systemClock, sleep: (ms, stop) => systemClock.sleep(ms / 10, stop) }),
};

export async function simulated(options: CloudOptions = {}) {
  const clock = testClock();
  const cloud = await startCloud({ now: clock.now, ...options });
  onTestFinished(() => cloud.stop());
  const warnings: Diagnostic[] = [];

  const settingsFor = (changes?: ConfSections, more?: Partial<CloudSettings>): CloudSettings => ({
    config: [{ name: 'cloud.conf', bytes: Buffer.from(cloud.cloudConf(changes)) }],
    env: {},
    onWarning: (warning) => void warnings.push(warning),
    ...more,
  });

  return {
    cloud,
    clock,
    warnings,
    async client(changes?: ConfSections, more?: Partial<CloudSettings>) {
      const settings = settingsFor(changes, more);
      const client = await createClient(await loadConfig(settings), { ...settings, clock });
      onTestFinished(() => client.close());
      return client;
    },
    async provider(changes?: ConfSections, more?: Partial<CloudSettings>) {
      const provider = await connect(settingsFor(changes, more), clock);
      onTestFinished(() => provider.close());
      return provider;
    },
    /** The node that this server would be. */
    nodeOf({ id, name }: StoredServer, ...podCIDRs: string[]): RoutedNode {
      const addresses = cloud
        .portsOf(id)
        .flatMap(({ fixed_ips }) => fixed_ips)
        .map(({ ip_address }) => ({ type: 'InternalIP', address: ip_address }) as const);
      return { ...identity(name, id), addresses, podCIDRs };
    },
    writes: () => cloud.requests().filter((r) => r.method !== 'GET' && r.service !== 'keystone'),
  };
}

export function identity(name: string, serverId?: string) {
  const providerId = serverId && `openstack:///${serverId}`;
  return { name: name as NodeName, providerId: providerId as ProviderId | undefined };
}

export const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));
