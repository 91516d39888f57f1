//! Which screen is up, and what each key does.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::clipboard::Clipboard;
use super::dialogs::{self, Dialog};
use super::feed::Feed;
use super::history::History;
use super::jobs::{Jobs, Slot};
use super::list::Row;
use super::stats::Figures;
use super::threads::Threads;
use super::tree::Tree;
use super::widgets::movement;
use crate::inspector::phoenix::Link;
use crate::inspector::step::Step;
use crate::inspector::{Inspector, Query, Result, Thread, View};

#[derive(Default)]
pub struct Pane {
    pub is_open: bool,
    pub has_focus: bool,
    pub tree: Tree,
}

/// What a key has asked for.
enum Done {
    Copy(String),
    CopyLink(Link),
    Show(Link),
    Deleted(String),
}

pub struct App {
    pub is_over: bool,
    pub(super) jobs: Jobs,
    pub(super) threads: Threads,
    pub(super) history: Option<History>,
    pub(super) figures: Option<Figures>,
    pub(super) dialog: Option<Dialog>,
    /// The search that is being typed.
    pub(super) typing: Option<String>,
    /// In place of the keys' hints, until the next key.
    pub(super) message: Option<Result<String>>,
    asked: Slot<Result<Done>>,
    /// A later key must not end a deletion.
    deleting: Vec<Slot<Result<Done>>>,
    clipboard: Clipboard,
}

impl App {
    pub fn new(inspector: Inspector, mut query: Query, thread: Option<String>) -> Self {
        let history = thread.map(|id| History::of_id(id, std::mem::take(&mut query.text)));
        let mut threads = Threads::default();
        threads.query = query;
        Self {
            is_over: false,
            jobs: Jobs::new(inspector),
            threads,
            history,
            figures: None,
            dialog: None,
            typing: None,
            message: None,
            asked: Slot::default(),
            deleting: Vec::new(),
            clipboard: Clipboard::default(),
        }
    }

    /// Takes in what has arrived, and asks for what is due.
    pub fn advance(&mut self) {
        let done = Vec::from_iter(
            self.deleting.iter_mut().chain([&mut self.asked]).filter_map(Slot::take),
        );
        self.deleting.retain(Slot::is_running);
        for done in done {
            self.message = done.map(|done| self.finish(done)).transpose();
        }
        match (&mut self.figures, &mut self.history) {
            (Some(figures), _) => figures.advance(&self.jobs),
            (_, Some(history)) => {
                self.message = history.advance(&self.jobs).map(Ok).or(self.message.take())
            }
            _ => self.threads.advance(&self.jobs),
        }
    }

    fn finish(&mut self, done: Done) -> Option<String> {
        match done {
            Done::Copy(text) => {
                let size = indicatif::DecimalBytes(text.len() as u64);
                Some(format!("Copied {size} {}.", self.clipboard.copy(&text)))
            }
            Done::CopyLink(Link { url, fallback }) => {
                let how = self.clipboard.copy(&url);
                Some(match fallback {
                    Some(why) => format!("Fallback: {why}. Copied the project's link {how}."),
                    None => format!("Copied the trace's link {how}."),
                })
            }
            Done::Show(link) => {
                self.dialog = Some(Dialog::Link(link));
                None
            }
            Done::Deleted(id) => {
                self.threads.feed.list.remove(&id);
                // An answer that is under way may still have it.
                self.threads.feed.reload();
                Some(format!("Deleted {id}."))
            }
        }
    }

