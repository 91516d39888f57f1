import type { ISharedCell } from '@jupyter/ydoc';
import type { ExecutionCount, ICell, INotebookContent } from '@jupyterlab/nbformat';
import type { INotebookModel } from '@jupyterlab/notebook';
import { JSONExt, type PartialJSONObject } from '@lumino/coreutils';

import type { Cells } from './cells';
import { joined, outputsOf } from './format';
import { insertable, setSource } from './operations';
import { hasResult } from './outputs';

const BLANK_CELL: ICell = { cell_type: 'code', source: '', metadata: { trusted: true } };

/** Makes the notebook equal to `file`. The cells that both have keep cursor, trust and widgets. */
export function merge(model: INotebookModel, cells: Cells, file: INotebookContent): void {
  const wanted = file.cells.length > 0 ? file.cells : [BLANK_CELL];
  wanted.forEach((cell, index) => {
    const found = cells.shared.findIndex((old, at) => at >= index && isVersionOf(old, cell));
    if (found < 0) {
      cells.insert(index, insertable(cell));
      return;
    }
    for (let passed = found - 1; passed >= index; passed--) {
      cells.delete(passed);
    }
    update(cells, index, cell);
  });
  while (cells.shared.length > wanted.length) {
    cells.delete(cells.shared.length - 1);
  }

  // The kernel supplied `language_info`, and the editors' highlighting depends on it.
  const metadata = { language_info: model.metadata.language_info, ...file.metadata };
  delete metadata.orig_nbformat;
  model.sharedModel.setMetadata(metadata);
  // JupyterLab saves no format older than 4.4.
  Object.assign(model.sharedModel, { nbformat_minor: Math.max(file.nbformat_minor, 4) });
}

/** Cells of format 4.4 and older have no id, and are known by their source. */
function isVersionOf(old: ISharedCell, cell: ICell): boolean {
  const isSameCell = cell.id ? cell.id === old.id : joined(cell.source) === old.getSource();
  return isSameCell && JSONExt.deepEqual(fixedParts(old.toJSON()), fixedParts(cell));
}

function fixedParts({ cell_type, metadata, attachments }: ICell): PartialJSONObject {
  return { cell_type, metadata: { ...metadata, trusted: false }, attachments: attachments ?? {} };
}

function update(cells: Cells, index: number, cell: ICell): void {
  const old = cells.shared[index] as ISharedCell;
  setSource(old, joined(cell.source));
  const code = cells.findCode(old.id);
  const result = {
    outputs: outputsOf(cell),
    count: (cell.execution_count ?? null) as ExecutionCount,
    trusted: cell.metadata.trusted === true
  };
  if (code && !hasResult(code, result)) {
    cells.setResult(index, result);
  }
}
