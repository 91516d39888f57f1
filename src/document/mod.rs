//! Reads and changes notebooks: in the tab that has one open, or else in storage.

mod edit;
mod error;
mod live;
mod outline;
mod pages;
mod queue;
mod storage;

use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;

pub use edit::Edited;
pub use error::{DocumentError, Fault};
pub use live::LiveRun;
pub use outline::{Anchor, Mark, Outline, digest};
pub use pages::Pages;
pub use queue::Snapshot;
pub use storage::Storage;

use crate::ipynb::{KernelName, Notebook, ParseError};
use crate::protocol::Json;
use queue::Queue;
use storage::Loaded;

/// How many notebooks stay parsed in memory between calls.
const CACHED_NOTEBOOKS: usize = 12;
/// How often a read starts anew because the notebook changed under it.
const ATTEMPTS: usize = 20;

type Slot = Arc<tokio::sync::Mutex<Option<Loaded>>>;

pub struct Documents {
    storage: Box<dyn Storage>,
    pub pages: Pages,
    /// Each notebook's queue and cache, the most recently used last.
    slots: Mutex<IndexMap<String, Slot>>,
    /// Files and folders that the user has renamed, the latest last.
    renames: Mutex<IndexMap<String, String>>,
}

impl Documents {
    pub fn new(storage: impl Storage + 'static) -> Self {
        Self {
            storage: Box::new(storage),
            pages: Pages::default(),
            slots: Mutex::default(),
            renames: Mutex::default(),
        }
    }

    pub async fn read(&self, path: &str) -> Result<Snapshot, DocumentError> {
        Ok(self.open(path).await?.1)
    }

    /// The whole of the cell that `pick` names, with the snapshot that it is from.
    pub async fn read_cell<E: From<DocumentError>>(
        &self,
        path: &str,
        mut pick: impl FnMut(&Snapshot) -> Result<usize, E>,
    ) -> Result<(Snapshot, usize, Json), E> {
        let (snapshot, mut cells) =
            self.read_cells(path, |now| Ok::<_, E>(vec![pick(now)?])).await?;
        let (index, cell) = cells.remove(0);
        Ok((snapshot, index, cell))
    }

    pub async fn read_cells<E: From<DocumentError>>(
        &self,
        path: &str,
        mut pick: impl FnMut(&Snapshot) -> Result<Vec<usize>, E>,
    ) -> Result<(Snapshot, Vec<(usize, Json)>), E> {
        'attempt: for _ in 0..ATTEMPTS {
            let (queue, snapshot) = self.open(path).await?;
            let mut cells = Vec::new();
            for index in pick(&snapshot)? {
                match queue.cell(&snapshot, &snapshot.cells[index].id).await {
                    Some(cell) => cells.push((index, cell)),
                    None => continue 'attempt,
                }
            }
            return Ok((snapshot, cells));
        }
        Err(failed(path)(Fault::KeepsChanging).into())
    }

    /// Makes an empty notebook where there is none. With `over_unreadable`, also in place of a
    /// file that is no notebook, whose text it returns.
    pub async fn create(
        &self,
        path: &str,
        kernel: &KernelName,
        over_unreadable: bool,
    ) -> Result<Creation, DocumentError> {
        let mut queue = self.queue(path).await;
        let replaced = match queue.snapshot().await {
            Err(Fault::Missing) => None,
            // Undo could not put such bytes back.
            Err(fault @ Fault::Unreadable(ParseError::NotUtf8 { .. })) if over_unreadable => {
                return Err(failed(path)(fault));
            }
            Err(Fault::Unreadable(_)) if over_unreadable => {
                Some(self.storage.read_text(path).await.map_err(failed(path))?)
            }
            Ok(_) | Err(Fault::Unreadable(_)) => return Ok(Creation::Exists),
            Err(fault) => return Err(failed(path)(fault)),
        };
        let notebook = Notebook::empty(kernel, self.storage.origin());
        match self
            .storage
            .create(path, &notebook, replaced.is_some())
            .await
            .map_err(failed(path))?
        {
            true => Ok(Creation::Made { replaced }),
            false => Ok(Creation::Exists),
        }
    }

    /// Takes back a creation, unless the notebook has any content.
    pub async fn uncreate(
        &self,
        path: &str,
        replaced: Option<&str>,
    ) -> Result<bool, DocumentError> {
        let (_queue, snapshot) = self.open(path).await?;
        let is_empty = snapshot.cells.iter().all(|cell| cell.source.trim().is_empty());
        if is_empty {
            self.storage.restore(&snapshot.path, replaced).await.map_err(failed(path))?;
            self.pages.announce_save(&snapshot.path, None);
        }
        Ok(is_empty)
    }

    pub fn note_rename(&self, from: String, to: String) {
        const REMEMBERED: usize = 100;
        let mut renames = self.renames.lock();
        renames.shift_remove(&from);
        renames.insert(from, to);
        let forgotten = renames.len().saturating_sub(REMEMBERED);
        renames.drain(..forgotten);
    }

    /// Where the user's renames have taken `path`.
    fn renamed(&self, path: &str) -> String {
        let renames = self.renames.lock();
        renames.iter().fold(path.to_owned(), |path, (from, to)| match path.strip_prefix(from) {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => format!("{to}{rest}"),
            _ => path,
        })
    }

    /// Waits for the notebook's queue and looks at it, under its new name if it has one.
    async fn open(&self, path: &str) -> Result<(Queue<'_>, Snapshot), DocumentError> {
        let look = async |path: &str| {
            let mut queue = self.queue(path).await;
            queue.snapshot().await.map(|snapshot| (queue, snapshot))
        };
        match (look(path).await, self.renamed(path)) {
            (Err(Fault::Missing), new) if new != path => look(&new).await,
            (found, _) => found,
        }
        .map_err(failed(path))
    }

    async fn queue(&self, path: &str) -> Queue<'_> {
        let slot = {
            let mut slots = self.slots.lock();
            let slot = slots.shift_remove(path).unwrap_or_default();
            let mut excess = (slots.len() + 1).saturating_sub(CACHED_NOTEBOOKS);
            slots.retain(|_, old| {
                let goes = excess > 0 && Arc::strong_count(old) == 1;
                excess -= usize::from(goes);
                !goes
            });
            slots.entry(path.to_owned()).or_insert(slot).clone()
        };
        Queue::new(self, path, slot.lock_owned().await)
    }
}

pub enum Creation {
    Made { replaced: Option<String> },
    Exists,
}

fn failed(path: &str) -> impl FnOnce(Fault) -> DocumentError + use<> {
    let path = path.to_owned();
    |fault| DocumentError { path, fault }
}
