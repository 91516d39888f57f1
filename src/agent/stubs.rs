//! Runs the calls of Python's tool stubs, and keeps track of the calls that Python announces.

use std::collections::HashMap;
use std::time::Instant;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::turn::OpenCall;
use super::{Turn, new_message_id, open_calls};
use crate::protocol::{Event, Step, ToolCall, decode};
use crate::store::{Attempt, StoreError};
use crate::tools::{Access, Caller, truncate};

/// So much of the result of a graph's own tool is kept. Its model gets all of it.
const RESULT_CHARS: usize = 50_000;
const UNKNOWN: &str = "Error: this call was under way when the agent was cut off, so whether it took effect is unknown. Check before you repeat it.";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct StubCall {
    /// Names the answer.
    pub ticket: u64,
    pub name: String,
    pub args: Value,
    /// The same each time that LangGraph runs the node again.
    pub key: Option<String>,
    /// The model's call that led here. It is to a tool of the user's if that calls the stub.
    pub call_id: Option<String>,
    pub reply: Option<String>,
    /// The id of the LangGraph thread that it is made in.
    pub thread: Option<String>,
    /// The `seq` of the turn of ours that a LangGraph Server is running.
    pub turn: Option<i64>,
    /// It is one of `AGENT_TOOLS`, which has `read_more`.
    #[serde(default)]
    pub can_page: bool,
    /// It is answered with the JSON of its text and its inline content.
    #[serde(default)]
    pub wants_display: bool,
    /// The calls ahead of it in the reply, which have all finished or been turned down.
    #[serde(default)]
    pub earlier: Vec<ToolCall>,
}

pub struct Calls<'a> {
    turn: &'a Turn<'a>,
    open: Mutex<Vec<OpenCall>>,
    announced_at: Mutex<HashMap<String, Instant>>,
}

pub fn answer(ticket: u64, text: &str) -> Value {
    json!({ "type": "result", "ticket": ticket, "text": text })
}

impl<'a> Calls<'a> {
    /// A resumed turn starts with the calls that its pause left open.
    pub fn new(turn: &'a Turn<'a>) -> Result<Self, StoreError> {
        Ok(Self {
            turn,
            open: open_calls(turn.log.events_after(turn.seq)?).into(),
            announced_at: Mutex::default(),
        })
    }

    /// Passes over those that are open already, as a resumed graph repeats them.
    pub fn announce(
        &self,
        reply: &str,
        mut calls: Vec<ToolCall>,
        node: Option<String>,
    ) -> Result<(), StoreError> {
        let mut open = self.open.lock();
        calls.retain(|call| open.iter().all(|open| open.call.id != call.id));
        self.announced_at.lock().extend(calls.iter().map(|call| (call.id.clone(), Instant::now())));
        open.extend(calls.iter().map(|call| OpenCall {
            reply: reply.into(),
            call: call.clone(),
            title: String::new(),
        }));
        self.turn.announce_from(node, reply, &calls)
    }

    /// Records the result of a tool that ran in Python, or that a human answered. That of a stub
    /// is recorded already.
    pub fn finish(
        &self,
        id: &str,
        ok: bool,
        text: &str,
        artifact: Option<Value>,
    ) -> Result<(), StoreError> {
        let Some((call, announced_at)) = self.close(id) else { return Ok(()) };
        let duration_ms =
            announced_at.and_then(|start| start.elapsed().as_millis().try_into().ok());
        let title = match (self.turn.tools.knows(&call), ok) {
            (true, true) => format!("Answered in place of {}", call.name),
            (true, false) => format!("{}: not run", self.turn.tools.title(&call)),
            (false, true) => format!("Called {}", call.name),
            (false, false) => format!("{} failed", call.name),
        };
        let services = &self.turn.tools.services;
        let is_display = |value: &Value| value["display_type"].is_string();
        let display = artifact.filter(is_display).or_else(|| {
            text.contains("display_type").then(|| decode(text)).flatten().filter(is_display)
        });
        let display = display.filter(|_| ok && services.is_stage);
        let display = display
            .map(|value| services.store.add_display(self.turn.thread, &value))
            .transpose()?;
        let mut text = services.secrets.mask(text).into_owned();
        truncate(&mut text, RESULT_CHARS);
        self.turn.log.record(vec![Event::ToolResult {
            id: call.id,
            name: call.name,
            ok,
            text,
            duration_ms,
            step: Step { title, display, ..Step::default() },
        }])
    }

