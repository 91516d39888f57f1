//! The one registry of tools, for every kind of agent.

mod backlog;
pub mod batch;
mod board;
mod briefing;
mod canvas;
mod create;
mod displays;
mod edit;
mod editing;
mod execute;
mod external;
mod files;
mod images;
mod inline;
mod kernel;
mod ledger;
mod lineage;
mod markup;
mod paging;
mod plotly;
mod preview;
mod read;
mod receipts;
mod registry;
mod render;
mod search;
mod shell;
mod stale;
mod target;
mod todos;
mod undo;

use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;

use crate::board::{Board, BoardError};
use crate::canvas::CanvasError;
use crate::config::Secrets;
use crate::document::{DocumentError, Documents, Edited, Snapshot};
use crate::kernel::{KernelError, Kernels};
use crate::llm::ToolSpec;
use crate::protocol::{Event, Mode, Saved, Step, ToolCall};
use crate::store::{Store, StoreError};
use crate::toolservers::Servers;
use crate::workspace::{PathError, Workspace};
use undo::Change;

pub use images::prepare as prepare_image;
pub use lineage::Lineage;
pub use paging::{RESULT_BYTES, clip, truncate};
pub use registry::{Reach, reaches, specs, stage_specs, title};
pub use render::{count, outputs as outputs_as_text};

pub const NO_TIMEOUT: Duration = Duration::from_secs(10 * 365 * 86_400);

/// How many of these calls `call_next` may have under way at once.
pub fn run_at_once<'a>(calls: impl IntoIterator<Item = &'a ToolCall>) -> usize {
    editing::neighbours(calls).len().max(1)
}

/// What the tools work on.
pub struct Services {
    pub documents: Documents,
    pub kernels: Kernels,
    pub store: Store,
    pub board: Board,
    pub lineage: Lineage,
    pub servers: Servers,
    /// The root of file paths.
    pub files: Workspace,
    /// The root of notebook paths, which under a server is the server's.
    pub notebooks: Workspace,
    pub execute_timeout: Duration,
    /// Values that no result may show, even if a cell prints its environment.
    pub secrets: Secrets,
    /// They serve the web stage, which has more tools.
    pub is_stage: bool,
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
    pub mode: Mode,
    /// It has `read_more`.
    pub can_page: bool,
    /// The user has approved the call as it was shown to them.
    pub is_approved: bool,
    /// The user has made the call, and can stop it.
    pub is_user: bool,
}

/// How much a call can do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    Read,
    /// Undo can take it back.
    Edit,
    Run,
    /// It can end the user's own run, or lose their variables.
    UsersKernel,
    /// It has effects elsewhere that are meant to last, such as all those of a notebook.
    Outside,
}

