import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, it, onTestFinished, vi } from 'vitest';
import { acquireLease, type Kube } from '../index.js';
import { at, clientFor, failureOf } from '../testing/fixtures.js';
import { useControlPlane } from '../testing/plane.js';
import { faultProxy, type Exchange } from '../testing/servers.js';
import type { ConnectOptions } from '../types.js';
import type { LeaseOptions } from './acquire.js';
import { LEASES, specOf } from './record.js';

const real = useControlPlane();

async function take(
  name: string,
  holder: string,
  options: Partial<LeaseOptions> = {},
  kube: Kube = real.kube,
) {
  const lease = await acquireLease(kube, {
    namespace: 'default',
    name,
    holder,
    timeoutMs: 0,
    ...options,
  });
  onTestFinished(() => lease.release());
  return lease;
}
const stored = async (name: string) => specOf(await real.kube.get(at(name, LEASES)));
const through = async (decide: (exchange: Exchange) => void, options?: ConnectOptions) =>
  clientFor(
    { server: (await faultProxy(real.plane, decide)).url },
    { token: real.plane.token },
    options,
  );
const abandon = (name: string, renewedAgoMs: number, leaseDurationSeconds = 30) =>
  real.kube.create(at(name, LEASES), {
    apiVersion: LEASES.apiVersion,
    kind: LEASES.kind,
    metadata: { name },
    spec: {
      holderIdentity: 'dead',
      leaseDurationSeconds,
      renewTime: new Date(Date.now() - renewedAgoMs).toISOString().replace('Z', '000Z'),
    },
  });

it('names the holder, waits for it, and takes over on release', async () => {
  const first = await take('turns', 'first');
  expect(await failureOf(take('turns', 'second', { timeoutMs: 100 }))).toMatchObject({
    code: 'lease-held',
    message: 'The lease default/turns is held by first',
  });

  const waitedFor: string[] = [];
  const onWait = (holder: string) => void (waitedFor.push(holder), delay(700).then(first.release));
  const second = await take('turns', 'second', { timeoutMs: 20_000, onWait });
  expect(waitedFor).toEqual(['first']);
  expect(await stored('turns')).toMatchObject({ holderIdentity: 'second', leaseTransitions: 1 });

  await second.release();
  expect((await stored('turns')).holderIdentity).toBeUndefined();
  expect(second.signal.aborted).toBe(false);
});

it('has one holder at a time', async () => {
  const events: string[] = [];
  const runs = ['a', 'b', 'c', 'd'].map(async (holder) => {
    const lease = await take('race', holder, { timeoutMs: 30_000 });
    events.push('in');
    await delay(50);
    events.push('out');
    await lease.release();
  });
  await Promise.all(runs);
  expect(events).toEqual(runs.flatMap(() => ['in', 'out']));
});

it('outlives its duration while the request queue is full', async () => {
  const kube = await through(({ request, pass }) => request.url!.includes('/leases') && pass(), {
    concurrency: 1,
  });
  const lease = await take('busy', 'worker', { durationSeconds: 3 }, kube);
  const work = new AbortController();
  const stuck = [1, 2].map(() => failureOf(kube.get(at('stuck'), work)));
  expect(await failureOf(take('busy', 'rival', { timeoutMs: 4000 }))).toMatchObject({
    code: 'lease-held',
  });
  expect(lease.signal.aborted).toBe(false);
  work.abort();
  await Promise.all(stuck);
});

it.each([-3_600_000, 3_600_000])(
  "goes by the server's clock when ours is %i ms off",
  async (skew) => {
    await abandon(`old${skew}`, 32_000);
    await abandon(`fresh${skew}`, 0);
    const now = Date.now();
    vi.useFakeTimers({ toFake: ['Date'], now: now + skew });
    onTestFinished(() => void vi.useRealTimers());
    const kube = await clientFor(
      { server: real.plane.server, 'insecure-skip-tls-verify': true },
      { token: real.plane.token },
    );

    expect(await failureOf(take(`fresh${skew}`, 'us', {}, kube))).toMatchObject({
      code: 'lease-held',
    });
    await take(`old${skew}`, 'us', {}, kube);
    expect(Math.abs(Date.parse((await stored(`old${skew}`)).renewTime!) - now)).toBeLessThan(
      10_000,
    );
  },
);

it('frees a lease whose last renewal lies in the future', async () => {
  await abandon('future', -3_600_000, 1);
  await take('future', 'us', { timeoutMs: 10_000 });
  expect(await stored('future')).toMatchObject({ holderIdentity: 'us' });
});

it('recognises its own writes when their replies are lost', async () => {
  const toLose = ['POST'];
  const kube = await through(({ request, pass, loseReply }) => {
    if (request.method !== toLose[0]) return pass();
    toLose.shift();
    loseReply();
  });
  const lease = await take('lossy', 'us', { durationSeconds: 3 }, kube);
  expect(toLose).toEqual([]);

  // A renewal, and then the release.
  toLose.push('PUT');
  await delay(2500);
  expect(toLose).toEqual([]);
  toLose.push('PUT');
  await lease.release();
  expect(lease.signal.aborted).toBe(false);
  expect((await stored('lossy')).holderIdentity).toBeUndefined();
});

it.each([
  [
    'taken',
    'other took it',
    'other',
    () => real.kube.patch(at('taken', LEASES), { spec: { holderIdentity: 'other' } }),
  ],
  ['deleted', 'it was deleted', undefined, () => real.kube.delete(at('deleted', LEASES))],
])('aborts when it is %s, and then leaves it alone', async (name, why, holder, interfere) => {
  const lease = await take(name, 'us', { durationSeconds: 3 });
  await Promise.all([once(lease.signal, 'abort'), interfere()]);
  expect(lease.signal.reason).toMatchObject({
    code: 'lease-lost',
    message: `Lost the lease default/${name}: ${why}`,
  });
  await lease.release();
  expect((await stored(name)).holderIdentity).toBe(holder);
});

it('gives up before a rival can begin, when the server stops replying', async () => {
  let cut = false;
  const kube = await through(({ pass }) => cut || pass());
  const lease = await take('cut', 'us', { durationSeconds: 4 }, kube);
  cut = true;
  const released = once(lease.signal, 'abort').then(lease.release);
  await take('cut', 'rival', { timeoutMs: 20_000 });
  expect(lease.signal.reason).toMatchObject({
    code: 'lease-lost',
    message: expect.stringContaining('not renewed in time'),
  });
  await expect(released).resolves.toBeUndefined();
});

it('stops waiting on abort', async () => {
  await abandon('waited', 0);
  const stop = new AbortController();
  const options = { timeoutMs: 60_000, signal: stop.signal, onWait: () => stop.abort('enough') };
  await expect(take('waited', 'us', options)).rejects.toBe('enough');
});

it('is not left held by an abort that comes just as it is taken', async () => {
  const stop = new AbortController();
  const kube = await through(({ request, response, pass, loseReply }) => {
    if (request.method !== 'POST') return pass();
    response.on('close', () => stop.abort('enough'));
    loseReply();
  });
  await expect(take('dropped', 'us', { signal: stop.signal }, kube)).rejects.toBe('enough');
  expect(await stored('dropped')).toMatchObject({ leaseDurationSeconds: 30 });
  expect((await stored('dropped')).holderIdentity).toBeUndefined();
});

it('fails at once in a namespace that does not exist', async () => {
  expect(
    await failureOf(take('a', 'us', { namespace: 'absent', timeoutMs: 60_000 })),
  ).toMatchObject({ status: 404 });
});
