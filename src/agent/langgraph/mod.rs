//! A user's LangGraph graph, which runs in a Python process of its own.

mod host;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::stream::{FuturesUnordered, StreamExt};
use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use super::conversation::{Conversation, attachments};
use super::spec::Graph;
use super::stubs::Calls;
use super::{Agent, Input, Memory, Surroundings, Turn, interrupts};
use crate::checkpoints;
use crate::config::{self, Settings};
use crate::llm::Message;
use crate::protocol::{Event, Failure, Health, HealthStatus, Interrupt, Mode, Pause};
pub use host::Host;
use host::{RunEvent, State};

/// How `health` begins its message while a slow import goes on.
pub const STILL_IMPORTING: &str = "The agent is still being imported";
/// How long a turn waits for an import that may never end.
const LOAD_LIMIT: Duration = Duration::from_secs(120);
/// How long a stopped graph has to say where it was. Stop must end the turn within a second.
const STOP_LIMIT: Duration = Duration::from_millis(850);

pub struct LangGraph {
    spec: String,
    setup: Value,
    /// For a new host. Our parent cannot be started again.
    environment: Option<Vec<(String, String)>>,
    host: Mutex<Arc<Host>>,
}

impl LangGraph {
    pub fn new(graph: Graph, settings: &Settings, surroundings: &Surroundings) -> Self {
        let Surroundings { workspace, server, .. } = surroundings;
        let ours = [
            (config::WORKSPACE_ROOT, Some(workspace.display().to_string())),
            (config::AGENT_SPEC, Some(graph.spec.clone())),
            (
                config::JUPYTER_SERVER_URL,
                server.as_ref().map(|server| server.url().replace("//127.0.0.1", "//localhost")),
            ),
            (config::JUPYTER_TOKEN, server.as_ref().and_then(|server| server.token.clone())),
        ];
        let mut environment = settings.layers.dotenv();
        environment
            .extend(ours.into_iter().filter_map(|(key, value)| Some((key.env.to_owned(), value?))));
        let setup = setup(json!(graph), settings, surroundings);
        Self {
            host: Mutex::new(Host::start(&setup, &environment).into()),
            spec: graph.spec,
            setup,
            environment: Some(environment),
        }
    }

    /// The graph that our parent holds.
    pub fn in_parent(parent: Arc<Host>, settings: &Settings, surroundings: &Surroundings) -> Self {
        let spec = "the graph given in Python".to_owned();
        let setup = setup(json!({ "spec": spec, "url": null }), settings, surroundings);
        parent.send(setup.clone());
        Self { host: parent.into(), spec, setup, environment: None }
    }

    fn host(&self) -> MutexGuard<'_, Arc<Host>> {
        self.host.lock()
    }
}

fn setup(graph: Value, settings: &Settings, surroundings: &Surroundings) -> Value {
    json!({
        "type": "setup",
        "graph": graph,
        "workspace": surroundings.workspace,
        "enters_workspace": settings.stage.is_some(),
        "checkpoints": surroundings.state_dir.join(checkpoints::FILE),
        "configurable": settings.layers.configurable,
        "debug": settings.debug,
    })
}

#[async_trait]
impl Agent for LangGraph {
    async fn health(&self) -> Health {
        let mut state = self.host().state.clone();
        let _ = state.wait_for(|state| !matches!(state, State::Loading)).await;
        match &*state.borrow() {
            State::Ready { name, memory: Memory::Process(_), .. } => Health::ready(
                name,
                &format!(
                    "{}. Its in-memory checkpointer forgets all threads on Reload or restart",
                    self.spec
                ),
            ),
            State::Ready { name, .. } => Health::ready(name, &self.spec),
            State::NotRunnable(failure) => {
                Health::unready(HealthStatus::NotRunnable, None, failure)
            }
            State::Slow(failure) | State::Failed(failure) => {
                Health::unready(HealthStatus::AgentNotLoaded, None, failure)
            }
            State::Loading => unreachable!("the supervisor leaves a last state"),
        }
    }

    fn memory(&self) -> Option<Memory> {
        match &*self.host().state.borrow() {
            State::Ready { memory, .. } => Some(memory.clone()),
            _ => None,
        }
    }

    fn tools(&self) -> Vec<String> {
        match &*self.host().state.borrow() {
            State::Ready { tools, .. } => tools.clone(),
            _ => Vec::new(),
        }
    }

    /// A host that has crashed or failed to import gets another try, since the user may have
    /// fixed the cause.
    async fn prepare(&self) -> Result<(), Failure> {
        let mut state = {
            let mut host = self.host();
            if matches!(*host.state.borrow(), State::Failed(_) | State::NotRunnable(_))
                && let Some(environment) = &self.environment
            {
                *host = Host::start(&self.setup, environment).into();
            }
            host.state.clone()
        };
        let _ = timeout(
            LOAD_LIMIT,
            state.wait_for(|state| !matches!(state, State::Loading | State::Slow(_))),
        )
        .await;
        match &*state.borrow() {
            State::Ready { .. } => Ok(()),
            state => Err(why_not(state)),
        }
    }

