use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Attachment, Context};

/// The body of `chat` and `send`.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct ChatRequest {
    pub message: String,
    pub thread_id: Option<String>,
    pub images: Option<Vec<Attachment>>,
    #[serde(flatten)]
    pub context: Context,
}

#[derive(Clone, Debug, Serialize, TS)]
#[ts(optional_fields)]
pub struct Health {
    pub status: HealthStatus,
    pub agent_loaded: bool,
    pub ready: bool,
    /// The cause and the fix, unless the agent is ready.
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_name: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum HealthStatus {
    Healthy,
    NeedsSetup,
    AgentNotLoaded,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct ThreadSummary {
    pub id: String,
    /// The start of the first message, until the user renames the thread.
    pub title: String,
    /// Milliseconds since 1970.
    #[ts(type = "number")]
    pub updated_at: i64,
}

#[derive(Clone, Debug, Deserialize, TS)]
pub struct UndoRequest {
    pub thread_id: String,
    #[serde(flatten)]
    pub target: UndoTarget,
}

#[derive(Clone, Copy, Debug, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum UndoTarget {
    /// The `seq` of the turn's `turn_started`.
    Turn(#[ts(type = "number")] i64),
    Change(#[ts(type = "number")] i64),
}
