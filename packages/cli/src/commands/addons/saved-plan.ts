import { readFile } from 'node:fs/promises';
import { checkSavedPlan, readSavedPlan, savePlan, type Plan } from '@netloom/addons';
import { decodeText, messageOf, NetloomError } from '@netloom/core';
import { readFileUpTo } from '@netloom/io/file';
import { version } from '../../../package.json';
import { toJson } from '../../output/text.js';
import { loadPlugins } from '../../plugins/registry.js';
import type { Invocation } from '../command.js';
import { replaceFiles, statIfPresent } from '../files.js';
import type { GlobalFlags } from '../flags.js';

const MAX_BYTES = 256 * 1024 * 1024;

/** Saves a plan to `path`, which may be new, empty or an earlier plan. */
export async function writePlan(
  { flags, output }: Invocation,
  path: string,
  plan: Plan,
): Promise<void> {
  const saved = await savePlan(plan, { plugins: await versionsFor(flags, plan) });
  const unwritable = (error: unknown): never => {
    throw new NetloomError('saved-plan-unwritten', `Cannot write ${path}: ${messageOf(error)}`, {
      hint: 'Give --out a file in a folder that exists, and that you may write to.',
    });
  };
  if (!(await isReplaceable(path, saved.kind).catch(unwritable))) {
    throw new NetloomError('saved-plan-unwritten', `${path} exists, and is not a saved plan.`, {
      hint: 'Give --out another name, or remove what is there.',
    });
  }
  await replaceFiles([{ path, text: toJson(saved) }]).catch(unwritable);
  if (output.json) output.show({ savedPlan: path }, () => []);
  output.tell([[`Saved the plan to ${path}.`]]);
}

async function isReplaceable(path: string, kind: string): Promise<boolean> {
  const stats = await statIfPresent(path);
  if (!stats) return true;
  if (!stats.isFile()) return false;
  const bytes = await readFile(path);
  try {
    const text = decodeText({ name: path, bytes });
    return text.trim() === '' || new RegExp(`^\\s*\\{[^]*"kind":\\s*"${kind}"`).test(text);
  } catch {
    return false;
  }
}

/** Reads a saved plan, and returns a check that lets only that plan pass. */
export function openPlan({ flags }: Invocation, path: string): (plan: Plan) => Promise<Plan> {
  const saved = readSavedPlan({ name: path, bytes: bytesOf(path) });
  return async (plan) => {
    await checkSavedPlan(plan, saved, { plugins: await versionsFor(flags, plan) });
    return plan;
  };
}

function bytesOf(path: string): Buffer {
  try {
    return readFileUpTo(path, MAX_BYTES);
  } catch (error) {
    throw new NetloomError('saved-plan-invalid', `Cannot read ${path}: ${messageOf(error)}`, {
      hint: 'Name the file that `netloom plan --out` wrote. A blocked plan is not saved.',
    });
  }
}

/** Of Netloom itself, and of the plugins whose add-ons are in the plan. */
async function versionsFor(flags: GlobalFlags, plan: Plan): Promise<Record<string, string>> {
  const names = new Set(plan.addons.map(({ name }) => name));
  const used = (await loadPlugins(flags)).filter(({ plugin }) =>
    plugin.addons?.some(({ name }) => names.has(name)),
  );
  return Object.fromEntries([
    ['Netloom', version],
    ...used.map(({ plugin, from }) => [
      plugin.name,
      [from.package, from.version].filter(Boolean).join(' ') || 'a file in no package',
    ]),
  ]);
}
