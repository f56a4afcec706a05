// A release's example plugin brings its own tests, in fixtures/. The install tests also compile it.
import { startControlPlane, type ControlPlane } from '@netloom/control-plane';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { scratchFolder } from '../testing/cli.js';
import { bundle, runProgram } from '../docs/testing/run.js';
import { asProgram, releases } from './testing/releases.js';

const scratch = scratchFolder();

describe.each(releases)('the programs in the manual of $commit', ({ filesIn }) => {
  const programs = filesIn('programs').map(asProgram);

  let plane: ControlPlane;
  let bundled: string[];
  beforeAll(async () => {
    plane = await startControlPlane();
    bundled = await bundle(programs, scratch.path);
  });
  afterAll(() => plane?.stop());

  it.each(programs)('$name runs', async (program) => {
    const file = bundled[programs.indexOf(program)]!;
    await expect(runProgram(file, plane.kubeconfig)).resolves.toBeTypeOf('string');
  });
});
