//! Puts a runtime together from the settings.

use std::path::Path;
use std::sync::{Arc, RwLock};

use super::Runtime;
use crate::agent::Agent;
use crate::config::Settings;
use crate::document::Documents;
use crate::jupyter::Server;
use crate::kernel::{Kernels, LocalHost, ServerHost};
use crate::protocol::Failure;
use crate::store::Store;
use crate::tools::{Services, Tools};
use crate::workspace::Workspace;

/// How notebooks and kernels are reached. It is chosen at start and never mixed.
pub enum Route<'a> {
    /// Files, and kernels that we start.
    Local,
    /// A server's Contents API and kernels. Its root is known if it is our parent.
    Server { server: Server, root: Option<&'a Path> },
}

impl Runtime {
    /// `folder` is the workspace unless the settings pin one.
    pub fn open(
        settings: &Settings,
        folder: &Path,
        route: Route,
        agent: Result<Arc<dyn Agent>, Failure>,
    ) -> Result<Arc<Self>, Failure> {
        let open = |root: &Path| {
            Workspace::open(root).map_err(|error| {
                let message = format!(
                    "The workspace {} cannot be opened: {error}. Check LANGSTAGE_WORKSPACE_ROOT.",
                    root.display()
                );
                Failure::new("BadWorkspace", message)
            })
        };
        let files = open(settings.workspace_root.as_deref().unwrap_or(folder))?;
        let store = Store::open(
            &settings.state_dir.clone().unwrap_or_else(|| files.root().join(".langstage")),
        )?;
        let mut secrets = settings.secrets();
        let (documents, kernels, notebooks) = match route {
            Route::Local => (
                Documents::new(files.clone()),
                Kernels::new(LocalHost(files.clone())),
                files.clone(),
            ),
            Route::Server { server, root } => {
                secrets.extend(server.token.clone());
                (
                    Documents::new(server.clone()),
                    Kernels::new(ServerHost(server)),
                    open(root.unwrap_or(files.root()))?,
                )
            }
        };
        let services = Services {
            documents,
            kernels,
            store,
            files,
            notebooks,
            execute_timeout: settings.execute_timeout,
            secrets,
        };
        Ok(Arc::new(Self {
            tools: Tools::new(services),
            agent: RwLock::new(agent),
            threads: Default::default(),
            turns: Default::default(),
            closing: Default::default(),
        }))
    }
}
