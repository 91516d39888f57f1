//! However a turn ends, it gets an outcome, and each of its calls gets a result unless it has paused.

use serde_json::{Map, Value};

use super::{Runtime, RuntimeError, Thread};
use crate::agent::{Memory, interrupts, open_calls};
use crate::protocol::{
    Event, Failure, Logged, Outcome, Pause, ResumeRequest, Step, TaskState, task_of_thread,
};
use crate::store::{StoreError, ThreadLock};
use crate::tools::run_at_once;

/// What became of a call that has no result: words for its step, and for the model.
type Fate = (&'static str, &'static str);

const UNKNOWN: Fate = (
    "outcome unknown",
    "the turn broke off during this call, so whether it took effect is unknown. Check before you repeat it.",
);
const STOPPED: Fate = ("stopped", "the user pressed Stop before this call had finished.");
const NOT_RUN: Fate = ("not run", "this call did not run, because the turn ended first.");
const REJECTED: Fate =
    ("rejected", "this call did not run: the user sent a new message in place of an approval.");

/// What the turn waits for, with the `seq` that announced it.
pub fn pause_of(turn: &[Logged]) -> Option<(i64, &Pause)> {
    match turn.iter().rfind(|logged| !matches!(logged.event, Event::Undone { .. }))? {
        Logged {
            seq, event: Event::TurnEnded { outcome: Outcome::Interrupted(pause) }, ..
        } => Some((*seq, pause)),
        _ => None,
    }
}

/// What the decisions resume the turn with, if they fit what it waits for.
pub fn answers(
    turn: &[Logged],
    request: &ResumeRequest,
) -> Result<Map<String, Value>, RuntimeError> {
    let waiting = pause_of(turn).filter(|(seq, _)| request.pause.is_none_or(|shown| shown == *seq));
    let Some((_, pause)) = waiting else {
        return Err(RuntimeError::Invalid(
            "That thread is not waiting for these decisions. It may have had its answer.".into(),
        ));
    };
    interrupts::answers(pause, &request.decisions).map_err(RuntimeError::Invalid)
}

impl Runtime {
    /// Takes the thread from other processes, and settles what a crash or a restart left in it.
    pub(super) fn claim(&self, thread: &Thread) -> Result<ThreadLock, RuntimeError> {
        let lock = self.store().lock_thread(&thread.id)?.ok_or(RuntimeError::Busy)?;
        if self.store().has_open_turn(&thread.id)? {
            self.end_turn(thread, Outcome::Failed(Failure::cut_short()))?;
        }
        if self.has_void_review(thread)? {
            self.drop_pause(thread)?;
        }
        if let Some((memory, text)) = self.forgotten(thread)? {
            let mut events = self.results(thread, |_| NOT_RUN)?;
            events.push(Event::Forgotten { text });
            self.append(thread, &events)?;
            self.store().set_memory(&thread.id, &memory)?;
        }
        Ok(lock)
    }

    /// Lets someone who only watches a thread see what `claim` would settle.
    pub(super) fn settle(&self, thread: &Thread) -> Result<(), StoreError> {
        let Ok(_queue) = thread.queue.try_lock() else { return Ok(()) };
        let is_unsettled = self.store().has_open_turn(&thread.id)?
            || self.has_void_review(thread)?
            || self.forgotten(thread)?.is_some();
        match is_unsettled.then(|| self.claim(thread)) {
            Some(Err(RuntimeError::Store(error))) => Err(error),
            _ => Ok(()),
        }
    }

    /// Ends a paused turn with no answer, so that its graph does not go on.
    pub(super) fn drop_pause(&self, thread: &Thread) -> Result<(), StoreError> {
        if pause_of(&self.store().last_turn(&thread.id)?).is_some() {
            let mut events = self.results(thread, |_| NOT_RUN)?;
            events.push(Event::TurnEnded { outcome: Outcome::Cancelled });
            self.append(thread, &events)?;
        }
        Ok(())
    }

