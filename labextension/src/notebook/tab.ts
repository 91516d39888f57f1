import type { IDocumentManager } from '@jupyterlab/docmanager';
import type { KernelMessage } from '@jupyterlab/services';
import {
  type Answer,
  type Ask,
  describeError,
  type Op,
  type OpenNotebook,
  type Refusal,
  type Saved
} from '@langstage/chat';
import { UUID } from '@lumino/coreutils';
import { type ISignal, Signal } from '@lumino/signaling';

import { Cells, looksEmpty } from './cells';
import { Disk, type IFileState, type NotebookContext } from './disk';
import { merge } from './merge';
import { canApply } from './operations';
import { Runs } from './runs';
import type { ITarget } from './scroll';
import { kernelOf } from './summary';
import { Unsaved } from './unsaved';
import type { Views } from './views';

/** The engine waits far longer than this before it turns to another route. */
const LEASE_MS = 2000;
/** How long after the kernel has finished the engine may take to end the run here. */
const RUN_END_MS = 2000;

export function refused(why: Refusal): Answer {
  return { type: 'refused', why };
}

/** A notebook that is open and loaded in this page, in any number of views. */
export class Tab {
  constructor(
    private readonly _context: NotebookContext,
    readonly views: Views,
    private readonly _documents: IDocumentManager
  ) {
    const { model } = _context;
    this._cells = new Cells(
      model,
      index => views.release(index),
      id => views.hasCursorIn(id) || this.runs.isRunByUser(id)
    );
    this._unsaved = new Unsaved(model);
    this._disk = new Disk(_context, _documents.services.contents, this._unsaved);
    this.runs = new Runs(this._cells, views, this._unsaved);

    model.contentChanged.connect(() => this._checkSoon());
    model.stateChanged.connect(() => this._checkSoon());
    model.cells.changed.connect(() => queueMicrotask(() => this._onCellsChanged()));
    this._disk.synced.connect((_, how) => {
      if (how === 'loaded') {
        this.runs.noteLoad();
      }
      this._checkSoon();
    });
    this._disk.userTaskChanged.connect(() => this._checkSoon());
    _context.pathChanged.connect(() => this._changed.emit());
    _context.sessionContext.iopubMessage.connect((_, message) => this._watchKernel(message));
  }

  readonly runs: Runs;

  /** Emitted when `state` has changed. */
  get changed(): ISignal<this, void> {
    return this._changed;
  }

  get state(): OpenNotebook {
    const { path, localPath, model } = this._context;
    const shared = model.collaborative ?? false;
    // Older versions of jupyter-collaboration show the server's files as a drive of their own.
    return {
      path: shared ? localPath : path,
      dirty: this._isDirty,
      focused_at: this._focusedAt,
      shared
    };
  }

  async answer(ask: Ask): Promise<Answer> {
    switch (ask.type) {
      case 'probe':
        return this._disk.inTurn(() => this._probe());
      case 'cell': {
        const json = this._cells.json(ask.cell_id);
        return json === null ? { type: 'stale' } : { type: 'cell', json };
      }
      case 'apply':
        return this._disk.inTurn(() => this._apply(ask.lease, ask.ops, ask.runs));
      case 'progress':
        return this.runs.show(ask);
    }
  }

  /** Runs `task` while the tab neither saves nor loads. */
  inTurn<T>(task: () => Promise<T>): Promise<T> {
    return this._disk.inTurn(task);
  }

  noteFocus(): void {
    this._focusedAt = Date.now();
    this._changed.emit();
    this.catchUpSoon();
  }

  catchUpSoon(): void {
    if (!this._isAboutToLook && !this.state.shared) {
      this._isAboutToLook = true;
      const look = () => {
        this._isAboutToLook = false;
        return this._catchUp();
      };
      this._disk.inTurn(look).catch(console.warn);
    }
  }

  /** The engine has written the file. To undo a creation it removes it, or puts back no notebook. */
  async followSave(): Promise<void> {
    const isUndone = await this._disk
      .inTurn(() => this._catchUp())
      .then(
        file => file.is === 'gone',
        () => !this._context.isDisposed && looksEmpty(this._context.model)
      );
    if (isUndone && !this._context.isDisposed && !this._holdsWork) {
      const { path } = this.state;
      this.views.panels.forEach(panel => panel.dispose());
      await this._documents.services.sessions.stopIfNeeded(path);
    }
  }

  /** What is edited in a shared notebook is safe in its room. */
  private get _holdsWork(): boolean {
    return !this.state.shared && this._unsaved.byAnyone;
  }

  /** A slow save, even of a clean tab, would overwrite what the engine wrote meanwhile. */
  private get _mustNotBePassedOver(): boolean {
    return this._disk.isSavingForUser || this._holdsWork;
  }

