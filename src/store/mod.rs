//! The workspace's SQLite database. Several processes may have it open.

mod records;
mod runs;
mod threads;

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Params, TransactionBehavior};
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

pub use records::{Attempt, Image, StoredChange};
pub use threads::last_seq;

use crate::config::Secrets;
use crate::process::platform;

pub const FILE: &str = "state.db";
/// How soon what another process has stored is noticed.
pub const OTHER_PROCESS_DELAY: Duration = Duration::from_secs(1);
const SCHEMA_VERSION: i64 = 1;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(
        "the chat history in {} cannot be opened: {cause}. Make that folder writable, or set \
         LANGSTAGE_STATE_DIR to another",
        folder.display()
    )]
    Open { folder: PathBuf, cause: String },
    #[error("{} cannot be read: {cause}. {}", file.display(), remedy(cause))]
    Unreadable { file: PathBuf, cause: rusqlite::Error },
    #[error("the chat history failed: {0}. {remedy}", remedy = remedy(.0))]
    Sqlite(#[from] rusqlite::Error),
    #[error("a newer langstage-jupyter has written the chat history. Upgrade this one")]
    Newer,
    #[error("the chat history holds a record that this version cannot read: {0}")]
    Record(#[from] serde_json::Error),
}

fn remedy(error: &rusqlite::Error) -> &'static str {
    match error.sqlite_error_code() {
        Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => {
            "It is damaged: restore it, or move it away to start anew"
        }
        Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly) => {
            "Check your rights to it and its folder"
        }
        _ => "Check the free space on its disk",
    }
}

type Result<T> = std::result::Result<T, StoreError>;

const WATCHER_MILLISECONDS: usize = 500;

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
        let unwritable = |cause: std::io::Error| StoreError::Open {
            folder: folder.into(),
            cause: cause.to_string(),
        };
        // SQLite does not wait for a rival while it turns a new database to WAL.
        let _opening = prepare(folder).map_err(unwritable)?;
        Self::with(folder, connect(&folder.join(FILE)), secrets)
    }

    /// For reading, and without creating anything. `None` if nothing is stored there.
    pub fn look_into(folder: &Path, secrets: Secrets) -> Result<Option<Self>> {
        let file = folder.join(FILE);
        if matches!(file.try_exists(), Ok(false)) {
            return Ok(None);
        }
        let opened = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY);
        match opened.and_then(with_version) {
            Ok((_, 0)) => Ok(None),
            opened => Self::with(folder, opened, secrets).map(Some),
        }
    }

    fn with(
        folder: &Path,
        opened: rusqlite::Result<(Connection, i64)>,
        secrets: Secrets,
    ) -> Result<Self> {
        match opened.map_err(|cause| StoreError::Unreadable { file: folder.join(FILE), cause })? {
            (connection, SCHEMA_VERSION) => Ok(Self {
                connection: Arc::new(Mutex::new(connection)),
                folder: folder.into(),
                secrets,
            }),
            _ => Err(StoreError::Newer),
        }
    }

    pub fn is_in(folder: &Path) -> bool {
        folder.join(FILE).exists()
    }

    /// `None` if another process holds it.
    pub fn lock_thread(&self, thread: &str) -> Result<Option<ThreadLock>> {
        let locked = File::create(self.lock_path(thread)).and_then(|file| {
            // One who only looks, with `is_locked`, holds it for an instant and shares it.
            for _ in 0..WATCHER_MILLISECONDS {
                match file.try_lock() {
                    Ok(()) => return Ok(Some(ThreadLock { _file: file })),
                    Err(TryLockError::WouldBlock) if self.is_locked(thread) => break,
                    Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(1)),
                    Err(TryLockError::Error(error)) => return Err(error),
                }
            }
            Ok(None)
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
        let json: Option<String> = self
            .connection()
            .prepare_cached(query)?
            .query_row(params, |row| row.get(0))
            .optional()?;
        Ok(json.as_deref().map(serde_json::from_str).transpose()?)
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        self.connection.lock()
    }
}

/// Makes the folder, and gives a lock on opening the database.
fn prepare(folder: &Path) -> std::io::Result<File> {
    let is_new = !folder.exists();
    platform::create_private_folders(&folder.join("locks"))?;
    if is_new {
        fs::write(folder.join(".gitignore"), "*\n")?;
    }
    let opening = File::create(folder.join("locks/opening"))?;
    opening.lock().map(|()| opening)
}

fn with_version(connection: Connection) -> rusqlite::Result<(Connection, i64)> {
    let version = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    Ok((connection, version))
}

fn connect(file: &Path) -> rusqlite::Result<(Connection, i64)> {
    let connection = Connection::open(file)?;
    connection.set_prepared_statement_cache_capacity(64);
    connection.busy_timeout(Duration::from_secs(10))?;
    // Folding the log in on each exit would wait on the disk for longer than a short turn takes.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    connection.execute_batch(
        "PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA journal_mode = WAL;
         PRAGMA wal_autocheckpoint = 250; PRAGMA journal_size_limit = 0;",
    )?;
    let (mut connection, version) = with_version(connection)?;
    if version == 0 {
        let creation = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        creation.execute_batch(include_str!("schema.sql"))?;
        creation.pragma_update(None, "user_version", SCHEMA_VERSION)?;
        creation.commit()?;
    }
    with_version(connection)
}
