import type { JupyterFrontEnd } from '@jupyterlab/application';
import { CodeCell } from '@jupyterlab/cells';
import type { IDocumentManager } from '@jupyterlab/docmanager';
import { type INotebookTracker, NotebookActions, type NotebookPanel } from '@jupyterlab/notebook';
import type { Contents } from '@jupyterlab/services';
import { type Answer, type Ask, describeError, type FromPage, type ToPage } from '@langstage/chat';

import type { EngineSocket } from '../engine';
import type { NotebookContext } from './disk';
import { openQuietly } from './opening';
import { Staleness } from './staleness';
import { refused, Tab } from './tab';
import { Views } from './views';

/** Tells the engine which notebooks this page has open, and passes on what it asks of them. */
export class Bridge {
  constructor(
    private readonly _socket: EngineSocket,
    private readonly _documents: IDocumentManager,
    private readonly _app: JupyterFrontEnd
  ) {}

  /** The bridge lasts as long as the page. */
  start(notebooks: INotebookTracker): void {
    notebooks.forEach(panel => void this._add(panel));
    notebooks.widgetAdded.connect((_, panel) => void this._add(panel));
    this._documents.services.contents.fileChanged.connect((_, change) => this._onFile(change));
    this._renameBetweenSaves();
    NotebookActions.executionScheduled.connect((_, { notebook, cell }) => {
      const tab = [...this._tabs].find(([context]) => context.model === notebook.model)?.[1];
      if (cell instanceof CodeCell) {
        void tab?.runs.noteUserRun(cell);
      }
    });

    this._socket.message.connect((_, message) => this._receive(message));
    this._socket.connected.connect(() => {
      this._report();
      // The file may have been written while no word of it could arrive.
      this._tabs.forEach(tab => tab.catchUpSoon());
      this._tabs.forEach(tab => this._staleness.get(tab)?.reportAnew());
    });
    this._socket.disconnected.connect(() => {
      this._connection++;
      this._pauseRuns();
    });

    document.addEventListener('focusin', event => this._onFocus(event.relatedTarget));
    window.addEventListener('focus', () => this._onFocus(null));
    window.addEventListener('pageshow', () => this._setLeft(false));
    window.addEventListener('pagehide', () => this._setLeft(true));
    this._report();
  }

  private async _add(panel: NotebookPanel): Promise<void> {
    const { context } = panel;
    await context.ready;
    if (panel.isDisposed) {
      return;
    }
    let tab = this._tabs.get(context);
    if (!tab) {
      tab = new Tab(context, new Views(), this._documents);
      this._tabs.set(context, tab);
      this._staleness.set(tab, new Staleness(context, tab, message => this._socket.send(message)));
      tab.changed.connect(() => this._report());
      context.disposed.connect(() => {
        this._tabs.delete(context);
        this._report();
      });
    }
    tab.views.add(panel);
    tab.noteFocus();
    const rerun = () =>
      void this._app.commands.execute('langstage:run-stale', { path: context.localPath });
    this._staleness.get(tab)?.addView(panel, rerun);
  }

  private _receive(message: ToPage): void {
    if (message.type === 'ask') {
      void this._answer(message.id, message.path, message.ask);
    } else if (message.type === 'saved') {
      this._tabAt(message.path)?.followSave().catch(console.warn);
    } else if (message.type === 'marks') {
      const tab = this._tabAt(message.path);
      if (tab) {
        this._staleness.get(tab)?.show(message.marks);
      }
    } else if (message.type === 'created') {
      this._tabAt(message.path)?.catchUpSoon();
      openQuietly(message.path, this._documents, this._app.shell).catch(console.warn);
    }
  }

  private async _answer(id: number, path: string, ask: Ask): Promise<void> {
    const [connection, tab] = [this._connection, this._tabAt(path)];
    const failure = (error: unknown) => refused({ type: 'error', message: describeError(error) });
    const answer = tab ? await tab.answer(ask).catch(failure) : refused({ type: 'not_open' });
    const send = (answer: Answer) => {
      if (answer.type === 'refused' && ask.type !== 'cell') {
        tab?.runs.pause();
      }
      // The engine numbers its questions anew on each connection.
      if (connection === this._connection) {
        this._socket.send({ type: 'answer', id, answer });
      }
    };
    try {
      send(answer);
    } catch (error) {
      send(failure(error));
    }
  }

  /** A save that overlapped a rename would go to the old path, and make that file anew. */
  private _renameBetweenSaves(): void {
    const { contents } = this._documents.services;
    const rename = contents.rename.bind(contents);
    contents.rename = (from, to) => {
      const afterSaves = ([tab, ...others]: Tab[]): Promise<Contents.IModel> =>
        tab ? tab.inTurn(() => afterSaves(others)) : rename(from, to);
      const isMoved = ({ state }: Tab) => `${state.path}/`.startsWith(`${from}/`);
      return afterSaves([...this._tabs.values()].filter(isMoved));
    };
  }

  private _onFile({ type, oldValue, newValue }: Contents.IChangedArgs): void {
    if (type === 'rename' && oldValue?.path && newValue?.path) {
      this._renames.push({ type: 'renamed', from: oldValue.path, to: newValue.path });
      this._report();
    }
  }

  /** A user who comes to the page, or to its chat, has the notebooks that it shows in view. */
  private _onFocus(from: EventTarget | null): void {
    const isEntered = (panel: NotebookPanel) =>
      panel.isVisible && !(from instanceof Node && panel.node.contains(from));
    for (const tab of this._tabs.values()) {
      if (tab.views.panels.some(isEntered)) {
        tab.noteFocus();
      }
    }
  }

  private _setLeft(hasLeft: boolean): void {
    this._hasLeft = hasLeft;
    this._pauseRuns();
    this._report();
  }

  private _report(): void {
    if (this._socket.isConnected) {
      this._renames.splice(0).forEach(rename => this._socket.send(rename));
      const open = this._hasLeft ? [] : [...this._tabs.values()].map(tab => tab.state);
      this._socket.send({ type: 'notebooks', open });
    }
  }

  private _pauseRuns(): void {
    this._tabs.forEach(tab => tab.runs.pause());
  }

  private _tabAt(path: string): Tab | undefined {
    return [...this._tabs.values()].find(tab => tab.state.path === path);
  }

  private readonly _tabs = new Map<NotebookContext, Tab>();
  private readonly _staleness = new WeakMap<Tab, Staleness>();
  /** Those that wait for a connection. */
  private readonly _renames: FromPage[] = [];
  private _connection = 0;
  private _hasLeft = false;
}
