//! Makes one edit happen once, whatever else changes or fails meanwhile, and says what came of it.

use std::time::{Duration, Instant};

use serde_json::Value;

use super::queue::{Applied, Queue};
use super::{DocumentError, Documents, Fault, Outline, Snapshot, failed};
use crate::ipynb::StoredCell;
use crate::jupyter::ServerError;
use crate::protocol::{Json, Op, Saved, decode};

/// An edit that others keep getting ahead of gives up once it is past both.
const ATTEMPTS: usize = 20;
const CONTENTION_LIMIT: Duration = Duration::from_secs(20);
/// How long a server that dropped during a save has to come back and show what it did.
const RETURN_LIMIT: Duration = Duration::from_secs(8);
const RETURN_POLL: Duration = Duration::from_millis(200);

/// The result of an edit.
pub struct Edited {
    /// What the operations were planned on.
    pub before: Snapshot,
    pub ops: Vec<Op>,
    /// For each operation, the whole cell that it changed or deleted.
    pub old_cells: Vec<Option<Json>>,
    /// `None` if the user has taken over one of the runs, and nothing was applied.
    pub saved: Option<Saved>,
    /// What else the save did.
    pub notes: Vec<String>,
}

/// An edit that was sent and not acknowledged.
struct Doubt {
    edited: Edited,
    /// What the server made of it. A page that went silent leaves none.
    error: Option<ServerError>,
}

impl Documents {
    /// Applies what `plan` makes of the notebook as it is now, and asks it again if the notebook
    /// changes first. `runs` name, for each operation, the run whose outputs it stores.
    pub async fn edit<E: From<DocumentError>>(
        &self,
        path: &str,
        runs: &[&str],
        mut plan: impl FnMut(&Snapshot) -> Result<Vec<Op>, E>,
    ) -> Result<Edited, E> {
        let (began, mut doubt) = (Instant::now(), None::<Doubt>);
        for attempt in 0.. {
            if attempt >= ATTEMPTS && began.elapsed() > CONTENTION_LIMIT {
                break;
            }
            let (mut queue, before) = match &doubt {
                Some(doubt) => self.reopen(path, doubt).await?,
                None => self.open(path).await?,
            };
            if let Some(Doubt { mut edited, error }) = doubt.take() {
                let is_dropped = matches!(error, None | Some(ServerError::Unreachable { .. }));
                // A tab shows a run's outputs before they are stored, and to store them twice is harmless.
                let is_stored = |stored: &[Json], ours: &[Json]| {
                    let value = |json: &Json| decode::<Value>(json.get());
                    !before.is_on_screen() && stored.iter().map(value).eq(ours.iter().map(value))
                };
                let shows = edited.shows_in(&queue, &before, is_stored).await;
                match (shows, error.filter(|_| !is_dropped)) {
                    (true, refusal) => {
                        edited.notes.extend(refusal.map(|why| format!("It is saved, but {why}.")));
                        self.pages.announce_save(&before.path, None);
                        return Ok(edited);
                    }
                    (false, Some(refusal)) => return Err(failed(path)(refusal.into()).into()),
                    // It may still land, ahead of the next attempt.
                    (false, None) => doubt = Some(Doubt { edited, error: None }),
                }
            }
            let ops = plan(&before)?;
            let mut old_cells = Vec::new();
            for op in &ops {
                let is_wanted =
                    runs.is_empty() && !matches!(op, Op::Insert { .. } | Op::Move { .. });
                old_cells.push(match is_wanted {
                    true => queue.cell(&before, op.cell_id()).await,
                    false => None,
                });
            }
            let applied = queue.apply(&before, &ops, runs).await;
            let mut edited = Edited::new(before, ops, old_cells);
            match applied {
                Ok(Applied::Done(saved)) => {
                    edited.saved = Some(saved);
                    return Ok(self.confirm(edited, &mut queue).await?);
                }
                Ok(Applied::TakenOver) => return Ok(Edited { saved: None, ..edited }),
                Ok(Applied::Unknown) => doubt = Some(Doubt { edited, error: None }),
                Err(Fault::Server(error)) => doubt = Some(Doubt { edited, error: Some(error) }),
                Err(fault) => return Err(failed(&edited.before.path)(fault).into()),
                Ok(Applied::Stale) => {}
            }
            drop(queue);
            // Rivals that retry at once would meet again.
            let jitter = u64::from(getrandom::u32().unwrap_or_default()) % (1 << attempt.min(7));
            tokio::time::sleep(Duration::from_millis(jitter)).await;
        }
        Err(failed(path)(Fault::KeepsChanging).into())
    }

