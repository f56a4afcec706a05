import { toCompactYaml } from '@netloom/core';
import { HEAD, isUnder, type Setting } from './draft.js';
import type { ExplainedPatch } from './patches.js';

/** What is short and matters most comes first. Any other key goes between the ranges and `networking`. */
const FIRST = ['metadata', 'podCIDR', 'serviceClusterIPRange'];
const LAST = ['networking', 'netloom'];
const PATCHES = ['spec', 'netloom', 'patches'];

/** The cluster file, with the origin of each value beside it. */
export function writeFile(
  settings: readonly Setting[],
  patches: readonly ExplainedPatch[],
): string {
  const all = patches.length > 0 ? [...settings, { path: PATCHES, value: patches }] : settings;

  function linesUnder(prefix: readonly string[]): string[] {
    const inside = all.filter((one) => isUnder(one, prefix) && one.path.length > prefix.length);
    const keys = [...new Set(inside.map(({ path }) => path[prefix.length] ?? ''))];
    return (prefix.length < 2 ? keys.sort((a, b) => rank(a) - rank(b)) : keys).flatMap((key) => {
      const own = inside.find(({ path }) => path[prefix.length] === key);
      const children =
        own?.path === PATCHES && prefix.length === 2
          ? patches.flatMap(patchLines)
          : linesUnder([...prefix, key]);
      if (children.length > 0) return [`${key}:`, ...indent(children)];
      const [first = '', ...rest] = yamlLines({ [key]: own?.value });
      return [own?.origin ? `${first} ${comment(own.origin)}` : first, ...rest];
    });
  }
  const title = comment('Written by `netloom import`. Each comment says where a value was read.');
  return [title, ...yamlLines(HEAD), ...linesUnder([]), ''].join('\n');
}

function patchLines({ patch: { target, ...change }, reason }: ExplainedPatch): string[] {
  const [first, ...rest] = [...yamlLines({ target }), ...yamlLines(change)];
  return [comment(reason), `- ${first}`, ...indent(rest)];
}

function rank(key: string): number {
  if (FIRST.includes(key)) return FIRST.indexOf(key) - FIRST.length;
  return LAST.indexOf(key) + 1;
}

const yamlLines = (map: object): string[] => toCompactYaml([map]).slice(0, -1).split('\n');

const indent = (lines: readonly string[]): string[] => lines.map((line) => line && `  ${line}`);

/** Names come from the cluster, and a line break in one would end the comment. */
const comment = (text: string): string => `# ${text.replace(/[^ -~]+/g, ' ')}`;
