import type { CodeCell, ICodeCellModel } from '@jupyterlab/cells';
import type { ExecutionCount, IOutput } from '@jupyterlab/nbformat';
import type { Answer, Ask } from '@langstage/chat';

import type { Cells } from './cells';
import { normalised } from './format';
import { showResult } from './outputs';
import type { Unsaved } from './unsaved';
import type { Views } from './views';

type Progress = Extract<Ask, { type: 'progress' }>;

interface IRun {
  cellId: string;
  count: ExecutionCount;
  outputs: IOutput[];
  /** Whether the cell is at `[*]`. */
  isLive: boolean;
}

/** Shows the agent's runs in their cells, until they end or the user takes a cell over. */
export class Runs {
  constructor(
    private readonly _cells: Cells,
    private readonly _views: Views,
    private readonly _unsaved: Unsaved
  ) {}

  show({ run: id, cell_id: cellId, execution_count: count, keep, outputs }: Progress): Answer {
    if (this.isTakenOver(id, cellId)) {
      return { type: 'taken_over' };
    }
    const cell = this._cells.findCode(cellId);
    const earlier = this._runs.get(id)?.outputs;
    if (!cell || keep > (earlier?.length ?? 0)) {
      return { type: 'stale' };
    }
    const all = [...(earlier ?? []).slice(0, keep), ...(outputs as IOutput[])];
    const run = { cellId, count, outputs: all, isLive: true };
    this._views.change({ cellId, part: earlier ? 'more output' : 'output' }, () => {
      if (!earlier) {
        this._runsOf(cellId).forEach(old => this._runs.delete(old));
        cell.clearExecution();
      }
      this._runs.set(id, run);
      this._draw(cell, run);
    });
    return { type: 'shown' };
  }

  /** A run that is new to this page loses its cell to a run of the user's that is under way. */
  isTakenOver(id: string, cellId: string): boolean {
    if (!this._runs.has(id) && this.isRunByUser(cellId)) {
      this._takenOver.add(id);
    }
    return this._takenOver.has(id);
  }

  isRunByUser(cellId: string): boolean {
    return this._runByUser.has(cellId);
  }

  /** Takes `[*]` off one run's cell, or off all. A later `show` carries on where it was. */
  pause(id?: string): void {
    for (const [runId, run] of this._runs) {
      const cell = this._cells.findCode(run.cellId);
      if (run.isLive && (id ?? runId) === runId) {
        run.isLive = false;
        if (cell) {
          this._views.markRunning(cell, false);
        }
      }
    }
  }

  forget(id: string): void {
    this._runs.delete(id);
  }

  /** JupyterLab is about to run this cell for the user. */
  async noteUserRun(cell: CodeCell): Promise<void> {
    const cellId = cell.model.id;
    this._runsOf(cellId).forEach(id => this._takeOver(id));
    const ticket = {};
    this._runByUser.set(cellId, ticket);
    // The request is sent right after the announcement.
    await Promise.resolve();
    await cell.outputArea.future?.done.catch(() => undefined);
    if (this._runByUser.get(cellId) === ticket) {
      this._runByUser.delete(cellId);
    }
  }

  /** The user may have deleted a cell, or moved it, which makes a new one. */
  noteCellsChanged(): void {
    for (const [id, run] of this._runs) {
      const cell = this._cells.findCode(run.cellId);
      if (!cell) {
        this._takeOver(id);
      } else if (run.isLive) {
        this._draw(cell, run);
      }
    }
  }

  /** A file that has the run's counter has its outputs too, and later ones than this page saw. */
  noteLoad(): void {
    for (const [id, run] of this._runs) {
      const cell = this._cells.findCode(run.cellId);
      if (!cell) {
        this.forget(id);
      } else if (cell.executionCount === run.count) {
        this.pause(id);
      } else if (run.isLive) {
        this._draw(cell, run);
      }
    }
  }

  private _draw(cell: ICodeCellModel, { outputs, count }: IRun): void {
    showResult(cell, { outputs: normalised(outputs), count, trusted: true });
    this._views.markRunning(cell, true);
    this._unsaved.excuseResult(cell);
  }

  private _takeOver(id: string): void {
    this.pause(id);
    this.forget(id);
    this._takenOver.add(id);
  }

  private _runsOf(cellId: string): string[] {
    return [...this._runs].filter(([, run]) => run.cellId === cellId).map(([id]) => id);
  }

  private readonly _runs = new Map<string, IRun>();
  private readonly _takenOver = new Set<string>();
  /** The cells that the user is running, each with a ticket for its latest run. */
  private readonly _runByUser = new Map<string, object>();
}
