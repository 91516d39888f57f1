//! Threads and their events.

use rusqlite::{Connection, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::records::insert_image;
use super::{Image, Result, Store};
use crate::checkpoints;
use crate::protocol::{Command, Event, Logged, ThreadSummary, ToolCall};

const TITLE_CHARS: usize = 80;

pub fn last_seq(connection: &Connection, thread: &str) -> Result<i64> {
    let query = "SELECT coalesce(max(seq), 0) FROM events WHERE thread = ?";
    Ok(connection.prepare_cached(query)?.query_row([thread], |row| row.get(0))?)
}

impl Store {
    /// Adds events to a thread, which its first message creates. Returns the last `seq`.
    pub fn append(&self, thread: &str, events: &[Event]) -> Result<i64> {
        self.append_with(thread, events, &[])
    }

    /// The images, with their ids, are there by the time that anyone sees the events.
    pub fn append_with(
        &self,
        thread: &str,
        events: &[Event],
        images: &[(String, Image)],
    ) -> Result<i64> {
        self.write(|transaction| {
            let now = chrono::Utc::now().timestamp_millis();
            let seq = self.append_in(transaction, thread, events, now)?;
            images
                .iter()
                .try_for_each(|(id, image)| insert_image(transaction, thread, id, image))?;
            Ok(seq)
        })
    }

    /// `now` is in milliseconds since 1970.
    pub fn append_in(
        &self,
        transaction: &Connection,
        thread: &str,
        events: &[Event],
        now: i64,
    ) -> Result<i64> {
        let mut seq = last_seq(transaction, thread)?;
        for event in events {
            seq += 1;
            if let Event::TurnStarted { message, context, .. } = event {
                let title: String = self
                    .secrets
                    .mask(message)
                    .trim()
                    .lines()
                    .next()
                    .unwrap_or_default()
                    .chars()
                    .take(TITLE_CHARS)
                    .collect();
                let upsert = "INSERT INTO threads VALUES (?1, ?2, ?3, ?4, NULL, NULL)
                              ON CONFLICT DO UPDATE SET updated_at = ?3, last_turn = ?4";
                transaction.prepare_cached(upsert)?.execute(params![thread, title, now, seq])?;
                // A visitor repeats a call in a later turn.
                if context.command != Some(Command::Visit) {
                    transaction
                        .prepare_cached("DELETE FROM calls WHERE thread = ?")?
                        .execute([thread])?;
                }
            } else if matches!(event, Event::Resumed { .. } | Event::TurnEnded { .. }) {
                transaction
                    .prepare_cached("UPDATE threads SET updated_at = ? WHERE id = ?")?
                    .execute(params![now, thread])?;
            }
            transaction
                .prepare_cached("INSERT INTO events VALUES (?, ?, ?, ?)")?
                .execute(params![thread, seq, now, self.secrets.to_json(event)?])?;
        }
        Ok(seq)
    }

    /// The events that follow `after`.
    pub fn events(&self, thread: &str, after: i64) -> Result<Vec<Logged>> {
        Ok(self.some_events(thread, after, usize::MAX)?.0)
    }

    /// The first of them, up to about `bytes`, and whether those are all.
    pub fn some_events(
        &self,
        thread: &str,
        after: i64,
        bytes: usize,
    ) -> Result<(Vec<Logged>, bool)> {
        let connection = self.connection();
        let mut query = connection.prepare_cached(
            "SELECT seq, at, event FROM events WHERE thread = ? AND seq > ? ORDER BY seq",
        )?;
        let (mut rows, mut events, mut size) =
            (query.query(params![thread, after])?, Vec::new(), 0);
        while let Some(row) = rows.next()? {
            if size >= bytes {
                return Ok((events, false));
            }
            let json: String = row.get(2)?;
            size += json.len();
            events.push(Logged {
                seq: row.get(0)?,
                at: row.get(1)?,
                event: serde_json::from_str(&json)?,
            });
        }
        Ok((events, true))
    }

    /// 0 for a thread that does not exist.
    pub fn last_seq(&self, thread: &str) -> Result<i64> {
        last_seq(&self.connection(), thread)
    }

    /// The call whose result has this `seq`.
    pub fn call_before(&self, thread: &str, seq: i64, id: &str) -> Result<Option<ToolCall>> {
        let query = "SELECT event -> 'call' FROM events
                     WHERE thread = ? AND seq < ? AND event ->> '$.call.id' = ? ORDER BY seq DESC LIMIT 1";
        self.json(query, params![thread, seq, id])
    }

    /// Whether the last turn has no outcome: it is running, or its process has crashed.
    pub fn has_open_turn(&self, thread: &str) -> Result<bool> {
        let query = "SELECT json_quote(event ->> 'type') FROM events
                     WHERE thread = ? ORDER BY seq DESC LIMIT 1";
        let last: Option<String> = self.json(query, [thread])?;
        Ok(last.is_some_and(|last| !["turn_ended", "undone", "forgotten"].contains(&&*last)))
    }

    pub fn has_replies(&self, thread: &str) -> Result<bool> {
        let query = "SELECT 1 FROM events WHERE thread = ? AND event ->> 'type' = 'text'";
        Ok(self.connection().prepare_cached(query)?.exists([thread])?)
    }

    /// The events from the last `turn_started` on.
    pub fn last_turn(&self, thread: &str) -> Result<Vec<Logged>> {
        let start =
            self.json("SELECT json_quote(last_turn) FROM threads WHERE id = ?", [thread])?;
        self.events(thread, start.unwrap_or(0) - 1)
    }

    /// Where the agent of the thread's last turn kept the conversation.
    pub fn memory<T: DeserializeOwned>(&self, thread: &str) -> Result<Option<T>> {
        self.json("SELECT memory FROM threads WHERE id = ? AND memory NOT NULL", [thread])
    }

    pub fn set_memory(&self, thread: &str, memory: &impl Serialize) -> Result<()> {
        let update = "UPDATE threads SET memory = ?1 WHERE id = ?2 AND memory IS NOT ?1";
        self.connection()
            .prepare_cached(update)?
            .execute([&serde_json::to_string(memory)?, thread])?;
        Ok(())
    }

    pub fn set_agent_name(&self, thread: &str, name: &str) -> Result<()> {
        let update = "UPDATE threads SET agent = ?1 WHERE id = ?2 AND agent IS NOT ?1";
        Ok(self.connection().prepare_cached(update)?.execute([name, thread]).map(drop)?)
    }

    /// Newest first, and without those of tasks.
    pub fn threads(&self) -> Result<Vec<ThreadSummary>> {
        let connection = self.connection();
        let mut query = connection
            .prepare("SELECT id, title, updated_at FROM threads
             WHERE NOT (id GLOB 'task-*' AND substr(id, 6) IN (SELECT id FROM tasks)) ORDER BY updated_at DESC")?;
        let rows = query.query_and_then([], |row| {
            Ok(ThreadSummary { id: row.get(0)?, title: row.get(1)?, updated_at: row.get(2)? })
        })?;
        rows.collect()
    }

    /// False if there is no such thread.
    pub fn rename_thread(&self, thread: &str, title: &str) -> Result<bool> {
        Ok(self
            .connection()
            .execute("UPDATE threads SET title = ? WHERE id = ?", [title, thread])?
            > 0)
    }

    /// Also deletes its checkpoints, ledger, undo records and images.
    pub fn delete_thread(&self, thread: &str) -> Result<()> {
        checkpoints::delete(&self.folder, thread)?;
        self.connection().execute("DELETE FROM threads WHERE id = ?", [thread])?;
        self.remove_lock(thread);
        Ok(())
    }
}
