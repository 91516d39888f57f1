//! Steps out of a thread's events: one for each message, and one for each reply with its calls.

use chrono::DateTime;
use serde_json::{Value, json};

use super::changes::Change;
use crate::agent::repeats;
use crate::inspector::step::{Call, Step, Wait};
use crate::protocol::{self, Event, Logged, Outcome};

#[derive(Default)]
pub struct Log {
    /// Oldest first.
    pub steps: Vec<Step>,
    pub last_seq: i64,
    last_at: i64,
    /// When the last step's work began.
    began_at: i64,
    /// The reply that the last step is, unless that has failed and is asked for again.
    reply: Option<String>,
    is_retrying: bool,
}

/// A step's id is the number of its first event.
pub fn id_of(seq: i64) -> String {
    format!("{seq:08}")
}

impl Log {
    pub fn take(&mut self, Logged { seq, at, event }: Logged) {
        match &event {
            Event::TurnStarted { .. } => self.begin("input", seq, at),
            Event::Resumed { .. } => self.begin("resume", seq, at),
            Event::Undone { .. } => self.begin("undo", seq, at),
            Event::Text(protocol::Delta { message_id, node, .. })
            | Event::Reasoning(protocol::Delta { message_id, node, .. })
            | Event::ToolCall { message_id, node, .. } => self.enter(message_id, node, seq),
            Event::Replied { message_id, .. } | Event::Retrying { message_id, .. } => {
                self.enter(message_id, &None, seq)
            }
            _ => {}
        }
        (self.last_seq, self.last_at) = (seq, at);
        let Some(step) = self.steps.last_mut() else { return };
        let is_work = !matches!(event, Event::TurnEnded { .. } | Event::Forgotten { .. });
        if step.source == "model" && is_work {
            step.duration_ms = (at - self.began_at).try_into().ok();
        }
        match event {
            Event::TurnStarted { message, .. } => step.text = message,
            Event::Text(delta) => step.text += &delta.text,
            Event::Replied { usage, .. } => step.tokens = usage,
            Event::Retrying { reason, wait_ms, .. } => {
                step.text.clear();
                step.waits.push(Wait { reason, duration_ms: wait_ms });
                self.is_retrying = true;
            }
            Event::Compacted { .. } => step.notes.push("The conversation was shortened.".into()),
            Event::ToolCall { call: protocol::ToolCall { id, name, args }, .. } => {
                step.tool_calls.push(Call { id, name, args, ..Call::default() })
            }
            Event::ToolResult { id, ok, text, duration_ms, step: shown, .. } => {
                // After a pause, the call is some steps back.
                let has_call = |step: &&mut Step| step.tool_calls.iter().any(|call| call.id == id);
                if let Some(step) = self.steps.iter_mut().rfind(has_call) {
                    finish(
                        step,
                        Call { id, ok: Some(ok), duration_ms, ..Call::default() },
                        text,
                        shown,
                    );
                }
            }
            Event::TurnEnded { outcome } => end(step, outcome),
            Event::Resumed { decisions } => {
                step.text = Vec::from_iter(decisions.into_iter().map(|it| it.kind)).join(", ")
            }
            Event::Notice { text } | Event::Forgotten { text } => step.notes.push(text),
            Event::Undone { undone, kept } => {
                step.text =
                    format!("Undid {}.", crate::tools::count(undone.len() as u64, "change"));
                step.notes.extend(kept.into_iter().map(|kept| kept.reason));
            }
            Event::Briefing { .. } | Event::Reasoning(_) => {}
        }
    }

    fn begin(&mut self, source: &str, seq: i64, at: i64) {
        let before = self.steps.last();
        self.steps.push(Step {
            id: id_of(seq),
            step: self.steps.len() as i64,
            source: source.into(),
            parent_id: before.map(|step| step.id.clone()),
            at: DateTime::from_timestamp_millis(at),
            ..Step::default()
        });
        (self.began_at, self.reply, self.is_retrying) = (at, None, false);
    }

    /// The model was asked when the event before its reply was stored.
    fn enter(&mut self, reply: &str, node: &Option<String>, seq: i64) {
        if self.reply.as_deref() != Some(reply) && !self.is_retrying {
            self.begin("model", seq, self.last_at);
        }
        (self.reply, self.is_retrying) = (Some(reply.into()), false);
        if let Some(step) = self.steps.last_mut().filter(|step| step.writes.is_empty()) {
            step.writes.extend(node.clone());
        }
    }

    /// The conversation, as LangChain would hold it.
    pub fn messages(&self) -> Value {
        let said = self.steps.iter().filter(|step| step.is_from_user() || step.source == "model");
        said.map(|step| match step.is_from_user() {
            true => json!({ "type": "human", "content": step.text }),
            false => json!({ "type": "ai", "content": step.text, "tool_calls": step.tool_calls }),
        })
        .collect()
    }
}

fn finish(step: &mut Step, ended: Call, text: String, shown: protocol::Step) {
    let Some(call) = step.tool_calls.iter_mut().rfind(|call| call.id == ended.id) else { return };
    (call.ok, call.duration_ms) = (ended.ok, ended.duration_ms);
    call.outcome = repeats::outcome(&text, &shown).into();
    if call.ok == Some(false) {
        let cause = shown.output.as_ref().unwrap_or(&text);
        step.errors.push(format!("{}: {cause}", call.name));
    }
    call.result = Some(text);
    let path = match &shown.path {
        Some(path) if !shown.title.contains(path) => format!("{path}: {}", shown.title),
        _ => shown.title,
    };
    if shown.diff.is_some() || shown.change.is_some() {
        let diff = Some(shown.diff.map(|diff| diff.hunks).unwrap_or_default());
        step.changes.push(Change { path, diff, ..Change::default() });
    }
    step.notes.extend(shown.notes.into_iter().chain(shown.receipts.into_iter().map(|it| it.text)));
    step.work_out_digest();
}

fn end(step: &mut Step, outcome: Outcome) {
    match outcome {
        Outcome::Complete => {}
        Outcome::Cancelled => step.notes.push("The turn was stopped.".into()),
        Outcome::Failed(failure) => step.errors.push(failure.to_string()),
        Outcome::Interrupted(pause) => {
            step.interrupts = pause.interrupts.into_iter().map(|it| it.value).collect()
        }
    }
}
