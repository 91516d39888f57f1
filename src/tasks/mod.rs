//! Runs the board's tasks, and fires its schedules.

mod import;
mod job;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use chrono::Utc;
use futures::Stream;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::board::{self, Claim};
use crate::protocol::{ResumeRequest, thread_of_task};
use crate::runtime::{self, Runtime, RuntimeError};
use crate::store::StoreError;

/// How soon we see what another process has done, or that it has died.
const TICK: Duration = Duration::from_secs(1);
/// A page fetches the board on each change that it hears of.
const NEWS_INTERVAL: Duration = Duration::from_millis(200);

/// Has this process take tasks, until its runtime closes.
pub fn start(runtime: &Arc<Runtime>, concurrency: usize) -> Result<(), StoreError> {
    if let Err(error) = import::from_python_tool(runtime) {
        tracing::warn!("the Python tool's tasks and threads were not taken over: {error}");
    }
    let name = format!("worker-{}", uuid::Uuid::new_v4());
    let lock = runtime.store().lock_thread(&name)?;
    let mut worker = Worker {
        runtime: runtime.clone(),
        name,
        concurrency,
        jobs: JoinSet::new(),
        claims: HashMap::new(),
    };
    runtime.spawn_worker(async move |closing| {
        worker.work(closing).await;
        drop(lock);
        worker.runtime.store().remove_lock(&worker.name);
    });
    Ok(())
}

/// Answers a task's review. A worker takes it from there.
pub fn decide(runtime: &Runtime, id: &str, request: &ResumeRequest) -> Result<(), RuntimeError> {
    let turn = runtime.store().last_turn(&runtime.board().task(id)?.thread_id)?;
    runtime::answers(&turn, request)?;
    Ok(runtime.board().decide(id, &request.decisions, turn.last().map_or(0, |last| last.seq))?)
}

/// An item at once, and one whenever any process has changed the board.
pub fn news(runtime: Arc<Runtime>) -> impl Stream<Item = ()> {
    futures::stream::unfold((runtime, None), async |(runtime, told)| {
        if told.is_some() {
            tokio::time::sleep(NEWS_INTERVAL).await;
        }
        let mut changes = runtime.board().watch();
        loop {
            let now = Some((runtime.board().revision().ok(), runtime.board().runner().ok()));
            if now != told {
                return Some(((), (runtime, now)));
            }
            let _ = tokio::time::timeout(TICK, changes.changed()).await;
        }
    })
}

struct Worker {
    runtime: Arc<Runtime>,
    name: String,
    concurrency: usize,
    jobs: JoinSet<()>,
    claims: HashMap<tokio::task::Id, Arc<Claim>>,
}

impl Worker {
    async fn work(&mut self, closing: CancellationToken) {
        let (mut changes, mut ticks) = (self.runtime.board().watch(), tokio::time::interval(TICK));
        ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        let (mut fired_until, mut last_fault) = (Utc::now(), None);
        // The task of a process that has died keeps its place, ahead of those that were waiting.
        let mut outcome = self.keep_time(&mut fired_until);
        while !closing.is_cancelled() {
            let fault = outcome.and(self.take_work()).err().map(|error| error.to_string());
            if let Some(fault) = fault.as_ref().filter(|_| fault != last_fault) {
                tracing::error!("background tasks are held up: {fault}");
            }
            (last_fault, outcome) = (fault, Ok(()));
            tokio::select! {
                biased;
                () = closing.cancelled() => {}
                _ = ticks.tick() => outcome = self.keep_time(&mut fired_until),
                Some(ended) = self.jobs.join_next_with_id() => {
                    self.claims.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
                }
                _ = changes.changed() => {}
            }
        }
        while self.jobs.join_next().await.is_some() {}
    }

    fn keep_time(&self, fired_until: &mut chrono::DateTime<Utc>) -> board::Result<()> {
        let (board, now) = (self.runtime.board(), Utc::now());
        if now.timestamp() / 60 != fired_until.timestamp() / 60 {
            board.fire_due(*fired_until, now)?;
        }
        *fired_until = now;
        board.recover(&self.name)
    }

    fn take_work(&mut self) -> board::Result<()> {
        for claim in self.claims.values() {
            if !self.runtime.board().is_wanted(claim)? {
                self.runtime.cancel(&thread_of_task(&claim.id));
            }
        }
        while let Some(claim) =
            self.runtime.board().claim(&self.name, self.concurrency)?.map(Arc::new)
        {
            let job = self.jobs.spawn(job::run(self.runtime.clone(), claim.clone()));
            self.claims.insert(job.id(), claim);
        }
        Ok(())
    }
}