    pub fn press(&mut self, key: KeyEvent) {
        let is_chord = key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT);
        self.message = None;
        if key.code == KeyCode::Char('c') && key.modifiers == KeyModifiers::CONTROL {
            self.is_over = true;
        } else if let Some(text) = self.typing.take() {
            self.type_into(text, key);
        } else if let Some(dialog) = self.dialog.take() {
            self.press_in(dialog, key);
        } else if (self.figures.is_some() || !self.move_about(key)) && !is_chord {
            self.command(key.code);
        }
    }

    fn type_into(&mut self, mut text: String, key: KeyEvent) {
        match (key.code, &mut self.history) {
            (KeyCode::Esc, _) => return,
            (KeyCode::Enter, Some(history)) => {
                history.query.text = text;
                return history.seek(0);
            }
            (KeyCode::Enter, None) => return self.threads.filter(|query| query.text = text),
            (KeyCode::Backspace, _) => drop(text.pop()),
            (KeyCode::Char('u'), _) if key.modifiers == KeyModifiers::CONTROL => text.clear(),
            (KeyCode::Char(letter), _) if key.modifiers != KeyModifiers::CONTROL => {
                text.push(letter)
            }
            _ => {}
        }
        self.typing = Some(text);
    }

    fn press_in(&mut self, dialog: Dialog, key: KeyEvent) {
        let statuses = dialogs::statuses();
        match (dialog, key.code, movement(key)) {
            (_, KeyCode::Esc | KeyCode::Char('q'), _) => {}
            (Dialog::Filter(at), _, Some(rows)) => {
                self.dialog =
                    Some(Dialog::Filter(at.saturating_add_signed(rows).min(statuses.len() - 1)))
            }
            (Dialog::Filter(at), KeyCode::Enter, _) => {
                self.threads.filter(|query| query.status = statuses[at])
            }
            (Dialog::Delete(thread), KeyCode::Enter, _) => {
                let mut slot = Slot::default();
                slot.start(&self.jobs, |inspector| async move {
                    inspector.source.delete(&thread).await.map(|()| Done::Deleted(thread.thread_id))
                });
                self.deleting.push(slot);
            }
            (Dialog::Link(link), KeyCode::Char('c'), _) => {
                self.message = self.finish(Done::CopyLink(link)).map(Ok)
            }
            (Dialog::Help | Dialog::NoPhoenix, ..) => {}
            (dialog, ..) => self.dialog = Some(dialog),
        }
    }

    /// False for a key that is neither a table's nor its pane's.
    fn move_about(&mut self, key: KeyEvent) -> bool {
        match &mut self.history {
            Some(history) => {
                if movement(key).is_some() && !history.pane.has_focus {
                    history.stop_seeking();
                }
                move_in(&mut history.feed, &mut history.pane, key)
            }
            None => move_in(&mut self.threads.feed, &mut self.threads.pane, key),
        }
    }

    fn command(&mut self, key: KeyCode) {
        use KeyCode::{Char, Enter, Esc};
        let selected = self.threads.feed.list.selected().cloned();
        match (key, &mut self.figures, &mut self.history) {
            (Char('q'), ..) => self.is_over = true,
            (Char('?'), ..) => self.dialog = Some(Dialog::Help),
            (Char('r'), Some(figures), _) => figures.reload(),
            (Char('a'), Some(figures), _) => figures.is_paused ^= true,
            (Esc, Some(_), _) => self.figures = None,
            (_, Some(_), _) => {}
            (Char('s'), ..) => self.figures = Some(Figures::default()),
            (Char('f'), ..) => self.typing = Some(String::new()),
            (Char('c'), ..) => self.copy(),
            (Char(letter @ ('p' | 'P')), ..) => self.link(letter == 'P'),
            (Char('r') | Enter, _, Some(history)) => history.reload(),
            (Char('n'), _, Some(history)) => history.seek(1),
            (Char('N'), _, Some(history)) => history.seek(-1),
            (Char('v'), _, Some(history)) if self.jobs.inspector.source.is_workspace() => {
                let view =
                    if history.thread.view == View::Log { View::Checkpoints } else { View::Log };
                *history = History::new(Thread { view, ..history.thread.clone() }, String::new());
            }
            (Esc, _, Some(_)) => self.history = None,
            (_, _, Some(_)) => {}
            (Char('r') | Enter, ..) => self.threads.reload(&self.jobs.inspector),
            (Char('h'), ..) => {
                self.history =
                    selected.map(|thread| History::new(thread, self.threads.query.text.clone()))
            }
            (Char('d'), ..) => self.dialog = selected.map(Dialog::Delete),
            (Char('/'), ..) => {
                let at = dialogs::statuses().iter().position(|it| *it == self.threads.query.status);
                self.dialog = at.map(Dialog::Filter);
            }
            (Char('!'), ..) => self.threads.filter(|query| query.flagged ^= true),
            (Esc, ..) if !self.threads.query.text.is_empty() => {
                self.threads.filter(|query| query.text.clear())
            }
            (Esc, ..) => {
                self.is_over = !self.threads.feed.has_loaded && self.threads.feed.failure.is_some()
            }
            _ => {}
        }
    }

    /// The highlighted thread, or the highlighted step with its thread.
    fn subject(&self) -> Option<(Thread, Option<Step>)> {
        Some(match &self.history {
            Some(history) => (history.thread.clone(), Some(history.feed.list.selected()?.clone())),
            None => (self.threads.feed.list.selected()?.clone(), None),
        })
    }

    fn copy(&mut self) {
        let Some((thread, step)) = self.subject() else { return };
        self.message = Some(Ok("Copying…".into()));
        self.asked.start(&self.jobs, |inspector| async move {
            let whole = match step {
                Some(step) => inspector.step_in_full(&thread, &step).await?,
                None => inspector.thread_in_full(&thread).await?,
            };
            Ok(Done::Copy(format!("{whole:#}")))
        });
    }

    fn link(&mut self, copies: bool) {
        let Some(phoenix) = self.jobs.inspector.phoenix.clone() else {
            return self.dialog = Some(Dialog::NoPhoenix);
        };
        let Some((thread, step)) = self.subject() else { return };
        self.message = Some(Ok("Searching Phoenix…".into()));
        self.asked.start(&self.jobs, |_| async move {
            let link =
                phoenix.link(&thread.thread_id, step.and_then(|step| step.run_id).as_deref()).await;
            Ok(if copies { Done::CopyLink(link) } else { Done::Show(link) })
        });
    }
}

fn move_in<T: Row>(feed: &mut Feed<T>, pane: &mut Pane, key: KeyEvent) -> bool {
    if feed.list.rows.is_empty() {
        return false;
    }
    match (key.code, movement(key)) {
        _ if pane.has_focus && pane.tree.press(key) => {}
        (_, Some(rows)) => {
            feed.list.move_by(rows);
            feed.seeks_end = rows == isize::MAX;
        }
        (KeyCode::Enter, _) => pane.is_open = true,
        (KeyCode::Tab | KeyCode::BackTab, _) => {
            (pane.is_open, pane.has_focus) = (true, !pane.has_focus)
        }
        (KeyCode::Esc, _) if pane.is_open => (pane.is_open, pane.has_focus) = (false, false),
        _ => return false,
    }
    true
}
