import { expect, test } from 'vitest';

import { hasColumns } from '../src/model/format';

test.each([
  ['   country  year\n0  Albania  1962', true],
  ['region\nnorth    1093\nsouth     927\ndtype: int64', true],
  ['shape: (1, 2)\n│ a ┆ b │\n│ 1 ┆ 2 │', true],
  ['Epoch 1 of 2\nEpoch 2 of 2', false],
  ['One sentence.  Another.\nA third.  And a fourth one.', false],
  ['\n\n', false]
])('%j has columns: %s', (text, expected) => {
  expect(hasColumns(text)).toBe(expected);
});
