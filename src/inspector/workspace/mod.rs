//! This workspace's own threads as the source, whether or not the product is running.

mod files;
mod listing;
mod stats;

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use serde_json::{Value, json};

use super::history::checkpoint;
use super::stats::Stats;
use super::step::Step;
use super::{GONE, Query, Result, Source, THREADS_PER_PAGE, Thread, View};
use crate::board::Board;
use crate::config::Secrets;
use crate::protocol::{Failure, task_of_thread};
use crate::store::{Store, StoreError};
use files::Files;
use listing::list;

#[derive(Clone)]
pub struct Workspace(Arc<Files>);

type Stored<T> = std::result::Result<T, StoreError>;

impl Workspace {
    pub fn new(root: PathBuf, folder: PathBuf, secrets: Secrets) -> Self {
        Self(Arc::new(Files { root, folder, secrets, logs: Default::default() }))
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
                let found = reader.get(&thread.thread_id, &namespace, &id, None)?;
                return Ok(json!(files.masked(found)));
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
        self.read(|files, store| stats::of_workspace(&files.folder, store)).await
    }
}
