//! The tools that run cells.

use std::time::Duration;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::sync::watch;

use super::backlog::{Backlog, Ran};
use super::ledger::{Intent, Ledger};
use super::preview::Effect;
use super::receipts::Watch;
use super::registry::Tool;
use super::target::{Target, last};
use super::{Access, Call, Result, ToolError, refuse, render};
use crate::analysis::{self, Assessment};
use crate::document::{Anchor, LiveRun, Snapshot};
use crate::kernel::{Ending, Finished, Purpose, Run};
use crate::protocol::{CellKind, Json};
use crate::wire::Outputs;

/// Run a code cell, save its outputs and return them.
#[derive(Deserialize, JsonSchema)]
pub struct ExecuteCell {
    notebook_path: String,
    #[serde(flatten)]
    target: Target,
}

#[async_trait]
impl Tool for ExecuteCell {
    fn title(&self) -> String {
        format!("Running {}", self.target.or_last().title())
    }

    fn access(&self) -> Access {
        Access::Run
    }

    fn effect(&self) -> Option<(&str, Effect<'_>)> {
        let target = self.target.or_last();
        Some((&self.notebook_path, Effect::Run { first: target.clone(), last: target }))
    }

    async fn run(&self, call: &mut Call<'_>) -> Result<String> {
        let (path, mut news) = (call.notebook(&self.notebook_path)?, String::new());
        let pick = |now: &Snapshot| {
            let mut ledger = Ledger::open(call, now)?;
            let place = ledger.cell(&self.target.or_last(), Intent::Change)?;
            let kind = now.cells[place].kind;
            if kind != CellKind::Code {
                return refuse(format!(
                    "cell [{place}] of {} is a {} cell, and only code cells run.",
                    now.path,
                    render::kind(kind)
                ));
            }
            news += &ledger.news();
            ledger.save(&[]).map(|()| place)
        };
        let reading = call.services.documents.read_cell(&path, pick);
        let cell = call.unless_stopped(reading, || false).await?;
        Ok(run_cell(call, cell, None, &mut Backlog::default()).await? + &news)
    }
}

/// Run the cells from first to last, by default all. Stops at an error.
#[derive(Deserialize, JsonSchema)]
pub struct ExecuteCells {
    notebook_path: String,
    #[serde(default)]
    first: i64,
    #[serde(default = "last")]
    last: i64,
}

#[async_trait]
impl Tool for ExecuteCells {
    fn title(&self) -> String {
        if (self.first, self.last) == (0, -1) { "Running all cells" } else { "Running cells" }
            .into()
    }

    fn access(&self) -> Access {
        Access::Run
    }

    fn effect(&self) -> Option<(&str, Effect<'_>)> {
        let (first, last) = (Target::at(self.first), Target::at(self.last));
        Some((&self.notebook_path, Effect::Run { first, last }))
    }

    async fn run(&self, call: &mut Call<'_>) -> Result<String> {
        let path = call.notebook(&self.notebook_path)?;
        let now = call.look(&path).await?;
        let mut ledger = Ledger::open(call, &now)?;
        let (range, news) = (ledger.range(self.first, self.last)?, ledger.news());
        ledger.save(&[])?;
        let places = Vec::from_iter(range.filter(|place| now.cells[*place].has_code()));
        let (Some(first), Some(last)) = (places.first(), places.last()) else {
            return refuse("there is no code in those cells.");
        };
        let report = run_in_order(call, &now, &Errand::all(call, &now, &places)).await?;
        if first != last {
            call.step.title = format!("Ran cells {} to {}", first + 1, last + 1);
        }
        Ok(report + &news)
    }
}

/// A cell to run, and what the analysis says of it.
#[derive(Default)]
pub(super) struct Errand {
    pub place: usize,
    pub is_replay: bool,
    pub watch: Watch,
}

impl Errand {
    pub fn new(place: usize, assessment: &Assessment) -> Self {
        let written = assessment.written(place).iter().map(|name| (*name).into()).collect();
        Self { place, is_replay: false, watch: Watch { written, joins: assessment.joins(place) } }
    }

    fn all(call: &Call, now: &Snapshot, places: &[usize]) -> Vec<Self> {
        let assessed = call.services.lineage.assess(now, |assessment| {
            places.iter().map(|place| Self::new(*place, assessment)).collect()
        });
        assessed.unwrap_or_else(|| {
            places.iter().map(|&place| Self { place, ..Self::default() }).collect()
        })
    }
}

