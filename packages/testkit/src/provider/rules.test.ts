import { expect, it } from 'vitest';
import { toyCloud, type Fault } from '../testing/cloud.js';
import { describeCloudProvider, providerChecks } from './rules.js';
import type { TestCloud } from './types.js';

describeCloudProvider('a sound toy', async () => toyCloud());

async function failures(start: () => TestCloud): Promise<string[]> {
  const failed: string[] = [];
  for (const [name, check] of Object.entries(providerChecks)) {
    await check(start()).catch((error: Error) => {
      expect(error.name === 'AssertionError' || /instead of rejecting/.test(error.message)).toBe(
        true,
      );
      failed.push(name);
    });
  }
  return failed;
}

const CAUGHT_BY: Record<Fault, string[]> = {
  'check fails': ['a check finds'],
  'leaks the password': ['no secret'],
  'skips repeated nodes': ['one result'],
  'invalid label': ['valid labels'],
  'unstable addresses': ['the same each time'],
  'prefers the name': ['outranks', 'a deleted server'],
  'matches a prefix': ['matches exactly'],
  'unmatched name is gone': ['one result', 'matches exactly'],
  'never stopped': ['a stopped server'],
  'never gone': ['a deleted server'],
  'foreign node is gone': ['another cloud'],
  'outage is gone': ['no proof'],
  'ignores the signal': ['aborted lookup', 'aborted sync', 'aborted ensure', 'aborted run'],
  'no results': ['its route and a result'],
  'always writes': ['a second sync', 'a second ensure'],
  'never removes': ['goes with its node'],
  'removes what overlaps': ['wholly inside'],
  'drops a node without addresses': ['no known address'],
  'writes in a dry run': ['a dry run reports', 'a dry run makes'],
  'outage blames nodes': ['blames no node'],
  'keeps old members': ['follows its ports'],
  'trusts only its annotation': ['found again'],
  'leaves its annotation': ['takes back'],
  'owns by name': ['a namesake'],
  'outage is removal': ['finished removal'],
  'preflight writes': ['modest needs'],
  'gives no fix': ['with a fix'],
  'overlooks a node': ['no server is unchecked'],
  'outage passes': ['nothing passes'],
  'lists one cluster': ['lists each cluster'],
  'reports no write': ['reports its writes, and can be repeated'],
  'does not look again': ['is back by the time'],
  'takes the word that a cluster is gone': ['while a member is a server'],
  'outage is an empty cloud': ['an empty cloud'],
};

it.each(Object.entries(CAUGHT_BY))('fails a provider for: %s', async (fault, tests) => {
  const expected = tests.map((part) => expect.stringContaining(part));
  expect(await failures(() => toyCloud(fault as Fault))).toEqual(expected);
});

it('has no check that no fault fails', () => {
  const parts = Object.values(CAUGHT_BY).flat();
  const idle = Object.keys(providerChecks).filter((name) => !parts.some((p) => name.includes(p)));
  expect(idle).toEqual([]);
});

it('skips a capability that the provider lacks, but not one that the test cloud lacks', async () => {
  const check = providerChecks['routes: each node gets its route and a result']!;
  const cloud = toyCloud();
  const connect: TestCloud['connect'] = async (settings) => ({
    ...(await cloud.connect(settings)),
    routes: undefined,
  });
  expect(await check({ ...cloud, connect })).toBe(false);
  await expect(check({ ...toyCloud(), routes: undefined })).rejects.toThrow('needs "routes"');
});
