import { expect, test } from 'vitest';

import { chipsOf, mentionAt, withoutChips } from '../src/model/context';
import type { Context } from '../src/protocol';

const context: Context = {
  current_directory: 'work/2024',
  focused_widget: 'work/2024/a.ipynb',
  active_cell: 0,
  selected_text: 'x\ny\n',
  selection_metadata: 'cell_0'
};

test('chips count cells from 1', () => {
  expect(chipsOf(context).map(chip => chip.label)).toEqual([
    '2024',
    'a.ipynb',
    'Cell 1',
    '2 lines selected'
  ]);
});

test.each([
  ['folder', ['current_directory']],
  ['file', ['focused_widget', 'active_cell', 'selection_metadata']],
  ['cell', ['active_cell']],
  ['selection', ['selected_text', 'selection_metadata']]
])('removing the %s chip leaves out %j', (kind, fields) => {
  const removed = chipsOf(context).filter(chip => chip.kind === kind);
  const kept = withoutChips(context, new Set(removed.map(chip => chip.key)));
  expect(Object.keys(context).filter(field => !(field in kept))).toEqual(fields);
});

test('a removed chip does not hide a later selection', () => {
  const removed = new Set(chipsOf(context).map(chip => chip.key));
  expect(withoutChips({ selected_text: 'other' }, removed)).toEqual({ selected_text: 'other' });
});

test.each([
  ['see @data/sa|les', { start: 4, query: 'data/sa' }],
  ['@|', { start: 0, query: '' }],
  ['me@example|', null],
  ['a @ b|', null]
])('the mention at the bar in %j is %j', (typed, mention) => {
  expect(mentionAt(typed.replace('|', ''), typed.indexOf('|'))).toEqual(mention);
});
