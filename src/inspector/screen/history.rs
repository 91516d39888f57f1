//! A thread's steps, and their detail pane.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::Line;
use serde_json::Value;

use super::app::Pane;
use super::feed::{Feed, Follower, catch_up};
use super::jobs::{Jobs, Slot};
use super::step_view::{details, facts, gist};
use super::tree::Item;
use super::widgets::{self, Column};
use crate::inspector::step::{self, Flags, Step};
use crate::inspector::{GONE, Query, Result, Status, Thread, View, text};

/// The first page is small and the next ones grow, since each checkpoint holds the whole state.
const LATEST: u32 = 4;

pub struct History {
    pub thread: Thread,
    /// Until then, `thread` has only the id that the user has typed.
    pub is_found: bool,
    pub feed: Feed<Step>,
    pub pane: Pane,
    pub flags: Flags,
    pub query: Query,
    /// The way in which the next match is sought, for as long as pages must be loaded for that.
    seeking: Option<isize>,
    record: Follower<Value>,
    watching: Slot<Result<Thread>>,
    /// The thread has changed since its steps were loaded.
    is_behind: bool,
}

impl History {
    pub fn new(thread: Thread, text: String) -> Self {
        Self {
            thread,
            is_found: true,
            feed: Feed::default(),
            pane: Pane::default(),
            flags: Flags::default(),
            seeking: (!text.is_empty()).then_some(0),
            query: Query { text, ..Query::default() },
            record: Follower::default(),
            watching: Slot::default(),
            is_behind: true,
        }
    }

    pub fn of_id(thread_id: String, text: String) -> Self {
        Self { is_found: false, ..Self::new(Thread { thread_id, ..Thread::default() }, text) }
    }

    pub fn reload(&mut self) {
        self.watching = Slot::default();
        self.feed.reload();
        self.record.reload();
        self.is_behind = true;
    }

    /// 1 for older steps, -1 for newer ones, and 0 for all from the newest.
    pub fn seek(&mut self, direction: isize) {
        self.seeking = (!self.query.text.is_empty()).then_some(direction);
    }

    pub fn stop_seeking(&mut self) {
        self.seeking = None;
    }

    /// Gives what the user should be told.
    pub fn advance(&mut self, jobs: &Jobs) -> Option<String> {
        if self.feed.collect() {
            self.flags = step::flag(&mut self.feed.list.rows);
        }
        self.watch(jobs);
        if !self.is_found || self.feed.failure.as_ref().is_some_and(|it| it.kind == GONE) {
            return None;
        }
        if self.is_behind || self.thread.status == Status::Busy || self.feed.failure.is_some() {
            let (thread, is_behind) = (self.thread.clone(), &mut self.is_behind);
            self.feed.refresh(jobs, |inspector, newest| {
                *is_behind = false;
                async move {
                    let (inspector, thread) = (&inspector, &thread);
                    let page = |before: Option<String>| async move {
                        let limit = if before.is_some() { step::PER_PAGE } else { LATEST };
                        inspector.steps(thread, before.as_deref(), limit).await
                    };
                    catch_up(newest, page).await
                }
            });
        }
        let (news, thread) = (self.find(), self.thread.clone());
        let limit = (2 * self.feed.list.rows.len() as u32).clamp(LATEST, step::PER_PAGE);
        self.feed.load_more(jobs, self.seeking.is_some(), move |inspector, before| async move {
            inspector.steps(&thread, Some(&before), limit).await
        });
        if let Some(step) = self.feed.list.selected().filter(|_| self.pane.is_open) {
            let (thread, own) = (self.thread.clone(), step.clone());
            let version =
                format!("{:?} {:?} {}", step.duration_ms, step.errors, step.interrupts.len());
            self.record.follow(jobs, (&step.id, version), false, |inspector| async move {
                inspector.source.record(&thread, &own).await
            });
        }
        news
    }

    fn watch(&mut self, jobs: &Jobs) {
        match self.watching.take() {
            Some(Ok(now)) => {
                self.is_behind |=
                    (now.updated_at, now.status) != (self.thread.updated_at, self.thread.status);
                let view = if self.is_found { self.thread.view } else { now.view };
                (self.thread, self.is_found) = (Thread { view, ..now }, true);
                self.feed.failure.take_if(|it| it.kind == GONE || !self.feed.has_loaded);
            }
            Some(Err(failure)) => self.feed.failure = Some(failure),
            None => {}
        }
        // A server that is busy with the first steps would be slower for it.
        let may_ask = self.feed.has_loaded || !self.is_found;
        if self.watching.is_due() && may_ask && !self.feed.is_refused() {
            let (id, is_found) = (self.thread.thread_id.clone(), self.is_found);
            self.watching.start(jobs, |inspector| async move {
                if is_found {
                    inspector.source.thread(&id).await
                } else {
                    inspector.find(&id).await
                }
            });
        }
    }

