import type { Card, Column, Columns } from '../protocol';
import { count } from './format';
import { Store } from './store';

/** Tasks that end within this time of one another are told of together. */
export const NEWS_MS = 8000;
const LONGEST_TITLE = 60;

export interface INews {
  readonly text: string;
  /** Null if it is about several. */
  readonly taskId: string | null;
  readonly tone: 'success' | 'warning' | 'error';
}

interface INewsState {
  /** It stands until a review is answered. */
  readonly review: INews | null;
  /** It stands until no task has ended for `NEWS_MS`. */
  readonly ended: INews | null;
}

/** What to tell the user of the board's changes: two messages at most, however much happens. */
export class TaskNews extends Store<INewsState> {
  constructor(private readonly _isInView: (taskId: string) => boolean) {
    super({ review: null, ended: null });
  }

  /** The first columns only set the scene. */
  take(after: Columns | undefined): void {
    const before = this._columns;
    this._columns = after;
    if (before && after) {
      this._takeReviews(before.review, after.review);
      this._takeEndings(before.done, after.done);
    }
  }

  dismiss(kind: keyof INewsState): void {
    this.update({ [kind]: null });
  }

  private _takeReviews(before: Column, after: Column): void {
    const known = new Set(before.cards.map(({ id }) => id));
    const fresh = after.cards.filter(({ id }) => !known.has(id));
    // In a column that is cut short, a card that comes into sight need not be new.
    const isCut = before.count > before.cards.length || after.count > after.cards.length;
    const [first] = after.cards;
    if (first && (isCut ? after.count > before.count : fresh.some(this._isUnseen))) {
      const isOne = after.count === 1;
      const text = isOne
        ? `${quoted(first)} needs your review.`
        : `${count(after.count, 'task')} need your review.`;
      this.update({ review: { text, taskId: isOne ? first.id : null, tone: 'warning' } });
    } else if (after.count < before.count) {
      this.dismiss('review');
    }
  }

  private _takeEndings(before: Column, after: Column): void {
    const fresh = endedSince(before, after);
    const told = fresh.filter(card => card.state !== 'cancelled' && this._isUnseen(card));
    const [first] = told;
    if (!first) {
      return;
    }
    const outOfSight =
      fresh.length < after.cards.length ? 0 : after.count - before.count - fresh.length;
    const earlier = this.state.ended;
    this._ended = (earlier ? this._ended : 0) + told.length + Math.max(0, outOfSight);
    const hasFailed = earlier?.tone === 'error' || told.some(({ state }) => state === 'failed');
    const isOne = this._ended === 1;
    const text = isOne
      ? `${quoted(first)} ${hasFailed ? 'failed' : 'is done'}.`
      : `${count(this._ended, 'task')} ${hasFailed ? 'ended, and at least one failed' : 'are done'}.`;
    const tone = hasFailed ? 'error' : 'success';
    this.update({ ended: { text, taskId: isOne ? first.id : null, tone } });
    clearTimeout(this._expiry);
    this._expiry = setTimeout(() => this.dismiss('ended'), NEWS_MS);
  }

  private readonly _isUnseen = ({ id }: Card) => !this._isInView(id);
  private _columns: Columns | undefined;
  private _ended = 0;
  private _expiry: ReturnType<typeof setTimeout> | undefined;
}

/** A deletion or a higher limit brings older cards into sight, and they are no news. */
function endedSince(before: Column, after: Column): Card[] {
  const endingOf = ({ id, state, finished_at }: Card) => `${id} ${state} ${finished_at}`;
  const known = new Set(before.cards.map(endingOf));
  const latest = before.cards[0]?.finished_at ?? '';
  const isNewer = (card: Card, index: number) =>
    (card.finished_at ?? '') > latest || (card.finished_at === latest && index < lastKnown);
  const lastKnown = after.cards.findLastIndex(card => known.has(endingOf(card)));
  return after.cards.filter(
    (card, index) => !known.has(endingOf(card)) && (lastKnown < 0 || isNewer(card, index))
  );
}

function quoted({ title }: Card): string {
  const characters = [...title.replace(/\s+/g, ' ')];
  const cut = characters.length > LONGEST_TITLE ? '…' : '';
  return `“${characters.slice(0, LONGEST_TITLE).join('')}${cut}”`;
}
