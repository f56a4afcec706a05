import { defineConfig } from 'tsup';

// Shared by every program: one self-contained bundle, built from the workspace's sources. Each
// `import()` becomes a chunk, so a command loads only what it uses.
export default defineConfig({
  entry: ['src/main.ts'],
  format: 'esm',
  target: 'node20',
  splitting: true,
  noExternal: [/./],
  removeNodeProtocol: false,
  clean: true,
  silent: true,
  // Bundled CommonJS dependencies `require` Node's own modules.
  banner: {
    js: "import { createRequire as bundleRequire } from 'node:module'; const require = bundleRequire(import.meta.url);",
  },
});
