import { describe, expect, it } from 'vitest';
import type { PlannedCheck } from '../model/plan.js';
import type { NetworkFacts } from '../model/types.js';
import { layOut } from '../plan/layout.js';
import { nodesIn } from '../testing/world.js';
import { judge, readOutput } from './judge.js';
import { checkRanges } from './ranges.js';
import { buildReport } from './report.js';

describe("a client's output", () => {
  const steps = [
    { words: ['upload'], label: 'sending', server: 'server-1' },
    { words: ['download'], label: 'receiving', server: 'server-1' },
  ];
  const check: PlannedCheck = {
    kind: 'large-packets',
    family: 4,
    from: 'a',
    to: 'b',
    role: 'pod',
    steps,
  };
  const read = (output: string, ...lost: string[]) =>
    judge([check], readOutput(steps, output), new Set(lost))[0];

  it.each([
    ['1 ok\n0 ok\n', { status: 'ok' }],
    [
      '0 timeout 1400 1500\n1 ok\n',
      { status: 'failed', reason: 'no answer (sending)', sizes: { passed: 1400, mtu: 1500 } },
    ],
    [
      '0 ok\n1 refused \n',
      { status: 'failed', reason: 'connection refused (receiving)', sizes: undefined },
    ],
    ['0 ok\n1 okay\n', { status: 'failed' }],
    ['0 ok\n', { status: 'skipped', reason: 'the probe pod on a did not report' }],
    ['sh: ok\n7 ok\n', { status: 'skipped' }],
  ])('%j', (output, expected) => expect(read(output)).toMatchObject(expected));

  it('proves nothing against the network if the server stopped', () => {
    expect(read('0 timeout\n1 timeout\n', 'server-1')?.status).toBe('skipped');
  });
});

describe('the pod range', () => {
  const nodes = nodesIn(1).map((node) => ({ ...node, podCIDRs: ['10.1.0.0/24'] }));
  const pods = [
    { name: 'app/new', node: 'n0', addresses: { 4: '10.1.0.7', 6: 'fd00::7' } },
    { name: 'app/old', node: 'n0', addresses: { 4: '10.32.0.7' } },
  ];
  function check(own: string, network: NetworkFacts = {}) {
    const servers = new Map([
      ['n0', [{ name: 'server', addresses: { 4: own }, superseded: false }]],
    ]);
    const [{ status, reason } = { status: 'missing' }] = checkRanges(nodes, pods, servers, network);
    return [status, reason];
  }

  it('may be two at once', () => {
    expect(check('10.1.0.2', { podCIDRs: ['10.1.0.0/16'] })).toEqual([
      'failed',
      'outside 10.1.0.0/16: app/old (10.32.0.7)',
    ]);
    expect(check('10.1.0.2', { podCIDRs: ['10.1.0.0/16', '10.32.0.0/12'] })).toEqual([
      'ok',
      undefined,
    ]);
  });

  it("is the Node's own only if the provider is seen, or known, to use that", () => {
    expect(check('10.1.0.2')).toEqual(['failed', 'outside 10.1.0.0/24: app/old (10.32.0.7)']);
    expect(check('10.32.0.2')).toEqual(['skipped', 'the pod range is unknown']);
    expect(check('10.1.0.2', { traits: { usesNodeRanges: false } })[0]).toBe('skipped');
  });

  it('may be as many as there are nodes, at no cost for each pod', () => {
    const prefix = (index: number) => `10.${index >> 8}.${index & 255}`;
    const many = nodesIn(1000).map((node, at) => ({ ...node, podCIDRs: [`${prefix(at)}.0/24`] }));
    const running = many.map(({ name }, at) => ({
      name,
      node: name,
      addresses: { 4: `${prefix(at)}.7` },
    }));
    const podCIDRs = many.flatMap((node) => node.podCIDRs);
    const start = process.cpuUsage();
    const checks = checkRanges(many, running, new Map(), { podCIDRs });
    expect(process.cpuUsage(start).user).toBeLessThan(2e6);
    expect(new Set(checks.map(({ status }) => status))).toEqual(new Set(['ok']));
  });
});

it.each([
  ['https://me:hunter2@mirror.example/busybox', 'https://(hidden)@mirror.example/busybox'],
  [`busybox:1.37.0@sha256:${'0'.repeat(64)}`, `busybox:1.37.0@sha256:${'0'.repeat(64)}`],
])('names the image %s as %s', (image, shown) => {
  const problems = new Map([['n0', { reason: 'InvalidImageName', isImage: true }]]);
  const report = buildReport(layOut(nodesIn(1), {}), { image, problems, checks: [], network: {} });
  expect(report.findings[0]?.hint).toContain(`The image is ${shown}.`);
});
