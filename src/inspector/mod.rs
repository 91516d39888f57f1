//! `langshark`: the threads, steps and checkpoints of a workspace or a LangGraph Server.

mod history;
mod phoenix;
pub mod screen;
mod server;
mod stats;
pub mod step;
pub mod text;
mod thread;
mod workspace;

use std::collections::HashMap;

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use futures::{StreamExt, TryStreamExt, stream};
use indexmap::IndexMap;
use parking_lot::Mutex;
use serde_json::{Value, json};

pub use phoenix::Phoenix;
pub use server::Server;
pub use thread::{Query, Status, Thread};
pub use workspace::Workspace;

use crate::protocol::Failure;
use stats::Stats;
use step::{Flags, Step};

type Result<T> = std::result::Result<T, Failure>;

const THREADS_PER_PAGE: usize = 100;
/// Pages of threads overlap, so that a deletion between two requests skips none.
const OVERLAP: usize = 10;
/// The kind of failure for a thread that does not exist.
const GONE: &str = "NoSuchThread";

/// Part of a list, newest first.
pub struct Page<T> {
    pub rows: Vec<T>,
    /// The orders that it has looked between, whatever a filter has kept. `None` is the list's end.
    pub newest: Option<String>,
    pub oldest: Option<String>,
    /// Where the next page starts.
    pub next: Option<String>,
}

/// Which record of a thread to show. A graph in the workspace leaves both.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum View {
    #[default]
    Log,
    Checkpoints,
}

#[async_trait]
pub trait Source: Send + Sync {
    /// A folder or a URL.
    fn place(&self) -> String;

    fn is_workspace(&self) -> bool {
        false
    }

    /// Up to `THREADS_PER_PAGE`, latest first, each with whether it has the query's text in it.
    async fn threads(&self, query: &Query, offset: usize) -> Result<Vec<(Thread, bool)>>;

    async fn thread(&self, id: &str) -> Result<Thread>;

    /// With `values`, and a graph's `next` and `checkpoint_id`.
    async fn state(&self, thread: &Thread) -> Result<Value>;

    /// Newest first, from the one before the step with the id `before`.
    async fn steps(&self, thread: &Thread, before: Option<&str>, limit: u32) -> Result<Vec<Step>>;

    /// All that is stored for the step.
    async fn record(&self, thread: &Thread, step: &Step) -> Result<Value>;

    async fn delete(&self, thread: &Thread) -> Result<()>;

    async fn stats(&self) -> Result<Stats>;
}

pub struct Inspector {
    source: Box<dyn Source>,
    phoenix: Option<Phoenix>,
    /// Each thread's flags, with the time of the thread that they are for.
    judged: Mutex<HashMap<String, (DateTime<Utc>, Flags)>>,
}

impl Inspector {
    pub fn new(source: Box<dyn Source>, phoenix: Option<Phoenix>) -> Self {
        Self { source, phoenix, judged: Mutex::default() }
    }

    async fn threads(&self, query: &Query, offset: usize) -> Result<Page<Thread>> {
        let found = self.source.threads(query, offset).await?;
        let is_full = found.len() >= THREADS_PER_PAGE;
        let order = |(thread, _): &(Thread, bool)| thread.order.clone();
        let newest = found.first().map(order).filter(|_| offset > 0);
        let page = Page {
            // Nothing is known of a page past the end.
            newest: newest.or((offset > 0).then(String::new)),
            oldest: found.last().map(order).filter(|_| is_full),
            next: is_full.then(|| (offset + found.len() - OVERLAP).to_string()),
            rows: Vec::new(),
        };
        let rows = found.into_iter().zip(offset..).filter_map(|((thread, has_text), place)| {
            (has_text && query.admits(&thread)).then_some(Thread { place, ..thread })
        });
        let judged = stream::iter(rows).map(|thread| async move {
            let is_wanted = !query.flagged || self.flags(&thread).await?.is_raised();
            Result::Ok(is_wanted.then_some(thread))
        });
        let rows: Vec<_> = judged.buffered(2).try_collect().await?;
        Ok(Page { rows: rows.into_iter().flatten().collect(), ..page })
    }

    async fn steps(&self, thread: &Thread, before: Option<&str>, limit: u32) -> Result<Page<Step>> {
        let rows = self.source.steps(thread, before, limit).await?;
        let oldest =
            rows.last().filter(|_| rows.len() >= limit as usize).map(|step| step.id.clone());
        Ok(Page { newest: before.map(str::to_owned), next: oldest.clone(), oldest, rows })
    }

