//! The JupyterLab pages that are connected, what they have open, and which one speaks for a notebook.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};
use tokio::sync::{mpsc, oneshot, watch};

use super::Fault;
use crate::protocol::{Answer, Ask, OpenNotebook, StaleMark, ToPage};

/// How long the unsaved edits of a silent page hold the agent back. After that the file is
/// changed, and JupyterLab asks before a save from that page overwrites it.
const SILENCE_LIMIT: Duration = Duration::from_secs(60);
/// What may wait to be sent to a page. One that is this far behind counts as silent.
const BACKLOG: usize = 32;
const OPENING_LIMIT: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Pages {
    pages: Mutex<HashMap<String, Page>>,
    changes: watch::Sender<()>,
}

struct Page {
    /// Tells a reconnected page from its old socket.
    connection: u64,
    outbox: mpsc::Sender<ToPage>,
    open: Vec<OpenNotebook>,
    waiting: HashMap<u32, oneshot::Sender<Answer>>,
    asked: u32,
    silent_since: Option<Instant>,
    heard_at: Instant,
}

/// The page that has the say over a notebook.
#[derive(Clone, Debug, PartialEq)]
pub struct Tab {
    pub page: String,
    pub dirty: bool,
    /// A collaboration room holds it, and may have edits that it has not saved yet.
    pub shared: bool,
}

impl Pages {
    /// Until a page that reconnects says otherwise, it has open what it had.
    pub fn connect(&self, id: &str) -> (u64, mpsc::Receiver<ToPage>) {
        let (outbox, messages) = mpsc::channel(BACKLOG);
        let mut pages = self.lock();
        let (connection, open) =
            pages.remove(id).map_or((0, Vec::new()), |old| (old.connection + 1, old.open));
        let page = Page {
            connection,
            outbox,
            open,
            waiting: HashMap::new(),
            asked: 0,
            silent_since: None,
            heard_at: Instant::now(),
        };
        pages.insert(id.to_owned(), page);
        (connection, messages)
    }

    pub fn disconnect(&self, id: &str, connection: u64) {
        if let Some(page) = self.lock().get_mut(id).filter(|page| page.connection == connection) {
            page.waiting.clear();
            page.silent_since.get_or_insert_with(Instant::now);
        }
    }

    pub fn set_open(&self, id: &str, open: Vec<OpenNotebook>) {
        self.heard(id, |page| page.open = open);
        self.changes.send_replace(());
    }

    pub fn answer(&self, id: &str, ask: u32, answer: Answer) {
        self.heard(id, |page| drop(page.waiting.remove(&ask).map(|asker| asker.send(answer))));
    }

    fn heard(&self, id: &str, update: impl FnOnce(&mut Page)) {
        if let Some(page) = self.lock().get_mut(id) {
            page.heard_at = Instant::now();
            update(page);
            if page.silent_since.take().is_some() {
                self.changes.send_replace(());
            }
        }
    }

    /// Changes when a page opens, closes, edits or focuses a notebook, or ends a silence.
    pub(super) fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    /// The dirty page, or else the last focused one that answers. `None` leaves it to the storage.
    pub(super) fn tab(&self, path: &str) -> Result<Option<Tab>, Fault> {
        let pages = self.lock();
        let tabs = pages.iter().filter_map(|(id, page)| {
            let notebook = page.open.iter().find(|notebook| notebook.path == path)?;
            let tab = Tab {
                page: id.clone(),
                dirty: notebook.dirty && !notebook.shared,
                shared: notebook.shared,
            };
            let counts =
                page.silent_since.is_none_or(|since| tab.dirty && since.elapsed() < SILENCE_LIMIT);
            counts.then_some((tab, notebook.focused_at))
        });
        let tabs: Vec<_> = tabs.collect();
        if tabs.iter().filter(|(tab, _)| tab.dirty).count() > 1 {
            return Err(Fault::TwoDirtyPages);
        }
        Ok(tabs
            .into_iter()
            .max_by_key(|(tab, focused_at)| (tab.dirty, *focused_at, tab.page.clone()))
            .map(|(tab, _)| tab))
    }

    /// `None` if the page drops or stays silent. It may have acted all the same.
    pub(super) async fn ask(
        &self,
        page_id: &str,
        path: &str,
        ask: Ask,
        patience: Duration,
    ) -> Option<Answer> {
        let (asker, answer) = oneshot::channel();
        if let Some(page) = self.lock().get_mut(page_id) {
            page.asked += 1;
            page.waiting.retain(|_, asker| !asker.is_closed());
            if page.outbox.try_send(ToPage::Ask { id: page.asked, path: path.into(), ask }).is_ok()
            {
                page.waiting.insert(page.asked, asker);
            }
        }
        let asked_at = Instant::now();
        let answer = tokio::time::timeout(patience, answer).await.ok().and_then(Result::ok);
        if let Some(page) = self
            .lock()
            .get_mut(page_id)
            .filter(|page| answer.is_none() && page.heard_at <= asked_at)
        {
            page.silent_since.get_or_insert(asked_at);
        }
        answer
    }

    /// Tells every page but the one that saved. A page that misses it finds out when it is next
    /// probed or focused.
    pub(super) fn announce_save(&self, path: &str, saver: Option<&str>) {
        for (_, page) in self.lock().iter().filter(|(id, _)| Some(id.as_str()) != saver) {
            let _ = page.outbox.try_send(ToPage::Saved { path: path.into() });
        }
    }

    pub fn announce_marks(&self, path: &str, marks: Vec<StaleMark>) {
        for page in
            self.lock().values().filter(|page| page.open.iter().any(|open| open.path == path))
        {
            let _ = page.outbox.try_send(ToPage::Marks { path: path.into(), marks: marks.clone() });
        }
    }

    pub fn tell_all(&self, message: &ToPage) {
        self.lock().values().for_each(|page| drop(page.outbox.try_send(message.clone())));
    }

    pub fn tell(&self, page: &str, message: ToPage) {
        if let Some(page) = self.lock().get(page) {
            let _ = page.outbox.try_send(message);
        }
    }

    /// Opens a new notebook in the page that was last in use, and waits for its tab. An edit of the
    /// file while the tab loads would be lost under jupyter-collaboration.
    pub async fn open_in_a_tab(&self, path: &str) {
        let mut changes = self.changes();
        let is_told = {
            let pages = self.lock();
            let page = pages
                .values()
                .filter(|page| page.silent_since.is_none())
                .max_by_key(|page| page.heard_at);
            page.is_some_and(|page| {
                page.outbox.try_send(ToPage::Created { path: path.into() }).is_ok()
            })
        };
        if is_told {
            let opening = async {
                while matches!(self.tab(path), Ok(None)) && changes.changed().await.is_ok() {}
            };
            let _ = tokio::time::timeout(OPENING_LIMIT, opening).await;
        }
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<String, Page>> {
        let mut pages = self.pages.lock();
        pages.retain(|_, page| {
            !page.outbox.is_closed()
                || page.silent_since.is_none_or(|since| since.elapsed() < SILENCE_LIMIT)
        });
        pages
    }
}