/// Stops at an error.
pub(super) async fn run_in_order(
    call: &mut Call<'_>,
    now: &Snapshot,
    errands: &[Errand],
) -> Result<String> {
    let (mut report, mut outputs, mut backlog) = (Vec::new(), Vec::new(), Backlog::default());
    for (done, errand) in errands.iter().enumerate() {
        let place = errand.place;
        let result = match find_again(call, &now.path, &now.anchor(place)).await {
            Ok(cell) => run_cell(call, cell, Some(errand), &mut backlog).await,
            Err(error) => Err(error),
        };
        outputs.extend(call.step.output.take().map(|text| format!("Cell {}:\n{text}", place + 1)));
        let is_refused = result.is_err();
        report.push(result.unwrap_or_else(|error| error.to_string()));
        if is_refused || !call.ok {
            let left = errands.len() - done - 1;
            report.insert(
                0,
                format!(
                    "stopped at cell [{place}]; {done} ran before it, and {left} after it did not."
                ),
            );
            call.step.output = (!is_refused).then(|| call.brief(&outputs.join("\n")));
            if is_refused && call.ok {
                call.step.title = format!("Stopped at cell {}", place + 1);
            }
            report.extend(backlog.finish(call).await.err().map(|error| error.to_string()));
            return refuse(report.join("\n"));
        }
    }
    if let Err(error) = backlog.finish(call).await {
        call.step.title = "Ran cells, whose outputs are not saved".into();
        return refuse(format!("the cells ran. {error}\n{}", report.join("\n")));
    }
    call.step.output = Some(call.brief(&outputs.join("\n")));
    Ok(report.join("\n"))
}

/// Runs a cell that was looked at or written a moment ago, if it still has that source.
pub(super) async fn run_found(call: &mut Call<'_>, path: &str, cell: &Anchor) -> Result<String> {
    let cell = find_again(call, path, cell).await?;
    run_cell(call, cell, None, &mut Backlog::default()).await
}

async fn find_again(call: &Call<'_>, path: &str, cell: &Anchor) -> Result<(Snapshot, usize, Json)> {
    let pick = |now: &Snapshot| match cell.find_in(&now.outline) {
        Some(place) if now.outline.0[place].digest == cell.outline.0[cell.index].digest => {
            Ok(place)
        }
        _ => refuse(
            "the cell was not run, because it has just been edited or deleted. Read it again.",
        ),
    };
    call.unless_stopped(call.services.documents.read_cell(path, pick), || false).await
}

/// The outputs of an `errand`, which is one of several, may be left in the backlog.
async fn run_cell(
    call: &mut Call<'_>,
    (start, place, old_cell): (Snapshot, usize, Json),
    errand: Option<&Errand>,
    backlog: &mut Backlog,
) -> Result<String> {
    let may_wait = errand.is_some();
    let errand = match errand {
        Some(errand) => errand,
        None => &Errand::all(call, &start, &[place])[0],
    };
    match backlog.is_empty() {
        true => call.services.lineage.observe(&start),
        false => call.services.lineage.follow(&start),
    }
    call.point_at(&start.path, &start.cells[place].id, place);
    let (mut live, file) =
        (LiveRun::new(&start, place), call.services.notebooks.track(&start.path));
    let (run, outputs) = call.new_run(&start.cells[place].source, Purpose::Cell, &start);
    let (services, run) = (call.services, Run { gauge: errand.watch.expression(), ..run });
    let showing = async {
        live.stream(&services.documents, outputs.clone()).await;
        std::future::pending().await
    };
    let running = async {
        tokio::select! {
            finished = services.kernels.run(&start.path, run) => finished,
            never = showing => never,
        }
    };
    let finished = (backlog.during(call, running).await)
        .map_err(|error| ToolError::Refused(format!("cell [{place}] was not run: {error}.")))?;
    let outputs = outputs.borrow().clone();
    let has_run = !matches!(finished.ending, Ending::Aborted | Ending::Queued);
    call.note_kernel(&start, &finished, outputs.execution_count.filter(|_| has_run));
    if has_run {
        let (cell, counter) = (&start.cells[place], outputs.execution_count);
        call.record_run(
            &start.path,
            Some(&cell.id),
            &cell.source,
            &finished,
            counter,
            errand.is_replay,
        );
    }
    if let Some(moved) = file.and_then(|file| file.moved_to())
        && let Err(error) = call.services.note_rename(start.path.clone(), moved)
    {
        call.note(error);
    }
    let (list, count, path) = (outputs.list(0), outputs.execution_count, start.path.clone());
    let ran = Ran { start, place, live, old_cell, outputs, kernel: finished.kernel, has_run };
    let stored = backlog.add(call, ran, may_wait && finished.ending == Ending::Ok).await;

    let (number, problem) = (place + 1, problem(&finished.ending, call.services.execute_timeout));
    call.ok = finished.ending == Ending::Ok;
    call.step.title = match &problem {
        Some((fate, _)) => format!("Cell {number} {fate}"),
        None if call.ok => format!("Ran cell {number}"),
        None => format!("Cell {number} raised an error"),
    };
    let count = count.map_or(" ".into(), |count| count.to_string());
    let shown = call.bounded(render::outputs(&list)) + &call.attach_plots(&list);
    let mut report = format!("Cell [{place}] In[{count}] of {path}:\n{shown}");
    for receipt in errand.watch.receipts(&finished.readings) {
        report.extend([if receipt.stands_out { "\nWarning: " } else { "\nData: " }, &receipt.text]);
        call.step.receipts.push(receipt);
    }
    call.step.output = (problem.is_none() && stored.is_ok()).then(|| call.brief(&shown));
    match (problem.map(|(_, problem)| problem), stored) {
        (None, Ok(())) => Ok(report),
        (Some(problem), Ok(())) if !has_run => refuse(problem),
        (Some(problem), Err(error)) if !has_run => refuse(format!("{problem} {error}")),
        (Some(problem), Ok(())) => refuse(format!("{problem}\n{report}")),
        (problem, Err(error)) => {
            refuse(format!("{} {error}\n{report}", problem.as_deref().unwrap_or("the cell ran.")))
        }
    }
}

