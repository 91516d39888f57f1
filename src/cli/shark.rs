//! The `langshark` command.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use url::Url;

use super::{Exit, block_on, error, note_issues, parse_and, say};
use crate::config::{self, Invocation, Secrets, Settings};
use crate::inspector::{Inspector, Phoenix, Query, Server, Source, Status, Workspace, screen};
use crate::protocol::Failure;

/// See what an agent is doing: the threads of this workspace, or those of a LangGraph Server.
#[derive(Parser)]
#[command(name = "langshark", version, args_override_self = true)]
#[command(after_help = "Press ? for the keys. A server's key is read from LANGGRAPH_API_KEY, \
                        LANGSMITH_API_KEY or LANGCHAIN_API_KEY.\n\
                        Exit codes: 0 success, 1 failure, 64 bad usage.")]
struct Arguments {
    /// Look at a LangGraph Server [default URL: http://127.0.0.1:2024].
    #[arg(short, long, value_name = "URL", value_parser = address)]
    #[arg(num_args = 0..=1, default_missing_value = "http://127.0.0.1:2024")]
    connect: Option<Url>,
    /// Look at this folder's threads [default: the configured workspace, or the current folder].
    #[arg(long, value_name = "DIR", conflicts_with = "connect")]
    workspace: Option<PathBuf>,
    /// Only the threads of this graph or agent.
    #[arg(long, value_name = "NAME")]
    graph: Option<String>,
    /// Only threads with this status.
    #[arg(long, ignore_case = true)]
    status: Option<Status>,
    /// Only threads that repeat themselves or have passed 100 steps.
    #[arg(long)]
    flagged: bool,
    /// Only threads, or with --thread only steps, that have this text in them.
    #[arg(long, value_name = "TEXT")]
    search: Option<String>,
    /// Open this thread's history. The start of its id is enough.
    #[arg(long, value_name = "ID", conflicts_with_all = ["graph", "status", "flagged"])]
    thread: Option<String>,
    /// Print the threads, or the one thread with its steps, as JSON, and exit.
    #[arg(long)]
    json: bool,
    /// Print only the latest N threads or steps.
    #[arg(long, value_name = "N", requires = "json")]
    limit: Option<usize>,
    /// The address of Arize Phoenix, for links to traces.
    #[arg(short, long, value_name = "URL", value_parser = address)]
    phoenix: Option<Url>,
    /// The Phoenix project to search first.
    #[arg(long, value_name = "NAME")]
    phoenix_project: Option<String>,
}

fn address(text: &str) -> Result<Url, String> {
    let scheme = if text.contains("://") { "" } else { "http://" };
    config::http_url(&format!("{scheme}{}", text.trim()))
        .map_err(|expected| format!("give {expected}"))
}

pub fn main() -> ExitCode {
    parse_and(|arguments| {
        block_on(async {
            run(arguments)
                .await
                .map_or_else(|failure| error(Exit::Failure, failure.message), |()| Exit::Ok)
        })
    })
}

async fn run(arguments: Arguments) -> Result<(), Failure> {
    let Arguments { graph, status, flagged, thread, phoenix_project: project, .. } = arguments;
    // A fault in the agent's settings is no reason not to look.
    let settings = Settings::inspect(&Invocation::default(), &Default::default())?;
    note_issues(&settings);
    let secrets = Secrets::default();
    settings.add_secrets_to(&secrets);
    let source: Box<dyn Source> = match arguments.connect {
        Some(url) => Box::new(Server::new(url, &settings, secrets)?),
        None => {
            let root = arguments
                .workspace
                .as_ref()
                .or(settings.workspace_root.as_ref())
                .unwrap_or(&settings.cwd);
            Box::new(Workspace::new(root.clone(), settings.state_dir_of(root), secrets))
        }
    };
    let inspector = Inspector::new(source, arguments.phoenix.map(|base| Phoenix { base, project }));
    let query = Query { status, graph, flagged, text: arguments.search.unwrap_or_default() };
    if arguments.json {
        let limit = arguments.limit.unwrap_or(usize::MAX);
        let found = match thread {
            Some(id) => inspector.show(&id, &query, limit).await?,
            None => inspector.list(&query, limit).await?,
        };
        say(format_args!("{found:#}"));
        return Ok(());
    }
    if !io::stdout().is_terminal() {
        return Err(Failure::new(
            "NoTerminal",
            "langshark needs a terminal. For a pipe or a file, add --json.",
        ));
    }
    screen::run(inspector, query, thread).await
}