    /// Whether the thread is paused for a task that has been cancelled since.
    fn has_void_review(&self, thread: &Thread) -> Result<bool, StoreError> {
        let task = task_of_thread(&thread.id).and_then(|id| self.board().task(id).ok());
        Ok(task.is_some_and(|task| task.state == TaskState::Cancelled)
            && pause_of(&self.store().last_turn(&thread.id)?).is_some())
    }

    fn forgotten(&self, thread: &Thread) -> Result<Option<(Memory, String)>, StoreError> {
        // A task has an agent of its own, which need not be that of the process that looks at it.
        let agent = self.agent().ok().filter(|_| task_of_thread(&thread.id).is_none());
        let Some(memory) = agent.and_then(|agent| agent.memory()) else {
            return Ok(None);
        };
        Ok(self.forgetting(&thread.id, &memory)?.map(|text| (memory, text)))
    }

    /// What to tell the user if an agent with `memory` does not know what the thread shows.
    pub(super) fn forgetting(
        &self,
        thread: &str,
        memory: &Memory,
    ) -> Result<Option<String>, StoreError> {
        let Some(last) = self.store().memory::<Memory>(thread)?.filter(|last| last != memory)
        else {
            return Ok(None);
        };
        let is_paused = pause_of(&self.store().last_turn(thread)?).is_some();
        let what = match (last, memory) {
            (_, Memory::Log) if !is_paused => return Ok(None),
            (_, Memory::Log) => "The agent has been changed.",
            (Memory::Process(_), _) => {
                "The agent has forgotten the messages above: its graph has an in-memory checkpointer, and was reloaded or \
                 restarted. Compile the graph without one to keep them."
            }
            _ => "The agent has been changed, and does not know the messages above.",
        };
        Ok(Some(format!(
            "{what}{}",
            if is_paused { " The approval that was waiting no longer applies." } else { "" }
        )))
    }

    /// Ends a paused turn. Returns the answers that tell its graph so, if it takes a rejection.
    pub(super) fn reject_pause(
        &self,
        thread: &Thread,
    ) -> Result<Option<Map<String, Value>>, StoreError> {
        let turn = self.store().last_turn(&thread.id)?;
        let Some((_, pause)) = pause_of(&turn) else { return Ok(None) };
        let decisions = interrupts::rejections(pause, "The user sent a new message.");
        let answers = interrupts::answers(pause, &decisions)
            .ok()
            .filter(|_| interrupts::understands_rejection(pause));
        let results = self.results(thread, |_| REJECTED)?;
        self.append(
            thread,
            &[
                vec![Event::Resumed { decisions }],
                results,
                vec![Event::TurnEnded { outcome: Outcome::Complete }],
            ]
            .concat(),
        )?;
        Ok(answers)
    }

    pub(super) fn end_turn(&self, thread: &Thread, outcome: Outcome) -> Result<(), StoreError> {
        let mut events = match outcome {
            Outcome::Interrupted(_) => Vec::new(),
            Outcome::Cancelled => self.results(thread, |_| STOPPED)?,
            // Calls run in order, so only the first can have been under way, with any that share its save.
            Outcome::Failed(_) => {
                let open = open_calls(self.store().last_turn(&thread.id)?);
                let begun = run_at_once(open.iter().map(|open| &open.call));
                self.results(thread, |position| if position < begun { UNKNOWN } else { NOT_RUN })?
            }
            Outcome::Complete => self.results(thread, |_| NOT_RUN)?,
        };
        events.push(Event::TurnEnded { outcome });
        self.append(thread, &events).map(drop)
    }

    /// A result for each open call, by its position among them.
    fn results(
        &self,
        thread: &Thread,
        fate: impl Fn(usize) -> Fate,
    ) -> Result<Vec<Event>, StoreError> {
        let open = open_calls(self.store().last_turn(&thread.id)?).into_iter().enumerate();
        let results = open.map(|(position, open)| {
            let (label, text) = fate(position);
            let step = Step { title: format!("{}: {label}", open.title), ..Step::default() };
            Event::ToolResult {
                id: open.call.id,
                name: open.call.name,
                ok: false,
                text: format!("Error: {text}"),
                duration_ms: None,
                step,
            }
        });
        Ok(results.collect())
    }
}
