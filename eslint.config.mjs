import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

const folders = readdirSync(join(import.meta.dirname, 'packages'));
const procedures = ['rollout'];
const engines = ['addons', 'host', 'cloud-controller', 'probe'];
const clients = ['kube', 'control-plane'];
const plugins = folders.filter((name) => /^(cni|cloud)-/.test(name) && !engines.includes(name));
const testFiles = ['**/*.test.ts', '**/testing/**'];
const testCode = [...testFiles, 'packages/openstack-sim/**', 'tools/test-support/**'];

/** The packages of ours that a package's source may import: only those in lower layers. */
function allowedImports(folder) {
  if (['core', 'control-plane', 'io'].includes(folder)) return [];
  // The simulation must not share a mistake with the code that it tests.
  if (folder === 'openstack-sim') return ['test-support'];
  // Engines take plugins as arguments, so that none can come to know a provider's name.
  if (engines.includes(folder)) return ['core', ...clients];
  if (procedures.includes(folder)) return ['core', ...clients, ...engines];
  // So that the entry which a third party reads is known to be enough.
  if (folder.startsWith('cni-')) return ['core/plugin'];
  if (clients.includes(folder) || plugins.includes(folder)) return ['core'];
  // The CLI reports the release of each plugin that it bundles.
  const manifests = folder === 'cli' ? plugins.map((name) => `${name}/package.json`) : [];
  return ['core', ...clients, ...engines, ...procedures, ...plugins, ...manifests];
}

const noInputOrOutput = {
  regex: '^(node:)?(fs|net|tls|dns|dgram|https?|http2|child_process)(/|$)',
  message: 'core and CNI plugins use no disk and no network.',
};

const byName = {
  regex: `^(\\.\\./)+((packages|examples)/|(${folders.join('|')})/(src|dist|bin|package\\.json)\\b)`,
  message: 'Import another package by its name, and its test support as @netloom/NAME/testing.',
};
const noTools = {
  regex: '^(\\.\\./)+tools/',
  message: 'A package does not import tools/. Its tests may use @netloom/test-support.',
};

/** Rules against these imports, whether static, dynamic or inside a type. */
function forbid(...patterns) {
  const expressions = patterns.map(({ regex, message }) => ({
    selector: `:matches(ImportExpression, TSImportType)[source.value=/${regex.replaceAll('/', '\\u002F')}/]`,
    message,
  }));
  return {
    'no-restricted-imports': ['error', { patterns }],
    'no-restricted-syntax': ['error', ...expressions],
  };
}

function layerRule(folder) {
  const isPure = folder === 'core' || folder.startsWith('cni-');
  const allowed = [
    ...allowedImports(folder),
    isPure
      ? 'io/(abort|body|duration|errors|json|memo|names|secrets/(names|text)|text|yaml-steps)'
      : 'io/[a-z/-]+',
  ];
  const entries = allowed.map((name) => (name === 'core' ? 'core(/plugin|/cloud)?' : name));
  const patterns = [
    {
      regex: `^(netloom(/|$)|@netloom/(?!(${entries.join('|')})$))`,
      message: `Of our packages, ${folder} may import the public entry of: ${allowed.join(', ')}.`,
    },
    byName,
    noTools,
    ...(isPure ? [noInputOrOutput] : []),
  ];
  return {
    files: [`packages/${folder}/src/**/*.ts`],
    ignores: testFiles,
    rules: { ...forbid(...patterns), 'no-console': 'error' },
  };
}

export default defineConfig(
  { ignores: ['**/dist/', '**/fixtures/', '.nx/'] },
  tseslint.configs.strict,
  { rules: { eqeqeq: 'error', '@typescript-eslint/no-dynamic-delete': 'off' } },
  {
    files: ['**/*.ts'],
    ignores: testCode,
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
    },
  },
  { files: testCode, rules: { '@typescript-eslint/no-non-null-assertion': 'off' } },
  { rules: forbid(byName) },
  { files: ['{packages,examples}/**'], rules: forbid(byName, noTools) },
  folders.map(layerRule),
);
