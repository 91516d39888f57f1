//! What users and agents do with tasks.

use chrono::Utc;
use rusqlite::{Connection, OptionalExtension, Params, Row, params};
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::{Board, BoardError, Result, Runner, invalid, stamp};
use crate::protocol::{ChatRequest, Decision, TaskState, decode, task_of_thread, thread_of_task};
use crate::store::last_seq;

const TITLE_CHARS: usize = 200;
const PROMPT_BYTES: usize = 2 << 20;
const QUEUED: u32 = 100_000;
/// A task that a person or a chat starts is at depth 1.
const DEPTH: usize = 3;
/// Under one task of depth 1.
const DESCENDANTS: usize = 50;

const FIELDS: &str = "id, parent_id, title, prompt, state, created_at, started_at, finished_at, result, error, interrupt";

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Task {
    pub task_id: String,
    pub parent_id: Option<String>,
    pub title: String,
    pub prompt: String,
    /// Always null: tasks run the server's agent.
    agent_spec: Option<String>,
    pub state: TaskState,
    pub thread_id: String,
    pub created_at: String,
    pub started_at: Option<String>,
    pub finished_at: Option<String>,
    /// The reply.
    pub result: Option<String>,
    /// Always null.
    artifacts: Option<Value>,
    pub error: Option<String>,
    /// The frame that it waits on.
    pub interrupt: Option<Value>,
}

impl Task {
    fn of(row: &Row) -> rusqlite::Result<Self> {
        let task_id: String = row.get(0)?;
        Ok(Self {
            thread_id: thread_of_task(&task_id),
            task_id,
            parent_id: row.get(1)?,
            title: row.get(2)?,
            prompt: row.get(3)?,
            state: row.get(4)?,
            created_at: row.get(5)?,
            started_at: row.get(6)?,
            finished_at: row.get(7)?,
            result: row.get(8)?,
            error: row.get(9)?,
            interrupt: row.get::<_, Option<String>>(10)?.as_deref().and_then(decode),
            agent_spec: None,
            artifacts: None,
        })
    }
}

#[derive(Default)]
pub struct NewTask {
    pub request: ChatRequest,
    /// By default the start of the message.
    pub title: Option<String>,
    pub parent_id: Option<String>,
    /// An agent is delegating, which has limits.
    pub is_delegated: bool,
}

pub(super) fn check_prompt(prompt: &str) -> Result<()> {
    match prompt {
        _ if prompt.trim().is_empty() => invalid("the prompt is blank. Say what is to be done"),
        _ if prompt.len() > PROMPT_BYTES => invalid(format!(
            "the prompt is over {} MB. Save it as a file and name that",
            PROMPT_BYTES >> 20
        )),
        _ => Ok(()),
    }
}

pub(super) fn title_of(text: &str) -> String {
    let words = text.split_whitespace().flat_map(|word| [" ", word]).skip(1);
    words.flat_map(str::chars).take(TITLE_CHARS).collect()
}

fn select(db: &Connection, condition: &str, params: impl Params) -> Result<Vec<Task>> {
    let mut query = db.prepare_cached(&format!("SELECT {FIELDS} FROM tasks WHERE {condition}"))?;
    Ok(query.query_map(params, Task::of)?.collect::<rusqlite::Result<_>>()?)
}

pub(super) fn find(db: &Connection, id: &str) -> Result<Task> {
    select(db, "id = ?", [id])?
        .pop()
        .ok_or_else(|| BoardError::Unknown { what: "task", id: id.into() })
}

fn require(
    db: &Connection,
    id: &str,
    action: &str,
    allows: impl Fn(TaskState) -> bool,
) -> Result<()> {
    match find(db, id)?.state {
        state if allows(state) => Ok(()),
        state => invalid(format!(
            "a task that is {} cannot {action}",
            state.name().replace("review_needed", "waiting for a review")
        )),
    }
}

fn check_delegation(db: &Connection, parent: &str) -> Result<()> {
    let (mut root, mut depth) = (find(db, parent)?, 1);
    while let Some(Ok(above)) =
        root.parent_id.as_ref().filter(|_| depth < DEPTH).map(|id| find(db, id))
    {
        (root, depth) = (above, depth + 1);
    }
    let family = "WITH RECURSIVE family (id) AS (SELECT ?1 UNION SELECT tasks.id FROM tasks JOIN family ON parent_id = family.id)
                  SELECT count(*) - 1 FROM family";
    if depth >= DEPTH {
        invalid(format!("tasks go only {DEPTH} levels deep. Do this work yourself"))
    } else if db.query_row(family, [root.task_id], |row| row.get::<_, u32>(0))? as usize
        >= DESCENDANTS
    {
        invalid(format!("a task may have only {DESCENDANTS} tasks under it. Do this work yourself"))
    } else {
        Ok(())
    }
}

impl Board {
    pub fn add_task(&self, new: NewTask) -> Result<Task> {
        let Runner { agent, is_local, mode, .. } = self.runner()?;
        let request = ChatRequest { mode: new.request.mode.or(Some(mode)), ..new.request };
        self.change(|db| self.insert_task(db, NewTask { request, ..new }, (Some(&agent), is_local)))
    }

