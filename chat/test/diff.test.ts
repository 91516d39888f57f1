import { expect, test } from 'vitest';

import { diffLines } from '../src/model/diff';

const marked = (hunks: string) =>
  diffLines(hunks).map(
    ({ sign, before, changed, after }) => `${sign}${before}${changed && `«${changed}»`}${after}`
  );

test('the changed words of a rewritten line are marked', () => {
  expect(marked('@@ -1,3 +1,3 @@\n same\n-f("Revenue")\n-g(a)\n+f("revenue")\n+g(a, a)\n')).toEqual(
    [' same', '-f("«Revenue»")', '-g(a)', '+f("«revenue»")', '+g(a«, a»)']
  );
});

test('lines with no clear counterpart are left plain, and several hunks keep their headers', () => {
  const hunks = '@@ -1 +1,2 @@\n-a b\n+a c\n+a d\n@@ -9 +10 @@\n-one\n+two';
  expect(marked(hunks)).toEqual(hunks.split('\n'));
});
