//! Reads the file of LangGraph's SQLite checkpointer.

use std::path::Path;

use chrono::{DateTime, Utc};
use indexmap::{IndexMap, IndexSet};
use rusqlite::{Connection, OpenFlags, OptionalExtension, Result, Row, params};
use serde_json::{Map, Value, json};

use super::{Checkpoint, FILE, Task, channels, unpack};
use crate::protocol::decode;

const TRIGGER: &str = "branch:to:";
const SENDS: &str = "__pregel_tasks";
const UNNAMED: &str = "A node";
const START: &str = "__start__";

pub struct Reader(Connection);

/// One row of the table, with the writes of the tasks that ran from it.
struct Stored {
    id: String,
    parent: Option<String>,
    metadata: Value,
    /// `None` if it is a pickle, as it is when the state holds a data frame.
    channels: Option<Map<String, Value>>,
    /// Channels that are stored as the sum of their writes.
    deltas: Vec<String>,
    writes: Vec<Write>,
}

struct Write {
    task: String,
    /// Such as `~__pregel_pull, model`. Old files have none.
    path: String,
    channel: String,
    value: Value,
}

impl Reader {
    /// `None` if no graph has stored anything in `folder`.
    pub fn open(folder: &Path) -> Result<Option<Self>> {
        let file = folder.join(FILE);
        if !file.exists() {
            return Ok(None);
        }
        let db = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        Ok(db.table_exists(None, "writes")?.then_some(Self(db)))
    }

    pub fn threads(&self) -> Result<Vec<String>> {
        let mut query = self.0.prepare("SELECT DISTINCT thread_id FROM checkpoints")?;
        query.query_map([], |row| row.get(0))?.collect()
    }

    /// The namespaces and ids of the thread's checkpoints, newest first.
    pub fn places(
        &self,
        thread: &str,
        before: Option<&str>,
        limit: u32,
    ) -> Result<Vec<(String, String)>> {
        let mut query = self.0.prepare_cached(
            "SELECT checkpoint_ns, checkpoint_id FROM checkpoints
             WHERE thread_id = ?1 AND (?2 ISNULL OR checkpoint_id < ?2) ORDER BY 2 DESC LIMIT ?3",
        )?;
        query.query_map(params![thread, before, limit], |row| row.try_into())?.collect()
    }

    pub fn has(&self, thread: &str) -> Result<bool> {
        self.0.prepare_cached("SELECT 1 FROM checkpoints WHERE thread_id = ?")?.exists([thread])
    }

    pub fn latest(&self, thread: &str) -> Result<Option<Checkpoint>> {
        let query =
            "SELECT max(checkpoint_id) FROM checkpoints WHERE thread_id = ? AND checkpoint_ns = ''";
        let id: Option<String> = self.0.query_row(query, [thread], |row| row.get(0))?;
        id.map_or(Ok(None), |id| self.get(thread, "", &id, None))
    }

    /// If it must be rebuilt, an ancestor that is `known` saves going further back.
    pub fn get(
        &self,
        thread: &str,
        namespace: &str,
        id: &str,
        known: Option<&Checkpoint>,
    ) -> Result<Option<Checkpoint>> {
        let Some(own) = self.stored(thread, namespace, id)? else { return Ok(None) };
        let (mut ancestors, mut values) = (IndexMap::<String, Stored>::new(), Map::new());
        loop {
            let oldest = ancestors.last().map_or(&own, |(_, oldest)| oldest);
            if let Some(known) = known.filter(|known| known.id() == oldest.id) {
                values = known.values.as_object().cloned().unwrap_or_default();
                break;
            }
            let parent = oldest.parent.as_ref().filter(|parent| !ancestors.contains_key(*parent));
            let Some(parent) = parent.filter(|_| !oldest.is_whole()) else { break };
            let Some(parent) = self.stored(thread, namespace, parent)? else { break };
            ancestors.insert(parent.id.clone(), parent);
        }
        // A pickle also hides which nodes are due.
        let written =
            ancestors.values().take(own.channels.is_none().into()).flat_map(|it| &it.writes);
        let due = written.filter(|write| write.channel.starts_with(TRIGGER));
        let due = Map::from_iter(due.map(|write| (write.channel.clone(), Value::Null)));
        let mut rebuilt = IndexSet::new();
        for ancestor in ancestors.into_values().rev() {
            values.extend(ancestor.channels.into_iter().flatten());
            for Write { channel, value, .. } in ancestor.writes {
                let holds_deltas = own.deltas.contains(&channel);
                if holds_deltas || (own.channels.is_none() && !is_internal(&channel)) {
                    let current = values.entry(&channel).or_insert(Value::Null);
                    channels::write(&channel, current, value, holds_deltas);
                }
            }
        }
        values.retain(|channel, _| {
            let is_lacking = own.channels.is_none() || own.deltas.contains(channel);
            is_lacking && !is_internal(channel) && rebuilt.insert(channel.clone())
        });
        let own = Stored { channels: own.channels.or(Some(due)), ..own };
        Ok(Some(own.into_checkpoint(namespace, values, rebuilt)))
    }

