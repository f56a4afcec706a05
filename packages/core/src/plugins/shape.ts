import { isRecord, suggest, type Diagnostic } from '../base/index.js';

interface UnknownKey {
  readonly field: string;
  readonly meant: string | undefined;
}

/** What is wrong with the value of a field, if anything. Plugins may be plain JavaScript. */
type Check = (value: unknown, field: string) => (string | UnknownKey)[];

function must(be: string, fits: (value: unknown) => boolean): Check {
  return (value, field) => {
    if (fits(value)) return [];
    return [value === undefined ? `${field} is missing` : `${field} must be ${be}`];
  };
}

function optional(check: Check): Check {
  return (value, field) => (value === undefined ? [] : check(value, field));
}

function listOf(check: Check): Check {
  return (value, field) =>
    Array.isArray(value)
      ? Array.from(value).flatMap((item, index) => check(item, `${field}[${index}]`))
      : must('a list', () => false)(value, field);
}

function fields(checks: Readonly<Record<string, Check>>): Check {
  const known = Object.keys(checks);
  return (value, field) => {
    if (!isRecord(value)) return must('an object', () => false)(value, field);
    const at = (key: string): string => (field ? `${field}.${key}` : key);
    return [
      ...Object.entries(checks).flatMap(([key, check]) => check(value[key], at(key))),
      ...Object.keys(value)
        .filter((key) => !known.includes(key) && value[key] !== undefined)
        .map((key) => ({ field: at(key), meant: suggest(key, known) })),
    ];
  };
}

const isFunction = (value: unknown): boolean => typeof value === 'function';

/** Some libraries' schemas are functions, and most keep `~standard` on a prototype. */
function isOptionsSchema(value: unknown): boolean {
  const standard: unknown = Object(value)['~standard'];
  return (
    isRecord(standard) &&
    isFunction(standard.validate) &&
    isRecord(standard.jsonSchema) &&
    isFunction(standard.jsonSchema.input)
  );
}

const text = must('a string', (value) => typeof value === 'string');
const method = must('a function', isFunction);
// A dot would split the name in a field path, such as the one that `explain` takes.
const key = must(
  'a letter followed by letters, digits, "-" and "_"',
  (value) => typeof value === 'string' && /^[a-z][\w-]*$/i.test(value),
);

const ADDON = {
  name: text,
  bumps: listOf(
    fields({ revision: must('a number', (value) => typeof value === 'number'), note: text }),
  ),
  variants: listOf(fields({ id: text, kubernetes: optional(text), build: method })),
  workload: optional(fields({ namespace: text, name: text })),
  needsPKI: optional(method),
  needsRollingUpdate: optional(
    must('"control-plane", "workers" or "all"', (value) =>
      ['control-plane', 'workers', 'all'].some((scope) => scope === value),
    ),
  ),
  supports: optional(fields({ range: text, reason: text, option: optional(text) })),
  createOnlyHint: optional(text),
  inputs: optional(method),
  version: method,
  reloads: optional(listOf(fields({ kind: text, name: text }))),
  customResources: optional(listOf(fields({ group: text, kind: text }))),
  inspect: optional(method),
  guards: optional(method),
};

const schema = must('a Standard Schema that gives its JSON Schema, as zod 4 does', isOptionsSchema);

const PLUGIN = {
  kind: must('"cni", "cloud" or "addon"', (value) =>
    ['cni', 'cloud', 'addon'].some((kind) => kind === value),
  ),
  contract: must(
    'a whole number from 1 up',
    (value) => Number.isSafeInteger(value) && Number(value) >= 1,
  ),
  name: key,
  description: text,
  samples: optional(
    must(
      'a map of settings by name',
      (value) => isRecord(value) && Object.values(value).every(isRecord),
    ),
  ),
  validate: optional(method),
};

const nodeBuilders = optional(listOf(fields({ name: text, build: method })));
const BESIDE_CNI = {
  ...ADDON,
  workload: must('left out, as it marks a CNI', (value) => value === undefined),
};

const names = optional(listOf(text));
const cni = fields({
  ...PLUGIN,
  aliases: optional(listOf(key)),
  options: schema,
  addons: optional(listOf(fields(ADDON))),
  nodeBuilders,
  traits: optional(method),
  importSettings: optional(method),
  coexistence: optional(fields({ obstacles: optional(method), patches: optional(method) })),
  leftovers: optional(
    fields({
      links: names,
      podLinks: names,
      daemons: names,
      routes: optional(listOf(fields({ protocol: text, device: optional(text) }))),
      chains: names,
      rules: names,
      tables: names,
      ipsets: names,
      files: names,
      configMaps: optional(listOf(fields({ namespace: text, name: text }))),
      remains: optional(text),
    }),
  ),
});

const cloud = (hasAddons: boolean): Check =>
  fields({
    ...PLUGIN,
    // Only options can ask for an add-on.
    options: hasAddons ? schema : optional(schema),
    addons: optional(listOf(fields({ ...BESIDE_CNI, enabled: method }))),
    sourceFilter: optional(method),
    connect: method,
  });

const addon = fields({
  ...PLUGIN,
  options: schema,
  addons: optional(listOf(fields(BESIDE_CNI))),
  delegatingConfigFiles: optional(listOf(text)),
  nodeBuilders,
});

function differences(plugin: unknown): ReturnType<Check> {
  if (!isRecord(plugin)) return ['it is not an object'];
  if (plugin.kind === 'cloud') return cloud(plugin.addons !== undefined)(plugin, '');
  return (plugin.kind === 'addon' ? addon : cni)(plugin, '');
}

/** Each way in which a value differs from what `defineCni` and its like return. Calls no hook. */
export function checkShape(plugin: { readonly name: string }): {
  problems: string[];
  warnings: Diagnostic[];
} {
  const found = differences(plugin);
  return {
    problems: found.filter((one) => typeof one === 'string'),
    warnings: found
      .filter((one) => typeof one !== 'string')
      .map((one) => warnOfKey(plugin.name, one)),
  };
}

/** A misspelt hook is never called, so a guard would be lost without a word. */
function warnOfKey(plugin: string, { field, meant }: UnknownKey): Diagnostic {
  return {
    severity: 'warning',
    code: 'plugin-unknown-key',
    message: `Plugin "${plugin}" has the key ${JSON.stringify(field)}, which Netloom does not know, and ignores.`,
    hint: meant ? `Did you mean "${meant}"?` : 'The plugin may be meant for a newer Netloom.',
  };
}
