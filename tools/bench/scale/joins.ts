// What new nodes cost on the simulated cloud: one among many Services, and thousands at once.
import { NETLOOM } from '../figure.js';
import { alternate, samplesOf, type Suite } from '../suite.js';
import { initialise, joinServices } from './phases.js';
import type { Size } from './sizes.js';
import { startTestbed, type Testbed } from './testbed.js';

const MANY_SERVICES: Size = { nodes: 10, services: 40, ports: 2 };
const MANY_NODES: Size = { nodes: 5000, services: 0, ports: 0 };
const MANAGED_GROUPS = { 'manage-security-groups': 'true' };

export const joins: Suite = async (bench) => {
  const results = await alternate(bench, {
    [NETLOOM]: async () => ({
      oneNode: await on(await startTestbed(bench, MANY_SERVICES, MANAGED_GROUPS), joinServices),
      manyNodes: await on(await startTestbed(bench, MANY_NODES), initialise),
    }),
  });
  return [
    {
      name: `a node joins ${MANY_SERVICES.services} two-port Services with managed security groups`,
      unit: 'calls',
      samples: samplesOf(results, ({ oneNode }) => oneNode),
      target: { atMost: 280 },
    },
    {
      name: `initialising ${MANY_NODES.nodes.toLocaleString('en')} new nodes`,
      unit: 's',
      samples: samplesOf(results, ({ manyNodes }) => manyNodes.seconds),
      target: { atMost: 60 },
    },
    {
      name: 'calls to initialise them',
      unit: 'calls',
      samples: samplesOf(results, ({ manyNodes }) => manyNodes.calls),
      target: { atMost: 40 },
    },
    {
      name: 'peak memory meanwhile',
      unit: 'MB',
      samples: samplesOf(results, ({ manyNodes }) => manyNodes.peakMb),
      target: { atMost: 400 },
    },
  ];
};

function on<T>(testbed: Testbed, measure: (testbed: Testbed) => Promise<T>): Promise<T> {
  return measure(testbed).finally(() => testbed.stop());
}
