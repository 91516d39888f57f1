import { useEffect, useState } from 'react';

import { baseName, mentionKey } from '../model/context';
import { describeError } from '../model/session';
import type { Mention } from '../protocol';
import type { IconName } from './Icon';
import { useServices } from './services';

interface IMentionOption {
  mention: Mention;
  icon: IconName;
  label: string;
  detail: string;
}

export interface IMentionSearch {
  /** The query that `options` answer, which lags behind typing. */
  query: string | null;
  options: readonly IMentionOption[];
  error: string | null;
  active: number;
  move: (by: number) => void;
}

interface IFound extends Omit<IMentionSearch, 'active' | 'move'> {
  /** The key of the option that the user has moved to. Late variables do not displace it. */
  movedTo: string | null;
}

const MOST_VARIABLES = 50;
const NOTHING: IFound = { query: null, options: [], error: null, movedTo: null };

/** Asks the host and the kernel for what `query` could mean. Null closes the search. */
export function useMentionSearch(query: string | null): IMentionSearch {
  const { host } = useServices();
  const [found, setFound] = useState(NOTHING);
  const variables = useVariables(query !== null);

  useEffect(() => {
    if (query === null) {
      setFound(NOTHING);
      return;
    }
    let current = true;
    host.mentions(query).then(
      mentions => current && setFound({ ...NOTHING, query, options: mentions.map(optionOf) }),
      (error: unknown) => current && setFound({ ...NOTHING, query, error: describeError(error) })
    );
    return () => {
      current = false;
    };
  }, [host, query]);

  const place = ({ label }: IMentionOption) =>
    found.query === null ? -1 : label.toLowerCase().indexOf(found.query.toLowerCase());
  const options = [
    ...variables
      .filter(option => place(option) === 0)
      .sort((one, other) => Number(other.label === found.query) - Number(one.label === found.query))
      .slice(0, MOST_VARIABLES),
    ...found.options,
    ...variables.filter(option => place(option) > 0).slice(0, MOST_VARIABLES)
  ];
  const keys = options.map(({ mention }) => mentionKey(mention));
  const active = Math.max(0, keys.indexOf(found.movedTo ?? ''));
  return {
    query: found.query,
    error: found.error,
    options,
    active,
    move: by => setFound({ ...found, movedTo: keys.at((active + by) % keys.length) ?? null })
  };
}

/** Those of the focused notebook, asked for once each time that the menu opens. */
function useVariables(isOpen: boolean): readonly IMentionOption[] {
  const { host, session } = useServices();
  const [options, setOptions] = useState<readonly IMentionOption[]>([]);

  useEffect(() => {
    const { focused_widget: path, active_cell: cell } = isOpen ? host.context() : {};
    if (path === undefined || cell === undefined) {
      return;
    }
    let current = true;
    session.engine.variables(path).then(variables => {
      if (current) {
        setOptions(
          variables.map(({ name, summary }) => ({
            mention: { path, variable: name },
            icon: 'variable',
            label: name,
            detail: summary
          }))
        );
      }
    }, console.warn);
    return () => {
      current = false;
      setOptions([]);
    };
  }, [host, session, isOpen]);

  return options;
}

function optionOf(mention: Mention): IMentionOption {
  const { path, cell_index: cell, source = '' } = mention;
  if (cell === undefined) {
    const label = baseName(path);
    return { mention, icon: 'file', label, detail: path.slice(0, -label.length) };
  }
  const [detail = ''] = source.trim().split('\n', 1);
  return { mention, icon: 'cell', label: `Cell ${cell + 1}`, detail };
}
