//! The tools that change a notebook's cells.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use super::editing::apply;
use super::preview::Effect;
use super::registry::Tool;
use super::target::Target;
use super::{Access, Call, Result, execute, refuse, render};
use crate::document::{Anchor, Edited, Snapshot};
use crate::protocol::{CellKind, Op};

/// Add a code cell at cell_index or below cell_id, by default at the end.
#[derive(Deserialize, JsonSchema)]
pub struct InsertCodeCell {
    code: String,
    notebook_path: String,
    #[serde(flatten)]
    at: Target,
    /// Also run it.
    #[serde(default)]
    execute: bool,
}

#[async_trait]
impl Tool for InsertCodeCell {
    fn title(&self) -> String {
        if self.execute { "Adding and running a cell" } else { "Adding a code cell" }.into()
    }

    fn access(&self) -> Access {
        if self.execute { Access::Run } else { Access::Edit }
    }

    fn effect(&self) -> Option<(&str, Effect<'_>)> {
        let (at, source) = (self.at.or_last(), &self.code);
        Some((&self.notebook_path, Effect::Insert { at, source, kind: CellKind::Code }))
    }

    async fn run(&self, call: &mut Call<'_>) -> Result<String> {
        insert(call, self, CellKind::Code, &self.code).await?.finish(call, self.execute).await
    }
}

/// Add a Markdown cell at cell_index or below cell_id, by default at the end.
#[derive(Deserialize, JsonSchema)]
pub struct InsertMarkdownCell {
    text: String,
    notebook_path: String,
    #[serde(flatten)]
    at: Target,
}

#[async_trait]
impl Tool for InsertMarkdownCell {
    fn title(&self) -> String {
        "Adding a Markdown cell".into()
    }

    fn access(&self) -> Access {
        Access::Edit
    }

    fn effect(&self) -> Option<(&str, Effect<'_>)> {
        let (at, source) = (self.at.or_last(), &self.text);
        Some((&self.notebook_path, Effect::Insert { at, source, kind: CellKind::Markdown }))
    }

    async fn run(&self, call: &mut Call<'_>) -> Result<String> {
        insert(call, self, CellKind::Markdown, &self.text).await?.finish(call, false).await
    }
}

/// A cell that has just been written.
struct Written {
    edited: Edited,
    place: usize,
    /// For the step's title.
    verb: &'static str,
    report: String,
    news: String,
}

impl Written {
    async fn finish(self, call: &mut Call<'_>, execute: bool) -> Result<String> {
        let Self { edited, place, verb, report, news } = self;
        let (path, outline, number) = (&edited.before.path, edited.after(), place + 1);
        call.point_at(path, &outline.0[place].id, place);
        call.step.title = format!("{verb} cell {number}");
        if !execute {
            return Ok(format!("{report} of {path}.{news}"));
        }
        let ran =
            execute::run_found(call, path, &Anchor { outline: outline.into(), index: place }).await;
        call.step.title = match call.step.title.strip_prefix(&format!("Cell {number} ")) {
            Some(fate) => format!("{verb} cell {number}, which {fate}"),
            None if call.step.title.starts_with("Ran ") => format!("{verb} and ran cell {number}"),
            None => format!("{verb} cell {number}"),
        };
        match ran {
            Ok(outputs) => Ok(format!("{report}. {outputs}{news}")),
            Err(error) => {
                refuse(format!("{report} of {path}, so do not repeat that. But {error}{news}"))
            }
        }
    }
}

async fn insert(
    call: &mut Call<'_>,
    tool: &dyn Tool,
    kind: CellKind,
    source: &str,
) -> Result<Written> {
    let (edited, place, news) = apply(call, tool).await?;
    let id = edited.ops[0].cell_id();
    call.step.diff = Some(render::diff("", source));
    let report = format!("Inserted a {} cell (id {id}) at index {place}", render::kind(kind));
    Ok(Written { edited, place, verb: "Added", report, news })
}

/// Replace a cell's source, which clears its outputs.
#[derive(Deserialize, JsonSchema)]
pub struct ModifyCell {
    notebook_path: String,
    #[serde(flatten)]
    pub target: Target,
    new_code: String,
    /// Replace only this text, which must occur once.
    old_text: Option<String>,
    /// Also run it.
    #[serde(default)]
    pub execute: bool,
}

