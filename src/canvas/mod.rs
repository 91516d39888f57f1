//! The report that an agent builds: `.canvas/canvas.md`, with its assets beside it.

mod content;
mod sheet;

use std::fs::{self, File};
use std::io::{self, ErrorKind};

use base64::prelude::{BASE64_STANDARD, Engine};
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;

pub use content::Content;
pub use sheet::{Block, Label, Sheet};

use crate::workspace::{
    Entry, Format, PathError, Workspace, create_atomically, text_of, write_atomically,
};

pub const FOLDER: &str = ".canvas";
pub const FILE: &str = ".canvas/canvas.md";
const FILE_BYTES: u64 = 20 << 20;

#[derive(Debug, thiserror::Error)]
pub enum CanvasError {
    #[error(transparent)]
    Path(#[from] PathError),
    #[error("{path} cannot be used: {source}")]
    File { path: String, source: io::Error },
    #[error("the canvas has no item {id:?}. Its items are: {known}")]
    NoItem { id: String, known: String },
}

type Result<T> = std::result::Result<T, CanvasError>;

#[derive(Serialize, ToSchema)]
#[schema(as = CanvasItem)]
pub struct Item {
    #[serde(flatten)]
    label: Label,
    /// Text, a Plotly figure, or an image in base64.
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<Value>,
    /// Of a section.
    #[serde(skip_serializing_if = "Option::is_none")]
    level: Option<usize>,
    /// The name of its asset.
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<String>,
    /// Of a table.
    #[serde(skip_serializing_if = "Option::is_none")]
    html: Option<String>,
    /// Markdown that stands before a fence.
    #[serde(skip_serializing_if = "Option::is_none")]
    lead: Option<String>,
    /// Markdown that stands after a heading, an image or a fence.
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

pub struct Canvas<'a>(pub &'a Workspace);

fn failed(entry: &Entry) -> impl Fn(io::Error) -> CanvasError {
    |source| CanvasError::File { path: entry.path.clone(), source }
}

/// The name of the file that holds the item's content, if one does.
fn asset_of(kind: &str, body: &str) -> Option<String> {
    let name = match kind {
        "image" | "matplotlib" => body.lines().next()?.split_once("](")?.1.strip_suffix(')')?,
        "plotly" | "html" => content::fenced(body, kind)?.0.trim(),
        _ => return None,
    };
    (Format::of(name) != Format::Other && !name.contains(['\n', '<', '{'])).then(|| name.into())
}

impl Sheet {
    pub fn require(&self, id: &str) -> Result<usize> {
        self.place_of(id)
            .ok_or_else(|| CanvasError::NoItem { id: id.into(), known: self.outline() })
    }

