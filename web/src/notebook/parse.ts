import { describeError } from '@langstage/chat';

import { fieldsOf, isObject, listOf, stringOf } from '../json';
import { type Output, readOutputs } from './outputs';
import { joined } from './text';

export interface ICell {
  readonly id: string;
  readonly type: string;
  readonly source: string;
  readonly counter: number | null;
  readonly outputs: readonly Output[];
  readonly attachments: unknown;
}

export interface INotebook {
  readonly language: string;
  readonly cells: readonly ICell[];
}

/** Python writes these, which JSON lacks. No string ends a line without its quote. */
const NON_FINITE = /(?:NaN|-?Infinity)(?=,?\r?\n)/g;

/** Reads as much as can be shown. Throws, in words for the user, if the text is no notebook. */
export function parseNotebook(text: string): INotebook {
  const { cells, metadata, worksheets } = fieldsOf(parseJson(text));
  if (!Array.isArray(cells)) {
    throw new Error(
      worksheets
        ? 'It is in format 3. Convert it with: jupyter nbconvert --to notebook'
        : 'It is not a valid notebook: it has no list of cells.'
    );
  }
  const broken = cells.findIndex(cell => !isObject(cell));
  if (broken >= 0) {
    throw new Error(`It is not a valid notebook: cell ${broken + 1} is not an object.`);
  }
  const { kernelspec, language_info: info } = fieldsOf(metadata);
  const language = stringOf(fieldsOf(info).name) || stringOf(fieldsOf(kernelspec).language);
  return { language: language.toLowerCase() || 'python', cells: cells.map(readCell) };
}

/** Where a cell is now. Its index stands in if the file stores no ids. -1 if nowhere. */
export function findCell(
  cells: readonly ICell[],
  id?: string | null,
  index?: number | null
): number {
  if (id && cells.some(cell => cell.id)) {
    return cells.findIndex(cell => cell.id === id);
  }
  return typeof index === 'number' && index < cells.length ? index : -1;
}

function parseJson(text: string): unknown {
  if (!text.trim()) {
    throw new Error('The file is empty.');
  }
  try {
    return JSON.parse(text.replace(NON_FINITE, 'null'));
  } catch (cause) {
    const hint = /^<{7} /m.test(text)
      ? 'It has the marks of a merge conflict.'
      : describeError(cause);
    throw new Error(`It is not a valid notebook: its JSON is broken. ${hint}`, { cause });
  }
}

function readCell(cell: unknown): ICell {
  const { id, cell_type, source, execution_count, outputs, attachments } = fieldsOf(cell);
  return {
    id: stringOf(id),
    type: stringOf(cell_type),
    source: joined(source),
    counter: typeof execution_count === 'number' ? execution_count : null,
    outputs: readOutputs(listOf(outputs)),
    attachments
  };
}
