//! Kernels that we start and own, for work without a server.

use std::io::{self, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::FutureExt;
use serde_json::json;
use tempfile::NamedTempFile;
use tokio::process::Command;
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use super::sockets::{Ports, Sockets};
use super::specs::{self, Installed};
use super::{Host, KernelError, Link, memory};
use crate::ipynb::KernelName;
use crate::jupyter::KernelSpecs;
use crate::process::{self, Child, Signal};
use crate::wire::{Channel, Message, Request};
use crate::workspace::Workspace;

/// How long a kernel has to flush the files that its code left open.
const SHUTDOWN_LIMIT: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct LocalHost {
    pub workspace: Workspace,
    /// In bytes.
    pub memory_limit: Option<u64>,
}

struct LocalKernel {
    id: String,
    child: Child,
    sockets: Sockets,
    interrupts_by_signal: bool,
    /// ipykernel 7 can deadlock as it exits if it is asked to on its control channel.
    shuts_down_on: Channel,
    /// One that has not has nothing to flush, and may still be starting.
    has_run_code: bool,
    stderr_tail: Option<AbortOnDropHandle<String>>,
    /// Ends with the limit, if the kernel has passed it.
    memory_guard: Option<AbortOnDropHandle<u64>>,
    _connection_file: NamedTempFile,
}

#[async_trait]
impl Host for LocalHost {
    async fn specs(&self) -> Result<KernelSpecs, KernelError> {
        let all = specs::installed().into_iter().map(|(name, spec)| KernelName {
            name,
            display_name: spec.display_name,
            language: spec.language,
        });
        Ok(KernelSpecs { default: "python3".into(), all: all.collect() })
    }

    async fn start(
        &self,
        notebook: &str,
        name: &str,
        session: &str,
    ) -> Result<Box<dyn Link>, KernelError> {
        let spec = specs::installed().remove(name).unwrap_or_default();
        let mut kernel = LocalKernel::start(&spec, &self.workspace.root().join(notebook), session)
            .map_err(|error| {
                let (program, file) =
                    (spec.argv.first().map_or("", String::as_str), spec.folder.join("kernel.json"));
                KernelError::Start {
                    cause: format!("{program}: {error}. Check {}", file.display()),
                }
            })?;
        let id = kernel.child.id();
        kernel.memory_guard = self.memory_limit.map(|limit| {
            AbortOnDropHandle::new(tokio::spawn(memory::enforce(id, limit).map(move |()| limit)))
        });
        Ok(Box::new(kernel))
    }

    fn apart(&self) -> Arc<dyn Host> {
        Arc::new(self.clone())
    }
}

impl LocalKernel {
    fn start(spec: &Installed, notebook: &Path, session: &str) -> io::Result<Self> {
        // Another program could take one of these ports before the kernel binds it, as with Jupyter.
        let listeners = (0..5)
            .map(|_| TcpListener::bind((Ipv4Addr::LOCALHOST, 0)))
            .collect::<io::Result<Vec<_>>>()?;
        let port = |index: usize| listeners[index].local_addr().map(|address| address.port());
        let ports = Ports { shell: port(0)?, control: port(1)?, iopub: port(2)? };
        let key = uuid::Uuid::new_v4().to_string();
        let connection = json!({
            "transport": "tcp", "ip": "127.0.0.1", "key": key, "signature_scheme": "hmac-sha256",
            "shell_port": ports.shell, "control_port": ports.control, "iopub_port": ports.iopub,
            "stdin_port": port(3)?, "hb_port": port(4)?,
        });
        drop(listeners);
        let mut file = tempfile::Builder::new().prefix("kernel-").suffix(".json").tempfile()?;
        write!(file, "{connection}")?;

        let mut child = Child::spawn_kernel(&mut command(spec, file.path(), notebook)?)?;
        Ok(Self {
            id: uuid::Uuid::new_v4().to_string(),
            sockets: Sockets::connect(ports, key, session)?,
            interrupts_by_signal: spec.interrupt_mode.as_deref() != Some("message"),
            stderr_tail: child
                .stderr
                .take()
                .map(|stderr| AbortOnDropHandle::new(tokio::spawn(process::tail(stderr)))),
            shuts_down_on: if spec.is_ipykernel() { Channel::Shell } else { Channel::Control },
            has_run_code: false,
            memory_guard: None,
            child,
            _connection_file: file,
        })
    }

    async fn obituary(&mut self, status: String) -> String {
        self.child.signal(Signal::Kill);
        if let Some(guard) = self.memory_guard.take()
            && let Ok(Ok(limit)) = timeout(Duration::from_millis(20), guard).await
        {
            return format!(
                "the kernel was ended for using over {} MB of memory (LANGSTAGE_CELL_MEMORY_LIMIT_MB)",
                limit >> 20
            );
        }
        let tail = match self.stderr_tail.take() {
            Some(tail) => timeout(Duration::from_millis(200), tail).await.ok().and_then(Result::ok),
            None => None,
        };
        // ipykernel opens with this warning, which has nothing to do with its end.
        let telling = tail
            .iter()
            .flat_map(|tail| tail.lines())
            .filter(|line| !line.contains("over TCP without"));
        match Vec::from_iter(telling).join("\n").trim() {
            "" => format!("the kernel died ({status})"),
            tail => format!("the kernel died ({status}), with these last words:\n{tail}\n"),
        }
    }
}

fn command(spec: &Installed, connection_file: &Path, notebook: &Path) -> io::Result<Command> {
    let mut argv = spec.argv.iter().map(|argument| {
        argument
            .replace("{connection_file}", &connection_file.to_string_lossy())
            .replace("{resource_dir}", &spec.folder.to_string_lossy())
    });
    let program = argv.next().ok_or_else(|| io::Error::other("the kernelspec has no argv"))?;
    let is_bare_python =
        program.strip_prefix("python").is_some_and(|version| version.is_empty() || version == "3");
    let mut command = Command::new(if is_bare_python { process::python() } else { program.into() });
    for (name, value) in &spec.env {
        command.env(
            name,
            &*shellexpand::env_with_context_no_errors(value, |name| std::env::var(name).ok()),
        );
    }
    command.args(argv).current_dir(notebook.parent().unwrap_or(notebook));
    if spec.is_ipykernel() {
        // As with nbclient, work with no screen stays out of the user's IPython history.
        command.arg("--HistoryManager.hist_file=:memory:");
        // It pauses before each reply for clients that, unlike us, do not wait for idle.
        command.arg("--IPythonKernel._execute_sleep=0");
    }
    command.env("JPY_SESSION_NAME", notebook);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    Ok(command)
}

#[async_trait]
impl Link for LocalKernel {
    fn id(&self) -> &str {
        &self.id
    }

    async fn send(&mut self, request: &Request) -> Result<(), String> {
        self.has_run_code |= request.runs_code();
        self.sockets.send(request).map_err(|error| format!("the kernel's socket failed ({error})"))
    }

    async fn receive(&mut self) -> Result<Message, String> {
        let status = tokio::select! {
            biased;
            Some(message) = self.sockets.incoming.recv() => return Ok(message),
            status = self.child.wait() => status.map_or_else(|error| error.to_string(), |status| status.to_string()),
        };
        // Its last output may still be on the way.
        match timeout(Duration::from_millis(50), self.sockets.incoming.recv()).await {
            Ok(Some(message)) => Ok(message),
            _ => Err(self.obituary(status).await),
        }
    }

    async fn interrupt(&mut self) -> Result<(), String> {
        if !self.interrupts_by_signal {
            return self.send(&Request::interrupt()).await;
        }
        self.child.signal(Signal::Interrupt);
        Ok(())
    }

    /// `receive` watches the process.
    async fn check(&mut self) -> Result<(), String> {
        Ok(())
    }

    async fn close(mut self: Box<Self>) {
        if self.has_run_code && self.send(&Request::shutdown(self.shuts_down_on)).await.is_ok() {
            let _ = timeout(SHUTDOWN_LIMIT, self.child.wait()).await;
        }
        self.child.signal(Signal::Kill);
        let _ = self.child.wait().await;
    }
}
