import {
  Board,
  ChatSession,
  Live,
  ModeMemory,
  Shelf,
  storageIfAllowed,
  TaskNews
} from '@langstage/chat';

import { CANVAS_FOLDER, listCanvas } from '../server/canvas';
import { Changes } from '../server/changes';
import type { IConfig } from '../server/config';
import { Connection } from '../server/connection';
import { engineOver, followTask } from '../server/engine';
import { UNREACHABLE } from '../server/http';
import { webHost } from './host';
import { BOARD_TAB, Navigation } from './navigation';
import { Prompts } from './prompts';
import type { IPage } from './services';
import { Theme } from './theme';
import { keepThreadInUrl, newThreadId } from './thread-url';

/** Wires the page's models together, and connects them to the server. */
export function startPage(config: IConfig): IPage {
  // Workspaces take turns at one address.
  const keyFor = (subject: string) => `langstage:${config.workspace_name}:${subject}`;
  const tabStorage = storageIfAllowed('sessionStorage');
  const changes = new Changes();
  const canvas = new Live(listCanvas);
  if (config.show_canvas) {
    changes.watch(CANVAS_FOLDER, Infinity, canvas.refresh);
  }
  const connection: Connection = new Connection({
    onMessage(message) {
      if (message.type === 'events') {
        session.receive(message);
      } else if (message.type === 'board') {
        board.refresh();
      } else if (message.type === 'files') {
        changes.report(message.changes.map(({ path }) => path.replace(/^\//, '')));
      }
    },
    onOpen() {
      changes.report([]);
      void session.checkHealth();
      if (session.state.error === UNREACHABLE) {
        session.dismissError();
      }
    },
    onRetry: () => connection.watch(session.state.threadId, session.state.transcript.seq)
  });
  const engine = engineOver(connection);
  const session = new ChatSession(
    engine,
    newThreadId,
    new Shelf(tabStorage, keyFor('unsent:')),
    new ModeMemory(storageIfAllowed('localStorage'), keyFor('mode'))
  );
  keepThreadInUrl(session);

  document.title = config.title;
  if (config.icon_url) {
    document.querySelector('link[rel=icon]')?.setAttribute('href', config.icon_url);
  }
  const navigation = new Navigation(tabStorage, keyFor('place'));
  const host = webHost(config, navigation);
  const board = new Board(engine, {
    follow: id => followTask(id, new Shelf(tabStorage, keyFor(`unsent:${id}:`))),
    reveal: () => navigation.showTab(BOARD_TAB)
  });
  board.select(navigation.state.task);
  board.subscribe(() => navigation.noteTask(board.openId));
  const news = new TaskNews(id => navigation.isInView(BOARD_TAB) && (board.openId ?? id) === id);
  board.columns.subscribe(() => news.take(board.columns.state.value));
  const [prompts, theme] = [new Prompts(), new Theme(config.theme)];
  return {
    config,
    session,
    host,
    board,
    news,
    connection,
    changes,
    canvas,
    navigation,
    prompts,
    theme
  };
}
