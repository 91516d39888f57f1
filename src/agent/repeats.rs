//! Notices a model that goes round in a circle.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;

use crate::protocol::{Event, Step, ToolCall};

const LONGEST_CIRCLE: usize = 3;
const ROUNDS: usize = 4;

/// A digest of each step of the turn.
#[derive(Default)]
pub struct Repeats(Vec<u64>);

impl Repeats {
    pub fn is_looping(&mut self, calls: &[ToolCall], results: &[Event]) -> bool {
        let mut step = DefaultHasher::new();
        for (call, result) in calls.iter().zip(results) {
            if let Event::ToolResult { text, step: shown, .. } = result {
                hash_call(&call.name, &call.args, outcome(text, shown), &mut step);
            }
        }
        self.0.push(step.finish());
        circle_at_end(&self.0, LONGEST_CIRCLE, ROUNDS).is_some()
    }
}

/// A result without its words for the model, whose counters and indexes differ each time.
pub fn outcome<'a>(text: &'a str, shown: &'a Step) -> &'a str {
    shown.output.as_deref().or(shown.diff.as_ref().map(|diff| &*diff.hunks)).unwrap_or(text)
}

/// The same call with another outcome, as in watching a log, is progress.
pub fn hash_call(name: &str, args: &Value, outcome: &str, hasher: &mut impl Hasher) {
    (name, args).hash(hasher);
    outcome.lines().filter(|line| !line.contains("In[")).for_each(|line| line.hash(hasher));
}

/// The length of the circle that the last steps have gone round `rounds` times.
pub fn circle_at_end(steps: &[u64], longest: usize, rounds: usize) -> Option<usize> {
    (1..=longest).find(|length| {
        let last = Vec::from_iter(steps.rchunks_exact(*length).take(rounds));
        last.len() == rounds && last.iter().all(|round| *round == last[0])
    })
}
