//! One step of a thread, from either record, and the flags that steps raise.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::Value;

pub use super::history::changes::{Change, between as changes_between};
use crate::agent::repeats::{circle_at_end, hash_call};
use crate::protocol::Usage;

pub const PER_PAGE: u32 = 50;
/// The latest steps, which the list of threads judges a thread by.
pub const LOOKED_AT: u32 = 32;
pub const MANY: i64 = 100;
const LONGEST_CIRCLE: usize = 6;
const ROUNDS: usize = 3;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Step {
    /// A later step has a greater one.
    pub id: String,
    pub step: i64,
    /// A checkpoint's `input`, `loop`, `update` or `fork`; or `input`, `model`, `resume` or `undo`.
    pub source: String,
    /// The nodes that have written it.
    pub writes: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub subgraph: String,
    pub parent_id: Option<String>,
    pub run_id: Option<String>,
    pub at: Option<DateTime<Utc>>,
    pub duration_ms: Option<u64>,
    pub tokens: Option<Usage>,
    /// What was said.
    pub text: String,
    pub tool_calls: Vec<Call>,
    pub changes: Vec<Change>,
    pub errors: Vec<String>,
    pub waits: Vec<Wait>,
    /// What the thread has paused for after it.
    pub interrupts: Vec<Value>,
    pub notes: Vec<String>,
    /// It is part of a circle.
    pub repeats: bool,
    /// Equal for steps that have done the same. `None` for one that has done nothing.
    #[serde(skip)]
    pub digest: Option<u64>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Call {
    pub id: String,
    pub name: String,
    /// Null where a checkpoint has only the result.
    pub args: Value,
    pub ok: Option<bool>,
    pub result: Option<String>,
    pub duration_ms: Option<u64>,
    /// What stays the same when the call is repeated in vain.
    #[serde(skip)]
    pub outcome: String,
}

/// Before a model is asked again, as after a rate limit.
#[derive(Clone, Debug, Serialize)]
pub struct Wait {
    pub reason: String,
    pub duration_ms: u64,
}

impl Step {
    pub fn is_from_user(&self) -> bool {
        self.source == "input"
    }

    /// What a search looks in.
    pub fn content(&self) -> impl Serialize {
        let Self { writes, text, tool_calls, changes, errors, waits, interrupts, notes, .. } = self;
        (writes, text, tool_calls, changes, errors, waits, interrupts, notes)
    }

    pub fn work_out_digest(&mut self) {
        let mut hasher = DefaultHasher::new();
        for Call { name, args, outcome, .. } in &self.tool_calls {
            hash_call(name, args, outcome, &mut hasher);
        }
        // Messages differ by their ids, so other changes count only where there are none.
        if self.tool_calls.is_empty() && !self.text.is_empty() {
            self.text.hash(&mut hasher);
        } else if self.tool_calls.is_empty() {
            self.changes.hash(&mut hasher);
        }
        let is_empty =
            self.tool_calls.is_empty() && self.text.is_empty() && self.changes.is_empty();
        self.digest = (!is_empty).then(|| hasher.finish());
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Flags {
    /// The number of the latest step.
    pub steps: i64,
    pub long: bool,
    pub repeats: bool,
}

impl Flags {
    pub fn is_raised(self) -> bool {
        self.long || self.repeats
    }
}

/// Marks the steps, given newest first, that go round a circle within one turn.
pub fn flag(steps: &mut [Step]) -> Flags {
    // Each subgraph's steps that say or call something, and its other steps since the last of those.
    let mut tracks = HashMap::<(String, bool), (Vec<u64>, Vec<usize>)>::new();
    for at in (0..steps.len()).rev() {
        steps[at].repeats = false;
        let step = &steps[at];
        let speaks = !step.text.is_empty() || !step.tool_calls.is_empty();
        if step.is_from_user() && step.subgraph.is_empty() {
            tracks.clear();
        } else if let Some(digest) = step.digest {
            if speaks {
                tracks.remove(&(step.subgraph.clone(), false));
            }
            let (digests, places) = tracks.entry((step.subgraph.clone(), speaks)).or_default();
            digests.push(digest);
            places.push(at);
            let length = circle_at_end(digests, LONGEST_CIRCLE, ROUNDS).unwrap_or_default();
            places.iter().rev().take(length * ROUNDS).for_each(|at| steps[*at].repeats = true);
        }
    }
    let most = steps.iter().map(|step| step.step).max().unwrap_or_default().max(0);
    Flags { steps: most, long: most > MANY, repeats: steps.iter().any(|step| step.repeats) }
}
