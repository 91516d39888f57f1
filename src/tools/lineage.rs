//! Keeps the history of each notebook's runs, the user's and the agent's, from one launch to the next.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::analysis::{Assessment, History, Run};
use crate::document::{Outline, Snapshot};
use crate::protocol::{CellSummary, KernelChoice};
use crate::store::{Store, StoreError};

/// So many notebooks stay parsed in memory.
const CACHED_NOTEBOOKS: usize = 12;

pub struct Lineage {
    store: Store,
    /// The most recently used last.
    notebooks: Mutex<IndexMap<String, Known>>,
}

#[derive(Default, Serialize, Deserialize)]
struct Known {
    /// The cells under the ids that `history` has for them.
    outline: Outline,
    history: History,
    /// Of the stored record. Another process may replace or delete that.
    #[serde(skip)]
    revision: Option<i64>,
    #[serde(skip)]
    is_unsaved: bool,
}

fn is_python(kernel: &KernelChoice) -> bool {
    let language = kernel.language.as_ref().or(kernel.name.as_ref());
    language.is_none_or(|name| name.to_lowercase().contains("python"))
}

impl Lineage {
    pub fn new(store: Store) -> Self {
        Self { store, notebooks: Mutex::default() }
    }

    /// `None` for another language than Python.
    pub fn assess<T>(&self, now: &Snapshot, look: impl FnOnce(&Assessment) -> T) -> Option<T> {
        self.foresee(now, &now.cells, look)
    }

    /// Assesses `cells`, which the notebook does not have yet.
    pub fn foresee<T>(
        &self,
        now: &Snapshot,
        cells: &[Arc<CellSummary>],
        look: impl FnOnce(&Assessment) -> T,
    ) -> Option<T> {
        is_python(&now.kernel).then(|| {
            self.with(&now.path, |known| {
                known.observe(now);
                self.save(&now.path, known);
                look(&known.history.assess(cells))
            })
        })
    }

    /// Takes note of a notebook before a change, which would hide what its cells were when they ran.
    pub fn observe(&self, now: &Snapshot) {
        if is_python(&now.kernel) {
            self.with(&now.path, |known| known.observe(now));
        }
    }

    /// Follows the cells' ids alone, for a notebook that does not show its latest runs yet.
    pub fn follow(&self, now: &Snapshot) {
        if is_python(&now.kernel) {
            self.with(&now.path, |known| known.follow(now));
        }
    }

    /// It is stored with the next assessment.
    pub fn record(&self, path: &str, run: Run, is_replay: bool) {
        self.with(path, |known| {
            if known.revision.is_some() || known.is_unsaved {
                known.history.record(run, is_replay);
                known.is_unsaved = true;
            }
        });
    }

    fn with<T>(&self, path: &str, work: impl FnOnce(&mut Known) -> T) -> T {
        let mut notebooks = self.notebooks.lock();
        let cached = notebooks.shift_remove(path).unwrap_or_default();
        // The counters of the cells are then all that is known, as for a new notebook.
        let known = self.current(path, cached).unwrap_or_else(|error| {
            tracing::warn!("the runs of {path} were not read: {error}");
            Known::default()
        });
        let excess = (notebooks.len() + 1).saturating_sub(CACHED_NOTEBOOKS);
        notebooks.drain(..excess);
        work(notebooks.entry(path.into()).or_insert(known))
    }

    fn current(&self, path: &str, cached: Known) -> Result<Known, StoreError> {
        let revision = self.store.runs_revision(path)?;
        if revision == cached.revision {
            return Ok(cached);
        }
        Ok(Known { revision, ..self.store.runs(path)?.unwrap_or_default() })
    }

    fn save(&self, path: &str, known: &mut Known) {
        if known.is_unsaved {
            match self.store.set_runs(path, known) {
                Ok(revision) => (known.revision, known.is_unsaved) = (Some(revision), false),
                Err(error) => tracing::warn!("the runs of {path} were not stored: {error}"),
            }
        }
    }
}

impl Known {
    fn observe(&mut self, now: &Snapshot) {
        self.follow(now);
        self.is_unsaved |= self.history.observe(&now.cells);
    }

    fn follow(&mut self, now: &Snapshot) {
        self.is_unsaved |= self.revision.is_none();
        if self.outline != *now.outline {
            let renamed = self.outline.renamed_for(&now.outline);
            let pairs = self.outline.ids().zip(renamed.ids()).filter(|(old, new)| old != new);
            self.history.rename(&HashMap::from_iter(pairs));
            self.is_unsaved |= !self.outline.ids().eq(now.outline.ids());
            self.outline = Outline::clone(&now.outline);
        }
    }
}
