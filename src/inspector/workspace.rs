//! This workspace's own threads as the source, whether or not the product is running.

use std::cell::LazyCell;
use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use chrono::DateTime;
use indexmap::IndexMap;
use parking_lot::Mutex;
use rusqlite::Params;
use serde_json::{Value, json};

use super::history::checkpoint;
use super::history::log::Log;
use super::stats::{Figure, Panel, Stats};
use super::step::Step;
use super::thread::order_of;
use super::{GONE, Query, Result, Source, Status, THREADS_PER_PAGE, Thread, View};
use crate::board::Board;
use crate::checkpoints::{self, Checkpoint, Reader};
use crate::config::Secrets;
use crate::protocol::{Failure, task_of_thread};
use crate::store::{Store, StoreError};

/// The logs that are kept, so that a refresh reads only what is new.
const LOGS_KEPT: usize = 4;
const BATCH_BYTES: usize = 1 << 20;

#[derive(Clone)]
pub struct Workspace(Arc<Files>);

struct Files {
    root: PathBuf,
    folder: PathBuf,
    secrets: Secrets,
    logs: Mutex<IndexMap<(String, i64), Log>>,
}

type Stored<T> = std::result::Result<T, StoreError>;

impl Workspace {
    pub fn new(root: PathBuf, folder: PathBuf, secrets: Secrets) -> Self {
        Self(Arc::new(Files { root, folder, secrets, logs: Mutex::default() }))
    }

    /// Gives the default if nothing is stored. The file is opened anew, as it may have been replaced.
    async fn read<T: Default + Send + 'static>(
        &self,
        look: impl FnOnce(&Files, &Store) -> Stored<T> + Send + 'static,
    ) -> Result<T> {
        let files = self.0.clone();
        let work = tokio::task::spawn_blocking(move || {
            let store = Store::look_into(&files.folder, files.secrets.clone())?;
            store.map_or_else(|| Ok(T::default()), |store| look(&files, &store))
        });
        Ok(work.await.map_err(|error| Failure::new("InternalError", error))??)
    }
}

/// Each with its status, which is the outcome of its last turn.
fn list(store: &Store, rest: &str, params: impl Params) -> Stored<Vec<Thread>> {
    let query = format!(
        "SELECT id, agent, title, updated_at, memory IS '\"checkpoints\"',
           (SELECT at FROM events WHERE thread = id AND seq = 1),
           (SELECT json_array(at, seq, CASE event ->> 'type' WHEN 'forgotten' THEN 'complete'
                                       ELSE event ->> '$.outcome.status' END, event ->> '$.outcome.message')
            FROM events WHERE thread = id AND event NOT GLOB '{{\"type\":\"undone\"*' ORDER BY seq DESC LIMIT 1)
         FROM (SELECT * FROM threads {rest})"
    );
    type Row = (String, Option<String>, String, i64, bool, i64, String);
    let rows: Vec<Row> = store.read(|db| {
        let mut query = db.prepare_cached(&query)?;
        query.query_map(params, |row| row.try_into())?.collect::<rusqlite::Result<_>>()
    })?;
    let time = |at| DateTime::from_timestamp_millis(at).unwrap_or_default();
    let thread = |(id, graph, title, moved_at, has_checkpoints, created_at, last): Row| {
        let (at, seq, outcome, error): (i64, i64, Option<String>, Option<String>) =
            serde_json::from_str(&last)?;
        let status = match outcome.as_deref() {
            // The turn may also have ended just now. If it has not, its process has crashed.
            None if store.is_locked(&id) || store.last_seq(&id)? > seq => Status::Busy,
            None | Some("failed") => Status::Error,
            Some("interrupted") => Status::Interrupted,
            Some(_) => Status::Idle,
        };
        Ok(Thread {
            thread_id: id,
            status,
            error: (status == Status::Error).then(|| error.unwrap_or(Failure::cut_short().message)),
            graph,
            title: Some(title),
            created_at: time(created_at),
            updated_at: time(at),
            view: if has_checkpoints { View::Checkpoints } else { View::Log },
            order: order_of(time(moved_at)),
            place: 0,
        })
    };
    rows.into_iter().map(thread).collect()
}

impl Files {
    fn with_log<T>(
        &self,
        store: &Store,
        thread: &Thread,
        look: impl FnOnce(&Log) -> T,
    ) -> Stored<T> {
        let logs = || self.logs.lock();
        // An id can be used again after its thread is deleted.
        let key = (thread.thread_id.clone(), thread.created_at.timestamp_millis());
        let mut log = logs().shift_remove(&key).unwrap_or_default();
        loop {
            let (events, are_all) =
                store.some_events(&thread.thread_id, log.last_seq, BATCH_BYTES)?;
            events.into_iter().for_each(|event| log.take(event));
            if are_all {
                break;
            }
        }
        let (seen, mut logs) = (look(&log), logs());
        logs.insert(key, log);
        if logs.len() > LOGS_KEPT {
            logs.shift_remove_index(0);
        }
        Ok(seen)
    }

