//! Tries the whole path, from HTTP to the agent, on a server of its own.

use std::error::Error;
use std::fs::{self, File};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use super::{JupyterArguments, Launch, random_token};
use crate::config::{self, Settings};
use crate::http;
use crate::process::{self, Child};
use crate::protocol::{Failure, decode};

/// What the diagnostics ask the agent, and how long it has.
pub const PROBE: &str = "This is a connection test. Reply with OK, and use no tool.";
pub const PROBE_LIMIT: Duration = Duration::from_secs(60);
const START_LIMIT: Duration = Duration::from_secs(45);
const LOG_LINES: usize = 10;

type Verdict = Result<String, Box<dyn Error>>;

pub async fn serve_check(settings: &Settings) -> Result<String, Failure> {
    run(settings).await.map_err(|error| Failure::new("ServeCheckFailed", error))
}

async fn run(settings: &Settings) -> Verdict {
    let others = ["--no-browser", "--ServerApp.base_url=/", "--ServerApp.ip=127.0.0.1"]
        .map(String::from)
        .into();
    let launch = Launch::plan(
        JupyterArguments { port: None, token: Some(random_token()), others },
        settings,
    )?;
    let scratch = tempfile::tempdir()?;
    let log_path = scratch.path().join("server.log");
    let log = File::create(&log_path)?;
    let stop = process::stop_requested()?;
    let mut jupyter = Child::spawn(
        launch
            .command()
            .env(config::STATE_DIR.env, scratch.path())
            .stdout(log.try_clone()?)
            .stderr(log),
    )?;
    let verdict = tokio::select! {
        verdict = converse(&launch) => verdict,
        status = jupyter.wait() => {
            let log = fs::read_to_string(&log_path)?;
            let tail: Vec<_> = log.lines().skip(log.lines().count().saturating_sub(LOG_LINES)).collect();
            return Err(format!("JupyterLab ended ({}). Its log ends:\n{}", status?, tail.join("\n")).into());
        }
        () = stop => Err("Stopped.".into()),
    };
    jupyter.stop();
    let _ = timeout(Duration::from_secs(15), jupyter.wait()).await;
    verdict
}

async fn converse(launch: &Launch) -> Verdict {
    let routes = config::http_url(&format!("{}/langstage-jupyter", launch.url))?;
    let (client, token) = (http::client_for(&routes).build()?, &launch.token);
    let (health_url, mut problem) = (
        routes.join("health")?,
        "JupyterLab did not start in time. Run it without --serve-check to see why.".to_owned(),
    );
    let polling = async {
        loop {
            if let Ok(answer) = client.get(health_url.clone()).bearer_auth(token).send().await {
                let health = answer.json::<Value>().await.unwrap_or_default();
                let message = health["message"].as_str().filter(|_| health["status"].is_string());
                problem = message.unwrap_or("The server extension is off. Run `jupyter server extension enable langstage_jupyter`.").into();
                // A slow import may yet end. Anything else is final.
                if !problem.contains(crate::agent::STILL_IMPORTING) {
                    return health;
                }
            }
            sleep(Duration::from_millis(100)).await;
        }
    };
    let health = timeout(START_LIMIT, polling)
        .await
        .ok()
        .filter(|health| health["ready"] == true)
        .ok_or(problem)?;

    let chat = client
        .post(routes.join("chat")?)
        .bearer_auth(token)
        .json(&json!({ "message": PROBE }))
        .timeout(PROBE_LIMIT);
    let stream = async { chat.send().await?.error_for_status()?.text().await }.await;
    let stream = stream
        .map_err(|error| format!("The chat did not finish: {}.", http::root_cause(&error)))?;
    let frames: Vec<Value> =
        stream.lines().filter_map(|line| decode(line.strip_prefix("data: ")?)).collect();
    let (name, last) =
        (health["agent_name"].as_str().unwrap_or_default(), frames.last().unwrap_or_default());
    let has_spoken =
        frames.iter().any(|frame| frame["chunk"].is_string() || frame["status"] == "interrupt");
    match last["error"].as_str() {
        Some(error) => Err(error.into()),
        None if has_spoken && last["status"] == "complete" => {
            Ok(format!("{name} answers through JupyterLab."))
        }
        None => Err(format!(
            "{name} finished without a word. Have it add an AI message to \"messages\"."
        )
        .into()),
    }
}
