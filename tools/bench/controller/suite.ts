// Netloom's cloud controller against Kubernetes' in-tree provider, on real OpenStack.
import { deepStrictEqual } from 'node:assert';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inventory } from '@netloom/openstack-sim';
import {
  installInTreeProvider,
  NO_METADATA_SERVICE,
} from '../../e2e/testing/lab/in-tree-provider.js';
import {
  openstackOf,
  runOpenStack,
  type OpenStackLab,
} from '../../e2e/testing/lab/openstack-lab.js';
import { CONTROLLER_FLAGS } from '../cloud-cluster.js';
import { startDaemon } from '../daemon.js';
import { NETLOOM, type Figure } from '../figure.js';
import { alternate, samplesOf, type Bench, type Suite } from '../suite.js';
import { bootMachines, reset } from './project.js';
import { takeTurn, type Turn } from './turn.js';

const IN_TREE = 'In-tree';
const NODE_COUNT = 10;

/** kube-controller-manager's cloud loops alone. It routes only with the second flag. */
const IN_TREE_FLAGS = ['--controllers=cloud-node-lifecycle,route,service', '--allocate-node-cidrs'];

export const controller: Suite = async (bench) => {
  bench.progress('starting OpenStack');
  const inTree = await installInTreeProvider();
  const lab = runOpenStack();
  try {
    return figuresOf(await compareControllers(bench, openstackOf(await lab.started), inTree));
  } finally {
    await lab.stop();
  }
};

async function compareControllers(
  bench: Bench,
  lab: OpenStackLab,
  inTree: string,
): Promise<Record<string, Turn[]>> {
  const { signal } = bench;
  signal.throwIfAborted();
  const conf = join(bench.scratch, 'cloud.conf');
  const sections = { LoadBalancer: { 'use-octavia': 'true' }, Metadata: NO_METADATA_SERVICE };
  writeFileSync(conf, lab.cloudConf(sections));
  const project = await bootMachines({ ...lab, member: lab.unlogged }, NODE_COUNT);
  const untouched = await inventory(project.cloud);

  const contestant = (program: string, args: readonly string[]) => async (): Promise<Turn> => {
    const flags = [...args, ...CONTROLLER_FLAGS, `--cloud-config=${conf}`];
    const turn = await takeTurn(
      project,
      (kubeconfig) => startDaemon(program, [...flags, `--kubeconfig=${kubeconfig}`], signal),
      signal,
    );
    await reset(project);
    deepStrictEqual(await inventory(project.cloud), untouched);
    return turn;
  };
  return alternate(bench, {
    [NETLOOM]: contestant(process.execPath, [bench.netloom, 'cloud-controller']),
    [IN_TREE]: contestant(inTree, IN_TREE_FLAGS),
  });
}

function figuresOf(turns: Record<string, Turn[]>): Figure[] {
  return [
    {
      name: `start to routes for ${NODE_COUNT} nodes`,
      unit: 's',
      samples: samplesOf(turns, ({ routes }) => routes.seconds),
      target: { atMost: 0.3, times: IN_TREE },
    },
    {
      name: 'calls for the routes',
      unit: 'calls',
      samples: samplesOf(turns, ({ routes }) => routes.calls),
      target: { atMost: 16 },
    },
    {
      name: `a two-port load balancer over ${NODE_COUNT} nodes`,
      unit: 's',
      samples: samplesOf(turns, ({ balancer }) => balancer.seconds),
      target: { atMost: 0.2, times: IN_TREE },
    },
    {
      name: 'calls for the load balancer',
      unit: 'calls',
      samples: samplesOf(turns, ({ balancer }) => balancer.calls),
      target: { atMost: 20 },
    },
    {
      name: 'a quiet minute',
      unit: 'calls',
      samples: samplesOf(turns, ({ quietCalls }) => quietCalls),
      target: { atMost: 6 },
    },
    {
      name: 'peak memory',
      unit: 'MB',
      samples: samplesOf(turns, ({ peakMb }) => peakMb),
      target: { atMost: 120 },
    },
  ];
}
