//! Takes over the tasks, schedules and threads of the Python `langstage`, and leaves its files as they are.

mod transcript;

use std::collections::HashSet;
use std::path::Path;

use chrono::Utc;
use rusqlite::types::Value as Column;
use rusqlite::{Connection, OpenFlags, params_from_iter};
use serde_json::Value;

use crate::agent::spec::BUILT_IN_IDENTITY;
use crate::board::Result;
use crate::checkpoints::Reader;
use crate::protocol::{
    ChatRequest, Failure, Interrupt, Json, Outcome, TaskState, decode, thread_of_task,
};
use crate::runtime::Runtime;
use crate::store::last_seq;
use transcript::Stored;

const TASK_FIELDS: &str = "parent_id, title, prompt, state, created_at, started_at, finished_at, result, error, interrupt";
const SCHEDULE_FIELDS: &str = "id, name, cron, prompt, created_at, created_by, last_run, last_status, run_count, last_task_id";
/// Stands for the id of an interrupt that is kept in a graph's own checkpointer.
const UNNAMED: &str = "unnamed";

fn open(file: &Path) -> Result<Option<Connection>> {
    Ok(file
        .exists()
        .then(|| Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY))
        .transpose()?)
}

/// Its rows, or none if the Python tool never made the table.
fn rows(db: &Connection, table: &str, fields: &str) -> Result<Vec<Vec<Column>>> {
    if !db.table_exists(None, table)? {
        return Ok(Vec::new());
    }
    let mut query = db.prepare(&format!("SELECT {fields} FROM {table} ORDER BY rowid"))?;
    let width = query.column_count();
    Ok(query
        .query_map([], |row| (0..width).map(|at| row.get(at)).collect())?
        .collect::<rusqlite::Result<_>>()?)
}

fn text(column: &Column) -> &str {
    if let Column::Text(text) = column { text } else { "" }
}

struct Import<'a> {
    runtime: &'a Runtime,
    tasks: Connection,
    checkpoints: Option<Reader>,
    done: HashSet<String>,
}

/// That tool makes `tasks.db` whenever it serves.
pub fn from_python_tool(runtime: &Runtime) -> Result<()> {
    let folder = runtime.tools.services.files.root().join(".langstage");
    let Some(tasks) = open(&folder.join("tasks.db"))? else { return Ok(()) };
    let done = runtime.store().read(|db| {
        db.prepare("SELECT key FROM imported UNION SELECT id FROM threads")?
            .query_map([], |row| row.get(0))?
            .collect::<rusqlite::Result<_>>()
    })?;
    let checkpoints = Reader::open(&folder)?;
    let import = Import { runtime, tasks, checkpoints, done };
    for row in rows(&import.tasks, "tasks", &format!("task_id, {TASK_FIELDS}"))? {
        import.task(row)?;
    }
    for row in rows(&import.tasks, "cron_jobs", SCHEDULE_FIELDS)? {
        let insert = format!(
            "INSERT INTO schedules ({SCHEDULE_FIELDS}, last_due, is_local) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '', true)"
        );
        import.once(&format!("schedule {}", text(&row[0])), |db| {
            Ok(db.execute(&insert, params_from_iter(&row)).map(drop)?)
        })?;
    }
    for thread in import.checkpoints.as_ref().map(Reader::threads).transpose()?.unwrap_or_default()
    {
        import.once(&thread, |db| {
            import.thread(db, &thread, import.stored(&thread)?, Outcome::Complete)
        })?;
    }
    Ok(())
}

impl Import<'_> {
    fn once(&self, key: &str, take: impl FnOnce(&Connection) -> Result<()>) -> Result<()> {
        if self.done.contains(key) {
            return Ok(());
        }
        self.runtime.board().change(|db| {
            match db.execute("INSERT OR IGNORE INTO imported VALUES (?)", [key])? {
                0 => Ok(()),
                _ => take(db),
            }
        })
    }

    fn stored(&self, thread: &str) -> Result<Stored> {
        let latest = self.checkpoints.as_ref().map(|reader| reader.latest(thread)).transpose()?;
        Ok(latest.flatten().map(Stored::from).unwrap_or_default())
    }

    fn thread(&self, db: &Connection, thread: &str, stored: Stored, ending: Outcome) -> Result<()> {
        let at = stored.at.unwrap_or_else(Utc::now).timestamp_millis();
        let events = transcript::events(stored, ending);
        if last_seq(db, thread)? == 0 {
            self.runtime.store().append_in(db, thread, &events, at)?;
        }
        Ok(())
    }

    fn task(&self, mut row: Vec<Column>) -> Result<()> {
        let [id, _, _, prompt, state, _, started_at, _, _, error, interrupt] =
            std::array::from_fn(|at| text(&row[at]).to_owned());
        let thread = thread_of_task(&id);
        self.once(&thread, |db| {
            let (mut stored, state) =
                (self.stored(&thread)?, decode(&format!("{state:?}")).unwrap_or(TaskState::Failed));
            if stored.messages.is_empty() && !started_at.is_empty() {
                stored.messages = transcript::messages_of_frames(&prompt, self.frames(&id)?);
            }
            match decode(&interrupt).filter(|_| state == TaskState::ReviewNeeded) {
                Some(value) if stored.interrupts.is_empty() => {
                    stored.interrupts.push(Interrupt {
                        id: UNNAMED.into(),
                        value,
                        schema: Value::Null,
                    });
                }
                Some(_) => {}
                None => stored.interrupts.clear(),
            }
            let ending = match state {
                TaskState::Done | TaskState::ReviewNeeded => Outcome::Complete,
                TaskState::Cancelled => Outcome::Cancelled,
                TaskState::Failed => Outcome::Failed(Failure::new("Error", error)),
                TaskState::Queued | TaskState::Ongoing => Outcome::Failed(Failure::cut_short()),
            };
            row[4] = if state == TaskState::Ongoing { TaskState::Queued } else { state }
                .name()
                .to_owned()
                .into();
            let request = Json::of(&ChatRequest { message: prompt, ..ChatRequest::default() })
                .get()
                .to_owned();
            row.extend([
                request.into(),
                stored.is_of_default_agent.then(|| BUILT_IN_IDENTITY.to_owned()).into(),
            ]);
            let insert = format!(
                "INSERT INTO tasks (id, {TASK_FIELDS}, request, agent, is_local) VALUES ({}true)",
                "?, ".repeat(row.len())
            );
            db.execute(&insert, params_from_iter(row))?;
            self.thread(db, &thread, stored, ending)
        })
    }

    fn frames(&self, task: &str) -> Result<Vec<Value>> {
        let mut query = self
            .tasks
            .prepare_cached("SELECT event FROM task_events WHERE task_id = ? ORDER BY id")?;
        let frames = query
            .query_map([task], |row| Ok(decode(&row.get::<_, String>(0)?).unwrap_or_default()))?;
        Ok(frames.collect::<rusqlite::Result<_>>()?)
    }
}
