//! One caller's turn at a notebook: a look at it by the right route, then a change by the same.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::OwnedMutexGuard;

use super::pages::Tab;
use super::storage::Loaded;
use super::{Anchor, Documents, Fault, Outline};
use crate::ipynb::{ParseError, new_cell, summary_after};
use crate::protocol::{Answer, Ask, CellSummary, Json, KernelChoice, Op, Refusal, Saved};

/// A clean page that is slower than this is passed over, which loses nothing.
const CLEAN_PATIENCE: Duration = Duration::from_secs(3);
pub(super) const DIRTY_PATIENCE: Duration = Duration::from_secs(8);
/// Covers the page's save, and is well past the end of its lease.
const APPLY_PATIENCE: Duration = Duration::from_secs(60);

/// Most programs save in place, so a file can be empty or cut short for a moment.
const REREAD_DELAYS_MS: [u64; 5] = [10, 40, 100, 250, 600];

/// A notebook as the user has it at one moment.
pub struct Snapshot {
    /// Differs from the path that was asked for if the user has renamed the notebook.
    pub path: String,
    pub cells: Vec<Arc<CellSummary>>,
    pub outline: Arc<Outline>,
    pub kernel: KernelChoice,
    /// The format that it is stored in, if a save would convert it.
    pub(super) old_format: Option<u64>,
    pub(super) lease: Option<Lease>,
}

pub(super) struct Lease {
    pub page: String,
    id: String,
    is_shared: bool,
}

impl Snapshot {
    pub fn new(path: &str, cells: Vec<Arc<CellSummary>>, kernel: KernelChoice) -> Self {
        let outline = Outline::of(&cells).into();
        Self { path: path.into(), cells, outline, kernel, old_format: None, lease: None }
    }

    /// Whether a collaboration room saves it, in its own time.
    pub(super) fn is_shared(&self) -> bool {
        self.lease.as_ref().is_some_and(|lease| lease.is_shared)
    }

    pub fn is_on_screen(&self) -> bool {
        self.lease.is_some()
    }

    /// As it would be with the operations applied.
    pub fn after(&self, ops: &[Op]) -> Self {
        let mut outline = Outline::clone(&self.outline);
        outline.record(ops);
        let mut cells = HashMap::<_, _>::from_iter(
            self.cells.iter().map(|cell| (cell.id.as_str(), cell.clone())),
        );
        for op in ops {
            if let Some(new) = summary_after(op, cells.get(op.cell_id()).map(Arc::as_ref)) {
                cells.insert(op.cell_id(), new.into());
            }
        }
        let cells = outline.ids().filter_map(|id| cells.remove(id)).collect();
        let (path, kernel) = (self.path.clone(), self.kernel.clone());
        Self { path, cells, outline: outline.into(), kernel, old_format: None, lease: None }
    }

    pub fn anchor(&self, index: usize) -> Anchor {
        Anchor { outline: self.outline.clone(), index }
    }
}

pub(super) enum Applied {
    Done(Saved),
    /// Nothing was done, because the notebook is no longer as the snapshot has it.
    Stale,
    /// The page went silent, before or after it applied the operations.
    Unknown,
    TakenOver,
}

pub(super) struct Queue<'a> {
    documents: &'a Documents,
    path: String,
    cached: OwnedMutexGuard<Option<Loaded>>,
}

impl<'a> Queue<'a> {
    pub fn new(
        documents: &'a Documents,
        path: &str,
        cached: OwnedMutexGuard<Option<Loaded>>,
    ) -> Self {
        Self { documents, path: path.into(), cached }
    }

    pub async fn snapshot(&mut self) -> Result<Snapshot, Fault> {
        match self.probe().await? {
            Some(on_screen) => Ok(on_screen),
            None => self.stored().await,
        }
    }

    /// The notebook in storage, whether or not a tab has it.
    pub async fn stored(&mut self) -> Result<Snapshot, Fault> {
        let mut delays = REREAD_DELAYS_MS.into_iter().map(Duration::from_millis);
        let loaded = loop {
            match (self.documents.storage.load(&self.path, self.cached.take()).await, delays.next())
            {
                (
                    Err(Fault::Unreadable(ParseError::Empty | ParseError::Truncated { .. })),
                    Some(delay),
                ) => tokio::time::sleep(delay).await,
                (loaded, _) => break loaded?,
            }
        };
        let notebook = &self.cached.insert(loaded).notebook;
        let snapshot = Snapshot::new(&self.path, notebook.cells(), notebook.kernel().clone());
        Ok(Snapshot { old_format: notebook.old_format(), ..snapshot })
    }

