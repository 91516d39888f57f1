//! Starts, resumes and runs turns.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures::stream::{self, BoxStream};
use futures::{FutureExt, StreamExt, TryStreamExt};
use tokio::sync::OwnedMutexGuard;
use tokio_util::sync::CancellationToken;

use super::log::TurnLog;
use super::{DEFAULT_THREAD, Runtime, RuntimeError, Thread, ending, request};
use crate::agent::{Input, Log, Turn, command};
use crate::protocol::{
    ChatRequest, Decision, Event, Failure, Logged, Mode, Outcome, Pause, ResumeRequest,
};
use crate::store::{StoreError, ThreadLock};

/// A turn's events, up to its `turn_ended`. The turn goes on whether or not anyone reads them.
pub type Events = BoxStream<'static, Result<Event, StoreError>>;

/// The sole right to add to a thread, in this process and in others.
pub(super) struct Claim {
    thread: Arc<Thread>,
    _lock: ThreadLock,
    _queue: OwnedMutexGuard<()>,
}

impl Runtime {
    /// Starts a turn once the thread is free. What the thread is paused for is rejected.
    pub async fn start(self: &Arc<Self>, request: ChatRequest) -> Result<Events, RuntimeError> {
        self.refuse_task(request.thread_id.as_deref().unwrap_or_default())?;
        self.start_claimed(request).await
    }

    /// A task's state would not follow a turn that its worker has not started.
    fn refuse_task(&self, thread: &str) -> Result<(), RuntimeError> {
        let refusal = "That is the thread of a task. Use the routes of tasks.";
        self.board().task_of(thread).map_or(Ok(()), |_| Err(RuntimeError::Invalid(refusal.into())))
    }

    /// Like `start`, also for the worker that has claimed a task.
    pub async fn start_claimed(
        self: &Arc<Self>,
        request: ChatRequest,
    ) -> Result<Events, RuntimeError> {
        let images = request::check(&request)?;
        let claim = self
            .wait_for(
                request.thread_id.as_deref().filter(|id| !id.is_empty()).unwrap_or(DEFAULT_THREAD),
            )
            .await?;
        if request.context.command.is_some()
            && ending::pause_of(&self.store().last_turn(&claim.thread.id)?).is_some()
        {
            return Err(RuntimeError::Invalid(
                "The agent is waiting for your decision. Answer it first.".into(),
            ));
        }
        if self.board().task_of(&claim.thread.id).is_some() {
            self.drop_pause(&claim.thread)?;
        }
        let rejection = self.reject_pause(&claim.thread)?;
        let ChatRequest { message, mut context, mode, .. } = request;
        let services = &self.tools.services;
        if services.is_stage && context.preface.is_none() {
            context.preface =
                Some(request::preface(&services.files, context.current_directory.as_deref()));
        }
        let mode = mode.unwrap_or(self.mode());
        let ids = images.iter().map(|(id, _)| id.clone()).collect();
        let start = Event::TurnStarted {
            message: message.clone(),
            context: context.clone(),
            images: ids,
            mode,
        };
        let seq = self.store().append_with(&claim.thread.id, &[start], &images)?;
        Ok(self.spawn(
            claim,
            (seq, mode),
            seq,
            Input::Message { text: message, context: context.into(), rejection },
        ))
    }

    /// Stops the thread's turn for this one, unless this one would be refused.
    pub async fn replace_turn(
        self: &Arc<Self>,
        request: ChatRequest,
    ) -> Result<Events, RuntimeError> {
        request::check(&request)?;
        self.refuse_task(request.thread_id.as_deref().unwrap_or_default())?;
        self.cancel(request.thread_id.as_deref().unwrap_or(DEFAULT_THREAD));
        self.start(request).await
    }

    /// Goes on with a paused turn. Decisions that do not fit leave it paused.
    pub async fn resume(self: &Arc<Self>, request: ResumeRequest) -> Result<Events, RuntimeError> {
        self.refuse_task(&request.thread_id)?;
        self.resume_claimed(request).await
    }

    /// Like `resume`, also for the worker that has claimed a task.
    pub async fn resume_claimed(
        self: &Arc<Self>,
        request: ResumeRequest,
    ) -> Result<Events, RuntimeError> {
        let claim = self.wait_for(&request.thread_id).await?;
        let turn = self.store().last_turn(&request.thread_id)?;
        let answers = ending::answers(&turn, &request)?;
        self.reopen(claim, &turn, request.decisions, Input::Resume(answers))
    }

