//! Sets a notebook's stored outputs against those of a fresh run.

use serde::Serialize;

use super::{Batch, BatchError, Job, Report, compare};
use crate::tools::{count, render};

#[derive(Serialize)]
pub struct Difference {
    pub cell_index: usize,
    /// The lines of a unified diff, from the stored outputs to the fresh ones.
    pub diff: String,
}

/// Changes neither the notebook nor its own kernel.
pub async fn check(job: &Job<'_>) -> Result<Report, BatchError> {
    let mut batch = Batch::open(job).await?;
    while batch.advance().await? {}
    let Batch { cells, mut report, .. } = batch;
    let succeeded = &cells[..report.cells_run - usize::from(report.failure.is_some())];
    let mut unrun = 0;
    for cell in succeeded.iter().filter(|cell| !cell.stored.has_tag("nbval-ignore-output")) {
        if cell.stored.execution_count.is_none() && cell.stored.outputs.is_empty() {
            unrun += 1;
            continue;
        }
        report.cells_compared += 1;
        let stored = render::stored_outputs(&cell.stored);
        let diff = compare::difference(&cell.stored.source, &stored, &cell.outputs);
        report.differences.extend(diff.map(|diff| Difference { cell_index: cell.place, diff }));
    }
    if unrun > 0 && report.cells_compared > 0 {
        report.notes.push(format!("{} had no stored outputs to compare.", count(unrun, "cell")));
    }
    Ok(report)
}