    async fn run(&self, turn: &Turn<'_>) -> Result<Option<Pause>, Failure> {
        if turn.mode == Mode::Ask && turn.seq == 1 && matches!(turn.input, Input::Message { .. }) {
            let text = "Only the built-in agent has the mode \"ask\". A graph asks where it has interrupts.".into();
            turn.log.record(vec![Event::Notice { text }])?;
        }
        if matches!(turn.input, Input::Continue) && self.memory() != Some(Memory::Checkpoints) {
            let message = "It was cut short, and cannot go on from there, as its checkpoints are in memory or on \
                           another server. Retry sends its message again.";
            return Err(Failure::new("CannotContinue", message));
        }
        let (host, calls) = (self.host().clone(), Calls::new(turn)?);
        let interrupts = follow(&host, turn, &calls).await?;
        if interrupts.is_empty() {
            if turn.log.events_after(turn.seq)?.is_empty() && !turn.stop.is_cancelled() {
                let text = "The graph finished without a word. To reply, have it add an AI message to \"messages\".".into();
                turn.log.record(vec![Event::Notice { text }])?;
            }
            return Ok(None);
        }
        let mut pause = interrupts::pause(interrupts);
        let open = calls.into_open();
        let callers: Vec<_> =
            open.iter().map(|open| (&open.call, turn.caller(&open.reply))).collect();
        for (open, preview) in open.iter().zip(turn.tools.preview(&callers).await) {
            let mut actions = pause.actions.iter_mut().filter(|action| action.preview.is_none());
            if let Some(action) = actions.find(|action| {
                action.name.as_ref() == Some(&open.call.name) && action.args == open.call.args
            }) {
                action.preview = preview;
            }
        }
        Ok(Some(pause))
    }

    async fn close(&self) {
        let host = self.host().clone();
        host.close().await;
    }

    async fn forget(&self, thread: &str) {
        self.host().send(json!({ "type": "forget", "thread": thread }));
    }
}

fn why_not(state: &State) -> Failure {
    match state {
        State::Slow(failure) | State::NotRunnable(failure) | State::Failed(failure) => {
            failure.clone()
        }
        State::Loading | State::Ready { .. } => {
            Failure::new("AgentNotLoaded", "The agent's process does not answer. Press Reload.")
        }
    }
}

/// What the host needs to start or resume the graph.
fn request(run: &str, turn: &Turn) -> Result<Value, Failure> {
    let mut request = json!({ "type": "run", "run": run, "thread": turn.thread, "turn": turn.seq });
    match turn.input {
        Input::Call { .. } => {}
        Input::Resume(answers) => request["resume"] = json!(answers),
        Input::Message { .. } | Input::Continue => {
            let mut conversation = Conversation::default();
            conversation.catch_up(turn)?;
            let is_of_user = |message: &&Message<String>| matches!(message, Message::User { .. });
            let mut newest_first =
                conversation.outline().rev().skip_while(|message| !is_of_user(message));
            if let Some(Message::User { text, images }) = newest_first.next() {
                request["message"] =
                    json!({ "text": text, "images": attachments(turn.store(), images)? });
            }
            // A stopped or paused graph has calls with no result in its state. The log has them.
            let last_turn = newest_first.take_while(|message| !is_of_user(message));
            let results = last_turn.flat_map(|message| match message {
                Message::Results { results, .. } => results.as_slice(),
                _ => &[],
            });
            request["has_history"] = json!(turn.store().has_replies(turn.thread)?);
            request["results"] = json!(results.cloned().collect::<HashMap<_, _>>());
            request["continues"] = json!(matches!(turn.input, Input::Continue));
            request["rejection"] = match turn.input {
                Input::Message { rejection, .. } => json!(rejection),
                _ => Value::Null,
            };
        }
    }
    Ok(request)
}

/// Relays one run of the graph. Our own tools that it has started always finish first.
async fn follow(
    host: &Host,
    turn: &Turn<'_>,
    calls: &Calls<'_>,
) -> Result<Vec<Interrupt>, Failure> {
    let (run, mut events) = host.open_run();
    host.send(request(&run, turn)?);
    let mut stopping = std::pin::pin!(async {
        turn.stop.cancelled().await;
        host.send(json!({ "type": "cancel", "run": run }));
        sleep(STOP_LIMIT).await;
    });
    let (mut running, mut ending) = (FuturesUnordered::new(), None);
    loop {
        let event = tokio::select! {
            biased;
            () = &mut stopping, if ending.is_none() => Some(RunEvent::Done { interrupts: Vec::new() }),
            Some(answer) = running.next() => {
                host.send(answer?);
                continue;
            }
            event = events.recv(), if ending.is_none() => event,
            else => return ending.unwrap_or(Ok(Vec::new())),
        };
        match event {
            Some(RunEvent::Text(delta)) => turn.log.stream(Event::Text(delta)),
            Some(RunEvent::Reasoning(delta)) => turn.log.stream(Event::Reasoning(delta)),
            Some(RunEvent::Replied { message_id, usage }) => turn
                .log
                .record(vec![Event::Replied { message_id, usage: Some(usage), thoughts: None }])?,
            Some(RunEvent::Calls { message_id, calls: announced, node }) => {
                calls.announce(&message_id, announced, node)?
            }
            Some(RunEvent::Result { id, ok, text, artifact }) => {
                calls.finish(&id, ok, &text, artifact)?
            }
            Some(RunEvent::Call(stub)) => running.push(calls.run(stub, turn.stop)),
            Some(RunEvent::Notice { text }) => turn.log.record(vec![Event::Notice { text }])?,
            Some(RunEvent::Done { interrupts }) => ending = Some(Ok(interrupts)),
            Some(RunEvent::Failed(failure)) => ending = Some(Err(failure)),
            None => ending = Some(Err(why_not(&host.state.borrow()))),
        }
    }
}