    async fn probe(&self) -> Result<Option<Snapshot>, Fault> {
        let pages = &self.documents.pages;
        let (mut changes, mut passed_over) = (pages.changes(), Vec::new());
        let mut may_wait = true;
        while let Some(Tab { page, dirty, shared }) =
            pages.tab(&self.path)?.filter(|tab| !passed_over.contains(&tab.page))
        {
            let patience = if dirty || shared { DIRTY_PATIENCE } else { CLEAN_PATIENCE };
            match pages.ask(&page, &self.path, Ask::Probe, patience).await {
                Some(Answer::Cells { lease, cells, kernel }) => {
                    let cells = cells.into_iter().map(Arc::new).collect();
                    let lease = Some(Lease { page, id: lease, is_shared: shared });
                    return Ok(Some(Snapshot {
                        lease,
                        ..Snapshot::new(&self.path, cells, kernel)
                    }));
                }
                Some(Answer::Refused { why }) if why != Refusal::NotOpen => return Err(fault(why)),
                None if dirty => {
                    // A page that is only reconnecting is back in a moment, and says what it has open.
                    let is_back = std::mem::take(&mut may_wait)
                        && tokio::time::timeout(CLEAN_PATIENCE, changes.changed()).await.is_ok();
                    if !is_back {
                        return Err(Fault::SilentPage);
                    }
                }
                _ => passed_over.push(page),
            }
        }
        Ok(None)
    }

    /// `None` if the cell is gone.
    pub async fn cell(&self, snapshot: &Snapshot, id: &str) -> Option<Json> {
        let Some(lease) = &snapshot.lease else {
            return self.cached.as_ref()?.notebook.cell_json(id);
        };
        match self
            .documents
            .pages
            .ask(&lease.page, &self.path, Ask::Cell { cell_id: id.into() }, DIRTY_PATIENCE)
            .await?
        {
            Answer::Cell { json } => Json::parse(json).ok(),
            // Its outputs are too large for the socket.
            Answer::Refused { why: Refusal::Error { .. } } => snapshot
                .cells
                .iter()
                .find(|cell| cell.id == id)
                .map(|cell| new_cell(cell.kind, &cell.source)),
            _ => None,
        }
    }

    pub async fn apply(
        &mut self,
        snapshot: &Snapshot,
        ops: &[Op],
        runs: &[&str],
    ) -> Result<Applied, Fault> {
        if ops.is_empty() {
            return Ok(Applied::Done(Saved::Yes));
        }
        let applied = match &snapshot.lease {
            Some(lease) => self.apply_in_tab(lease, ops, runs).await?,
            None => self.apply_in_storage(ops).await?,
        };
        if matches!(applied, Applied::Done(Saved::Yes)) {
            self.documents.pages.announce_save(
                &self.path,
                snapshot.lease.as_ref().map(|lease| lease.page.as_str()),
            );
        }
        Ok(applied)
    }

    async fn apply_in_tab(
        &self,
        lease: &Lease,
        ops: &[Op],
        runs: &[&str],
    ) -> Result<Applied, Fault> {
        let runs = runs.iter().map(|&run| run.into()).collect();
        let ask = Ask::Apply { lease: lease.id.clone(), ops: ops.to_vec(), runs };
        Ok(match self.documents.pages.ask(&lease.page, &self.path, ask, APPLY_PATIENCE).await {
            Some(Answer::Applied { saved }) => Applied::Done(saved),
            Some(Answer::TakenOver) => Applied::TakenOver,
            Some(Answer::Refused { why }) if why != Refusal::NotOpen => return Err(fault(why)),
            Some(_) => Applied::Stale,
            None => Applied::Unknown,
        })
    }

    async fn apply_in_storage(&mut self, ops: &[Op]) -> Result<Applied, Fault> {
        let Some(old) = self.cached.as_ref() else { return Ok(Applied::Stale) };
        let Ok(new) = old.notebook.applying(ops) else { return Ok(Applied::Stale) };
        *self.cached = self.documents.storage.replace(&self.path, old, new).await?;
        Ok(if self.cached.is_some() { Applied::Done(Saved::Yes) } else { Applied::Stale })
    }
}

fn fault(refusal: Refusal) -> Fault {
    match refusal {
        Refusal::NotOpen => Fault::Missing,
        Refusal::Conflict => Fault::TabConflict,
        Refusal::ReadOnly => Fault::ReadOnly,
        Refusal::Error { message } => Fault::Tab(message),
    }
}
