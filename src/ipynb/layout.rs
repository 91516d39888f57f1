//! Writes new JSON values in the manner of the text around them.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde_json::value::RawValue;

use super::fields::{Fields, multiline, span};
use crate::protocol::decode;

/// Values nested deeper than this are copied as they are, which bounds time and stack.
const MAX_INDENTED_DEPTH: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// A file, where multi-line strings are lists and trust is not recorded.
    File,
    /// The Contents API, where strings are whole and each code cell says whether it is trusted.
    Server,
}

#[derive(Clone, Debug)]
pub struct Layout {
    pub origin: Origin,
    /// Empty in a one-line file.
    newline: &'static str,
    indent: String,
    spaced: bool,
    escapes_non_ascii: bool,
}

pub enum Node<'a> {
    /// Any JSON, to be indented like the file.
    Json(&'a str),
    /// JSON to be copied as it is.
    Verbatim(&'a str),
    Text(String),
    List(Vec<Node<'a>>),
    Map(BTreeMap<String, Node<'a>>),
}

impl Layout {
    /// `cells` is the slice of `text` that holds the list of cells.
    pub fn of(text: &str, cells: &str, origin: Origin) -> Self {
        let inside = text.split_once('{').map_or("", |(_, inside)| inside);
        let gap = &inside[..inside.len() - inside.trim_start().len()];
        let (newline, indent) = match gap.rsplit_once('\n') {
            Some((before, indent)) if before.ends_with('\r') => ("\r\n", indent),
            Some((_, indent)) => ("\n", indent),
            None => ("", ""),
        };
        let escapes_one = |at: usize| {
            let unit = text.get(at + 2..at + 6).and_then(|hex| u16::from_str_radix(hex, 16).ok());
            !text[..at].ends_with('\\') && unit.is_some_and(|unit| unit > 0x7f)
        };
        Self {
            origin,
            newline,
            indent: indent.to_owned(),
            spaced: text[..span(text, cells).start].ends_with(' '),
            escapes_non_ascii: text.is_ascii()
                && memchr::memmem::find_iter(text.as_bytes(), "\\u").any(escapes_one),
        }
    }

    /// The white space before an item at `depth`.
    pub fn line(&self, depth: usize) -> String {
        format!("{}{}", self.newline, self.indent.repeat(depth))
    }

    /// What stands between two items at `depth`.
    pub fn separator(&self, depth: usize) -> String {
        if self.newline.is_empty() && self.spaced {
            ", ".into()
        } else {
            format!(",{}", self.line(depth))
        }
    }

    /// A multi-line string in the form that this origin uses.
    pub fn multiline(&self, text: &str) -> Node<'static> {
        match self.origin {
            Origin::File => Node::List(lines(text).map(|line| Node::Text(line.into())).collect()),
            Origin::Server => Node::Text(text.into()),
        }
    }

    /// `text` in the form of `old`. Lines that are the same at either end keep their spelling.
    pub fn multiline_like<'a>(&self, text: &str, old: Option<&'a str>) -> Node<'a> {
        let Some(old) = old else { return self.multiline(text) };
        let Ok(items) = serde_json::from_str::<Vec<&RawValue>>(old) else {
            return Node::Text(text.into());
        };
        let line_of =
            |item: &RawValue| decode::<String>(item.get()).filter(|line| !line.is_empty());
        let (mut rest, mut items) = (text, items.as_slice());
        let (mut head, mut tail) = (Vec::new(), Vec::new());
        while let Some((item, others)) = items.split_first()
            && let Some(line) = line_of(item).filter(|line| line.ends_with('\n'))
            && let Some(after) = rest.strip_prefix(&line)
        {
            head.push(Node::Verbatim(item.get()));
            (rest, items) = (after, others);
        }
        while let Some((item, others)) = items.split_last()
            && let Some(before) = line_of(item).and_then(|line| rest.strip_suffix(&line))
            && (before.is_empty() || before.ends_with('\n'))
        {
            tail.push(Node::Verbatim(item.get()));
            (rest, items) = (before, others);
        }
        head.extend(lines(rest).map(|line| Node::Text(line.into())));
        head.extend(tail.into_iter().rev());
        Node::List(head)
    }

    /// An output, with the strings that nbformat splits into lines in this origin's form.
    pub fn output<'a>(&self, output: &'a str) -> Node<'a> {
        let Ok(fields) = Fields::parse(output) else { return Node::Json(output) };
        let split =
            |json: &'a str| multiline(json).map_or(Node::Json(json), |text| self.multiline(&text));
        Node::Map(Self::members(&fields, |key, json| match key {
            "text" => split(json),
            "data" => Node::Map(Self::members(&fields.object("data"), |mime, json| {
                let is_lines = mime.starts_with("text/")
                    || matches!(mime, "application/javascript" | "image/svg+xml");
                if is_lines { split(json) } else { Node::Json(json) }
            })),
            _ => Node::Json(json),
        }))
    }

    pub fn members<'a>(
        fields: &Fields<'a>,
        node: impl Fn(&str, &'a str) -> Node<'a>,
    ) -> BTreeMap<String, Node<'a>> {
        fields.0.iter().map(|(key, value)| (key.clone(), node(key, value.get()))).collect()
    }

    /// `object`, which stands at `depth`, with one member replaced or added.
    pub fn with_member(&self, object: &str, depth: usize, key: &str, value: Node) -> String {
        let fields = Fields::parse(object).unwrap_or_default();
        let last = fields.0.values().map(|value| span(object, value.get()).end).max();
        let (range, mut new) = match (fields.raw(key), last) {
            (Some(old), _) => (span(object, old), String::new()),
            (None, Some(end)) => (end..end, self.separator(depth + 1) + &self.key(key)),
            (None, None) => return self.render(&Node::Map([(key.into(), value)].into()), depth),
        };
        self.write(&mut new, &value, depth + 1);
        [&object[..range.start], &new, &object[range.end..]].concat()
    }

    pub fn render(&self, node: &Node, depth: usize) -> String {
        let mut text = String::new();
        self.write(&mut text, node, depth);
        text
    }

    fn key(&self, key: &str) -> String {
        self.render(&Node::Text(key.into()), 0) + if self.spaced { ": " } else { ":" }
    }

    fn write(&self, out: &mut String, node: &Node, depth: usize) {
        match node {
            Node::Verbatim(json) => out.push_str(json),
            Node::Json(json) => self.write(out, &self.opened(json, depth), depth),
            Node::Text(text) => self.write_text(out, text),
            Node::List(items) => {
                self.write_items(
                    out,
                    ['[', ']'],
                    depth,
                    items.iter().map(|item| (String::new(), item)),
                );
            }
            Node::Map(members) => {
                let items = members.iter().map(|(key, value)| (self.key(key), value));
                self.write_items(out, ['{', '}'], depth, items);
            }
        }
    }

    /// Opens one level of `json`. Numbers stay as they are spelled.
    fn opened<'a>(&self, json: &'a str, depth: usize) -> Node<'a> {
        let opened = match json.as_bytes().first() {
            _ if self.newline.is_empty() || depth > MAX_INDENTED_DEPTH => None,
            Some(b'{') => Fields::parse(json)
                .ok()
                .map(|fields| Node::Map(Self::members(&fields, |_, json| Node::Json(json)))),
            Some(b'[') => serde_json::from_str::<Vec<&RawValue>>(json)
                .ok()
                .map(|items| Node::List(items.iter().map(|item| Node::Json(item.get())).collect())),
            Some(b'"') if !json.is_ascii() || json.contains("\\u") => decode(json).map(Node::Text),
            _ => None,
        };
        opened.unwrap_or(Node::Verbatim(json))
    }

    fn write_items<'n, 'a: 'n>(
        &self,
        out: &mut String,
        [open, close]: [char; 2],
        depth: usize,
        items: impl ExactSizeIterator<Item = (String, &'n Node<'a>)>,
    ) {
        let (first, separator) = (self.line(depth + 1), self.separator(depth + 1));
        let end = if items.len() == 0 { String::new() } else { self.line(depth) };
        out.push(open);
        for (index, (key, value)) in items.enumerate() {
            out.push_str(if index == 0 { &first } else { &separator });
            out.push_str(&key);
            self.write(out, value, depth + 1);
        }
        out.push_str(&end);
        out.push(close);
    }

    fn write_text(&self, out: &mut String, text: &str) {
        let quoted = serde_json::to_string(text).expect("a string is JSON");
        if !self.escapes_non_ascii {
            return out.push_str(&quoted);
        }
        for unit in quoted.encode_utf16() {
            match u8::try_from(unit) {
                Ok(byte) if byte.is_ascii() => out.push(byte.into()),
                _ => write!(out, "\\u{unit:04x}").expect("a String takes any text"),
            }
        }
    }
}

/// Splits where Python's `splitlines` does, so that a later save by Jupyter changes nothing.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    let ends_line =
        |c| matches!(c, '\n'..='\r' | '\x1c'..='\x1e' | '\u{85}' | '\u{2028}' | '\u{2029}');
    let mut rest = text;
    std::iter::from_fn(move || {
        let mut length = rest.split_inclusive(ends_line).next()?.len();
        if rest[..length].ends_with('\r') && rest[length..].starts_with('\n') {
            length += 1;
        }
        let line;
        (line, rest) = rest.split_at(length);
        Some(line)
    })
}
