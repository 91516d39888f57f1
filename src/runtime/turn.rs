//! The life of one turn. However it ends, each of its calls gets a result and it gets an outcome.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, PoisonError};

use futures::{FutureExt, Stream, StreamExt, TryStreamExt, stream};
use tokio_util::sync::CancellationToken;

use super::log::TurnLog;
use super::{DEFAULT_THREAD, Runtime, RuntimeError, Thread, request};
use crate::agent::{Log, Turn};
use crate::protocol::{ChatRequest, Event, Failure, Outcome, Step};
use crate::store::{StoreError, ThreadLock};

impl Runtime {
    /// Starts a turn once the thread is free, and returns its events up to `turn_ended`. The turn
    /// goes on whether or not anyone reads them.
    pub async fn start(
        self: &Arc<Self>,
        request: ChatRequest,
    ) -> Result<impl Stream<Item = Result<Event, StoreError>> + use<>, RuntimeError> {
        let images = request::check(&request)?;
        let thread = self.thread(
            request.thread_id.as_deref().filter(|id| !id.is_empty()).unwrap_or(DEFAULT_THREAD),
        );
        let queue = thread.queue.clone().lock_owned().await;
        let lock = self.claim(&thread)?;
        let stop = self.closing.child_token();
        let started = Event::TurnStarted {
            message: request.message.clone(),
            context: request.context.clone(),
            images: images.iter().map(|(id, _)| id.clone()).collect(),
        };
        let seq = self.store().append(&thread.id, &[started])?;
        images.iter().try_for_each(|(id, image)| self.store().add_image(&thread.id, id, image))?;
        *thread.stop.lock().unwrap_or_else(PoisonError::into_inner) = Some(stop.clone());
        thread.news.send_replace(());

        let batches = self.follow(&thread.id, seq);
        let runtime = self.clone();
        self.turns.spawn(async move {
            let outcome = runtime.run(&thread, seq, &request, &stop).await;
            *thread.stop.lock().unwrap_or_else(PoisonError::into_inner) = None;
            if let Err(error) = runtime.end_turn(&thread, outcome) {
                tracing::error!("the end of a turn was not stored: {error}");
            }
            drop((lock, queue));
        });
        let events = batches
            .map_ok(|batch| stream::iter(batch.events).map(|logged| Ok(logged.event)))
            .try_flatten();
        Ok(stream::unfold(Some(Box::pin(events)), async |events| {
            let mut events = events?;
            let event = events.next().await?;
            let is_last = matches!(event, Ok(Event::TurnEnded { .. }) | Err(_));
            Some((event, (!is_last).then_some(events)))
        }))
    }

    async fn run(
        &self,
        thread: &Thread,
        seq: i64,
        request: &ChatRequest,
        stop: &CancellationToken,
    ) -> Outcome {
        let log = TurnLog::new(self, thread);
        let turn = Turn {
            thread: &thread.id,
            seq,
            message: &request.message,
            context: &request.context,
            tools: &self.tools,
            log: &log,
            stop,
        };
        let running = AssertUnwindSafe(async { self.agent()?.run(&turn).await }).catch_unwind();
        let result = tokio::select! {
            biased;
            result = running => result.unwrap_or_else(|_| Err(Failure::new("InternalError", "The agent hit a bug, which the server's log shows. Please report it."))),
            error = log.keep_writing() => Err(error.into()),
        };
        match log.record(Vec::new()).map_err(Failure::from).and(result) {
            Err(failure) => Outcome::Failed(failure),
            Ok(()) if stop.is_cancelled() => Outcome::Cancelled,
            Ok(()) => Outcome::Complete,
        }
    }

    /// Takes the thread from other processes, and ends a turn that a crash left open in it.
    pub(super) fn claim(&self, thread: &Thread) -> Result<ThreadLock, RuntimeError> {
        let lock = self.store().lock_thread(&thread.id)?.ok_or(RuntimeError::Busy)?;
        if self.store().has_open_turn(&thread.id)? {
            let message = "The agent's process ended during this turn. What is shown as done is saved. Send a message to go on.";
            self.end_turn(thread, Outcome::Failed(Failure::new("Interrupted", message)))?;
        }
        Ok(lock)
    }

    pub(super) fn end_crashed_turn(&self, thread: &Thread) -> Result<(), StoreError> {
        let Ok(_queue) = thread.queue.try_lock() else { return Ok(()) };
        match self.store().has_open_turn(&thread.id)?.then(|| self.claim(thread)) {
            Some(Err(RuntimeError::Store(error))) => Err(error),
            _ => Ok(()),
        }
    }

    fn end_turn(&self, thread: &Thread, outcome: Outcome) -> Result<(), StoreError> {
        let mut open_calls = Vec::new();
        for event in self.store().last_turn(&thread.id)? {
            match event {
                Event::ToolCall { call, title, .. } => open_calls.push((call, title)),
                Event::ToolResult { id, .. } => open_calls.retain(|(call, _)| call.id != id),
                _ => {}
            }
        }
        // Calls run in order, so only the first can have been under way.
        let results = open_calls.into_iter().enumerate().map(|(position, (call, title))| {
            let (fate, text) = match (&outcome, position) {
                (Outcome::Failed(_), 0) => ("outcome unknown", "the turn broke off during this call, so whether it took effect is unknown. Check before you repeat it."),
                (Outcome::Cancelled, _) => ("not run", "this call did not run, because the user pressed Stop."),
                _ => ("not run", "this call did not run, because the turn ended first."),
            };
            let step = Step { title: format!("{title}: {fate}"), ..Step::default() };
            Event::ToolResult { id: call.id, name: call.name, ok: false, text: format!("Error: {text}"), duration_ms: None, step }
        });
        let mut events: Vec<_> = results.collect();
        events.push(Event::TurnEnded { outcome });
        self.append(thread, &events).map(drop)
    }
}
