/** Text that arrives this often still reads as a stream, and leaves most frames free. */
const LAZY_DELAY_MS = 80;
const LONGEST_IDLE_WAIT_MS = 700;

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

  /** Listeners hear of `lazy` changes together, and after the user's keystrokes have been drawn. */
  protected update(change: Partial<State>, { lazy = false } = {}): void {
    this._state = { ...this._state, ...change };
    if (!lazy) {
      this._notify();
    } else if (!this._noticeDue) {
      this._noticeDue = true;
      whenIdle(() => {
        this._noticeDue = false;
        this._notify();
      });
    }
  }

  private _notify(): void {
    this._listeners.forEach(listener => listener());
  }

  private readonly _listeners = new Set<() => void>();
  private _noticeDue = false;
}

function whenIdle(action: () => void): void {
  setTimeout(() => {
    // Safari has no idle callbacks.
    if (typeof requestIdleCallback === 'function') {
      requestIdleCallback(action, { timeout: LONGEST_IDLE_WAIT_MS });
    } else {
      action();
    }
  }, LAZY_DELAY_MS);
}
