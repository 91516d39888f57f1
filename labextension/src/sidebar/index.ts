import {
  ILabShell,
  ILayoutRestorer,
  type JupyterFrontEnd,
  type JupyterFrontEndPlugin
} from '@jupyterlab/application';
import { ICommandPalette } from '@jupyterlab/apputils';
import { IDocumentManager } from '@jupyterlab/docmanager';
import { IDefaultFileBrowser } from '@jupyterlab/filebrowser';
import { INotebookTracker } from '@jupyterlab/notebook';
import { IRenderMimeRegistry } from '@jupyterlab/rendermime';
import { IStateDB } from '@jupyterlab/statedb';
import { Board, ChatSession, EngineClient, ModeMemory, Shelf } from '@langstage/chat';
import { UUID } from '@lumino/coreutils';

import { type EngineSocket, IEngineSocket } from '../engine';
import { jupyterTransport } from '../engine/transport';
import { addCellCommands } from './cell-commands';
import { addChatCommands } from './chat-commands';
import { showErrorActions } from './error-actions';
import { LabHost } from './host';
import { addNotebookCommands } from './notebook-commands';
import { ChatPanel } from './panel';
import { browserStorage, keyFor, tabStorage } from './tab-storage';
import { followTask } from './task-socket';
import { notifyOfTasks } from './task-notifications';
import { ThreadMemory } from './thread-memory';

const PALETTE_CATEGORY = 'LangStage';
const WIDENED = 'langstage-jupyter:widened';

export const sidebarPlugin: JupyterFrontEndPlugin<void> = {
  id: 'langstage-jupyter:sidebar',
  description: 'Adds the LangStage chat and its commands.',
  autoStart: true,
  requires: [IEngineSocket, IDocumentManager, INotebookTracker, IRenderMimeRegistry, IStateDB],
  optional: [IDefaultFileBrowser, ICommandPalette, ILayoutRestorer, ILabShell],
  activate
};

function activate(
  app: JupyterFrontEnd,
  socket: EngineSocket,
  documents: IDocumentManager,
  notebooks: INotebookTracker,
  rendermime: IRenderMimeRegistry,
  state: IStateDB,
  browser: IDefaultFileBrowser | null,
  palette: ICommandPalette | null,
  restorer: ILayoutRestorer | null,
  labShell: ILabShell | null
): void {
  const memory = new ThreadMemory(state);
  const { serverSettings } = app.serviceManager;
  const engine = new EngineClient(jupyterTransport(serverSettings, socket));
  const shelf = new Shelf(tabStorage(), `${keyFor('unsent')}:`);
  const modes = new ModeMemory(browserStorage(), keyFor('mode'));
  const session = new ChatSession(engine, UUID.uuid4, shelf, modes);
  // The saved state is read only once every plugin has been activated, so this is not awaited.
  void memory.recall().then(threadId => {
    session.openThread(threadId ?? UUID.uuid4());
    memory.follow(session);
    connect(session, socket);
  });

  const host = new LabHost({
    shell: app.shell,
    commands: app.commands,
    labShell,
    documents,
    notebooks,
    rendermime,
    browser
  });
  const board = new Board(engine, {
    follow: id => followTask(serverSettings, socket, id),
    reveal: () => panel.showTasks()
  });
  socket.message.connect((_, { type }) => type === 'board' && board.refresh());
  if (socket.isConnected) {
    board.refresh();
  }
  const panel: ChatPanel = new ChatPanel(app.shell, session, board, host);
  notifyOfTasks(board, panel);
  app.shell.add(panel, 'right', { rank: 50 });
  restorer?.add(panel, panel.id);
  void app.restored.then(() => panel.addClass('ls-mod-restored'));
  void app.restored.then(() => widenOnce(panel, state));

  const commands = [
    ...addChatCommands(app, panel),
    ...addCellCommands(app, panel, notebooks),
    ...addNotebookCommands(app, panel, notebooks)
  ];
  commands.forEach(command => palette?.addItem({ command, category: PALETTE_CATEGORY }));
  showErrorActions(notebooks, panel);
}

/** JupyterLab's workspace holds the width from then on. */
async function widenOnce(panel: ChatPanel, state: IStateDB): Promise<void> {
  if (!(await state.fetch(WIDENED))) {
    await panel.widen();
    await state.save(WIDENED, true);
  }
}

function connect(session: ChatSession, socket: EngineSocket): void {
  socket.message.connect((_, message) => {
    if (message.type === 'events') {
      session.receive(message);
    } else if (message.type === 'visitor') {
      session.noteVisitor(message.thread_id, message.name);
    }
  });
  socket.connected.connect(() => session.resume());
  socket.disconnected.connect(() => void session.checkHealth());
  void session.checkHealth();
}
