//! The built-in agent: calls the model, runs the tools that it asks for, and repeats.

use async_trait::async_trait;

use super::conversation::Conversation;
use super::{Agent, Turn, new_message_id};
use crate::config::Settings;
use crate::llm::{Delta, Model};
use crate::protocol::{Event, Failure};

const SYSTEM_PROMPT: &str = include_str!("system.md");
const MAX_REPLIES: usize = 200;

pub struct BuiltIn {
    model: Result<Model, Failure>,
}

impl BuiltIn {
    pub fn new(settings: &Settings) -> Self {
        Self { model: Model::new(settings) }
    }

    fn model(&self) -> Result<&Model, Failure> {
        self.model.as_ref().map_err(Failure::clone)
    }
}

#[async_trait]
impl Agent for BuiltIn {
    fn name(&self) -> &str {
        "default-agent"
    }

    fn readiness(&self) -> Result<String, Failure> {
        Ok(self.model()?.describe())
    }

    async fn run(&self, turn: &Turn<'_>) -> Result<(), Failure> {
        let model = self.model()?;
        let mut conversation = Conversation::default();
        for _ in 0..MAX_REPLIES {
            conversation.catch_up(turn)?;
            let id = new_message_id();
            let mut on_delta = |delta| {
                turn.log.stream(match delta {
                    Delta::Text(text) => Event::Text { message_id: id.clone(), text },
                    Delta::Reasoning(text) => Event::Reasoning { message_id: id.clone(), text },
                });
            };
            let reply = model.reply(
                SYSTEM_PROMPT,
                &conversation.messages,
                turn.tools.specs(),
                &mut on_delta,
            );
            let mut calls =
                turn.stop.run_until_cancelled(reply).await.transpose()?.unwrap_or_default();
            if calls.is_empty() {
                return Ok(());
            }
            conversation.make_ids_unique(&mut calls);
            turn.call_tools(&id, calls).await?;
        }
        Err(Failure::new(
            "StepLimit",
            format!("The agent stopped after {MAX_REPLIES} steps. Say \"continue\" to go on."),
        ))
    }
}
