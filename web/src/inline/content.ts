import { fieldsOf, isObject, listOf, stringOf, textOf, unquoted } from '../json';
import { imageUrl } from '../render/media';

export interface ITable {
  readonly columns: readonly string[];
  readonly rows: readonly (readonly string[])[];
  /** Of the whole table, of which `rows` may be only the start. */
  readonly totalRows: number;
}

export type InlineBody =
  | { kind: 'error' | 'html' | 'htmlTable' | 'json' | 'pdf' | 'text'; text: string }
  | { kind: 'image'; url: string | null }
  | { kind: 'plotly'; figure: unknown }
  | { kind: 'table'; table: ITable };

interface IInline {
  readonly title: string;
  readonly body: InlineBody;
}

/** Reads what a tool wants shown. Users' tools send anything, and what has no view is JSON. */
export function readInline(value: unknown): IInline {
  const fields = fieldsOf(value);
  return {
    title: textOf(fields.title) || textOf(fields.filename),
    body: isObject(value) ? bodyOf(value) : plain(value)
  };
}

function bodyOf(fields: Record<string, unknown>): InlineBody {
  const { display_type: type, status, error } = fields;
  const data = fields.data ?? fields.preview;
  if (status === 'error' || type === 'error') {
    return { kind: 'error', text: textOf(error) || textOf(data) || 'The tool gave no reason.' };
  }
  switch (type) {
    case 'image':
    case 'matplotlib':
      return { kind: 'image', url: imageUrl(stringOf(data), stringOf(fields.mime_type)) };
    case 'html':
    case 'pdf':
      return typeof data === 'string' ? { kind: type, text: data } : plain(data);
    case 'plotly':
      return { kind: 'plotly', figure: data };
    case 'json':
      return plain(unquoted(data));
    case 'dataframe':
    case 'csv':
      return tableOf(unquoted(data));
    default:
      return plain(data);
  }
}

function tableOf(data: unknown): InlineBody {
  const { columns, records, shape, html } = fieldsOf(data);
  const list = listOf(records ?? data);
  const names = Array.isArray(columns)
    ? columns.map(textOf)
    : [...new Set(list.flatMap(record => Object.keys(fieldsOf(record))))];
  if (names.length === 0 || (list.length === 0 && typeof html === 'string')) {
    return typeof html === 'string' ? { kind: 'htmlTable', text: html } : plain(data);
  }
  const [total] = listOf(shape);
  const rows = list.map(record => rowOf(record, names));
  const totalRows = typeof total === 'number' ? total : rows.length;
  return { kind: 'table', table: { columns: names, rows, totalRows } };
}

/** The cells of a record, which is a list or has a field for each column. */
export function rowOf(record: unknown, columns: readonly string[]): string[] {
  const cells = new Map(Object.entries(Object(record) as object));
  return columns.map((name, index) => textOf(cells.get(Array.isArray(record) ? `${index}` : name)));
}

function plain(data: unknown): InlineBody {
  return typeof data === 'string'
    ? { kind: 'text', text: data }
    : { kind: 'json', text: JSON.stringify(data ?? null, null, 2) };
}
