//! Calls from an agent that runs elsewhere. Each is a turn in that agent's own thread.

use std::sync::{Arc, OnceLock};

use futures::TryStreamExt;
use serde::{Deserialize, Serialize};

use super::{Runtime, RuntimeError};
use crate::agent::conversation::attachments;
use crate::agent::{Input, StubCall};
use crate::protocol::{Attachment, Command, Context, Event, Outcome, ToPage};
use crate::store::StoreError;

const NAME_CHARS: usize = 80;

#[derive(Clone, Serialize, Deserialize)]
pub struct Visit {
    /// What the user is told it is.
    pub name: String,
    /// Tells two agents of one name apart.
    pub instance: String,
    pub call: StubCall,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Answer {
    pub ok: bool,
    pub text: String,
    pub images: Vec<Attachment>,
}

impl Answer {
    pub fn error(cause: impl std::fmt::Display) -> Self {
        Self { text: format!("Error: {cause}"), ..Self::default() }
    }
}

impl Visit {
    /// The name of a graph's stubs, whose instance is the thread that the graph runs in.
    pub const GRAPH: &str = "A LangGraph agent";

    fn shown_name(&self) -> String {
        self.name.chars().filter(|letter| !letter.is_control()).take(NAME_CHARS).collect()
    }

    pub fn thread(&self) -> String {
        thread_of(&self.name, &self.instance)
    }
}

pub(super) fn thread_of(name: &str, instance: &str) -> String {
    format!("visitor-{:016x}", crate::document::digest(&format!("{name}\n{instance}")))
}

impl Runtime {
    /// A LangGraph Server cannot stop a run's tools, which each have a thread of Python's.
    fn is_stopped(&self, thread: &str, turn: i64) -> Result<bool, StoreError> {
        let stop = self.stop_of(thread);
        let events = self.store().events(thread, turn)?.into_iter().map(|logged| logged.event);
        let mut own = events.take_while(|event| !matches!(event, Event::TurnStarted { .. }));
        Ok(stop.is_some_and(|stop| stop.is_cancelled())
            || own.any(|event| event == Event::TurnEnded { outcome: Outcome::Cancelled }))
    }

    /// The call goes on if its caller leaves. To cancel its thread stops it.
    pub async fn visit(self: &Arc<Self>, visit: Visit) -> Result<Answer, RuntimeError> {
        let (thread_id, name, told) =
            (visit.thread(), visit.shown_name(), Arc::new(OnceLock::new()));
        let claim = self.wait_for(&thread_id).await?;
        if let Some(turn) = visit.call.turn
            && self.is_stopped(&visit.instance, turn)?
        {
            return Ok(Answer::error("this call did not run, because the turn was cut short."));
        }
        let (context, mode) =
            (Context { command: Some(Command::Visit), ..Context::default() }, self.mode());
        let start = Event::TurnStarted { message: name.clone(), context, images: Vec::new(), mode };
        let seq = self.store().append(&thread_id, &[start])?;
        self.tools.services.documents.pages.tell_all(&ToPage::Visitor { thread_id, name });
        let input = Input::Call { call: Box::new(visit.call), told: told.clone() };
        let mut events = self.spawn(claim, (seq, mode), seq, input);

        let mut answer = None;
        while let Some(event) = events.try_next().await? {
            match event {
                Event::ToolResult { ok, text, step, .. } => {
                    let images = attachments(self.store(), &step.images).unwrap_or_default();
                    answer = Some(Answer { ok, text, images });
                }
                Event::TurnEnded { outcome: Outcome::Failed(failure) } => {
                    answer.get_or_insert(Answer::error(failure.message));
                }
                _ => {}
            }
        }
        // A repeated call gets its first result, and leaves no step.
        let text = told.get().cloned().unwrap_or_default();
        Ok(answer.unwrap_or(Answer { ok: !text.starts_with("Error: "), text, images: Vec::new() }))
    }
}
