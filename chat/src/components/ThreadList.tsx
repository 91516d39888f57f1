import React, { useEffect, useRef, useState } from 'react';

import { timeOrDate } from '../model/format';
import type { ThreadSummary } from '../protocol';
import { IconButton } from './Icon';
import { useServices, useSession } from './services';

const ROWS_AT_ONCE = 100;

export function ThreadList({ onClose }: { onClose: () => void }): JSX.Element {
  const { session } = useServices();
  const threads = useSession(state => state.threads);
  const [filter, setFilter] = useState('');
  const [limit, setLimit] = useState(ROWS_AT_ONCE);
  const filterBox = useRef<HTMLInputElement>(null);
  useEffect(() => void session.listThreads(), [session]);

  const shown = threads?.filter(({ title }) => title.toLowerCase().includes(filter.toLowerCase()));
  return (
    <section
      className="ls-threads"
      aria-label="Threads"
      onKeyDown={({ key }) => key === 'Escape' && onClose()}
    >
      <input
        ref={filterBox}
        type="search"
        className="ls-field"
        aria-label="Filter threads"
        placeholder="Filter threads"
        autoFocus
        value={filter}
        onChange={({ target }) => setFilter(target.value)}
      />
      {shown?.length === 0 && (
        <p className="ls-remark">
          {filter ? 'No thread matches.' : 'Your conversations will be listed here.'}
        </p>
      )}
      <ul>
        {shown?.slice(0, limit).map(thread => (
          <ThreadRow
            key={thread.id}
            thread={thread}
            onOpen={onClose}
            onGone={() => filterBox.current?.focus()}
          />
        ))}
        {shown && shown.length > limit && (
          <li className="ls-thread">
            <button type="button" className="ls-text-button" onClick={() => setLimit(2 * limit)}>
              Show more
            </button>
          </li>
        )}
      </ul>
    </section>
  );
}

interface IThreadRowProps {
  thread: ThreadSummary;
  onOpen: () => void;
  onGone: () => void;
}

function ThreadRow({
  thread: { id, title, updated_at },
  onOpen,
  onGone
}: IThreadRowProps): JSX.Element {
  const { session } = useServices();
  const current = useSession(state => state.threadId === id);
  // `back` looks like `shown`, and takes the focus that the closed control had.
  const [mode, setMode] = useState<'shown' | 'renaming' | 'deleting' | 'back'>('shown');

  const escape = (event: React.KeyboardEvent) => {
    if (event.key === 'Escape') {
      event.stopPropagation();
      setMode('back');
    }
  };

  if (mode === 'renaming') {
    return (
      <li className="ls-thread" onKeyDown={escape}>
        <form
          onSubmit={event => {
            event.preventDefault();
            const next = event.currentTarget.querySelector('input')?.value.trim();
            if (next && next !== title) {
              void session.renameThread(id, next);
            }
            setMode('back');
          }}
        >
          <input
            className="ls-field"
            aria-label="Thread title"
            defaultValue={title}
            autoFocus
            onFocus={({ target }) => target.select()}
          />
          <IconButton type="submit" icon="ok" label="Save title" />
        </form>
      </li>
    );
  }
  if (mode === 'deleting') {
    return (
      <li className="ls-thread ls-confirm" onKeyDown={escape}>
        <p>Delete “{title}”? Its edits stay, and can no longer be undone.</p>
        <button
          type="button"
          className="ls-button ls-danger"
          onClick={() => {
            void session.deleteThread(id);
            setMode('shown');
            onGone();
          }}
        >
          Delete
        </button>
        <button type="button" className="ls-button" autoFocus onClick={() => setMode('back')}>
          Keep
        </button>
      </li>
    );
  }
  return (
    <li className="ls-thread" aria-current={current}>
      <button
        type="button"
        className="ls-thread-open"
        title={title}
        autoFocus={mode === 'back'}
        onClick={() => {
          session.openThread(id);
          onOpen();
        }}
      >
        <span className="ls-thread-title">{title}</span>{' '}
        <span className="ls-muted">{timeOrDate(updated_at)}</span>
      </button>
      <IconButton
        icon="rename"
        label={`Rename ${title}`}
        title="Rename"
        onClick={() => setMode('renaming')}
      />
      <IconButton
        icon="trash"
        label={`Delete ${title}`}
        title="Delete"
        onClick={() => setMode('deleting')}
      />
    </li>
  );
}