impl ModifyCell {
    /// The new source. `unmask` puts back the secrets that the model was not shown.
    pub fn applied_to(&self, source: &str, unmask: impl Fn(&str) -> String) -> Result<String> {
        let new = match self.old_text.as_deref().filter(|old| !old.is_empty()).map(&unmask) {
            None => unmask(&self.new_code),
            Some(old) => match source.matches(&old).count() {
                1 => source.replace(&old, &unmask(&self.new_code)),
                count => {
                    return refuse(format!(
                        "old_text occurs {count} times in the cell, and must occur once. Its source is:\n{source}"
                    ));
                }
            },
        };
        if new.trim().is_empty() {
            return refuse("new_code is empty. To remove a cell, use delete_cell.");
        }
        Ok(new)
    }
}

#[async_trait]
impl Tool for ModifyCell {
    fn title(&self) -> String {
        format!("Editing {}{}", if self.execute { "and running " } else { "" }, self.target.title())
    }

    fn access(&self) -> Access {
        if self.execute { Access::Run } else { Access::Edit }
    }

    fn effect(&self) -> Option<(&str, Effect<'_>)> {
        Some((&self.notebook_path, Effect::Modify(self)))
    }

    async fn run(&self, call: &mut Call<'_>) -> Result<String> {
        let (edited, place, news) = apply(call, self).await?;
        let old = edited.before.cells[place].clone();
        call.step.diff = edited.ops.first().map(|op| match op {
            Op::SetSource { source, .. } => render::diff(&old.source, source),
            _ => render::diff(&old.source, &old.source),
        });
        let report = format!("Modified the {} cell at index {place}", render::kind(old.kind));
        let written = Written { edited, place, verb: "Edited", report, news };
        written.finish(call, self.execute && old.kind == CellKind::Code).await
    }
}

/// Delete a cell.
#[derive(Deserialize, JsonSchema)]
pub struct DeleteCell {
    notebook_path: String,
    #[serde(flatten)]
    target: Target,
}

#[async_trait]
impl Tool for DeleteCell {
    fn title(&self) -> String {
        format!("Deleting {}", self.target.title())
    }

    fn access(&self) -> Access {
        Access::Edit
    }

    fn effect(&self) -> Option<(&str, Effect<'_>)> {
        Some((&self.notebook_path, Effect::Delete(&self.target)))
    }

    async fn run(&self, call: &mut Call<'_>) -> Result<String> {
        let (edited, place, news) = apply(call, self).await?;
        let Snapshot { path, cells, .. } = &edited.before;
        call.step.diff = Some(render::diff(&cells[place].source, ""));
        call.step.title = format!("Deleted cell {}", place + 1);
        Ok(format!(
            "Deleted the cell at index {place} of {path}, which now has {} cells.{news}",
            cells.len() - 1
        ))
    }
}

/// Move a cell, with its outputs.
#[derive(Deserialize, JsonSchema)]
pub struct MoveCell {
    notebook_path: String,
    #[serde(flatten)]
    target: Target,
    /// Its index afterwards.
    to_index: i64,
}

#[async_trait]
impl Tool for MoveCell {
    fn title(&self) -> String {
        format!("Moving {}", self.target.title())
    }

    fn access(&self) -> Access {
        Access::Edit
    }

    fn effect(&self) -> Option<(&str, Effect<'_>)> {
        Some((&self.notebook_path, Effect::Move { cell: &self.target, to: self.to_index }))
    }

    async fn run(&self, call: &mut Call<'_>) -> Result<String> {
        let (edited, from, news) = apply(call, self).await?;
        let Snapshot { path, cells, .. } = &edited.before;
        let to = edited.after().position(&cells[from].id).unwrap_or(from);
        call.point_at(path, &cells[from].id, to);
        call.step.title = format!("Moved cell {} to place {}", from + 1, to + 1);
        call.step.output = Some(cells[from].source.lines().next().unwrap_or_default().into());
        Ok(format!("Moved the cell at index {from} of {path} to index {to}.{news}"))
    }
}
