//! The built-in agent: calls the model, runs the tools that it asks for, and repeats.

mod approval;
mod asking;

use std::io::Read;

use async_trait::async_trait;

use super::conversation::Conversation;
use super::repeats::Repeats;
use super::{Agent, Input, Turn, new_message_id, open_calls};
use crate::config::Settings;
use crate::llm::{Endpoint, Model};
use crate::protocol::{Context, Event, Failure, Health, HealthStatus, Mode, Pause};
use crate::store::StoreError;
use crate::tools;
use asking::Asker;

pub const NAME: &str = "default-agent";
const INSTRUCTIONS_BYTES: usize = 32 << 10;

pub struct BuiltIn {
    asker: Result<Asker, Failure>,
    max_steps: usize,
}

impl BuiltIn {
    pub fn new(settings: &Settings) -> Self {
        let model = Endpoint::of(settings).and_then(|endpoint| Model::new(endpoint, settings));
        Self { asker: model.map(Asker::new), max_steps: settings.max_steps }
    }
}

#[async_trait]
impl Agent for BuiltIn {
    async fn health(&self) -> Health {
        match &self.asker {
            Ok(asker) => Health::ready(NAME, &asker.model.describe()),
            Err(failure) => Health::unready(HealthStatus::NeedsSetup, Some(NAME), failure),
        }
    }

    fn tools(&self) -> Vec<String> {
        tools::specs().iter().chain(tools::stage_specs()).map(|spec| spec.name.clone()).collect()
    }

    async fn run(&self, turn: &Turn<'_>) -> Result<Option<Pause>, Failure> {
        let asker = self.asker.as_ref().map_err(Failure::clone)?;
        let (system, mut conversation) = (system_prompt(turn)?, Conversation::default());
        conversation.catch_up(turn)?;
        let preparing = turn.stop.run_until_cancelled(turn.tools.services.servers.prepare());
        let notices = preparing.await.unwrap_or_default().into_iter();
        turn.log.record(notices.map(|text| Event::Notice { text }).collect())?;
        match turn.input {
            Input::Message { context, .. } => brief(turn, context, &conversation).await?,
            Input::Call { .. } => return Ok(None),
            Input::Continue => turn.log.record(Vec::from_iter(conversation.void_last_reply()))?,
            Input::Resume(answers) => {
                let open = open_calls(turn.log.events_after(turn.seq)?);
                approval::run_decided(turn, open, answers).await?;
            }
        }
        let mut repeats = Repeats::default();
        for _ in 0..self.max_steps {
            let asking = asker.ask(turn, &system, &mut conversation);
            let Some((id, calls)) = turn.stop.run_until_cancelled(asking).await.transpose()? else {
                return Ok(None);
            };
            if calls.is_empty() {
                return Ok(None);
            }
            turn.announce(&id, &calls)?;
            if let Some(pause) = approval::pause(turn, &id, &calls, conversation.granted).await {
                return Ok(Some(pause));
            }
            let results = turn.run_calls(&id, &calls).await?;
            if repeats.is_looping(&calls, &results) {
                let message = "The agent was stopped, as it kept making the same calls with the same \
                               results. Give it a hint, or continue.";
                return Err(Failure::new("Repeating", message));
            }
        }
        let message = format!(
            "The agent has paused after {} steps. Say \"continue\" to go on.",
            self.max_steps
        );
        Err(Failure::new("StepLimit", message))
    }
}

/// It is the same from turn to turn, so that providers can cache it.
fn system_prompt(turn: &Turn) -> Result<String, StoreError> {
    let services = &turn.tools.services;
    let mut files = ["AGENTS.md", "agents.md"].into_iter().filter_map(|name| {
        let file = services.files.resolve(name).ok()?.real;
        std::fs::File::open(Some(file).filter(|file| file.is_file())?).ok()
    });
    let (mut prompt, mut bytes) = (include_str!("system.md").to_owned(), Vec::new());
    if services.is_stage {
        prompt += include_str!("stage.md");
    }
    if files.next().is_some_and(|file| {
        file.take(4 * INSTRUCTIONS_BYTES as u64).read_to_end(&mut bytes).is_ok()
    }) {
        let text = encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n");
        let text = services.secrets.mask(text.trim());
        prompt += "\nFollow this workspace's AGENTS.md:\n\n";
        prompt += &text[..text.floor_char_boundary(INSTRUCTIONS_BYTES)];
        if text.len() > INSTRUCTIONS_BYTES && turn.seq == 1 {
            let text = format!(
                "The model gets only the first {} kB of AGENTS.md.",
                INSTRUCTIONS_BYTES >> 10
            );
            turn.log.record(vec![Event::Notice { text }])?;
        }
    }
    Ok(prompt)
}

async fn brief(
    turn: &Turn<'_>,
    context: &Context,
    conversation: &Conversation,
) -> Result<(), StoreError> {
    let id = new_message_id();
    let caller = turn.caller(&id);
    let news = turn.stop.run_until_cancelled(turn.tools.brief(context, &caller)).await;
    let news = news.filter(|news| !conversation.was_last_told(news));
    let mode = match (turn.mode, conversation.was_read_only) {
        (Mode::ReadOnly, _) => "Read-only mode: you can look, but not change or run anything.",
        (_, true) => "Read-only mode is off again.",
        _ => "",
    };
    let parts =
        [mode.to_owned(), news.unwrap_or_default()].into_iter().filter(|text| !text.is_empty());
    turn.log.record(parts.map(|text| Event::Briefing { text }).collect())
}