    /// `None` if the thread is shown by its log, as it is when its graph has its own checkpointer.
    fn reader(&self, thread: &Thread) -> Stored<Option<Reader>> {
        let reader = (thread.view == View::Checkpoints).then(|| Reader::open(&self.folder));
        let named =
            |cause| StoreError::Unreadable { file: self.folder.join(checkpoints::FILE), cause };
        Ok(reader.transpose().map_err(named)?.flatten())
    }

    /// Chooses the log for a thread that has no checkpoints here that can be read.
    fn settle_views(&self, threads: &mut [Thread]) {
        let reader = LazyCell::new(|| Reader::open(&self.folder).ok().flatten());
        for thread in threads.iter_mut().filter(|thread| thread.view == View::Checkpoints) {
            if !reader.as_ref().is_some_and(|reader| reader.has(&thread.thread_id) == Ok(true)) {
                thread.view = View::Log;
            }
        }
    }

    /// Looks in the log, and in a graph's current state.
    fn has_text(&self, store: &Store, thread: &Thread, query: &Query) -> Stored<bool> {
        let in_log = |log: &Log| log.steps.iter().any(|step| query.is_in(&step.content()));
        if self.with_log(store, thread, in_log)? {
            return Ok(true);
        }
        let latest = self.reader(thread)?.map(|reader| reader.latest(&thread.thread_id));
        Ok(latest.transpose()?.flatten().is_some_and(|latest| query.is_in(&latest.values)))
    }

    /// Unlike events, checkpoints are stored with their secrets.
    fn masked(&self, checkpoint: Option<Checkpoint>) -> Option<Checkpoint> {
        let mut checkpoint = checkpoint?;
        let tasks = checkpoint.tasks.iter_mut().flat_map(|task| {
            task.interrupts.iter_mut().chain(task.rest.values_mut()).chain([&mut task.error])
        });
        let parts = tasks.chain([&mut checkpoint.values, &mut checkpoint.metadata]);
        parts.for_each(|part| self.secrets.mask_strings(part));
        Some(checkpoint)
    }

    fn checkpoint_steps(
        &self,
        reader: &Reader,
        thread: &str,
        before: Option<&str>,
        limit: u32,
    ) -> Stored<Vec<Step>> {
        // The latest one of each namespace, which is nearly always the next one's parent.
        let (mut latest, mut steps) = (IndexMap::<String, Checkpoint>::new(), Vec::new());
        for (namespace, id) in reader.places(thread, before, limit)?.into_iter().rev() {
            let known = latest.swap_remove(&namespace);
            let get = |id: &str| {
                Stored::Ok(self.masked(reader.get(thread, &namespace, id, known.as_ref())?))
            };
            let Some(own) = get(&id)? else { continue };
            let is_parent = known.as_ref().is_some_and(|known| Some(known.id()) == own.parent());
            let fetched = own.parent().filter(|_| !is_parent).map(get).transpose()?.flatten();
            steps.push(checkpoint::step(
                &own,
                if is_parent { known.as_ref() } else { fetched.as_ref() },
            ));
            latest.insert(namespace, own);
        }
        steps.reverse();
        Ok(steps)
    }
}

#[async_trait]
impl Source for Workspace {
    fn place(&self) -> String {
        self.0.root.display().to_string()
    }

    fn is_workspace(&self) -> bool {
        true
    }

    async fn threads(&self, query: &Query, offset: usize) -> Result<Vec<(Thread, bool)>> {
        let query = query.clone();
        self.read(move |files, store| {
            let rest = "ORDER BY updated_at DESC, id LIMIT ? OFFSET ?";
            let mut threads = list(store, rest, [THREADS_PER_PAGE as i64, offset as i64])?;
            files.settle_views(&mut threads);
            let judge = |thread: Thread| {
                let has_text = query.is_in_heading_of(&thread)
                    || (query.admits(&thread) && files.has_text(store, &thread, &query)?);
                Ok((thread, has_text))
            };
            threads.into_iter().map(judge).collect()
        })
        .await
    }

    async fn thread(&self, id: &str) -> Result<Thread> {
        let sought = id.to_owned();
        let found = self.read(move |files, store| {
            let mut threads = list(store, "WHERE id = ?", [sought])?;
            files.settle_views(&mut threads);
            Ok(threads.pop())
        });
        found.await?.ok_or_else(|| {
            let message =
                format!("{} has no thread {id:?}. `langshark --json` lists them.", self.place());
            Failure::new(GONE, message)
        })
    }

