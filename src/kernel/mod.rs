//! Runs code on each notebook's kernel: the server's, shared with the user, or one that we start.

mod local;
mod memory;
mod run;
mod server;
mod session;
mod sockets;
mod specs;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot, watch};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

pub use local::LocalHost;
pub use memory::default_limit as default_memory_limit;
pub use server::ServerHost;

use crate::ipynb::KernelName;
use crate::jupyter::{KernelSpecs, ServerError};
use crate::protocol::KernelChoice;
use crate::wire::{Message, Outputs, Request};
use session::{Command, Session};

/// Why code was not sent to a kernel.
#[derive(Debug, thiserror::Error)]
pub enum KernelError {
    #[error(transparent)]
    Server(#[from] ServerError),
    #[error(
        "no kernel is installed for {wanted}. Install one, or switch the notebook to: {installed}"
    )]
    NotInstalled { wanted: String, installed: String },
    #[error("the kernel did not start: {cause}")]
    Start { cause: String },
    #[error(
        "the kernel was still busy with other code after {seconds} s, which was left running. \
         Wait for it to finish, then try again"
    )]
    Busy { seconds: f64 },
    #[error(
        "an earlier cell ignored its interrupt and is still running. Wait for it, or \
         restart the kernel"
    )]
    Stuck,
    #[error("the notebook has no running kernel")]
    NotRunning,
    #[error("only the variables of a Python kernel can be listed. Use run_code")]
    NotPython,
    #[error("{0}")]
    Lost(String),
    #[error("the turn was cut short")]
    Stopped,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Cell,
    /// A cell on a kernel that nothing else uses, so none can be ahead of it.
    Batch,
    /// Leaves nothing in the kernel's history.
    Scratch,
    /// Python of our own, for which no kernel is started.
    Inspection,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Control {
    Interrupt,
    Restart,
}

pub struct Run {
    pub code: String,
    pub purpose: Purpose,
    pub kernel: KernelChoice,
    /// Applies once to the wait for an idle kernel and once to the run.
    pub timeout: Duration,
    pub stop: CancellationToken,
    /// An expression for IPython to evaluate before and after the code, which leaves no trace.
    pub gauge: Option<String>,
    /// Holds the outputs so far, from the moment that the code is sent.
    pub outputs: watch::Sender<Outputs>,
}

#[derive(Debug)]
pub struct Finished {
    pub ending: Ending,
    /// What the model and the user should know about the kernel.
    pub notes: Vec<String>,
    /// Changes when the kernel restarts or is replaced.
    pub kernel: String,
    /// The `repr` of the gauge before and after.
    pub readings: [Option<String>; 2],
}

#[derive(Debug, PartialEq)]
pub enum Ending {
    Ok,
    Raised,
    TimedOut,
    Stopped,
    /// It was interrupted and runs on.
    Unstoppable,
    /// The kernel skipped it, because a cell ahead of it failed.
    Aborted,
    /// Other code got in ahead of it. It will be interrupted if it starts.
    Queued,
    /// The kernel had done with it by the time that a dropped connection was back.
    Unseen,
    /// The kernel or the connection to it ended, for this reason.
    Lost(String),
}

/// Where kernels come from.
#[async_trait]
pub trait Host: Send + Sync {
    async fn specs(&self) -> Result<KernelSpecs, KernelError>;

    /// Looks for the notebook's running kernel. `ours` is the id of the link that we have open.
    async fn attach(
        &self,
        _notebook: &str,
        ours: Option<&str>,
        _session: &str,
    ) -> Result<Found, KernelError> {
        Ok(if ours.is_some() { Found::Ours } else { Found::Nothing })
    }

    async fn start(
        &self,
        notebook: &str,
        spec: &str,
        session: &str,
    ) -> Result<Box<dyn Link>, KernelError>;

    /// Our own kernel needs nothing more once its link is closed: the next run starts another.
    async fn restart(&self, _kernel: &str) -> Result<(), KernelError> {
        Ok(())
    }

    /// Gives the notebook's kernel to its new path.
    async fn rename(&self, _from: &str, _to: &str) {}

    /// A host whose kernels belong to no notebook's user, and end with their links.
    fn apart(&self) -> Arc<dyn Host>;

    /// How long an unused link stays open, if closing it leaves the kernel running.
    fn linger(&self) -> Option<Duration> {
        None
    }
}

