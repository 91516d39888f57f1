//! `--ask`: one turn, with the reply on stdout and the verdict on stderr.

use std::pin::pin;
use std::sync::Arc;

use futures::{FutureExt, TryStreamExt};

use super::reply::Reply;
use super::{Exit, settings, warn, with_traceback};
use crate::agent;
use crate::config::{Invocation, Settings};
use crate::process;
use crate::protocol::{ChatRequest, Context, Event, Failure, Outcome, Pause};
use crate::runtime::{Route, Runtime};
use crate::tools::clip;

pub async fn run(prompt: String, invocation: &Invocation) -> Exit {
    let runtime = async { open(&settings(invocation)?).await }.await;
    let outcome = match &runtime {
        Ok(runtime) => {
            let mut reply = Reply::new(runtime.tools.services.kernels.are_ours());
            turn(runtime, prompt, Context::default(), |event| reply.take(event)).await
        }
        Err(failure) => Err(failure.clone()),
    };
    let (exit, verdict) = verdict(&outcome.unwrap_or_else(Outcome::Failed));
    warn(verdict);
    if let Ok(runtime) = runtime {
        runtime.close().await;
    }
    exit
}

pub fn verdict(outcome: &Outcome) -> (Exit, String) {
    match outcome {
        Outcome::Complete => (Exit::Ok, "[ ok ] The turn is complete.".into()),
        Outcome::Interrupted(pause) => (Exit::Paused, paused(pause)),
        Outcome::Cancelled => {
            (Exit::Failure, "[fail] Stopped. What was done so far is saved.".into())
        }
        Outcome::Failed(failure) => (Exit::Failure, failed(failure)),
    }
}

pub fn failed(failure: &Failure) -> String {
    format!("[fail] {}", with_traceback(failure))
}

fn paused(pause: &Pause) -> String {
    let actions = pause.actions.iter().map(|action| match (&action.name, &action.text) {
        (Some(name), _) => format!("\n  {name} {}", clip(&action.args.to_string(), 300)),
        (None, text) => format!("\n  {}", text.clone().unwrap_or_else(|| action.args.to_string())),
    });
    format!(
        "[note] The agent has paused for a human. To answer, open this thread in the sidebar or the web stage.{}",
        actions.collect::<String>()
    )
}

/// Checks all that can be wrong with the set-up before anything is written.
pub async fn open(settings: &Settings) -> Result<Arc<Runtime>, Failure> {
    agent::describe(settings)?;
    let runtime = Runtime::open(settings, Route::configured(settings).await?)?;
    runtime.load_agent(settings);
    Ok(runtime)
}

/// Runs a turn in a new thread. Ctrl-C stops it.
pub async fn turn(
    runtime: &Arc<Runtime>,
    message: String,
    context: Context,
    mut listen: impl FnMut(Event),
) -> Result<Outcome, Failure> {
    let broken = |error: &dyn std::error::Error| Failure::new("AskFailed", error);
    let mut stop = pin!(process::stop_requested().map_err(|error| broken(&error))?.fuse());
    let thread = uuid::Uuid::new_v4().to_string();
    let request =
        ChatRequest { message, thread_id: Some(thread.clone()), context, ..ChatRequest::default() };
    let mut events = pin!(runtime.start(request).await.map_err(|error| broken(&error))?);
    loop {
        let event = tokio::select! {
            event = events.try_next() => event?,
            () = &mut stop => {
                runtime.cancel(&thread);
                continue;
            }
        };
        match event {
            Some(Event::TurnEnded { outcome }) => return Ok(outcome),
            Some(event) => listen(event),
            None => unreachable!("a turn's events end with its outcome"),
        }
    }
}
