//! The read ledger. It keeps a model from changing a cell other than the one that it has seen.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::RangeInclusive;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::target::{Named, Target};
use super::{Call, Result, refuse, render};
use crate::document::{Mark, Outline, Snapshot};
use crate::protocol::Op;

/// A list that the model has not asked for shows this many cells.
const LISTED: usize = 40;
/// In place of the digest of a cell that the model has not been shown at its index.
const UNSHOWN: u64 = 0;
const GONE_REMEMBERED: usize = 200;

#[derive(Serialize, Deserialize)]
pub struct Seen {
    reply: String,
    /// The notebook as the model knew it when it wrote `reply`, with that reply's own changes.
    known: Outline,
    /// The same, with what the results of `reply` have told it. It knows this from its next reply.
    told: Outline,
    /// The notebook as it was when the user was asked to approve `reply`, with its own changes.
    previewed: Option<Outline>,
    /// An insert or delete of `reply` was refused, so its later indexes mean other cells.
    is_shifted: bool,
    /// The ids of cells whose edit in `reply` was turned down.
    unedited: Vec<String>,
    /// The ids of the last cells that the model has known and that are gone.
    gone: IndexSet<String>,
    /// The kernel that last ran code for the thread, and the counter of its last cell there.
    kernel: Option<(String, u64)>,
}

/// What one thread has seen of one notebook, set against the notebook as it is now.
pub struct Ledger<'a> {
    call: &'a Call<'a>,
    now: &'a Snapshot,
    seen: Seen,
    /// Nothing of it is stored.
    is_draft: bool,
}

/// What a call is about to do to a cell.
#[derive(Clone, Copy, PartialEq)]
pub enum Intent {
    Change,
    Remove,
}

impl<'a> Ledger<'a> {
    /// A notebook that the thread has never seen is taken as it stands.
    pub fn open(call: &'a Call<'a>, now: &'a Snapshot) -> Result<Self> {
        let reply = call.caller.reply;
        let seen = match call.services.store.seen::<Seen>(call.caller.thread, &now.path)? {
            Some(seen) if seen.reply == reply => Seen {
                known: seen.known.renamed_for(&now.outline),
                told: seen.told.renamed_for(&now.outline),
                ..seen
            },
            Some(seen) => Seen {
                kernel: seen.kernel,
                gone: seen.gone,
                ..Seen::new(reply, seen.told.renamed_for(&now.outline))
            },
            None => Seen::new(reply, Outline::clone(&now.outline)),
        };
        Ok(Self { call, now, seen, is_draft: false })
    }

    /// For planning calls ahead of their results. `seen` is what the draft before has left.
    pub fn draft(call: &'a Call<'a>, now: &'a Snapshot, seen: Option<Seen>) -> Result<Self> {
        let seen = seen.map_or_else(|| Self::open(call, now).map(Self::into_seen), Ok)?;
        Ok(Self { call, now, seen, is_draft: true })
    }

    pub fn into_seen(self) -> Seen {
        self.seen
    }

    pub fn start_empty(call: &Call, path: &str) -> Result<()> {
        Ok(call.services.store.set_seen(
            call.caller.thread,
            path,
            &Seen::new(call.caller.reply, Outline::default()),
        )?)
    }

    fn understand(&self, target: &Target) -> Target {
        let Seen { known, gone, .. } = &self.seen;
        let mut real =
            self.now.outline.ids().chain(known.ids()).chain(gone.iter().map(String::as_str));
        target.as_meant(|id| real.any(|real| real == id))
    }

    /// The place of the cell that the model means, if it is there and as it was seen.
    pub fn cell(&mut self, target: &Target, intent: Intent) -> Result<usize> {
        let target = &self.understand(target);
        let place = target.place(self.now);
        let meant = target.among(self.seen.known.ids()).map(|place| &self.seen.known.0[place]);
        let Some(meant) = meant.cloned() else {
            let place = place?;
            return self.refuse(intent, Some(place), "that cell was added since you last looked");
        };
        let moved_to = self.now.outline.position(&meant.id);
        match place {
            _ if self.seen.is_shifted && matches!(target.named(), Some(Named::Index(_))) => {
                self.refuse(intent, None, SHIFTED)
            }
            _ if self.seen.unedited.contains(&meant.id) => {
                self.refuse(intent, None, "this reply's edit of that cell was turned down")
            }
            Ok(place) if self.now.outline.0[place] == meant => Ok(place),
            Ok(place) if moved_to == Some(place) && meant.digest == UNSHOWN => self.refuse(
                intent,
                moved_to,
                "cells have moved, and you have not seen the one at that index",
            ),
            Ok(place) if moved_to == Some(place) => {
                self.refuse(intent, moved_to, "that cell has been edited since you last saw it")
            }
            _ if moved_to.is_some() => self.refuse(
                intent,
                moved_to,
                "cells have moved since you last looked, so that index names another cell",
            ),
            _ => self.refuse(intent, None, "that cell has been deleted since you last looked"),
        }
    }

