/** Immutable state and its listeners, in the form that React's `useSyncExternalStore` takes. */
export class Store<State> {
  constructor(private _state: State) {}

  get state(): State {
    return this._state;
  }

  /** Returns a function that removes the listener. */
  readonly subscribe = (listener: () => void): (() => void) => {
    this._listeners.add(listener);
    return () => this._listeners.delete(listener);
  };

  protected update(change: Partial<State>): void {
    this._state = { ...this._state, ...change };
    this._listeners.forEach(listener => listener());
  }

  private readonly _listeners = new Set<() => void>();
}
