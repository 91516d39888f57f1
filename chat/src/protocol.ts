// Generated from Rust. Rewrite it with `UPDATE=1 cargo test generated`.

export type Action = { 
/**
 * The tool or action, if the request names one.
 */
name: string | null, args: unknown, 
/**
 * The question or description to show.
 */
text: string | null, allowed: Array<DecisionKind>, 
/**
 * For our own tools: a title, and the code or the diff that approving would lead to.
 */
preview: Step | null, 
/**
 * What an approval with `always` allows for the rest of the thread, if it can have that.
 */
always: Grant | null, };

export type Answer = { "type": "cells", lease: string, cells: Array<CellSummary>, kernel: KernelChoice, } | { "type": "cell", json: string, } | { "type": "applied", saved: Saved, } | { "type": "stale" } | { "type": "shown" } | { "type": "taken_over" } | { "type": "refused", why: Refusal, };

export type Ask = { "type": "probe" } | { "type": "cell", cell_id: string, } | { "type": "apply", 
/**
 * From the latest probe. Once it has expired, nothing is applied.
 */
lease: string, ops: Array<Op>, 
/**
 * For each of the `ops`, the run whose outputs it stores, which then ends. If the user has
 * taken one of their cells over, the answer is `taken_over`.
 */
runs: Array<string>, } | { "type": "progress", run: string, cell_id: string, execution_count: number | null, 
/**
 * How many outputs of this run's previous `progress` stand; `outputs` replace the rest.
 * It is 0 the first time that a page hears of a run.
 */
keep: number, outputs: Record<string, unknown>[], };

/**
 * An image sent with a message.
 */
export type Attachment = { 
/**
 * `image/png`, `image/jpeg`, `image/gif` or `image/webp`.
 */
mime: string, base64: string, };

export type CellKind = "code" | "markdown" | "raw" | "unknown";

/**
 * A cell without its outputs and metadata.
 */
export type CellSummary = { id: string, kind: CellKind, source: string, execution_count: number | null, 
/**
 * False if the cell's metadata says so.
 */
editable: boolean, deletable: boolean, 
/**
 * The `ename` of an error among its outputs.
 */
error: string | null, 
/**
 * An output has a MIME type that begins `image/`, or is a Plotly figure.
 */
has_plot: boolean, };

/**
 * The body of `chat` and `send`.
 */
export type ChatRequest = { message: string, thread_id?: string, images?: Array<Attachment>, 
/**
 * For this turn, in place of the configured one.
 */
mode?: Mode, 
/**
 * The file browser's folder.
 */
current_directory?: string, 
/**
 * A document's path, `JupyterLab Launcher`, `Terminal: <title>` or a tab's title.
 */
focused_widget?: string, 
/**
 * The 0-based index of the active cell of the focused notebook.
 */
active_cell?: number, selected_text?: string, 
/**
 * `cell_<i>` (0-based), `line_<n>` or `lines_<a>-<b>` (1-based).
 */
selection_metadata?: string, mentions?: Array<Mention>, 
/**
 * The message only names this, and goes to no agent.
 */
command?: Command, 
/**
 * Lines that go before the message, which the web stage sets.
 */
preface?: string, 
/**
 * Another program has sent it into the user's session.
 */
injected?: boolean, };

/**
 * What the user was looking at when they sent a message.
 */
export type Context = { 
/**
 * The file browser's folder.
 */
current_directory?: string, 
/**
 * A document's path, `JupyterLab Launcher`, `Terminal: <title>` or a tab's title.
 */
focused_widget?: string, 
/**
 * The 0-based index of the active cell of the focused notebook.
 */
active_cell?: number, selected_text?: string, 
/**
 * `cell_<i>` (0-based), `line_<n>` or `lines_<a>-<b>` (1-based).
 */
selection_metadata?: string, mentions?: Array<Mention>, 
/**
 * The message only names this, and goes to no agent.
 */
command?: Command, 
/**
 * Lines that go before the message, which the web stage sets.
 */
preface?: string, 
/**
 * Another program has sent it into the user's session.
 */
injected?: boolean, };

export type Decision = { type: DecisionKind, 
/**
 * For `respond`, and optional for `reject`.
 */
message?: string, edited_action?: { name: string, args: unknown }, 
/**
 * For `approve`.
 */
always?: boolean, };

/**
 * In the order of derived lists.
 */
export type DecisionKind = "reject" | "edit" | "respond" | "approve";

/**
 * More text of one model reply.
 */
export type Delta = { message_id: string, text: string, 
/**
 * The node of a graph that it comes from.
 */
node?: string, };

/**
 * A change of text as the hunks of a unified diff: lines start with `@@`, `+`, `-` or a space.
 */
export type Diff = { hunks: string, added: number, removed: number, };

/**
 * One thing that happened in a thread. A thread's events are its whole transcript.
 */
