import { expect, it } from 'vitest';
import { alternate, type Bench } from './suite.js';

it('lets another contestant start each round', async () => {
  let turn = 0;
  const take = async () => ++turn;
  const bench = { rounds: 3, signal: new AbortController().signal, progress() {} };
  expect(await alternate(bench as unknown as Bench, { a: take, b: take, c: take })).toEqual({
    a: [1, 6, 8],
    b: [2, 4, 9],
    c: [3, 5, 7],
  });
});
