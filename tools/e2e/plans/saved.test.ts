import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { writeChannel } from '../testing/cli.js';
import { configMap, named, useNetloom, WEAVE_NET } from '../testing/cluster.js';

const { cluster, scratch, netloom, succeed, json, router, weaveFile } = useNetloom();

let plans = 0;
async function save(file: string, ...flags: string[]) {
  const path = join(scratch.path, `plan-${++plans}.json`);
  const writes = await cluster.writesOf(() => succeed('plan', '-f', file, '--out', path, ...flags));
  expect(writes).toEqual([]);
  return path;
}

async function refusal(...argv: string[]) {
  let error = { code: '', message: '' };
  const writes = await cluster.writesOf(async () => ({ error } = await json(...argv)));
  expect(writes).toEqual([]);
  return `${error.code}: ${error.message}`;
}

it('applies the saved plan once, and only with the flags that it had', async () => {
  await succeed('apply', '-f', weaveFile(), '--yes');
  const file = weaveFile(['connLimit: 7']);
  const apply = ['apply', '-f', file, '--plan', await save(file, '--prune'), '--yes'];
  expect(await refusal(...apply, '--allow-disruption')).toBe(
    `saved-plan-stale: The saved plan is out of date, and nothing was written.
Flags: the plan had --prune, and this run does not.
Flags: this run has --allow-disruption, and the plan did not.`,
  );
  await succeed(...apply, '--prune');
  expect(await router('env', 'CONN_LIMIT', 'value')).toBe('7');
  expect(await refusal(...apply, '--prune')).toContain('networking.weave has been applied since');
});

it('does not plan again when another apply writes while it asks', async () => {
  const file = weaveFile(['connLimit: 7']);
  let questions = 0;
  const outcome = await netloom(['apply', '-f', file, '--plan', await save(file)], {
    terminal: true,
    async answer() {
      if (++questions === 1) await succeed('apply', '-f', weaveFile(['connLimit: 9']), '--yes');
      return 'yes';
    },
  });
  expect(outcome).toMatchObject({ code: 1, stderr: expect.stringContaining('is out of date') });
  expect(questions).toBe(1);
  expect(await router('env', 'CONN_LIMIT', 'value')).toBe('9');
});

it('names a Secret that the pods read, once it has changed', async () => {
  const password = {
    ...named('v1', 'Secret', 'pass'),
    stringData: { 'network-password': 'hunter2' },
  };
  await cluster.create(password);
  const file = weaveFile(['passwordSecret: pass']);
  const path = await save(file);
  await cluster.edit(password, { stringData: { 'network-password': 'swordfish' } });
  expect(await refusal('apply', '-f', file, '--plan', path, '--yes')).toContain(
    'Cluster: Secret kube-system/pass, which pods read, has changed.',
  );
});

it('saves no blocked plan, and over no file but a plan', async () => {
  const file = weaveFile();
  const before = readFileSync(file, 'utf8');
  expect(await refusal('plan', '-f', file, '--out', file)).toContain('is not a saved plan');
  expect(readFileSync(file, 'utf8')).toBe(before);
  expect(await refusal('plan', '-f', file, '--out', join(file, 'x'))).toMatch(/^saved-plan-unw/);
  await succeed('plan', '-f', file, '--out', await save(file));

  const version = (number: string) =>
    writeChannel(scratch, 'app', number, [configMap('a', number)]);
  await succeed('apply', '-f', version('2.0.0'), '--yes');
  const path = join(scratch.path, 'blocked.json');
  expect(await refusal('plan', '-f', version('1.0.0'), '--out', path)).toMatch(/^plan-blocked/);
  expect(existsSync(path)).toBe(false);
});

it('refuses what a saved plan does not cover, and reads one as PowerShell saves it', async () => {
  const file = weaveFile();
  const path = await save(file);
  for (const argv of [
    ['apply', 'channel', file, '--plan', path, '--yes'],
    ['apply', '-f', file, '--plan', path, '--setup-nodes', '--yes'],
    ['plan', '-f', file, '--out', path, '--setup-nodes'],
    ['plan', '-f', file, '--out', '-'],
  ])
    expect(await refusal(...argv)).toMatch(/^usage/);
  expect(await refusal('apply', '-f', file, '--plan', `${path}.gone`)).toContain('Cannot read');

  writeFileSync(path, `\ufeff${readFileSync(path, 'utf8').replaceAll('\n', '\r\n')}`, 'utf16le');
  await succeed('apply', '-f', file, '--plan', path, '--yes');
  expect(await cluster.get(WEAVE_NET)).toBeDefined();
});