export type Event = { "type": "turn_started", message: string, context: Context, 
/**
 * Ids for the `image` route.
 */
images: Array<string>, mode: Mode, } | { "type": "briefing", text: string, } | { "type": "text" } & Delta | { "type": "reasoning" } & Delta | { "type": "replied", message_id: string, 
/**
 * Absent if the server gives no counts.
 */
usage: Usage | null, } | { "type": "retrying", message_id: string, reason: string, 
/**
 * From this event's time to the next attempt.
 */
wait_ms: number, } | { "type": "compacted", cuts: unknown[], } | { "type": "tool_call", message_id: string, call: ToolCall, 
/**
 * One line for people, such as "Running cell 4".
 */
title: string, } | { "type": "tool_result", id: string, name: string, ok: boolean, 
/**
 * What the model is told.
 */
text: string, duration_ms: number | null, step: Step, } | { "type": "turn_ended", outcome: Outcome, } | { "type": "resumed", decisions: Array<Decision>, } | { "type": "notice", text: string, } | { "type": "forgotten", text: string, } | { "type": "undone", undone: number[], kept: Array<Kept>, };

export type Failure = { 
/**
 * A name for programs, such as `MissingKey`.
 */
kind: string, 
/**
 * The cause and the fix.
 */
message: string, 
/**
 * Python's, in debug mode.
 */
traceback?: string, };

export type FromPage = { "type": "watch", thread_id: string, after: number, } | { "type": "notebooks", open: Array<OpenNotebook>, } | { "type": "renamed", from: string, to: string, } | { "type": "cells", path: string, cells: Array<CellSummary>, kernel: KernelChoice, } | { "type": "ran", path: string, cell_id: string, source: string, counter: number | null, 
/**
 * The kernel's id, a space, and the session in the header of its messages.
 */
kernel: string, } | { "type": "answer", id: number, answer: Answer, };

export type Health = { status: HealthStatus, agent_loaded: boolean, ready: boolean, 
/**
 * The cause and the fix, unless the agent is ready.
 */
message: string, agent_name?: string, };

export type HealthStatus = "healthy" | "needs_setup" | "not_runnable" | "agent_not_loaded";

/**
 * A change that undo left alone, because the user's later work would have been lost.
 */
export type Kept = { change: number, reason: string, };

/**
 * The kernel that a notebook asks for.
 */
export type KernelChoice = { name: string | null, language: string | null, };

/**
 * An event and its place in the thread.
 */
export type Logged = { 
/**
 * Rises by one from 1.
 */
seq: number, 
/**
 * Milliseconds since 1970.
 */
at: number, event: Event, };

/**
 * A file, cell or variable that the user pointed at, with `@` or with "Fix" or "Explain".
 */
export type Mention = { path: string, 
/**
 * 0-based. Absent for a whole file.
 */
cell_index?: number, 
/**
 * A variable of the notebook's kernel.
 */
variable?: string, 
/**
 * The cell's source as the user saw it.
 */
source?: string, 
/**
 * The text of the output that the user asked about.
 */
output?: string, };

/**
 * A change to a notebook. Each names its cell by id and is harmless to repeat.
 *
 * A list of operations applies in order, and whole or not at all. `tests/fixtures/ops.json`
 * holds the Rust and TypeScript implementations to the same results.
 */
export type Op = { "op": "insert", id: string, after: string | null, 
/**
 * A cell in nbformat's form. An `id` in it is ignored.
 */
cell: Record<string, unknown>, } | { "op": "set_source", id: string, expected: string, source: string, } | { "op": "delete", id: string, expected: string, } | { "op": "move", id: string, after: string | null, } | { "op": "set_outputs", id: string, outputs: Record<string, unknown>[], execution_count: number | null, 
/**
 * True for what a kernel has just made; stored outputs keep the trust that they had.
 */
trusted: boolean, };

export type OpenNotebook = { path: string, 
/**
 * The user has changed its cells since the last load or save, or their save is under way.
 */
dirty: boolean, 
/**
 * When the user last had this notebook focused in this page, in milliseconds since 1970.
 */
focused_at: number, 
/**
 * jupyter-collaboration keeps this notebook the same in all pages, and saves it.
 */
shared: boolean, };

export type Outcome = { "status": "complete" } | { "status": "cancelled" } | { "status": "interrupted" } & Pause | { "status": "failed" } & Failure;

export type Pause = { 
/**
 * Each takes one decision, in this order.
 */
actions: Array<Action>, };

export type Refusal = { "type": "not_open" } | { "type": "conflict" } | { "type": "read_only" } | { "type": "error", message: string, };

/**
 * The body of `resume` and `decide`.
 */
export type ResumeRequest = { thread_id: string, decisions: Array<Decision>, 
/**
 * The `seq` of the `turn_ended` that was shown. The decisions are refused for any other pause.
 */
pause?: number, };

export type Saved = { "type": "yes" } | { "type": "left_dirty" } | { "type": "failed", reason: string, };

