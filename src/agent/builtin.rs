//! The built-in agent: calls the model, runs the tools that it asks for, and repeats.

use async_trait::async_trait;

use super::conversation::Conversation;
use super::{Agent, Turn, new_message_id};
use crate::config::Settings;
use crate::llm::Model;
use crate::protocol::{Failure, Health, HealthStatus, Pause};
use crate::tools;

const NAME: &str = "default-agent";
const SYSTEM_PROMPT: &str = include_str!("system.md");
const MAX_REPLIES: usize = 200;

pub struct BuiltIn {
    model: Result<Model, Failure>,
}

impl BuiltIn {
    pub fn new(settings: &Settings) -> Self {
        Self { model: Model::new(settings) }
    }
}

#[async_trait]
impl Agent for BuiltIn {
    async fn health(&self) -> Health {
        match &self.model {
            Ok(model) => Health::ready(NAME, &model.describe()),
            Err(failure) => Health::unready(HealthStatus::NeedsSetup, Some(NAME), failure),
        }
    }

    async fn run(&self, turn: &Turn<'_>) -> Result<Option<Pause>, Failure> {
        let model = self.model.as_ref().map_err(Failure::clone)?;
        let mut conversation = Conversation::default();
        for _ in 0..MAX_REPLIES {
            conversation.catch_up(turn)?;
            let id = new_message_id();
            let on_delta = |delta| turn.log.stream(delta);
            let reply =
                model.reply(SYSTEM_PROMPT, &conversation.messages, tools::specs(), &id, &on_delta);
            let mut calls =
                turn.stop.run_until_cancelled(reply).await.transpose()?.unwrap_or_default();
            if calls.is_empty() {
                return Ok(None);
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
