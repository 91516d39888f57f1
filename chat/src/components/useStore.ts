import { useSyncExternalStore } from 'react';

import type { Store } from '../model/store';

export function useStore<State>(store: Store<State>): State {
  return useSyncExternalStore(store.subscribe, () => store.state);
}

/** One part of a store's state. The component renders again only when that part changes. */
export function useStorePart<State, Part>(
  store: Store<State>,
  select: (state: State) => Part
): Part {
  return useSyncExternalStore(store.subscribe, () => select(store.state));
}