pub enum Found {
    Ours,
    Another { link: Box<dyn Link>, is_starting: bool },
    Nothing,
}

/// An open connection to one kernel. Its errors say how the kernel or the connection ended.
#[async_trait]
pub trait Link: Send {
    fn id(&self) -> &str;

    async fn send(&mut self, request: &Request) -> Result<(), String>;

    /// Safe to cancel.
    async fn receive(&mut self) -> Result<Message, String>;

    /// After `receive` has failed, tries for some seconds to reach the same kernel again.
    async fn reconnect(&mut self) -> bool {
        false
    }

    async fn interrupt(&mut self) -> Result<(), String>;

    /// Looks for an end that no message has announced.
    async fn check(&mut self) -> Result<(), String>;

    async fn close(self: Box<Self>);
}

type Handle = (mpsc::UnboundedSender<Command>, JoinHandle<()>);

pub struct Kernels {
    host: Arc<dyn Host>,
    sessions: Mutex<HashMap<String, Handle>>,
    closing: CancellationToken,
}

impl Kernels {
    pub fn new(host: impl Host + 'static) -> Self {
        Self::on(Arc::new(host))
    }

    fn on(host: Arc<dyn Host>) -> Self {
        Self { host, sessions: Mutex::default(), closing: CancellationToken::new() }
    }

    /// Gives each notebook a second, fresh kernel, until it is closed.
    pub fn apart(&self) -> Self {
        Self::on(self.host.apart())
    }

    /// Whether they are ones that we start and end, which no user works on.
    pub fn are_ours(&self) -> bool {
        self.host.linger().is_none()
    }

    /// The kernel for a new notebook.
    pub async fn default_spec(&self) -> Result<KernelName, KernelError> {
        Ok(specs::choose(&self.host.specs().await?, &KernelChoice::default())?.0)
    }

    /// Starts the notebook's kernel without waiting until it is ready. If that fails, the first
    /// run tries again and reports why.
    pub async fn warm(&self, notebook: &str, kernel: KernelChoice) {
        let (started, has_started) = oneshot::channel();
        self.send(notebook, Command::Warm { kernel, started });
        let _ = has_started.await;
    }

    /// Runs after our earlier runs on this notebook, and after whatever the user has queued.
    pub async fn run(&self, notebook: &str, run: Run) -> Result<Finished, KernelError> {
        let (stop, (begun, has_begun), (done, finished)) =
            (run.stop.clone(), oneshot::channel(), oneshot::channel());
        self.send(notebook, Command::Run { run, begun, done });
        // Once it has begun, the session sees to Stop. Before that, it finds the run stopped.
        tokio::select! {
            biased;
            _ = has_begun => finished.await.unwrap_or(Err(KernelError::Stopped)),
            () = stop.cancelled() => Err(KernelError::Stopped),
        }
    }

    /// Acts on whatever the kernel is doing, the user's work included.
    pub async fn control(&self, notebook: &str, control: Control) -> Result<(), KernelError> {
        let (done, finished) = oneshot::channel();
        self.send(notebook, Command::Control { control, done });
        finished.await.unwrap_or(Err(KernelError::Stopped))
    }

    /// Keeps a notebook on its kernel when it is found under a new name.
    pub fn rename(&self, from: &str, to: &str) {
        let mut sessions = self.sessions.lock();
        if !sessions.contains_key(to)
            && let Some(session) = sessions.remove(from)
        {
            let _ = session.0.send(Command::Rename(to.into()));
            sessions.insert(to.into(), session);
        }
    }

    /// Ends our own kernels, and lets go of the server's.
    pub async fn close(&self) {
        self.closing.cancel();
        let sessions = std::mem::take(&mut *self.sessions.lock());
        futures::future::join_all(sessions.into_values().map(|(_, task)| task)).await;
    }

    fn send(&self, notebook: &str, command: Command) {
        let mut sessions = self.sessions.lock();
        sessions.retain(|_, (commands, _)| !commands.is_closed());
        let (commands, _) = sessions.entry(notebook.to_owned()).or_insert_with(|| {
            let (commands, inbox) = mpsc::unbounded_channel();
            let session = Session::new(self.host.clone(), notebook);
            (commands, tokio::spawn(session.serve(inbox, self.closing.clone())))
        });
        // A session that has closed drops the command, which its sender takes as Stop.
        let _ = commands.send(command);
    }
}
