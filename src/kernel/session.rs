//! The task that owns one notebook's link to its kernel, and runs our cells on it one at a time.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use super::run::Connection;
use super::server::{GATEWAY_LOST, SHUT_DOWN};
use super::{Control, Ending, Finished, Found, Host, KernelError, Purpose, Run, specs};
use crate::jupyter::ServerError;
use crate::protocol::KernelChoice;

const START_LIMIT: Duration = Duration::from_secs(120);
/// How long a later cell waits for one that has ignored its interrupt.
const STUCK_LIMIT: Duration = Duration::from_secs(3);

pub enum Command {
    Warm {
        kernel: KernelChoice,
        started: oneshot::Sender<()>,
    },
    Rename(String),
    Control {
        control: Control,
        done: oneshot::Sender<Result<(), KernelError>>,
    },
    Run {
        run: Run,
        begun: oneshot::Sender<()>,
        done: oneshot::Sender<Result<Finished, KernelError>>,
    },
}

pub struct Session {
    host: Arc<dyn Host>,
    notebook: String,
    /// Names us in the headers of our requests.
    id: String,
    connection: Option<Connection>,
    notes: Vec<String>,
    has_run: bool,
}

impl Session {
    pub fn new(host: Arc<dyn Host>, notebook: &str) -> Self {
        let id = uuid::Uuid::new_v4().to_string();
        Self {
            host,
            notebook: notebook.into(),
            id,
            connection: None,
            notes: Vec::new(),
            has_run: false,
        }
    }

    pub async fn serve(
        mut self,
        mut commands: mpsc::UnboundedReceiver<Command>,
        closing: CancellationToken,
    ) {
        let serving = async {
            while let Some(command) = self.next(&mut commands).await {
                match command {
                    Command::Warm { kernel, started } => {
                        let _ = self.attach(Some(&kernel)).await;
                        drop(started);
                    }
                    // A caller that has given up has been told that nothing was done.
                    Command::Control { done, .. } if done.is_closed() => {}
                    Command::Control { control, done } => {
                        drop(done.send(self.control(control).await))
                    }
                    Command::Rename(to) => {
                        self.host.rename(&self.notebook, &to).await;
                        self.notebook = to;
                    }
                    Command::Run { run, begun, done } => {
                        drop(begun);
                        let _ = done.send(self.run(run).await);
                    }
                }
            }
        };
        closing.run_until_cancelled(serving).await;
        self.detach().await;
    }

    /// Waits for a command, and meanwhile keeps up with what the kernel does for others.
    async fn next(&mut self, commands: &mut mpsc::UnboundedReceiver<Command>) -> Option<Command> {
        let release = self.host.linger().map(|linger| Instant::now() + linger);
        while let Some(connection) = &mut self.connection {
            let release = release.filter(|_| !connection.is_stuck());
            let message = tokio::select! {
                command = commands.recv() => return command,
                message = connection.link.receive() => message,
                Some(()) = async { sleep_until(release?).await; Some(()) } => Err("unused".into()),
            };
            let is_open = match message {
                Ok(message) => connection.observe(&message, None).await.is_ok(),
                Err(_) => false,
            };
            if !is_open {
                self.detach().await;
            }
        }
        commands.recv().await
    }

    async fn detach(&mut self) {
        if let Some(connection) = self.connection.take() {
            connection.link.close().await;
        }
    }

    /// Connects to the kernel that the notebook has now, which the user may have changed. If it
    /// has none, starts `kernel`.
    async fn attach(
        &mut self,
        kernel: Option<&KernelChoice>,
    ) -> Result<&mut Connection, KernelError> {
        let ours = self.connection.as_ref().map(|connection| connection.link.id().to_owned());
        let connection = match self.host.attach(&self.notebook, ours.as_deref(), &self.id).await? {
            Found::Ours => return Ok(self.connection.as_mut().expect("the host found our link")),
            Found::Another { link, is_starting } => Connection::new(link, is_starting),
            Found::Nothing => {
                let kernel = kernel.ok_or(KernelError::NotRunning)?;
                let (spec, note) = specs::choose(&self.host.specs().await?, kernel)?;
                self.notes.extend(note);
                Connection::new(self.host.start(&self.notebook, &spec.name, &self.id).await?, true)
            }
        };
        self.detach().await;
        Ok(self.connection.insert(connection))
    }

    /// A request cannot be taken back from the kernel's queue, so none is sent until it is empty.
    async fn wait_for_idle(&mut self, run: &Run) -> Result<(), KernelError> {
        if run.purpose == Purpose::Batch && self.has_run {
            let lost = || KernelError::Lost("the kernel died between two cells".into());
            return self.connection.as_ref().map(drop).ok_or_else(lost);
        }
        // A restart is announced twice: by the server, and then by the new kernel.
        let mut retries = 0..3;
        let gauge = run.gauge.as_deref();
        loop {
            // The kernel answers while we ask whether it is still the notebook's.
            let mut sent = None;
            if let Some(ours) = self.connection.as_mut().filter(|ours| !ours.is_starting) {
                sent = ours.probe(gauge).await.ok().map(|id| (ours.link.id().to_owned(), id));
            }
            let connection = self
                .attach(Some(&run.kernel).filter(|_| run.purpose != Purpose::Inspection))
                .await?;
            let (limit, late) = if connection.is_starting {
                (
                    START_LIMIT,
                    KernelError::Start {
                        cause: format!("it was silent for {} s", START_LIMIT.as_secs()),
                    },
                )
            } else if connection.is_stuck() {
                (STUCK_LIMIT, KernelError::Stuck)
            } else {
                (run.timeout, KernelError::Busy { seconds: run.timeout.as_secs_f64() })
            };
            let was_starting = connection.is_starting;
            let sent = sent.filter(|(kernel, _)| kernel == connection.link.id()).map(|(_, id)| id);
            let Err(cause) =
                timeout(limit, connection.wait_for_idle(gauge, sent)).await.map_err(|_| late)?
            else {
                return Ok(());
            };
            self.detach().await;
            if cause == GATEWAY_LOST {
                return Err(ServerError::GatewayDown.into());
            } else if (was_starting && cause != SHUT_DOWN) || retries.next().is_none() {
                return Err(KernelError::Start { cause });
            }
        }
    }

    async fn control(&mut self, control: Control) -> Result<(), KernelError> {
        let link = &mut self.attach(None).await?.link;
        if control == Control::Interrupt {
            return link.interrupt().await.map_err(KernelError::Lost);
        }
        let kernel = link.id().to_owned();
        self.detach().await;
        self.host.restart(&kernel).await
    }

    async fn run(&mut self, run: Run) -> Result<Finished, KernelError> {
        let ready = run.stop.run_until_cancelled(self.wait_for_idle(&run)).await;
        ready.filter(|_| !run.stop.is_cancelled()).ok_or(KernelError::Stopped)??;
        let connection = self.connection.as_mut().expect("an idle kernel is attached");
        if run.purpose == Purpose::Inspection && !connection.is_ipython {
            return Err(KernelError::NotPython);
        }
        let ending = connection.execute(&run).await.unwrap_or_else(Ending::Lost);
        self.notes.extend(connection.gap.take().map(str::to_owned));

        let kernel = format!("{} {}", connection.link.id(), connection.kernel_session);
        let readings = std::mem::take(&mut connection.readings);
        self.has_run = true;
        if matches!(ending, Ending::Lost(_)) {
            self.detach().await;
        }
        Ok(Finished { ending, notes: std::mem::take(&mut self.notes), kernel, readings })
    }
}
