use std::collections::BTreeMap;

use serde::Serialize;

use super::fields::{Fields, multiline};
use crate::protocol::Json;

/// One output of a code cell, in nbformat's form.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "output_type", rename_all = "snake_case")]
pub enum Output {
    Stream { name: String, text: String },
    DisplayData { data: Bundle, metadata: Json },
    ExecuteResult { data: Bundle, metadata: Json, execution_count: Option<u64> },
    Error { ename: String, evalue: String, traceback: Vec<String> },
}

/// One value in several forms, by MIME type.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Bundle(BTreeMap<String, Json>);

impl Output {
    /// Reads a stored output.
    pub fn stored(json: &str) -> Option<Self> {
        Self::of_message(&Fields::parse(json).ok()?.get::<String>("output_type")?, json)
    }

    /// Reads the content of a kernel message. What is missing or of the wrong type is mended, so
    /// that the notebook stays valid.
    pub fn of_message(kind: &str, content: &str) -> Option<Self> {
        let fields = Fields::parse(content).ok()?;
        let text = |key| fields.text(key).unwrap_or_default();
        let data = || Bundle::of(&fields.object("data"));
        let metadata = || Json::of(&fields.object("metadata").0);
        Some(match kind {
            "stream" => Self::Stream {
                name: fields.get("name").unwrap_or_else(|| "stdout".into()),
                text: text("text"),
            },
            "display_data" => Self::DisplayData { data: data(), metadata: metadata() },
            "execute_result" => Self::ExecuteResult {
                data: data(),
                metadata: metadata(),
                execution_count: fields.get("execution_count"),
            },
            "error" => Self::Error {
                ename: text("ename"),
                evalue: text("evalue"),
                traceback: fields.get("traceback").unwrap_or_default(),
            },
            _ => return None,
        })
    }

    pub fn data(&self) -> Option<&Bundle> {
        match self {
            Self::DisplayData { data, .. } | Self::ExecuteResult { data, .. } => Some(data),
            Self::Stream { .. } | Self::Error { .. } => None,
        }
    }
}

impl Bundle {
    fn of(fields: &Fields) -> Self {
        let valid = fields.0.iter().map(|(mime, value)| {
            let is_json = mime.starts_with("application/")
                && (mime.ends_with("/json") || mime.ends_with("+json"));
            let json = value.get();
            let fits = is_json || json.starts_with('"') || multiline(json).is_some();
            (mime.clone(), if fits { Json::from(*value) } else { Json::of(&json) })
        });
        Self(valid.collect())
    }

    pub fn mime_types(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The value as text. For a JSON type that is its JSON.
    pub fn text(&self, mime: &str) -> Option<String> {
        let json = self.0.get(mime)?.get();
        Some(multiline(json).unwrap_or_else(|| json.to_owned()))
    }
}
