//! The user's MCP servers. They connect in the background, so that none holds up a turn.

mod connection;

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use rmcp::model::Tool;
use tokio::sync::watch;
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::task::AbortOnDropHandle;

pub use connection::Connection;

use crate::config::{ToolServer, ToolServers};

/// A turn waits for a server until this long after it was started.
const PATIENCE: Duration = Duration::from_secs(3);
const START_LIMIT: Duration = Duration::from_secs(120);
/// Providers refuse a longer name of a tool.
const NAME_BYTES: usize = 64;

#[derive(Default)]
pub struct Servers(Mutex<Vec<Server>>);

struct Server {
    name: String,
    listing: Result<ToolServer, String>,
    /// `None` while it connects.
    state: watch::Receiver<Option<Result<Arc<Connection>, String>>>,
    waited_for_until: Instant,
    _connecting: AbortOnDropHandle<()>,
}

#[derive(Clone)]
pub struct Offered {
    /// As the model calls it.
    pub name: String,
    pub server: String,
    pub tool: Tool,
    pub connection: Arc<Connection>,
}

impl Server {
    fn start(name: String, listing: Result<ToolServer, String>) -> Self {
        let ((sender, state), server) = (watch::channel(None), listing.clone());
        let connecting = tokio::spawn(async move {
            let opening = timeout(START_LIMIT, async { Connection::open(&server?).await });
            let silent = || Err(format!("it gave no answer in {} s", START_LIMIT.as_secs()));
            sender.send_replace(Some(opening.await.unwrap_or_else(|_| silent()).map(Arc::new)));
        });
        let _connecting = AbortOnDropHandle::new(connecting);
        Self { name, listing, state, waited_for_until: Instant::now() + PATIENCE, _connecting }
    }

    fn has_failed(&self) -> bool {
        let state = self.state.borrow();
        state.as_ref().is_some_and(|opened| opened.as_ref().map_or(true, |open| open.is_closed()))
    }
}

impl Servers {
    /// Ends those that it had, and starts these.
    pub fn replace(&self, listed: &ToolServers) {
        let servers =
            listed.iter().map(|(name, listing)| Server::start(name.clone(), listing.clone()));
        *self.lock() = servers.collect();
    }

    /// Starts again those that have failed. Returns what the user should know of those not ready.
    pub async fn prepare(&self) -> Vec<String> {
        let mut waits = Vec::new();
        for server in self.lock().iter_mut() {
            if server.has_failed() {
                *server = Server::start(server.name.clone(), server.listing.clone());
            }
            waits.push((server.name.clone(), server.state.clone(), server.waited_for_until));
        }
        let mut notices = Vec::new();
        for (name, mut state, deadline) in waits {
            let _ = timeout_at(deadline, state.wait_for(Option::is_some)).await;
            notices.extend(match &*state.borrow() {
                Some(Ok(_)) => None,
                Some(Err(cause)) => {
                    Some(format!("The MCP server {name} is not available: {cause}."))
                }
                None => Some(format!(
                    "The MCP server {name} is slow to start. Its tools join when it is ready."
                )),
            });
        }
        notices
    }

    pub fn tools(&self) -> Vec<Offered> {
        let mut offered = Vec::<Offered>::new();
        for server in self.lock().iter() {
            let Some(Ok(connection)) = server.state.borrow().clone() else { continue };
            for tool in &connection.tools {
                let plain =
                    |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
                let whole = format!("mcp_{}_{}", server.name, tool.name);
                let mut name = String::from_iter(whole.chars().map(plain).take(NAME_BYTES));
                if offered.iter().any(|other| other.name == name) {
                    name = format!("{name:.58}_{}", offered.len());
                }
                let (server, tool) = (server.name.clone(), tool.clone());
                offered.push(Offered { name, server, tool, connection: connection.clone() });
            }
        }
        offered
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Server>> {
        self.0.lock()
    }
}
