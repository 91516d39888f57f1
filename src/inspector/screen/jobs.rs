//! Requests that run beside the screen, so that no key waits for one.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::{Notify, oneshot};
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use crate::inspector::Inspector;

/// The least time between two refreshes of anything.
const PAUSE: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Jobs {
    pub inspector: Arc<Inspector>,
    ended: Arc<Notify>,
    tracker: TaskTracker,
}

impl Jobs {
    pub fn new(inspector: Inspector) -> Self {
        Self { inspector: inspector.into(), ended: Arc::default(), tracker: TaskTracker::new() }
    }

    pub async fn ended(&self) {
        self.ended.notified().await;
    }

    pub fn running(&self) -> usize {
        self.tracker.len()
    }
}

/// Room for one job at a time. Dropping it ends the job, so no late answer reaches another screen.
pub struct Slot<T> {
    running: Option<(oneshot::Receiver<T>, AbortOnDropHandle<()>, Instant)>,
    /// When it may next be used for a refresh.
    rests_until: Option<Instant>,
}

impl<T> Default for Slot<T> {
    fn default() -> Self {
        Self { running: None, rests_until: None }
    }
}

impl<T: Send + 'static> Slot<T> {
    pub fn start<F>(&mut self, jobs: &Jobs, job: impl FnOnce(Arc<Inspector>) -> F)
    where
        F: Future<Output = T> + Send + 'static,
    {
        let (sender, receiver) = oneshot::channel();
        let (job, ended) = (job(jobs.inspector.clone()), jobs.ended.clone());
        let task = jobs.tracker.spawn(async move {
            let _ = sender.send(job.await);
            ended.notify_one();
        });
        self.running = Some((receiver, AbortOnDropHandle::new(task), Instant::now()));
    }

    /// The result, once. A slow job earns a longer rest, which spares a loaded server.
    pub fn take(&mut self) -> Option<T> {
        let (receiver, _, started) = self.running.as_mut()?;
        let result = receiver.try_recv().ok()?;
        let rest = (3 * started.elapsed()).clamp(PAUSE, 10 * PAUSE);
        (self.running, self.rests_until) = (None, Some(Instant::now() + rest));
        Some(result)
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    pub fn is_due(&self) -> bool {
        !self.is_running() && self.rests_until.is_none_or(|time| time <= Instant::now())
    }

    pub fn rest_for(&mut self, time: Duration) {
        self.rests_until = Some(Instant::now() + time);
    }
}
