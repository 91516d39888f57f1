//! LangChain's messages as a thread's events.

use serde_json::{Value, json};

use crate::agent::interrupts;
use crate::checkpoints::Checkpoint;
use crate::protocol::{Context, Delta, Event, Interrupt, Mode, Outcome, Step, ToolCall};

/// What a thread's last checkpoint holds.
#[derive(Default)]
pub struct Stored {
    /// LangChain's, by their fields.
    pub messages: Vec<Value>,
    /// Those that it waits on.
    pub interrupts: Vec<Interrupt>,
    pub is_of_default_agent: bool,
    pub at: Option<chrono::DateTime<chrono::Utc>>,
}

impl From<Checkpoint> for Stored {
    fn from(Checkpoint { values, tasks, metadata, created_at, .. }: Checkpoint) -> Self {
        let interrupts = tasks.into_iter().flat_map(|task| task.interrupts);
        Self {
            messages: values["messages"].as_array().cloned().unwrap_or_default(),
            interrupts: interrupts.filter_map(|each| serde_json::from_value(each).ok()).collect(),
            is_of_default_agent: metadata["lc_agent_name"] == "LangStage",
            at: created_at,
        }
    }
}

fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

fn text_of(message: &Value) -> String {
    match &message["content"] {
        Value::Array(blocks) => {
            blocks.iter().map(|block| string(block.get("text").unwrap_or(block))).collect()
        }
        content => string(content),
    }
}

/// For a task whose graph kept its messages in a checkpointer of its own.
pub fn messages_of_frames(prompt: &str, frames: Vec<Value>) -> Vec<Value> {
    let messages = frames.into_iter().filter_map(|frame| match frame["type"].as_str()? {
        "content" => Some(json!({ "type": "ai", "id": frame["message_id"], "content": frame["content"] })),
        "tool_start" => Some(json!({ "type": "ai", "id": frame["id"], "tool_calls": [frame] })),
        "tool_end" => Some(json!({ "type": "tool", "tool_call_id": frame["id"], "status": frame["status"], "content": frame["result"] })),
        _ => None,
    });
    [json!({ "type": "human", "content": prompt })].into_iter().chain(messages).collect()
}

#[derive(Default)]
struct Transcript {
    events: Vec<Event>,
    open: Vec<ToolCall>,
}

/// `ending` is that of the last turn, unless it has paused.
pub fn events(
    Stored { messages, interrupts, is_of_default_agent, .. }: Stored,
    ending: Outcome,
) -> Vec<Event> {
    let mut transcript = Transcript::default();
    messages.iter().enumerate().for_each(|(place, message)| transcript.take(place, message));
    if interrupts.is_empty() {
        transcript.end(ending);
    } else if !transcript.events.is_empty() {
        let asked = if is_of_default_agent { transcript.as_ours(interrupts) } else { interrupts };
        transcript
            .events
            .push(Event::TurnEnded { outcome: Outcome::Interrupted(interrupts::pause(asked)) });
    }
    transcript.events
}

impl Transcript {
    fn take(&mut self, place: usize, message: &Value) {
        let (kind, text) = (string(&message["type"]), text_of(message));
        if self.events.is_empty() && kind != "human" {
            self.start("");
        }
        match &*kind {
            "human" => self.start(&text),
            "tool" => {
                self.answer(&string(&message["tool_call_id"]), message["status"] != "error", text)
            }
            "ai" | "AIMessageChunk" => {
                let message_id =
                    message["id"].as_str().map_or_else(|| place.to_string(), str::to_owned);
                self.events
                    .extend((!text.is_empty()).then(|| Event::Text(Delta::new(&message_id, text))));
                for call in message["tool_calls"].as_array().into_iter().flatten() {
                    let call = ToolCall {
                        id: string(&call["id"]),
                        name: string(&call["name"]),
                        args: call["args"].clone(),
                    };
                    let title = format!("Calling {}", call.name);
                    self.open.push(call.clone());
                    self.events.push(Event::ToolCall {
                        message_id: message_id.clone(),
                        call,
                        title,
                        node: None,
                    });
                }
            }
            _ => {}
        }
    }

    fn start(&mut self, text: &str) {
        self.end(Outcome::Complete);
        let is_preface = |lines: &str| {
            lines.starts_with("[Current time: ") || lines.starts_with("[Async task: ")
        };
        let parts = text.split_once("]\n\n").filter(|(lines, _)| is_preface(lines));
        let context =
            Context { preface: parts.map(|(lines, _)| format!("{lines}]")), ..Context::default() };
        let message = parts.map_or(text, |(_, message)| message).into();
        self.events.push(Event::TurnStarted {
            message,
            context,
            images: Vec::new(),
            mode: Mode::default(),
        });
    }

    fn answer(&mut self, id: &str, ok: bool, text: String) {
        let Some(place) = self.open.iter().position(|call| call.id == id) else { return };
        let ToolCall { id, name, .. } = self.open.remove(place);
        let step = Step {
            title: if ok { format!("Called {name}") } else { format!("{name} failed") },
            ..Step::default()
        };
        self.events.push(Event::ToolResult { id, name, ok, text, duration_ms: None, step });
    }

    fn end(&mut self, outcome: Outcome) {
        while let Some(call) = self.open.first() {
            let text = "Error: no result was stored, so whether it took effect is unknown.";
            self.answer(&call.id.clone(), false, text.into());
        }
        self.events.extend((!self.events.is_empty()).then_some(Event::TurnEnded { outcome }));
    }

    /// The built-in agent names each interrupt after the call that waits.
    fn as_ours(&self, interrupts: Vec<Interrupt>) -> Vec<Interrupt> {
        let actions = interrupts::pause(interrupts).actions;
        let waits = |call: &&ToolCall| {
            actions.iter().any(|action| action.name.as_ref() == Some(&call.name))
        };
        self.open.iter().filter(waits).map(interrupts::of_call).collect()
    }
}
