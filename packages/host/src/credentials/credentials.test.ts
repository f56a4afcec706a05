import { createPrivateKey, X509Certificate } from 'node:crypto';
import { chmodSync } from 'node:fs';
import type { NodeTask } from '@netloom/core';
import { curve, inDays, RSA, testAuthority } from '@netloom/test-support';
import { expect, test } from 'vitest';
import { summary, testMachine, warned } from '../testing/machine.js';

const subject = { commonName: '#0c01, O=system:masters', organizations: ['b+c', 'é'] };
const pair = {
  kind: 'certificate',
  subject,
  certificatePath: '/pki/client.pem',
  keyPath: '/pki/key.pem',
  caPath: '/pki/ca.pem',
} as const;
const kubeconfig = { kind: 'kubeconfig', path: '/kc', subject, server: 'https://a.test' } as const;
const tasks: NodeTask[] = [pair, kubeconfig];
const ca = await testAuthority();

async function issued(authority = ca) {
  const clock = { now: new Date() };
  const box = testMachine('offline', {}, { now: () => clock.now });
  const plan = await box.apply(tasks, { ca: authority });
  return { box, clock, plan };
}

test.each([RSA, curve('P-256'), curve('P-384')])('a CA of $name signs', async (algorithm) => {
  const own = await testAuthority({ algorithm });
  // One file with both halves must not put the CA's key on the node.
  const { box, plan } = await issued({ ...own, certificate: own.key + own.certificate });
  const client = new X509Certificate(box.read(pair.certificatePath));
  expect(client.verify(new X509Certificate(own.certificate).publicKey)).toBe(true);
  expect(client.checkPrivateKey(createPrivateKey(box.read(pair.keyPath)))).toBe(true);
  expect({ ...client.toLegacyObject().subject }).toEqual({
    CN: subject.commonName,
    O: subject.organizations,
  });
  expect([client.ca, client.keyUsage]).toEqual([false, ['1.3.6.1.5.5.7.3.2']]);
  expect(box.read(pair.caPath)).toBe(own.certificate);
  expect([pair.keyPath, '/kc'].map(box.mode)).toEqual([0o600, 0o600]);
  expect(JSON.stringify(plan)).not.toMatch(/BEGIN|LS0tLS1/);
});

test('valid ones are kept, with the CA or without, and repairs print no key', async () => {
  const { box } = await issued();
  const key = box.read(pair.keyPath);
  expect((await box.plan(tasks, { ca })).changed).toBe(false);
  expect((await box.plan(tasks)).changed).toBe(false);
  for (const path of [pair.keyPath, '/kc']) chmodSync(box.at(path), 0o644);

  const plan = await box.apply([pair, { ...kubeconfig, server: 'https://b.test' }]);
  expect(JSON.stringify(plan)).not.toMatch(/BEGIN|LS0tLS1/);
  expect([box.read(pair.keyPath), box.mode(pair.keyPath)]).toEqual([key, 0o600]);
  expect(box.read('/kc')).toContain('https://b.test');
});

test('near their end they are renewed, or draw a warning without the CA', async () => {
  const { box, clock } = await issued();
  clock.now = inDays(330);
  expect((await box.plan(tasks, { ca })).changed).toBe(false);
  clock.now = inDays(366);
  await expect(box.plan(tasks)).rejects.toMatchObject({ code: 'ca-needed' });
  clock.now = inDays(340);
  expect(warned(await box.plan([pair]))).toEqual(['certificate-expiring']);
  expect(summary(await box.apply(tasks, { ca }))).toEqual(['update /pki/client.pem', 'update /kc']);
  expect(await box.plan(tasks)).toMatchObject({ changed: false, warnings: [] });
});

test('a CA that is about to expire does not cause a renewal on every run', async () => {
  const ending = await testAuthority({ days: 10 });
  const plan = await (await issued(ending)).box.plan([pair], { ca: ending });
  expect(plan.warnings).toMatchObject([{ hint: expect.stringContaining('The CA expires') }]);
  expect(summary(plan)).toEqual(['delete /kc']);
});

test('another CA, another subject or a wrong key calls for a new one', async () => {
  const { box } = await issued();
  const reason = async (task: NodeTask, authority = ca) =>
    (await box.plan([task], { ca: authority })).changes.find((c) => c.subject === pair.keyPath)
      ?.reason;
  expect(await reason(pair, await testAuthority())).toContain('not from this CA');
  expect(await reason({ ...pair, subject: { ...subject, organizations: [] } })).toContain(
    'subject',
  );
  box.put(pair.keyPath, (await testAuthority()).key);
  expect(await reason(pair)).toContain('its key is missing or wrong');
});

test.each([
  ['certificate cannot be read', async () => ({ ...ca, certificate: ca.key })],
  ['key cannot be read', async () => ({ ...ca, key: ca.certificate })],
  ['does not belong', async () => ({ ...ca, key: (await testAuthority()).key })],
  ['has expired', () => testAuthority({ days: -1 })],
  ['not allowed to sign', () => testAuthority({ isCa: false })],
])('a CA is refused: %s', async (message, make) => {
  await expect(testMachine().plan(tasks, { ca: await make() })).rejects.toThrow(message);
});
