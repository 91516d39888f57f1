//! The engine's HTTP interface: for JupyterLab's sidebar and clients, and for the web stage's page.

mod board;
mod error;
mod extension;
mod frames;
mod routes;
mod setup;
mod socket;

use std::sync::Arc;

pub use error::{ApiError, parse_body, read_body};
pub use extension::{Extension, Handshake};
pub use routes::for_pages;

use parking_lot::Mutex;

use crate::config::{Choices, Invocation, Settings};
use crate::protocol::{Failure, Health, HealthStatus};
use crate::runtime::Runtime;

/// A message with the largest image fits.
pub const BODY_BYTES: usize = 48 << 20;

type Opened = Result<Arc<Runtime>, Failure>;

/// A runtime whose settings can be read again.
pub struct Engine {
    invocation: Invocation,
    open: Box<dyn Fn(&Settings) -> Opened + Send + Sync>,
    /// What a page has been told since we started.
    chosen: Mutex<Choices>,
    /// An error if the settings or the state folder are at fault. `reload` then tries again.
    runtime: Mutex<Opened>,
}

impl Engine {
    pub fn new(
        invocation: Invocation,
        open: impl Fn(&Settings) -> Opened + Send + Sync + 'static,
    ) -> Arc<Self> {
        let runtime = Mutex::new(Err(Failure::new("Starting", "The agent is starting.")));
        let engine = Self { invocation, open: Box::new(open), chosen: Mutex::default(), runtime };
        engine.reload();
        Arc::new(engine)
    }

    pub async fn health(&self) -> Health {
        match self.runtime().and_then(|runtime| runtime.agent()) {
            Ok(agent) => agent.health().await,
            Err(failure) => Health::unready(HealthStatus::AgentNotLoaded, None, &failure),
        }
    }

    fn runtime(&self) -> Opened {
        self.runtime.lock().clone()
    }

    /// The settings as they would be with `more` chosen.
    fn settings(&self, more: &Choices) -> Result<Settings, Failure> {
        let mut chosen = self.chosen.lock().clone();
        chosen.extend(more.clone());
        Settings::load_with(&self.invocation, &chosen)
    }

    /// Reads the settings again and loads their agent.
    fn reload(&self) {
        let settings = self.settings(&Choices::new());
        let mut runtime = self.runtime.lock();
        if runtime.is_err() {
            *runtime = settings.as_ref().map_err(Failure::clone).and_then(&self.open);
        }
        match (&*runtime, settings) {
            (Ok(runtime), Ok(settings)) => runtime.load_agent(&settings),
            (Ok(runtime), Err(failure)) => runtime.set_agent(Err(failure)),
            (Err(_), _) => {}
        }
    }
}
