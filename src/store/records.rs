//! What a thread keeps beside its events: the read ledger, undo records, stubs' calls, and what is
//! too large for an event.

use rusqlite::{Connection, OptionalExtension, params};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Result, Store};
use crate::protocol::UndoTarget;

pub struct Image {
    pub mime: String,
    pub bytes: Vec<u8>,
}

const LONG_TEXTS_KEPT: i64 = 20;

pub enum Attempt {
    First,
    Done(String),
    /// It was begun, and its result was never stored.
    Unknown,
}

pub struct StoredChange<T> {
    pub id: i64,
    pub path: String,
    pub change: T,
}

impl Store {
    pub fn seen<T: DeserializeOwned>(&self, thread: &str, path: &str) -> Result<Option<T>> {
        self.json("SELECT outline FROM seen WHERE thread = ? AND path = ?", [thread, path])
    }

    pub fn set_seen(&self, thread: &str, path: &str, outline: &impl Serialize) -> Result<()> {
        let row = [thread, path, &serde_json::to_string(outline)?];
        self.connection().execute("INSERT OR REPLACE INTO seen VALUES (?, ?, ?)", row)?;
        Ok(())
    }

    pub fn add_change(
        &self,
        thread: &str,
        turn: i64,
        path: &str,
        change: &impl Serialize,
        first: Option<i64>,
    ) -> Result<i64> {
        let row = params![thread, turn, path, serde_json::to_string(change)?, first];
        let connection = self.connection();
        connection.execute(
            "INSERT INTO changes (thread, turn, path, change, first) VALUES (?, ?, ?, ?, ?)",
            row,
        )?;
        Ok(connection.last_insert_rowid())
    }

    /// The changes that are not undone, newest first.
    pub fn changes<T: DeserializeOwned>(
        &self,
        thread: &str,
        target: UndoTarget,
    ) -> Result<Vec<StoredChange<T>>> {
        let (turn, id) = match target {
            UndoTarget::Turn(turn) => (Some(turn), None),
            UndoTarget::Change(id) => (None, Some(id)),
        };
        let connection = self.connection();
        let mut query = connection.prepare("SELECT id, path, change FROM changes WHERE thread = ?1 AND (turn = ?2 OR ?3 IN (id, first)) ORDER BY id DESC")?;
        let rows = query.query_and_then(params![thread, turn, id], |row| {
            Ok(StoredChange {
                id: row.get(0)?,
                path: row.get(1)?,
                change: serde_json::from_str(&row.get::<_, String>(2)?)?,
            })
        })?;
        rows.collect()
    }

    pub fn remove_change(&self, id: i64) -> Result<()> {
        self.connection().execute("DELETE FROM changes WHERE id = ?", [id])?;
        Ok(())
    }

    /// Follows a file, or all in a folder, to its new path.
    pub fn rename_path(&self, from: &str, to: &str) -> Result<()> {
        self.write(|transaction| {
            for table in ["seen", "changes", "runs"] {
                let update = format!(
                    "UPDATE OR REPLACE {table} SET path = ?2 || substr(path, length(?1) + 1)
                     WHERE path = ?1 OR substr(path, 1, length(?1) + 1) = ?1 || '/'"
                );
                transaction.execute(&update, [from, to])?;
            }
            Ok(())
        })
    }

    /// Marks a stub's call as begun, unless it was before.
    pub fn begin_call(&self, thread: &str, key: &str, call_id: Option<&str>) -> Result<Attempt> {
        let connection = self.connection();
        if connection.execute(
            "INSERT OR IGNORE INTO calls VALUES (?, ?, ?, NULL)",
            params![thread, key, call_id],
        )? > 0
        {
            return Ok(Attempt::First);
        }
        let query = "SELECT result FROM calls WHERE thread = ? AND key = ?";
        let result: Option<String> =
            connection.query_row(query, [thread, key], |row| row.get(0))?;
        Ok(result.map_or(Attempt::Unknown, Attempt::Done))
    }

    pub fn finish_call(&self, thread: &str, key: &str, result: &str) -> Result<()> {
        self.connection().execute(
            "UPDATE calls SET result = ? WHERE thread = ? AND key = ?",
            [result, thread, key],
        )?;
        Ok(())
    }

    /// Whether the model's call with this id has reached a stub.
    pub fn was_called(&self, thread: &str, call_id: &str) -> Result<bool> {
        Ok(self
            .connection()
            .prepare("SELECT 1 FROM calls WHERE thread = ? AND call_id = ?")?
            .exists([thread, call_id])?)
    }

    pub fn add_long_text(&self, thread: &str, text: &str) -> Result<i64> {
        let connection = self.connection();
        connection
            .execute("INSERT INTO long_texts (thread, text) VALUES (?, ?)", [thread, text])?;
        let id = connection.last_insert_rowid();
        connection.execute(
            "DELETE FROM long_texts WHERE id IN
             (SELECT id FROM long_texts WHERE thread = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
            params![thread, LONG_TEXTS_KEPT],
        )?;
        Ok(id)
    }

    pub fn long_text(&self, thread: &str, id: i64) -> Result<Option<String>> {
        let query = "SELECT text FROM long_texts WHERE thread = ? AND id = ?";
        Ok(self.connection().query_row(query, params![thread, id], |row| row.get(0)).optional()?)
    }

    /// Returns its id.
    pub fn add_display(&self, thread: &str, display: &Value) -> Result<String> {
        let id = uuid::Uuid::new_v4().to_string();
        let row = [&id, thread, &self.secrets.to_json(display)?];
        self.connection().execute("INSERT INTO displays VALUES (?, ?, ?)", row)?;
        Ok(id)
    }

    pub fn display(&self, id: &str) -> Result<Option<Value>> {
        self.json("SELECT display FROM displays WHERE id = ?", [id])
    }

    pub fn add_image(&self, thread: &str, id: &str, image: &Image) -> Result<()> {
        insert_image(&self.connection(), thread, id, image)
    }

    pub fn image(&self, id: &str) -> Result<Option<Image>> {
        let image = |row: &rusqlite::Row| Ok(Image { mime: row.get(0)?, bytes: row.get(1)? });
        Ok(self
            .connection()
            .query_row("SELECT mime, bytes FROM images WHERE id = ?", [id], image)
            .optional()?)
    }
}

pub(super) fn insert_image(db: &Connection, thread: &str, id: &str, image: &Image) -> Result<()> {
    let row = params![id, thread, image.mime, image.bytes];
    Ok(db.execute("INSERT INTO images VALUES (?, ?, ?, ?)", row).map(drop)?)
}
