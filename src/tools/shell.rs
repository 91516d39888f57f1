//! The web stage's shell.

use std::process::Stdio;
use std::time::Duration;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::process::Command;

use super::registry::Tool;
use super::{Access, Call, Result, refuse, render};
use crate::process::{self, Child, Signal};
use crate::protocol::Diff;

/// So much of each end of the output is kept.
const END_BYTES: usize = 1 << 20;
const LONGEST_SECONDS: u64 = 86_400;
/// A process that has left the group can hold the pipe open.
const DRAIN_LIMIT: Duration = Duration::from_millis(500);

/// Run a shell command in the workspace. What it leaves running is ended.
#[derive(Deserialize, JsonSchema)]
pub struct Bash {
    command: String,
    /// In seconds.
    #[serde(default = "a_minute")]
    timeout: u64,
}

fn a_minute() -> u64 {
    60
}

#[async_trait]
impl Tool for Bash {
    fn title(&self) -> String {
        "Running a command".into()
    }

    fn access(&self) -> Access {
        Access::Outside
    }

    fn preview_file(&self, _: &mut Call<'_>) -> Option<(String, Diff)> {
        Some(("Run this shell command".into(), render::listing(&self.command)))
    }

    async fn run(&self, call: &mut Call<'_>) -> Result<String> {
        let mut command = Command::new(process::platform::program("bash".into()));
        command.arg("-c").arg(format!("exec 2>&1; {}", self.command));
        command
            .current_dir(call.services.files.root())
            .env("PATH", process::path_with_our_python());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = Child::spawn_tethered(&mut command).or_else(|error| {
            refuse(format!("bash cannot be run: {error}. Use a notebook cell."))
        })?;
        let (Some(output), Some(errors)) = (child.stdout.take(), child.stderr.take()) else {
            unreachable!("both are piped")
        };
        let (seconds, mut ends) =
            (self.timeout.clamp(1, LONGEST_SECONDS), process::Ends::new(END_BYTES));
        let waiting = async {
            let exit = tokio::time::timeout(Duration::from_secs(seconds), child.wait());
            let exit = call.caller.stop.run_until_cancelled(exit).await;
            child.signal(Signal::Kill);
            exit
        };
        // Only bash itself writes to stderr, if it cannot parse the first line.
        let reading = ends.read(tokio::io::AsyncReadExt::chain(output, errors));
        let exit = {
            let (mut reading, mut waiting) = (std::pin::pin!(reading), std::pin::pin!(waiting));
            tokio::select! {
                () = &mut reading => waiting.await,
                exit = &mut waiting => {
                    let _ = tokio::time::timeout(DRAIN_LIMIT, reading).await;
                    exit
                }
            }
        };
        let text = strip_ansi_escapes::strip_str(ends.into_text().replace('\t', "    "));
        let shown = if text.trim().is_empty() { "(no output)".into() } else { call.bounded(text) };
        call.step.diff = Some(render::listing(&self.command));
        match exit {
            None => refuse(format!("the command was stopped.\n{shown}")),
            Some(Err(_)) => refuse(format!(
                "the command was ended after {seconds} s. Give a longer timeout if it needs one.\n{shown}"
            )),
            Some(Ok(Err(error))) => refuse(format!("the command was lost: {error}.\n{shown}")),
            Some(Ok(Ok(status))) if !status.success() => {
                refuse(format!("the command failed ({status}).\n{shown}"))
            }
            Some(Ok(Ok(_))) => {
                call.step.title = "Ran a command".into();
                call.step.output = Some(call.brief(&shown));
                Ok(shown)
            }
        }
    }
}
