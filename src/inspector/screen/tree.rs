//! The detail pane's tree. Only what is open is built.

use std::collections::HashSet;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use serde_json::Value;
use tui_tree_widget::{Tree as Widget, TreeItem, TreeState};

use super::widgets::movement;
use crate::inspector::text;
use crate::tools::count;

const DEPTH: usize = 10;
/// Of one list, object or text. A copy has all.
const MOST_CHILDREN: usize = 2000;
/// A longer list starts closed.
const FEW: usize = 30;

pub type Item = TreeItem<'static, String>;

/// What is open stays so from row to row.
#[derive(Default)]
pub struct Tree {
    state: TreeState<String>,
    /// The nodes that have been given their first state.
    met: HashSet<Vec<String>>,
    path: Vec<String>,
    width: usize,
}

impl Tree {
    /// False for a key that is not the tree's.
    pub fn press(&mut self, key: KeyEvent) -> bool {
        match (movement(key), key.code) {
            (Some(rows), _) => {
                self.state.select_relative(|at| at.map_or(0, |at| at.saturating_add_signed(rows)))
            }
            (_, KeyCode::Left) if self.state.selected().len() == 1 => {
                let root = self.state.selected().to_vec();
                self.state.close(&root)
            }
            (_, KeyCode::Left) => self.state.key_left(),
            (_, KeyCode::Right) => self.state.key_right(),
            (_, KeyCode::Enter | KeyCode::Char(' ')) => self.state.toggle_selected(),
            _ => return false,
        };
        true
    }

    pub fn draw(
        &mut self,
        frame: &mut Frame,
        area: Rect,
        has_focus: bool,
        build: impl FnOnce(&mut Self) -> Vec<Item>,
    ) {
        self.width = area.width.into();
        let items = build(self);
        if !has_focus {
            self.state.select(Vec::from_iter(items.first().map(|item| item.identifier().clone())));
        }
        let highlight = if has_focus { Style::new().reversed() } else { Style::new() };
        if let Ok(tree) = Widget::new(&items) {
            let tree =
                tree.highlight_style(highlight).node_closed_symbol("▸ ").node_open_symbol("▾ ");
            frame.render_stateful_widget(tree, area, &mut self.state);
        }
    }

    pub fn node(
        &mut self,
        id: String,
        label: Line<'static>,
        starts_open: bool,
        children: impl FnOnce(&mut Self) -> Vec<Item>,
    ) -> Item {
        self.path.push(id.clone());
        if starts_open && self.met.insert(self.path.clone()) {
            self.state.open(self.path.clone());
        }
        let children = match self.state.opened().contains(&self.path) {
            true => children(self),
            false => vec![Item::new_leaf(String::new(), "")],
        };
        self.path.pop();
        Item::new(id.clone(), label.clone(), children).unwrap_or_else(|_| Item::new_leaf(id, label))
    }

    /// One line of the text, which opens to all of it.
    pub fn text(
        &mut self,
        id: String,
        name: Span<'static>,
        whole: &str,
        starts_open: bool,
    ) -> Item {
        let (start, room) =
            (text::line(whole), self.width.saturating_sub(2 * self.path.len() + 4).max(20));
        let label = Line::from_iter([name.clone(), start.clone().into()]);
        if start == whole && label.width() <= room {
            return Item::new_leaf(id, label);
        }
        let path = [&self.path[..], std::slice::from_ref(&id)].concat();
        let is_open =
            self.state.opened().contains(&path) || (starts_open && !self.met.contains(&path));
        self.node(id, if is_open { name.into() } else { label }, starts_open, |tree| {
            tree.lines(whole, |_| Style::new())
        })
    }

    pub fn lines(&self, whole: &str, style: impl Fn(&str) -> Style) -> Vec<Item> {
        let room = self.width.saturating_sub(2 * self.path.len() + 2).max(20);
        let whole =
            text::plain(whole[..whole.floor_char_boundary(room * (MOST_CHILDREN + 1))].into());
        let whole = whole.replace('\t', "    ");
        let lines = whole.lines().flat_map(|line| {
            let style = style(line);
            textwrap::wrap(line, room)
                .into_iter()
                .map(move |part| Line::styled(part.into_owned(), style))
        });
        limited(lines.enumerate().map(|(at, line)| Item::new_leaf(at.to_string(), line)))
    }

    /// `levels` of it start open.
    pub fn value(&mut self, id: String, name: Span<'static>, value: &Value, levels: usize) -> Item {
        let size = match value {
            Value::String(whole) => return self.text(id, name, whole, false),
            Value::Array(items) if !items.is_empty() => items.len(),
            Value::Object(members) if !members.is_empty() => members.len(),
            scalar => {
                return Item::new_leaf(id, Line::from_iter([name, scalar.to_string().cyan()]));
            }
        };
        let label = Line::from_iter([name, summary(value)]);
        if self.path.len() >= DEPTH {
            return Item::new_leaf(
                id,
                label + format!(" (deeper than {DEPTH}; c copies it)").dim(),
            );
        }
        let starts_open = levels > 0 && size <= FEW && text::role(value).is_none();
        self.node(id, label, starts_open, |tree| tree.members(value, levels.saturating_sub(1)))
    }

    pub fn members(&mut self, value: &Value, levels: usize) -> Vec<Item> {
        let items = value.as_array().into_iter().flatten().enumerate();
        let members =
            value.as_object().into_iter().flatten().map(|(key, member)| (key.clone(), member));
        // The end of a long list, such as a conversation, is what matters.
        let skipped = value.as_array().map_or(0, |items| items.len().saturating_sub(MOST_CHILDREN));
        let all = items.skip(skipped).map(|(at, item)| (at.to_string(), item)).chain(members);
        let earlier = (skipped > 0)
            .then(|| Item::new_leaf("\0".into(), Line::from("… c copies the earlier ones").dim()));
        let shown = limited(all.map(|(key, member)| {
            let name = format!("{}: ", text::line(&key)).blue();
            self.value(key, name, member, levels)
        }));
        earlier.into_iter().chain(shown).collect()
    }
}

pub fn limited(mut items: impl Iterator<Item = Item>) -> Vec<Item> {
    let mut shown = Vec::from_iter(items.by_ref().take(MOST_CHILDREN));
    shown.extend(
        items.next().map(|_| Item::new_leaf("\0".into(), Line::from("… c copies the rest").dim())),
    );
    shown
}

/// A list or an object on one line.
pub fn summary(value: &Value) -> Span<'static> {
    if let Some(role) = text::role(value) {
        let calls = value["tool_calls"].as_array().into_iter().flatten();
        let calls = calls.filter_map(|call| Some(format!(" → {}", call["name"].as_str()?)));
        let said = text::line(&text::of_content(&value["content"]));
        return text::line(&format!("{role}: {said}{}", String::from_iter(calls))).into();
    }
    match value {
        Value::Array(items)
            if items.len() <= 8 && !items.iter().any(|it| it.is_object() || it.is_array()) =>
        {
            text::line(&value.to_string()).into()
        }
        Value::Array(items) => format!("[{}]", count(items.len() as u64, "item")).dim(),
        Value::Object(members) => {
            let keys = Vec::from_iter(members.keys().take(20).map(String::as_str));
            text::line(&format!("{{{}}}", keys.join(", "))).dim()
        }
        scalar => text::line(&text::of(scalar)).into(),
    }
}
