//! Writes a turn's events, merging the deltas that come close together.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;

use super::{Runtime, Thread};
use crate::agent::Log;
use crate::protocol::{Event, Logged};
use crate::store::StoreError;

/// About two frames of a screen. The first delta after a pause does not wait.
const MERGE_WINDOW: Duration = Duration::from_millis(30);

/// An event is read whole, so it must stay small however fast its text comes.
const MERGED_BYTES: usize = 256 << 10;

pub struct TurnLog<'a> {
    runtime: &'a Runtime,
    thread: &'a Thread,
    deltas: Mutex<Vec<Event>>,
    has_deltas: Notify,
}

impl<'a> TurnLog<'a> {
    pub fn new(runtime: &'a Runtime, thread: &'a Thread) -> Self {
        Self { runtime, thread, deltas: Mutex::default(), has_deltas: Notify::new() }
    }

    /// Returns only if the store fails.
    pub async fn keep_writing(&self) -> StoreError {
        loop {
            self.has_deltas.notified().await;
            if let Err(error) = self.write_deltas() {
                return error;
            }
            tokio::time::sleep(MERGE_WINDOW).await;
        }
    }

    /// Holds back what may be the start of a secret, which is masked only if it is stored whole.
    fn write_deltas(&self) -> Result<(), StoreError> {
        let mut deltas = self.deltas.lock();
        let mut ready = std::mem::take(&mut *deltas);
        let mut held = ready.last().cloned();
        if let Some(Event::Text(last) | Event::Reasoning(last)) = ready.last_mut()
            && let Some(Event::Text(rest) | Event::Reasoning(rest)) = &mut held
        {
            let secrets = &self.runtime.tools.services.secrets;
            last.text = secrets.mask(&last.text).into_owned();
            rest.text = last.text.split_off(last.text.len() - secrets.undecided(&last.text));
        }
        let has_text = |event: &Event| !matches!(event, Event::Text(delta) | Event::Reasoning(delta) if delta.text.is_empty());
        deltas.extend(held.filter(has_text));
        ready.retain(has_text);
        if ready.is_empty() { Ok(()) } else { self.runtime.append(self.thread, &ready).map(drop) }
    }
}

impl Log for TurnLog<'_> {
    fn record(&self, events: Vec<Event>) -> Result<(), StoreError> {
        let mut all = std::mem::take(&mut *self.deltas.lock());
        all.extend(events);
        if all.is_empty() { Ok(()) } else { self.runtime.append(self.thread, &all).map(drop) }
    }

    fn stream(&self, delta: Event) {
        let mut deltas = self.deltas.lock();
        match (deltas.last_mut(), delta) {
            (_, Event::Text(new) | Event::Reasoning(new)) if new.text.is_empty() => {}
            (Some(Event::Text(last)), Event::Text(new))
            | (Some(Event::Reasoning(last)), Event::Reasoning(new))
                if last.message_id == new.message_id =>
            {
                last.text.push_str(&new.text);
            }
            (_, delta) => deltas.push(delta),
        }
        let is_full = matches!(deltas.last(), Some(Event::Text(last) | Event::Reasoning(last)) if last.text.len() > MERGED_BYTES);
        drop(deltas);
        if is_full && let Err(error) = self.write_deltas() {
            tracing::error!("part of a reply was not stored: {error}");
        }
        self.has_deltas.notify_one();
    }

    fn events_after(&self, seq: i64) -> Result<Vec<Logged>, StoreError> {
        self.record(Vec::new())?;
        self.runtime.store().events(&self.thread.id, seq)
    }
}
