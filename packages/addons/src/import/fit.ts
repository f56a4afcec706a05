// Tries the suggested settings against the plugin, and keeps those that bring it closer to what runs.
import { isDeepStrictEqual } from 'node:util';
import { NetloomError, valueAt } from '@netloom/core';
import { warning, type PlanIssue } from '../model/issues.js';
import { isUnder, type Draft, type Render, type Setting } from './draft.js';
import { imageSettings } from './images.js';
import { originOf } from './origins.js';
import { patchesFor, sizeOf, type LiveObjects } from './patches.js';
import { POD_RANGE, SERVICE_RANGE, type Suggestions } from './settings.js';

export async function fit(
  render: Render,
  suggestions: Suggestions,
  live: LiveObjects,
): Promise<{ draft: Draft; issues: PlanIssue[] }> {
  const distance = ({ objects }: Draft): number => sizeOf(patchesFor(objects, live));
  const valid = await makeValid(render, suggestions);
  let { draft } = valid;
  const images = imageSettings(draft.objects, [...live.values()]);
  if (images.length > 0) draft = (await render([...draft.settings, ...images])).draft ?? draft;

  // Whole options before their fields, and the later ones first: a plugin lists its catch-alls last.
  const places = draft.settings.toReversed().flatMap(({ path }) => [path.slice(0, 4), path]);
  const origins = new Map<Setting, string | undefined>();
  for (const place of new Map(places.map((path) => [JSON.stringify(path), path])).values()) {
    const dropped = draft.settings.filter((setting) => isUnder(setting, place));
    if (dropped.length === 0 || dropped.some(({ isKept }) => isKept)) continue;
    const next = (await render(draft.settings.filter((one) => !dropped.includes(one)))).draft;
    // The traits keep an option that states what the provider's own resources hold.
    const isNeedless =
      next?.settings.every(({ path }) => !dropped.some((one) => one.path === path)) &&
      isDeepStrictEqual(next.cluster.traits, draft.cluster.traits) &&
      (isDeepStrictEqual(next.objects, draft.objects) || distance(next) < distance(draft));
    if (next && isNeedless) draft = next;
    else if (next)
      for (const one of dropped)
        origins.set(one, originOf(one, draft, next, live) ?? origins.get(one));
  }

  const { cluster } = draft;
  const settings = draft.settings.map((setting) => ({
    ...setting,
    value: typed(setting, cluster.networking?.options),
    origin: setting.origin ?? origins.get(setting),
  }));
  const assumed = [
    { path: POD_RANGE, value: cluster.podCIDRs.join() },
    { path: SERVICE_RANGE, value: cluster.serviceCIDRs.join() },
  ]
    .filter(({ path, value }) => value && !settings.some((setting) => isUnder(setting, path)))
    .map((setting) => ({ ...setting, origin: "kOps' default, assumed", isGuess: true }));
  const all = [...settings, ...assumed];
  const guesses = all
    .filter((setting) => 'isGuess' in setting)
    .filter(({ path }) => path !== POD_RANGE || !cluster.traits?.usesNodeNetwork)
    .map(({ path, value }) => {
      const message = `Netloom could not find ${path.at(-1)} in the cluster, so the file assumes ${String(value)}. Check it.`;
      return warning('range-assumed', undefined, message);
    });
  return { draft: { ...draft, settings: all }, issues: [...valid.issues, ...guesses] };
}

/** Takes the first ranges that the plugin accepts, and every optional setting that it accepts with them. */
async function makeValid(
  render: Render,
  { required, ranges, optional }: Suggestions,
): Promise<{ draft: Draft; issues: PlanIssue[] }> {
  const refusals: string[] = [];
  for (const choice of ranges) {
    const whole = await render([...required, ...choice, ...optional]);
    if (whole.draft) return { draft: whole.draft, issues: [] };
    const base = await render([...required, ...choice]);
    refusals.push(base.errors.map(({ message }) => message).join(' '));
    let { draft } = base;
    if (!draft) continue;
    const refused = new Map<Setting, string | undefined>();
    // Twice, as one option may need a later one.
    for (const setting of [...optional, ...optional]) {
      if (draft.settings.includes(setting)) continue;
      const next: Awaited<ReturnType<Render>> = await render([...draft.settings, setting]);
      draft = next.draft ?? draft;
      refused.set(setting, next.errors[0]?.message);
    }
    const issues = [...refused].flatMap(([{ path }, reason]) => {
      const message = `${path.join('.')} cannot express the running value, so a patch keeps it. Netloom's checks and notes assume the option's default. ${reason}`;
      return reason ? [warning('option-unfit', undefined, message)] : [];
    });
    return { draft, issues };
  }
  throw new NetloomError(
    'import-unsupported',
    `The running CNI cannot be described by a cluster file. ${refusals[0]}`,
    {
      hint: 'Change that with the tool that installed the CNI, and import again. Or leave the CNI as it is with --provider cni.',
    },
  );
}

/** Objects hold text, and a file reads better with numbers, booleans and the listed spelling. */
function typed({ path, value }: Setting, options: unknown): unknown {
  const parsed = path[1] === 'networking' ? valueAt(options, ...path.slice(3)) : undefined;
  const isSame = typeof value === 'string' && String(parsed).toLowerCase() === value.toLowerCase();
  return isSame ? parsed : value;
}
