import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { startControlPlane, type ControlPlane } from '@netloom/control-plane';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { ROOT, scratchFolder } from '../testing/cli.js';
import { missingFrom } from './testing/excerpts.js';
import { brokenLinks, findPages, readPage } from './testing/pages.js';
import { bundle, runProgram } from './testing/run.js';
import { FILE_MARK } from './testing/steps.js';
import { typeErrors } from './testing/typecheck.js';

// CONTRIBUTING.md, under "Code in the docs", explains the marks.

const scratch = scratchFolder();
const pages = findPages(ROOT);
const blocks = pages.flatMap((page) => readPage(ROOT, page).blocks);
const scripts = blocks.filter(({ language }) => language === 'ts' || language === 'js');
const programs = scripts.filter(({ mark }) => mark === '');
const excerpts = blocks.filter(({ mark }) => mark.startsWith('from='));
const typed = scripts.filter(
  ({ language, mark }) => mark === 'typecheck' || (language === 'ts' && mark === ''),
);
const named = <T extends { place: string }>(items: T[]) =>
  items.map((item) => [item.place, item] as const);

let plane: ControlPlane;
beforeAll(async () => {
  plane = await startControlPlane();
});
afterAll(() => plane?.stop());

async function run(block: { language: string; code: string }) {
  const [program] = await bundle([block], scratch.path);
  return runProgram(program!, plane.kubeconfig);
}

describe('the docs', { timeout: 180_000 }, () => {
  it.each(pages)('%s has no broken link', (page) => {
    expect(brokenLinks(ROOT, page)).toEqual([]);
  });

  it('use only the marks that exist', () => {
    // guides.slow.test.ts saves these, and runs commands on them.
    const files = blocks.filter(
      ({ place, mark }) => mark.startsWith(FILE_MARK) && /^(README|docs\/guides)/.test(place),
    );
    const checked = new Set([...programs, ...typed, ...excerpts, ...files]);
    const unknown = blocks.filter((block) => block.mark !== '' && !checked.has(block));
    expect(unknown.map(({ place, mark }) => `${place}: ${mark}`)).toEqual([]);
  });

  it.each(named(excerpts))('%s matches its file', (_, { mark, code }) => {
    const file = readFileSync(join(ROOT, mark.slice('from='.length)), 'utf8');
    expect(missingFrom(file, code)).toBeUndefined();
  });

  it('have no type errors', () => {
    const example = readFileSync(join(ROOT, 'examples/cdk8s/main.ts'), 'utf8');
    const sources = [...typed, { place: 'examples/cdk8s', language: 'ts', code: example }];
    const wrong = "import { toYaml } from '@netloom/core';\ntoYaml(1);";
    const [control, ...errors] = typeErrors([{ language: 'ts', code: wrong }, ...sources]);
    expect(control).toEqual([expect.stringMatching(/^line 2: .*'number'/)]);
    expect(errors.flatMap((list, at) => list.map((e) => `${sources[at]!.place}, ${e}`))).toEqual(
      [],
    );
  });

  describe('as programs', () => {
    let bundled: string[];
    beforeAll(async () => {
      bundled = await bundle(programs, scratch.path);
    });

    it.each(named(programs))('%s runs', async (_, block) => {
      const program = bundled[programs.indexOf(block)]!;
      await expect(runProgram(program, plane.kubeconfig)).resolves.toBeTypeOf('string');
    });
  });
});

describe('the check itself', () => {
  it('finds pages and code in every place that it should', () => {
    expect(pages).toEqual(expect.arrayContaining(['README.md', 'docs/embedding.md']));
    expect(programs.map(({ place }) => place.split(':')[0])).toEqual(
      expect.arrayContaining(['README.md', 'docs/embedding.md', 'packages/core/README.md']),
    );
  });

  it('finds blocks in lists and under other names', () => {
    scratch.write('code.md', '```typescript\na\n```\n\n- item\n\n  ~~~mjs from=x\n  b\n  ~~~\n');
    expect(readPage(scratch.path, 'code.md').blocks).toEqual([
      { place: 'code.md:1', language: 'ts', mark: '', code: 'a' },
      { place: 'code.md:7', language: 'js', mark: 'from=x', code: 'b' },
    ]);
  });

  it('tells broken links from sound ones', () => {
    const sound = ['#own', '../b.md#the-x-flag', '../b.md#twice-1', '/b.md', 'https://example.com'];
    const broken = ['#other', 'b.md', '../b.md#twice-2', '../b.md#comment', '../..'];
    scratch.write('b.md', '# The `x` flag\n# Twice\n# Twice\n```sh\n# comment\n```\n');
    const cells = [...sound, ...broken].map((link) => `| [a](${link}) |\n`);
    scratch.write('in/a.md', `# Own\n\n| Link |\n| - |\n${cells.join('')}`);
    expect(brokenLinks(scratch.path, 'in/a.md')).toEqual(broken);
  });

  it.each([
    ['b:\n  c', undefined],
    ['a:\n  # ...\n  d', undefined],
    ['b:\nc', 'b:\nc'],
    ['a:\n  d', 'a:\n  d'],
    ['d\n// ...\na:', 'a:'],
  ])('finds in the excerpt %j that %j is missing', (excerpt, missing) => {
    expect(missingFrom('a:\n  b:\n    c\n  d\n', excerpt)).toBe(missing);
  });

  it('fails a block that throws, or imports what is not exported', async () => {
    await expect(run({ language: 'js', code: "throw new Error('oops')" })).rejects.toThrow('oops');
    const code = "import { gone } from '@netloom/core'; gone();";
    await expect(run({ language: 'js', code })).rejects.toThrow('No matching export');
  });

  it('keeps planNode inside the folder of the block', async () => {
    const code =
      "import { planNode } from '@netloom/host'; planNode({}, {}, { root: '../beside' });";
    await expect(run({ language: 'js', code })).rejects.toThrow('must give planNode a root');
  });

  // Only Linux has a second loopback address to stand in for another host.
  it.runIf(process.platform === 'linux')('keeps a block from other hosts', async () => {
    const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.2');
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    const address = `127.0.0.2:${(server.address() as AddressInfo).port}`;
    for (const code of [
      `await fetch('http://${address}')`,
      `(await import('node:https')).get('https://${address}')`,
    ]) {
      await expect(run({ language: 'js', code })).rejects.toThrow('may not connect to 127.0.0.2');
    }
  });
});
