import { type RefObject, useCallback, useEffect, useRef, useState } from 'react';

const NEAR_END_PX = 24;

interface IFollow {
  following: boolean;
  follow: () => void;
  /** Stops following, so that what the user is about to open stays where it is. */
  pause: () => void;
}

/** Keeps a scroller at its end as its content grows, until the user scrolls up. */
export function useFollow(
  scroller: RefObject<HTMLElement>,
  content: RefObject<HTMLElement>
): IFollow {
  const [following, setFollowing] = useState(true);
  const pinned = useRef(true);

  const follow = useCallback(() => {
    pinned.current = true;
    setFollowing(true);
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, [scroller]);

  const pause = useCallback(() => void (pinned.current = false), []);

  useEffect(() => {
    const view = scroller.current;
    if (!view || !content.current) {
      return;
    }
    const atEnd = () => view.scrollHeight - view.scrollTop - view.clientHeight < NEAR_END_PX;
    let lastTop = view.scrollTop;
    const onScroll = () => {
      // Content can grow between our own scroll and its event, so only moving up lets go.
      pinned.current = atEnd() || (pinned.current && view.scrollTop >= lastTop);
      lastTop = view.scrollTop;
      setFollowing(pinned.current);
    };
    const observer = new ResizeObserver(() => {
      if (view.clientHeight === 0) {
        return;
      }
      if (pinned.current || atEnd()) {
        follow();
        lastTop = view.scrollTop;
      } else {
        setFollowing(false);
      }
    });
    observer.observe(view);
    observer.observe(content.current);
    view.addEventListener('scroll', onScroll, { passive: true });
    return () => {
      observer.disconnect();
      view.removeEventListener('scroll', onScroll);
    };
  }, [scroller, content, follow]);

  return { following, follow, pause };
}
