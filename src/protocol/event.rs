use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::{Context, Decision, Mode, Pause};

/// One thing that happened in a thread. A thread's events are its whole transcript.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    TurnStarted {
        message: String,
        context: Context,
        /// Ids for the `image` route.
        images: Vec<String>,
        mode: Mode,
    },
    /// What the built-in agent is told with the user's message, such as the notebook's outline.
    Briefing {
        text: String,
    },
    Text(Delta),
    Reasoning(Delta),
    /// A model's reply is complete. Comes before its calls, and from a graph only with counts.
    Replied {
        message_id: String,
        /// Absent if the server gives no counts.
        usage: Option<Usage>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(skip)]
        thoughts: Option<Thoughts>,
    },
    /// The reply failed and is asked for again, so any text of it is void.
    Retrying {
        message_id: String,
        reason: String,
        /// From this event's time to the next attempt.
        #[ts(type = "number")]
        wait_ms: u64,
    },
    /// From here on, the model is sent less of what is above.
    Compacted {
        #[ts(type = "unknown[]")]
        cuts: Vec<Cut>,
    },
    /// Every call of one reply is announced before the first of them runs. Ours run in order.
    ToolCall {
        message_id: String,
        call: ToolCall,
        /// One line for people, such as "Running cell 4".
        title: String,
        /// The node of a graph that made it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[ts(skip)]
        node: Option<String>,
    },
    /// Follows every `tool_call`, also after Stop or a crash. It may come after a pause.
    ToolResult {
        id: String,
        name: String,
        ok: bool,
        /// What the model is told.
        text: String,
        #[ts(type = "number | null")]
        duration_ms: Option<u64>,
        step: Step,
    },
    TurnEnded {
        outcome: Outcome,
    },
    /// The paused turn goes on, with a decision for each of its actions.
    Resumed {
        decisions: Vec<Decision>,
    },
    /// Something that the user should know, in the course of a turn.
    Notice {
        text: String,
    },
    /// The agent no longer knows the thread, and a pause in it is void. Comes between turns.
    Forgotten {
        text: String,
    },
    /// The user undid changes. Comes between turns.
    Undone {
        #[ts(type = "number[]")]
        undone: Vec<i64>,
        kept: Vec<Kept>,
    },
}

/// Tokens of one model call.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Usage {
    pub input: u32,
    /// The part of `input` that the provider had cached.
    pub cached: u32,
    pub output: u32,
}

/// Signed reasoning, which its provider wants back unchanged, and only after the same history.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thoughts {
    /// A digest of the model, the system prompt and the tools that they were made with.
    pub binding: String,
    pub parts: Value,
}

/// One way to shorten the messages that began before the event `before`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "of", rename_all = "snake_case")]
pub enum Cut {
    Images {
        before: i64,
    },
    /// Results and arguments keep this much each.
    Details {
        before: i64,
        bytes: usize,
    },
    /// A digest of this size takes their place.
    Messages {
        before: i64,
        bytes: usize,
    },
}

/// More text of one model reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Delta {
    pub message_id: String,
    pub text: String,
    /// The node of a graph that it comes from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub node: Option<String>,
}

impl Delta {
    pub fn new(message_id: &str, text: impl Into<String>) -> Self {
        Self { message_id: message_id.into(), text: text.into(), node: None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    #[ts(type = "unknown")]
    pub args: Value,
}

/// How a finished tool call is shown to people.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Step {
    /// One line, such as "Ran cell 4". People count cells from 1, as JupyterLab does.
    pub title: String,
    /// The notebook or file that the step concerns.
    pub path: Option<String>,
    pub cell_id: Option<String>,
    /// 0-based. Finds the cell when its id has changed, as it does on each load of format 4.4.
    pub cell_index: Option<usize>,
    /// Present if the step changed something that can be undone.
    #[ts(type = "number | null")]
    pub change: Option<i64>,
    pub diff: Option<Diff>,
    /// What to show in place of the result's text, which also has words meant for the model.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub output: Option<String>,
    /// Content to show in the chat, as an id for the `display` route.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub display: Option<String>,
    /// Plots, as ids for the `image` route. The built-in agent's model is sent them too.
    pub images: Vec<String>,
    /// What the user should know, such as that a notebook was left unsaved.
    pub notes: Vec<String>,
    pub receipts: Vec<Receipt>,
}

/// How a run has changed one frame or array.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Receipt {
    /// Such as "df: 2,000 → 1,412 rows".
    pub text: String,
    /// It is likely a mistake.
    pub stands_out: bool,
}

/// A change of text as the hunks of a unified diff: lines start with `@@`, `+`, `-` or a space.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Diff {
    pub hunks: String,
    pub added: usize,
    pub removed: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Outcome {
    Complete,
    Cancelled,
    /// It waits for a human.
    Interrupted(Pause),
    Failed(Failure),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS, thiserror::Error)]
#[error("{kind}: {}", message.strip_prefix(&format!("{kind}: ")).unwrap_or(message))]
pub struct Failure {
    /// A name for programs, such as `MissingKey`.
    pub kind: String,
    /// The cause and the fix.
    pub message: String,
    /// Python's, in debug mode.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub traceback: Option<String>,
}

const CUT_SHORT: &str = "Interrupted";

impl Failure {
    /// That of a turn that a crash or a shutdown has ended.
    pub fn cut_short() -> Self {
        let message = "The agent's process ended during this turn. What is shown as done is saved. Send a message to go on.";
        Self::new(CUT_SHORT, message)
    }

    pub fn is_cut_short(&self) -> bool {
        self.kind == CUT_SHORT
    }

    pub fn new(kind: &str, message: impl ToString) -> Self {
        Self { kind: kind.to_owned(), message: message.to_string(), traceback: None }
    }
}

/// A change that undo left alone, because the user's later work would have been lost.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Kept {
    #[ts(type = "number")]
    pub change: i64,
    pub reason: String,
}

/// An event and its place in the thread.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Logged {
    /// Rises by one from 1.
    #[ts(type = "number")]
    pub seq: i64,
    /// Milliseconds since 1970.
    #[ts(type = "number")]
    pub at: i64,
    pub event: Event,
}
