//! Runs a notebook from top to bottom on a kernel of its own, to save its outputs or to check them.

mod check;
mod compare;
mod tool;

use std::time::{Duration, Instant};

use serde::Serialize;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

pub use check::{Difference, check};
pub(super) use tool::CheckNotebook;

use super::render;
use crate::document::{DocumentError, Documents, Snapshot};
use crate::ipynb::{Output, StoredCell};
use crate::kernel::{Ending, KernelError, Kernels, Purpose, Run};
use crate::protocol::{Json, Op};
use crate::wire::Outputs;

/// The least time between two saves of a run. One that is slow to save waits ten times as long.
const SAVE_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Debug, thiserror::Error)]
pub enum BatchError {
    #[error(transparent)]
    Document(#[from] DocumentError),
    #[error(transparent)]
    Kernel(#[from] KernelError),
}

pub struct Job<'a> {
    pub documents: &'a Documents,
    /// Its own, which the caller closes.
    pub kernels: &'a Kernels,
    pub path: &'a str,
    /// For each cell.
    pub timeout: Duration,
    pub stop: &'a CancellationToken,
    pub allows_errors: bool,
    /// Is told how many cells have run, of how many.
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
}

#[derive(Default, Serialize)]
pub struct Report {
    pub cells_run: usize,
    pub cells: usize,
    pub cells_compared: usize,
    pub failure: Option<CellFailure>,
    pub differences: Vec<Difference>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct CellFailure {
    pub cell_index: usize,
    /// Completes "The cell ".
    pub cause: String,
    pub traceback: String,
}

struct Batch<'a> {
    job: &'a Job<'a>,
    notebook: Snapshot,
    cells: Vec<Cell>,
    report: Report,
}

struct Cell {
    place: usize,
    stored: StoredCell,
    outputs: Vec<Output>,
    counter: Option<u64>,
    /// The display id at each position of `outputs`.
    displays: Vec<(usize, String)>,
    is_unsaved: bool,
}

impl<'a> Batch<'a> {
    async fn open(job: &'a Job<'a>) -> Result<Self, BatchError> {
        let with_code = |now: &Snapshot| {
            Ok::<_, BatchError>(
                (0..now.cells.len()).filter(|at| now.cells[*at].has_code()).collect(),
            )
        };
        let (notebook, whole) = job.documents.read_cells(job.path, with_code).await?;
        let cells = whole.into_iter().map(|(place, json)| Cell {
            place,
            stored: StoredCell::of(&json),
            outputs: Vec::new(),
            counter: None,
            displays: Vec::new(),
            is_unsaved: false,
        });
        let cells = Vec::from_iter(cells.filter(|cell| !cell.stored.has_tag("skip-execution")));
        Ok(Self {
            job,
            notebook,
            report: Report { cells: cells.len(), ..Report::default() },
            cells,
        })
    }

    /// Runs the next cell. False if there is none, or the last has failed.
    async fn advance(&mut self) -> Result<bool, BatchError> {
        let (job, index) = (self.job, self.report.cells_run);
        (job.progress)(index, self.cells.len());
        let Some(cell) = self.cells.get(index).filter(|_| self.report.failure.is_none()) else {
            return Ok(false);
        };
        let (sender, outputs) = watch::channel(Outputs::default());
        let run = Run {
            code: cell.stored.source.clone(),
            purpose: Purpose::Batch,
            kernel: self.notebook.kernel.clone(),
            timeout: job.timeout,
            stop: job.stop.clone(),
            gauge: None,
            outputs: sender,
        };
        let finished = job.kernels.run(job.path, run).await?;
        self.report.notes.extend(finished.notes);
        self.take(index, &outputs.borrow());
        self.report.failure = self.cells[index].failure(finished.ending, job);
        self.report.cells_run += 1;
        Ok(true)
    }

    fn take(&mut self, index: usize, outputs: &Outputs) {
        for earlier in self.cells[..index].iter_mut().filter(|_| !outputs.updates.is_empty()) {
            for (position, id) in &earlier.displays {
                if let Some(update) = outputs.updates.get(id) {
                    update.apply(&mut earlier.outputs[*position]);
                    earlier.is_unsaved = true;
                }
            }
        }
        let cell = &mut self.cells[index];
        cell.displays = outputs.displays().map(|(position, id)| (position, id.into())).collect();
        (cell.outputs, cell.counter) = (outputs.list(0), outputs.execution_count);
        cell.is_unsaved = true;
    }