    /// The places from `first` to `last`, if those are the cells that the model means. What the
    /// user has typed in them matters only if they have approved the text that they were shown.
    pub fn range(&mut self, first: i64, last: i64) -> Result<RangeInclusive<usize>> {
        let ends = [first, last].map(Target::at);
        let range = ends[0].place(self.now)?..=ends[1].place(self.now)?;
        if range.is_empty() {
            return refuse(format!("first ({first}) is below last ({last}). Swap them."));
        }
        let (known, now) = (&self.seen.known, &self.now.outline.0);
        let meant = ends.each_ref().map(|end| end.among(known.ids()));
        let meant = meant[0].zip(meant[1]).and_then(|(first, last)| known.0.get(first..=last));
        let has_ends = |marks: &[Mark]| {
            (first == 0 || marks[0].id == now[*range.start()].id)
                && (last == -1 || marks[marks.len() - 1].id == now[*range.end()].id)
        };
        let is_as_shown = self.seen.previewed.as_ref() == Some(&self.now.outline);
        match meant.filter(|marks| !marks.is_empty()) {
            _ if self.seen.is_shifted || !self.seen.unedited.is_empty() => {
                self.refuse(Intent::Change, None, SHIFTED)
            }
            Some(marks) if *marks == now[range.clone()] => Ok(range),
            Some(marks) if has_ends(marks) && (is_as_shown || !self.call.caller.is_approved) => {
                Ok(range)
            }
            _ => {
                let mut why = "those cells have changed since you last looked:\n".to_owned();
                why += &self.list_around(*range.start());
                for place in range {
                    if self.seen.told.0[place] != self.now.outline.0[place] {
                        why += &format!("\n{}", self.show(place));
                    }
                }
                why += "\nCheck, and call again";
                self.refuse(Intent::Change, None, &why)
            }
        }
    }

    /// The place for a new cell, if the cell above it is the one that the model means.
    pub fn gap(&mut self, target: &Target) -> Result<usize> {
        let target = self.understand(target);
        let index = match target.named() {
            Some(Named::Id(_)) => return Ok(target.place(self.now)? + 1),
            Some(Named::Index(index)) => index,
            None => -1,
        };
        let count = self.now.cells.len();
        if index == -1 {
            return Ok(count);
        }
        let Some(place) = usize::try_from(index).ok().filter(|place| *place <= count) else {
            return refuse(format!(
                "cell_index {index} is out of range: {} has {count} cells. Use 0 to {count}, or -1 to append.",
                self.now.path
            ));
        };
        let above =
            |outline: &Outline| outline.0.get(place.checked_sub(1)?).map(|mark| mark.id.clone());
        if self.seen.is_shifted {
            self.refuse(Intent::Remove, None, SHIFTED)
        } else if above(&self.seen.known) != above(&self.now.outline) {
            self.refuse(
                Intent::Remove,
                None,
                "cells have moved since you last looked, so that index names another place",
            )
        } else {
            Ok(place)
        }
    }

    /// Refuses unless the whole notebook is as it was seen.
    pub fn whole(&mut self) -> Result<()> {
        if self.seen.known == *self.now.outline {
            return Ok(());
        }
        let refusal = format!(
            "nothing was done, because {} has changed since you last looked.\n{}",
            self.now.path,
            self.list_around(0)
        );
        self.seen.told = Outline::clone(&self.now.outline);
        self.mark_shifted()?;
        refuse(refusal)
    }

    fn refuse<T>(&mut self, intent: Intent, show: Option<usize>, why: &str) -> Result<T> {
        let mut text = format!("nothing was done, because {why}.");
        if let Some(place) = show {
            text += &format!("\n{}", self.show(place));
        }
        text += &self.news();
        self.seen.is_shifted |= intent == Intent::Remove;
        self.save(&[])?;
        refuse(text)
    }

    /// A cell's header and source, which the model then has seen.
    pub fn show(&mut self, place: usize) -> String {
        let now = &self.now.outline.0[place];
        if let Some(told) = self.seen.told.0.iter_mut().find(|told| told.id == now.id) {
            told.digest = now.digest;
        }
        render::cell(self.now, place)
    }

    /// The list of cells if they have been added, removed or moved since the model was last told.
    pub fn news(&mut self) -> String {
        let (told, now) = (&self.seen.told, &self.now.outline);
        if told.ids().eq(now.ids()) {
            return String::new();
        }
        let same = told.ids().zip(now.ids()).take_while(|(told, now)| told == now).count();
        let list = self.list_around(same);
        format!(
            "\nThe cells have changed since you last looked. Before this call they were:\n{list}"
        )
    }

