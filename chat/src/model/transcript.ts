import type {
  Action,
  Context,
  Decision,
  Event,
  Logged,
  Mode,
  Outcome,
  ToolCall,
  Usage
} from '../protocol';
import { CONTINUE } from './failures';
import { type ITodo, todosOf } from './todos';

type EventOf<Type> = Extract<Event, { type: Type }>;

/** A run of the model's reply, or of its reasoning. */
export interface IProse {
  readonly kind: 'text' | 'reasoning';
  /** Of the event that began it. */
  readonly seq: number;
  readonly messageId: string;
  readonly text: string;
}

export interface IStep {
  readonly kind: 'step';
  readonly seq: number;
  readonly call: ToolCall;
  /** The title until there is a result. */
  readonly title: string;
  readonly result: EventOf<'tool_result'> | null;
  readonly undone: boolean;
  /** It changed several cells, and undo has restored only some. */
  readonly partlyUndone: boolean;
  /** Why the last undo left this step's change alone. */
  readonly kept: string | null;
}

/** Words of the engine. A remark matters less than a notice. */
interface INotice {
  readonly kind: 'notice' | 'remark';
  readonly seq: number;
  readonly text: string;
}

/** A pause that is over. It has no decisions if the agent forgot it first. */
export interface IDecided {
  readonly kind: 'decided';
  readonly seq: number;
  readonly actions: readonly Action[];
  readonly decisions: readonly Decision[];
}

/** A pause that waits for the user. */
export interface IPending {
  /** Of its `turn_ended`. */
  readonly seq: number;
  readonly actions: readonly Action[];
}

/** A failed call of the model, which the engine will make again. */
export interface IRetry {
  readonly reason: string;
  /** When it failed, by the engine's clock. */
  readonly at: number;
  readonly waitMs: number;
}

export type Item = IProse | IStep | INotice | IDecided;

/** A user's message and all that the agent did about it. */
export interface ITurn {
  /** Of its `turn_started`. */
  readonly seq: number;
  readonly at: number;
  readonly message: string;
  readonly context: Context;
  readonly images: readonly string[];
  readonly mode: Mode;
  /** What the engine told the model along with the message. */
  readonly briefing: readonly string[];
  readonly items: readonly Item[];
  /** Of its latest successful `write_todos`, or of the turn that it continues. */
  readonly todos: readonly ITodo[];
  readonly retry: IRetry | null;
  /** The sum over its replies, or null if none had counts. */
  readonly usage: Usage | null;
  /** How long it ran up to its last ending. Waits for the user do not count. */
  readonly workedMs: number;
  /** When it started, or was last resumed. */
  readonly runningSince: number;
  /** Null while it runs. */
  readonly outcome: Outcome | null;
  readonly pending: IPending | null;
  /** What the agent has lost since this turn ended. */
  readonly forgotten: readonly string[];
}

export interface ITranscript {
  /** Of the last event taken in. */
  readonly seq: number;
  readonly turns: readonly ITurn[];
}

const BLANK = {
  briefing: [],
  items: [],
  retry: null,
  usage: null,
  workedMs: 0,
  outcome: null,
  pending: null,
  forgotten: []
};
const COMPACTED = 'Earlier parts of the thread were shortened for the model.';

export const EMPTY_TRANSCRIPT: ITranscript = { seq: 0, turns: [] };

/**
 * Takes in the next event. Turns and items that it does not concern keep their identity, so
 * their components need not render again.
 *
 * Any other event is ignored: a repeat, or one still on its way for an earlier `watch`.
 */
export function reduce(transcript: ITranscript, logged: Logged): ITranscript {
  if (logged.seq !== transcript.seq + 1) {
    return transcript;
  }
  return { seq: logged.seq, turns: nextTurns(transcript.turns, logged) };
}

export function isRunning(transcript: ITranscript): boolean {
  return transcript.turns.at(-1)?.outcome === null;
}

export function stepsOf(turn: ITurn): IStep[] {
  return turn.items.filter(item => item.kind === 'step');
}

/** Calls run in order, so later steps with no result are still waiting. */
export function runningStep(turn: ITurn): IStep | undefined {
  return turn.outcome ? undefined : turn.items.find(isUnfinished);
}

/** The checklist shows what such a step did. */
export function isChecklistUpdate({ call, result }: IStep): boolean {
  return result?.ok === true && todosOf(call) !== null;
}

/** The call that set the thread's present checklist, in whichever turn. */
export function lastChecklistUpdate({ turns }: ITranscript): IStep | undefined {
  const turn = turns.findLast(each => stepsOf(each).some(isChecklistUpdate));
  return turn && stepsOf(turn).findLast(isChecklistUpdate);
}

/** The text to show of a result. A diff says all there is about an edit that ran nothing. */
export function outputOf({ ok, text, step }: EventOf<'tool_result'>): string | null {
  const isEdit = !!step.diff?.hunks && step.diff.added + step.diff.removed > 0;
  return step.output ?? (ok && isEdit ? null : text);
}

/** The change that undoing this step would take back. */
export function standingChange(step: IStep): number | null {
  return step.undone ? null : (step.result?.step.change ?? null);
}

export function canUndo(turn: ITurn): boolean {
  return stepsOf(turn).some(step => standingChange(step) !== null);
}

function isUnfinished(item: Item): item is IStep {
  return item.kind === 'step' && item.result === null;
}

