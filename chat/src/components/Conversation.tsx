import React, { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from 'react';

import { dataUrl } from '../model/attachments';
import type { ITurn } from '../model/transcript';
import { IconButton } from './Icon';
import { useSession } from './services';
import { TurnView, UserMessage, Working } from './TurnView';
import { useFollow } from './useFollow';

/** How many messages and steps are drawn at first, and added by each "Show earlier". */
const PAGE_ITEMS = 60;

/** The thread's transcript, or `empty` if it has none. Give it a new `key` for each thread. */
export function Conversation({ empty }: { empty: ReactNode }): JSX.Element {
  const turns = useSession(state => (state.loading ? null : state.transcript.turns));
  const sending = useSession(state => state.sending);
  const scroller = useRef<HTMLDivElement>(null);
  const content = useRef<HTMLDivElement>(null);
  const { following, follow, pause } = useFollow(scroller, content);
  const [first, setFirst] = useState<number | null>(null);

  // Old turns leave the page only while the user is at the end, never under their eyes.
  const recent = turns ? pageStart(turns, turns.length) : null;
  const [lastRecent, setLastRecent] = useState(recent);
  if (following && recent !== lastRecent) {
    setLastRecent(recent);
    setFirst(null);
  }
  const start = first ?? lastRecent ?? 0;

  useEffect(() => {
    if (sending) {
      follow();
    }
  }, [sending, follow]);

  // Browsers keep the view steady as content is added above it, but not at the very top.
  const anchor = useRef<{ turn: Element; top: number } | null>(null);
  const showFrom = (index: number) => {
    const turn = content.current?.querySelector<HTMLElement>('.ls-turn');
    anchor.current = turn ? { turn, top: turn.getBoundingClientRect().top } : null;
    turn?.focus({ preventScroll: true });
    pause();
    setFirst(index);
  };
  useLayoutEffect(() => {
    if (anchor.current) {
      const { turn, top } = anchor.current;
      scroller.current?.scrollBy({ top: turn.getBoundingClientRect().top - top });
      anchor.current = null;
    }
  }, [first]);

  return (
    <div className="ls-conversation">
      <div
        ref={scroller}
        className="ls-log"
        role="log"
        aria-label="Conversation"
        aria-live="off"
        tabIndex={0}
        onClickCapture={({ target }) => {
          if (target instanceof Element && target.closest('[aria-expanded=false]')) {
            pause();
          }
        }}
      >
        <div ref={content} className="ls-turns">
          {turns && start > 0 && (
            <button
              type="button"
              className="ls-text-button ls-earlier"
              onClick={() => showFrom(pageStart(turns, start))}
            >
              Show earlier messages
            </button>
          )}
          {turns?.slice(start).map(turn => (
            <TurnView key={turn.seq} turn={turn} latest={!sending && turn === turns.at(-1)} />
          ))}
          {sending && (
            <article className="ls-turn">
              <UserMessage message={sending.message} context={sending.context}>
                {sending.images.map((image, index) => (
                  <img
                    key={index}
                    className="ls-thumbnail"
                    src={dataUrl(image)}
                    alt="Attached image"
                  />
                ))}
              </UserMessage>
              <Working />
            </article>
          )}
        </div>
      </div>
      {turns?.length === 0 && !sending && empty}
      {!following && (
        <IconButton
          className="ls-icon-button ls-to-end"
          icon="down"
          label="Go to the end"
          onClick={follow}
        />
      )}
    </div>
  );
}

/** The index of the first turn of the page that ends before `end`. */
function pageStart(turns: readonly ITurn[], end: number): number {
  let start = end;
  for (let items = 0; start > 0 && items < PAGE_ITEMS;) {
    start -= 1;
    items += 1 + (turns[start]?.items.length ?? 0);
  }
  return start;
}