    /// Goes on with a turn that a crash or a shutdown has cut short.
    pub async fn continue_turn(self: &Arc<Self>, thread: &str) -> Result<Events, RuntimeError> {
        let claim = self.wait_for(thread).await?;
        self.reopen(claim, &self.store().last_turn(thread)?, Vec::new(), Input::Continue)
    }

    fn reopen(
        self: &Arc<Self>,
        claim: Claim,
        turn: &[Logged],
        decisions: Vec<Decision>,
        input: Input,
    ) -> Result<Events, RuntimeError> {
        let Some(&Logged { seq: start, event: Event::TurnStarted { mode, .. }, .. }) = turn.first()
        else {
            return Err(RuntimeError::Invalid("That thread has no turn to go on with.".into()));
        };
        let seq = self.store().append(&claim.thread.id, &[Event::Resumed { decisions }])?;
        Ok(self.spawn(claim, (start, mode), seq, input))
    }

    pub(super) async fn wait_for(&self, thread: &str) -> Result<Claim, RuntimeError> {
        let thread = self.thread(thread);
        let queue = thread.queue.clone().lock_owned().await;
        Ok(Claim { _lock: self.claim(&thread)?, _queue: queue, thread })
    }

    /// Runs the turn that began at a `seq` and in a mode, and returns its events after `after`.
    pub(super) fn spawn(
        self: &Arc<Self>,
        claim: Claim,
        turn: (i64, Mode),
        after: i64,
        input: Input,
    ) -> Events {
        let stop = self.closing.child_token();
        *claim.thread.stop.lock() = Some(stop.clone());
        claim.thread.news.send_replace(());
        let batches = self.follow(&claim.thread.id, after);
        let runtime = self.clone();
        self.turns.spawn(async move {
            let outcome = runtime.run(&claim.thread, turn, &input, &stop).await;
            *claim.thread.stop.lock() = None;
            if let Err(error) = runtime.end_turn(&claim.thread, outcome) {
                tracing::error!("the end of a turn was not stored: {error}");
            }
            drop(claim);
        });
        let events = batches
            .map_ok(|batch| stream::iter(batch.events).map(|logged| Ok(logged.event)))
            .try_flatten();
        let until_its_end = stream::unfold(Some(events.boxed()), async |events| {
            let mut events = events?;
            let event = events.next().await?;
            let is_last = matches!(event, Ok(Event::TurnEnded { .. }) | Err(_));
            Some((event, (!is_last).then_some(events)))
        });
        until_its_end.boxed()
    }

    async fn run(
        &self,
        thread: &Thread,
        (seq, mode): (i64, Mode),
        input: &Input,
        stop: &CancellationToken,
    ) -> Outcome {
        let log = TurnLog::new(self, thread);
        let turn =
            Turn { thread: &thread.id, seq, input, mode, tools: &self.tools, log: &log, stop };
        let result = tokio::select! {
            biased;
            result = AssertUnwindSafe(self.run_agent(&turn)).catch_unwind() => result.unwrap_or_else(|_| {
                Err(Failure::new("InternalError", "The agent hit a bug, which the server's log shows. Please report it."))
            }),
            error = log.keep_writing() => Err(error.into()),
        };
        match log.record(Vec::new()).map_err(Failure::from).and(result) {
            _ if self.closing.is_cancelled() => Outcome::Failed(Failure::cut_short()),
            _ if stop.is_cancelled() => Outcome::Cancelled,
            Ok(None) => Outcome::Complete,
            Ok(Some(pause)) => Outcome::Interrupted(pause),
            Err(failure) => Outcome::Failed(failure),
        }
    }

    async fn run_agent(&self, turn: &Turn<'_>) -> Result<Option<Pause>, Failure> {
        if let Input::Message { context, .. } = turn.input
            && let Some(command) = &context.command
        {
            return command::run(turn, command).await.map(|()| None);
        }
        if let Input::Call { call, told } = turn.input {
            let _ = told.set(command::visit(turn, (**call).clone()).await?);
            return Ok(None);
        }
        let agent = self.agent()?;
        let Some(()) = turn.stop.run_until_cancelled(agent.prepare()).await.transpose()? else {
            return Ok(None);
        };
        if let Some(memory) = agent.memory() {
            turn.log.record(
                self.forgetting(turn.thread, &memory)?
                    .map(|text| Event::Notice { text })
                    .into_iter()
                    .collect(),
            )?;
            self.store().set_memory(turn.thread, &memory)?;
        }
        if let Some(name) = agent.health().await.agent_name {
            self.store().set_agent_name(turn.thread, &name)?;
        }
        agent.run(turn).await
    }
}
