//! Starts JupyterLab on a free port with a token, and stops it when we are stopped.

mod arguments;
mod port;
mod serve_check;

use std::io;
use std::path::PathBuf;
use std::process::Stdio;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use tokio::process::Command;

pub use arguments::{JupyterArguments, split};
pub use serve_check::{PROBE, PROBE_LIMIT, serve_check};

use crate::config::{self, Settings, Source};
use crate::process::{self, Child, Signal};
use port::Port;

const PLACEHOLDER_TOKENS: [&str; 4] =
    ["change-me", "changeme", "your-token-here", "your-jupyter-token"];

#[derive(Debug, thiserror::Error)]
pub enum LaunchError {
    #[error("{0}")]
    Usage(String),
    #[error(
        "port {0} is in use. Stop what is using it, choose another with --port, or leave --port out to take a free one."
    )]
    PortBusy(u16),
    #[error(
        "no port from {first} to {last} is free. Name one with --port, or raise LANGSTAGE_JUPYTER_PORT_ATTEMPTS."
    )]
    NoFreePort { first: u16, last: u16 },
    #[error("the workspace {} cannot be created: {source}. Check LANGSTAGE_WORKSPACE_ROOT.", path.display())]
    Workspace { path: PathBuf, source: io::Error },
    #[error("JupyterLab cannot be run with {}: {source}. Install langstage-jupyter into a Python environment.", process::python().display())]
    Spawn { source: io::Error },
}

/// A JupyterLab that is ready to start.
pub struct Launch {
    _port: Port,
    pub url: String,
    /// Empty if authentication is off.
    pub token: String,
    pub is_token_generated: bool,
    pub root: PathBuf,
    /// For `python`. They never hold the token, as any user of the machine can read them.
    pub arguments: Vec<String>,
    pub notes: Vec<String>,
    /// An agent given by flag, which must outrank the engine's other settings.
    agent_spec: Option<String>,
}

impl Launch {
    pub fn plan(given: JupyterArguments, settings: &Settings) -> Result<Self, LaunchError> {
        let cwd = &settings.cwd;
        let chosen = given.token.clone().or_else(|| settings.token());
        if chosen
            .as_ref()
            .is_some_and(|token| PLACEHOLDER_TOKENS.contains(&token.trim().to_lowercase().as_str()))
        {
            return Err(LaunchError::Usage("the Jupyter token is a placeholder that anyone can guess. Remove it to get a random one, or set your own.".into()));
        }
        let is_token_generated = chosen.is_none();
        let token = chosen.unwrap_or_else(random_token);
        let port = match given.port {
            Some(pinned) => Port::pinned(pinned)?,
            None => Port::scan(
                settings
                    .layers
                    .var("LANGSTAGE_JUPYTER_PORT_ATTEMPTS")
                    .and_then(|count| count.value.trim().parse().ok()),
            )?,
        };

        let mut notes = Vec::new();
        let mut arguments = vec![
            "-m".into(),
            "langstage_jupyter.lab".into(),
            format!("--ServerApp.port={}", port.number),
        ];
        if given.value(&["--port-retries", "--ServerApp.port_retries"]).is_none() {
            arguments.push("--ServerApp.port_retries=0".into());
        }
        if token.is_empty() {
            arguments.push("--IdentityProvider.token=".into());
        }
        if process::is_root() && !given.has(&["--allow-root", "--ServerApp.allow_root"]) {
            arguments.push("--allow-root".into());
            notes.push("running as root, so --allow-root was added.".into());
        }
        let served = given
            .value(&["--notebook-dir", "--ServerApp.root_dir", "--ServerApp.notebook_dir"])
            .map(|folder| config::path(folder, cwd));
        if let Some(pinned) = &settings.workspace_root {
            std::fs::create_dir_all(pinned)
                .map_err(|source| LaunchError::Workspace { path: pinned.clone(), source })?;
            if served.is_none() {
                arguments.push(format!("--ServerApp.root_dir={}", pinned.display()));
            }
        }
        let scheme =
            if given.has(&["--certfile", "--ServerApp.certfile"]) { "https" } else { "http" };
        let base = given.value(&["--ServerApp.base_url"]).unwrap_or_default().trim_matches('/');
        let url =
            format!("{scheme}://localhost:{}/{base}", port.number).trim_end_matches('/').to_owned();
        let root = served.or(settings.workspace_root.clone()).unwrap_or_else(|| cwd.into());
        arguments.extend(given.others);
        let flagged =
            settings.agent_spec.as_ref().filter(|spec| matches!(spec.source, Source::Flag(_)));
        let agent_spec = flagged.map(|spec| spec.value.clone());
        Ok(Self { _port: port, url, token, is_token_generated, root, arguments, notes, agent_spec })
    }

    fn command(&self) -> Command {
        let mut command = Command::new(process::python());
        // The extension stops the server when this pipe closes, which covers our being killed.
        command.args(&self.arguments).stdin(Stdio::piped()).env("LANGSTAGE_LAUNCHED", "1");
        match self.token.as_str() {
            "" => command.env_remove("JUPYTER_TOKEN"),
            token => command.env("LANGSTAGE_LAUNCH_TOKEN", token),
        };
        command.envs(self.agent_spec.as_ref().map(|spec| (config::AGENT_SPEC.env, spec)));
        command
    }

    /// Runs JupyterLab until it ends. Returns its exit code, or 0 if we stopped it.
    pub async fn run(self) -> Result<i32, LaunchError> {
        let spawn_failed = |source| LaunchError::Spawn { source };
        let stop = process::stop_requested().map_err(spawn_failed)?;
        let mut jupyter = Child::spawn(&mut self.command()).map_err(spawn_failed)?;
        tokio::select! {
            status = jupyter.wait() => return Ok(status.map_err(spawn_failed)?.code().unwrap_or(1)),
            () = stop => {}
        }
        // Jupyter never ends if it fails to shut a kernel down, as on a gateway that is gone.
        const EXIT_LIMIT: std::time::Duration = std::time::Duration::from_secs(20);
        let insisted = process::stop_requested().map_err(spawn_failed)?;
        jupyter.stop();
        tokio::select! {
            _ = jupyter.wait() => {}
            () = insisted => jupyter.signal(Signal::Kill),
            () = tokio::time::sleep(EXIT_LIMIT) => jupyter.signal(Signal::Kill),
        }
        Ok(0)
    }
}

pub fn random_token() -> String {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    BASE64_URL_SAFE_NO_PAD.encode(bytes)
}