    pub fn outline(&self) -> String {
        let line = |Block { label, .. }: &Block| {
            format!("{} ({})", label.id, label.title.as_ref().unwrap_or(&label.kind))
        };
        let lines = Vec::from_iter(self.blocks.iter().map(line));
        if lines.is_empty() { "none".into() } else { lines.join(", ") }
    }
}

impl Canvas<'_> {
    /// `None` if there is no canvas yet.
    pub fn text(&self) -> Result<Option<String>> {
        let entry = self.0.resolve_exact(FILE)?;
        match entry.read_whole(FILE_BYTES) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            bytes => {
                let text = text_of(&bytes.map_err(failed(&entry))?);
                text.map(Some).ok_or_else(|| failed(&entry)(io::Error::other("it is not text")))
            }
        }
    }

    pub fn items(&self) -> Result<Vec<Item>> {
        let sheet = Sheet::parse(&self.text()?.unwrap_or_default());
        Ok(sheet.blocks.iter().map(|block| self.item(block)).collect())
    }

    fn item(&self, block: &Block) -> Item {
        let (mut label, body) = (block.label.clone(), block.body());
        let (file, mut level, mut html) = (asset_of(&label.kind, &body), None, None);
        let bytes = file
            .as_ref()
            .map(|name| self.asset(name)?.read_whole(Format::of(name).shown_bytes()).ok());
        let text = || match &bytes {
            Some(bytes) => text_of(bytes.as_ref()?),
            None => {
                Some(content::fenced(&body, &label.kind).map_or(&*body, |found| found.0).into())
            }
        };
        let (first_line, rest) = body.split_once('\n').unwrap_or((&body, ""));
        let around = match &*label.kind {
            "section" | "image" | "matplotlib" => Some(["", rest]),
            "mermaid" | "plotly" | "html" => {
                content::fenced(&body, &label.kind).map(|(_, around)| around)
            }
            _ => None,
        };
        let [lead, note] = around
            .unwrap_or_default()
            .map(|text| Some(text.trim().to_owned()).filter(|text| !text.is_empty()));
        let data = match &*label.kind {
            "section" => {
                let title = first_line.trim_start_matches('#');
                level = Some((first_line.len() - title.len()).clamp(1, 6));
                Some(title.trim().into())
            }
            "dataframe" => {
                html = Some(body.clone());
                None
            }
            "image" | "matplotlib" => {
                bytes.clone().flatten().map(|bytes| BASE64_STANDARD.encode(bytes).into())
            }
            "plotly" => text().and_then(|text| content::json(&text).ok()),
            "html" | "mermaid" => text().map(Value::from),
            _ => Some(body.clone().into()),
        };
        if label.kind == "matplotlib" {
            label.kind = "image".into();
        }
        Item { label, data, level, file, html, lead, note }
    }

    pub fn asset(&self, name: &str) -> Option<Entry> {
        let entry = self.0.resolve_exact(&format!("{FOLDER}/{name}")).ok()?;
        (entry.path.strip_prefix(FOLDER)?.starts_with('/') && entry.real.is_file()).then_some(entry)
    }

    /// Returns the name that it gets.
    fn add_asset(&self, name: &str, bytes: &[u8]) -> Result<String> {
        let name = name.replace(|c: char| !c.is_alphanumeric() && !".-".contains(c), "_");
        let name = &name[name.ceil_char_boundary(name.len().saturating_sub(100))..];
        loop {
            let name = format!("{}_{name}", chrono::Utc::now().format("%Y%m%d_%H%M%S_%6f"));
            let entry = self.0.resolve_exact(&format!("{FOLDER}/{name}"))?;
            if create_atomically(&entry.real, bytes).map_err(failed(&entry))? {
                return Ok(name);
            }
        }
    }

    /// Returns the file's text before and after.
    pub fn edit(
        &self,
        change: impl FnOnce(&mut Sheet) -> Result<()>,
    ) -> Result<(Option<String>, String)> {
        static EDITING: Mutex<()> = Mutex::new(());
        let (entry, _one_thread) = (self.0.resolve_exact(FILE)?, EDITING.lock());
        // The file is replaced on each edit, so other processes agree on the workspace.
        let _one_process = File::open(self.0.root()).inspect(|folder| drop(folder.lock()));
        let before = self.text()?;
        let blank = format!("# Canvas\n\n*Begun {}*\n\n\n", chrono::Utc::now().format("%F %T UTC"));
        let mut sheet = Sheet::parse(before.as_ref().unwrap_or(&blank));
        change(&mut sheet)?;
        let after = sheet.to_text();
        if after.len() as u64 > FILE_BYTES {
            let why = format!("it would be over {} MB. Remove some items", FILE_BYTES >> 20);
            return Err(failed(&entry)(io::Error::other(why)));
        }
        if after != *before.as_ref().unwrap_or(&blank) {
            write_atomically(&entry.real, |out| out.write_all(after.as_bytes()), || true)
                .map_err(failed(&entry))?;
        }
        Ok((before, after))
    }

    /// Removes one item or all, with their assets.
    pub fn delete(&self, id: Option<&str>) -> Result<()> {
        let mut gone = Vec::new();
        let (_, left) = self.edit(|sheet| {
            id.map(|id| sheet.require(id)).transpose()?;
            gone.extend(
                sheet.blocks.extract_if(.., |block| id.is_none_or(|id| block.label.id == id)),
            );
            Ok(())
        })?;
        let names = gone.iter().filter_map(|block| asset_of(&block.label.kind, &block.body()));
        for asset in names.filter(|name| !left.contains(name)).filter_map(|name| self.asset(&name))
        {
            // If it is a link, its target stays.
            let _ = fs::remove_file(self.0.root().join(asset.path));
        }
        Ok(())
    }
}
