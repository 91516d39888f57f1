import fc from 'fast-check';
import { expect, test } from 'vitest';

import { readOutputs } from '../src/notebook/outputs';
import { findCell, parseNotebook } from '../src/notebook/parse';
import { settled } from '../src/notebook/text';

const kindOf = (data: object) => readOutputs([{ output_type: 'display_data', data }])[0].kind;

test.each([
  ['', /empty/],
  ['{"cells": [', /JSON is broken/],
  ['{\n<<<<<<< HEAD\n', /merge conflict/],
  ['[]', /no list of cells/],
  ['{"cells": [{}, 3]}', /cell 2/],
  ['{"worksheets": []}', /format 3/]
])('%j is refused with a reason', (text, reason) => {
  expect(() => parseNotebook(text)).toThrow(reason);
});

test("Python's NaN does not make a notebook invalid", () => {
  const text = '{"x": NaN,\n"cells": [{"source": "NaN"\n}]}';
  expect(parseNotebook(text).cells[0].source).toBe('NaN');
});

test('cells are read whatever their fields hold', () => {
  const any = fc.jsonValue({ maxDepth: 2 });
  const output = fc.record({
    output_type: fc.constantFrom('stream', 'error', ''),
    text: any,
    data: any
  });
  const cell = fc.record({ source: any, outputs: fc.oneof(any, fc.array(output)) });
  fc.assert(
    fc.property(fc.array(cell), cells => {
      expect(parseNotebook(JSON.stringify({ cells })).cells).toHaveLength(cells.length);
    })
  );
});

test('only a plain table goes into the page itself', () => {
  const pandas =
    '<div><style scoped>th {}</style><table><tr style="text-align: right;"></table></div>';
  expect(kindOf({ 'text/html': pandas, 'text/plain': 'df' })).toBe('table');
  for (const more of ['<script>1</script>', '<style>td {}</style>', '<img>', '<p style="">']) {
    expect(kindOf({ 'text/html': pandas + more })).toBe('html');
  }
});

test('the richest form that can be shown is chosen', () => {
  expect(kindOf({ 'text/html': '<p>', 'application/vnd.plotly.v1+json': {} })).toBe('plotly');
  expect(kindOf({ 'text/plain': 'Figure', 'image/png': 'AAAA' })).toBe('image');
  expect(kindOf({ 'text/plain': 'Slider', 'application/vnd.jupyter.widget-view+json': {} })).toBe(
    'text'
  );
  expect(kindOf({ 'application/javascript': '1' })).toBe('unknown');
});

test('a progress bar that came in pieces shows its last state', () => {
  const pieces = ['10%', '\r100%\r\n', 'done'].map(text => ({ output_type: 'stream', text }));
  const [{ text }] = readOutputs(pieces) as { text: string }[];
  expect(settled(text)).toBe('100%\ndone');
  expect(settled('\x1b[1m1/2\b\r\x1b[1m2')).toBe('\x1b[1m2');
  expect(settled('ab\b\bc')).toBe('c');
});

test('a cell is found by its id, or by its place if the file stores no ids', () => {
  const { cells } = parseNotebook('{"cells": [{"id": "a"}, {"id": "b"}]}');
  expect([findCell(cells, 'b', 0), findCell(cells, 'x', 0)]).toEqual([1, -1]);
  const old = parseNotebook('{"cells": [{}, {}]}').cells;
  expect([findCell(old, 'x', 1), findCell(old, 'x', 2)]).toEqual([1, -1]);
});
