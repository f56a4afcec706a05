// A cluster of one size: a real API server, and a simulated cloud with a server for each Node.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startCloud, type ConfSections, type SimulatedCloud } from '@netloom/openstack-sim';
import {
  CONTROLLER_FLAGS,
  podRange,
  startCloudCluster,
  type CloudCluster,
  type Machine,
} from '../cloud-cluster.js';
import { startDaemon, type Daemon } from '../daemon.js';
import type { Bench } from '../suite.js';
import type { Size } from './sizes.js';

const LATENCY_MS = 20;
const NETWORK = 'nodes';

export interface Testbed {
  readonly size: Size;
  readonly cloud: SimulatedCloud;
  readonly cluster: CloudCluster;
  /** Oldest first. */
  readonly machines: readonly Machine[];
  /** Makes the servers. No name, address or pod range is ever used again. */
  boot(count: number): Machine[];
  /** Makes their Nodes, as kubelets would. */
  register(machines: readonly Machine[]): Promise<unknown>;
  /** Deletes the oldest servers, whose Nodes cease to be Ready. */
  lose(count: number): Promise<unknown>;
  /** Servers in the same project and network that are no Nodes. */
  addOtherServers(count: number): void;
  /** Starts the controller, in place of any that runs, and resolves once its loops do. */
  startController(...flags: string[]): Promise<Daemon>;
  stop(): Promise<void>;
}

/** `balancing` adds to the section [LoadBalancer]. */
export async function startTestbed(
  { netloom, scratch, signal }: Bench,
  size: Size,
  balancing: ConfSections[string] = {},
): Promise<Testbed> {
  const cluster = await startCloudCluster(signal);
  const cloud = await startCloud({ latencyMs: LATENCY_MS, maxRoutes: Infinity });
  const [subnetId] = cloud.addNetwork(NETWORK, ['10.8.0.0/16'], { routed: true }).subnets;
  const conf = join(scratch, `cloud-${size.nodes}.conf`);
  writeFileSync(conf, cloud.cloudConf({ LoadBalancer: { 'subnet-id': subnetId, ...balancing } }));
  const files = [`--cloud-config=${conf}`, `--kubeconfig=${cluster.kubeconfig}`];
  const command = [netloom, 'cloud-controller', ...CONTROLLER_FLAGS, ...files];
  const machines: Machine[] = [];
  let [booted, otherServers] = [0, 0];
  let daemon: Daemon | undefined;

  function bootOne(): Machine {
    const index = booted++;
    const { id, name } = cloud.addServer(`node-${index}`, { networks: [NETWORK] });
    const address = cloud.portsOf(id)[0]?.fixed_ips[0]?.ip_address ?? '';
    const machine = { name, serverId: id, address, podCIDR: podRange(index) };
    machines.push(machine);
    return machine;
  }

  return {
    size,
    cloud,
    cluster,
    machines,
    boot: (count) => Array.from({ length: count }, bootOne),
    register: (some) => Promise.all(some.map((machine) => cluster.addNode(machine, 'new'))),
    lose: (count) =>
      Promise.all(
        machines.splice(0, count).map(({ name, serverId }) => {
          cloud.deleteServer(serverId);
          return cluster.loseNode(name);
        }),
      ),
    addOtherServers(count) {
      for (let left = count; left > 0; left--) {
        cloud.addServer(`other-${otherServers++}`, { networks: [NETWORK] });
      }
    },
    async startController(...flags) {
      await daemon?.stop();
      const started = (daemon = startDaemon(process.execPath, [...command, ...flags], signal));
      await started.during(cluster.until('its loops', () => started.hasLogged('Loop started')));
      return started;
    },
    async stop() {
      await daemon?.stop();
      await Promise.all([cluster.stop(), cloud.stop()]);
    },
  };
}
