//! Data as text that cannot drive a terminal.

use serde_json::Value;

use crate::wire::without_escapes;

/// Where a string is cut in a tree or a table.
pub const LINE_CHARS: usize = 200;

/// Without ANSI codes, marks that reorder text, or control characters other than newline and tab.
pub fn plain(text: String) -> String {
    let is_unfit = |character: char| match character {
        '\n' | '\t' => false,
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}' => true,
        _ => character.is_control(),
    };
    let mut text = without_escapes(text);
    text.retain(|character| !is_unfit(character));
    text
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
    value.get("content").and(value["type"].as_str().or(value["role"].as_str()))
}

pub fn duration(milliseconds: u64) -> String {
    match milliseconds {
        0..1000 => format!("{milliseconds} ms"),
        1000..100_000 => format!("{:.1} s", milliseconds as f64 / 1000.0),
        _ => format!("{:.1} min", milliseconds as f64 / 60_000.0),
    }
}
