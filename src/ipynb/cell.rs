use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use serde_json::json;

use super::fields::Fields;
use super::layout::{Layout, Node, Origin};
use crate::protocol::{CellKind, CellSummary, Json, Op};

/// How deep a cell stands in a notebook: inside the top object and its list of cells.
pub(super) const DEPTH: usize = 2;

/// A part of a shared text.
#[derive(Clone, Debug)]
pub(super) struct Slice {
    pub text: Arc<String>,
    pub range: Range<usize>,
}

impl Slice {
    pub fn get(&self) -> &str {
        &self.text[self.range.clone()]
    }
}

impl From<String> for Slice {
    fn from(text: String) -> Self {
        Self { range: 0..text.len(), text: Arc::new(text) }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Cell {
    /// What stood between the cell above and this one.
    pub separator: Option<Slice>,
    pub json: Slice,
    pub summary: Arc<CellSummary>,
    /// For a file, which never records it. A server's cells have it in their metadata.
    pub is_trusted: bool,
}

pub fn new_cell_id() -> String {
    uuid::Uuid::new_v4().simple().to_string()[..8].to_owned()
}

/// A cell that has never run, in nbformat's form.
pub fn new_cell(kind: CellKind, source: &str) -> Json {
    let mut cell = json!({ "cell_type": kind, "metadata": {}, "source": source });
    if kind == CellKind::Code {
        cell["execution_count"] = json!(null);
        cell["outputs"] = json!([]);
    }
    Json::of(&cell)
}

/// A cell's source, and what it holds of its last run.
#[derive(Debug, Default)]
pub struct StoredCell {
    pub source: String,
    pub outputs: Vec<Json>,
    pub execution_count: Option<u64>,
    pub trusted: bool,
    pub tags: Vec<String>,
}

impl StoredCell {
    pub fn of(cell: &Json) -> Self {
        let fields = Fields::parse(cell.get()).unwrap_or_default();
        Self {
            source: fields.text("source").unwrap_or_default(),
            outputs: fields.list("outputs").into_iter().flatten().map(Json::from).collect(),
            execution_count: fields.get("execution_count"),
            trusted: fields.object("metadata").get("trusted") == Some(true),
            tags: fields.object("metadata").get("tags").unwrap_or_default(),
        }
    }

    pub fn has_tag(&self, wanted: &str) -> bool {
        self.tags.iter().any(|tag| tag == wanted)
    }
}

/// The cell that an operation makes or changes.
pub fn summary_after(op: &Op, old: Option<&CellSummary>) -> Option<CellSummary> {
    let of = |json: &Json| {
        summarise(op.cell_id().into(), &Fields::parse(json.get()).unwrap_or_default())
    };
    let (source, execution_count, outputs) = match op {
        Op::Insert { cell, .. } => return Some(of(cell)),
        Op::SetSource { source, .. } => (source, None, &Vec::new()),
        Op::SetOutputs { outputs, execution_count, .. } => {
            (&old?.source, *execution_count, outputs)
        }
        Op::Delete { .. } | Op::Move { .. } => return None,
    };
    let CellSummary { error, has_plot, .. } = of(&Json::of(&HashMap::from([("outputs", outputs)])));
    Some(CellSummary { source: source.clone(), execution_count, error, has_plot, ..old?.clone() })
}

pub(super) fn summarise(id: String, fields: &Fields) -> CellSummary {
    let (metadata, outputs) =
        (fields.object("metadata"), fields.raw("outputs").unwrap_or_default());
    // A search is much quicker than parsing, and inside a string a quote would be escaped.
    let is_key = |quote: usize| {
        let (name, rest) = outputs[quote + 1..].split_once('"').unwrap_or_default();
        let is_escaped = outputs[..quote].ends_with('\\') || name.ends_with('\\');
        !is_escaped && rest.trim_start().starts_with(':')
    };
    let has_key = |start: &str| memchr::memmem::find_iter(outputs.as_bytes(), start).any(is_key);
    let error = || {
        let mut outputs = fields.list("outputs")?.into_iter();
        outputs.find_map(|output| Fields::parse(output.get()).ok()?.get("ename"))
    };
    CellSummary {
        error: has_key("\"ename\"").then(error).flatten(),
        has_plot: has_key("\"image/") || has_key("\"application/vnd.plotly."),
        id,
        kind: fields.get("cell_type").unwrap_or(CellKind::Unknown),
        source: fields.text("source").unwrap_or_default(),
        execution_count: fields.get("execution_count"),
        editable: metadata.get("editable") != Some(false),
        deletable: metadata.get("deletable") != Some(false),
    }
}

impl Cell {
    /// Lays `cell` out for a notebook. Formats before 4.5 have no ids, so there it is not stored.
    pub fn new(id: &str, cell: &Json, layout: &Layout, store_id: bool) -> Self {
        let fields = Fields::parse(cell.get()).unwrap_or_default();
        let summary = summarise(id.to_owned(), &fields);
        let mut members = Layout::members(&fields, |key, json| match key {
            "source" => layout.multiline(&summary.source),
            "outputs" => {
                let outputs = fields.list(key).into_iter().flatten();
                Node::List(outputs.map(|output| layout.output(output.get())).collect())
            }
            "metadata" if layout.origin == Origin::File => {
                let mut metadata = Layout::members(&fields.object(key), |_, json| Node::Json(json));
                metadata.remove("trusted");
                Node::Map(metadata)
            }
            _ => Node::Json(json),
        });
        members.remove("id");
        members.extend(store_id.then(|| ("id".to_owned(), Node::Text(id.to_owned()))));
        let json = layout.render(&Node::Map(members), DEPTH).into();
        let is_trusted = fields.object("metadata").get("trusted") == Some(true);
        Self { separator: None, json, summary: summary.into(), is_trusted }
    }

    pub fn set_source(&mut self, source: &str, layout: &Layout) {
        if self.summary.kind == CellKind::Code {
            self.set_outputs(&[], None, layout);
        }
        let old = self.json.clone();
        let form = Fields::parse(old.get()).unwrap_or_default().raw("source");
        self.set("source", layout.multiline_like(source, form), layout);
        source.clone_into(&mut Arc::make_mut(&mut self.summary).source);
    }

    pub fn set_outputs(&mut self, outputs: &[Json], count: Option<u64>, layout: &Layout) {
        self.set("execution_count", Node::Verbatim(Json::of(&count).get()), layout);
        let outputs = outputs.iter().map(|output| layout.output(output.get())).collect();
        self.set("outputs", Node::List(outputs), layout);
        let fields = Fields::parse(self.json.get()).unwrap_or_default();
        self.summary = summarise(self.summary.id.clone(), &fields).into();
    }

    /// Jupyter's rule: streams and errors are safe, whoever made them.
    pub fn needs_trust(&self) -> bool {
        let outputs = Fields::parse(self.json.get()).unwrap_or_default().list("outputs");
        outputs.into_iter().flatten().any(|output| {
            let kind = Fields::parse(output.get()).unwrap_or_default().get::<String>("output_type");
            !matches!(kind.as_deref(), Some("stream" | "error"))
        })
    }

    /// The server signs a notebook on saving only if no cell with rich output lacks this flag.
    pub fn set_trusted(&mut self, trusted: bool, layout: &Layout) {
        let old =
            Fields::parse(self.json.get()).unwrap_or_default().raw("metadata").unwrap_or("{}");
        let flag = Node::Verbatim(if trusted { "true" } else { "false" });
        let metadata = layout.with_member(old, DEPTH + 1, "trusted", flag);
        self.set("metadata", Node::Verbatim(&metadata), layout);
    }

    fn set(&mut self, key: &str, value: Node, layout: &Layout) {
        self.json = layout.with_member(self.json.get(), DEPTH, key, value).into();
    }
}
