//! The engine that runs a visitor's calls: this process's own, or that of a running JupyterLab.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use reqwest::{Method, RequestBuilder, StatusCode};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::{Launch, Whereabouts};
use crate::config::Settings;
use crate::http;
use crate::jupyter::Server;
use crate::protocol::Failure;
use crate::runtime::{Answer, Route, Runtime, Visit};

/// How long an engine that has dropped a call has to come back and say what became of it.
const RETURN_LIMIT: Duration = Duration::from_secs(8);
const POLL: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub enum Engine {
    Own(Arc<Runtime>),
    Attached(Attached),
}

#[derive(Clone)]
pub struct Attached {
    place: Place,
    loopback: reqwest::Client,
}

#[derive(Clone)]
enum Place {
    /// With the announcement of its engine, if we may go there directly.
    Server(Server, Option<PathBuf>),
    /// Whichever launch runs on this workspace.
    Workspace { state_dir: PathBuf, root: PathBuf },
}

impl Engine {
    /// The configured server, else the launch on this workspace, else local mode.
    pub async fn choose(settings: &Settings) -> Result<Self, Failure> {
        let route = Route::configured(settings).await?;
        let root = settings.workspace_root.as_ref().unwrap_or(&settings.cwd).clone();
        let state_dir = settings.state_dir_of(&root);
        let loopback = http::client_for(&url::Url::parse("http://127.0.0.1").expect("it is a URL"));
        let loopback = loopback.build().map_err(|error| Failure::new("NoClient", error))?;
        let place = match &route {
            Route::Server { server, .. }
                if let Some(found) = server.ask_our_extension("whereabouts").await? =>
            {
                Place::Server(server.clone(), shortcut(server, found, &loopback).await)
            }
            Route::Local if !Launch::running(&state_dir, &root).is_empty() => {
                Place::Workspace { state_dir, root }
            }
            _ => return Ok(Self::Own(Runtime::open(settings, route)?)),
        };
        Ok(Self::Attached(Attached { place, loopback }))
    }

    pub async fn visit(&self, visit: Visit, stop: &CancellationToken) -> Answer {
        let thread = visit.thread();
        let visiting = async {
            match self {
                Self::Own(runtime) => runtime.visit(visit).await.unwrap_or_else(Answer::error),
                Self::Attached(engine) => engine.visit(visit, stop).await,
            }
        };
        // Its turn may not have begun yet.
        let stopping = async {
            stop.cancelled().await;
            loop {
                match self {
                    Self::Own(runtime) => drop(runtime.cancel(&thread)),
                    Self::Attached(engine) => {
                        drop(engine.post("cancel", &json!({ "thread_id": thread })).await)
                    }
                }
                tokio::time::sleep(POLL).await;
            }
        };
        tokio::select! {
            answer = visiting => answer,
            never = stopping => never,
        }
    }

    pub async fn close(&self) {
        if let Self::Own(runtime) = self {
            runtime.close().await;
        }
    }
}

/// Jupyter's proxy costs 3 ms. It is passed by unless another proxy, or a container's wall, stands in between.
async fn shortcut(
    server: &Server,
    found: Whereabouts,
    client: &reqwest::Client,
) -> Option<PathBuf> {
    let file = found.announcement?;
    let launch =
        Launch::announced_in(&file).filter(|launch| launch.server_port == server.port())?;
    let asking = launch.request(client, Method::GET, "whereabouts").timeout(10 * POLL).send();
    let direct: Whereabouts = asking.await.ok()?.json().await.ok()?;
    direct.announcement.filter(|same| *same == file)
}

enum Trouble {
    /// Nothing was sent.
    Away(String),
    Dropped(String),
    Refused(String),
}

impl Attached {
    /// A call has a key, so that sending it again gets its result and does not repeat it.
    async fn visit(&self, mut visit: Visit, stop: &CancellationToken) -> Answer {
        visit.call.key.get_or_insert_with(|| uuid::Uuid::new_v4().to_string());
        let (body, mut dropped) = (json!(visit), None::<(Instant, String)>);
        loop {
            let began = Instant::now();
            match (self.post("visit", &body).await, &dropped) {
                (Ok(answer), _) => {
                    return serde_json::from_value(answer).unwrap_or_else(Answer::error);
                }
                (Err(Trouble::Refused(cause)), None) => return Answer::error(cause),
                (Err(Trouble::Away(cause)), None) => {
                    return Answer::error(format!("nothing was done, because {cause}."));
                }
                (Err(Trouble::Dropped(cause)), earlier)
                    if earlier.is_none() || began.elapsed() > RETURN_LIMIT =>
                {
                    dropped = Some((Instant::now(), cause));
                }
                (_, Some((since, cause)))
                    if since.elapsed() > RETURN_LIMIT || stop.is_cancelled() =>
                {
                    return Answer::error(format!(
                        "the connection to JupyterLab dropped during this call ({cause}), so whether it took effect is unknown. Check before you repeat it."
                    ));
                }
                _ => tokio::time::sleep(POLL).await,
            }
        }
    }

    async fn post(&self, route: &str, body: &Value) -> Result<Value, Trouble> {
        let broken = |error: reqwest::Error| match error.is_connect() {
            true => Trouble::Away(format!(
                "JupyterLab is unreachable ({}). Start it again",
                http::root_cause(&error)
            )),
            false => Trouble::Dropped(http::root_cause(&error)),
        };
        let response = self.request(route)?.json(body).send().await.map_err(broken)?;
        let status = response.status();
        let answer: Value =
            serde_json::from_slice(&response.bytes().await.map_err(broken)?).unwrap_or_default();
        let cause =
            answer["message"].as_str().map_or_else(|| format!("HTTP {status}"), str::to_owned);
        match status {
            StatusCode::OK => Ok(answer),
            _ if status.is_server_error() => Err(Trouble::Dropped(cause)),
            _ => Err(Trouble::Refused(format!("JupyterLab refused the call: {cause}"))),
        }
    }

    fn request(&self, route: &str) -> Result<RequestBuilder, Trouble> {
        let launches = match &self.place {
            Place::Workspace { state_dir, root } => Launch::running(state_dir, root),
            Place::Server(server, file) => match file.as_deref().and_then(Launch::announced_in) {
                Some(launch) => vec![launch],
                None => return Ok(server.post_to_our_extension(route)),
            },
        };
        match &launches[..] {
            [launch] => Ok(launch.request(&self.loopback, Method::POST, route)),
            [] => Err(Trouble::Away(
                "the JupyterLab on this workspace has ended. Start it again, or restart this MCP server to work without it".into(),
            )),
            several => Err(Trouble::Away(format!(
                "{} JupyterLabs run on this workspace. Close all but one, or name one with LANGSTAGE_JUPYTER_SERVER_URL",
                several.len()
            ))),
        }
    }
}
