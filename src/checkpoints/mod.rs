//! LangGraph's checkpoints as plain data, so that no code of theirs runs.

mod channels;
mod packed;
mod reader;

use std::path::Path;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use packed::unpack;
pub use reader::Reader;

use crate::config::Secrets;

/// Where a graph with no checkpointer of its own keeps them, in the state folder.
pub const FILE: &str = "checkpoints.db";

/// In the shape that a LangGraph Server gives it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Checkpoint {
    pub values: Value,
    /// The nodes that run from here.
    pub next: Vec<String>,
    /// Their runs, whose writes lead to the next checkpoint.
    pub tasks: Vec<Task>,
    pub metadata: Value,
    pub created_at: Option<DateTime<Utc>>,
    pub checkpoint_id: Option<String>,
    pub parent_checkpoint_id: Option<String>,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Task {
    pub name: String,
    pub error: Value,
    pub interrupts: Vec<Value>,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

impl Checkpoint {
    pub fn id(&self) -> &str {
        self.checkpoint_id.as_deref().or(self.located(["checkpoint", "config"])).unwrap_or_default()
    }

    pub fn parent(&self) -> Option<&str> {
        let id = self.parent_checkpoint_id.as_deref();
        id.or(self.located(["parent_checkpoint", "parent_config"]))
    }

    /// Empty outside subgraphs.
    pub fn namespace(&self) -> &str {
        let place = self.rest.get("checkpoint");
        place.and_then(|place| place["checkpoint_ns"].as_str()).unwrap_or_default()
    }

    /// Unlike events, checkpoints are stored with their secrets.
    pub fn masked(mut self, secrets: &Secrets) -> Self {
        let tasks = self.tasks.iter_mut().flat_map(|task| {
            task.interrupts.iter_mut().chain(task.rest.values_mut()).chain([&mut task.error])
        });
        let parts = tasks.chain([&mut self.values, &mut self.metadata]);
        parts.for_each(|part| secrets.mask_strings(part));
        self
    }

    /// Servers have named the id in three ways.
    fn located(&self, [place, config]: [&str; 2]) -> Option<&str> {
        let id = |key, pointer| self.rest.get(key)?.pointer(pointer)?.as_str();
        id(place, "/checkpoint_id").or(id(config, "/configurable/checkpoint_id"))
    }
}

/// Removes a thread from the file in `folder`, whether or not a graph is loaded.
pub fn delete(folder: &Path, thread: &str) -> rusqlite::Result<()> {
    let file = folder.join(FILE);
    if !file.exists() {
        return Ok(());
    }
    let connection = rusqlite::Connection::open(file)?;
    for table in ["checkpoints", "writes"] {
        if connection.table_exists(None, table)? {
            connection.execute(&format!("DELETE FROM {table} WHERE thread_id = ?"), [thread])?;
        }
    }
    Ok(())
}
