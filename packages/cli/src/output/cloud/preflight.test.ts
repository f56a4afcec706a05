import { execFileSync } from 'node:child_process';
import type { PreflightResult } from '@netloom/core';
import { expect, it } from 'vitest';
import { formatPreflight, preflightFields, shellLine } from './preflight.js';
import { paint } from '../text.js';

it('quotes words so that a shell gives each back as it was', () => {
  const words = [
    '',
    'a b',
    "it's",
    '$(echo x)',
    '`echo x`',
    '*',
    '~',
    '#',
    'a;b',
    '\\',
    '"',
    '{a,b}',
  ];
  const plain = ['--remote-ip', '::/0', 'ip-address=fd00::/8'];
  const printed = execFileSync('sh', ['-c', `printf '%s\\n' ${shellLine([...words, ...plain])}`]);
  expect(printed.toString().split('\n').slice(0, -1)).toEqual([...words, ...plain]);
  expect(shellLine(plain)).toBe(plain.join(' '));
});

it('gives a shared command once, and in JSON a quota before what needs it', () => {
  const failure = (kind: PreflightResult['kind'], name: string, word: string): PreflightResult => ({
    kind,
    name,
    state: 'failed',
    detail: '',
    commands: [['run', word]],
  });
  const results = [
    failure('firewall', 'a', 'x'),
    failure('firewall', 'b', 'x'),
    failure('quota', 'c', 'y'),
  ];
  expect(preflightFields(results)).toMatchObject({ commands: ['run y', 'run x'] });
  expect(paint(formatPreflight(results))).toContain(
    'To fix a:\n  run x\n\nTo fix b:\n  The commands above fix this too.\n',
  );
});
