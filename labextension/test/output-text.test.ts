import { expect, test } from 'vitest';

import { outputsText } from '../src/sidebar/output-text';

test('each output gives its most useful text, without colour codes', () => {
  const text = outputsText([
    { output_type: 'stream', name: 'stdout', text: ['a\n', 'b\n'] },
    {
      output_type: 'display_data',
      data: { 'text/plain': '<IPython.core.display.HTML object>', 'text/html': '<p>c</p>' }
    },
    { output_type: 'display_data', data: { 'image/png': 'AAAA' } },
    { output_type: 'error', ename: 'E', evalue: 'v', traceback: ['\x1b[0;31mKeyError\x1b[0m: x'] }
  ]);
  expect(text).toBe('a\nb\n<p>c</p>\n[image/png]\nKeyError: x');
});

test('a long output keeps both ends, and no character is cut in half', () => {
  const text = outputsText([{ output_type: 'stream', text: `a${'😀'.repeat(9000)}z` }]);
  expect(text).toMatch(/^a😀+\n\[10002 characters left out\]\n😀+z$/u);
});
