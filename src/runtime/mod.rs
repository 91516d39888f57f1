//! Threads and turns: one turn at a time in a thread, every event stored, and Stop.

mod ending;
mod log;
mod request;
mod setup;
mod summary;
mod turn;
mod visit;

use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures::Stream;
use parking_lot::{Mutex, RwLock};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use ending::answers;
pub use request::{check as check_request, check_thread_id};
pub use setup::Route;
pub use summary::{Called, Summary};
pub use turn::Events;
pub use visit::{Answer, Visit};

use crate::agent::{Agent, Surroundings};
use crate::board::{Board, BoardError};
use crate::protocol::{Event, Failure, Logged, Mode, UndoRequest, task_of_thread};
use crate::store::{OTHER_PROCESS_DELAY, Store, StoreError};
use crate::tools::Tools;

pub const DEFAULT_THREAD: &str = "jupyter";
const BATCH_BYTES: usize = 1 << 20;
const HANDOVER: Duration = Duration::from_millis(250);
/// How long stopped turns have to record their end when we exit.
const CLOSING_LIMIT: Duration = Duration::from_secs(3);

#[derive(Debug, thiserror::Error)]
pub enum RuntimeError {
    #[error("{0}")]
    Invalid(String),
    #[error("{0}")]
    Unknown(String),
    #[error("A turn is running in this thread, here or in another launch. Wait for it or stop it.")]
    Busy,
    #[error("{0}.")]
    Store(#[from] StoreError),
}

impl From<BoardError> for RuntimeError {
    fn from(error: BoardError) -> Self {
        let text = error.to_string();
        let sentence = format!("{}{}.", text[..1].to_uppercase(), &text[1..]);
        match error {
            BoardError::Store(error) => Self::Store(error),
            BoardError::Unknown { .. } => Self::Unknown(sentence),
            BoardError::Invalid(_) | BoardError::NoWorker => Self::Invalid(sentence),
        }
    }
}

pub struct Runtime {
    pub tools: Tools,
    surroundings: Surroundings,
    agent: RwLock<Result<Arc<dyn Agent>, Failure>>,
    is_agent_fixed: AtomicBool,
    /// A worker takes this process's tasks.
    has_worker: AtomicBool,
    /// For a message that names none.
    mode: RwLock<Mode>,
    threads: Mutex<HashMap<String, Weak<Thread>>>,
    turns: TaskTracker,
    closing: CancellationToken,
}

/// A thread that has a turn running or someone following it.
#[derive(Default)]
struct Thread {
    id: String,
    /// Held for a turn or an undo.
    queue: Arc<tokio::sync::Mutex<()>>,
    stop: Mutex<Option<CancellationToken>>,
    news: watch::Sender<()>,
}

/// The next events of a thread.
pub struct Batch {
    pub events: Vec<Logged>,
    pub caught_up: bool,
}

impl Runtime {
    pub fn store(&self) -> &Store {
        &self.tools.services.store
    }

    pub fn board(&self) -> &Board {
        &self.tools.services.board
    }

    /// Starts what takes this process's tasks, which is to end soon after its token fires. It comes
    /// before the agent is loaded.
    pub fn spawn_worker<F: Future<Output = ()> + Send + 'static>(
        &self,
        work: impl FnOnce(CancellationToken) -> F,
    ) {
        self.has_worker.store(true, Ordering::Relaxed);
        self.turns.spawn(work(self.closing.clone()));
    }

    pub fn state_dir(&self) -> &Path {
        &self.surroundings.state_dir
    }

    fn mode(&self) -> Mode {
        *self.mode.read()
    }

    pub fn agent(&self) -> Result<Arc<dyn Agent>, Failure> {
        self.agent.read().clone()
    }

    pub fn is_running(&self, thread: &str) -> bool {
        self.thread_in_use(thread).is_some_and(|thread| thread.queue.try_lock().is_err())
    }

