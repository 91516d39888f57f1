//! Stores the outputs of runs. Those of quick cells in a row share a save.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use super::undo::Change;
use super::{Call, Result, ToolError, refuse};
use crate::document::{Edited, LiveRun, Snapshot};
use crate::ipynb::StoredCell;
use crate::protocol::{CellKind, Json, Op};
use crate::wire::Outputs;

/// After a save, cells run for so many times as long before the next.
const REST: u32 = 4;
const LONGEST_REST: Duration = Duration::from_secs(3);
const TAKEN_OVER: &str =
    "The user reran or deleted this cell while it ran, so these outputs are not in the notebook.";

/// A cell that the kernel has done with.
pub struct Ran {
    pub start: Snapshot,
    pub place: usize,
    pub live: LiveRun,
    pub old_cell: Json,
    pub outputs: Outputs,
    pub kernel: String,
    /// If not, a tab gets the old outputs back.
    pub has_run: bool,
}

#[derive(Default)]
pub struct Backlog {
    waiting: Vec<Ran>,
    rests_until: Option<Instant>,
    /// The places of cells whose save has failed, and the first cause, until they are reported.
    unsaved: Vec<usize>,
    cause: Option<ToolError>,
}

impl Ran {
    /// Gives the cell its outputs, wherever it has moved.
    fn op(&self, now: &Snapshot) -> Option<Op> {
        let Self { start, place, has_run, .. } = self;
        let StoredCell { outputs, execution_count, trusted, .. } = match has_run {
            true => StoredCell {
                outputs: self.outputs.list(0).iter().map(Json::of).collect(),
                execution_count: self.outputs.execution_count,
                trusted: true,
                ..StoredCell::default()
            },
            false => StoredCell::of(&self.old_cell),
        };
        let cell = &now.cells[start.anchor(*place).find_in(&now.outline)?];
        // A tab tells us of a rerun. In a file it shows as a counter that we have not seen.
        let known = [None, execution_count, start.cells[*place].execution_count];
        let is_rerun = !now.is_on_screen() && !known.contains(&cell.execution_count);
        let is_ours = cell.kind == CellKind::Code && !self.live.is_taken_over && !is_rerun;
        (is_ours && (*has_run || now.is_on_screen())).then(|| Op::SetOutputs {
            id: cell.id.clone(),
            outputs,
            execution_count,
            trusted,
        })
    }
}

impl Backlog {
    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Stores it at once, unless it `may_wait` and the last save was a moment ago.
    pub async fn add(&mut self, call: &mut Call<'_>, ran: Ran, may_wait: bool) -> Result<()> {
        let place = ran.place;
        self.waiting.push(ran);
        let is_resting = self.rests_until.is_some_and(|time| Instant::now() < time);
        if !(may_wait && is_resting) || self.cause.is_some() {
            self.store(call).await;
        }
        self.report(Some(place))
    }

    pub async fn finish(mut self, call: &mut Call<'_>) -> Result<()> {
        self.store(call).await;
        self.report(None)
    }

    /// So that no outputs wait for a slow cell.
    pub async fn during<T>(&mut self, call: &mut Call<'_>, run: impl Future<Output = T>) -> T {
        let ended = CancellationToken::new();
        let running = async { (run.await, ended.cancel()).0 };
        let storing = async {
            if let Some(time) = self.rests_until
                && ended.run_until_cancelled(sleep_until(time)).await.is_some()
            {
                self.store(call).await;
            }
        };
        tokio::join!(running, storing).0
    }

    async fn store(&mut self, call: &mut Call<'_>) {
        let (services, began) = (call.services, Instant::now());
        let mut groups = vec![std::mem::take(&mut self.waiting)];
        while let Some(mut group) = groups.pop().filter(|group| !group.is_empty()) {
            let (documents, path) = (&services.documents, &group[group.len() - 1].start.path);
            let runs = Vec::from_iter(group.iter().map(|ran| &*ran.live.id));
            let plan = |now: &Snapshot| {
                let ops = group.iter().map(|ran| ran.op(now)).collect::<Option<_>>();
                Result::Ok(ops.unwrap_or_default())
            };
            let edited = documents.edit(path, &runs, plan).await;
            // The user has one of the cells, which must not cost the others their outputs.
            if group.len() > 1 && edited.as_ref().is_ok_and(|edited| !is_applied(edited)) {
                groups.extend([group.split_off(group.len() / 2), group]);
                continue;
            }
            if let Err(error) = edited.and_then(|edited| record(call, &group, edited)) {
                self.unsaved.extend(group.iter().map(|ran| ran.place));
                self.cause.get_or_insert(error);
            }
            for Ran { start, place, outputs, kernel, .. } in &group {
                call.displays.update(documents, start, *place, outputs, kernel).await;
            }
            self.rests_until = Some(Instant::now() + LONGEST_REST.min(REST * began.elapsed()));
        }
    }

    /// `own` is the cell that the words are about.
    fn report(&mut self, own: Option<usize>) -> Result<()> {
        let Some(cause) = self.cause.take() else { return Ok(()) };
        let unsaved = std::mem::take(&mut self.unsaved);
        if own.is_some_and(|own| unsaved == [own]) {
            return refuse(format!("Its outputs were not saved: {cause}"));
        }
        let cells = Vec::from_iter(unsaved.iter().map(|place| format!("[{place}]"))).join(", ");
        refuse(format!("The outputs of {cells} were not saved: {cause}"))
    }
}

fn is_applied(edited: &Edited) -> bool {
    !edited.ops.is_empty() && edited.saved.is_some()
}

fn record(call: &mut Call<'_>, group: &[Ran], mut edited: Edited) -> Result<()> {
    let path = edited.before.path.clone();
    call.step.path = Some(path.clone());
    call.latest = edited.saved.is_some().then(|| edited.result());
    if path != group[0].start.path {
        call.note(format!("The notebook has been renamed to {path}."));
    }
    if !group.iter().any(|ran| ran.has_run) {
        return Ok(());
    }
    if !is_applied(&edited) {
        call.note(TAKEN_OVER);
        return Ok(());
    }
    let told = call.tell_of_save(&edited);
    edited.old_cells = group.iter().map(|ran| Some(ran.old_cell.clone())).collect();
    for ran in group {
        let own = edited.take_first(1);
        // Undoing the edit that led to this run takes its outputs with it.
        if ran.has_run && call.step.diff.is_none() {
            call.keep_for_undo(&path, &Change::of_cells(&own));
        }
    }
    told
}