    fn stored(&self, thread: &str, namespace: &str, id: &str) -> Result<Option<Stored>> {
        const PLACE: &str = "WHERE thread_id = ? AND checkpoint_ns = ? AND checkpoint_id = ?";
        let mut query = self.0.prepare_cached(&format!(
            "SELECT type, checkpoint AS value, parent_checkpoint_id, CAST(metadata AS TEXT)
             FROM checkpoints {PLACE}"
        ))?;
        let row = query.query_row([thread, namespace, id], |row| {
            Ok((value_in(row)?, row.get(2)?, row.get::<_, Option<String>>(3)?))
        });
        let Some((mut whole, parent, metadata)) = row.optional()? else { return Ok(None) };
        let metadata: Value = metadata.as_deref().and_then(decode).unwrap_or_default();
        let channels = match whole.get_mut("channel_values").map(Value::take) {
            Some(Value::Object(channels)) => Some(channels),
            _ => None,
        };
        let counted = metadata["counters_since_delta_snapshot"].as_object().into_iter().flatten();
        let messages = whole["channel_versions"].get("messages").map(|_| "messages".to_owned());
        let mut deltas = Vec::from_iter(counted.map(|(name, _)| name.clone()).chain(messages));
        deltas.retain(|name| channels.as_ref().is_none_or(|held| !held.contains_key(name)));

        let mut query =
            self.0.prepare_cached(&format!("SELECT * FROM writes {PLACE} ORDER BY rowid"))?;
        let writes = query.query_map([thread, namespace, id], |row| {
            Ok(Write {
                task: row.get("task_id")?,
                path: row.get("task_path").unwrap_or_default(),
                channel: row.get("channel")?,
                value: value_in(row)?,
            })
        })?;
        let mut writes: Vec<_> = writes.collect::<Result<_>>()?;
        // LangGraph applies them in this order, not in that in which the tasks ended.
        writes.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(Some(Stored { id: id.into(), parent, metadata, channels, deltas, writes }))
    }
}

fn value_in(row: &Row) -> Result<Value> {
    let bytes = row.get_ref("value")?.as_bytes_or_null()?.unwrap_or_default();
    Ok(match row.get_ref("type")?.as_str_or_null()? {
        Some("msgpack") => unpack(bytes),
        Some("null") | None => Value::Null,
        Some(kind) => format!("<{kind}, {} bytes>", bytes.len()).into(),
    })
}

fn is_internal(channel: &str) -> bool {
    ["__", "branch:", "join:"].iter().any(|start| channel.starts_with(start))
}

/// A checkpoint's id is a version 6 UUID, which holds its time.
fn time_of(id: &str) -> Option<DateTime<Utc>> {
    let (seconds, nanoseconds) = id.parse::<uuid::Uuid>().ok()?.get_timestamp()?.to_unix();
    DateTime::from_timestamp(seconds.try_into().ok()?, nanoseconds)
}

impl Stored {
    fn is_whole(&self) -> bool {
        self.channels.is_some() && self.deltas.is_empty()
    }

    fn into_checkpoint(
        self,
        namespace: &str,
        mut values: Map<String, Value>,
        rebuilt: IndexSet<String>,
    ) -> Checkpoint {
        let channels = self.channels.unwrap_or_default();
        let sends = channels.get(SENDS).and_then(Value::as_array).into_iter().flatten();
        let sent = Vec::from_iter(sends.map(|send| send[0].as_str().unwrap_or_default()));
        let tasks = tasks_of(self.writes, &sent);
        let triggered = channels.keys().filter_map(|channel| {
            channel.strip_prefix(TRIGGER).or(Some(START).filter(|start| start == channel))
        });
        let named = tasks.iter().map(|task| &*task.name).filter(|name| *name != UNNAMED);
        let next = triggered.chain(sent).chain(named);
        let next = IndexSet::<_>::from_iter(next).into_iter().map(str::to_owned).collect();
        values.extend(channels.into_iter().filter(|(channel, _)| !is_internal(channel)));
        let mut rest = Map::new();
        rest.insert(
            "checkpoint".into(),
            json!({ "checkpoint_id": self.id, "checkpoint_ns": namespace }),
        );
        if !rebuilt.is_empty() {
            rest.insert("rebuilt_from_writes".into(), rebuilt.into_iter().collect());
        }
        Checkpoint {
            values: values.into(),
            next,
            tasks,
            metadata: self.metadata,
            created_at: time_of(&self.id),
            checkpoint_id: Some(self.id),
            parent_checkpoint_id: self.parent,
            rest,
        }
    }
}

/// `sent` names the nodes that were started by `Send`, which a path gives only by number.
fn tasks_of(writes: Vec<Write>, sent: &[&str]) -> Vec<Task> {
    let mut tasks = IndexMap::<String, Task>::new();
    for Write { task, path, channel, value } in writes {
        // A resume, or an update from outside.
        if task.bytes().all(|byte| matches!(byte, b'0' | b'-')) {
            continue;
        }
        let name = match Vec::from_iter(path.split(", "))[..] {
            ["~__pregel_pull", name, ..] => Some(name),
            [_, at, ..] => at.parse().ok().and_then(|at: usize| sent.get(at).copied()),
            _ => None,
        };
        let task = tasks.entry(task).or_default();
        task.name = name.unwrap_or(UNNAMED).into();
        match (&*channel, value) {
            ("__error__", error) => task.error = error,
            ("__interrupt__", Value::Array(interrupts)) => task.interrupts = interrupts,
            _ if is_internal(&channel) => {}
            (_, value) => task.rest.entry("result").or_insert(json!({}))[&channel] = value,
        }
    }
    tasks.into_values().collect()
}