/**
 * How a finished tool call is shown to people.
 */
export type Step = { 
/**
 * One line, such as "Ran cell 4". People count cells from 1, as JupyterLab does.
 */
title: string, 
/**
 * The notebook or file that the step concerns.
 */
path: string | null, cell_id: string | null, 
/**
 * 0-based. Finds the cell when its id has changed, as it does on each load of format 4.4.
 */
cell_index: number | null, 
/**
 * Present if the step changed something that can be undone.
 */
change: number | null, diff: Diff | null, 
/**
 * What to show in place of the result's text, which also has words meant for the model.
 */
output?: string, 
/**
 * Content to show in the chat, as an id for the `display` route.
 */
display?: string, 
/**
 * Plots, as ids for the `image` route. The built-in agent's model is sent them too.
 */
images: Array<string>, 
/**
 * What the user should know, such as that a notebook was left unsaved.
 */
notes: Array<string>, receipts: Array<Receipt>, };

export type ThreadSummary = { id: string, 
/**
 * The start of the first message, until the user renames the thread.
 */
title: string, 
/**
 * Milliseconds since 1970.
 */
updated_at: number, };

export type ToPage = { "type": "events", thread_id: string, events: Array<Logged>, 
/**
 * False while more stored events follow at once.
 */
caught_up: boolean, } | { "type": "ask", id: number, path: string, ask: Ask, } | { "type": "saved", path: string, } | { "type": "created", path: string, } | { "type": "visitor", thread_id: string, name: string, } | { "type": "board" } | { "type": "marks", path: string, marks: Array<StaleMark>, };

export type ToolCall = { id: string, name: string, args: unknown, };

export type UndoRequest = { thread_id: string, } & ({ "turn": number } | { "change": number });

export type UndoTarget = { "turn": number } | { "change": number };

/**
 * Tokens of one model call.
 */
export type Usage = { input: number, 
/**
 * The part of `input` that the provider had cached.
 */
cached: number, output: number, };

/**
 * Each includes those before it.
 */
export type Grant = "edits" | "runs";

/**
 * What the agent may do unasked. What undo cannot restore asks in every mode.
 */
export type Mode = "auto" | "ask" | "read_only";

/**
 * The body of `models`, which stores nothing, and of a POST to `setup`.
 */
export type ModelChoice = { provider: string, 
/**
 * Required by `setup`.
 */
model?: string, 
/**
 * Absent keeps the present key, and empty forgets a stored one.
 */
key?: string, url?: string, };

export type ProviderSetup = { id: string, label: string, needs_key: boolean, 
/**
 * Where a key that is entered for it is kept.
 */
key_file: string, 
/**
 * Where its key comes from, in words, if it has one.
 */
key_source: string | null, 
/**
 * Present if the user says where the server is. Empty until they have.
 */
url: string | null, };

/**
 * The answer of `setup`. It never holds a key.
 */
export type Setup = { 
/**
 * False for a graph or a demo, which have no model to choose and never ask first.
 */
is_built_in: boolean, 
/**
 * The configured mode, which applies to a message that names none.
 */
mode: Mode, 
/**
 * The `id` of the model's provider, unless the name is at fault.
 */
provider: string | null, 
/**
 * Without its provider.
 */
model: string, providers: Array<ProviderSetup>, };

/**
 * An entry in the answer of `variables`.
 */
export type Variable = { name: string, 
/**
 * One line, such as "DataFrame, 2000 x 5".
 */
summary: string, };

/**
 * What the user can have done to a notebook with a button.
 */
export type Command = { "type": "run_stale", path: string, } | { "type": "check", path: string, } | { "type": "visit" };

/**
 * How a run has changed one frame or array.
 */
export type Receipt = { 
/**
 * Such as "df: 2,000 → 1,412 rows".
 */
text: string, 
/**
 * It is likely a mistake.
 */
stands_out: boolean, };

export type StaleMark = { cell_id: string, why: string, 
/**
 * No rerun would mend it.
 */
needs_an_edit: boolean, };

export type Card = { 
/**
 * Its thread is `task-<id>`.
 */
id: string, title: string, state: TaskState, parent_id: string | null, parent_title: string | null, 
/**
 * ISO times in UTC.
 */
created_at: string, started_at: string | null, finished_at: string | null, 
/**
 * The start of its error, or else of its result.
 */
summary: string | null, 
/**
 * If it waits to run, and this process cannot run it: what it was made for, in words.
 */
made_for: string | null, };

export type Column = { count: number, cards: Array<Card>, };

/**
 * The answer of `board`. The first cards of `done` are those that ended last, however they ended.
 */
export type Columns = { queued: Column, ongoing: Column, review: Column, done: Column, };

/**
 * The answer of `task`.
 */
export type TaskDetails = { card: Card, prompt: string, children: Array<Card>, };

export type TaskState = "queued" | "ongoing" | "review_needed" | "done" | "failed" | "cancelled";
