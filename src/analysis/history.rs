//! The runs of one notebook's cells, in the order that they happened.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::code::Code;
use super::verdict::Assessment;
use crate::protocol::{CellKind, CellSummary};

/// So many of the latest runs are kept, besides each cell's first and last.
const RECENT_RUNS: usize = 300;

#[derive(Default, Serialize, Deserialize)]
pub struct History {
    pub(super) runs: Vec<Run>,
    /// The stamp of the latest run.
    stamps: u64,
    #[serde(skip)]
    parsed: HashMap<String, Code>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    /// `None` for code that is in no cell.
    pub cell: Option<String>,
    pub source: String,
    pub counter: Option<u64>,
    /// Changes with each restart. `None` if the run is known only from a cell's counter.
    pub kernel: Option<String>,
    pub has_failed: bool,
    /// Given by [`History::record`].
    pub stamp: u64,
}

impl History {
    /// A replay only puts back what the cell's last run had made, so it makes nothing stale.
    pub fn record(&mut self, run: Run, is_replay: bool) {
        // A page can show a counter before the run has ended and is reported.
        let is_guess =
            |old: &Run| old.kernel.is_none() && old.cell == run.cell && old.counter == run.counter;
        let is_latest = |old: &Run| old.stamp == self.stamps;
        self.runs.pop_if(|last| is_guess(last) && is_latest(last) && run.kernel.is_some());
        let last = self.runs.iter().rfind(|old| old.cell == run.cell);
        let last = last.filter(|last| is_replay && !run.has_failed && last.source == run.source);
        let stamp = last.map_or(self.stamps + 1, |last| last.stamp);
        self.stamps += 1;
        self.runs.push(Run { stamp, ..run });
    }

    /// Follows cells whose ids have changed.
    pub fn rename(&mut self, new_ids: &HashMap<&str, &str>) {
        for cell in self.runs.iter_mut().filter_map(|run| run.cell.as_mut()) {
            new_ids.get(cell.as_str()).inspect(|new| (**new).clone_into(cell));
        }
    }

    /// Takes in the runs that only their counters show. True if that has told us anything.
    pub fn observe(&mut self, cells: &[Arc<CellSummary>]) -> bool {
        let (mut unseen, mut has_news) = (Vec::new(), false);
        for (cell, shown) in cells.iter().zip(self.shown_runs(cells)) {
            match shown.map(|index| &mut self.runs[index]) {
                _ if cell.kind != CellKind::Code || cell.execution_count.is_none() => {}
                Some(run) if run.counter == cell.execution_count => {
                    has_news |= cell.error.is_some() && !run.has_failed;
                    run.has_failed |= cell.error.is_some();
                }
                _ => unseen.push(cell),
            }
        }
        unseen.sort_by_key(|cell| cell.execution_count);
        for cell in &unseen {
            self.stamps += 1;
            self.runs.push(Run {
                cell: Some(cell.id.clone()),
                source: cell.source.clone(),
                counter: cell.execution_count,
                kernel: None,
                has_failed: cell.error.is_some(),
                stamp: self.stamps,
            });
        }
        self.forget_old_runs(cells);
        has_news || !unseen.is_empty()
    }

    /// For each cell, the run that its outputs are from, or else its last. Undo brings back an
    /// earlier one.
    pub(super) fn shown_runs(&self, cells: &[Arc<CellSummary>]) -> Vec<Option<usize>> {
        let (mut last, mut by_counter) = (HashMap::new(), HashMap::new());
        for (index, run) in self.runs.iter().enumerate() {
            if let Some(cell) = run.cell.as_deref() {
                last.insert(cell, index);
                by_counter.extend(run.counter.map(|counter| ((cell, counter), index)));
            }
        }
        let shown = |cell: &Arc<CellSummary>| {
            let counted = by_counter.get(&(cell.id.as_str(), cell.execution_count.unwrap_or(0)));
            let counted = counted.filter(|index| self.runs[**index].source == cell.source);
            counted.or(last.get(cell.id.as_str())).copied().filter(|_| cell.kind == CellKind::Code)
        };
        cells.iter().map(shown).collect()
    }

    fn forget_old_runs(&mut self, cells: &[Arc<CellSummary>]) {
        if self.runs.len() < 2 * (cells.len() + RECENT_RUNS) {
            return;
        }
        let recent = self.runs.len() - RECENT_RUNS;
        let shown = HashSet::<_>::from_iter(self.shown_runs(cells).into_iter().flatten());
        let mut unmet = HashSet::<_>::from_iter(cells.iter().map(|cell| cell.id.as_str()));
        let runs = std::mem::take(&mut self.runs).into_iter().enumerate().filter(|(index, run)| {
            let is_first = run.cell.as_deref().is_some_and(|cell| unmet.remove(cell));
            is_first || shown.contains(index) || *index >= recent
        });
        self.runs = runs.map(|(_, run)| run).collect();
    }

    /// Sets the cells against their runs, which it leaves as they are.
    pub fn assess<'a>(&'a mut self, cells: &'a [Arc<CellSummary>]) -> Assessment<'a> {
        let code = cells.iter().filter(|cell| cell.kind == CellKind::Code);
        let sources = code.map(|cell| &cell.source).chain(self.runs.iter().map(|run| &run.source));
        let mut old = std::mem::take(&mut self.parsed);
        for source in sources {
            if !self.parsed.contains_key(source) {
                let known = old.remove_entry(source);
                self.parsed
                    .extend([known.unwrap_or_else(|| (source.clone(), Code::parse(source)))]);
            }
        }
        Assessment::of(self, cells)
    }

    pub(super) fn code(&self, source: &str) -> &Code {
        &self.parsed[source]
    }
}
