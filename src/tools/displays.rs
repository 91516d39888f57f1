//! Display ids that outlive their run: a later cell can update what an earlier one shows.

use std::collections::HashMap;

use parking_lot::Mutex;

use super::{Result, refuse};
use crate::document::{Anchor, Documents, Snapshot};
use crate::ipynb::{Output, StoredCell};
use crate::protocol::{Json, Op};
use crate::wire::Outputs;

/// How many cells of a notebook can still be updated.
const REMEMBERED_CELLS: usize = 200;

/// By notebook.
#[derive(Default)]
pub struct Displays(Mutex<HashMap<String, Vec<Showing>>>);

/// A cell that we ran, and the display id at each position of its outputs.
#[derive(Clone)]
struct Showing {
    cell: Anchor,
    kernel: String,
    execution_count: Option<u64>,
    displays: Vec<(usize, String)>,
}

impl Displays {
    /// Applies a run's updates to earlier cells, and remembers the displays that it shows itself.
    pub async fn update(
        &self,
        documents: &Documents,
        start: &Snapshot,
        place: usize,
        run: &Outputs,
        kernel: &str,
    ) {
        let is_updated = |id: &String| run.updates.contains_key(id);
        let earlier: Vec<_> = {
            let mut notebooks = self.0.lock();
            let cells = notebooks.entry(start.path.clone()).or_default();
            cells.retain(|cell| cell.kernel == kernel);
            cells.drain(..cells.len().saturating_sub(REMEMBERED_CELLS));
            let earlier = cells
                .iter()
                .filter(|cell| cell.displays.iter().any(|(_, id)| is_updated(id)))
                .cloned()
                .collect();
            let displays: Vec<_> =
                run.displays().map(|(index, id)| (index, id.to_owned())).collect();
            if !displays.is_empty() {
                cells.push(Showing {
                    cell: start.anchor(place),
                    kernel: kernel.into(),
                    execution_count: run.execution_count,
                    displays,
                });
            }
            earlier
        };
        for showing in earlier {
            // A cell that is gone, or has run again, no longer shows the display.
            let _ = showing.refresh(documents, &start.path, run).await;
        }
    }
}

impl Showing {
    async fn refresh(&self, documents: &Documents, path: &str, run: &Outputs) -> Result<()> {
        let find = |now: &Snapshot| match self.cell.find_in(&now.outline) {
            Some(place) if now.cells[place].execution_count == self.execution_count => Ok(place),
            _ => refuse("the cell has changed"),
        };
        let StoredCell { mut outputs, execution_count, trusted, .. } =
            StoredCell::of(&documents.read_cell(path, find).await?.2);
        for (index, id) in &self.displays {
            if let Some(update) = run.updates.get(id)
                && let Some(mut output) =
                    outputs.get(*index).and_then(|json| Output::stored(json.get()))
            {
                update.apply(&mut output);
                outputs[*index] = Json::of(&output);
            }
        }
        let plan = |now: &Snapshot| {
            Ok(vec![Op::SetOutputs {
                id: now.cells[find(now)?].id.clone(),
                outputs: outputs.clone(),
                execution_count,
                trusted,
            }])
        };
        documents.edit(path, &[], plan).await.map(drop)
    }
}
