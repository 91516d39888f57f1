//! The workspace's SQLite database. Several processes may have it open.

mod records;
mod runs;
mod threads;

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OptionalExtension, Params, TransactionBehavior};
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

pub use records::{Attempt, Image, StoredChange};
pub use threads::last_seq;

use crate::config::Secrets;

pub const FILE: &str = "state.db";
const SCHEMA_VERSION: i64 = 1;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(
        "the chat history in {} cannot be opened: {cause}. Make that folder writable, or set \
         LANGSTAGE_STATE_DIR to another",
        folder.display()
    )]
    Open { folder: PathBuf, cause: String },
    #[error("the chat history failed: {0}. Check the free space on its disk")]
    Sqlite(#[from] rusqlite::Error),
    #[error("the chat history holds a record that this version cannot read: {0}")]
    Record(#[from] serde_json::Error),
}

type Result<T> = std::result::Result<T, StoreError>;

#[derive(Clone)]
pub struct Store {
    connection: Arc<Mutex<Connection>>,
    folder: PathBuf,
    pub secrets: Secrets,
}

/// While it lives, no other process runs a turn in the thread. A crash releases it.
pub struct ThreadLock {
    _file: File,
}

impl Store {
    /// No event that it stores has one of the `secrets` in it.
    pub fn open(folder: &Path, secrets: Secrets) -> Result<Self> {
        let connection = connect(folder).map_err(|cause| StoreError::Open {
            folder: folder.into(),
            cause: cause.to_string(),
        })?;
        Ok(Self { connection: Arc::new(Mutex::new(connection)), folder: folder.into(), secrets })
    }

    pub fn is_in(folder: &Path) -> bool {
        folder.join(FILE).exists()
    }

    /// `None` if another process holds it.
    pub fn lock_thread(&self, thread: &str) -> Result<Option<ThreadLock>> {
        let locked = File::create(self.lock_path(thread)).and_then(|file| match file.try_lock() {
            Ok(()) => Ok(Some(ThreadLock { _file: file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        });
        locked.map_err(|error| StoreError::Open {
            folder: self.folder.clone(),
            cause: error.to_string(),
        })
    }

    /// Whether any process holds it.
    pub fn is_locked(&self, thread: &str) -> bool {
        File::open(self.lock_path(thread))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// An empty file that stays behind does no harm.
    pub fn remove_lock(&self, thread: &str) {
        let _ = fs::remove_file(self.lock_path(thread));
    }

    fn lock_path(&self, thread: &str) -> PathBuf {
        self.folder.join("locks").join(hex::encode(&Sha256::digest(thread)[..16]))
    }

    /// For the board and the inspector, which have their own queries.
    pub fn read<T>(&self, look: impl FnOnce(&Connection) -> T) -> T {
        look(&self.connection())
    }

    /// All of it or nothing, with no other process writing meanwhile.
    pub fn write<T, E: From<rusqlite::Error>>(
        &self,
        change: impl FnOnce(&Connection) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        let mut connection = self.connection();
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let value = change(&transaction)?;
        transaction.commit()?;
        Ok(value)
    }

    /// The JSON in the query's one row, if it has one.
    fn json<T: DeserializeOwned>(&self, query: &str, params: impl Params) -> Result<Option<T>> {
        let json: Option<String> =
            self.connection().query_row(query, params, |row| row.get(0)).optional()?;
        Ok(json.as_deref().map(serde_json::from_str).transpose()?)
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        self.connection.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn connect(folder: &Path) -> std::result::Result<Connection, Box<dyn std::error::Error>> {
    let is_new = !folder.exists();
    let mut private = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut private, 0o700);
    private.recursive(true).create(folder.join("locks"))?;
    if is_new {
        fs::write(folder.join(".gitignore"), "*\n")?;
    }
    // SQLite does not wait for a rival while it turns a new database to WAL.
    let opening = File::create(folder.join("locks/opening"))?;
    opening.lock()?;

    let mut connection = Connection::open(folder.join(FILE))?;
    connection.set_prepared_statement_cache_capacity(64);
    connection.busy_timeout(Duration::from_secs(10))?;
    // Folding the log in on each exit would wait on the disk for longer than a short turn takes.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    connection.execute_batch(
        "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA journal_mode = WAL;
         PRAGMA wal_autocheckpoint = 250; PRAGMA journal_size_limit = 0;",
    )?;
    match connection.pragma_query_value(None, "user_version", |row| row.get(0))? {
        0 => {
            let creation = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            creation.execute_batch(include_str!("schema.sql"))?;
            creation.pragma_update(None, "user_version", SCHEMA_VERSION)?;
            creation.commit()?;
        }
        SCHEMA_VERSION => {}
        _ => return Err("a newer langstage-jupyter wrote it, so upgrade this one".into()),
    }
    Ok(connection)
}
