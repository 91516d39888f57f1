import React, {
  forwardRef,
  useEffect,
  useImperativeHandle,
  useMemo,
  useRef,
  useState
} from 'react';

import type { IHost } from '../host';
import { downloadThread } from '../model/download';
import { type ChatSession, type IDraft, isBusy, type ISessionState } from '../model/session';
import { Announcer } from './Announcer';
import { Composer, type IComposerHandle } from './Composer';
import { Conversation } from './Conversation';
import { EmptyState } from './EmptyState';
import { ErrorNotice, Header, HealthNotice } from './Header';
import { Queue } from './Queue';
import { type IServices, ServicesContext, useServices, useSession } from './services';
import { ThreadList } from './ThreadList';

export interface IChatProps {
  session: ChatSession;
  host: IHost;
}

/** For a host's commands. */
export interface IChatHandle {
  /** Puts the keyboard in the input. */
  focus(): void;
  showConversation(): void;
  showThreads(): void;
}

/** The whole chat. It fills its parent, and takes its look from the `--ls-*` CSS variables. */
export const Chat = forwardRef<IChatHandle, IChatProps>(function Chat({ session, host }, handle) {
  const services = useMemo<IServices>(
    () => ({ session, host, attempt: action => void session.attempt(action) }),
    [session, host]
  );
  return (
    <ServicesContext.Provider value={services}>
      <Layout handle={handle} />
    </ServicesContext.Provider>
  );
});

function Layout({ handle }: { handle: React.Ref<IChatHandle> }): JSX.Element {
  const { session } = useServices();
  const threadId = useSession(state => state.threadId);
  const activity = useSession(activityOf);
  const composer = useRef<IComposerHandle>(null);
  // A new object for each request, so that asking for the focus twice works twice.
  const [view, setView] = useState({ listing: false, focus: false });
  const converse = () => setView({ listing: false, focus: true });
  const list = () => setView({ listing: true, focus: false });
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
    showThreads: list
  }));

  return (
    <div className="ls-chat" data-activity={activity} onClick={keepFocus}>
      <Header
        listing={view.listing}
        onToggleList={view.listing ? converse : list}
        onClear={() => {
          session.clear();
          converse();
        }}
        onExport={() => void downloadThread(session)}
      />
      <HealthNotice />
      {view.listing && <ThreadList onClose={converse} />}
      <div className="ls-pane" hidden={view.listing}>
        <Conversation
          key={threadId}
          empty={<EmptyState onPick={message => edit({ message, context: {}, images: [] })} />}
        />
      </div>
      <ErrorNotice />
      <div className="ls-footer" hidden={view.listing}>
        <Queue onEdit={edit} />
        <Composer ref={composer} />
      </div>
      <Announcer />
    </div>
  );
}

function activityOf(state: ISessionState): 'loading' | 'working' | 'idle' {
  if (state.loading) {
    return 'loading';
  }
  const queued = state.queue.some(({ held }) => !held);
  return isBusy(state) || state.undoing || queued ? 'working' : 'idle';
}
