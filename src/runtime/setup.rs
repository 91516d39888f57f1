//! Puts a runtime together from the settings.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use parking_lot::RwLock;

use super::Runtime;
use crate::agent::spec::Spec;
use crate::agent::{self, Agent, Host, LangGraph, Surroundings};
use crate::board::{Board, Runner};
use crate::config::{self, Secrets, Settings};
use crate::document::Documents;
use crate::jupyter::Server;
use crate::kernel::{Kernels, LocalHost, ServerHost, default_memory_limit};
use crate::protocol::{Failure, Mode};
use crate::store::Store;
use crate::tools::{Lineage, Services, Tools};
use crate::workspace::Workspace;

/// How notebooks and kernels are reached. It is chosen at start and never mixed.
pub enum Route<'a> {
    /// Files, and kernels that we start.
    Local,
    /// A server's Contents API and kernels. Its root is known if it is our parent.
    Server { server: Server, root: Option<&'a Path> },
}

impl Route<'_> {
    /// The configured server, which must answer, or else local mode.
    pub async fn configured(settings: &Settings) -> Result<Self, Failure> {
        let Some(url) = &settings.server_url else { return Ok(Self::Local) };
        let server = Server::new(url.clone(), settings.token())?;
        server.check_status().await?;
        Ok(Self::Server { server, root: None })
    }
}

impl Runtime {
    /// The workspace is the pinned one, or else the parent's root, or else the working directory.
    /// It has no agent until it is given one.
    pub fn open(settings: &Settings, route: Route) -> Result<Arc<Self>, Failure> {
        let open = |root: &Path| {
            Workspace::open(root).map_err(|error| {
                let message = format!(
                    "The workspace {} cannot be opened: {error}. Check LANGSTAGE_WORKSPACE_ROOT.",
                    root.display()
                );
                Failure::new("BadWorkspace", message)
            })
        };
        let (server, served) = match route {
            Route::Local => (None, None),
            Route::Server { server, root } => (Some(server), root),
        };
        let files = open(settings.workspace_root.as_deref().or(served).unwrap_or(&settings.cwd))?;
        let notebooks = open(served.unwrap_or(files.root()))?;
        if notebooks.root() != files.root() {
            tracing::warn!(
                "JupyterLab serves {}, but the workspace is {}. Notebooks are in the first, and the agent's other files in the second.",
                notebooks.root().display(),
                files.root().display()
            );
        }
        let state_dir = settings.state_dir_of(files.root());
        let memory_limit = settings.stage.as_ref().and_then(|stage| {
            let given = stage.cell_memory_limit_mb.map(|mb| (mb as u64).saturating_mul(1 << 20));
            given.or_else(default_memory_limit)
        });
        let (documents, kernels) = match server.clone() {
            None => (
                Documents::new(files.clone()),
                Kernels::new(LocalHost { workspace: files.clone(), memory_limit }),
            ),
            Some(server) => (Documents::new(server.clone()), Kernels::new(ServerHost(server))),
        };
        let secrets = Secrets::default();
        settings.add_secrets_to(&secrets);
        if let Some(token) = server.as_ref().and_then(|server| server.token.as_ref()) {
            secrets.add(config::JUPYTER_TOKEN.env, token);
        }
        let (store, execute_timeout) =
            (Store::open(&state_dir, secrets.clone())?, settings.execute_timeout);
        Ok(Arc::new(Self {
            surroundings: Surroundings { workspace: files.root().into(), state_dir, server },
            tools: Tools::new(Services {
                documents,
                kernels,
                board: Board::new(store.clone()),
                lineage: Lineage::new(store.clone()),
                servers: Default::default(),
                store,
                files,
                notebooks,
                execute_timeout,
                secrets,
                is_stage: settings.stage.is_some(),
            }),
            agent: RwLock::new(Err(Failure::new("AgentNotLoaded", "The agent is starting."))),
            is_agent_fixed: false.into(),
            has_worker: false.into(),
            mode: settings.mode.into(),
            threads: Default::default(),
            turns: Default::default(),
            closing: Default::default(),
        }))
    }

    pub fn load_agent(&self, settings: &Settings) {
        settings.add_secrets_to(&self.tools.services.secrets);
        *self.mode.write() = settings.mode;
        if self.is_agent_fixed.load(Ordering::Relaxed) {
            return;
        }
        let is_built_in = matches!(Spec::of(settings), Ok(Spec::BuiltIn));
        self.tools.services.servers.replace(&if is_built_in {
            settings.tool_servers.clone()
        } else {
            Default::default()
        });
        self.set_agent(agent::load(settings, &self.surroundings));
        if let Ok(spec) = Spec::of(settings) {
            self.take_tasks_as(
                spec.identity(&settings.cwd, &self.surroundings.workspace),
                spec.is_demo(),
            );
        }
    }

    fn take_tasks_as(&self, agent: String, is_demo: bool) {
        let agent = match self.mode() {
            Mode::Auto => agent,
            Mode::Ask => format!("{agent}, set to ask first"),
            Mode::ReadOnly => format!("{agent}, set to read-only"),
        };
        let runner = Runner {
            agent,
            is_demo,
            is_local: self.surroundings.server.is_none(),
            mode: self.mode(),
        };
        self.board().set_runner(self.has_worker.load(Ordering::Relaxed).then_some(runner));
    }

    /// Takes the graph that our parent holds, which no setting can replace.
    pub fn adopt_agent(&self, parent: Arc<Host>, identity: String, settings: &Settings) {
        self.is_agent_fixed.store(true, Ordering::Relaxed);
        self.set_agent(Ok(Arc::new(LangGraph::in_parent(parent, settings, &self.surroundings))));
        self.take_tasks_as(identity, false);
    }

    /// Running turns finish on the agent that they began with.
    pub fn set_agent(&self, agent: Result<Arc<dyn Agent>, Failure>) {
        self.board().set_runner(None);
        *self.agent.write() = agent;
    }
}
