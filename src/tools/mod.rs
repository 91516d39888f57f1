//! The one registry of tools, for every kind of agent.

mod displays;
mod edit;
mod execute;
mod files;
mod ledger;
mod preview;
mod read;
mod registry;
mod render;
mod search;
mod undo;

use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use crate::document::{DocumentError, Documents, Edited};
use crate::kernel::{KernelError, Kernels};
use crate::protocol::{Event, Saved, Step, ToolCall};
use crate::store::{Store, StoreError};
use crate::workspace::{PathError, Workspace};
use undo::Change;

pub use registry::specs;
pub use render::{RESULT_BYTES, clip};

/// Shorter values, such as `x` for a local server's key, would mask ordinary text.
const SHORTEST_SECRET: usize = 12;

/// What the tools work on.
pub struct Services {
    pub documents: Documents,
    pub kernels: Kernels,
    pub store: Store,
    /// The root of file paths.
    pub files: Workspace,
    /// The root of notebook paths, which under a server is the server's.
    pub notebooks: Workspace,
    pub execute_timeout: Duration,
    /// Values that no result may show, even if a cell prints its environment.
    pub secrets: Vec<String>,
}

pub struct Tools {
    pub services: Services,
    displays: displays::Displays,
}

/// On whose behalf a tool runs.
pub struct Caller<'a> {
    pub thread: &'a str,
    /// The `seq` that started the turn.
    pub turn: i64,
    /// The model reply that made the call. Its calls were all written before any result was seen.
    pub reply: &'a str,
    pub stop: &'a CancellationToken,
}

/// One running call.
struct Call<'a> {
    services: &'a Services,
    displays: &'a displays::Displays,
    caller: &'a Caller<'a>,
    /// Filled in as the call goes, so that a failure keeps what was done.
    step: Step,
    ok: bool,
}

/// A failure that the model can act on. It names the cause and the fix.
#[derive(Debug, thiserror::Error)]
enum ToolError {
    #[error("{0}")]
    Refused(String),
    #[error("{0}.")]
    Document(#[from] DocumentError),
    #[error("{0}.")]
    Path(#[from] PathError),
    #[error("{0}.")]
    Kernel(#[from] KernelError),
    #[error("{0}.")]
    Store(#[from] StoreError),
}

type Result<T> = std::result::Result<T, ToolError>;

fn refuse<T>(message: impl Into<String>) -> Result<T> {
    Err(ToolError::Refused(message.into()))
}

impl Tools {
    pub fn new(mut services: Services) -> Self {
        services.secrets.retain(|secret| secret.len() >= SHORTEST_SECRET);
        Self { services, displays: Default::default() }
    }

    /// One line for people on what a call is about to do.
    pub fn title(&self, call: &ToolCall) -> String {
        registry::parse(call).map_or_else(|_| format!("Calling {}", call.name), |tool| tool.title())
    }

    pub fn knows(&self, call: &ToolCall) -> bool {
        registry::parse(call).is_ok()
    }

    pub fn mask(&self, text: &str) -> String {
        self.services
            .secrets
            .iter()
            .fold(text.to_owned(), |text, secret| text.replace(secret, "********"))
    }

    fn begin<'a>(&'a self, caller: &'a Caller<'a>) -> Call<'a> {
        Call {
            services: &self.services,
            displays: &self.displays,
            caller,
            step: Step::default(),
            ok: true,
        }
    }

    /// Runs a call and returns its `tool_result`. The text of a failure begins `Error: `.
    pub async fn call(&self, request: &ToolCall, caller: &Caller<'_>) -> Event {
        let started = Instant::now();
        let mut call = self.begin(caller);
        let result = match registry::parse(request) {
            Ok(tool) => tool.run(&mut call).await,
            Err(error) => Err(error),
        };
        let Call { mut step, ok, .. } = call;
        let ok = ok && result.is_ok();
        if step.title.is_empty() {
            step.title = format!("{} failed", self.title(request));
        }
        let mut text = result.unwrap_or_else(|error| format!("Error: {error}"));
        step.notes.iter().for_each(|note| text.extend(["\nNote: ", note]));
        let text = self.mask(&text);
        step.output = step.output.map(|output| self.mask(&output));
        let duration_ms = u64::try_from(started.elapsed().as_millis()).ok();
        Event::ToolResult {
            id: request.id.clone(),
            name: request.name.clone(),
            ok,
            text,
            duration_ms,
            step,
        }
    }
}

impl Call<'_> {
    /// The one spelling of a notebook's path.
    fn notebook(&mut self, given: &str) -> Result<String> {
        let entry = self.services.notebooks.resolve(given)?;
        if !entry.is_notebook() {
            return refuse(format!(
                "{given:?} is not a notebook: the path must end in .ipynb. For other files use the file tools."
            ));
        }
        self.step.path = Some(entry.path.clone());
        Ok(entry.path)
    }

    fn point_at(&mut self, path: &str, cell_id: &str, index: usize) {
        self.step.path = Some(path.into());
        (self.step.cell_id, self.step.cell_index) = (Some(cell_id.into()), Some(index));
    }

    /// The change has happened, so a failure to record it is a note and not an error.
    fn keep_for_undo(&mut self, path: &str, change: &Change) {
        match self.services.store.add_change(self.caller.thread, self.caller.turn, path, change) {
            Ok(id) => self.step.change = Some(id),
            Err(error) => self.step.notes.push(format!("This cannot be undone: {error}.")),
        }
    }

    /// Records an edit for undo, and says so if it has not reached the disk.
    fn finish_edit(&mut self, edited: &Edited) -> Result<()> {
        let path = &edited.before.path;
        self.keep_for_undo(path, &Change::of_cells(edited));
        match &edited.saved {
            Some(Saved::LeftDirty) => self.step.notes.push(format!(
                "{path} is changed on screen but not saved, since it has unsaved edits of the user's and autosave is off."
            )),
            Some(Saved::Failed { reason }) => {
                return refuse(format!("the change is on screen, but {path} could not be saved: {reason}. Do not repeat it; tell the user."));
            }
            Some(Saved::Yes) | None => {}
        }
        Ok(())
    }
}
