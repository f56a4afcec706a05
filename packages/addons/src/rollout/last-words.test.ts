import { expect, it } from 'vitest';
import type { ApplyContext } from '../model/session.js';
import { lastWordsOf } from './last-words.js';

it('keeps a sentence about a password, and hides a password', async () => {
  const sentence = 'Keystone refused the login by password to project "a": Unauthorized.';
  const terminated = { exitCode: 1, message: `${sentence}\npassword=hunter2` };
  const pod = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name: 'a' },
    status: { containerStatuses: [{ name: 'main', state: { terminated } }] },
  };
  expect((await lastWordsOf({} as ApplyContext, [pod])).get('a')).toEqual([
    'The last output of main:',
    `| ${sentence}`,
    '| password=(hidden)',
  ]);
});
