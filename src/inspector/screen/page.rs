//! What surrounds a screen: its heading, its hints, and what stands in for missing rows.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Stylize};
use ratatui::text::{Line, Span, Text};

use super::app::{App, Pane};
use super::feed::Feed;
use super::history::History;
use super::list::Row;
use super::widgets;
use crate::inspector::{GONE, Query, Status, View, text};

pub fn draw(app: &mut App, frame: &mut Frame) {
    let width = usize::from(frame.area().width).max(1);
    let warning = warning(app).map(|words| {
        let lines = textwrap::wrap(&words, width).into_iter();
        Text::from_iter(lines.map(|line| Line::from(line.into_owned()).red()))
    });
    let warning = warning.unwrap_or_default();
    let heights = [1, warning.height() as u16].map(Constraint::Length);
    let [top, below, body, bottom] =
        Layout::vertical([heights[0], heights[1], Constraint::Fill(1), Constraint::Length(1)])
            .areas(frame.area());
    frame.render_widget(warning, below);
    let source = &app.jobs.inspector.source;
    let (place, is_workspace) = (text::line(&source.place()), source.is_workspace());
    let (heading, count, hints) = match (&app.figures, &mut app.history) {
        (Some(figures), _) => {
            figures.draw(frame, body);
            let state = if figures.is_paused { "not refreshing" } else { "refreshing every 5 s" };
            (
                vec![format!("Stats of {place}").into()],
                state.into(),
                "r now  a refreshing  Esc back  q quit",
            )
        }
        (_, Some(history)) => {
            let what = if history.thread.view == View::Log { "steps" } else { "checkpoints" };
            let other = if is_workspace { " v shows the thread's log." } else { "" };
            if !stands_in(
                &history.feed,
                frame,
                body,
                "Esc goes back",
                [&format!("This thread has no {what}."), other],
            ) {
                history.draw(frame, body);
            }
            let heading = vec![
                widgets::both_ends(&history.thread.thread_id, usize::from(top.width / 4).max(3))
                    .into(),
                "  ".into(),
                if history.is_found { widgets::status(history.thread.status) } else { "".into() },
                "  ".into(),
                widgets::flags(history.flags),
                filters(&history.query),
            ];
            let hints = "Enter detail  f search  c copy  p Phoenix  Esc back  ? help  q quit";
            (heading, count(&history.feed, what), hints_with(&history.pane, hints))
        }
        (None, None) => {
            let filters = filters(&app.threads.query);
            let nothing = match (filters.content.is_empty(), is_workspace) {
                (false, _) => [
                    "No thread matches.",
                    "/ changes the status, ! the flags, and Esc ends a search.",
                ],
                (true, false) => [
                    "This server has no threads yet.",
                    "New ones appear here by themselves. r looks now.",
                ],
                (true, true) => [
                    "This workspace has no threads yet.",
                    "Talk to the agent in this folder, and they appear here; r looks now. For another \
                     workspace, start langshark there. For a LangGraph Server, add --connect.",
                ],
            };
            if !stands_in(&app.threads.feed, frame, body, "Esc exits", nothing) {
                app.threads.draw(frame, body, &app.jobs.inspector);
            }
            let room = usize::from(top.width).saturating_sub(filters.width() + 36).max(12);
            let heading = vec![widgets::both_ends(&place, room).into(), "  ".into(), filters];
            let hints =
                "Enter detail  h history  / status  f search  c copy  s stats  ? help  q quit";
            (heading, count(&app.threads.feed, "threads"), hints_with(&app.threads.pane, hints))
        }
    };
    let name = [" langshark ".bold().reversed(), " ".into()];
    frame.render_widget(Line::from_iter(name.into_iter().chain(heading)), top);
    frame.render_widget(Line::from(format!(" {count}")).right_aligned(), top);
    frame.render_widget(footer(app, hints), bottom);
    if let Some(dialog) = &app.dialog {
        dialog.draw(frame);
    }
    frame.buffer_mut().content.iter_mut().for_each(|cell| cell.fg = legible(cell.fg));
}

