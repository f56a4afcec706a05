import { writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { transform } from 'sucrase';
import { defineConfig, type Options } from 'tsup';
import program from '../../tsup.program.config.js';

const CHUNK_IMPORT = /\bimport\(("\.\/[\w.-]+-[A-Z\d]{8}\.js")\)/g;

/**
 * Node loads CommonJS chunks faster than ES modules, which are all that esbuild can split.
 * tsup's own conversion would also rewrite class fields, and the `import()` of an outside plugin.
 */
const commonJs: NonNullable<Options['plugins']>[number] = {
  name: 'commonjs',
  renderChunk(code) {
    const required = code.replace(CHUNK_IMPORT, 'Promise.resolve().then(() => require($1))');
    return transform(required, {
      transforms: ['imports'],
      disableESTransforms: true,
      preserveDynamicImport: true,
    });
  },
  async buildEnd() {
    await writeFile(join(this.options.outDir, 'package.json'), '{ "type": "commonjs" }\n');
  },
};

/** npm installs one copy for core and another for kube, since a tool's older one is hoisted. */
const oneYamlParser: NonNullable<Options['esbuildPlugins']>[number] = {
  name: 'one-yaml-parser',
  setup(build) {
    build.onResolve({ filter: /^js-yaml$/ }, ({ path, kind, importer }) =>
      importer.startsWith(resolve('../kube/src'))
        ? build.resolve(path, { kind, resolveDir: resolve('../core') })
        : undefined,
    );
  },
};

export default defineConfig({
  ...program,
  banner: {},
  plugins: [commonJs],
  esbuildPlugins: [oneYamlParser],
});
