import { useEffect, useState } from 'react';

import type { Context } from '../protocol';
import { useServices } from './services';

/** What the user is looking at, kept current. */
export function useHostContext(): Context {
  const { host } = useServices();
  const [context, setContext] = useState(() => host.context());
  useEffect(() => {
    const refresh = () => {
      const next = host.context();
      setContext(last => (JSON.stringify(last) === JSON.stringify(next) ? last : next));
    };
    refresh();
    return host.watchContext(refresh);
  }, [host]);
  return context;
}
