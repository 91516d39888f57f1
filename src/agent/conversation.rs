//! Turns a thread's events into the messages that a model is sent.

use std::collections::{HashMap, HashSet};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Turn, new_message_id, prompt};
use crate::llm::Message;
use crate::protocol::{Attachment, Delta, Event, ToolCall};
use crate::store::StoreError;

#[derive(Default)]
pub struct Conversation {
    pub messages: Vec<Message>,
    seq: i64,
    /// The id of the last message, if it is the model's.
    reply: String,
    call_ids: HashSet<String>,
    /// The step behind each change that can be undone.
    changes: HashMap<i64, String>,
    /// What the user has undone since their last message.
    undone: Vec<String>,
}

impl Conversation {
    pub fn catch_up(&mut self, turn: &Turn) -> Result<(), StoreError> {
        for logged in turn.log.events_after(self.seq)? {
            self.seq = logged.seq;
            match logged.event {
                Event::TurnStarted { message, context, images } => {
                    let stored = images.iter().map(|id| turn.store().image(id)).collect::<Result<Vec<_>, _>>()?;
                    let images = stored.into_iter().flatten().map(|image| Attachment { mime: image.mime, base64: BASE64_STANDARD.encode(image.bytes) });
                    let text = prompt::user_message(&message, &context, &std::mem::take(&mut self.undone));
                    self.messages.push(Message::User { text, images: images.collect() });
                }
                Event::Text(Delta { message_id, text, .. }) => self.reply(message_id).0.push_str(&text),
                Event::ToolCall { message_id, call, .. } => {
                    self.call_ids.insert(call.id.clone());
                    self.reply(message_id).1.push(call);
                }
                Event::ToolResult { id, text, step, .. } => {
                    let path = step.path.unwrap_or_default();
                    self.changes.extend(step.change.map(|change| (change, format!("{} ({path})", step.title))));
                    match self.messages.last_mut() {
                        Some(Message::Results(results)) => results.push((id, text)),
                        _ => self.messages.push(Message::Results(vec![(id, text)])),
                    }
                }
                Event::Undone { undone, .. } => self.undone.extend(undone.iter().rev().filter_map(|change| self.changes.remove(change))),
                // Providers refuse a message that is only white space.
                Event::TurnEnded { .. } => drop(self.messages.pop_if(
                    |last| matches!(last, Message::Assistant { text, calls } if calls.is_empty() && text.trim().is_empty()),
                )),
                Event::Reasoning(_) | Event::Resumed { .. } | Event::Notice { .. } | Event::Forgotten { .. } => {}
            }
        }
        Ok(())
    }

    fn reply(&mut self, message_id: String) -> (&mut String, &mut Vec<ToolCall>) {
        if self.reply != message_id
            || !matches!(self.messages.last(), Some(Message::Assistant { .. }))
        {
            self.reply = message_id;
            self.messages.push(Message::Assistant { text: String::new(), calls: Vec::new() });
        }
        match self.messages.last_mut() {
            Some(Message::Assistant { text, calls }) => (text, calls),
            _ => unreachable!("the last message is the model's"),
        }
    }

    /// Some servers number the calls of each reply from zero, and others refuse an id twice.
    pub fn make_ids_unique(&mut self, calls: &mut [ToolCall]) {
        for call in calls {
            if call.id.is_empty() || !self.call_ids.insert(call.id.clone()) {
                call.id = format!("call_{}", new_message_id());
            }
        }
    }
}
