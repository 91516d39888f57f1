//! The tools that build the canvas.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::registry::Tool;
use super::undo::Change;
use super::{Access, Call, Result, render};
use crate::canvas::{self, Block, Canvas, CanvasError, Content, Label, Sheet};
use crate::protocol::Diff;

/// Add an item to the canvas, a report beside the chat. Use it for findings that are worth keeping.
#[derive(Deserialize, JsonSchema)]
pub struct AddToCanvas {
    /// Markdown, a mermaid fence, or the path of an image, CSV, HTML or Plotly JSON file.
    #[schemars(with = "String")]
    content: Value,
    title: Option<String>,
    /// Any item that has it is removed.
    item_id: Option<String>,
    source_cell: Option<i64>,
}

/// Replace a canvas item in its place.
#[derive(Deserialize, JsonSchema)]
pub struct UpdateCanvasItem {
    item_id: String,
    #[schemars(with = "String")]
    content: Value,
    title: Option<String>,
    source_cell: Option<i64>,
}

/// Add a heading to the canvas.
#[derive(Deserialize, JsonSchema)]
pub struct AddCanvasSection {
    title: String,
    /// From 1 to 6.
    #[serde(default = "top_level")]
    level: i64,
    item_id: Option<String>,
}

fn top_level() -> i64 {
    1
}

/// Put these canvas items first, in this order. The rest follow.
#[derive(Deserialize, JsonSchema)]
pub struct ReorderCanvas {
    item_ids: Vec<String>,
}

/// Remove a canvas item.
#[derive(Deserialize, JsonSchema)]
pub struct RemoveCanvasItem {
    item_id: String,
}

/// What the five tools share.
trait CanvasTool: Send + Sync {
    const DOING: &str;
    const DONE: &str;

    /// For someone who is asked to approve it.
    fn subject(&self) -> String;

    /// The title that the call gives its item.
    fn name(&self) -> Option<&str> {
        None
    }

    /// Returns what the model is told.
    fn apply(&self, canvas: &Canvas, sheet: &mut Sheet) -> Outcome;
}

type Outcome = std::result::Result<String, CanvasError>;

#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct OnCanvas<T>(T);

#[async_trait]
impl<T: CanvasTool> Tool for OnCanvas<T> {
    fn title(&self) -> String {
        T::DOING.into()
    }

    fn access(&self) -> Access {
        Access::Edit
    }

    fn preview_file(&self, _: &mut Call<'_>) -> Option<(String, Diff)> {
        Some((T::DOING.into(), render::listing(&self.0.subject())))
    }

    async fn run(&self, call: &mut Call<'_>) -> Result<String> {
        let (canvas, mut told) = (Canvas(&call.services.files), String::new());
        let edit = |sheet: &mut Sheet| self.0.apply(&canvas, sheet).map(|text| told = text);
        let (before, after) = tokio::task::block_in_place(|| canvas.edit(edit))?;
        let name = self.0.name().map(str::trim).filter(|name| !name.is_empty());
        call.step.title = name.map_or(T::DONE.into(), |name| format!("{}: {name}", T::DONE));
        call.keep_for_undo(canvas::FILE, &Change::File { before, after });
        Ok(told)
    }
}

fn text(content: &Value) -> String {
    content.as_str().map_or_else(|| content.to_string(), str::to_owned)
}

/// Puts it at `place`, or at the end.
fn put(sheet: &mut Sheet, place: Option<usize>, mut label: Label, content: Content) -> Outcome {
    if label.id.is_empty() {
        label.id = format!("canvas_{:.8}", uuid::Uuid::new_v4().simple().to_string());
    }
    label.kind = content.kind.into();
    label.created_at = chrono::Utc::now().format("%FT%T%.6f%:z").to_string();
    let told = format!("The canvas has the {} item {}.", label.kind, label.id);
    sheet.blocks.retain(|block| block.label.id != label.id);
    sheet.blocks.insert(place.unwrap_or(sheet.blocks.len()), Block::new(label, &content.body));
    Ok(told)
}

fn label(id: Option<&String>, title: Option<&String>, source_cell: Option<i64>) -> Label {
    Label {
        id: id.cloned().unwrap_or_default(),
        title: title.cloned(),
        source_cell,
        ..Label::default()
    }
}

impl CanvasTool for AddToCanvas {
    const DOING: &str = "Adding to the canvas";
    const DONE: &str = "Added to the canvas";

    fn name(&self) -> Option<&str> {
        self.title.as_deref()
    }

    fn subject(&self) -> String {
        text(&self.content)
    }

    fn apply(&self, canvas: &Canvas, sheet: &mut Sheet) -> Outcome {
        let label = label(self.item_id.as_ref(), self.title.as_ref(), self.source_cell);
        put(sheet, None, label, canvas.take_in(&self.subject())?)
    }
}

impl CanvasTool for UpdateCanvasItem {
    const DOING: &str = "Updating a canvas item";
    const DONE: &str = "Updated a canvas item";

    fn name(&self) -> Option<&str> {
        self.title.as_deref()
    }

    fn subject(&self) -> String {
        text(&self.content)
    }

    fn apply(&self, canvas: &Canvas, sheet: &mut Sheet) -> Outcome {
        let place = sheet.place_of(&self.item_id);
        let title =
            self.title.as_ref().or(place.and_then(|at| sheet.blocks[at].label.title.as_ref()));
        let label = label(Some(&self.item_id), title, self.source_cell);
        put(sheet, place, label, canvas.take_in(&self.subject())?)
    }
}

impl CanvasTool for AddCanvasSection {
    const DOING: &str = "Adding a section to the canvas";
    const DONE: &str = "Added a section to the canvas";

    fn name(&self) -> Option<&str> {
        Some(&self.title)
    }

    fn subject(&self) -> String {
        self.title.clone()
    }

    fn apply(&self, _: &Canvas, sheet: &mut Sheet) -> Outcome {
        let label = label(self.item_id.as_ref(), None, None);
        put(sheet, None, label, Content::section(&self.title, self.level))
    }
}

impl CanvasTool for ReorderCanvas {
    const DOING: &str = "Reordering the canvas";
    const DONE: &str = "Reordered the canvas";

    fn subject(&self) -> String {
        self.item_ids.join("\n")
    }

    fn apply(&self, _: &Canvas, sheet: &mut Sheet) -> Outcome {
        let rank = |block: &Block| self.item_ids.iter().position(|id| *id == block.label.id);
        sheet.blocks.sort_by_cached_key(|block| rank(block).unwrap_or(usize::MAX));
        let unknown = self.item_ids.iter().filter(|id| sheet.place_of(id).is_none());
        let unknown = String::from_iter(unknown.map(|id| format!(" There is no item {id:?}.")));
        Ok(format!("The order is now: {}.{unknown}", sheet.outline()))
    }
}

impl CanvasTool for RemoveCanvasItem {
    const DOING: &str = "Removing a canvas item";
    const DONE: &str = "Removed a canvas item";

    fn subject(&self) -> String {
        self.item_id.clone()
    }

    fn apply(&self, _: &Canvas, sheet: &mut Sheet) -> Outcome {
        sheet.blocks.remove(sheet.require(&self.item_id)?);
        Ok(format!("Removed {} from the canvas.", self.item_id))
    }
}