  /** Reloads a clean tab that is behind its file, and says how they stand then. */
  private async _catchUp(): Promise<IFileState> {
    const file = await this._disk.state();
    const { model, isDisposed } = this._context;
    if (isDisposed) {
      return { ...file, is: 'gone' };
    }
    if (file.is !== 'changed' || this._holdsWork) {
      return file;
    }
    if (!this.state.shared) {
      await this._disk.reload(content =>
        this.views.change(null, () => merge(model, this._cells, content))
      );
    }
    return this._context.isDisposed || this._holdsWork ? file : { ...file, is: 'same' };
  }

  private async _probe(): Promise<Answer> {
    const file = await this._catchUp();
    if (this._context.isDisposed) {
      return refused({ type: 'not_open' });
    }
    if (file.is !== 'same') {
      return refused({ type: this._holdsWork ? 'conflict' : 'not_open' });
    }
    const cells = this._cells.summaries();
    const id = UUID.uuid4();
    this._lease = { id, endsAt: performance.now() + LEASE_MS, writable: file.writable };
    return { type: 'cells', lease: id, cells, kernel: kernelOf(this._context.model) };
  }

  /** Nothing is awaited between the checks and the change. */
  private async _apply(leaseId: string, ops: Op[], runs: string[]): Promise<Answer> {
    if (this._context.isDisposed) {
      return refused({ type: 'not_open' });
    }
    runs.forEach(run => this.runs.pause(run));
    if (runs.some((run, at) => this.runs.isTakenOver(run, ops[at]?.id ?? ''))) {
      return { type: 'taken_over' };
    }
    const lease = this._lease;
    const isLeased = lease?.id === leaseId && performance.now() < lease.endsAt;
    if (!isLeased || !canApply(this._cells.shared, ops)) {
      return { type: 'stale' };
    }
    if (!lease.writable || this._context.model.readOnly) {
      return refused({ type: 'read_only' });
    }
    const hasUserEdits = this._unsaved.byUser;
    const target = this._targetOf(runs.length > 0 ? ops.at(-1) : ops[0]);
    this.views.change(target, () => this._cells.apply(ops));
    runs.forEach(run => this.runs.forget(run));
    const saved = await this._save(hasUserEdits);
    // A tab that closed before it could save has taken the change with it.
    return saved.type === 'failed' && this._context.isDisposed
      ? refused({ type: 'not_open' })
      : { type: 'applied', saved };
  }

  private async _save(hasUserEdits: boolean): Promise<Saved> {
    if (this.state.shared) {
      return { type: 'yes' };
    }
    if (!hasUserEdits) {
      this._unsaved.excuseAll();
    } else if (!this._documents.autosave) {
      this._unsaved.noteAgentChange();
      return { type: 'left_dirty' };
    }
    try {
      await this._disk.save();
      return { type: 'yes' };
    } catch (error) {
      this._unsaved.noteAgentChange();
      this._checkSoon();
      return { type: 'failed', reason: describeError(error) };
    }
  }

  /** A deleted cell is shown by its neighbour. */
  private _targetOf(op: Op | undefined): ITarget | null {
    if (op?.op === 'delete') {
      const cells = this._cells.shared;
      const index = cells.findIndex(cell => cell.id === op.id);
      const neighbour = cells[index - 1] ?? cells[index + 1];
      return neighbour ? { cellId: neighbour.id, part: 'input' } : null;
    }
    return op ? { cellId: op.id, part: op.op === 'set_outputs' ? 'output' : 'input' } : null;
  }

  /** The engine ends a run in one page only, and that may no longer be the one that shows it. */
  private _watchKernel({ header, parent_header, content }: KernelMessage.IMessage): void {
    const request = 'msg_type' in parent_header ? parent_header.msg_type : null;
    if (header.msg_type === 'status' && request === 'execute_request') {
      clearTimeout(this._runEnd);
      if ('execution_state' in content && content.execution_state === 'idle') {
        this._runEnd = setTimeout(() => this._context.isDisposed || this.runs.pause(), RUN_END_MS);
      }
    }
  }

  private _onCellsChanged(): void {
    if (!this._context.isDisposed && !this._disk.isLoading) {
      this.runs.noteCellsChanged();
    }
  }

  /** The model signals in the middle of a change, so the check waits for the end of it. */
  private _checkSoon(): void {
    if (this._isAboutToCheck) {
      return;
    }
    this._isAboutToCheck = true;
    queueMicrotask(() => {
      this._isAboutToCheck = false;
      if (!this._context.isDisposed && this._mustNotBePassedOver !== this._isDirty) {
        this._isDirty = !this._isDirty;
        this._changed.emit();
      }
    });
  }

  private readonly _cells: Cells;
  private readonly _unsaved: Unsaved;
  private readonly _disk: Disk;
  private readonly _changed = new Signal<this, void>(this);
  private _lease: { id: string; endsAt: number; writable: boolean } | null = null;
  private _runEnd: ReturnType<typeof setTimeout> | undefined;
  private _focusedAt = 0;
  private _isDirty = false;
  private _isAboutToCheck = false;
  private _isAboutToLook = false;
}
