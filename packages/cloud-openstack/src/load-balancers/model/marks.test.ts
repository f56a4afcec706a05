import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import * as marks from './marks.js';
import { ownershipOf } from '../ownership/ownership.js';

const stored = JSON.parse(readFileSync(new URL('fixtures/format-1.json', import.meta.url), 'utf8'));
const { service, loadBalancer } = stored;

it('writes format 1', () => {
  expect({
    service,
    loadBalancer: {
      id: loadBalancer.id,
      name: marks.externalName(service),
      description: marks.descriptionOf(service),
      tags: [marks.externalName(service), marks.serviceMark(service)],
    },
    nameWithoutTags: marks.inTreeName(service),
    floatingIpDescription: marks.addressMark(service),
    vipPort: { name: marks.vipPortName(service), description: marks.serviceMark(service) },
    securityGroup: { name: marks.groupName(service), description: marks.serviceMark(service) },
    annotations: { [marks.RECORD_ANNOTATION]: marks.formatRecord('owner', loadBalancer.id) },
  }).toEqual(stored);
});

it('reads format 1', () => {
  expect(ownershipOf(loadBalancer, service)).toMatchObject({
    role: 'owner',
    marked: true,
    others: 0,
  });
  expect(ownershipOf(loadBalancer, { ...service, name: 'other' })).toMatchObject({
    role: 'guest',
    others: 1,
    neighbours: [service],
  });
  expect(
    ownershipOf(loadBalancer, { ...service, cluster: { ...service.cluster, uid: 'another' } }).role,
  ).toBe('foreign');
  expect(marks.parseRecord(stored.annotations[marks.RECORD_ANNOTATION])).toEqual({
    role: 'owner',
    id: loadBalancer.id,
  });
});

it('writes and reads what guests add to format 1', () => {
  const url = new URL('fixtures/sharing-format-1.json', import.meta.url);
  const { tags, record } = JSON.parse(readFileSync(url, 'utf8'));
  expect(marks.HOLDS.map((hold) => marks.holdMark(service, hold))).toEqual(tags);
  expect(marks.formatRecord('guest', loadBalancer.id, true)).toBe(record);
  expect(marks.parseRecord(record)).toEqual({
    role: 'guest',
    id: loadBalancer.id,
    byAddress: true,
  });
});

it('stops at a newer format', () => {
  expect(() => ownershipOf({ ...loadBalancer, tags: ['netloom.dev/v2:x'] }, service)).toThrow(
    /format 2/,
  );
  expect(() => marks.parseRecord('v2:x')).toThrow(/format 2/);
});

it('keeps the longest names within 255 bytes, and the marks whole', () => {
  const long = {
    ...service,
    cluster: { ...service.cluster, name: 'é'.repeat(200) },
    namespace: 'n'.repeat(63),
    name: 's'.repeat(63),
  };
  for (const write of [
    marks.externalName,
    marks.descriptionOf,
    marks.serviceMark,
    marks.addressMark,
    marks.groupName,
    marks.vipPortName,
  ]) {
    expect(Buffer.byteLength(write(long))).toBeLessThanOrEqual(255);
  }
  expect(marks.addressMark(long)).toMatch(/ n{63}\/s{63} .*\[netloom\.dev\/v1:0c5e.*01\]$/);
});