    pub(super) fn insert_task(
        &self,
        db: &Connection,
        new: NewTask,
        (agent, is_local): (Option<&str>, bool),
    ) -> Result<Task> {
        let NewTask { request, title, parent_id, is_delegated } = new;
        check_prompt(&request.message)?;
        match &parent_id {
            Some(parent) if is_delegated => check_delegation(db, parent)?,
            Some(parent) => drop(find(db, parent)?),
            None => {}
        }
        // Places rise by one, so this bounds the queue without counting it.
        let span = "SELECT (SELECT max(place) FROM tasks) - min(place) + 1 FROM tasks WHERE state = 'queued'";
        let count = "SELECT count(*) FROM tasks WHERE state = 'queued'";
        let is_full = |query| {
            Result::Ok(
                db.prepare_cached(query)?.query_row([], |row| row.get::<_, Option<u32>>(0))?
                    >= Some(QUEUED),
            )
        };
        if is_full(span)? && is_full(count)? {
            return invalid(format!("{QUEUED} tasks are queued. Wait for some, or cancel them"));
        }
        let (id, secrets) = (uuid::Uuid::new_v4().simple().to_string(), &self.store.secrets);
        let title =
            title.as_deref().filter(|title| !title.trim().is_empty()).unwrap_or(&request.message);
        db.prepare_cached(
            "INSERT INTO tasks (id, parent_id, title, prompt, state, created_at, agent, is_local, request)
             VALUES (?, ?, ?, ?, 'queued', ?, ?, ?, ?)",
        )?
        .execute(params![
            id, parent_id, title_of(&secrets.mask(title)), secrets.mask(&request.message), stamp(Utc::now()),
            agent, is_local, secrets.to_json(&request)?
        ])?;
        find(db, &id)
    }

    pub fn task(&self, id: &str) -> Result<Task> {
        self.store.read(|db| find(db, id))
    }

    /// The id of the task whose thread this is.
    pub fn task_of<'a>(&self, thread: &'a str) -> Option<&'a str> {
        task_of_thread(thread).filter(|id| self.task(id).is_ok())
    }

    /// Newest first.
    pub fn tasks(
        &self,
        state: Option<&str>,
        parent: Option<&str>,
        limit: Option<u32>,
    ) -> Result<Vec<Task>> {
        let condition = "(?1 ISNULL OR state = ?1) AND (?2 ISNULL OR parent_id = ?2) ORDER BY place DESC LIMIT coalesce(?3, -1)";
        self.store.read(|db| select(db, condition, params![state, parent, limit]))
    }

    /// The process that is running it stops it within a second.
    pub fn cancel(&self, id: &str) -> Result<()> {
        self.change(|db| {
            require(db, id, "be cancelled", |state| !state.is_over())?;
            let update = "UPDATE tasks SET state = 'cancelled', finished_at = ?, interrupt = NULL, version = version + 1 WHERE id = ?";
            Ok(db.execute(update, [&stamp(Utc::now()), id]).map(drop)?)
        })
    }

    /// Sends its last message again, in the same thread.
    pub fn retry(&self, id: &str) -> Result<()> {
        self.change(|db| {
            require(db, id, "be retried", |state| {
                matches!(state, TaskState::Failed | TaskState::Cancelled)
            })?;
            ask(db, id, TaskState::Queued, None, None)
        })
    }

    pub fn follow_up(&self, id: &str, mut request: ChatRequest) -> Result<()> {
        check_prompt(&request.message)?;
        self.change(|db| {
            require(db, id, "take a message", TaskState::is_over)?;
            let last: String =
                db.query_row("SELECT request FROM tasks WHERE id = ?", [id], |row| row.get(0))?;
            let last: ChatRequest = serde_json::from_str(&last)?;
            request.mode = request.mode.or(last.mode);
            // It was cancelled before it began, so the agent has not seen its prompt.
            if last_seq(db, &thread_of_task(id))? == 0 {
                request.message = format!("{}\n\n{}", last.message, request.message);
            }
            ask(db, id, TaskState::Ongoing, Some(self.store.secrets.to_json(&request)?), None)
        })
    }

    /// The decisions have been checked against the thread as it was at `seq`.
    pub fn decide(&self, id: &str, decisions: &[Decision], seq: i64) -> Result<()> {
        self.change(|db| {
            require(db, id, "take decisions", |state| state == TaskState::ReviewNeeded)?;
            if last_seq(db, &thread_of_task(id))? != seq {
                return invalid("the task has moved on. Look at what it asks now");
            }
            ask(db, id, TaskState::Ongoing, None, Some(serde_json::to_string(decisions)?))
        })
    }

    /// Its thread is the caller's to delete.
    pub fn delete_task(&self, id: &str) -> Result<()> {
        self.change(|db| {
            let state = db
                .query_row("SELECT state FROM tasks WHERE id = ?", [id], |row| row.get(0))
                .optional()?;
            if state.is_some_and(|state: TaskState| !state.is_over()) {
                return invalid("the task has not ended. Cancel it first");
            }
            Ok(db.execute("DELETE FROM tasks WHERE id = ?", [id]).map(drop)?)
        })
    }
}

fn ask(
    db: &Connection,
    id: &str,
    state: TaskState,
    request: Option<String>,
    decisions: Option<String>,
) -> Result<()> {
    db.execute(
        "UPDATE tasks SET state = ?, request = coalesce(?, request), decisions = ?, asked_at = ?, version = version + 1,
         crashes = 0, finished_at = NULL, result = NULL, error = NULL, interrupt = NULL WHERE id = ?",
        params![state.name(), request, decisions, last_seq(db, &thread_of_task(id))?, id],
    )?;
    Ok(())
}
