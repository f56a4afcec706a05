import type { BalancedService } from '@netloom/core/cloud';
import type { Fault } from '@netloom/openstack-sim';
import { describe, expect, it } from 'vitest';
import { SERVICE } from '../../testing/life.js';
import { annotated, startLegacy, type World } from './testing/world.js';

type Reconcile = (world: World, service: BalancedService) => Promise<BalancedService>;

const monitored = (service: BalancedService, on: boolean) =>
  annotated(service, { 'enable-health-monitor': String(on) });
const PASSES: Record<string, Reconcile> = {
  create: (world, service) => world.ensure(monitored(service, true), world.nodes.slice(0, 1)),
  update: (world, service) =>
    world.ensure(
      {
        ...annotated(service, { 'connection-limit': '9', 'health-monitor-delay': '7' }),
        clientIPAffinity: true,
      },
      world.nodes.slice(1, 2),
    ),
  remove: (world, service) => world.remove(service),
};

const refusal = (status: number) => ({
  status,
  body: { NeutronError: { type: 'Injected', message: 'Injected.' } },
});

/** `stops` lets no later request through, as after a crash. It strikes reads too, and does without groups. */
const BREAKAGES: Record<string, Pick<Fault, 'when' | 'reply'> & { stops?: boolean }> = {
  'a crash before the cloud acts': { reply: refusal(400), stops: true },
  'a lost reply': { when: 'after', reply: 'drop' },
  'a 409': { reply: refusal(409) },
};

describe.each(['v1', 'v2'] as const)('LBaaS %s', (version) => {
  it.each(Object.entries(BREAKAGES))(
    'makes good %s at each request in turn',
    async (_, { stops, ...fault }) => {
      const world = await startLegacy(
        version,
        { 'manage-security-groups': String(!stops) },
        { neutronLbaasDelayMs: 1 },
      );
      const { cloud } = world;
      const empty = world.layout();
      // So that a pass always makes the same requests, it finds no cached topology.
      const forget = () => world.clock.advance(3_600_000);
      // The first life detects the API, and the second is the measure.
      await PASSES.remove!(world, await PASSES.create!(world, SERVICE));
      const stages = [];
      let service = SERVICE;
      for (const [name, pass] of Object.entries(PASSES)) {
        cloud.clearRequests();
        forget();
        service = await pass(world, service);
        const targets = cloud
          .requests()
          .flatMap(({ method }, at) => (stops || method !== 'GET' ? at : []));
        stages.push({ name, pass, targets, leaves: world.layout() });
      }
      expect(stages[0]!.leaves.join()).toMatch(/health_?monitor TCP.*member.*floating IP/);
      expect(stages[2]!.leaves).toEqual(empty);

      for (let turn = 0; stages.some(({ targets }) => turn < targets.length); turn++) {
        service = SERVICE;
        for (const { name, pass, targets, leaves } of stages) {
          const at = targets[turn];
          let struck = false;
          forget();
          if (at !== undefined) {
            cloud.inject({ times: at });
            cloud.inject({ ...fault, times: stops ? Infinity : 1, run: () => (struck = true) });
          }
          const done = await pass(world, service).catch(() => undefined);
          cloud.clearFaults();
          expect(struck).toBe(at !== undefined);
          service = done ?? (await pass(world, service));
          expect(world.layout(), `after request ${at} of ${name}`).toEqual(leaves);
        }
      }
    },
  );

  it('leaves nothing of a Service that is deleted after a crash at any write', async () => {
    const world = await startLegacy(version, { 'manage-security-groups': 'false' });
    const empty = world.layout();
    let crashes = 0;
    for (let done = false; !done; crashes++) {
      world.cloud.inject({ method: 'POST', times: crashes });
      world.cloud.inject({ method: 'POST', times: Infinity, reply: refusal(400) });
      done = await PASSES.create!(world, SERVICE).then(Boolean, () => false);
      world.cloud.clearFaults();
      await world.remove(SERVICE);
      expect(world.layout()).toEqual(empty);
    }
    expect(crashes).toBe(7);
  });
});
