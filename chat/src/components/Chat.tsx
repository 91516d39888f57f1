import React, {
  forwardRef,
  useEffect,
  useImperativeHandle,
  useMemo,
  useRef,
  useState
} from 'react';

import type { IHost } from '../host';
import type { Board } from '../model/board';
import { downloadThread } from '../model/download';
import {
  type ChatSession,
  type IDraft,
  isBusy,
  type ISessionState,
  needsModel
} from '../model/session';
import { Announcer } from './Announcer';
import { LiveChecklist } from './Checklist';
import { Composer, type IComposerHandle } from './Composer';
import { Controls } from './Controls';
import { Conversation } from './Conversation';
import { EmptyState } from './EmptyState';
import { ErrorNotice, Header, HealthNotice, VisitorNotice } from './Header';
import { ModelPicker } from './ModelPicker';
import { Queue } from './Queue';
import { type IServices, ServicesContext, useServices, useSession } from './services';
import { TaskList, TasksButton } from './tasks/TaskList';
import { ThreadList } from './ThreadList';

interface IChatProps {
  session: ChatSession;
  host: IHost;
  board: Board;
  /** The host has no place of its own for the board. */
  listsTasks?: boolean;
}

/** For a host's commands. */
export interface IChatHandle {
  /** Puts the keyboard in the input. */
  focus(): void;
  showConversation(): void;
  showThreads(): void;
  showTasks(): void;
}

/** The whole chat. It fills its parent, and takes its look from the `--ls-*` CSS variables. */
export const Chat = forwardRef<IChatHandle, IChatProps>(function Chat(props, handle) {
  const { session, host, board, listsTasks } = props;
  // A new object for each request, so that asking for the focus twice works twice.
  const [view, setView] = useState<IView>({ shows: 'conversation', focus: false });
  const services = useMemo<IServices>(
    () => ({
      session,
      host,
      board,
      attempt: action => void session.attempt(action),
      showModels: () => setView({ shows: 'models', focus: false })
    }),
    [session, host, board]
  );
  return (
    <ServicesContext.Provider value={services}>
      <Layout handle={handle} view={view} setView={setView} listed={listsTasks ? board : null} />
    </ServicesContext.Provider>
  );
});

interface IView {
  shows: 'conversation' | 'threads' | 'tasks' | 'models';
  /** The input is to have the keyboard. */
  focus: boolean;
}

interface ILayoutProps {
  handle: React.Ref<IChatHandle>;
  view: IView;
  setView: (view: IView) => void;
  /** The board, if it is shown here. */
  listed: Board | null;
}

function Layout({ handle, view, setView, listed }: ILayoutProps): JSX.Element {
  const { session } = useServices();
  const threadId = useSession(state => state.threadId);
  const activity = useSession(activityOf);
  const setup = useSession(state => state.setup);
  const isFirstRun = useSession(
    state => needsModel(state) && !state.loading && state.transcript.turns.length === 0
  );
  const composer = useRef<IComposerHandle>(null);
  const [listing, requested] = [view.shows === 'threads', view.shows === 'models'];
  const showsTasks = view.shows === 'tasks';
  const isAway = listing || showsTasks;
  const picking = !!setup?.is_built_in && !isAway && (requested || isFirstRun);
  const converse = () => setView({ shows: 'conversation', focus: true });
  const list = () => setView({ shows: 'threads', focus: false });
  const showTasks = () => setView({ shows: 'tasks', focus: false });
  const showModels = () => setView({ shows: 'models', focus: false });
  const edit = (draft: IDraft) => composer.current?.add(draft);

  // A button that removes itself, such as Retry, would leave the keyboard nowhere.
  const keepFocus = ({ target }: React.MouseEvent) =>
    requestAnimationFrame(() => {
      if (!(target as Node).isConnected && document.activeElement === document.body) {
        composer.current?.focus();
      }
    });

  useEffect(() => {
    if (view.focus) {
      composer.current?.focus();
    }
  }, [view]);

  useImperativeHandle(handle, () => ({
    focus: () => composer.current?.focus(),
    showConversation: converse,
    showThreads: list,
    showTasks
  }));

  return (
    <div className="ls-chat" data-activity={activity} onClick={keepFocus}>
      <Header
        listing={listing}
        onToggleList={listing ? converse : list}
        onClear={() => {
          session.clear();
          converse();
        }}
        onExport={() => void downloadThread(session)}
      >
        {listed && (
          <TasksButton
            board={listed}
            pressed={showsTasks}
            onToggle={showsTasks ? converse : showTasks}
          />
        )}
      </Header>
      <VisitorNotice onShow={converse} />
      {!picking && <HealthNotice />}
      {picking && <ModelPicker setup={setup} requested={requested} onClose={converse} />}
      {listing && <ThreadList onClose={converse} />}
      {listed && showsTasks && <TaskList board={listed} onToggle={converse} />}
      <div className="ls-pane" hidden={isAway || picking}>
        <Conversation
          key={threadId}
          empty={<EmptyState onPick={message => edit({ message, context: {}, images: [] })} />}
        />
      </div>
      <ErrorNotice />
      <div className="ls-footer" hidden={isAway}>
        <LiveChecklist />
        <Queue onEdit={edit} />
        <Composer ref={composer} onSubmit={converse} />
        <Controls picking={picking} onTogglePicker={requested ? converse : showModels} />
      </div>
      <Announcer />
    </div>
  );
}

function activityOf(state: ISessionState): 'loading' | 'working' | 'idle' {
  if (state.loading) {
    return 'loading';
  }
  const queued = state.queue.some(({ held }) => !held) && !needsModel(state);
  return isBusy(state) || state.undoing || queued ? 'working' : 'idle';
}
