//! What an agent is given for one turn, and how it announces and runs its calls.

use std::sync::{Arc, OnceLock};

use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

use super::StubCall;
use crate::protocol::{Context, Event, Failure, Logged, Mode, ToolCall};
use crate::store::{Store, StoreError};
use crate::tools::{Caller, Tools};

/// Where a turn's events go.
pub trait Log: Send + Sync {
    /// Stores the events before it returns.
    fn record(&self, events: Vec<Event>) -> Result<(), StoreError>;

    /// Stores a text or reasoning delta shortly, merged with those that follow at once.
    fn stream(&self, delta: Event);

    /// All that the thread has after `seq`.
    fn events_after(&self, seq: i64) -> Result<Vec<Logged>, StoreError>;
}

pub enum Input {
    Message {
        text: String,
        context: Box<Context>,
        /// The answers that reject what the thread was paused for, if it was.
        rejection: Option<Map<String, Value>>,
    },
    /// The answer to each interrupt, by its id.
    Resume(Map<String, Value>),
    /// The turn was cut short by its process's end, and goes on from what it had finished.
    Continue,
    /// A visitor's call, which goes to no agent.
    Call { call: Box<StubCall>, told: Arc<OnceLock<String>> },
}

pub struct Turn<'a> {
    pub thread: &'a str,
    /// The `seq` of its `turn_started`, also once it is resumed.
    pub seq: i64,
    pub input: &'a Input,
    pub mode: Mode,
    pub tools: &'a Tools,
    pub log: &'a dyn Log,
    pub stop: &'a CancellationToken,
}

/// A call that has been announced and has no result.
pub struct OpenCall {
    pub reply: String,
    pub call: ToolCall,
    pub title: String,
}

pub fn open_calls(events: impl IntoIterator<Item = Logged>) -> Vec<OpenCall> {
    let mut open = Vec::new();
    for logged in events {
        match logged.event {
            Event::ToolCall { message_id, call, title, .. } => {
                open.push(OpenCall { reply: message_id, call, title })
            }
            Event::ToolResult { id, .. } => open.retain(|open| open.call.id != id),
            _ => {}
        }
    }
    open
}

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        Self::new("StorageError", format!("{error}."))
    }
}

impl Turn<'_> {
    pub(super) fn store(&self) -> &Store {
        &self.tools.services.store
    }

    pub(super) fn caller<'a>(&'a self, reply: &'a str) -> Caller<'a> {
        Caller {
            thread: self.thread,
            turn: self.seq,
            reply,
            stop: self.stop,
            mode: self.mode,
            can_page: true,
            is_approved: false,
            is_user: false,
        }
    }

    pub(super) fn announce(&self, reply: &str, calls: &[ToolCall]) -> Result<(), StoreError> {
        self.announce_from(None, reply, calls)
    }

    pub(super) fn announce_from(
        &self,
        node: Option<String>,
        reply: &str,
        calls: &[ToolCall],
    ) -> Result<(), StoreError> {
        let event = |call: &ToolCall| Event::ToolCall {
            message_id: reply.into(),
            title: self.tools.title(call),
            call: call.clone(),
            node: node.clone(),
        };
        self.log.record(calls.iter().map(event).collect())
    }

    /// Runs the announced calls of one reply in order until Stop. Returns their results.
    pub(super) async fn run_calls(
        &self,
        reply: &str,
        calls: &[ToolCall],
    ) -> Result<Vec<Event>, StoreError> {
        let mut results = Vec::new();
        while results.len() < calls.len() && !self.stop.is_cancelled() {
            let next = self.tools.call_next(&calls[results.len()..], &self.caller(reply)).await;
            self.log.record(next.clone())?;
            results.extend(next);
        }
        Ok(results)
    }
}