    /// The list of a short notebook, or else the part around a cell, and the cells that failed.
    pub fn list_around(&mut self, place: usize) -> String {
        let cells = &self.now.cells;
        let start = place.saturating_sub(LISTED / 2).min(cells.len().saturating_sub(LISTED));
        let failed = (0..cells.len()).filter(|at| cells[*at].error.is_some()).take(LISTED / 4);
        let shown: BTreeSet<_> = (start..cells.len().min(start + LISTED)).chain(failed).collect();
        let lines = self.list(|place| shown.contains(&place));
        let (mut text, mut next) = (Vec::new(), 0);
        for place in shown.into_iter().chain([lines.len()]) {
            text.extend(
                (place > next).then(|| format!("[{next}] to [{}] are left out", place - 1)),
            );
            text.extend(lines.get(place).cloned());
            next = place + 1;
        }
        text.join("\n")
    }

    /// A line for each cell. An edited cell that its line does not show whole stays unseen, and so
    /// does any new, moved or edited cell whose line is left out.
    pub fn list(&mut self, is_shown: impl Fn(usize) -> bool) -> Vec<String> {
        let told = std::mem::take(&mut self.seen.told.0).into_iter().enumerate();
        let told: HashMap<_, _> =
            told.map(|(place, mark)| (mark.id, (place, mark.digest))).collect();
        let mut lines = Vec::new();
        for (place, (cell, now)) in self.now.cells.iter().zip(&self.now.outline.0).enumerate() {
            let (preview, is_whole) =
                render::preview(&self.call.services.secrets.mask(&cell.source));
            let (old_place, old) = told.get(&now.id).copied().unwrap_or((usize::MAX, UNSHOWN));
            let is_edited = old != now.digest && old != UNSHOWN;
            let digest = match is_shown(place) {
                true if is_whole || !is_edited => now.digest,
                false if old_place != place && !is_edited => UNSHOWN,
                _ => old,
            };
            let warning = if digest == now.digest { "" } else { "  (edited since you saw it)" };
            let (kind, facts) = (render::kind(cell.kind), render::facts(cell));
            lines.push(format!("[{place}] ({kind}) {preview}  {facts}{warning}"));
            self.seen.told.0.push(Mark { id: now.id.clone(), digest });
        }
        lines
    }

    /// The user is shown the notebook as it is now, for an approval.
    pub fn mark_previewed(&mut self) -> Result<()> {
        self.seen.previewed = Some(Outline::clone(&self.now.outline));
        self.save(&[])
    }

    /// A call of this reply that would have moved cells did not run.
    pub fn mark_shifted(&mut self) -> Result<()> {
        self.seen.is_shifted = true;
        self.save(&[])
    }

    pub fn mark_unedited(&mut self, target: &Target) -> Result<()> {
        let place = self.understand(target).among(self.seen.known.ids());
        self.seen.unedited.extend(place.map(|place| self.seen.known.0[place].id.clone()));
        self.save(&[])
    }

    /// Records a run. True if the thread's last was on another kernel. Some kernels, such as R's,
    /// show a restart only by counting from the start.
    pub fn changes_kernel(&mut self, kernel: &str, counter: Option<u64>) -> Result<bool> {
        let (last, last_counter) = self.seen.kernel.take().unwrap_or((kernel.into(), 0));
        let is_other =
            last != kernel || counter.is_some_and(|count| (1..=last_counter).contains(&count));
        let kept = if is_other { 0 } else { last_counter };
        self.seen.kernel = Some((kernel.into(), counter.unwrap_or(kept)));
        self.save(&[]).map(|()| is_other)
    }

    /// Stores what the model has been told, and the operations that it has made.
    pub fn save(&mut self, ops: &[Op]) -> Result<()> {
        let (now, gone) = (HashSet::<_>::from_iter(self.now.outline.ids()), &mut self.seen.gone);
        let deleted = ops.iter().filter(|op| matches!(op, Op::Delete { .. })).map(Op::cell_id);
        gone.extend(
            self.seen.known.ids().filter(|id| !now.contains(id)).chain(deleted).map(str::to_owned),
        );
        gone.drain(..gone.len().saturating_sub(GONE_REMEMBERED));
        self.seen.known.record(ops);
        self.seen.told.record(ops);
        self.seen.previewed.iter_mut().for_each(|outline| outline.record(ops));
        if self.is_draft {
            return Ok(());
        }
        Ok(self.call.services.store.set_seen(
            self.call.caller.thread,
            &self.now.path,
            &self.seen,
        )?)
    }
}

const SHIFTED: &str =
    "an earlier call of this reply was refused, so this index may name another cell";

impl Seen {
    fn new(reply: &str, outline: Outline) -> Self {
        Self {
            reply: reply.into(),
            known: outline.clone(),
            told: outline,
            previewed: None,
            is_shifted: false,
            unedited: Vec::new(),
            gone: IndexSet::new(),
            kernel: None,
        }
    }
}