    /// Opens the notebook to see what became of an edit.
    async fn reopen(
        &self,
        path: &str,
        doubt: &Doubt,
    ) -> Result<(Queue<'_>, Snapshot), DocumentError> {
        let began = Instant::now();
        loop {
            let fault = match self.open(path).await {
                Ok(opened) => return Ok(opened),
                Err(error) => error.fault,
            };
            let is_away = matches!(fault, Fault::Server(ServerError::Unreachable { .. }));
            if !is_away || began.elapsed() > RETURN_LIMIT {
                let cause = match &doubt.error {
                    Some(ServerError::Unreachable { cause, .. }) => {
                        format!("the Jupyter server went away during the save ({cause})")
                    }
                    Some(refusal) => refusal.to_string(),
                    None => fault.to_string(),
                };
                return Err(failed(path)(Fault::Unconfirmed(cause)));
            }
            tokio::time::sleep(RETURN_POLL).await;
        }
    }

    /// Where a save hook may have had its say, reads back what was saved.
    async fn confirm(
        &self,
        mut edited: Edited,
        queue: &mut Queue<'_>,
    ) -> Result<Edited, DocumentError> {
        let path = &edited.before.path;
        if edited.ops.is_empty()
            || self.storage.saves_verbatim()
            || edited.saved != Some(Saved::Yes)
            || edited.before.is_shared()
        {
            return Ok(edited);
        }
        let stored = queue.stored().await;
        let stored = stored.map_err(|fault| failed(path)(Fault::Unconfirmed(fault.to_string())))?;
        if edited.shows_in(queue, &stored, |stored, ours| stored.len() == ours.len()).await {
            return Ok(edited);
        }
        let is_of_outputs = edited.ops.iter().all(|op| matches!(op, Op::SetOutputs { .. }));
        let note = if is_of_outputs {
            format!("A save hook has kept these outputs out of the saved {path}.")
        } else if !stored.outline.has_sources_of(&edited.before.outline) {
            format!("A save hook or another program changed {path} as it was saved. Read it again.")
        } else if edited.before.is_on_screen() {
            let reason = "a save hook or another program took the change out of the file".into();
            return Ok(Edited { saved: Some(Saved::Failed { reason }), ..edited });
        } else {
            return Err(failed(path)(Fault::NotKept));
        };
        edited.notes.push(note);
        Ok(edited)
    }
}

impl Edited {
    fn new(before: Snapshot, ops: Vec<Op>, old_cells: Vec<Option<Json>>) -> Self {
        let converted = before.old_format.filter(|_| !ops.is_empty()).map(|major| {
            format!("{} was in format {major}, and is now saved in format 4.", before.path)
        });
        let notes = converted.into_iter().collect();
        Self { before, ops, old_cells, saved: Some(Saved::Yes), notes }
    }

    pub fn after(&self) -> Outline {
        let mut outline = Outline::clone(&self.before.outline);
        outline.record(&self.ops);
        outline
    }

    /// The notebook as the edit has left it, without another look.
    pub fn result(&self) -> Snapshot {
        self.before.after(&self.ops)
    }

    /// Its first `count` operations as an edit of their own, with its notes. It keeps the rest.
    pub fn take_first(&mut self, count: usize) -> Self {
        let ops = Vec::from_iter(self.ops.drain(..count));
        let after = self.before.after(&ops);
        Self {
            before: std::mem::replace(&mut self.before, after),
            ops,
            old_cells: self.old_cells.drain(..count).collect(),
            saved: self.saved.clone(),
            notes: std::mem::take(&mut self.notes),
        }
    }

    /// Whether `now` has the edit. Where ids do not last, repeating it could double a cell.
    async fn shows_in(
        &self,
        queue: &Queue<'_>,
        now: &Snapshot,
        has_outputs: impl Fn(&[Json], &[Json]) -> bool,
    ) -> bool {
        let (before, after) = (&self.before.outline, self.after());
        let is_exact = now.outline.has_sources_of(&after);
        let (old_places, places) = (before.find_in(&now.outline), after.find_in(&now.outline));
        for op in &self.ops {
            let place = after.position(op.cell_id()).and_then(|index| places[index]);
            let cell = place.map(|place| &now.cells[place]);
            let shows = match (op, cell) {
                (Op::SetOutputs { outputs, execution_count, .. }, Some(cell)) => {
                    let stored = queue.cell(now, &cell.id).await;
                    cell.execution_count == *execution_count
                        && stored.is_some_and(|json| {
                            has_outputs(&StoredCell::of(&json).outputs, outputs)
                        })
                }
                _ if is_exact => true,
                // A match by source could be an older twin, unless that is accounted for too.
                (Op::Insert { id, cell: inserted, .. }, Some(cell)) => {
                    cell.source == StoredCell::of(inserted).source
                        && (cell.id == *id || places.iter().all(Option::is_some))
                }
                (Op::SetSource { source, .. }, Some(cell)) => cell.source == *source,
                (Op::Move { id, .. }, Some(_)) => place == after.position(id),
                (Op::Delete { id, .. }, _) => {
                    before.position(id).is_none_or(|index| old_places[index].is_none())
                }
                (_, None) => false,
            };
            if !shows {
                return false;
            }
        }
        true
    }
}
