import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ControlPlane } from '@netloom/control-plane';
import { borrowControlPlane } from '@netloom/control-plane/testing';
import type { KubeObject, NodeAddress } from '@netloom/core';
import { connect, type Kube, type Resource } from '@netloom/kube';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished } from 'vitest';
import { runController, type ControllerOptions, type LogEntry } from '../index.js';
import { NODES, PROVIDED_NODE_IP_ANNOTATION, toNode, UNINITIALIZED_TAINT } from '../nodes/node.js';
import { memoryCloud } from './memory-cloud.js';

const EVENTS: Resource = { apiVersion: 'v1', kind: 'Event', plural: 'events', namespaced: true };
export const LEASE = {
  resource: {
    apiVersion: 'coordination.k8s.io/v1',
    kind: 'Lease',
    plural: 'leases',
    namespaced: true,
  },
  namespace: 'kube-system',
  name: 'cloud-controller-manager',
};
const HOUR = 3_600_000;
/** Nothing is periodic but the lifecycle, so all else that a test sees was set off by a change. */
const TIMING = {
  nodeMonitorMs: 20,
  addressRefreshMs: HOUR,
  routeResyncMs: HOUR,
  serviceRepairMs: HOUR,
  sweepMs: HOUR,
  memberSettleMs: 10,
  firstServiceRetryMs: 20,
  lastServiceRetryMs: 100,
  firstRetryMs: 20,
  lastRetryMs: 100,
  leastGatherMs: 1,
  mostGatherMs: 10,
};

export const eventually = <T>(read: () => T) =>
  expect.poll(read, { timeout: 30_000, interval: 50 });

export interface NodeOptions {
  readonly nodeIp?: string;
  readonly providerID?: string;
  readonly podCIDRs?: string[];
  readonly ready?: string;
  readonly initialised?: boolean;
  readonly addresses?: readonly object[];
  readonly labels?: Record<string, string>;
  readonly taints?: object[];
}

/** One real control plane for a file. Each test starts with no Nodes and no Lease, and a new cloud. */
export function useCluster(...apiServerArgs: string[]) {
  const at = (name: string) => ({ resource: NODES, name });
  const world = {
    plane: undefined as unknown as ControlPlane,
    kube: undefined as unknown as Kube,
    cloud: memoryCloud(),

    addNode(name: string, options: NodeOptions = {}) {
      const {
        nodeIp,
        providerID,
        podCIDRs,
        ready = 'True',
        addresses,
        labels,
        taints = [],
      } = options;
      const uninitialised = { key: UNINITIALIZED_TAINT, value: 'true', effect: 'NoSchedule' };
      const annotations = nodeIp === undefined ? {} : { [PROVIDED_NODE_IP_ANNOTATION]: nodeIp };
      return world.kube.create(at(name), {
        apiVersion: 'v1',
        kind: 'Node',
        metadata: { name, labels, annotations },
        spec: {
          providerID,
          podCIDRs,
          taints: options.initialised ? taints : [...taints, uninitialised],
        },
        status: { addresses, conditions: [{ type: 'Ready', status: ready }] },
      });
    },
    patchNode: (name: string, patch: object) =>
      world.kube.patch({ ...at(name), ...('status' in patch && { subresource: 'status' }) }, patch),
    setNodeIp: (name: string, value: string) =>
      world.patchNode(name, {
        metadata: { annotations: { [PROVIDED_NODE_IP_ANNOTATION]: value } },
      }),
    setReady: (name: string, status: string) =>
      world.patchNode(name, { status: { conditions: [{ type: 'Ready', status }] } }),
    deleteNode: (name: string) => world.kube.delete(at(name)),

    /** With its taints by the last part of their keys, and its addresses bare. */
    async node(name: string) {
      const object = await world.kube.get(at(name));
      if (!object) return undefined;
      const node = toNode(object);
      return {
        ...node,
        tainted: node.taints.map(({ key }) => key.replace(/.*\//, '')),
        ips: node.addresses.map(({ address }: NodeAddress) => address),
      };
    },

    async events(node: KubeObject) {
      return world.kube.list(EVENTS, { fieldSelector: `involvedObject.uid=${node.metadata.uid}` });
    },

    /** A copy of the administrator's kubeconfig, with another server or token. */
    kubeconfig({ server, token }: { server?: string; token?: string }) {
      const { plane } = world;
      const file = join(plane.directory, randomUUID());
      const text = readFileSync(plane.kubeconfig, 'utf8')
        .replace(plane.server, server ?? plane.server)
        .replace(plane.token, token ?? plane.token);
      writeFileSync(file, text);
      return file;
    },
    async tokenFor(name: string) {
      const resource = {
        apiVersion: 'v1',
        kind: 'ServiceAccount',
        plural: 'serviceaccounts',
        namespaced: true,
      };
      const address = { resource, namespace: 'kube-system', name };
      const metadata = { name };
      await world.kube.apply(address, { apiVersion: 'v1', kind: 'ServiceAccount', metadata });
      const request = {
        apiVersion: 'authentication.k8s.io/v1',
        kind: 'TokenRequest',
        metadata,
        spec: {},
      };
      const { status } = await world.kube.create({ ...address, subresource: 'token' }, request);
      return (status as { token: string }).token;
    },

    /** Runs a controller until the test ends. */
    async start({
      kubeconfig = world.plane.kubeconfig,
      ...options
    }: Partial<ControllerOptions> & { kubeconfig?: string } = {}) {
      const kube = await connect({ kubeconfig, env: {}, retry: { baseDelayMs: 5 } });
      const stopper = new AbortController();
      const logs: LogEntry[] = [];
      const done: Promise<unknown> = runController(kube, {
        cloud: world.cloud.plugin,
        config: [],
        signal: stopper.signal,
        leaderElection: false,
        clusterCIDRs: ['100.96.0.0/11'],
        onLog: (entry) => logs.push(entry),
        ...options,
        timing: { ...TIMING, ...options.timing },
      })
        .catch((error: unknown) => error)
        .finally(() => kube.close());
      const stop = () => (stopper.abort(), done);
      onTestFinished(async () => void (await stop()));
      const logged = (message: string) => logs.filter((entry) => entry.message === message);
      async function untilLogged(message: string, times = 1) {
        await eventually(() => logged(message).length).toBeGreaterThanOrEqual(times);
        return logged(message)[0]!.fields;
      }
      return { logs, logged, untilLogged, done, stop };
    },
  };

  beforeAll(async () => {
    world.plane = await borrowControlPlane({ apiServerArgs });
    world.kube = await connect({ kubeconfig: world.plane.kubeconfig, env: {} });
  });
  beforeEach(async () => {
    world.cloud = memoryCloud();
    const nodes = await world.kube.list(NODES, { metadataOnly: true });
    await Promise.all(nodes.map(({ metadata }) => world.deleteNode(metadata.name)));
    await world.kube.delete(LEASE);
  });
  afterAll(async () => {
    world.kube?.close();
    await world.plane?.stop();
  });
  return world;
}