    /// Stores a cell as it is, so that nothing runs for a file that cannot be saved.
    async fn try_saving(&mut self) -> Result<(), BatchError> {
        let Some(Cell { place, stored, .. }) = self.cells.first() else { return Ok(()) };
        let (anchor, StoredCell { outputs, execution_count, trusted, .. }) =
            (self.notebook.anchor(*place), stored);
        let plan = |now: &Snapshot| {
            let cell = anchor.find_in(&now.outline).map(|place| &now.cells[place]);
            let ops = cell
                .filter(|cell| cell.has_code() && cell.execution_count == *execution_count)
                .map(|cell| Op::SetOutputs {
                    id: cell.id.clone(),
                    outputs: outputs.clone(),
                    execution_count: *execution_count,
                    trusted: *trusted,
                });
            Ok::<_, BatchError>(ops.into_iter().collect())
        };
        self.report.notes.extend(self.job.documents.edit(self.job.path, &[], plan).await?.notes);
        Ok(())
    }

    /// A cell that has been edited meanwhile keeps its source and its outputs.
    async fn save(&mut self) -> Result<(), BatchError> {
        let unsaved = Vec::from_iter(self.cells.iter().filter(|cell| cell.is_unsaved));
        let plan = |now: &Snapshot| {
            let places = self.notebook.outline.find_in(&now.outline);
            let ops = unsaved.iter().filter_map(|cell| {
                let found = &now.cells[places[cell.place]?];
                (found.has_code() && found.source == cell.stored.source).then(|| Op::SetOutputs {
                    id: found.id.clone(),
                    outputs: cell.outputs.iter().map(Json::of).collect(),
                    execution_count: cell.counter,
                    trusted: true,
                })
            });
            Ok::<_, BatchError>(ops.collect())
        };
        let edited = self.job.documents.edit(self.job.path, &["batch"], plan).await?;
        if edited.ops.len() < unsaved.len() {
            self.report.notes.push(
                "A cell was edited or deleted meanwhile, so its outputs are not saved.".into(),
            );
        }
        self.report.notes.extend(edited.notes);
        self.cells.iter_mut().for_each(|cell| cell.is_unsaved = false);
        Ok(())
    }
}

impl Cell {
    fn failure(&self, ending: Ending, job: &Job) -> Option<CellFailure> {
        let error = self.outputs.iter().rfind(|output| matches!(output, Output::Error { .. }));
        let cause = match (ending, error) {
            (Ending::Ok, _) => return None,
            (Ending::Raised, _) if job.allows_errors || self.stored.has_tag("raises-exception") => {
                return None;
            }
            (Ending::Raised, Some(Output::Error { ename, evalue, .. })) => {
                format!(
                    "raised {ename}: {}",
                    super::clip(evalue.lines().next().unwrap_or_default(), 400)
                )
            }
            (Ending::Raised, _) => "raised an error".into(),
            (Ending::Lost(cause), _) => format!("did not finish: {}", cause.trim_end()),
            (Ending::TimedOut | Ending::Unstoppable, _) if !job.stop.is_cancelled() => {
                format!("timed out after {} s", job.timeout.as_secs_f64())
            }
            (Ending::Stopped | Ending::TimedOut | Ending::Unstoppable, _) => "was stopped".into(),
            (Ending::Aborted | Ending::Queued | Ending::Unseen, _) => "did not finish".into(),
        };
        let traceback = error.map(|error| render::outputs(std::slice::from_ref(error)));
        let traceback = traceback.and_then(|text| Some(text.split_once('\n')?.1.trim().to_owned()));
        Some(CellFailure {
            cell_index: self.place,
            cause,
            traceback: traceback.unwrap_or_default(),
        })
    }
}

/// Saves as it goes.
pub async fn run_and_save(job: &Job<'_>) -> Result<Report, BatchError> {
    let (mut batch, mut next_save) = (Batch::open(job).await?, Instant::now() + SAVE_INTERVAL);
    batch.try_saving().await?;
    loop {
        let advanced = batch.advance().await;
        let goes_on = matches!(advanced, Ok(true));
        if !goes_on || Instant::now() >= next_save {
            let started = Instant::now();
            batch.save().await?;
            next_save = Instant::now() + SAVE_INTERVAL.max(10 * started.elapsed());
        }
        if !goes_on {
            return advanced.map(|_| batch.report);
        }
    }
}
