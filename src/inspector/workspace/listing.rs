//! The rows of a workspace's threads.

use chrono::DateTime;
use rusqlite::Params;

use super::Stored;
use crate::inspector::thread::order_of;
use crate::inspector::{Status, Thread, View};
use crate::protocol::Failure;
use crate::store::Store;

/// Each with its status, which is the outcome of its last turn.
pub fn list(store: &Store, rest: &str, params: impl Params) -> Stored<Vec<Thread>> {
    let query = format!(
        "SELECT id, agent, title, updated_at, memory IS '\"checkpoints\"',
           (SELECT at FROM events WHERE thread = id AND seq = 1),
           (SELECT json_array(at, seq, CASE event ->> 'type' WHEN 'forgotten' THEN 'complete'
                                       ELSE event ->> '$.outcome.status' END, event ->> '$.outcome.message')
            FROM events WHERE thread = id AND event NOT GLOB '{{\"type\":\"undone\"*' ORDER BY seq DESC LIMIT 1)
         FROM (SELECT * FROM threads {rest})"
    );
    type Row = (String, Option<String>, String, i64, bool, i64, String);
    let rows: Vec<Row> = store.read(|db| {
        let mut query = db.prepare_cached(&query)?;
        query.query_map(params, |row| row.try_into())?.collect::<rusqlite::Result<_>>()
    })?;
    let time = |at| DateTime::from_timestamp_millis(at).unwrap_or_default();
    let thread = |(id, graph, title, moved_at, has_checkpoints, created_at, last): Row| {
        let (at, seq, outcome, error): (i64, i64, Option<String>, Option<String>) =
            serde_json::from_str(&last)?;
        let status = match outcome.as_deref() {
            // The turn may also have ended just now. If it has not, its process has crashed.
            None if store.is_locked(&id) || store.last_seq(&id)? > seq => Status::Busy,
            None | Some("failed") => Status::Error,
            Some("interrupted") => Status::Interrupted,
            Some(_) => Status::Idle,
        };
        Ok(Thread {
            thread_id: id,
            status,
            error: (status == Status::Error).then(|| error.unwrap_or(Failure::cut_short().message)),
            graph,
            title: Some(title),
            created_at: time(created_at),
            updated_at: time(at),
            view: if has_checkpoints { View::Checkpoints } else { View::Log },
            order: order_of(time(moved_at)),
            place: 0,
        })
    };
    rows.into_iter().map(thread).collect()
}