/// One running call.
struct Call<'a> {
    services: &'a Services,
    displays: &'a displays::Displays,
    caller: &'a Caller<'a>,
    /// Filled in as the call goes, so that a failure keeps what was done.
    step: Step,
    ok: bool,
    /// The notebook as the call has left it, if the model should hear of its stale cells.
    latest: Option<Snapshot>,
    /// Its edit, if that was saved with those of its neighbours in the reply.
    applied: Option<Result<editing::Applied>>,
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
    Canvas(#[from] CanvasError),
    #[error("{0}.")]
    Board(#[from] BoardError),
    #[error("{0}.")]
    Kernel(#[from] KernelError),
    #[error("{0}.")]
    Store(#[from] StoreError),
}

type Result<T> = std::result::Result<T, ToolError>;

fn refuse<T>(message: impl Into<String>) -> Result<T> {
    Err(ToolError::Refused(message.into()))
}

impl Services {
    /// Calls, ledgers and undo records follow a file or folder that the user has renamed.
    pub fn note_rename(&self, from: String, to: String) -> std::result::Result<(), StoreError> {
        self.store.rename_path(&from, &to)?;
        self.kernels.rename(&from, &to);
        self.documents.note_rename(from, to);
        Ok(())
    }
}

impl Tools {
    pub fn new(services: Services) -> Self {
        Self { services, displays: Default::default() }
    }

    /// One line for people on what a call is about to do.
    pub fn title(&self, call: &ToolCall) -> String {
        self.parse(call).map_or_else(|_| title(call), |tool| tool.title())
    }

    /// Ours, and those of the MCP servers that are ready.
    pub fn specs(&self) -> Vec<ToolSpec> {
        let external = self.services.servers.tools().into_iter().map(external::spec);
        let more = if self.services.is_stage { stage_specs() } else { &[] };
        specs().iter().chain(more).cloned().chain(external).collect()
    }

    fn parse(&self, call: &ToolCall) -> Result<Box<dyn registry::Tool>> {
        registry::parse(call).or_else(|error| {
            let offered =
                self.services.servers.tools().into_iter().find(|tool| tool.name == call.name);
            let (offered, args) = offered.zip(call.args.as_object().cloned()).ok_or(error)?;
            Ok(Box::new(external::External { offered, args }))
        })
    }

    pub fn knows(&self, call: &ToolCall) -> bool {
        registry::parse(call).is_ok()
    }

    /// A call that cannot be parsed does nothing.
    pub fn access(&self, call: &ToolCall) -> Access {
        match self.parse(call).map_or(Access::Read, |tool| tool.access()) {
            Access::UsersKernel if self.services.kernels.are_ours() => Access::Run,
            access => access,
        }
    }

    fn begin<'a>(&'a self, caller: &'a Caller<'a>) -> Call<'a> {
        Call {
            services: &self.services,
            displays: &self.displays,
            caller,
            step: Step::default(),
            ok: true,
            latest: None,
            applied: None,
        }
    }

    /// Runs a call and returns its `tool_result`. The text of a failure begins `Error: `.
    pub async fn call(&self, request: &ToolCall, caller: &Caller<'_>) -> Event {
        self.complete(request, self.begin(caller), Instant::now()).await
    }

    /// Runs the first call, and with it any that can share its save. Returns their results.
    pub async fn call_next(&self, requests: &[ToolCall], caller: &Caller<'_>) -> Vec<Event> {
        let (mut started, edits, mut results) =
            (Instant::now(), editing::neighbours(requests), Vec::new());
        if edits.len() > 1 && caller.mode != Mode::ReadOnly {
            let applied = editing::apply_together(&mut self.begin(caller), &edits).await;
            for (request, applied) in requests.iter().zip(applied) {
                let call = Call { applied: Some(applied), ..self.begin(caller) };
                results.push(self.complete(request, call, started).await);
                started = Instant::now();
            }
        }
        match requests.first().filter(|_| results.is_empty()) {
            Some(first) => vec![self.call(first, caller).await],
            None => results,
        }
    }

    async fn complete(&self, request: &ToolCall, mut call: Call<'_>, started: Instant) -> Event {
        let caller = call.caller;
        let result = match self.parse(request) {
            Ok(tool) if caller.mode == Mode::ReadOnly && tool.access() != Access::Read => refuse(
                "the user has chosen read-only mode, so nothing may be changed or run. Say what you would do.",
            ),
            Ok(tool) => tool.run(&mut call).await,
            Err(error) => Err(error),
        };
        let ok = call.ok && result.is_ok();
        let mut text = result.unwrap_or_else(|error| format!("Error: {error}"));
        text.extend(call.latest.as_ref().map(|now| self.services.tell_of_stale(now)));
        call.step.notes.iter().for_each(|note| text.extend(["\nNote: ", note]));
        let (text, mut step) = (call.fit(&text), call.step);
        if step.title.is_empty() {
            step.title = format!("{} failed", self.title(request));
        }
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

    /// Gives up on Stop, unless `is_committed` by then. A page can take seconds to answer.
    async fn unless_stopped<T, E: Into<ToolError>>(
        &self,
        work: impl Future<Output = std::result::Result<T, E>>,
        is_committed: impl FnOnce() -> bool,
    ) -> Result<T> {
        let mut work = std::pin::pin!(work);
        match self.caller.stop.run_until_cancelled(&mut work).await {
            Some(done) => done.map_err(Into::into),
            None if is_committed() => work.await.map_err(Into::into),
            None => refuse("nothing was done, because the turn was cut short."),
        }
    }

    fn timeout(&self) -> Duration {
        if self.caller.is_user { NO_TIMEOUT } else { self.services.execute_timeout }
    }

    async fn look(&self, path: &str) -> Result<Snapshot> {
        self.unless_stopped(self.services.documents.read(path), || false).await
    }

    fn point_at(&mut self, path: &str, cell_id: &str, index: usize) {
        self.step.path = Some(path.into());
        (self.step.cell_id, self.step.cell_index) = (Some(cell_id.into()), Some(index));
    }

    fn note(&mut self, note: impl ToString) {
        let note = note.to_string();
        if !self.step.notes.contains(&note) {
            self.step.notes.push(note);
        }
    }

    /// The change has happened, so a failure to record it is a note and not an error.
    fn keep_for_undo(&mut self, path: &str, change: &Change) {
        let Caller { thread, turn, .. } = self.caller;
        match self.services.store.add_change(thread, *turn, path, change, self.step.change) {
            Ok(id) => self.step.change = self.step.change.or(Some(id)),
            Err(error) => self.note(format!("This cannot be undone: {error}.")),
        }
    }

    /// Says what else an edit's save did, or that it has not reached the disk.
    fn tell_of_save(&mut self, edited: &Edited) -> Result<()> {
        let path = &edited.before.path;
        edited.notes.iter().for_each(|note| self.note(note));
        match &edited.saved {
            Some(Saved::LeftDirty) => self.note(format!(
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
