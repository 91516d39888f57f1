//! The agents, and what each is given for a turn.

mod builtin;
mod conversation;
mod demo;
mod prompt;

use std::sync::Arc;

use async_trait::async_trait;
use tokio_util::sync::CancellationToken;

use crate::config::Settings;
use crate::protocol::{Context, Event, Failure, Logged, ToolCall};
use crate::store::StoreError;
use crate::tools::{Caller, Tools};

pub const BUILT_IN: &str = "langstage_jupyter.agent:agent";
pub const ECHO_DEMO: &str = "langstage_core.demo.stub:graph";

#[async_trait]
pub trait Agent: Send + Sync {
    fn name(&self) -> &str;

    /// What the agent runs on, or what the user must set up first.
    fn readiness(&self) -> Result<String, Failure>;

    /// Returns soon after `turn.stop` fires.
    async fn run(&self, turn: &Turn<'_>) -> Result<(), Failure>;
}

/// Where a turn's events go.
pub trait Log: Send + Sync {
    /// Stores the events before it returns.
    fn record(&self, events: Vec<Event>) -> Result<(), StoreError>;

    /// Stores a text or reasoning delta shortly, merged with those that follow at once.
    fn stream(&self, delta: Event);

    /// All that the thread has after `seq`.
    fn events_after(&self, seq: i64) -> Result<Vec<Logged>, StoreError>;
}

pub struct Turn<'a> {
    pub thread: &'a str,
    /// The `seq` of its `turn_started`.
    pub seq: i64,
    pub message: &'a str,
    pub context: &'a Context,
    pub tools: &'a Tools,
    pub log: &'a dyn Log,
    pub stop: &'a CancellationToken,
}

impl From<StoreError> for Failure {
    fn from(error: StoreError) -> Self {
        Self::new("StorageError", format!("{error}."))
    }
}

impl Turn<'_> {
    /// Announces the calls of one reply, then runs them in order until Stop. Returns their results.
    async fn call_tools(
        &self,
        reply: &str,
        calls: Vec<ToolCall>,
    ) -> Result<Vec<Event>, StoreError> {
        let announce = |call: &ToolCall| Event::ToolCall {
            message_id: reply.into(),
            title: self.tools.title(call),
            call: call.clone(),
        };
        self.log.record(calls.iter().map(announce).collect())?;
        let caller = Caller { thread: self.thread, turn: self.seq, reply, stop: self.stop };
        let mut results = Vec::new();
        for call in &calls {
            if self.stop.is_cancelled() {
                break;
            }
            let result = self.tools.call(call, &caller).await;
            self.log.record(vec![result.clone()])?;
            results.push(result);
        }
        Ok(results)
    }
}

fn new_message_id() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}

/// Whether `spec` is `<target>:<attribute>`.
pub fn is_well_formed(spec: &str) -> bool {
    spec.trim().rsplit_once(':').is_some_and(|(target, attribute)| {
        let is_name = attribute.starts_with(|first: char| !first.is_numeric())
            && attribute.chars().all(|character| character.is_alphanumeric() || character == '_');
        !target.is_empty() && is_name
    })
}

/// The configured agent. A spec that cannot be loaded never falls back to another.
pub fn load(settings: &Settings) -> Result<Arc<dyn Agent>, Failure> {
    match settings.agent_spec.as_ref().map(|spec| (spec.value.as_str(), &spec.source)) {
        None | Some((BUILT_IN, _)) => Ok(Arc::new(builtin::BuiltIn::new(settings))),
        Some((ECHO_DEMO, _)) => Ok(Arc::new(demo::Echo)),
        Some((spec, source)) => Err(Failure::new(
            "AgentNotLoaded",
            format!(
                "The agent {spec:?}, from {source}, cannot be loaded: this version runs only the built-in agent and --demo. Remove that setting."
            ),
        )),
    }
}
