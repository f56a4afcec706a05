import { expect, test } from 'vitest';
import { applyConsents, danger, refusal, warning } from './issues.js';

const issues = [
  danger('disruption', 'mesh-tunnel-changed', 'mesh', 'The tunnel changes.'),
  danger('disruption', 'mesh-key-removed', 'mesh', 'The key goes.'),
  refusal('object-refused', 'mesh', 'The server refuses it.'),
  warning('config-missing', 'mesh', 'It needs a Secret.'),
];
const codesOf = (notices: { code: string }[]) => notices.map(({ code }) => code);

test('a code lifts its own findings and no others', () => {
  const { blockers, warnings } = applyConsents(issues, [], ['mesh-key-removed']);
  expect(codesOf(blockers)).toEqual(['mesh-tunnel-changed', 'object-refused']);
  expect(codesOf(warnings)).toEqual(['mesh-key-removed', 'config-missing']);
});

test.each([
  ['mesh-tunel-changed', 'Did you mean mesh-tunnel-changed?'],
  ['disruption', 'Did you mean --allow-disruption?'],
  ['everything', 'Its codes are mesh-tunnel-changed, mesh-key-removed.'],
  ['object-refused', 'no flag can override that blocker.'],
  ['config-missing', 'only a warning.'],
])('the code %s lifts nothing, and says so', (code, advice) => {
  const { blockers, warnings } = applyConsents(issues, [], [code]);
  expect(blockers).toHaveLength(3);
  expect(warnings.at(-1)).toMatchObject({
    code: 'allow-unused',
    message: expect.stringContaining(advice),
  });
});
