//! Keeps a list filled: further pages as the cursor nears them, and the first again and again.

use std::sync::Arc;

use super::jobs::{Jobs, Slot};
use super::list::{List, Row};
use crate::inspector::server::REFUSED;
use crate::inspector::{Inspector, Page, Result};
use crate::protocol::Failure;

/// The rows below the cursor that are kept ready.
const AHEAD: usize = 80;

pub struct Feed<T> {
    pub list: List<T>,
    /// Of the latest request.
    pub failure: Option<Failure>,
    pub has_loaded: bool,
    /// The cursor goes to the last row, once that is loaded.
    pub seeks_end: bool,
    next: Option<String>,
    /// The source was longer than its first page when that was last loaded.
    is_paged: bool,
    more: Slot<Result<Page<T>>>,
    refresh: Slot<Result<Vec<Page<T>>>>,
}

impl<T> Default for Feed<T> {
    fn default() -> Self {
        Self {
            list: List::default(),
            failure: None,
            has_loaded: false,
            seeks_end: false,
            next: None,
            is_paged: false,
            more: Slot::default(),
            refresh: Slot::default(),
        }
    }
}

impl<T: Row + Send + 'static> Feed<T> {
    pub fn has_more(&self) -> bool {
        self.next.is_some()
    }

    /// Only the user retries then, as a server may lock out a client that keeps sending a wrong key.
    pub fn is_refused(&self) -> bool {
        self.failure.as_ref().is_some_and(|failure| failure.kind == REFUSED)
    }

    /// Takes in what has arrived, and says whether anything has.
    pub fn collect(&mut self) -> bool {
        let more = self.more.take().map(|page| (true, page.map(|page| vec![page])));
        let refreshed = self.refresh.take().map(|pages| (false, pages));
        let has_news = more.is_some() || refreshed.is_some();
        for (is_tail, pages) in more.into_iter().chain(refreshed) {
            self.failure = pages.as_ref().err().cloned();
            for (at, page) in pages.into_iter().flatten().enumerate() {
                let is_head = !is_tail && at == 0;
                if is_tail || (is_head && !self.is_paged) {
                    self.next = page.next.clone();
                }
                if is_head {
                    self.is_paged = page.next.is_some();
                }
                self.has_loaded = true;
                self.list.merge(page);
            }
        }
        if self.seeks_end {
            self.list.move_by(isize::MAX);
            self.seeks_end = self.has_more() || !self.has_loaded;
        }
        has_news
    }

    /// Loads the next page, if the cursor is near it or `wants_all`.
    pub fn load_more<F>(
        &mut self,
        jobs: &Jobs,
        wants_all: bool,
        load: impl FnOnce(Arc<Inspector>, String) -> F,
    ) where
        F: Future<Output = Result<Page<T>>> + Send + 'static,
    {
        let is_wanted = wants_all || self.list.cursor + AHEAD > self.list.rows.len();
        let may_ask = !self.more.is_running() && self.failure.is_none();
        if let Some(next) = self.next.clone().filter(|_| is_wanted && may_ask) {
            self.more.start(jobs, |inspector| load(inspector, next));
        }
    }

    /// Runs `load` if it is time. It is given the order of the newest row that is known.
    pub fn refresh<F>(
        &mut self,
        jobs: &Jobs,
        load: impl FnOnce(Arc<Inspector>, Option<String>) -> F,
    ) where
        F: Future<Output = Result<Vec<Page<T>>>> + Send + 'static,
    {
        if self.refresh.is_due() && !self.is_refused() {
            let newest = self.list.rows.first().map(|row| row.order().to_owned());
            self.refresh.start(jobs, |inspector| load(inspector, newest));
        }
    }

    /// Refreshes now, and forgets the requests that are under way.
    pub fn reload(&mut self) {
        (self.failure, self.refresh, self.more) = (None, Slot::default(), Slot::default());
    }
}

/// Pages from the first on, until they reach the row whose order is `known`.
pub async fn catch_up<T, F>(
    known: Option<String>,
    load: impl Fn(Option<String>) -> F,
) -> Result<Vec<Page<T>>>
where
    F: Future<Output = Result<Page<T>>>,
{
    let (mut pages, mut from) = (Vec::new(), None);
    loop {
        let page = load(from).await?;
        from = page.next.clone().filter(|_| known.is_some() && page.oldest > known);
        pages.push(page);
        if from.is_none() {
            return Ok(pages);
        }
    }
}

/// Something about the highlighted row, which is loaded when the row or its version changes.
pub struct Follower<T> {
    slot: Slot<(String, Result<T>)>,
    asked: Option<(String, String)>,
    held: Option<(String, Result<T>)>,
}

impl<T> Default for Follower<T> {
    fn default() -> Self {
        Self { slot: Slot::default(), asked: None, held: None }
    }
}

impl<T: Send + 'static> Follower<T> {
    /// One request runs at a time, however fast the cursor moves.
    pub fn follow<F>(
        &mut self,
        jobs: &Jobs,
        (id, version): (&str, String),
        is_changing: bool,
        load: impl FnOnce(Arc<Inspector>) -> F,
    ) where
        F: Future<Output = Result<T>> + Send + 'static,
    {
        self.held = self.slot.take().or(self.held.take());
        let wanted = Some((id.to_owned(), version));
        let is_stale = is_changing || matches!(self.held, Some((_, Err(_))));
        if !self.slot.is_running() && (self.asked != wanted || is_stale && self.slot.is_due()) {
            let id = id.to_owned();
            self.asked = wanted;
            self.slot.start(jobs, |inspector| {
                let loading = load(inspector);
                async move { (id, loading.await) }
            });
        }
    }

    pub fn of(&self, id: &str) -> Option<&Result<T>> {
        self.held.as_ref().filter(|(held, _)| held == id).map(|(_, result)| result)
    }

    pub fn reload(&mut self) {
        self.asked = None;
    }
}