    fn find(&mut self) -> Option<String> {
        let direction = self.seeking.filter(|_| self.feed.has_loaded)?;
        let (rows, cursor) = (&self.feed.list.rows, self.feed.list.cursor);
        let is_match = |at: &usize| self.query.is_in(&rows[*at].content());
        let found = match direction {
            -1 => (0..cursor).rfind(is_match),
            0 => (0..rows.len()).find(is_match),
            _ => (cursor + 1..rows.len()).find(is_match),
        };
        if found.is_none() && direction >= 0 && self.feed.has_more() {
            return None;
        }
        (self.feed.list.cursor, self.seeking) = (found.unwrap_or(cursor), None);
        let way = ["newer ", "", "older "][(direction + 1) as usize];
        found.is_none().then(|| format!("No {way}step has “{}”.", self.query.text))
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect) {
        let [upper, lower] = widgets::split(area, self.pane.is_open);
        let shown = self.feed.list.window(upper.height.saturating_sub(1).into());
        let column = |title, width, needs| Column { title, width, needs };
        let of_graph = if self.thread.view == View::Log { u16::MAX } else { 0 };
        let writes_width = (area.width / 5).clamp(8, 40);
        let columns = [
            column("Step", 5, 0),
            column("Source", 6, 60),
            column("Writes", writes_width, of_graph),
            column("Checkpoint", 13, of_graph.max(110)),
            column("Time", 14, 90),
            column("    Took", 8, 50),
            column(" Tokens", 7, 70),
            column("What changed", 0, 0),
        ];
        let steps = &self.feed.list.rows;
        let rows = shown.clone().map(|at| {
            let step = &steps[at];
            let tokens =
                step.tokens.map(|tokens| u64::from(tokens.input) + u64::from(tokens.output));
            let branch = "└ ".repeat(step.subgraph.split_terminator('|').count());
            let room = usize::from(writes_width).saturating_sub(branch.chars().count()).max(3);
            [
                step.step.to_string().into(),
                text::line(&step.source).into(),
                Line::from_iter([
                    branch.dim(),
                    widgets::both_ends(&step.writes.join(", "), room).into(),
                ]),
                widgets::both_ends(&step.id, 13).dim().into(),
                step.at.map(widgets::time).unwrap_or_default().dim().into(),
                Line::from(step.duration_ms.map(text::duration).unwrap_or_default())
                    .right_aligned(),
                Line::from(
                    tokens.map(|it| indicatif::HumanCount(it).to_string()).unwrap_or_default(),
                )
                .right_aligned(),
                gist(
                    step,
                    fork_of(&steps[at..]),
                    self.thread.status == Status::Interrupted && at == 0,
                ),
            ]
        });
        let cursor = self.feed.list.cursor.saturating_sub(shown.start);
        widgets::table(frame, upper, columns, rows, (cursor, !self.pane.has_focus));
        if let Some(step) = self.feed.list.selected().filter(|_| self.pane.is_open) {
            let rest = widgets::pane(frame, lower, format!("Step {}", step.step), facts(step));
            let name = if self.thread.view == View::Log { "events: " } else { "checkpoint: " };
            self.pane.tree.draw(frame, rest, self.pane.has_focus, |tree| {
                let mut items = details(tree, step);
                items.push(match self.record.of(&step.id) {
                    Some(Ok(record)) => {
                        tree.value(name.into(), name.blue(), record, record.is_object().into())
                    }
                    Some(Err(failure)) => {
                        tree.text("failure".into(), "✗ ".red(), &failure.message, true)
                    }
                    None => Item::new_leaf(name.into(), Line::from("Loading…").dim()),
                });
                items
            });
        }
    }
}

/// The step that the first of these goes on from, if that is not the one before it.
fn fork_of(steps: &[Step]) -> Option<i64> {
    let (own, older) = steps.split_first()?;
    let mut older = older.iter().filter(|step| step.subgraph == own.subgraph);
    let parent = own.parent_id.as_ref()?;
    older.next().filter(|before| before.id != *parent)?;
    Some(older.find(|step| step.id == *parent).map_or(own.step - 1, |step| step.step))
}
