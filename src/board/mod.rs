//! Background tasks and schedules, as every process on the workspace shares them.

mod claims;
mod columns;
mod cron;
mod schedules;
mod tasks;

use chrono::{DateTime, Utc};
use parking_lot::RwLock;
use rusqlite::Connection;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use tokio::sync::watch;

pub use claims::{Claim, Ending};
pub use cron::Cron;
pub use schedules::{NewSchedule, Schedule};
pub use tasks::{NewTask, Task};

use crate::protocol::{Mode, TaskState, decode};
use crate::store::{Store, StoreError};

#[derive(Debug, thiserror::Error)]
pub enum BoardError {
    #[error("{0}")]
    Invalid(String),
    #[error("there is no {what} {id:?}")]
    Unknown { what: &'static str, id: String },
    #[error(
        "no server with a working agent is running to take tasks. Start `langstage run` or JupyterLab"
    )]
    NoWorker,
    #[error(transparent)]
    Store(#[from] StoreError),
}

pub type Result<T> = std::result::Result<T, BoardError>;

impl From<rusqlite::Error> for BoardError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Store(error.into())
    }
}

impl From<serde_json::Error> for BoardError {
    fn from(error: serde_json::Error) -> Self {
        Self::Store(error.into())
    }
}

fn invalid<T>(message: impl Into<String>) -> Result<T> {
    Err(BoardError::Invalid(message.into()))
}

/// What a process runs tasks with. A task is run only by one like the process that made it.
#[derive(Clone, Debug, PartialEq)]
pub struct Runner {
    /// In words.
    pub agent: String,
    pub is_demo: bool,
    /// It works on files, and not through a Jupyter server.
    pub is_local: bool,
    /// For a task that names none.
    pub mode: Mode,
}

/// Holds for the rows that the runner in `?1` to `?3` may take.
const IS_OURS: &str = "coalesce(agent = ?1, NOT ?2) AND is_local = ?3";

/// What a task or a schedule was made for, in words, if `runner` is something else.
fn made_for(agent: Option<&str>, is_local: bool, runner: Option<&Runner>) -> Option<String> {
    let is_ours = runner.is_some_and(|runner| {
        runner.is_local == is_local && agent.map_or(!runner.is_demo, |agent| agent == runner.agent)
    });
    let place = if is_local { "without a Jupyter server" } else { "under Jupyter" };
    (!is_ours).then(|| format!("{}, {place}", agent.unwrap_or("any agent but a demo")))
}

pub struct Board {
    store: Store,
    runner: RwLock<Option<Runner>>,
    changed: watch::Sender<()>,
}

/// The form of all of the board's times, which sorts as text.
pub fn stamp(time: DateTime<Utc>) -> String {
    time.format("%FT%T+00:00").to_string()
}

impl Board {
    pub fn new(store: Store) -> Self {
        Self { store, runner: RwLock::default(), changed: watch::Sender::default() }
    }

    pub fn set_runner(&self, runner: Option<Runner>) {
        *self.runner.write() = runner;
        self.changed.send_replace(());
    }

    pub fn runner(&self) -> Result<Runner> {
        self.runner.read().clone().ok_or(BoardError::NoWorker)
    }

    /// Tells of this process's changes at once. Those of others show in `revision`.
    pub fn watch(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    pub fn revision(&self) -> Result<i64> {
        self.store.read(|db| {
            Ok(db.prepare_cached("SELECT revision FROM board")?.query_row([], |row| row.get(0))?)
        })
    }

    /// One transaction, of which all watchers hear if it has changed anything.
    pub fn change<T>(&self, change: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let (value, has_changed) = self.store.write(|db| {
            let before = db.total_changes();
            let value = change(db)?;
            let has_changed = db.total_changes() > before;
            if has_changed {
                db.prepare_cached("UPDATE board SET revision = revision + 1")?.execute([])?;
            }
            Result::Ok((value, has_changed))
        })?;
        self.changed.send_if_modified(|()| has_changed);
        Ok(value)
    }
}

impl FromSql for TaskState {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        decode(&format!("{:?}", value.as_str()?)).ok_or(FromSqlError::InvalidType)
    }
}
