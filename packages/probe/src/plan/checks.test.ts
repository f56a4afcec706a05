import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { addressesOf, idOf, type ProbeNode } from '../model/plan.js';
import type { RunOptions } from '../model/types.js';
import { clientPod } from '../pods/objects.js';
import { clusters, nodesIn, simulate, stepsByClient, targetsOf } from '../testing/world.js';
import { planChecks } from './checks.js';
import { layOut } from './layout.js';
import type { Targets } from './steps.js';

const seeded = { seed: 18, numRuns: 25 };
const names = (nodes: readonly ProbeNode[]) => nodes.map(({ name }) => name);

function plan(nodes: ProbeNode[], change: (targets: Targets) => Partial<Targets> = () => ({})) {
  const layout = layOut(nodes, {});
  return planChecks(layout, { ...targetsOf(layout), ...change(targetsOf(layout)) });
}

function skipped(...args: Parameters<typeof plan>): string[] {
  const lines = plan(...args).flatMap(({ kind, steps }) =>
    typeof steps === 'string' && !steps.startsWith('the API Service') ? `${kind}: ${steps}` : [],
  );
  return [...new Set(lines)].sort();
}

describe('the checks', () => {
  it('have ids of their own, and take in every node with each kind', () => {
    fc.assert(
      fc.property(clusters([1, 4], [1, 50]), (nodes) => {
        const checks = plan(nodes);
        expect(new Set(checks.map(idOf)).size).toBe(checks.length);
        const sending = [
          'pod-to-pod',
          'large-packets',
          'pod-to-node',
          'cluster-ip',
          'node-port',
          'dns',
        ];
        const receiving = ['pod-to-pod', 'node-to-pod', 'node-port', 'network-policy'];
        for (const [end, kinds] of [
          ['from', sending],
          ['to', receiving],
        ] as const) {
          for (const kind of kinds) {
            const own = checks.filter(
              (check) => check.kind === kind && typeof check.steps !== 'string',
            );
            expect(new Set(own.map((check) => check[end])).size, kind).toBe(nodes.length);
          }
        }
      }),
      seeded,
    );
  });

  const batch = names(nodesIn(256));
  it.each<[number[], RunOptions?]>([
    [[8]],
    [[1000]],
    [[1, 400, 400]],
    [Array(30).fill(1)],
    [[257], { nodes: batch, against: [['n256']] }],
    [Array(43).fill(6), { nodes: batch, against: [['n256'], ['n257']] }],
  ])(
    'fit in a termination message, even if all fail and old pods take part: case %#',
    (sizes, options = {}) => {
      const layout = layOut(nodesIn(...sizes), options);
      const { servers, ...targets } = targetsOf(layout);
      const checks = planChecks(layout, {
        ...targets,
        servers: new Map(
          [...servers].map(([node, own]) => [node, [...own, { ...own[0]!, superseded: true }]]),
        ),
      });
      const most = Math.max(...[...stepsByClient(checks).values()].map(({ length }) => length));
      expect(most * '123 wrong-answer\n'.length).toBeLessThan(4096);
    },
  );

  it('say why they do not apply', () => {
    const three = nodesIn(3);
    expect(skipped(three)).toEqual([]);
    expect(skipped(nodesIn(1))).toEqual(
      ['large-packets', 'pod-to-pod', 'source-address'].map(
        (kind) => `${kind}: only one node takes part`,
      ),
    );
    expect(skipped(three, () => ({ hostPort: 'forbidden', noPolicy: 'not claimed' }))).toEqual([
      'network-policy: not claimed',
      ...['node-to-pod', 'pod-to-node', 'source-address'].map((kind) => `${kind}: forbidden`),
    ]);
    expect(
      skipped(three, () => ({ network: { hasServiceProxy: false } })).map(
        (line) => line.split(':')[0],
      ),
    ).toEqual(['api-service', 'cluster-ip', 'dns', 'node-port', 'source-address']);
    const ipv4Node = [{ ...three[0]!, addresses: { 4: '10.250.0.1' } }, ...three.slice(1)];
    expect(skipped(ipv4Node)).toEqual(
      ['node-port', 'node-to-pod', 'pod-to-node', 'source-address'].map(
        (kind) => `${kind}: the Node n0 has no IPv6 address`,
      ),
    );
  });

  it('send nothing to or from a node whose server did not start', () => {
    const checks = plan(nodesIn(3), ({ servers }) => ({ servers: new Map([...servers].slice(1)) }));
    const sent = checks.filter(({ steps }) => typeof steps !== 'string');
    expect(new Set(sent.flatMap(({ from, to, via = to }) => [from, to, via]))).toEqual(
      new Set(['n1', 'n2', 'API Service', 'cluster DNS']),
    );
  });

  it("keep the cluster's and the user's text out of the script", () => {
    const text = '$(id); `id` "*';
    expect(addressesOf([text, `10.0.0.1 ${text}`, '10.0.0.0/8'])).toEqual({});
    const steps = plan(nodesIn(2), () => ({ network: { dnsDomain: text } })).flatMap(({ steps }) =>
      typeof steps === 'string' ? [] : steps,
    );
    const pod = clientPod(
      { namespace: 'own', name: 'own', node: text, image: text, lifetimeMs: 1 },
      steps,
      1,
    );
    const [{ command }] = (pod.spec as { containers: [{ command: string[] }] }).containers;
    expect(command.join()).not.toContain('`id`');
    expect(command.slice(3).join(' ')).toMatch(/^[\w .:[\]-]+$/);
  });
});

describe('the choice of nodes', () => {
  const nodes = nodesIn(40, 40, 40);

  it('keeps to those that are named', () => {
    const { checks } = simulate(nodes, () => undefined, { nodes: ['n3', 'n77', 'n3'] });
    const ends = checks.flatMap(({ from, to }) => [from, to]).filter((end) => !end.includes(' '));
    expect(new Set(ends)).toEqual(new Set(['n3', 'n77']));
  });

  it('names one that does not exist', () => {
    expect(() => layOut(nodes, { nodes: ['N77'] })).toThrow(
      expect.objectContaining({ code: 'unknown-node', hint: 'Did you mean n77?' }),
    );
  });

  it('tries each chosen node against each group, both ways, with a few of each', () => {
    const groups = [names(nodes.slice(0, 60)), names(nodes.slice(60))];
    const chosen = ['n5', 'n6', 'n7', 'n70', 'n100'];
    const report = simulate(nodes, () => undefined, { nodes: chosen, against: groups });
    expect(report.nodes).toHaveLength(chosen.length + 6);
    const paths = report.checks.filter(({ kind }) => kind === 'pod-to-pod');
    for (const node of chosen) {
      for (const group of groups.map((own) => own.filter((name) => !chosen.includes(name)))) {
        expect(paths.some(({ from, to }) => from === node && group.includes(to))).toBe(true);
        expect(paths.some(({ from, to }) => to === node && group.includes(from))).toBe(true);
      }
    }
  });
});
