//! From a call that changes cells to its operations, and from those to a saved, recorded edit.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};

use super::ledger::{Intent, Ledger};
use super::preview::Effect;
use super::registry::{self, Tool};
use super::target::{Target, python_index};
use super::undo::Change;
use super::{Access, Call, Result, refuse};
use crate::document::{Edited, Snapshot};
use crate::ipynb::{new_cell, new_cell_id};
use crate::protocol::{CellKind, CellSummary, Op, ToolCall};

/// A saved edit, and the place of the cell that it concerns.
pub type Applied = (Edited, usize);

fn plan(
    call: &Call,
    tool: &dyn Tool,
    ledger: &mut Ledger,
    now: &Snapshot,
) -> Result<(Vec<Op>, usize)> {
    let above = |gap: usize| now.cells[..gap].last().map(|cell| cell.id.clone());
    match tool.effect().map(|(_, effect)| effect) {
        Some(Effect::Insert { at, source, kind }) => {
            let place = ledger.gap(&at)?;
            let (id, cell) = (new_cell_id(), new_cell(kind, source));
            Ok((vec![Op::Insert { id, after: above(place), cell }], place))
        }
        Some(Effect::Modify(edit)) => {
            let place = ledger.cell(&edit.target, Intent::Change)?;
            let CellSummary { id, source, kind, editable, .. } = &*now.cells[place];
            let new =
                edit.applied_to(source, |text| call.services.secrets.restore(text, source))?;
            let id = id.clone();
            let op = match kind {
                _ if !editable => return locked(now, place, "editable"),
                CellKind::Unknown => {
                    return refuse(format!(
                        "cell [{place}] has a type that only a newer Jupyter knows. Leave it as it is."
                    ));
                }
                CellKind::Code if *source == new && edit.execute => None,
                CellKind::Code if *source == new => Some(Op::SetOutputs {
                    id,
                    outputs: Vec::new(),
                    execution_count: None,
                    trusted: true,
                }),
                _ => Some(Op::SetSource { id, expected: source.clone(), source: new }),
            };
            Ok((op.into_iter().collect(), place))
        }
        Some(Effect::Delete(target)) => {
            let place = ledger.cell(target, Intent::Remove)?;
            Ok((vec![deletion(now, place)?], place))
        }
        Some(Effect::Move { cell, to: index }) => {
            let (from, last) = (ledger.cell(cell, Intent::Remove)?, now.cells.len() - 1);
            let Some(to) = python_index(index, now.cells.len()) else {
                return refuse(format!(
                    "to_index is out of range. Use 0 to {last}, or -1 for the end."
                ));
            };
            let gap = if index == -1 { -1 } else { (to + usize::from(to > from)) as i64 };
            let (id, after) = (now.cells[from].id.clone(), above(ledger.gap(&Target::at(gap))?));
            Ok((Vec::from_iter((from != to).then_some(Op::Move { id, after })), from))
        }
        _ => unreachable!("only the tools that edit a cell come here"),
    }
}

pub fn deletion(now: &Snapshot, place: usize) -> Result<Op> {
    let cell = &now.cells[place];
    if !cell.deletable {
        return locked(now, place, "deletable");
    }
    Ok(Op::Delete { id: cell.id.clone(), expected: cell.source.clone() })
}

fn locked<T>(now: &Snapshot, place: usize, key: &str) -> Result<T> {
    refuse(format!(
        "cell [{place}] of {} is locked: its metadata has {key}=false. Ask the user to unlock it, or add a new cell.",
        now.path
    ))
}

/// Makes the tool's edit, unless that was saved with its neighbours'. Also returns the cell's
/// place, and what else the model should hear.
pub async fn apply(call: &mut Call<'_>, tool: &dyn Tool) -> Result<(Edited, usize, String)> {
    let path = call.notebook(tool.effect().map_or("", |(path, _)| path))?;
    let (edited, place) = match call.applied.take() {
        Some(applied) => applied?,
        None => {
            let mut place = 0;
            let planned = |now: &Snapshot| {
                let (ops, found) = plan(call, tool, &mut Ledger::open(call, now)?, now)?;
                place = found;
                Ok(ops)
            };
            (save(call, &path, planned).await?, place)
        }
    };
    record(call, &edited).map(|news| (edited, place, news))
}

pub async fn save(
    call: &Call<'_>,
    path: &str,
    mut plan: impl FnMut(&Snapshot) -> Result<Vec<Op>>,
) -> Result<Edited> {
    let is_planned = AtomicBool::new(false);
    let editing = call.services.documents.edit(path, &[], |now| {
        is_planned.store(true, Ordering::Relaxed);
        plan(now)
    });
    let edited = call.unless_stopped(editing, || is_planned.load(Ordering::Relaxed)).await?;
    call.services.lineage.observe(&edited.before);
    Ok(edited)
}

/// Enters a saved edit in the ledger and for undo. Returns what else the model should hear.
pub fn record(call: &mut Call<'_>, edited: &Edited) -> Result<String> {
    call.latest = Some(edited.result());
    let mut ledger = Ledger::open(call, &edited.before)?;
    let news = ledger.news();
    if let Err(error) = ledger.save(&edited.ops) {
        call.note(error);
    }
    if !edited.ops.is_empty() {
        call.keep_for_undo(&edited.before.path, &Change::of_cells(edited));
    }
    call.tell_of_save(edited).map(|()| news)
}

/// The first of the calls, as far as they edit cells of one notebook and run nothing.
pub fn neighbours<'a>(calls: impl IntoIterator<Item = &'a ToolCall>) -> Vec<Box<dyn Tool>> {
    let mut first_path = None;
    let tools = calls.into_iter().map_while(|call| registry::parse(call).ok());
    let edits = tools.take_while(|tool| match tool.effect() {
        Some((
            path,
            Effect::Insert { .. } | Effect::Modify(_) | Effect::Delete(_) | Effect::Move { .. },
        )) => {
            tool.access() == Access::Edit
                && *first_path.get_or_insert_with(|| path.to_owned()) == path
        }
        _ => false,
    });
    edits.collect()
}

/// Saves their edits as one, up to the first that is refused or that comes back to a cell. Each is
/// planned on the notebook and the ledger as those before it leave them.
pub async fn apply_together(call: &mut Call<'_>, tools: &[Box<dyn Tool>]) -> Vec<Result<Applied>> {
    let Some(Ok(path)) = tools[0].effect().map(|(path, _)| call.notebook(path)) else {
        return Vec::new();
    };
    // Each edit's number of operations, and its place.
    let mut parts = Vec::new();
    let planned = |now: &Snapshot| {
        let (mut all, mut cells, mut now, mut seen) =
            (Vec::new(), HashSet::new(), now.after(&[]), None);
        parts.clear();
        for tool in tools {
            let mut ledger = Ledger::draft(call, &now, seen.take())?;
            let Ok((ops, place)) = plan(call, &**tool, &mut ledger, &now) else { break };
            if !ops.iter().all(|op| cells.insert(op.cell_id().to_owned())) {
                break;
            }
            ledger.save(&ops)?;
            seen = Some(ledger.into_seen());
            now = now.after(&ops);
            parts.push((ops.len(), place));
            all.extend(ops);
        }
        Ok(all)
    };
    match save(call, &path, planned).await {
        Ok(mut all) => {
            parts.into_iter().map(|(count, place)| Ok((all.take_first(count), place))).collect()
        }
        Err(error) => parts.iter().map(|_| refuse(error.to_string())).collect(),
    }
}
