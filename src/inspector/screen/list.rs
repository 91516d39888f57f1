//! Rows that come in pages and change, under a cursor that stays on its row.

use std::collections::HashSet;
use std::ops::Range;

use crate::inspector::step::Step;
use crate::inspector::{Page, Thread};

pub trait Row {
    fn id(&self) -> &str;
    /// A greater one is listed first.
    fn order(&self) -> &str;
}

impl Row for Thread {
    fn id(&self) -> &str {
        &self.thread_id
    }

    fn order(&self) -> &str {
        &self.order
    }
}

impl Row for Step {
    fn id(&self) -> &str {
        &self.id
    }

    fn order(&self) -> &str {
        &self.id
    }
}

pub struct List<T> {
    pub rows: Vec<T>,
    pub cursor: usize,
    top: usize,
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { rows: Vec::new(), cursor: 0, top: 0 }
    }
}

impl<T: Row> List<T> {
    pub fn selected(&self) -> Option<&T> {
        self.rows.get(self.cursor)
    }

    pub fn move_by(&mut self, rows: isize) {
        self.cursor =
            self.cursor.saturating_add_signed(rows).min(self.rows.len().saturating_sub(1));
    }

    /// The rows to show in `height` lines, which include the cursor's.
    pub fn window(&mut self, height: usize) -> Range<usize> {
        let top = self.top.clamp((self.cursor + 1).saturating_sub(height.max(1)), self.cursor);
        self.top = top.min(self.rows.len().saturating_sub(height));
        self.top..self.rows.len().min(self.top + height)
    }

    /// Takes in the page's rows, and drops those that it would have had if they still belonged.
    pub fn merge(&mut self, page: Page<T>) {
        self.change(|rows| {
            let fresh = HashSet::<_>::from_iter(page.rows.iter().map(T::id));
            let is_covered = |order: &str| {
                page.newest.as_deref().is_none_or(|newest| order < newest)
                    && page.oldest.as_deref().is_none_or(|oldest| order > oldest)
            };
            rows.retain(|row| !is_covered(row.order()) && !fresh.contains(row.id()));
            rows.extend(page.rows);
            rows.sort_by(|one, other| (other.order(), one.id()).cmp(&(one.order(), other.id())));
        });
    }

    pub fn remove(&mut self, id: &str) {
        self.change(|rows| rows.retain(|row| row.id() != id));
    }

    fn change(&mut self, change: impl FnOnce(&mut Vec<T>)) {
        let (id, line) =
            (self.selected().map(|row| row.id().to_owned()), self.cursor.saturating_sub(self.top));
        change(&mut self.rows);
        let found = id.and_then(|id| self.rows.iter().position(|row| row.id() == id));
        self.cursor = found.unwrap_or(self.cursor);
        self.move_by(0);
        // At the top new rows come into view. Further down, nothing on screen moves.
        if self.top > 0 {
            self.top = self.cursor.saturating_sub(line);
        }
    }
}