impl Call<'_> {
    pub(super) fn new_run(
        &self,
        code: &str,
        purpose: Purpose,
        notebook: &Snapshot,
    ) -> (Run, watch::Receiver<Outputs>) {
        let (sender, outputs) = watch::channel(Outputs::default());
        let run = Run {
            code: code.into(),
            purpose,
            kernel: notebook.kernel.clone(),
            timeout: self.timeout(),
            gauge: None,
            stop: self.caller.stop.clone(),
            outputs: sender,
        };
        (run, outputs)
    }

    pub(super) fn record_run(
        &self,
        path: &str,
        cell: Option<&str>,
        source: &str,
        finished: &Finished,
        counter: Option<u64>,
        is_replay: bool,
    ) {
        let run = analysis::Run {
            cell: cell.map(Into::into),
            source: source.into(),
            counter,
            kernel: Some(finished.kernel.clone()),
            has_failed: finished.ending != Ending::Ok,
            stamp: 0,
        };
        self.services.lineage.record(path, run, is_replay);
    }

    pub(super) fn note_kernel(
        &mut self,
        notebook: &Snapshot,
        finished: &Finished,
        counter: Option<u64>,
    ) {
        finished.notes.iter().for_each(|note| self.note(note));
        let ledger = Ledger::open(self, notebook);
        if ledger
            .and_then(|mut ledger| ledger.changes_kernel(&finished.kernel, counter))
            .unwrap_or(false)
        {
            self.note("The kernel has restarted since the last run, so earlier variables and imports are gone.");
        }
    }
}

/// What went wrong apart from an exception in the code: words for a step's title, and for the model.
pub(super) fn problem(ending: &Ending, timeout: Duration) -> Option<(&'static str, String)> {
    let timeout_seconds = timeout.as_secs_f64();
    Some(match ending {
        Ending::Ok | Ending::Raised => return None,
        Ending::TimedOut => (
            "timed out",
            format!(
                "the cell timed out after {timeout_seconds} s and was interrupted; its output so far is kept. \
                 Make it faster, or ask the user to raise LANGSTAGE_EXECUTE_TIMEOUT."
            ),
        ),
        Ending::Stopped => ("was interrupted", "the turn was cut short, so the cell was interrupted; its output so far is kept.".into()),
        Ending::Unstoppable => (
            "is still running",
            "the cell ignored its interrupt and is still running, so no other can run. Wait, or restart the kernel.".into(),
        ),
        Ending::Aborted => (
            "was aborted",
            "the kernel aborted the cell without running it, because a cell ahead of it failed. Its old outputs are kept. Run it again.".into(),
        ),
        Ending::Queued => (
            "did not start",
            "the cell did not start, because other code got in ahead of it. It will be interrupted if it starts. Its old outputs are kept.".into(),
        ),
        Ending::Unseen => (
            "ended unseen",
            "the kernel finished with the cell while the connection was down, so whether it succeeded is unknown. Check before you repeat it.".into(),
        ),
        Ending::Lost(cause) => (
            "did not finish",
            format!("{cause} before the cell finished; its output so far is kept. If the kernel has ended, its variables are gone: rerun the cells that you need."),
        ),
    })
}
