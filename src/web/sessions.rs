//! A session is a thread that a client is using. Its conversation outlives it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};
use serde::Serialize;
use tokio_util::sync::CancellationToken;
use utoipa::ToSchema;

use super::Web;
use super::error::{Error, Result};
use crate::runtime::check_thread_id;

const IDLE_LIMIT: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Sessions(Mutex<Table>);

#[derive(Default)]
struct Table {
    all: HashMap<String, Arc<Session>>,
    /// Idle ones are swept out when there are this many, which keeps the cost for each constant.
    sweep_at: usize,
}

pub struct Session {
    pub id: String,
    created_at: String,
    pub deleted: CancellationToken,
    state: Mutex<State>,
}

struct State {
    streams: usize,
    used_at: Instant,
    /// The `seq` up to which a client has been sent the thread.
    sent: i64,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Session)]
pub struct Listed {
    session_id: String,
    created_at: String,
    connected: bool,
}

/// Keeps its session connected.
pub struct Connection(pub Arc<Session>);

impl Session {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    pub fn is_connected(&self) -> bool {
        self.state().streams > 0
    }

    pub fn sent(&self) -> i64 {
        self.state().sent
    }

    pub fn note_sent(&self, seq: i64) {
        let mut state = self.state();
        (state.sent, state.used_at) = (state.sent.max(seq), Instant::now());
    }

    pub fn connect(self: Arc<Self>) -> Connection {
        self.state().streams += 1;
        Connection(self)
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let mut state = self.0.state();
        (state.streams, state.used_at) = (state.streams - 1, Instant::now());
    }
}

impl Web {
    fn table(&self) -> MutexGuard<'_, Table> {
        self.sessions.0.lock()
    }

    fn is_live(&self, session: &Session) -> bool {
        let state = session.state();
        state.streams > 0
            || state.used_at.elapsed() < IDLE_LIMIT
            || self.runtime.is_running(&session.id)
    }

    /// The one with this id, which is made if need be, or else a new one.
    pub fn open_session(&self, id: Option<String>) -> Result<Arc<Session>> {
        let id = id.filter(|id| !id.is_empty()).unwrap_or_else(|| uuid::Uuid::new_v4().to_string());
        check_thread_id(&id)?;
        let mut table = self.table();
        if let Some(session) = table.all.get(&id).filter(|session| self.is_live(session)) {
            session.note_sent(0);
            return Ok(session.clone());
        }
        if table.all.len() >= table.sweep_at {
            table.all.retain(|_, session| self.is_live(session));
            table.sweep_at = 2 * table.all.len();
        }
        let state = State {
            streams: 0,
            used_at: Instant::now(),
            sent: self.runtime.store().last_seq(&id)?,
        };
        let created_at = chrono::Utc::now().format("%FT%T%:z").to_string();
        let session = Arc::new(Session {
            id: id.clone(),
            created_at,
            deleted: CancellationToken::new(),
            state: state.into(),
        });
        table.all.insert(id, session.clone());
        Ok(session)
    }

    pub fn session(&self, id: &str) -> Result<Arc<Session>> {
        let found = self.table().all.get(id).filter(|session| self.is_live(session)).cloned();
        found.inspect(|session| session.note_sent(0)).ok_or_else(|| {
            Error::not_found(format!(
                "There is no session {id:?}. Open /api/stream with this id first."
            ))
        })
    }

    pub fn list_sessions(&self) -> Vec<Listed> {
        let table = self.table();
        let mut all = Vec::from_iter(
            table.all.values().filter(|session| self.is_live(session)).map(|session| Listed {
                session_id: session.id.clone(),
                created_at: session.created_at.clone(),
                connected: session.is_connected(),
            }),
        );
        all.sort_by(|one, other| one.created_at.cmp(&other.created_at));
        all
    }

    /// Ends its turn and its streams.
    pub fn drop_session(&self, id: &str) {
        self.runtime.cancel(id);
        if let Some(session) = self.table().all.remove(id) {
            session.deleted.cancel();
        }
    }
}