    /// False if no turn is running in the thread.
    pub fn cancel(&self, thread: &str) -> bool {
        let stop = |id: &str| self.stop_of(id).inspect(CancellationToken::cancel).is_some();
        stop(thread) | stop(&visit::thread_of(Visit::GRAPH, thread))
    }

    /// The thread's events after `after`, without end. They are read from the store at the
    /// follower's own pace, so a slow one holds no one up and nothing is kept for it.
    pub fn follow(
        self: &Arc<Self>,
        thread: &str,
        after: i64,
    ) -> impl Stream<Item = Result<Batch, StoreError>> + use<> {
        let (runtime, thread) = (self.clone(), self.thread(thread));
        futures::stream::try_unfold((after, true), move |(after, is_first)| {
            let (runtime, thread) = (runtime.clone(), thread.clone());
            async move {
                let (mut news, mut is_quiet) = (thread.news.subscribe(), is_first);
                loop {
                    if is_quiet {
                        runtime.settle(&thread)?;
                    }
                    let (events, caught_up) =
                        runtime.store().some_events(&thread.id, after, BATCH_BYTES)?;
                    if is_first || !events.is_empty() {
                        let last = events.last().map_or(after, |last| last.seq);
                        return Ok(Some((Batch { events, caught_up }, (last, false))));
                    }
                    is_quiet =
                        tokio::time::timeout(OTHER_PROCESS_DELAY, news.changed()).await.is_err();
                }
            }
        })
    }

    pub async fn undo(&self, request: &UndoRequest) -> Result<(), RuntimeError> {
        let thread = self.thread(&request.thread_id);
        // A turn lets go of the thread just after it has announced its end.
        let _queue = tokio::time::timeout(HANDOVER, thread.queue.lock())
            .await
            .map_err(|_| RuntimeError::Busy)?;
        let _lock = self.claim(&thread)?;
        let event = self.tools.undo(&thread.id, request.target).await?;
        self.append(
            &thread,
            &[event.ok_or(RuntimeError::Invalid("There is nothing left to undo there.".into()))?],
        )?;
        Ok(())
    }

    pub async fn delete_thread(&self, id: &str) -> Result<(), RuntimeError> {
        task_of_thread(id).map(|task| self.board().delete_task(task)).transpose()?;
        self.cancel(id);
        let thread = self.thread(id);
        let _queue = thread.queue.lock().await;
        let _lock = self.claim(&thread)?;
        if let Ok(agent) = self.agent() {
            agent.forget(id).await;
        }
        Ok(self.store().delete_thread(id)?)
    }

    /// Stops every turn, and every kernel that we started.
    pub async fn close(&self) {
        self.closing.cancel();
        self.turns.close();
        let _ = tokio::time::timeout(CLOSING_LIMIT, self.turns.wait()).await;
        let agent = futures::future::OptionFuture::from(
            self.agent().ok().map(async |agent| agent.close().await),
        );
        self.tools.services.servers.replace(&Default::default());
        tokio::join!(agent, self.tools.services.kernels.close());
    }

    /// What stops the turn that is running in the thread.
    fn stop_of(&self, id: &str) -> Option<CancellationToken> {
        self.thread_in_use(id).and_then(|thread| thread.stop.lock().clone())
    }

    fn thread_in_use(&self, id: &str) -> Option<Arc<Thread>> {
        self.threads.lock().get(id).and_then(Weak::upgrade)
    }

    fn thread(&self, id: &str) -> Arc<Thread> {
        let mut threads = self.threads.lock();
        threads.get(id).and_then(Weak::upgrade).unwrap_or_else(|| {
            let thread = Arc::new(Thread { id: id.into(), ..Thread::default() });
            threads.retain(|_, other| other.strong_count() > 0);
            threads.insert(id.into(), Arc::downgrade(&thread));
            thread
        })
    }

    fn append(&self, thread: &Thread, events: &[Event]) -> Result<i64, StoreError> {
        let seq = self.store().append(&thread.id, events)?;
        thread.news.send_replace(());
        Ok(seq)
    }
}
