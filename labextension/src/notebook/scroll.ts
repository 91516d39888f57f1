import type { Cell } from '@jupyterlab/cells';
import type { Notebook } from '@jupyterlab/notebook';
import type { IDisposable } from '@lumino/disposable';

import { isTypingIn } from './focus';

/** Where the agent is at work. */
export interface ITarget {
  cellId: string;
  part: 'input' | 'output' | 'more output';
}

/** Where a cell's top is, in pixels. */
interface IPlace {
  onScreen: number;
  inNotebook: number;
}

/** Editors, images and plots take their size over some frames after a change. */
const SETTLING_FRAMES = 45;
/** A long notebook that has just opened lays out its cells one by one, for up to this long. */
const LAYOUT_MS = 30_000;
/** For this long after the user has touched the notebook, it does not follow the agent. */
const READING_MS = 8000;
/** For this long after an input that can scroll, scrolling is taken to be the user's. */
const GESTURE_MS = 500;
const MARGIN_PX = 24;
const INPUTS = ['keydown', 'pointerdown', 'pointermove', 'wheel'] as const;

/** Scrolls one view of a notebook after the agent, or holds it still while the user works in it. */
export class Scroll implements IDisposable {
  constructor(private readonly _notebook: Notebook) {
    const options = { capture: true, passive: true, signal: this._listening.signal };
    INPUTS.forEach(type => document.addEventListener(type, this._onInput, options));
  }

  get isDisposed(): boolean {
    return this._listening.signal.aborted;
  }

  dispose(): void {
    this._listening.abort();
    cancelAnimationFrame(this._frame);
  }

  /** To be called just before a change. */
  prepare(target: ITarget | null): void {
    if (!this._notebook.isVisible) {
      return;
    }
    // Output that goes on arriving does not fetch back a user who has scrolled away from it.
    const isLeft =
      target?.part === 'more output' &&
      this._usedAt > this._followedAt &&
      !this._isInView(this._cell(target.cellId));
    if (target && !this._isInUse && !isLeft) {
      this._followedAt = performance.now();
      this._isHolding = false;
      this._eachFrame(this._following(target));
    } else if (this._isHolding) {
      this._framesLeft = SETTLING_FRAMES;
    } else {
      this._isHolding = true;
      this._eachFrame(this._holding());
    }
  }

  private get _isInUse(): boolean {
    return isTypingIn(this._notebook.node) || performance.now() - this._usedAt < READING_MS;
  }

  /** Before 4.1 the notebook's own node scrolls. */
  private get _scroller(): HTMLElement {
    return this._notebook.outerNode ?? this._notebook.node;
  }

  private _following({ cellId, part }: ITarget): () => void {
    let isRequested = false;
    return () => {
      const cell = this._cell(cellId);
      if (!cell || cell.isHidden || this._isInUse) {
        return;
      }
      const view = this._scroller.getBoundingClientRect();
      const { top, bottom, height } = cell.node.getBoundingClientRect();
      if (height > 0) {
        const [toTop, toBottom] = [top - view.top - MARGIN_PX, bottom - view.bottom + MARGIN_PX];
        // Of a cell that is taller than the view, an edit shows the start and a run the end.
        this._scroller.scrollTop +=
          part === 'input'
            ? Math.min(toTop, Math.max(toBottom, 0))
            : Math.max(toBottom, Math.min(toTop, 0));
        return;
      }
      if (performance.now() - this._followedAt < LAYOUT_MS) {
        this._framesLeft = SETTLING_FRAMES;
      }
      if (!isRequested) {
        isRequested = true;
        // It is rejected when a later request replaces it.
        this._notebook.scrollToItem(this._notebook.widgets.indexOf(cell)).catch(() => undefined);
      }
    };
  }

  /** Keeps the active cell, or else the first in view, at its place on screen. */
  private _holding(): () => void {
    let places = this._placesInView();
    return () => {
      const [cell, place] = [...places].find(([cell]) => cell.node.offsetHeight > 0) ?? [];
      if (!cell || !place) {
        return;
      }
      const now = this._placeOf(cell);
      const drift = Math.round(now.onScreen - place.onScreen);
      const isPushed = Math.abs(now.inNotebook - place.inNotebook) >= 1;
      place.inNotebook = now.inNotebook;
      if (drift && !isPushed && performance.now() - this._gestureAt < GESTURE_MS) {
        places = this._placesInView();
      } else if (drift) {
        this._scroller.scrollTop += drift;
      }
    };
  }

  private _placesInView(): Map<Cell, IPlace> {
    const { activeCell, widgets } = this._notebook;
    const cells = [activeCell, ...widgets].filter(cell => this._isInView(cell)) as Cell[];
    return new Map(cells.map(cell => [cell, this._placeOf(cell)]));
  }

  private _placeOf(cell: Cell): IPlace {
    const { top } = cell.node.getBoundingClientRect();
    return { onScreen: top, inNotebook: top + this._scroller.scrollTop };
  }

  private _cell(id: string): Cell | undefined {
    return this._notebook.widgets.find(cell => cell.model.id === id);
  }

  private _isInView(cell: Cell | null | undefined): boolean {
    const view = this._scroller.getBoundingClientRect();
    const box = cell?.node.getBoundingClientRect();
    return !!box && box.height > 0 && box.bottom > view.top && box.top < view.bottom;
  }

  private _eachFrame(step: () => void): void {
    this._framesLeft = SETTLING_FRAMES;
    const run = () => {
      if (this._notebook.isVisible && this._framesLeft-- > 0) {
        step();
        this._frame = requestAnimationFrame(run);
      } else {
        this._isHolding = false;
      }
    };
    // Asked for after the change, the frame comes after the one in which JupyterLab lays it out.
    queueMicrotask(() => {
      cancelAnimationFrame(this._frame);
      this._frame = requestAnimationFrame(run);
    });
  }

  private readonly _onInput = (event: Event): void => {
    if (event.type === 'pointermove' && !(event as PointerEvent).buttons) {
      return;
    }
    const key = event instanceof KeyboardEvent ? event.key : '';
    if (
      key.length !== 1 ||
      !isTypingIn(document.body) ||
      !this._isInView(this._notebook.activeCell)
    ) {
      this._gestureAt = performance.now();
    }
    if (this._notebook.node.contains(event.target as Node)) {
      this._usedAt = performance.now();
    } else if (key === 'Enter') {
      // The user has sent a message, and wants to see what comes of it.
      this._usedAt = -Infinity;
    }
  };

  private readonly _listening = new AbortController();
  private _usedAt = -Infinity;
  private _followedAt = -Infinity;
  private _gestureAt = -Infinity;
  private _isHolding = false;
  private _framesLeft = 0;
  private _frame = 0;
}
