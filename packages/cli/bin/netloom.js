#!/usr/bin/env node
// Committed, so that npm can link the command before the first build. CommonJS, like the bundle,
// so that Node need not start its loader of ES modules.
// eslint-disable-next-line @typescript-eslint/no-require-imports
require('../dist/main.js');