    /// Also returns when it was announced, unless that was before a pause.
    fn close(&self, id: &str) -> Option<(ToolCall, Option<Instant>)> {
        let mut open = self.open.lock();
        let index = open.iter().position(|open| open.call.id == id)?;
        Some((open.remove(index).call, self.announced_at.lock().remove(id)))
    }

    /// Returns the line that answers the stub.
    pub async fn run(&self, stub: StubCall, stop: &CancellationToken) -> Result<Value, StoreError> {
        let ticket = stub.ticket;
        Ok(answer(ticket, &self.result(stub, stop).await?))
    }

    /// A call that a resumed node repeats gets its first result again.
    pub async fn result(
        &self,
        stub: StubCall,
        stop: &CancellationToken,
    ) -> Result<String, StoreError> {
        let (store, thread) = (self.turn.store(), self.turn.thread);
        let key = stub.key.clone();
        let attempt = key
            .as_ref()
            .map(|key| store.begin_call(thread, key, stub.call_id.as_deref()))
            .transpose()?;
        // A look that was cut short, such as a wait for a task, is safe to take again.
        let call = ToolCall { id: String::new(), name: stub.name.clone(), args: stub.args.clone() };
        let only_looks = self.turn.tools.access(&call) == Access::Read;
        Ok(match attempt {
            Some(Attempt::Done(text)) => text,
            Some(Attempt::Unknown) if !only_looks => UNKNOWN.into(),
            Some(Attempt::First | Attempt::Unknown) | None => {
                let text = self.run_once(stub, stop).await?;
                let key = key.filter(|_| !(only_looks && stop.is_cancelled()));
                key.map(|key| store.finish_call(thread, &key, &text)).transpose()?;
                text
            }
        })
    }

    async fn run_once(
        &self,
        StubCall { name, args, call_id, reply, earlier, can_page, wants_display, .. }: StubCall,
        stop: &CancellationToken,
    ) -> Result<String, StoreError> {
        let turn = self.turn;
        if stop.is_cancelled() {
            return Ok("Error: this call did not run, because the turn was cut short.".into());
        }
        let is_announced = |id: &String| {
            self.open.lock().iter().any(|open| open.call.id == *id && open.call.name == name)
        };
        let call = ToolCall {
            id: call_id
                .filter(is_announced)
                .unwrap_or_else(|| format!("call_{}", new_message_id())),
            name,
            args,
        };
        let reply = reply.unwrap_or_else(new_message_id);
        self.announce(&reply, vec![call.clone()], None)?;
        // A graph's approvals are its own affair, so any call may have had one.
        let caller = Caller { stop, can_page, is_approved: true, ..turn.caller(&reply) };
        for call in &earlier {
            if !turn.store().was_called(turn.thread, &call.id)? {
                turn.tools.skip(call, &caller).await;
            }
        }
        let result = turn.tools.call(&call, &caller).await;
        let Event::ToolResult { text, step, .. } = &result else {
            unreachable!("a call gives its result")
        };
        let text = match &step.display {
            Some(id) if wants_display => json!([text, turn.store().display(id)?]).to_string(),
            _ => text.clone(),
        };
        self.close(&call.id);
        turn.log.record(vec![result]).map(|()| text)
    }

    pub fn into_open(self) -> Vec<OpenCall> {
        self.open.into_inner()
    }
}
