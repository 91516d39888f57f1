use std::collections::HashSet;
use std::sync::Arc;

use serde::Serialize;
use serde_json::json;

use super::cell::{Cell, DEPTH, Slice, new_cell_id, summarise};
use super::fields::{Fields, span};
use super::layout::{Layout, Origin};
use super::{Conflict, ParseError};
use crate::protocol::{CellKind, CellSummary, Json, KernelChoice, Op};

/// Jupyter Server refuses request bodies of 512 MiB, so it could not save a larger notebook.
pub const MAX_BYTES: usize = 500 << 20;

/// A notebook's `kernelspec` metadata.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct KernelName {
    pub display_name: String,
    pub language: String,
    pub name: String,
}

/// Cheap to clone: the copies share their text.
#[derive(Clone, Debug)]
pub struct Notebook {
    /// Up to and including the `[` of the list of cells, then from its `]` on.
    around: [Slice; 2],
    /// The white space before the first cell and after the last.
    padding: [String; 2],
    cells: Vec<Cell>,
    layout: Layout,
    stores_ids: bool,
    kernel: KernelChoice,
}

impl Notebook {
    pub fn empty(kernel: &KernelName, origin: Origin) -> Self {
        let notebook = json!({
            "cells": [], "metadata": { "kernelspec": kernel }, "nbformat": 4, "nbformat_minor": 5,
        });
        let mut text = Vec::new();
        let like_jupyter = serde_json::ser::PrettyFormatter::with_indent(b" ");
        let mut serializer = serde_json::Serializer::with_formatter(&mut text, like_jupyter);
        notebook.serialize(&mut serializer).expect("a Vec takes any bytes");
        text.push(b'\n');
        Self::parse(text, origin).expect("the template is a notebook")
    }

    pub fn parse(bytes: Vec<u8>, origin: Origin) -> Result<Self, ParseError> {
        if bytes.len() > MAX_BYTES {
            return Err(ParseError::TooLarge);
        }
        let text = Arc::new(String::from_utf8(bytes).map_err(|error| {
            let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            ParseError::NotUtf8 { line: 1 + memchr::memchr_iter(b'\n', valid).count() }
        })?);
        let json = text.strip_prefix('\u{feff}').unwrap_or(&text);
        let top = Fields::parse(json).map_err(|error| ParseError::of_json(json, &error))?;
        let shape = |detail: String| ParseError::Shape { detail };
        match top.get("nbformat") {
            Some(4) => {}
            Some(major) => return Err(ParseError::Format { major }),
            None => return Err(shape("it has no nbformat number".into())),
        }
        let (Some(list), Some(items)) = (top.raw("cells"), top.list("cells")) else {
            return Err(shape("it has no list of cells".into()));
        };

        let slice = |range| Slice { text: text.clone(), range };
        let (mut cells, mut ids) = (Vec::<Cell>::with_capacity(items.len()), HashSet::new());
        for (index, item) in items.iter().enumerate() {
            let fields = Fields::parse(item.get())
                .map_err(|_| shape(format!("cell {index} is not an object")))?;
            let id = fields.get::<String>("id").filter(|id| ids.insert(id.clone()));
            let range = span(&text, item.get());
            cells.push(Cell {
                separator: cells.last().map(|above| slice(above.json.range.end..range.start)),
                json: slice(range),
                summary: summarise(id.unwrap_or_else(new_cell_id), &fields).into(),
            });
        }

        let layout = Layout::of(&text, list, origin);
        let list = span(&text, list);
        let (open, close) = (list.start + 1, list.end - 1);
        let (around, padding) = match (cells.first(), cells.last()) {
            (Some(first), Some(last)) => (
                [0..open, close..text.len()],
                [
                    text[open..first.json.range.start].into(),
                    text[last.json.range.end..close].into(),
                ],
            ),
            _ => ([0..close, close..text.len()], [layout.line(DEPTH), layout.line(DEPTH - 1)]),
        };
        let metadata = top.object("metadata");
        let kernelspec = metadata.object("kernelspec");
        Ok(Self {
            around: around.map(slice),
            padding,
            cells,
            layout,
            stores_ids: top.get::<u64>("nbformat_minor") >= Some(5),
            kernel: KernelChoice {
                name: kernelspec.get("name"),
                language: kernelspec
                    .get("language")
                    .or(metadata.object("language_info").get("name")),
            },
        })
    }

    pub fn text(&self) -> String {
        let separator = self.layout.separator(DEPTH);
        let mut parts = vec![self.around[0].get()];
        for (index, cell) in self.cells.iter().enumerate() {
            parts.push(match &cell.separator {
                _ if index == 0 => &self.padding[0],
                Some(own) => own.get(),
                None => &separator,
            });
            parts.push(cell.json.get());
        }
        parts.extend((!self.cells.is_empty()).then_some(self.padding[1].as_str()));
        parts.push(self.around[1].get());
        parts.concat()
    }

    /// A cell whose id is missing or taken has one made up, which is never written.
    pub fn cells(&self) -> Vec<Arc<CellSummary>> {
        self.cells.iter().map(|cell| cell.summary.clone()).collect()
    }

    pub fn cell_json(&self, id: &str) -> Option<Json> {
        Json::parse(self.cells[self.position(id)?].json.get().to_owned()).ok()
    }

    pub fn kernel(&self) -> &KernelChoice {
        &self.kernel
    }

    /// The notebook after all of `ops`.
    pub fn applying(&self, ops: &[Op]) -> Result<Self, Conflict> {
        let mut notebook = self.clone();
        ops.iter().try_for_each(|op| notebook.apply(op))?;
        Ok(notebook)
    }

    fn position(&self, id: &str) -> Option<usize> {
        self.cells.iter().position(|cell| cell.summary.id == id)
    }

    fn apply(&mut self, op: &Op) -> Result<(), Conflict> {
        let conflict = |id: &str| Conflict { id: id.to_owned() };
        let find = |id: &str| self.position(id).ok_or_else(|| conflict(id));
        match op {
            Op::Insert { id, .. } if self.position(id).is_some() => {}
            Op::Insert { id, after, cell } => {
                let index = after.as_deref().map(find).transpose()?.map_or(0, |above| above + 1);
                self.cells.insert(index, Cell::new(id, cell, &self.layout, self.stores_ids));
            }
            Op::SetSource { id, expected, source } => {
                let index = find(id)?;
                let cell = &mut self.cells[index];
                if cell.summary.source != *source {
                    if cell.summary.source != *expected {
                        return Err(conflict(id));
                    }
                    cell.set_source(source, &self.layout);
                }
            }
            Op::Delete { id, expected } => match self.position(id) {
                Some(index) if self.cells[index].summary.source == *expected => {
                    self.cells.remove(index);
                }
                Some(_) => return Err(conflict(id)),
                None => {}
            },
            Op::SetOutputs { id, outputs, execution_count, trusted } => {
                let index = find(id)?;
                let cell = &mut self.cells[index];
                if cell.summary.kind != CellKind::Code {
                    return Err(conflict(id));
                }
                cell.set_outputs(outputs, *execution_count, &self.layout);
                if self.layout.origin == Origin::Server {
                    cell.set_trusted(*trusted, &self.layout);
                }
            }
        }
        Ok(())
    }
}
