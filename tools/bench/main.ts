// `npm run bench`. docs/performance.md gives the method.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { messageOf } from '@netloom/core';
import { format } from 'prettier';
import { abortOnSignals } from '../interrupt.js';
import { growth } from './addons/growth.js';
import { addons } from './addons/suite.js';
import { controller } from './controller/suite.js';
import { inventory } from './inventory.js';
import { migrate } from './migrate/suite.js';
import { preflight } from './preflight.js';
import { publish } from './report/page.js';
import { tableOf } from './report/table.js';
import { joins } from './scale/joins.js';
import { scale } from './scale/suite.js';
import { startup } from './startup.js';
import type { Suite } from './suite.js';
import { verify } from './verify/suite.js';

const SUITES = new Map(
  Object.entries({
    startup,
    addons,
    growth,
    controller,
    scale,
    joins,
    preflight,
    inventory,
    verify,
    migrate,
  }),
);
const USAGE = `Usage: npm run bench -- [${[...SUITES.keys()].join('|')}]... [--rounds N] [--write]`;
const ROUNDS_TO_PUBLISH = 3;
const PROGRAM = join(import.meta.dirname, '../../packages/cli/bin/netloom.js');

const { signal } = abortOnSignals();

function readArguments(): { suites: [string, Suite][]; rounds: number; write: boolean } {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { rounds: { type: 'string' }, write: { type: 'boolean' } },
  });
  const { write = false } = values;
  const rounds = Number(values.rounds ?? ROUNDS_TO_PUBLISH);
  const least = write ? ROUNDS_TO_PUBLISH : 1;
  if (!Number.isInteger(rounds) || rounds < least) {
    throw new Error(`--rounds takes a whole number of ${least} or more.\n${USAGE}`);
  }
  const unknown = positionals.find((name) => !SUITES.has(name));
  if (unknown !== undefined) throw new Error(`There is no suite "${unknown}".\n${USAGE}`);
  const suites = [...SUITES].filter(([name]) => !positionals.length || positionals.includes(name));
  return { suites, rounds, write };
}

try {
  const { suites, rounds, write } = readArguments();
  for (const [name, suite] of suites) {
    const scratch = await mkdtemp(join(tmpdir(), 'netloom-bench-'));
    const progress = (message: string): void => console.error(`${name}: ${message}`);
    try {
      const figures = await suite({ rounds, netloom: PROGRAM, scratch, signal, progress });
      console.log(await format(`## ${name}\n\n${tableOf(figures)}`, { parser: 'markdown' }));
      if (write) await publish(name, figures, rounds);
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  }
} catch (error) {
  console.error(signal.aborted ? 'Interrupted.' : messageOf(error));
  process.exitCode = 1;
}
