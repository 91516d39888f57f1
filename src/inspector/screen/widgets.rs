//! What the screens have in common.

use chrono::{DateTime, Local, Utc};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::{Block, Borders, Paragraph, Row, Table, TableState, Wrap};

use crate::inspector::step::Flags;
use crate::inspector::{Status, text};
use crate::tools::count;

const JUMP: isize = 20;

/// The rows that a key moves by.
pub fn movement(key: KeyEvent) -> Option<isize> {
    Some(match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
        (KeyCode::Down | KeyCode::Char('j'), false) => 1,
        (KeyCode::Up | KeyCode::Char('k'), false) => -1,
        (KeyCode::Char('d'), true) | (KeyCode::PageDown, _) => JUMP,
        (KeyCode::Char('u'), true) | (KeyCode::PageUp, _) => -JUMP,
        (KeyCode::Home | KeyCode::Char('g'), false) => isize::MIN,
        (KeyCode::End | KeyCode::Char('G'), false) => isize::MAX,
        _ => return None,
    })
}

pub fn status(status: Status) -> Span<'static> {
    match status {
        Status::Idle => "✓ idle".green(),
        Status::Busy => "⟳ busy".cyan(),
        Status::Interrupted => "⚠ interrupted".yellow(),
        Status::Error => "✗ error".red(),
    }
}

pub fn flags(flags: Flags) -> Span<'static> {
    let long = flags.long.then(|| count(flags.steps as u64, "step"));
    let raised = Vec::from_iter(flags.repeats.then(|| "repeats".into()).into_iter().chain(long));
    if raised.is_empty() { "".into() } else { format!("⚑ {} ", raised.join(", ")).magenta() }
}

/// In the local zone, with the day unless that is today.
pub fn time(time: DateTime<Utc>) -> String {
    let time = time.with_timezone(&Local);
    let is_today = time.date_naive() == Local::now().date_naive();
    time.format(if is_today { "%H:%M:%S" } else { "%y-%m-%d %H:%M" }).to_string()
}

pub fn full_time(time: DateTime<Utc>) -> String {
    time.with_timezone(&Local).format("%Y-%m-%d %H:%M:%S").to_string()
}

/// Cuts the middle, since ids that are made from the time all begin alike, as do many names.
pub fn both_ends(id: &str, width: usize) -> String {
    let letters = Vec::from_iter(text::line(id).chars());
    match letters.len().checked_sub(width).filter(|over| *over > 0) {
        Some(over) => {
            let (head, rest) = letters.split_at(width / 2);
            format!("{}…{}", String::from_iter(head), String::from_iter(&rest[over + 1..]))
        }
        None => String::from_iter(letters),
    }
}

/// A name and its value, for a line of facts. Nothing if there is no value.
pub fn fact(name: &str, value: impl AsRef<str>) -> [Span<'static>; 2] {
    match text::line(value.as_ref()) {
        value if value.is_empty() => Default::default(),
        value => [format!("{name} ").dim(), format!("{value}   ").into()],
    }
}

pub struct Column {
    pub title: &'static str,
    /// 0 takes the rest.
    pub width: u16,
    /// It is left out on a narrower screen.
    pub needs: u16,
}

/// `cursor` counts from the first of the `rows`.
pub fn table<const N: usize>(
    frame: &mut Frame,
    area: Rect,
    columns: [Column; N],
    rows: impl Iterator<Item = [Line<'static>; N]>,
    (cursor, has_focus): (usize, bool),
) {
    let fits = |column: &&Column| column.needs <= area.width;
    let rows = rows.enumerate().map(|(at, cells)| {
        let cells = cells.into_iter().zip(&columns).filter(|(_, column)| fits(column));
        Row::new(cells.map(|(mut cell, _)| {
            if at == cursor && has_focus {
                cell.spans.iter_mut().for_each(|span| span.style = Style::new());
            }
            cell
        }))
    });
    let widths = columns.iter().filter(fits).map(|column| match column.width {
        0 => Constraint::Fill(1),
        width => Constraint::Length(width),
    });
    let table = Table::new(rows, widths)
        .header(Row::new(columns.iter().filter(fits).map(|column| column.title)).bold())
        .highlight_symbol("› ")
        .row_highlight_style(if has_focus { Style::new().reversed() } else { Style::new().bold() });
    frame.render_stateful_widget(table, area, &mut TableState::new().with_selected(cursor));
}

/// The areas of a table and of the detail pane below it.
pub fn split(area: Rect, has_detail: bool) -> [Rect; 2] {
    Layout::vertical([Constraint::Fill(2), Constraint::Fill(if has_detail { 3 } else { 0 })])
        .areas(area)
}

/// Draws the detail pane's heading, and gives the room that is left.
pub fn pane(frame: &mut Frame, area: Rect, title: String, facts: Vec<[Span<'static>; 2]>) -> Rect {
    let block = Block::new().borders(Borders::TOP).title(format!("─ {title} ").bold());
    let mut lines = vec![Line::default()];
    for fact in facts {
        let fact = Line::from_iter(fact);
        match lines
            .last_mut()
            .filter(|line| line.width() + fact.width() <= usize::from(area.width) + 3)
        {
            Some(line) => line.extend(fact),
            None => lines.push(fact),
        }
    }
    let heights = [Constraint::Length(lines.len() as u16), Constraint::Fill(1)];
    let [heading, rest] = Layout::vertical(heights).areas(block.inner(area));
    frame.render_widget(block, area);
    frame.render_widget(Text::from(lines), heading);
    rest
}

/// In place of rows.
pub fn notice(frame: &mut Frame, area: Rect, lines: Vec<Line>) {
    let area = area.centered(Constraint::Max(72), Constraint::Max(12));
    frame.render_widget(Paragraph::new(lines).centered().wrap(Wrap { trim: true }), area);
}