/// A terminal's own blue can vanish on black, and its yellow on white. These show on both.
fn legible(colour: Color) -> Color {
    Color::Indexed(match colour {
        Color::Red => 196,
        Color::Green => 28,
        Color::Yellow => 136,
        Color::Blue => 33,
        Color::Magenta => 134,
        Color::Cyan => 31,
        other => return other,
    })
}

/// Stands above the rows.
fn warning(app: &App) -> Option<String> {
    fn lost<T>(feed: &Feed<T>) -> Option<String> {
        let failure = feed.failure.as_ref().filter(|_| !feed.list.rows.is_empty())?;
        Some(match &*failure.kind {
            GONE => "This thread has been deleted.".into(),
            _ => format!(
                "These rows may be out of date; r retries. {}",
                text::line(&failure.message)
            ),
        })
    }
    match (&app.figures, &app.history) {
        (Some(_), _) => None,
        (_, Some(History { feed, thread, .. })) => {
            let is_told = feed.list.rows.first().is_none_or(|step| !step.errors.is_empty());
            let cause =
                thread.error.as_ref().filter(|_| thread.status == Status::Error && !is_told);
            lost(feed).or(cause.map(|cause| format!("✗ {}", text::line(cause))))
        }
        _ => lost(&app.threads.feed),
    }
}

/// Says why there are no rows, if there are none.
fn stands_in<T: Row + Send + 'static>(
    feed: &Feed<T>,
    frame: &mut Frame,
    area: Rect,
    way_out: &str,
    nothing: [&str; 2],
) -> bool {
    let lines = match &feed.failure {
        _ if !feed.list.rows.is_empty() => return false,
        Some(failure) => vec![
            "✗ Nothing could be loaded".red().bold().into(),
            Line::default(),
            text::plain(failure.message.clone()).into(),
            Line::default(),
            format!("Enter retries, {way_out}").dim().into(),
        ],
        None if !feed.has_loaded || feed.has_more() => vec!["Loading…".dim().into()],
        None => vec![nothing[0].bold().into(), Line::default(), nothing[1].into()],
    };
    widgets::notice(frame, area, lines);
    true
}

fn count<T: Row + Send + 'static>(feed: &Feed<T>, what: &str) -> String {
    let number = |number: usize| indicatif::HumanCount(number as u64);
    match (feed.list.rows.len(), if feed.has_more() { "+" } else { "" }) {
        (0, _) => String::new(),
        (all, more) => format!("{what} {}/{}{more}", number(feed.list.cursor + 1), number(all)),
    }
}

fn filters(query: &Query) -> Span<'static> {
    let parts = [
        query.status.map(|status| widgets::status(status).content.into_owned()),
        query.graph.as_ref().map(|graph| format!("graph {graph}")),
        query.flagged.then(|| "⚑ flagged".into()),
        Some(format!("“{}”", query.text)).filter(|_| !query.text.is_empty()),
    ];
    text::line(&Vec::from_iter(parts.into_iter().flatten()).join(", ")).cyan()
}

fn hints_with(pane: &Pane, hints: &'static str) -> &'static str {
    match (pane.is_open, pane.has_focus) {
        (_, true) => "←→ fold  Tab table  c copy  Esc close  ? help  q quit",
        (true, _) => "Tab tree  c copy  Esc close  ? help  q quit",
        _ => hints,
    }
}

fn footer(app: &App, hints: &'static str) -> Line<'static> {
    match (&app.typing, &app.message) {
        (Some(typed), _) => {
            Line::from_iter(["Search: ".bold(), text::plain(typed.clone()).into(), " ".reversed()])
        }
        (_, Some(Ok(message))) => text::line(message).into(),
        (_, Some(Err(failure))) => text::line(&failure.message).red().into(),
        _ => {
            let pairs = hints.split("  ").filter_map(|hint| hint.split_once(' '));
            pairs.flat_map(|(key, what)| [key.bold(), format!(" {what}  ").dim()]).collect()
        }
    }
}
