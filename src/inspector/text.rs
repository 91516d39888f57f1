//! Data as text that cannot drive a terminal.

use serde_json::Value;

use crate::wire::{drives_terminal, without_escapes};

/// Where a string is cut in a tree or a table.
pub const LINE_CHARS: usize = 200;

pub fn plain(text: String) -> String {
    without_escapes(text).replace(drives_terminal, "")
}

pub fn plain_json(value: Value) -> Value {
    match value {
        Value::String(text) => plain(text).into(),
        Value::Array(items) => items.into_iter().map(plain_json).collect(),
        Value::Object(members) => {
            members.into_iter().map(|(key, member)| (plain(key), plain_json(member))).collect()
        }
        other => other,
    }
}

/// The start of a text, on one line.
pub fn line(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(8 * LINE_CHARS)];
    let words = Vec::from_iter(plain(start.into()).split_whitespace().map(str::to_owned)).join(" ");
    match words.char_indices().nth(LINE_CHARS) {
        Some((end, _)) => format!("{}…", &words[..end]),
        None if start.len() < text.len() => words + "…",
        None => words,
    }
}

/// A string as it is, and anything else as JSON.
pub fn of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// The text in a LangChain message's content, which is a string or a list of blocks.
pub fn of_content(content: &Value) -> String {
    match content {
        Value::Array(blocks) => Vec::from_iter(blocks.iter().map(of_content)).concat(),
        block => block.as_str().or(block["text"].as_str()).unwrap_or_default().into(),
    }
}

/// Who a LangChain message is from, if the value is one.
pub fn role(value: &Value) -> Option<&str> {
    const ROLES: [&str; 8] =
        ["human", "user", "ai", "assistant", "AIMessageChunk", "tool", "system", "chat"];
    let mut named = ["type", "role"].into_iter().filter_map(|key| value[key].as_str());
    value.get("content").and(named.find(|role| ROLES.contains(role)))
}

pub fn duration(milliseconds: u64) -> String {
    match milliseconds {
        0..1000 => format!("{milliseconds} ms"),
        1000..100_000 => format!("{:.1} s", milliseconds as f64 / 1000.0),
        _ => format!("{:.1} min", milliseconds as f64 / 60_000.0),
    }
}
