//! What calls would do, for someone who is asked to approve them.

use std::collections::HashMap;
use std::sync::Arc;

use super::edit::ModifyCell;
use super::ledger::Ledger;
use super::target::{Named, Target, python_index};
use super::{Access, Call, Caller, Services, Tools, registry, render};
use crate::document::Snapshot;
use crate::ipynb::{new_cell, summary_after};
use crate::protocol::{CellKind, CellSummary, Diff, Op, Step, ToolCall};

/// What a call does to a notebook's list of cells, or to its kernel.
pub enum Effect<'a> {
    Create { overwrite: bool },
    Insert { at: Target, source: &'a str, kind: CellKind },
    Modify(&'a ModifyCell),
    Delete(&'a Target),
    Move { cell: &'a Target, to: i64 },
    Run { first: Target, last: Target },
    RunStale,
    Kernel { verb: &'static str, code: &'a str },
}

/// A notebook as it is, and its cells as they will be when the calls before have run.
struct Foreseen {
    now: Option<Snapshot>,
    cells: Vec<CellSummary>,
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
        notebooks: &mut HashMap<String, Foreseen>,
    ) -> Option<Step> {
        let tool = registry::parse(request).ok()?;
        let Some((path, effect)) = tool.effect() else {
            let (title, diff) = tool.preview_file(&mut call)?;
            return Some(Step { title, diff: Some(diff), ..call.step });
        };
        let path = call.notebook(path).ok()?;
        if !notebooks.contains_key(&path) {
            let now = call.look(&path).await.ok();
            // From here on the ledger holds the call to the cell and the text that are shown.
            now.as_ref().map(|now| Ledger::open(&call, now)?.mark_previewed()).transpose().ok()?;
            let cells = now.iter().flat_map(|now| &now.cells).map(|cell| CellSummary::clone(cell));
            notebooks.insert(path.clone(), Foreseen { cells: cells.collect(), now });
        }
        let also = if tool.access() == Access::Run { " and run" } else { "" };
        let (title, place, diff) = play(effect, also, notebooks.get_mut(&path)?, &self.services)?;
        Some(Step { title: format!("{title} {path}"), cell_index: place, diff, ..call.step })
    }

    /// Takes note of a call that was turned down. If it would have moved cells, the indexes of the
    /// reply's later calls would name the wrong ones.
    pub async fn skip(&self, request: &ToolCall, caller: &Caller<'_>) -> Option<()> {
        let (tool, mut call) = (registry::parse(request).ok()?, self.begin(caller));
        let (path, effect) = tool.effect()?;
        // An approval of a later run was for the cell as this edit would have left it.
        if !matches!(effect, Effect::Run { .. } | Effect::RunStale | Effect::Kernel { .. }) {
            let path = call.notebook(path).ok()?;
            let now = call.look(&path).await.ok()?;
            let mut ledger = Ledger::open(&call, &now).ok()?;
            match effect {
                Effect::Modify(edit) => ledger.mark_unedited(&edit.target).ok()?,
                _ => ledger.mark_shifted().ok()?,
            }
        }
        Some(())
    }
}

/// The start of a title that ends with the notebook's path, the cell's place, and the change.
fn play(
    effect: Effect,
    also: &str,
    Foreseen { now, cells }: &mut Foreseen,
    services: &Services,
) -> Option<(String, Option<usize>, Option<Diff>)> {
    let meant = |target: &Target| target.as_meant(|id| cells.iter().any(|cell| cell.id == id));
    let find = |target: &Target| meant(target).among(cells.iter().map(|cell| cell.id.as_str()));
    let (verb, place, diff) = match effect {
        Effect::Create { overwrite: true } if !cells.is_empty() => {
            let sources = Vec::from_iter(cells.drain(..).map(|cell| cell.source)).join("\n\n");
            return Some(("Delete all cells of".into(), None, Some(render::diff(&sources, ""))));
        }
        Effect::Create { .. } => return Some(("Create".into(), None, None)),
        Effect::Kernel { verb, code } => {
            return Some((verb.into(), None, (!code.is_empty()).then(|| render::listing(code))));
        }
        Effect::Insert { at, source, kind } => {
            let place = match meant(&at).named()? {
                Named::Id(_) => find(&at)? + 1,
                Named::Index(index) => python_index(index, cells.len() + 1)?,
            };
            let new = Op::Insert { id: String::new(), after: None, cell: new_cell(kind, source) };
            cells.insert(place, summary_after(&new, None)?);
            (format!("Add{also}"), place, render::diff("", source))
        }
        Effect::Modify(edit) => {
            let place = find(&edit.target)?;
            let old = &cells[place].source;
            let new = edit.applied_to(old, |text| services.secrets.restore(text, old)).ok()?;
            let old = std::mem::replace(&mut cells[place].source, new);
            (format!("Edit{also}"), place, render::whole_diff(&old, &cells[place].source))
        }
        Effect::Delete(target) => {
            let place = find(target)?;
            ("Delete".into(), place, render::diff(&cells.remove(place).source, ""))
        }
        Effect::Move { cell, to } => {
            let (place, to) = (find(cell)?, python_index(to, cells.len())?);
            let moved = cells.remove(place);
            let diff = render::listing(&moved.source);
            cells.insert(to, moved);
            return Some((
                format!("Move cell {} to place {} of", place + 1, to + 1),
                Some(place),
                Some(diff),
            ));
        }
        Effect::RunStale => {
            let foreseen = Vec::from_iter(cells.iter().cloned().map(Arc::new));
            let plan =
                services.lineage.foresee(now.as_ref()?, &foreseen, |cells| cells.plan(None))?;
            let code = plan
                .iter()
                .map(|rerun| format!("# Cell {}\n{}", rerun.place + 1, cells[rerun.place].source));
            let diff = render::listing(&Vec::from_iter(code).join("\n\n"));
            return Some((
                "Rerun the stale cells, and any that they need, of".into(),
                None,
                Some(diff),
            ));
        }
        Effect::Run { first, last } => {
            let (first, last) = (find(&first)?, find(&last)?);
            let code = cells.get(first..=last)?.iter().filter(|cell| cell.kind == CellKind::Code);
            let diff = render::listing(
                &Vec::from_iter(code.map(|cell| cell.source.as_str())).join("\n\n"),
            );
            if first != last {
                return Some((
                    format!("Run cells {} to {} of", first + 1, last + 1),
                    Some(first),
                    Some(diff),
                ));
            }
            ("Run".into(), first, diff)
        }
    };
    Some((format!("{verb} cell {} of", place + 1), Some(place), Some(diff)))
}
