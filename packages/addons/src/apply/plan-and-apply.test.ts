import { expect, it, onTestFinished, vi } from 'vitest';
import { planAndApply } from '../index.js';
import { useCluster } from '../testing/cluster.js';
import { channel, configMap } from '../testing/objects.js';

const cluster = useCluster();
const source = (value: string, version = '1.0.0') =>
  channel({ version, objects: [configMap('a', { value })] });
const planOf = (value: string) => () => cluster.plan(source(value));
const running = async () => (await cluster.get(configMap('a')))?.data.value;

it('plans and asks again when another apply writes first, however long the answer takes', async () => {
  const calls: string[] = [];
  const { plan, applied } = await planAndApply(cluster.kube, planOf('ours'), {
    timeoutMs: 60_000,
    onPlan: ({ addons }) => void calls.push(addons[0]!.action),
    onReplan: () => calls.push('again'),
    async approve() {
      if (calls.push('ask') !== 2) return true;
      await cluster.apply(source('theirs'));
      const now = performance.now.bind(performance);
      const later = vi.spyOn(performance, 'now').mockImplementation(() => now() + 61_000);
      onTestFinished(() => later.mockRestore());
      return true;
    },
  });
  expect(calls).toEqual(['install', 'ask', 'again', 'reconfigure', 'ask']);
  expect(plan.addons).toMatchObject([{ action: 'reconfigure' }]);
  expect(applied.addons).toMatchObject([{ action: 'reconfigure', revision: 2 }]);
  expect(await running()).toBe('ours');
});

it('gives up once the timeout has passed', async () => {
  let rival = 0;
  const onPlan = async () => void (await cluster.apply(source(`theirs ${rival++}`)));
  await expect(
    planAndApply(cluster.kube, planOf('ours'), { onPlan, timeoutMs: 1 }),
  ).rejects.toMatchObject({ code: 'plan-stale' });
  expect(await running()).toMatch(/^theirs/);
});

it('writes nothing after a no', async () => {
  const writes = await cluster.writesOf(() =>
    expect(
      planAndApply(cluster.kube, planOf('ours'), { approve: () => false }),
    ).rejects.toMatchObject({ code: 'declined' }),
  );
  expect(writes).toEqual([]);
});

it('shows a plan that is blocked or changes nothing, and does not ask', async () => {
  const newer = source('x', '2.0.0');
  await cluster.apply(newer);
  const options = { onPlan: vi.fn(), approve: vi.fn() };
  const { applied } = await planAndApply(cluster.kube, () => cluster.plan(newer), options);
  expect(applied).toEqual({ addons: [], rollouts: [] });
  await expect(planAndApply(cluster.kube, planOf('older'), options)).rejects.toMatchObject({
    code: 'plan-blocked',
  });
  expect(options.onPlan).toHaveBeenCalledTimes(2);
  expect(options.approve).not.toHaveBeenCalled();
});

it('hands its signal to the planner, and writes nothing once it is aborted', async () => {
  const stop = new AbortController();
  const makePlan = vi.fn(planOf('ours'));
  const onPlan = () => stop.abort(new Error('stopped'));
  await expect(
    planAndApply(cluster.kube, makePlan, { signal: stop.signal, onPlan }),
  ).rejects.toThrow('stopped');
  expect(makePlan).toHaveBeenCalledExactlyOnceWith(stop.signal);
  expect(await running()).toBeUndefined();
});
