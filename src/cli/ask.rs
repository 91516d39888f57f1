//! `--ask`: one turn, with the reply on stdout and the verdict on stderr.

use std::io::{self, IsTerminal, Write};
use std::pin::pin;
use std::sync::Arc;

use futures::{FutureExt, TryStreamExt};

use super::{Exit, harmless, note, settings, warn};
use crate::agent;
use crate::config::Sourced;
use crate::jupyter::Server;
use crate::process;
use crate::protocol::{ChatRequest, Event, Failure, Outcome};
use crate::runtime::{Route, Runtime};

pub async fn run(prompt: String, agent: Option<Sourced<String>>) -> Exit {
    let runtime = open(agent).await;
    let outcome = match &runtime {
        Ok(runtime) => turn(runtime, prompt).await,
        Err(failure) => Err(failure.clone()),
    };
    let (exit, verdict) = match outcome {
        Ok(Outcome::Complete) => (Exit::Ok, "[ ok ] The turn is complete.".into()),
        Ok(Outcome::Cancelled) => {
            (Exit::Failure, "[fail] Stopped. What was done so far is saved.".into())
        }
        Ok(Outcome::Failed(failure)) | Err(failure) => {
            (Exit::Failure, format!("[fail] {}", failure.message))
        }
    };
    warn(verdict);
    if let Ok(runtime) = runtime {
        runtime.close().await;
    }
    exit
}

/// Checks all that can be wrong with the set-up before anything is written.
async fn open(agent: Option<Sourced<String>>) -> Result<Arc<Runtime>, Failure> {
    let (cwd, settings) = settings(agent)?;
    let agent = agent::load(&settings)?;
    agent.readiness()?;
    let route = match &settings.server_url {
        None => Route::Local,
        Some(url) => {
            let server = Server::new(url.clone(), settings.token())?;
            server.check_status().await?;
            Route::Server { server, root: None }
        }
    };
    Runtime::open(&settings, &cwd, route, Ok(agent))
}

async fn turn(runtime: &Arc<Runtime>, message: String) -> Result<Outcome, Failure> {
    let broken = |error: &dyn std::error::Error| Failure::new("AskFailed", error);
    let mut stop = pin!(process::stop_requested().map_err(|error| broken(&error))?.fuse());
    let thread = uuid::Uuid::new_v4().to_string();
    let request =
        ChatRequest { message, thread_id: Some(thread.clone()), ..ChatRequest::default() };
    let mut events = pin!(runtime.start(request).await.map_err(|error| broken(&error))?);
    let mut reply = Reply::default();
    loop {
        let event = tokio::select! {
            event = events.try_next() => event?,
            () = &mut stop => {
                runtime.cancel(&thread);
                continue;
            }
        };
        match event {
            Some(Event::Text { message_id, text }) => reply.print(message_id, &text),
            Some(Event::ToolResult { step, .. }) => step.notes.iter().for_each(note),
            Some(Event::TurnEnded { outcome }) => return Ok(outcome),
            Some(_) => {}
            None => unreachable!("a turn's events end with its outcome"),
        }
    }
}

/// Prints messages with a blank line between them, and a newline at the end.
#[derive(Default)]
struct Reply {
    message_id: Option<String>,
    ends_line: bool,
}

impl Reply {
    fn print(&mut self, message_id: String, text: &str) {
        if self.message_id.as_ref().is_some_and(|last| *last != message_id) {
            self.write(if self.ends_line { "\n" } else { "\n\n" });
        }
        self.message_id = Some(message_id);
        self.write(text);
    }

    fn write(&mut self, text: &str) {
        let mut stdout = io::stdout();
        let text = if stdout.is_terminal() { &harmless(text) } else { text };
        // The turn goes on if the reader has left.
        let _ = stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush());
        self.ends_line = text.ends_with('\n');
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        if self.message_id.is_some() && !self.ends_line {
            self.write("\n");
        }
    }
}
