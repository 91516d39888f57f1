//! The Python process that holds a user's graph, and the JSON lines that we exchange with it.

use std::collections::HashMap;
use std::process::Stdio;
use std::sync::Arc;

use std::time::Duration;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::process::Command;
use tokio::sync::{mpsc, watch};

use crate::agent::stubs::{StubCall, answer};
use crate::agent::{Memory, new_message_id};
use crate::process::{self, Child, Signal};
use crate::protocol::{Delta, Failure, Interrupt, ToolCall, Usage, decode};

/// How long a host has to flush its traces and files once its stdin has closed.
const EXIT_LIMIT: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub enum State {
    Loading,
    /// The import is taking long, at the place that this names.
    Slow(Failure),
    Ready {
        name: String,
        memory: Memory,
        tools: Vec<String>,
    },
    /// The spec names something other than a compiled graph.
    NotRunnable(Failure),
    Failed(Failure),
}

/// What the host says of one run.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum RunEvent {
    Text(Delta),
    Reasoning(Delta),
    Replied { message_id: String, usage: Usage },
    Calls { message_id: String, calls: Vec<ToolCall>, node: Option<String> },
    Result { id: String, ok: bool, text: String, artifact: Option<Value> },
    Call(StubCall),
    Notice { text: String },
    Done { interrupts: Vec<Interrupt> },
    Failed(Failure),
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Line {
    Event {
        run: String,
        event: RunEvent,
    },
    #[serde(untagged)]
    Status(Status),
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Status {
    Slow {
        place: String,
    },
    Ready {
        name: String,
        is_durable: bool,
        /// Set if a LangGraph Server keeps its threads.
        server: Option<String>,
        tools: Vec<String>,
    },
    NotRunnable(Failure),
    /// It could not load, or is about to exit.
    Fatal(Failure),
}

type Runs = Mutex<HashMap<String, mpsc::UnboundedSender<RunEvent>>>;

/// Dropping it closes the host's stdin, which ends it.
pub struct Host {
    pub state: watch::Receiver<State>,
    outbox: mpsc::UnboundedSender<Value>,
    runs: Arc<Runs>,
}

impl Host {
    fn new() -> (Self, Supervisor) {
        let ((outbox, inbox), (status, state)) =
            (mpsc::unbounded_channel(), watch::channel(State::Loading));
        let host = Self { state, outbox, runs: Arc::default() };
        let (runs, outbox) = (host.runs.clone(), host.outbox.downgrade());
        (host, Supervisor { inbox, state: status, runs, outbox })
    }

    /// `setup` is the first line that the host reads.
    pub fn start(setup: &Value, environment: &[(String, String)]) -> Self {
        let (host, supervisor) = Self::new();
        host.send(setup.clone());
        let mut command = Command::new(process::python());
        // -P keeps the user's files from standing in for LangGraph's own imports.
        command.args(["-P", "-m", "langstage_jupyter.host"]).envs(environment.iter().cloned());
        match Child::spawn_tethered(command.stdin(Stdio::piped()).stdout(Stdio::piped())) {
            Ok(child) => drop(tokio::spawn(supervisor.supervise(child))),
            Err(error) => {
                let message = format!(
                    "{} cannot be run: {error}. Install langstage-jupyter into a Python environment.",
                    process::python().display()
                );
                supervisor
                    .state
                    .send_replace(State::Failed(Failure::new("AgentNotLoaded", message)));
            }
        }
        host
    }

    /// The Python process that has started us, which writes to `stdin` and reads our stdout.
    pub fn parent(stdin: impl AsyncBufRead + Unpin + Send + 'static) -> Self {
        let (host, mut supervisor) = Self::new();
        tokio::spawn(async move {
            supervisor
                .converse(tokio::io::stdout(), stdin, &mut String::new(), Duration::ZERO)
                .await;
            supervisor.end(Failure::cut_short());
        });
        host
    }

    /// Null closes its stdin. A host that is gone takes nothing, and its state says why.
    pub fn send(&self, line: Value) {
        let _ = self.outbox.send(line);
    }

    /// Returns when the process has gone.
    pub async fn close(&self) {
        self.send(Value::Null);
        self.gone().await;
    }

    pub async fn gone(&self) {
        let _ = self.state.clone().wait_for(|_| false).await;
    }

    /// A new run's id and its events, which end when the host does.
    pub fn open_run(&self) -> (String, mpsc::UnboundedReceiver<RunEvent>) {
        let (id, (sender, events)) = (new_message_id(), mpsc::unbounded_channel());
        let mut runs = self.runs.lock();
        runs.retain(|_, run| !run.is_closed());
        if !matches!(*self.state.borrow(), State::Failed(_)) {
            runs.insert(id.clone(), sender);
        }
        (id, events)
    }
}

struct Supervisor {
    inbox: mpsc::UnboundedReceiver<Value>,
    state: watch::Sender<State>,
    runs: Arc<Runs>,
    outbox: mpsc::WeakUnboundedSender<Value>,
}

impl Supervisor {
    async fn supervise(mut self, mut child: Child) {
        let (Some(stdin), Some(stdout)) = (child.stdin.take(), child.stdout.take()) else { return };
        // Python's fault handler writes its trace to this pipe too.
        let mut trace = String::new();
        // A process that the agent has forked can keep the pipe open after the host has gone.
        let exited = async {
            let _ = child.wait().await;
            tokio::time::sleep(Duration::from_millis(200)).await;
        };
        tokio::select! {
            false = self.converse(stdin, BufReader::new(stdout), &mut trace, EXIT_LIMIT) => child.signal(Signal::Kill),
            () = exited => {}
        }
        let status =
            child.wait().await.map_or_else(|error| error.to_string(), |status| status.to_string());
        self.end(crash(&status, &trace));
    }

    /// True if the host has closed its end, and false if it has not within `patience` of ours.
    async fn converse(
        &mut self,
        mut to: impl AsyncWrite + Unpin,
        from: impl AsyncBufRead + Unpin,
        trace: &mut String,
        patience: Duration,
    ) -> bool {
        let Self { inbox, state, runs, outbox } = self;
        let writing = async move {
            while let Some(line) = inbox.recv().await
                && !line.is_null()
                && to.write_all(format!("{line}\n").as_bytes()).await.and(to.flush().await).is_ok()
            {
            }
            drop(to);
            tokio::time::sleep(patience).await;
        };
        let reading = async {
            let mut lines = from.lines();
            while let Ok(Some(line)) = lines.next_line().await {
                match decode(&line) {
                    Some(Line::Event { run, event }) => deliver(runs, &run, event, outbox),
                    Some(Line::Status(status)) => drop(state.send_replace(status.into())),
                    None => trace.extend([line.as_str(), "\n"]),
                }
            }
        };
        tokio::select! {
            () = writing => false,
            () = reading => true,
        }
    }

    fn end(self, failure: Failure) {
        self.state.send_modify(|state| {
            if !matches!(state, State::Failed(_) | State::NotRunnable(_)) {
                *state = State::Failed(failure);
            }
        });
        self.runs.lock().clear();
    }
}

fn deliver(runs: &Runs, run: &str, event: RunEvent, outbox: &mpsc::WeakUnboundedSender<Value>) {
    let undelivered = match runs.lock().get(run) {
        Some(run) => run.send(event).err().map(|error| error.0),
        None => Some(event),
    };
    if let (Some(RunEvent::Call(stub)), Some(outbox)) = (undelivered, outbox.upgrade()) {
        let text = "Error: this call did not run, because its turn has ended.";
        let _ = outbox.send(answer(stub.ticket, text));
    }
}

impl From<Status> for State {
    fn from(status: Status) -> Self {
        match status {
            Status::Slow { place } => {
                let message = format!(
                    "{}{place}. If it is stuck there, fix that and press Reload.",
                    super::STILL_IMPORTING
                );
                Self::Slow(Failure::new("AgentNotLoaded", message))
            }
            Status::Ready { name, is_durable, server, tools } => {
                let memory = match server {
                    Some(url) => Memory::Server(url),
                    None if is_durable => Memory::Checkpoints,
                    None => Memory::Process(new_message_id()),
                };
                Self::Ready { name, memory, tools }
            }
            Status::NotRunnable(failure) => Self::NotRunnable(failure),
            Status::Fatal(failure) => Self::Failed(failure),
        }
    }
}

fn crash(status: &str, trace: &str) -> Failure {
    let frames = trace.lines().filter_map(|line| line.trim().strip_prefix("File "));
    let place =
        frames.min_by_key(|frame| frame.contains("/lib/python") || frame.contains("\\Lib\\"));
    let place = place.map(|frame| format!(" at {}", frame.replace('"', ""))).unwrap_or_default();
    Failure::new(
        "AgentCrashed",
        format!("The agent's process ended ({status}){place}. Fix that and try again."),
    )
}
