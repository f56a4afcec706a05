import { isDeepStrictEqual } from 'node:util';
import { isNetloomError, valueAt } from '@netloom/core';
import { branchesOf, optionsOf, withValue, type Option } from '../options/schema.js';
import { guessValues, listedValues } from '../options/values.js';
import {
  outcomeOf,
  type Outcome,
  type Settings,
  type PluginUnderTest,
} from '../plugin-under-test.js';

/** By trial. Most options are compared with the same sample, which is then rendered once. */
type Outcomes = Map<string, Outcome | undefined>;

export function checkDescriptions(tested: PluginUnderTest): string[] {
  return optionsOf(tested)
    .filter(({ schema }) => !branchesOf(schema).some(({ description }) => description?.trim()))
    .map(({ name }) => `The option ${name} has no description.`);
}

/** An option has an effect if, all else being equal, two of its values have different outcomes. */
export async function checkEffects(tested: PluginUnderTest): Promise<string[]> {
  const options = optionsOf(tested);
  const problems = Object.keys(tested.values ?? {})
    .filter((name) => options.every((option) => option.name !== name))
    .map((name) => `"values" names ${name}, which is no option.`);
  // A map of options has the effect of its fields.
  const leaves = options.filter((option) => options.every(({ parent }) => parent !== option));
  const outcomes: Outcomes = new Map();
  for (const option of leaves) {
    const problem = await problemWith(tested, option, outcomes);
    if (problem) problems.push(problem);
  }
  return problems;
}

async function problemWith(
  tested: PluginUnderTest,
  option: Option,
  known: Outcomes,
): Promise<string | undefined> {
  const values = valuesOf(tested, option);
  // That a mere guess is refused says nothing about the option.
  const meant = [...(tested.values?.[option.name] ?? []), ...listedValues(option.schema)];
  let wasCompared = false;
  for (const base of basesOf(tested, option)) {
    const outcomes: Outcome[] = [];
    for (const value of [undefined, ...values]) {
      const trial = [set(base, option, value), meant.includes(value)] as const;
      const key = JSON.stringify(trial);
      if (!known.has(key)) known.set(key, await tryOut(tested, ...trial));
      const outcome = known.get(key);
      if (outcome === undefined) continue;
      if (outcomes.some((other) => !isDeepStrictEqual(other, outcome))) return undefined;
      outcomes.push(outcome);
    }
    wasCompared ||= outcomes.length > 1;
  }
  return wasCompared
    ? `The option ${option.name} changes no object, node task, trait or message. If it acts only beside other settings, add a sample with those; if only at some values, give them under "values".`
    : `No two valid values were found for the option ${option.name}. Give some under "values".`;
}

/** Undefined if the settings are not valid, unless the plugin's own refusal is to count. */
async function tryOut(
  tested: PluginUnderTest,
  settings: Settings,
  countsRefusal: boolean,
): Promise<Outcome | undefined> {
  const result = await tested.plugin.options?.['~standard'].validate(settings.options);
  if (result?.issues) return undefined;
  try {
    return await outcomeOf(tested, settings);
  } catch (error) {
    if (!isNetloomError(error) || error.code !== 'invalid-settings') throw error;
    if (error.diagnostics.some(({ code }) => code === 'plugin-failed')) throw error;
    return countsRefusal ? { refusal: error.message } : undefined;
  }
}

function valuesOf({ values, samples }: PluginUnderTest, { name, path, schema }: Option): unknown[] {
  const sampled = samples.map(([, { options }]) => valueAt(options, ...path));
  const all = [...(values?.[name] ?? []), ...sampled, ...guessValues(schema)];
  return [...new Set(all)].filter((value) => value !== undefined);
}

/** The samples and, for a field of a map, the samples with each value of that map. */
function* basesOf(tested: PluginUnderTest, { parent }: Option): Iterable<Settings> {
  yield* tested.samples.map(([, settings]) => settings);
  if (!parent) return;
  const maps = valuesOf(tested, parent).filter((value) => typeof value === 'object');
  for (const base of basesOf(tested, parent)) yield* maps.map((map) => set(base, parent, map));
}

function set(settings: Settings, { path }: Option, value: unknown): Settings {
  return { ...settings, options: withValue(settings.options, path, value) };
}
