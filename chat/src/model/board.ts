import type { ChatRequest } from '../protocol';
import type { IEngine } from './engine';
import { Live } from './live';
import { describeError } from './session';
import { Store } from './store';
import type { TaskSession } from './task-session';
import { threadOfTask } from './tasks';

/** Of each column. */
const FIRST_CARDS = 25;
const MORE_CARDS = 100;

/** A task's thread on a socket of its own, so that the user's chat goes on beside it. */
export interface IFollowed {
  readonly session: TaskSession;
  close(): void;
}

interface IBoardPage {
  follow(taskId: string): IFollowed;
  /** Brings the board into view. */
  reveal(): void;
}

interface IBoardState {
  readonly open: IFollowed | null;
  /** Why the user's last action failed. */
  readonly error: string | null;
}

/** The background tasks, the one that is open, and what the user can do with them. */
export class Board extends Store<IBoardState> {
  constructor(
    private readonly _engine: IEngine,
    private readonly _page: IBoardPage
  ) {
    super({ open: null, error: null });
  }

  readonly columns = new Live(() => this._engine.board(this._limit));

  get openId(): string | null {
    return this.state.open?.session.taskId ?? null;
  }

  /** Call whenever the engine says that the board has changed. */
  refresh(): void {
    this.columns.refresh();
    this.state.open?.session.details.refresh();
  }

  showMore(): void {
    this._limit += MORE_CARDS;
    this.columns.refresh();
  }

  /** Shows a task, or with null all of them. */
  show(id: string | null): void {
    this.select(id);
    this._page.reveal();
  }

  /** Like `show`, but leaves the board in or out of view. */
  select(id: string | null): void {
    if (id !== this.openId) {
      this.close();
      const open = id === null ? null : this._page.follow(id);
      open?.session.details.refresh();
      this.update({ open });
    }
  }

  close(): void {
    this.state.open?.close();
    this.update({ open: null, error: null });
  }

  /** Resolves to the task's id, and rejects with the reason if the engine refuses. */
  add(request: ChatRequest & { title?: string }): Promise<string> {
    return this._engine.addTask(request);
  }

  cancel(id: string): void {
    this._attempt(this._engine.cancelTask(id));
  }

  retry(id: string): void {
    this._attempt(this._engine.retryTask(id));
  }

  delete(id: string): void {
    const deleting = this._engine.deleteThread(threadOfTask(id));
    this._attempt(deleting.then(() => id === this.openId && this.close()));
  }

  dismissError(): void {
    this.update({ error: null });
  }

  private _attempt(action: Promise<unknown>): void {
    this.dismissError();
    action.catch((error: unknown) => this.update({ error: describeError(error) }));
  }

  private _limit = FIRST_CARDS;
}
