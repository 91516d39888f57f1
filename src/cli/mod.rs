//! The commands: wiring, and the only printing.

mod ask;
mod check;
mod engine;
mod lab;
mod mcp;
mod notebook;
mod options;
mod progress;
mod reply;
mod script;
pub mod shark;
mod show_config;
pub mod stage;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::agent;
use crate::config::{self, Invocation, Issue, Settings};
use crate::protocol::Failure;
use crate::wire;
use options::{Mode, Options};

#[derive(Clone, Copy)]
enum Exit {
    Ok,
    Failure,
    Paused,
    Usage,
    Jupyter(u8),
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Ok => 0,
            Exit::Failure => 1,
            Exit::Paused => 2,
            Exit::Usage => 64,
            Exit::Jupyter(code) => code,
        })
    }
}

/// `langstage-jupyter`.
pub fn main() -> ExitCode {
    let arguments =
        std::env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned());
    let exit = match Options::parse(arguments.collect()) {
        Ok(options) => run(options),
        Err(message) => error(Exit::Usage, message),
    };
    exit.into()
}

fn run(Options { mode, agent }: Options) -> Exit {
    let given = Vec::from_iter(agent.map(|spec| (config::AGENT_SPEC, spec)));
    let invocation = &Invocation { given, is_stage: false };
    match mode {
        Mode::Help => say(include_str!("help.md").trim_end()),
        Mode::Version => say(concat!("langstage-jupyter ", env!("CARGO_PKG_VERSION"))),
        Mode::ShowConfig { as_json } => return show_config::run(as_json, invocation),
        Mode::Verify => return block_on(check::report(check::verify(invocation))),
        Mode::ServeCheck => return block_on(check::report(check::serve(invocation))),
        Mode::CheckConnection => return block_on(check::report(check::connection())),
        Mode::Tools => return block_on(script::run()),
        Mode::Ask(prompt) => return block_on(ask::run(prompt, invocation)),
        Mode::Lab(arguments) => return block_on(lab::run(arguments, invocation)),
        Mode::Engine => return block_on(engine::run()),
    }
    Exit::Ok
}

/// clap's own code for bad usage is 2, which means "paused" here.
fn parse_and<A: clap::Parser>(run: impl FnOnce(A) -> Exit) -> ExitCode {
    let exit = A::try_parse().map_or_else(
        |error| {
            let _ = error.print();
            if error.use_stderr() { Exit::Usage } else { Exit::Ok }
        },
        run,
    );
    exit.into()
}

fn block_on(command: impl Future<Output = Exit>) -> Exit {
    // The work waits on models and kernels, so more threads would only cost memory.
    match tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build() {
        Ok(runtime) => {
            let exit = runtime.block_on(command);
            // A read of stdin would otherwise hold up our exit.
            runtime.shutdown_background();
            exit
        }
        Err(cause) => error(Exit::Failure, format!("cannot start: {cause}")),
    }
}

/// The settings, with what they ignored noted on stderr.
fn settings(invocation: &Invocation) -> Result<Settings, Failure> {
    Settings::load(invocation).inspect(note_issues)
}

fn note_issues(settings: &Settings) {
    for Issue { message, is_fatal, .. } in &settings.layers.issues {
        match is_fatal {
            true => note(format_args!("{message}. A launch stops on this.")),
            false => note(format_args!("ignored {message}.")),
        }
    }
}

/// A folder's settings can name code to run, so the user is told where the agent came from.
fn describe_agent(settings: &Settings) -> Result<String, Failure> {
    let source = settings.agent_spec.as_ref().map(|spec| format!(" (from {})", spec.source));
    agent::describe(settings).map(|about| about + &source.unwrap_or_default())
}

fn with_traceback(Failure { message, traceback, .. }: &Failure) -> String {
    let traceback = traceback.as_ref().map(|text| format!("\n{}", text.trim_end()));
    format!("{message}{}", traceback.unwrap_or_default())
}

fn log_warnings() {
    tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .without_time()
        .finish()
        // Libraries log what servers say, which may repeat a key.
        .with(Targets::new().with_target("langstage", tracing::Level::WARN))
        .init();
}

/// Text from a model, a file or a server must not be able to drive the terminal.
fn harmless(text: impl Display) -> String {
    text.to_string().replace(wire::drives_terminal, "")
}

/// A reader that has left, as `head` does, is no failure of ours.
fn say(line: impl Display) {
    let _ = writeln!(io::stdout(), "{}", harmless(line));
}

fn warn(line: impl Display) {
    let _ = writeln!(io::stderr(), "{}", harmless(line));
}

fn note(message: impl Display) {
    warn(format_args!("note: {message}"));
}

fn error(exit: Exit, message: impl Display) -> Exit {
    warn(format_args!("ERROR: {message}"));
    exit
}
