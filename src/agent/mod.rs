//! The agents, and what each is given for a turn.

mod builtin;
pub mod command;
pub mod conversation;
mod demo;
pub mod interrupts;
mod langgraph;
mod prompt;
pub mod repeats;
mod script;
pub mod spec;
mod stubs;
mod turn;

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;

pub use builtin::NAME as BUILT_IN_NAME;
pub use langgraph::{Host, LangGraph, STILL_IMPORTING};
pub use script::{Script, serve_stubs};
pub use stubs::StubCall;
pub use turn::{Input, Log, Turn, open_calls};

use crate::config::Settings;
use crate::jupyter::Server;
use crate::llm::Endpoint;
use crate::protocol::{Failure, Health, Pause};
use spec::Spec;

#[async_trait]
pub trait Agent: Send + Sync {
    /// Waits while the agent is loading, for a bounded time.
    async fn health(&self) -> Health;

    /// Where it keeps its conversations. `None` until it has loaded.
    fn memory(&self) -> Option<Memory> {
        Some(Memory::Log)
    }

    /// The names of its tools in the web stage, as far as they can be seen once it has loaded.
    fn tools(&self) -> Vec<String> {
        Vec::new()
    }

    /// Waits until it can run a turn.
    async fn prepare(&self) -> Result<(), Failure> {
        Ok(())
    }

    /// Returns what the turn has paused for, if it has. Returns soon after `turn.stop` fires.
    async fn run(&self, turn: &Turn<'_>) -> Result<Option<Pause>, Failure>;

    /// Drops what it keeps of a thread that is deleted.
    async fn forget(&self, _thread: &str) {}

    /// Ends any process of its own.
    async fn close(&self) {}
}

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Memory {
    /// The thread's events, whichever agent made them.
    Log,
    /// A LangGraph checkpointer that outlives its process.
    Checkpoints,
    /// An in-memory checkpointer, in the process with this id.
    Process(String),
    /// The LangGraph Server at this address.
    Server(String),
}

/// What an agent in another process must know of this one.
#[derive(Clone)]
pub struct Surroundings {
    pub workspace: PathBuf,
    pub state_dir: PathBuf,
    pub server: Option<Server>,
}

/// The configured agent, which may go on loading in the background.
pub fn load(settings: &Settings, surroundings: &Surroundings) -> Result<Arc<dyn Agent>, Failure> {
    Ok(match Spec::of(settings)? {
        Spec::BuiltIn => Arc::new(builtin::BuiltIn::new(settings)),
        Spec::EchoDemo => Arc::new(demo::Echo),
        Spec::ToolDemo => Arc::new(demo::ToolDemo),
        Spec::Graph(graph) => Arc::new(LangGraph::new(graph, settings, surroundings)),
    })
}

/// The configured agent in a few words, or what must be set up first. It starts nothing.
pub fn describe(settings: &Settings) -> Result<String, Failure> {
    Ok(match Spec::of(settings)? {
        Spec::BuiltIn => format!("built in, on {}", Endpoint::of(settings)?.describe()),
        Spec::EchoDemo => demo::ECHO_NAME.into(),
        Spec::ToolDemo => demo::TOOL_NAME.into(),
        Spec::Graph(graph) => graph.spec,
    })
}

fn new_message_id() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}
