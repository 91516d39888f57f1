//! Works out what kind of item an agent's text or file makes.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::{Canvas, Result, failed};
use crate::protocol::without_non_finite;
use crate::workspace::{Entry, Format, Table, is_plotly_figure, text_of};

pub struct Content {
    pub kind: &'static str,
    pub body: String,
}

/// The code in the first fence of this language, and the text before and after it.
pub(super) fn fenced<'a>(text: &'a str, language: &str) -> Option<(&'a str, [&'a str; 2])> {
    let (before, rest) = text.split_once(&format!("```{language}"))?;
    let (code, after) = rest.split_once('\n')?.1.split_once("\n```")?;
    Some((code.trim_end_matches('\r'), [before, after]))
}

/// Python writes NaN.
pub(super) fn json(text: &str) -> serde_json::Result<Value> {
    serde_json::from_str(&without_non_finite(text))
}

fn is_figure(text: &str) -> bool {
    text.trim_start().starts_with('{') && json(text).is_ok_and(|value| is_plotly_figure(&value))
}

impl Content {
    fn new(kind: &'static str, body: String) -> Self {
        Self { kind, body }
    }

    pub fn section(title: &str, level: i64) -> Self {
        let title = Vec::from_iter(title.split_whitespace()).join(" ");
        Self::new("section", format!("{} {title}", "#".repeat(level.clamp(1, 6) as usize)))
    }
}

impl Canvas<'_> {
    /// Stores any asset that the item needs. What looks like a file's path must be one.
    pub fn take_in(&self, text: &str) -> Result<Content> {
        let trimmed = text.trim();
        let is_one_word = !trimmed.contains(char::is_whitespace) && !trimmed.contains("://");
        let is_there = |entry: &Entry| !trimmed.contains('\n') && entry.real.is_file();
        match self.0.resolve(trimmed) {
            Ok(entry) if is_there(&entry) => return self.take_file(&entry),
            entry if is_one_word && Format::of(trimmed) != Format::Other => {
                return self.take_file(&entry?);
            }
            _ => {}
        }
        let image = trimmed.strip_prefix("data:image/png;base64,");
        if let Some(Ok(bytes)) = image.map(|base64| BASE64_STANDARD.decode(base64)) {
            return self.with_asset("image", "figure.png", &bytes);
        }
        Ok(match fenced(text, "mermaid") {
            _ if is_figure(text) => self.with_asset("plotly", "figure.json", text.as_bytes())?,
            _ if trimmed.starts_with("<table") && trimmed.ends_with("</table>") => {
                Content::new("dataframe", trimmed.into())
            }
            Some(_) => Content::new("mermaid", trimmed.into()),
            None => Content::new("markdown", text.into()),
        })
    }

    fn take_file(&self, entry: &Entry) -> Result<Content> {
        let (name, format) = (entry.name(), Format::of(&entry.path));
        let bytes = entry.read_whole(format.shown_bytes()).map_err(failed(entry))?;
        let text = || {
            let why = "the canvas takes images, tables, HTML, Plotly figures and text";
            text_of(&bytes)
                .filter(|_| format != Format::Pdf)
                .ok_or_else(|| failed(entry)(std::io::Error::other(why)))
        };
        Ok(match format {
            Format::Image(_) => self.with_asset("image", name, &bytes)?,
            Format::Html => self.with_asset("html", name, &bytes)?,
            Format::Json if is_figure(&text()?) => self.with_asset("plotly", name, &bytes)?,
            Format::Table => {
                Content::new("dataframe", Table::parse(&text()?, Table::SHOWN_ROWS).to_html())
            }
            _ => match crate::workspace::language_of(name).as_str() {
                "markdown" | "text" => Content::new("markdown", text()?),
                language => Content::new(
                    "markdown",
                    format!("````{language}\n{}\n````", text()?.trim_end()),
                ),
            },
        })
    }

    fn with_asset(&self, kind: &'static str, name: &str, bytes: &[u8]) -> Result<Content> {
        let name = self.add_asset(name, bytes)?;
        let body = match kind {
            "image" => format!("![Image]({name})"),
            _ => format!("```{kind}\n{name}\n```"),
        };
        Ok(Content::new(kind, body))
    }
}