    /// With whether they were worked out since the thread last changed.
    fn known_flags(&self, thread: &Thread) -> Option<(Flags, bool)> {
        let (time, flags) = *self.judged.lock().get(&thread.thread_id)?;
        Some((flags, time == thread.updated_at))
    }

    /// A server does not say when a busy thread has taken a step, so that is always judged anew.
    async fn flags(&self, thread: &Thread) -> Result<Flags> {
        let known = self.known_flags(thread).filter(|_| thread.status != Status::Busy);
        if let Some((flags, true)) = known {
            return Ok(flags);
        }
        let flags = match self.source.steps(thread, None, step::LOOKED_AT).await {
            Ok(mut steps) => step::flag(&mut steps),
            Err(failure) if failure.kind == server::UNREACHABLE => return Err(failure),
            // Such as a thread whose graph the server no longer has.
            Err(_) => Flags::default(),
        };
        self.judged.lock().insert(thread.thread_id.clone(), (thread.updated_at, flags));
        Ok(flags)
    }

    /// What the detail pane shows, and what is copied.
    async fn thread_in_full(&self, thread: &Thread) -> Result<Value> {
        let mut state = match self.source.state(thread).await {
            Err(failure) if failure.kind == server::REJECTED => {
                json!({ "errors": [failure.message] })
            }
            state => state?,
        };
        if thread.status == Status::Error && state["errors"] == json!([]) {
            state["errors"] =
                self.source.thread(&thread.thread_id).await?.error.into_iter().collect();
        }
        let parts = [json!(thread), state].into_iter();
        let members =
            parts.filter_map(
                |part| if let Value::Object(members) = part { Some(members) } else { None },
            );
        Ok(text::plain_json(members.flatten().collect()))
    }

    async fn step_in_full(&self, thread: &Thread, step: &Step) -> Result<Value> {
        let mut whole = json!(step);
        let key = if thread.view == View::Log { "events" } else { "checkpoint" };
        whole[key] = self.source.record(thread, step).await?;
        Ok(text::plain_json(whole))
    }

    /// The matching threads, for scripts.
    pub async fn list(&self, query: &Query, limit: usize) -> Result<Value> {
        Ok(text::plain_json(json!(self.all(query, limit).await?)))
    }

    /// By its id, or by the start of that, or by both ends as the list shows them.
    async fn find(&self, id: &str) -> Result<Thread> {
        let failure = match self.source.thread(id).await {
            Err(failure) if failure.kind == GONE => failure,
            found => return found,
        };
        let (start, end) = id.split_once('…').unwrap_or((id, ""));
        let mut all = self.all(&Query::default(), usize::MAX).await?;
        all.retain(|thread| thread.thread_id.starts_with(start) && thread.thread_id.ends_with(end));
        match &all[..] {
            [] => Err(failure),
            [only] => self.source.thread(&only.thread_id).await,
            _ => Err(Failure::new(
                GONE,
                format!("{} threads have such an id. Give more of it.", all.len()),
            )),
        }
    }

    async fn all(&self, query: &Query, limit: usize) -> Result<Vec<Thread>> {
        let (mut threads, mut next) = (IndexMap::new(), Some(0));
        while let Some(offset) = next.filter(|_| threads.len() < limit) {
            let page = self.threads(query, offset).await?;
            threads.extend(page.rows.into_iter().map(|thread| (thread.thread_id.clone(), thread)));
            next = page.next.and_then(|next| next.parse().ok());
        }
        Ok(threads.into_values().take(limit).collect())
    }

    /// One thread with its state and its latest steps that have the query's text, for scripts.
    pub async fn show(&self, id: &str, query: &Query, limit: usize) -> Result<Value> {
        let thread = self.find(id).await?;
        let (mut steps, mut before, mut found) = (Vec::new(), None, 0);
        while found < limit {
            let page = self.steps(&thread, before.as_deref(), step::PER_PAGE).await?;
            found += page.rows.iter().filter(|step| query.is_in(&step.content())).count();
            steps.extend(page.rows);
            let Some(next) = page.next else { break };
            before = Some(next);
        }
        let mut whole = self.thread_in_full(&thread).await?;
        whole["flags"] = json!(step::flag(&mut steps));
        let steps = steps.iter().filter(|step| query.is_in(&step.content())).take(limit);
        whole["steps"] = text::plain_json(json!(Vec::from_iter(steps)));
        Ok(whole)
    }
}
