import React, { useEffect, useRef, useState } from 'react';

import { baseName, mentionKey } from '../model/context';
import { describeError } from '../model/session';
import type { Mention } from '../protocol';
import { Icon } from './Icon';
import { useServices } from './services';

export interface IMentionSearch {
  /** The query that `options` answer, which lags behind typing. */
  query: string | null;
  options: readonly Mention[];
  error: string | null;
  active: number;
  move: (by: number) => void;
}

const NOTHING = { query: null, options: [], error: null, active: 0 };

/** Asks the host for what `query` could mean. Null closes the search. */
export function useMentionSearch(query: string | null): IMentionSearch {
  const { host } = useServices();
  const [found, setFound] = useState<Omit<IMentionSearch, 'move'>>(NOTHING);

  useEffect(() => {
    if (query === null) {
      setFound(NOTHING);
      return;
    }
    let current = true;
    host.mentions(query).then(
      options => current && setFound({ ...NOTHING, query, options }),
      (error: unknown) => current && setFound({ ...NOTHING, query, error: describeError(error) })
    );
    return () => {
      current = false;
    };
  }, [host, query]);

  const { length } = found.options;
  return {
    ...found,
    move: by => setFound({ ...found, active: (found.active + by + length) % length })
  };
}

interface IMentionMenuProps {
  /** An option's id is this, a dash and its index. */
  id: string;
  search: IMentionSearch;
  onPick: (mention: Mention) => void;
}

export function MentionMenu({ id, search, onPick }: IMentionMenuProps): JSX.Element {
  const { options, active, error } = search;
  const list = useRef<HTMLUListElement>(null);
  useEffect(() => {
    list.current?.children[active]?.scrollIntoView({ block: 'nearest' });
  }, [active, options]);

  if (options.length === 0) {
    return (
      <p className="ls-menu ls-muted" role="status">
        {error ?? 'No file or cell matches.'}
      </p>
    );
  }
  return (
    <ul
      ref={list}
      id={id}
      className="ls-menu"
      role="listbox"
      aria-label="Files and cells"
      // The input keeps the focus, and with it the caret.
      onMouseDown={event => event.preventDefault()}
    >
      {options.map((mention, index) => {
        const { path, cell_index: cell, source = '' } = mention;
        const name = baseName(path);
        return (
          <li
            key={mentionKey(mention)}
            id={`${id}-${index}`}
            role="option"
            aria-selected={index === active}
            title={path}
            onClick={() => onPick(mention)}
          >
            <Icon name={cell === undefined ? 'file' : 'cell'} />
            <span>{cell === undefined ? name : `Cell ${cell + 1}`}</span>{' '}
            <span className="ls-muted">
              {cell === undefined ? path.slice(0, -name.length) : source.trim().split('\n', 1)[0]}
            </span>
          </li>
        );
      })}
    </ul>
  );
}
