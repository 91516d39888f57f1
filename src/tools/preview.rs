//! What calls would do, for someone who is asked to approve them.

use std::collections::HashMap;

use super::ledger::{Ledger, python_index};
use super::{Call, Caller, Tools, registry, render};
use crate::protocol::{Diff, Step, ToolCall};

/// What a call does to a notebook's list of cells. Indexes are as the call gives them.
pub enum Effect<'a> {
    Create { overwrite: bool },
    Insert { index: i64, source: &'a str },
    Modify { index: i64, source: &'a str },
    Delete { index: i64 },
    Run { index: i64 },
}

impl Tools {
    /// A step for each call that is to one of our tools and would change something. The calls are
    /// played in order, so that each index means what it will mean when its call runs.
    pub async fn preview(&self, calls: &[(&ToolCall, Caller<'_>)]) -> Vec<Option<Step>> {
        let (mut notebooks, mut steps) = (HashMap::new(), Vec::new());
        for (request, caller) in calls {
            steps.push(self.preview_one(request, self.begin(caller), &mut notebooks).await);
        }
        steps
    }

    async fn preview_one(
        &self,
        request: &ToolCall,
        mut call: Call<'_>,
        notebooks: &mut HashMap<String, Vec<String>>,
    ) -> Option<Step> {
        let tool = registry::parse(request).ok()?;
        let Some((path, effect)) = tool.effect() else {
            let (title, diff) = tool.preview_file(&mut call)?;
            return Some(Step { title, diff: Some(diff), ..call.step });
        };
        let path = call.notebook(path).ok()?;
        if !notebooks.contains_key(&path) {
            let now = self.services.documents.read(&path).await.ok();
            // From here on the ledger holds the call to the cell and the text that are shown.
            now.as_ref().map(|now| Ledger::open(&call, now)?.save(&[])).transpose().ok()?;
            notebooks.insert(
                path.clone(),
                now.iter().flat_map(|now| &now.cells).map(|cell| cell.source.clone()).collect(),
            );
        }
        let (title, place, diff) = play(effect, notebooks.get_mut(&path)?)?;
        Some(Step { title: format!("{title} {path}"), cell_index: place, diff, ..call.step })
    }

    /// Takes note of a call that was turned down. If it would have moved cells, the indexes of the
    /// reply's later calls would name the wrong ones.
    pub async fn skip(&self, request: &ToolCall, caller: &Caller<'_>) -> Option<()> {
        let (tool, mut call) = (registry::parse(request).ok()?, self.begin(caller));
        let (path, effect) = tool.effect()?;
        if matches!(effect, Effect::Insert { .. } | Effect::Delete { .. } | Effect::Create { .. }) {
            let now = self.services.documents.read(&call.notebook(path).ok()?).await.ok()?;
            Ledger::open(&call, &now).ok()?.mark_shifted().ok()?;
        }
        Some(())
    }
}

/// The start of a title that ends with the notebook's path, the cell's place, and the change.
fn play(effect: Effect, cells: &mut Vec<String>) -> Option<(String, Option<usize>, Option<Diff>)> {
    let (verb, place, diff) = match effect {
        Effect::Create { overwrite: true } if !cells.is_empty() => {
            return Some((
                "Delete all cells of".into(),
                None,
                Some(render::diff(&std::mem::take(cells).join("\n\n"), "")),
            ));
        }
        Effect::Create { .. } => return Some(("Create".into(), None, None)),
        Effect::Insert { index, source } => {
            let place = python_index(index, cells.len() + 1)?;
            cells.insert(place, source.into());
            ("Add", place, render::diff("", source))
        }
        Effect::Modify { index, source } => {
            let place = python_index(index, cells.len())?;
            (
                "Edit",
                place,
                render::diff(&std::mem::replace(&mut cells[place], source.into()), source),
            )
        }
        Effect::Delete { index } => {
            let place = python_index(index, cells.len())?;
            ("Delete", place, render::diff(&cells.remove(place), ""))
        }
        Effect::Run { index } => {
            let place = python_index(index, cells.len())?;
            let lines: String = cells[place].lines().flat_map(|line| [" ", line, "\n"]).collect();
            ("Run", place, Diff { hunks: format!("@@\n{lines}"), added: 0, removed: 0 })
        }
    };
    Some((format!("{verb} cell {} of", place + 1), Some(place), Some(diff)))
}
