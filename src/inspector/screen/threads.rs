//! The list of threads, and its detail pane.

use std::ops::Range;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use serde_json::Value;

use super::app::Pane;
use super::feed::{Feed, Follower, catch_up};
use super::jobs::{Jobs, Slot};
use super::tree::{Item, Tree};
use super::widgets::{self, Column, fact};
use crate::inspector::step::Flags;
use crate::inspector::{Inspector, Query, Result, Status, THREADS_PER_PAGE, Thread, text};

#[derive(Default)]
pub struct Threads {
    pub query: Query,
    pub feed: Feed<Thread>,
    pub pane: Pane,
    detail: Follower<Value>,
    /// Works out the flags of the rows on screen, one at a time.
    judging: Slot<Result<Flags>>,
    /// The busy threads take turns at that.
    busy_turn: usize,
    shown: Range<usize>,
}

impl Threads {
    pub fn filter(&mut self, change: impl FnOnce(&mut Query)) {
        change(&mut self.query);
        self.feed = Feed::default();
    }

    pub fn reload(&mut self, inspector: &Inspector) {
        self.feed.reload();
        self.detail.reload();
        inspector.judged.lock().clear();
    }

    pub fn advance(&mut self, jobs: &Jobs) {
        self.feed.collect();
        let query = self.query.clone();
        self.feed.load_more(jobs, false, |inspector, next| async move {
            inspector.threads(&query, next.parse().unwrap_or_default()).await
        });
        let (query, selected) = (self.query.clone(), self.feed.list.selected().cloned());
        let place = selected
            .as_ref()
            .map(|thread| thread.place)
            .filter(|place| *place > THREADS_PER_PAGE / 2);
        let is_sparse = query.status.is_some()
            || query.graph.is_some()
            || query.flagged
            || !query.text.is_empty();
        self.feed.refresh(jobs, |inspector, newest| async move {
            let page = |from: Option<String>| {
                inspector.threads(&query, from.and_then(|from| from.parse().ok()).unwrap_or(0))
            };
            // Under a filter the newest row may be far down, and all that changes comes to the top.
            let mut pages = catch_up(newest.filter(|_| !is_sparse), page).await?;
            if let Some(place) = place {
                pages.push(inspector.threads(&query, place - THREADS_PER_PAGE / 2).await?);
            }
            Ok(pages)
        });
        if let Some(thread) = selected.filter(|_| self.pane.is_open) {
            let (id, is_busy) = (thread.thread_id.clone(), thread.status == Status::Busy);
            let version = format!("{} {:?}", thread.updated_at, thread.status);
            self.detail.follow(jobs, (&id, version), is_busy, |inspector| async move {
                inspector.thread_in_full(&thread).await
            });
        }
        self.judge(jobs);
    }

    fn judge(&mut self, jobs: &Jobs) {
        let has_failed = self.judging.take().is_some_and(|flags| flags.is_err());
        if has_failed || self.judging.is_running() || self.feed.failure.is_some() {
            return;
        }
        let rows = &self.feed.list.rows;
        let shown = || rows.iter().skip(self.shown.start).take(self.shown.len());
        let is_unjudged = |thread: &&Thread| match jobs.inspector.known_flags(thread) {
            Some((_, is_current)) => !is_current && thread.status != Status::Busy,
            None => true,
        };
        let mut next = shown().find(is_unjudged);
        if next.is_none() && self.judging.is_due() {
            let busy = Vec::from_iter(shown().filter(|thread| thread.status == Status::Busy));
            self.busy_turn += 1;
            next = busy.get(self.busy_turn % busy.len().max(1)).copied();
        }
        if let Some(thread) = next.cloned() {
            self.judging.start(jobs, |inspector| async move { inspector.flags(&thread).await });
        }
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect, inspector: &Inspector) {
        let [upper, lower] = widgets::split(area, self.pane.is_open);
        self.shown = self.feed.list.window(upper.height.saturating_sub(1).into());
        let id_width = if area.width >= 150 { 37 } else { 13 };
        let graph_width = if area.width >= 100 { 16 } else { 13 };
        let column = |title, width, needs| Column { title, width, needs };
        let columns = [
            column("Status", 13, 0),
            column("Thread", id_width, 0),
            column("Graph", graph_width, 60),
            column("Created", 14, 100),
            column("Updated", 14, 70),
            column("First message", 0, 0),
        ];
        let rows = self.feed.list.rows[self.shown.clone()].iter().map(|thread| {
            let line = |text: &Option<String>| text::line(text.as_deref().unwrap_or_default());
            [
                widgets::status(thread.status).into(),
                widgets::both_ends(&thread.thread_id, id_width.into()).dim().into(),
                widgets::both_ends(&line(&thread.graph), graph_width.into()).into(),
                widgets::time(thread.created_at).dim().into(),
                widgets::time(thread.updated_at).into(),
                Line::from_iter([flags_of(thread, inspector), line(&thread.title).into()]),
            ]
        });
        let cursor = self.feed.list.cursor.saturating_sub(self.shown.start);
        widgets::table(frame, upper, columns, rows, (cursor, !self.pane.has_focus));
        if self.pane.is_open {
            self.draw_detail(frame, lower, inspector);
        }
    }

    fn draw_detail(&mut self, frame: &mut Frame, area: Rect, inspector: &Inspector) {
        let Some(thread) = self.feed.list.selected() else { return };
        let loaded = self.detail.of(&thread.thread_id);
        let whole = loaded.and_then(|loaded| loaded.as_ref().ok()).unwrap_or(&Value::Null);
        let next = whole["next"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let facts = vec![
            [widgets::status(thread.status), "   ".into()],
            fact("graph", thread.graph.as_deref().unwrap_or_default()),
            fact("created", widgets::full_time(thread.created_at)),
            fact("updated", widgets::full_time(thread.updated_at)),
            fact("next", Vec::from_iter(next).join(", ")),
            fact("checkpoint", whole["checkpoint_id"].as_str().unwrap_or_default()),
            [flags_of(thread, inspector), "".into()],
        ];
        let rest = widgets::pane(frame, area, text::line(&thread.thread_id), facts);
        self.pane.tree.draw(frame, rest, self.pane.has_focus, |tree| match loaded {
            Some(Ok(whole)) => state(tree, whole),
            Some(Err(failure)) => {
                vec![tree.text("failure".into(), "✗ ".red(), &failure.message, true)]
            }
            None => vec![Item::new_leaf(String::new(), Line::from("Loading…").dim())],
        });
    }
}

fn flags_of(thread: &Thread, inspector: &Inspector) -> Span<'static> {
    widgets::flags(inspector.known_flags(thread).unwrap_or_default().0)
}

fn state(tree: &mut Tree, whole: &Value) -> Vec<Item> {
    let each = |key: &str| whole[key].as_array().into_iter().flatten().enumerate();
    let mut items = Vec::new();
    for (at, error) in each("errors") {
        items.push(tree.text(format!("error {at}"), "✗ error: ".red(), &text::of(error), true));
    }
    for (at, interrupt) in each("interrupts") {
        items.push(tree.value(format!("interrupt {at}"), "⚠ waits for: ".yellow(), interrupt, 3));
    }
    items.push(tree.value("values".into(), "values: ".blue(), &whole["values"], 2));
    items
}