    async fn state(&self, thread: &Thread) -> Result<Value> {
        let thread = thread.clone();
        self.read(move |files, store| {
            if let Some(reader) = files.reader(&thread)? {
                let latest = files.masked(reader.latest(&thread.thread_id)?);
                return Ok(checkpoint::state(latest.unwrap_or_default()));
            }
            files.with_log(store, &thread, |log| {
                let interrupts = log.steps.last().map_or(&[][..], |last| &last.interrupts);
                json!({ "errors": [], "interrupts": interrupts, "values": { "messages": log.messages() } })
            })
        })
        .await
    }

    async fn steps(&self, thread: &Thread, before: Option<&str>, limit: u32) -> Result<Vec<Step>> {
        let (thread, before) = (thread.clone(), before.map(str::to_owned));
        self.read(move |files, store| {
            if thread.view == View::Checkpoints {
                let steps = |reader| {
                    files.checkpoint_steps(&reader, &thread.thread_id, before.as_deref(), limit)
                };
                return files.reader(&thread)?.map_or(Ok(Vec::new()), steps);
            }
            files.with_log(store, &thread, |log| {
                let end = log
                    .steps
                    .partition_point(|step| before.as_ref().is_none_or(|id| step.id < *id));
                log.steps[..end].iter().rev().take(limit as usize).cloned().collect()
            })
        })
        .await
    }

    async fn record(&self, thread: &Thread, step: &Step) -> Result<Value> {
        let (thread, id, namespace) = (thread.clone(), step.id.clone(), step.subgraph.clone());
        self.read(move |files, store| {
            if let Some(reader) = files.reader(&thread)? {
                return Ok(json!(files.masked(reader.get(
                    &thread.thread_id,
                    &namespace,
                    &id,
                    None
                )?)));
            }
            let next = files.with_log(store, &thread, |log| {
                let next = log.steps.iter().find(|step| step.id > id);
                next.and_then(|step| step.id.parse().ok()).unwrap_or(i64::MAX)
            })?;
            let query = "SELECT json_group_array(json(event) ORDER BY seq) FROM events
                         WHERE thread = ? AND seq >= CAST(? AS INTEGER) AND seq < ?";
            let params = rusqlite::params![thread.thread_id, id, next];
            let events: String = store.read(|db| db.query_row(query, params, |row| row.get(0)))?;
            Ok(serde_json::from_str(&events)?)
        })
        .await
    }

    async fn delete(&self, thread: &Thread) -> Result<()> {
        let id = thread.thread_id.clone();
        let objection = self.read(move |files, _| {
            let store = Store::open(&files.folder, files.secrets.clone())?;
            let Some(_lock) = store.lock_thread(&id)? else {
                return Ok(Some("a turn is running in it. Stop that first".to_owned()));
            };
            match task_of_thread(&id).map(|task| Board::new(store.clone()).delete_task(task)) {
                Some(Err(error)) => Ok(Some(error.to_string())),
                _ => store.delete_thread(&id).map(|()| None),
            }
        });
        objection
            .await?
            .map_or(Ok(()), |why| Err(Failure::new("NotDeleted", format!("Not deleted: {why}."))))
    }

    async fn stats(&self) -> Result<Stats> {
        self.read(|files, store| {
            let figures = |query: &str| {
                store.read(|db| {
                    let figure = |row: &rusqlite::Row| {
                        let (name, count): (String, i64) = row.try_into()?;
                        Ok(Figure::new(&name, indicatif::HumanCount(count as u64)))
                    };
                    db.prepare(query)?.query_map([], figure)?.collect::<rusqlite::Result<Vec<_>>>()
                })
            };
            let size = |file: &str| {
                let parts = ["", "-wal"].map(|end| files.folder.join(format!("{file}{end}")).metadata());
                let bytes = parts.into_iter().flatten().map(|found| found.len()).sum();
                Figure::new(file, indicatif::DecimalBytes(bytes))
            };
            let stored = vec![Figure::new("Folder", files.folder.display()), size(crate::store::FILE), size(checkpoints::FILE)];
            let threads = figures("SELECT coalesce(agent, 'Other'), count(*) FROM threads GROUP BY 1 ORDER BY 2 DESC LIMIT 8")?;
            let tasks = figures("SELECT state, count(*) FROM tasks GROUP BY 1 UNION ALL SELECT 'schedules', count(*) FROM schedules")?;
            let panels = vec![Panel::new("Storage", stored), Panel::new("Threads by agent", threads), Panel::new("Tasks", tasks)];
            Ok(Stats { banner: None, panels })
        })
        .await
    }
}
