import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { folderWith, HEAD, load, quote, WHOLE, type Outcome } from './testing/load.js';

// `load` rethrows any error but ours, so each of these also shows that no other is thrown.

const RUNS = { seed: 6, numRuns: 500 };
const MARK = 'zq7xk';
const noise = fc.string({
  unit: fc.constantFrom(...'"\\#;=[]{}:*&!|>\'- \t\r\n\u00a0\ufeffnté'),
  maxLength: 5,
});
const password = fc.tuple(noise, noise, noise).map((parts) => parts.join(MARK));

function expectNoLeak({ config, diagnostics, error }: Outcome): void {
  const shown = [config, diagnostics, error];
  expect(JSON.stringify(shown) + inspect(shown, { depth: null })).not.toContain(MARK);
}

it('reads back any quoted text, bar the CR and NUL that the format cannot hold', async () => {
  const text = fc
    .oneof(password, fc.string({ unit: 'binary' }))
    .map((one) => one.replace(/[\r\0]/g, ''));
  await fc.assert(
    fc.asyncProperty(text.filter(Boolean), async (one) => {
      expect((await load(`${HEAD}password=${quote(one)}\n`)).login?.password).toBe(one);
    }),
    RUNS,
  );
});

it('shows no part of a password, however it and its key are mistyped', async () => {
  const key = fc.constantFrom(
    'password=',
    'token = ',
    'pasword=',
    'password:',
    'password ',
    '',
    '[',
  );
  await fc.assert(
    fc.asyncProperty(noise, key, password, async (before, name, value) => {
      expectNoLeak(await load(`${WHOLE}${before}\n${name}${value}\n`));
    }),
    RUNS,
  );
});

it('shows no part of a password in clouds.yaml', async () => {
  const folder = folderWith({});
  const head = 'clouds:\n  a:\n    auth:\n      auth_url: https://a.example\n      user_id: u\n';
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(': ', ':', ' '), password, async (colon, value) => {
      writeFileSync(join(folder, 'clouds.yaml'), `${head}      password${colon}${value}\n`);
      expectNoLeak(await load('[Global]\nuse-clouds', {}, [folder]));
    }),
    RUNS,
  );
});

it('gives a result or a reason for any damage to a file', async () => {
  const file = Buffer.from(
    `${WHOLE}[LoadBalancerClass "a"]\n[LoadBalancer]\nmonitor-delay=1m3s\nenabled`,
  );
  const junk = fc.oneof(
    noise.map((text) => Buffer.from(text)),
    fc.uint8Array({ maxLength: 4 }),
  );
  await fc.assert(
    fc.asyncProperty(fc.nat(file.length), fc.nat(9), junk, async (at, cut, bytes) => {
      const { config, told } = await load(
        Buffer.concat([file.subarray(0, at), bytes, file.subarray(at + cut)]),
      );
      expect(told.some((one) => one.startsWith('error'))).toBe(config === undefined);
    }),
    RUNS,
  );
});

// At this length, work that grows with the square of it would outlast the test's time limit.
it.each([' ', '/', '1', '\\\n', '{{', "'", '"', 'a', 'token ', '.'])(
  'copes with a megabyte of %j',
  async (unit) => {
    const run = unit.repeat(1_000_000 / unit.length);
    const starts = [
      '',
      '[',
      '[a "',
      'region=a',
      'auth-url=http://a/',
      '[Metadata]\nrequest-timeout=1',
    ];
    for (const start of starts) {
      const { told } = await load(`${WHOLE}${start}${run}!`, { OS_AUTH_URL: 'http://b' });
      expect(told.length).toBeGreaterThan(0);
    }
  },
);
