import { type ICellModel, isCodeCellModel } from '@jupyterlab/cells';
import type { INotebookModel } from '@jupyterlab/notebook';
import type { IOutputModel } from '@jupyterlab/rendermime';

import { looksEmpty } from './cells';

/** Enough of a cell to tell whether it has changed. */
interface IMark {
  id: string;
  input: string;
  /** Outputs count by identity, which a renderer that adds to one leaves alone. */
  result: (IOutputModel | number | null | undefined)[];
}

/**
 * Knows whether a reload would lose work. The model's own `dirty` does not: connecting a kernel sets
 * it, and so does drawing a Plotly figure.
 */
export class Unsaved {
  constructor(private readonly _model: INotebookModel) {
    this.noteLoad();
  }

  get byUser(): boolean {
    const now = this._marks();
    return (
      now.length !== this._stored.length ||
      now.some((mark, index) => !isSame(mark, this._stored[index]))
    );
  }

  get byAnyone(): boolean {
    return this._byAgent || this.byUser;
  }

  noteLoad(): void {
    this._stored = this._marks();
    this._saving.clear();
    this._byAgent = false;
  }

  /** What changes while `save` runs is not in the file, and stays unsaved. */
  async track(save: () => Promise<void>): Promise<void> {
    const marks = this._marks();
    this._saving.add(marks);
    try {
      await save();
      if (this._saving.has(marks)) {
        this._stored = marks;
        this._byAgent = false;
      }
    } finally {
      this._saving.delete(marks);
    }
  }

  /** All that has changed is the agent's doing, and is about to be saved. */
  excuseAll(): void {
    this._stored = this._marks();
  }

  /** This cell shows a run of the agent's, which the engine will store by one route or another. */
  excuseResult(cell: ICellModel): void {
    for (const marks of [this._stored, ...this._saving]) {
      const mark = marks.find(({ id }) => id === cell.id);
      if (mark) {
        mark.result = resultOf(cell);
      }
    }
  }

  /** A change of the agent's is on screen only. */
  noteAgentChange(): void {
    this._byAgent = true;
  }

  private _marks(): IMark[] {
    return (looksEmpty(this._model) ? [] : [...this._model.cells]).map(cell => ({
      id: cell.id,
      input: [cell.type, cell.getMetadata('tags'), cell.sharedModel.getSource()].join('\n'),
      result: resultOf(cell)
    }));
  }

  private _stored: IMark[] = [];
  private _byAgent = false;
  private readonly _saving = new Set<IMark[]>();
}

function resultOf(cell: ICellModel): IMark['result'] {
  if (!isCodeCellModel(cell)) {
    return [];
  }
  const outputs = Array.from({ length: cell.outputs.length }, (_, at) => cell.outputs.get(at));
  return [cell.executionCount, ...outputs, outputs.at(-1)?.streamText?.text.length];
}

function isSame(mark: IMark, other: IMark | undefined): boolean {
  return (
    mark.input === other?.input &&
    mark.result.length === other.result.length &&
    mark.result.every((part, index) => part === other.result[index])
  );
}
