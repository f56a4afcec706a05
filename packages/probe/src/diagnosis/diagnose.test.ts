import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { PlannedCheck } from '../model/plan.js';
import type { ProbeReport } from '../model/types.js';
import { choosePeers } from '../plan/peers.js';
import { clusters, cutting, nodesIn, simulate } from '../testing/world.js';

const seeded = { seed: 18, numRuns: 40 };
const anyCluster = clusters([1, 4], [1, 12]).filter(({ length }) => length >= 3);
const pick = <T>(items: readonly T[], seed: number): T => items[seed % items.length]!;
const shapes = ({ findings }: ProbeReport) => findings.map(({ kind, scope }) => `${kind} ${scope}`);
const messages = ({ findings }: ProbeReport) => findings.map(({ message }) => message);

describe('in any cluster', () => {
  it('a healthy network has no finding', () => {
    fc.assert(
      fc.property(anyCluster, (nodes) => {
        expect(simulate(nodes, () => undefined)).toMatchObject({
          ok: true,
          findings: [],
          suspects: [],
        });
      }),
      seeded,
    );
  });

  it('a node that is cut off is the one suspect', () => {
    fc.assert(
      fc.property(anyCluster, fc.nat(), (nodes, seed) => {
        const { name } = pick(nodes, seed);
        const report = simulate(
          nodes,
          cutting((node) => node === name),
        );
        expect([shapes(report), report.suspects]).toEqual([['pod-to-pod node'], [name]]);
      }),
      seeded,
    );
  });

  it('a bad pair is a pair, and blames no third node', () => {
    fc.assert(
      fc.property(anyCluster, fc.nat(), fc.nat(), (nodes, first, second) => {
        const from = pick(nodes, first).name;
        const to = pick(choosePeers(nodes).get(from)!, second).name;
        const report = simulate(
          nodes,
          cutting((a, b) => a === from && b === to),
        );
        expect([shapes(report), report.suspects]).toEqual([['pod-to-pod pair'], [from, to].sort()]);
      }),
      seeded,
    );
  });

  it('a zone that is cut off is a zone', () => {
    fc.assert(
      fc.property(clusters([3, 5], [2, 12]), fc.nat(), (nodes, seed) => {
        const inside = nodes
          .filter(({ zone }) => zone === pick(nodes, seed).zone)
          .map(({ name }) => name);
        const report = simulate(
          nodes,
          cutting((a, b) => inside.includes(a) && !inside.includes(b)),
        );
        expect([shapes(report), report.suspects]).toEqual([['pod-to-pod zone'], inside.sort()]);
      }),
      seeded,
    );
  });

  it('a total failure blames no node', () => {
    fc.assert(
      fc.property(anyCluster, (nodes) => {
        const report = simulate(
          nodes,
          cutting(() => true),
        );
        expect([shapes(report), report.suspects]).toEqual([['pod-to-pod everywhere'], []]);
      }),
      seeded,
    );
  });

  it('a policy is suspected only if pods on one node fail too', () => {
    const hint = (result: Parameters<typeof simulate>[1]) =>
      simulate(nodesIn(3), result).findings[0]?.hint;
    expect(hint(() => 'timeout')).toContain('cluster-wide policy');
    expect(hint(cutting(() => true))).not.toContain('policy');
  });

  it('no failure goes without a finding', () => {
    const word = fc.constantFrom(
      'timeout',
      'refused',
      'allowed',
      'seen 10.0.0.1',
      'timeout 1400 1500',
    );
    fc.assert(
      fc.property(
        anyCluster,
        fc.array(fc.nat(600), { minLength: 1, maxLength: 8 }),
        word,
        (nodes, unlucky, result) => {
          let step = 0;
          const report = simulate(nodes, () => unlucky.includes(step++) && result);
          const hasFailed = report.checks.some(({ status }) => status === 'failed');
          expect([report.ok, report.findings.length > 0]).toEqual([!hasFailed, hasFailed]);
        },
      ),
      { ...seeded, numRuns: 60 },
    );
  });
});

describe('the findings', () => {
  const three = nodesIn(3);
  const usesProxy = ({ kind }: PlannedCheck) => !/pod|large|policy/.test(kind);

  it("name the provider's ports, if no node reaches another", () => {
    const ports = [
      { protocol: 'tcp', port: 179, purpose: 'routes' },
      { protocol: 4, purpose: 'data' },
    ] as const;
    const report = simulate(
      three,
      cutting(() => true),
      { network: { traits: { ports } } },
    );
    expect(report.findings[0]?.hint).toContain('TCP 179 for routes and IP protocol 4 for data');
    const later = report.checks.filter(
      ({ kind, from, to }) => /large|policy/.test(kind) && from !== to,
    );
    expect(new Set(later.map(({ status }) => status))).toEqual(new Set(['skipped']));
  });

  it('give the value of an MTU option that counts the tunnel in', () => {
    const traits = { mtuOption: 'link.mtu', mtuOptionIncludesTunnel: true, tunnelOverhead: 50 };
    const isLarge = ({ kind, from, to }: PlannedCheck) => kind === 'large-packets' && from !== to;
    const report = simulate(three, (check) => isLarge(check) && 'timeout 1400 1450', {
      network: { traits },
    });
    expect(report.findings).toMatchObject([
      { hint: expect.stringContaining('link.mtu to 1450 or less') },
    ]);
  });

  it('tell two bad nodes from each other, among a thousand', () => {
    const report = simulate(
      nodesIn(400, 300, 300),
      cutting((node) => node === 'n0' || node === 'n555'),
    );
    expect(report.suspects).toEqual(['n0', 'n555']);
    expect(shapes(report)).toEqual(['pod-to-pod node', 'pod-to-pod node']);
  });

  it('tell a link between two zones from a zone', () => {
    const nodes = nodesIn(5, 5, 5);
    const zone = (name: string) => nodes.find((node) => node.name === name)?.zone;
    const report = simulate(
      nodes,
      cutting((a, b) => zone(a) === 'z0' && zone(b) === 'z2'),
    );
    expect(messages(report)).toEqual(['Pod traffic fails between the zones z0 and z2: no answer.']);
  });

  it('tell a node that only refuses to receive', () => {
    const report = simulate(
      three,
      ({ kind, from, to }) => kind === 'pod-to-pod' && from !== to && to === 'n1' && 'refused',
    );
    expect(messages(report)).toEqual(['Pod traffic fails to n1: connection refused.']);
  });

  it('put all that a missing Service proxy breaks down to it', () => {
    const report = simulate(three, (check) => usesProxy(check) && 'timeout');
    expect(messages(report)).toEqual(['Services (ClusterIP) fail everywhere: no answer.']);
  });

  it('do not hide dead DNS behind a fault that it does not rest on', () => {
    const report = simulate(three, ({ kind }) => ['node-port', 'dns'].includes(kind) && 'timeout');
    expect(shapes(report)).toEqual(['node-port everywhere', 'dns everywhere']);
  });

  it('do not blame the clients for a DNS server on a bad node', () => {
    const cut = cutting((node) => node === 'n2');
    const report = simulate(
      three,
      (check) => cut(check) || (check.kind === 'dns' && check.from !== 'n2' && 'timeout'),
    );
    expect(report.suspects).toEqual(['n2']);
    expect(report.findings[1]).toMatchObject({
      kind: 'dns',
      hint: 'This may follow from the fault above.',
    });
  });
});