function nextTurns(turns: readonly ITurn[], { seq, at, event }: Logged): readonly ITurn[] {
  const changeLast = (change: (turn: ITurn) => Partial<ITurn>) => {
    const last = turns.at(-1);
    // Whatever follows a wait shows that it is over.
    return last ? replaceAt(turns, -1, { ...last, retry: null, ...change(last) }) : turns;
  };
  switch (event.type) {
    case 'turn_started': {
      const { message, context, images, mode } = event;
      const todos = message === CONTINUE ? (turns.at(-1)?.todos ?? []) : [];
      const turn = { seq, at, message, context, images, mode, todos, runningSince: at };
      return [...turns, { ...BLANK, ...turn }];
    }
    case 'briefing':
      return changeLast(({ briefing }) => ({ briefing: [...briefing, event.text] }));
    case 'replied':
      return changeLast(({ usage }) => ({ usage: sum(usage, event.usage) }));
    case 'retrying':
      return changeLast(({ items }) => ({
        items: items.filter(item => !('messageId' in item) || item.messageId !== event.message_id),
        retry: { reason: event.reason, at, waitMs: event.wait_ms }
      }));
    case 'compacted':
      return changeLast(({ items }) => ({
        items: event.cuts.length > 0 ? [...items, { kind: 'remark', seq, text: COMPACTED }] : items
      }));
    case 'text':
    case 'reasoning':
      return changeLast(({ items }) => ({ items: withProse(items, seq, event) }));
    case 'tool_call': {
      const { call, title } = event;
      const step: IStep = {
        kind: 'step',
        seq,
        call,
        title,
        result: null,
        undone: false,
        partlyUndone: false,
        kept: null
      };
      return changeLast(({ items }) => ({ items: [...items, step] }));
    }
    case 'tool_result':
      return changeLast(turn => withResult(turn, event));
    case 'notice':
      return changeLast(({ items }) => ({
        items: [...items, { kind: 'notice', seq, text: event.text }]
      }));
    case 'turn_ended': {
      const { outcome } = event;
      const pending = outcome.status === 'interrupted' ? { seq, actions: outcome.actions } : null;
      return changeLast(turn => ({
        outcome,
        pending,
        workedMs: turn.workedMs + (turn.outcome ? 0 : Math.max(0, at - turn.runningSince))
      }));
    }
    case 'resumed':
      return changeLast(turn => ({
        ...settled(turn, event.decisions),
        outcome: null,
        runningSince: at
      }));
    case 'forgotten':
      return changeLast(turn => ({
        ...settled(turn, []),
        forgotten: [...new Set([...turn.forgotten, event.text])]
      }));
    case 'undone':
      return withUndo(turns, event);
    default:
      // A page that stays open across an upgrade can meet events that it does not know.
      return turns;
  }
}

function settled({ items, pending }: ITurn, decisions: readonly Decision[]): Partial<ITurn> {
  return pending
    ? { pending: null, items: [...items, { kind: 'decided', ...pending, decisions }] }
    : {};
}

function withProse(
  items: readonly Item[],
  seq: number,
  { type: kind, message_id: messageId, text }: EventOf<'text' | 'reasoning'>
): readonly Item[] {
  const last = items.at(-1);
  if (last?.kind === kind && last.messageId === messageId) {
    return replaceAt(items, -1, { ...last, text: last.text + text });
  }
  // Models often put a bare newline between calls, which would show as an empty reply.
  return text.trim() ? [...items, { kind, seq, messageId, text }] : items;
}

function withResult({ items, todos }: ITurn, result: EventOf<'tool_result'>): Partial<ITurn> {
  // Call ids repeat from one reply to the next, so a finished step never matches.
  const step = items.find(
    (item): item is IStep => isUnfinished(item) && item.call.id === result.id
  );
  if (!step) {
    return {};
  }
  return {
    items: replaceAt(items, items.indexOf(step), { ...step, result }),
    todos: (result.ok ? todosOf(step.call) : null) ?? todos
  };
}

function sum(one: Usage | null, other: Usage | null): Usage | null {
  if (!one || !other) {
    return one ?? other;
  }
  return {
    input: one.input + other.input,
    cached: one.cached + other.cached,
    output: one.output + other.output
  };
}

function withUndo(turns: readonly ITurn[], { undone, kept }: EventOf<'undone'>): ITurn[] {
  // A step names only its first change. Its others follow that, ahead of the next step's.
  const firsts = turns.flatMap(stepsOf).flatMap(step => step.result?.step.change ?? []);
  const firstOf = (change: number) => Math.max(...firsts.filter(first => first <= change));
  const named = new Set([...undone, ...kept.map(({ change }) => change)]);
  const gone = new Set(undone.map(firstOf));
  const reasons = new Map(kept.map(({ change, reason }) => [firstOf(change), reason]));
  const marked = (item: Item): Item => {
    const change = item.kind === 'step' ? standingChange(item) : null;
    if (item.kind !== 'step' || change === null) {
      return item;
    }
    // A call that crashed has changes and no result, and they are not its neighbour's.
    if (!item.partlyUndone && !named.has(change)) {
      return item;
    }
    const reason = reasons.get(change);
    if (reason !== undefined) {
      return { ...item, kept: reason, partlyUndone: item.partlyUndone || gone.has(change) };
    }
    return gone.has(change) ? { ...item, undone: true, partlyUndone: false, kept: null } : item;
  };
  return turns.map(turn => {
    const items = turn.items.map(marked);
    return items.some((item, index) => item !== turn.items[index]) ? { ...turn, items } : turn;
  });
}

function replaceAt<T>(list: readonly T[], index: number, value: T): T[] {
  const copy = [...list];
  copy.splice(index, 1, value);
  return copy;
}
