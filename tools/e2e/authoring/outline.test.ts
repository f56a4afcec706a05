// Every CNI plugin has the same parts, so that one teaches the others. See docs/plugin-parts.md.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, ROOT, scratchFolder } from '../testing/cli.js';
import { VENDOR_MANIFEST } from './testing/generated.js';

const REQUIRED = ['options', 'samples'];
const PARTS = [
  ...REQUIRED,
  'validate',
  'traits',
  'node',
  'inspect',
  'guards',
  'import',
  'migration',
  'objects',
];
const IGNORED = /\.test\.ts$|^testing\/|^bumps\.json$/;

/** The text of each file under a plugin's `src`, by its path from there. */
type Sources = Record<string, string>;

function departures(sources: Sources): string[] {
  const paths = Object.keys(sources).filter((path) => !IGNORED.test(path) && path !== 'index.ts');
  const partOf = (path: string) => path.replace(/\/.*|\.ts$/, '');
  const strays = paths.filter((path) => !PARTS.includes(partOf(path)));
  const parts = PARTS.flatMap((part) => {
    const own = paths.filter((path) => partOf(path) === part);
    if (own.length === 0) return REQUIRED.includes(part) ? [`${part} is missing`] : [];
    const isFolder = part === 'objects' || own.some((path) => path.includes('/'));
    const entry = isFolder ? `${part}/index` : part;
    if (!own.includes(`${entry}.ts`)) return [`${entry}.ts is missing`];
    if (isFolder && own.includes(`${part}.ts`)) return [`${part} is both a file and a folder`];
    return sources['index.ts']?.includes(`'./${entry}.js'`) ? [] : [`index.ts lacks ${part}`];
  });
  const inline = /\b(validate|traits|inspect|guards|build)(: )?\(/.exec(sources['index.ts'] ?? '');
  const outsideEntry = ['index.ts', ...paths].filter((path) =>
    /from '@netloom\/(?!core\/plugin')/.test(sources[path] ?? ''),
  );
  return [
    ...strays.map((path) => `${path} belongs to no part`),
    ...parts,
    ...(inline ? [`index.ts defines ${inline[1]} itself`] : []),
    ...outsideEntry.map((path) => `${path} imports more than @netloom/core/plugin`),
  ];
}

function sourcesOf(plugin: string): Sources {
  const source = join(plugin, 'src');
  const files = readdirSync(source, { recursive: true, encoding: 'utf8' }).filter((path) =>
    statSync(join(source, path)).isFile(),
  );
  return Object.fromEntries(files.map((path) => [path, readFileSync(join(source, path), 'utf8')]));
}

const scratch = scratchFolder();
const builtIn = readdirSync(join(ROOT, 'packages')).filter((name) => name.startsWith('cni-'));

test.each([...builtIn.map((name) => `packages/${name}`), 'examples/multus'])(
  '%s follows the outline',
  (folder) => expect(departures(sourcesOf(join(ROOT, folder)))).toEqual([]),
);

test.each([
  ['plain', []],
  ['imported', ['--from', VENDOR_MANIFEST]],
])('a new %s plugin follows the outline', async (name, flags) => {
  const folder = join(scratch.path, name);
  await cli(['new', 'cni', name, '--dir', folder, ...flags]);
  expect(departures(sourcesOf(folder))).toEqual([]);
});

const MINIMAL = {
  'index.ts': "import './options.js'; import './samples.js';",
  'options.ts': '',
  'samples.ts': '',
};

test.each<[string, Sources]>([
  ['rules.ts belongs to no part', { 'rules.ts': '' }],
  ['config/index.ts belongs to no part', { 'config/index.ts': '' }],
  ['node/index.ts is missing', { 'node/network.ts': '' }],
  ['objects/index.ts is missing', { 'objects.ts': '' }],
  ['options is both a file and a folder', { 'options/index.ts': '' }],
  ['index.ts lacks guards', { 'guards.ts': '' }],
  ['index.ts defines traits itself', { 'index.ts': `${MINIMAL['index.ts']} traits: () => ({})` }],
  ['options.ts imports more than @netloom/core/plugin', { 'options.ts': "from '@netloom/core'" }],
])('the check finds that %s', (message, files) => {
  expect(departures({ ...MINIMAL, ...files })).toEqual([message]);
});

test('the check finds that a required part is missing', () => {
  const rest = { 'index.ts': "import './options.js';", 'options.ts': '' };
  expect(departures(rest)).toEqual(['samples is missing']);
});
