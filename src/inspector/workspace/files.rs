//! Reads a thread's log and its checkpoints.

use std::cell::LazyCell;
use std::path::PathBuf;

use indexmap::IndexMap;
use parking_lot::Mutex;

use super::Stored;
use crate::checkpoints::{self, Checkpoint, Reader};
use crate::config::Secrets;
use crate::inspector::history::checkpoint;
use crate::inspector::history::log::Log;
use crate::inspector::step::Step;
use crate::inspector::{Query, Thread, View};
use crate::store::{Store, StoreError};

/// The logs that are kept, so that a refresh reads only what is new.
const LOGS_KEPT: usize = 4;
const BATCH_BYTES: usize = 1 << 20;

pub struct Files {
    pub root: PathBuf,
    pub folder: PathBuf,
    pub secrets: Secrets,
    pub logs: Mutex<IndexMap<(String, i64), Log>>,
}

impl Files {
    pub fn with_log<T>(
        &self,
        store: &Store,
        thread: &Thread,
        look: impl FnOnce(&Log) -> T,
    ) -> Stored<T> {
        // An id can be used again after its thread is deleted.
        let key = (thread.thread_id.clone(), thread.created_at.timestamp_millis());
        let mut log = self.logs.lock().shift_remove(&key).unwrap_or_default();
        loop {
            let (events, are_all) =
                store.some_events(&thread.thread_id, log.last_seq, BATCH_BYTES)?;
            events.into_iter().for_each(|event| log.take(event));
            if are_all {
                break;
            }
        }
        let (seen, mut logs) = (look(&log), self.logs.lock());
        logs.insert(key, log);
        if logs.len() > LOGS_KEPT {
            logs.shift_remove_index(0);
        }
        Ok(seen)
    }

    /// `None` if the thread is shown by its log, as it is when its graph has its own checkpointer.
    pub fn reader(&self, thread: &Thread) -> Stored<Option<Reader>> {
        let reader = (thread.view == View::Checkpoints).then(|| Reader::open(&self.folder));
        let named =
            |cause| StoreError::Unreadable { file: self.folder.join(checkpoints::FILE), cause };
        Ok(reader.transpose().map_err(named)?.flatten())
    }

    /// Chooses the log for a thread that has no checkpoints here that can be read.
    pub fn settle_views(&self, threads: &mut [Thread]) {
        let reader = LazyCell::new(|| Reader::open(&self.folder).ok().flatten());
        for thread in threads.iter_mut().filter(|thread| thread.view == View::Checkpoints) {
            if !reader.as_ref().is_some_and(|reader| reader.has(&thread.thread_id) == Ok(true)) {
                thread.view = View::Log;
            }
        }
    }

    /// Looks in the log, and in a graph's current state.
    pub fn has_text(&self, store: &Store, thread: &Thread, query: &Query) -> Stored<bool> {
        let in_log = |log: &Log| log.steps.iter().any(|step| query.is_in(&step.content()));
        if self.with_log(store, thread, in_log)? {
            return Ok(true);
        }
        let latest = self.reader(thread)?.map(|reader| reader.latest(&thread.thread_id));
        Ok(latest.transpose()?.flatten().is_some_and(|latest| query.is_in(&latest.values)))
    }

    pub fn masked(&self, checkpoint: Option<Checkpoint>) -> Option<Checkpoint> {
        checkpoint.map(|checkpoint| checkpoint.masked(&self.secrets))
    }

    pub fn checkpoint_steps(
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
