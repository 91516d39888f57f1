//! The `langstage` command.

mod chat;
mod check;
mod config;
mod embedded;
mod options;
mod run;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use super::{Exit, block_on, error, mcp, notebook, parse_and, say, with_traceback};
use crate::protocol::Failure;

/// A chat workspace in the browser, and commands for agents and notebooks, without JupyterLab.
#[derive(Parser)]
#[command(name = "langstage", disable_help_subcommand = true, args_override_self = true)]
#[command(after_help = "Exit codes: 0 success, 1 failure, 2 paused for a human, 64 bad usage.")]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Print the version.
    #[arg(short = 'V', long)]
    version: bool,
    /// Print each setting and its source.
    #[arg(long)]
    show_config: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the chat workspace, and open it in a browser.
    Run(run::Options),
    /// Check that the agent loads, and what it can do here.
    Check(check::Options),
    /// Run one turn, with no server.
    Chat(chat::Options),
    /// Print each setting and its source.
    Config(config::Show),
    /// Write a langstage.toml that lists every setting.
    Init(config::Init),
    /// Run notebooks, or check that they reproduce.
    #[command(subcommand)]
    Notebook(notebook::Command),
    /// Serve the notebook tools to an MCP client, on stdin and stdout.
    Mcp(mcp::Options),
    /// How `CoworkApp` starts us.
    #[command(hide = true)]
    Embedded,
}

pub fn main() -> ExitCode {
    parse_and(dispatch)
}

fn dispatch(Arguments { command, version, show_config }: Arguments) -> Exit {
    match command {
        _ if version => say(concat!("langstage, version ", env!("CARGO_PKG_VERSION"))),
        _ if show_config => return config::show(Default::default()),
        None => say(Arguments::command().render_help().to_string().trim_end()),
        Some(Command::Run(options)) => return block_on(run::run(options)),
        Some(Command::Check(options)) => return block_on(check::run(options)),
        Some(Command::Chat(options)) => return block_on(chat::run(options)),
        Some(Command::Config(options)) => return config::show(options),
        Some(Command::Init(options)) => return config::init(options),
        Some(Command::Notebook(command)) => return block_on(notebook::run(command)),
        Some(Command::Mcp(options)) => return block_on(mcp::run(options)),
        Some(Command::Embedded) => return block_on(embedded::run()),
    }
    Exit::Ok
}

fn fail(failure: Failure) -> Exit {
    let exit = if failure.kind == "BadUsage" { Exit::Usage } else { Exit::Failure };
    error(exit, with_traceback(&failure))
}
