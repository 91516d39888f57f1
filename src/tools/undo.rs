//! Takes back what tools did, and keeps what the user has done since.

use serde::{Deserialize, Serialize};

use super::{Result, Tools, files, refuse};
use crate::document::{Edited, Outline, Snapshot};
use crate::ipynb::StoredCell;
use crate::protocol::{CellKind, CellSummary, Event, Json, Kept, Op, Saved, UndoTarget};
use crate::store::{StoreError, StoredChange};

/// What one tool call did, as it is stored.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Cells {
        before: Outline,
        ops: Vec<Op>,
        /// For each operation, the JSON text of the cell that it changed or deleted.
        old_cells: Vec<Option<String>>,
    },
    Created {
        /// The unreadable file that the notebook replaced.
        replaced: Option<String>,
    },
    File {
        before: Option<String>,
        after: String,
    },
}

impl Change {
    pub fn of_cells(edited: &Edited) -> Self {
        let mut ops = edited.ops.clone();
        for op in &mut ops {
            if let Op::SetOutputs { outputs, .. } = op {
                outputs.clear();
            }
        }
        let old_cells = edited
            .old_cells
            .iter()
            .map(|cell| cell.as_ref().map(|json| json.get().to_owned()))
            .collect();
        Self::Cells { before: Outline::clone(&edited.before.outline), ops, old_cells }
    }
}

impl Tools {
    /// Undoes the newest change first, and returns the `undone` event, unless there is nothing to
    /// undo. A change that is kept can be tried again.
    pub async fn undo(
        &self,
        thread: &str,
        target: UndoTarget,
    ) -> std::result::Result<Option<Event>, StoreError> {
        let (mut undone, mut kept) = (Vec::new(), Vec::new());
        for StoredChange { id, path, change } in self.services.store.changes(thread, target)? {
            match self.revert(&path, &change).await {
                Ok(()) => {
                    self.services.store.remove_change(id)?;
                    undone.push(id);
                }
                Err(reason) => kept.push(Kept { change: id, reason: reason.to_string() }),
            }
        }
        Ok((undone.len() + kept.len() > 0).then_some(Event::Undone { undone, kept }))
    }

    async fn revert(&self, path: &str, change: &Change) -> Result<()> {
        let documents = &self.services.documents;
        match change {
            Change::Cells { before, ops, old_cells } => {
                match documents
                    .edit(path, &[], |now| inverse(before, ops, old_cells, now))
                    .await?
                    .saved
                {
                    Some(Saved::Failed { reason }) => refuse(format!(
                        "It is undone on screen, but {path} could not be saved: {reason}."
                    )),
                    _ => Ok(()),
                }
            }
            Change::Created { replaced } => {
                match documents.uncreate(path, replaced.as_deref()).await? {
                    true => Ok(()),
                    false => refuse(format!("{path} is kept, because it has later work in it.")),
                }
            }
            Change::File { before, after } => {
                let restore = |now: Option<&str>| match (now, before) {
                    _ if now == Some(after) || now == before.as_deref() => Ok(before.clone()),
                    (Some(now), Some(before)) => merge(after, now, before, path).map(Some),
                    (Some(_), None) => {
                        refuse(format!("{path} is kept, because it has been edited since."))
                    }
                    (None, _) => refuse(format!("{path} has been deleted since.")),
                };
                files::rewrite(&self.services.files.resolve(path)?, restore).map(drop)
            }
        }
    }
}

/// The text from before the agent's change, with the user's later edits.
fn merge(agents: &str, now: &str, before: &str, what: &str) -> Result<String> {
    // A last line with no newline would clash with any line added below it.
    let [agents, now, before] = [agents, now, before].map(|text| format!("{text}\n"));
    match diffy::merge(&agents, &now, &before) {
        Ok(merged) => Ok(merged.strip_suffix('\n').unwrap_or(&merged).to_owned()),
        Err(_) => refuse(format!(
            "The same lines of {what} have been edited since. Undo any later step first."
        )),
    }
}

fn inverse(
    before: &Outline,
    ops: &[Op],
    old_cells: &[Option<String>],
    now: &Snapshot,
) -> Result<Vec<Op>> {
    let mut after = before.clone();
    after.record(ops);
    let places = after.find_in(&now.outline);
    let find = |id: &str| places[after.position(id)?].map(|place| (place + 1, &*now.cells[place]));
    let was_below = |id: &str| {
        let above = &before.0[..before.position(id).unwrap_or_default()];
        above.iter().rev().find_map(|mark| find(&mark.id)).map(|(_, cell)| cell.id.clone())
    };
    let mut inverse = Vec::new();
    for (op, old) in ops.iter().zip(old_cells).rev() {
        let old = old.clone().and_then(|json| Json::parse(json).ok());
        let old_outputs = |cell: &CellSummary| {
            let StoredCell { outputs, execution_count, trusted, .. } =
                StoredCell::of(old.as_ref()?);
            (cell.kind == CellKind::Code).then(|| Op::SetOutputs {
                id: cell.id.clone(),
                outputs,
                execution_count,
                trusted,
            })
        };
        match (op, find(op.cell_id())) {
            (Op::Insert { cell: inserted, .. }, Some((number, cell))) => {
                if cell.source != StoredCell::of(inserted).source {
                    return refuse(format!(
                        "Cell {number} is kept, because it has been edited since."
                    ));
                }
                inverse.push(Op::Delete { id: cell.id.clone(), expected: cell.source.clone() });
            }
            (Op::SetSource { expected: old_source, source: agents, .. }, Some((number, cell))) => {
                let source = merge(agents, &cell.source, old_source, &format!("cell {number}"))?;
                let is_exact = source == *old_source;
                inverse.push(Op::SetSource {
                    id: cell.id.clone(),
                    expected: cell.source.clone(),
                    source,
                });
                inverse.extend(old_outputs(cell).filter(|_| is_exact));
            }
            (Op::SetSource { .. }, None) => return refuse("The cell has been deleted since."),
            (Op::SetOutputs { execution_count, .. }, Some((number, cell))) => {
                if cell.execution_count != *execution_count {
                    return refuse(format!(
                        "Cell {number} keeps its outputs, because it has been run or cleared since."
                    ));
                }
                inverse.extend(old_outputs(cell));
            }
            (Op::Delete { id, .. }, _) => {
                let Some(cell) = old else { return refuse("The deleted cell was not recorded.") };
                inverse.push(Op::Insert { id: id.clone(), after: was_below(id), cell });
            }
            (Op::Move { id, .. }, Some((_, cell))) => {
                inverse.push(Op::Move { id: cell.id.clone(), after: was_below(id) });
            }
            (Op::Insert { .. } | Op::Move { .. } | Op::SetOutputs { .. }, None) => {}
        }
    }
    Ok(inverse)
}
