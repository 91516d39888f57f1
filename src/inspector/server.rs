//! A LangGraph Server as the source.

use std::time::Duration;

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Method, RequestBuilder, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use url::Url;

use super::history::checkpoint;
use super::stats::{self, Stats};
use super::step::Step;
use super::thread::order_of;
use super::{GONE, Query, Result, Source, Status, THREADS_PER_PAGE, Thread, View, text};
use crate::checkpoints::Checkpoint;
use crate::config::{Secrets, Settings, shown_url};
use crate::http;
use crate::protocol::{Failure, without_lone_surrogates};

const KEY_VARIABLES: [&str; 3] = ["LANGGRAPH_API_KEY", "LANGSMITH_API_KEY", "LANGCHAIN_API_KEY"];
const LIST_LIMIT: Duration = Duration::from_secs(15);
/// A page of history holds the whole state many times.
const STATE_LIMIT: Duration = Duration::from_secs(120);
const STATS_LIMIT: Duration = Duration::from_secs(5);
/// The kind of failure that trying again will not mend.
pub const REFUSED: &str = "KeyRefused";
pub const UNREACHABLE: &str = "Unreachable";
/// The kind of failure that concerns one request, and not the server.
pub const REJECTED: &str = "Rejected";

pub struct Server {
    url: Url,
    client: reqwest::Client,
    key_variable: Option<&'static str>,
    secrets: Secrets,
}

#[derive(Deserialize)]
struct Listed {
    thread_id: String,
    status: Status,
    created_at: DateTime<Utc>,
    updated_at: DateTime<Utc>,
    #[serde(default)]
    metadata: Value,
    #[serde(default)]
    values: Value,
    #[serde(default)]
    extracted: Value,
    #[serde(default)]
    error: Value,
}

impl Listed {
    fn thread(&self) -> Thread {
        let opening = [("first", 0), ("second", 1)]
            .map(|(name, at)| self.extracted.get(name).unwrap_or(&self.values["messages"][at]));
        let first = &opening[usize::from(text::role(opening[0]) == Some("system"))]["content"];
        let error =
            self.error.as_object().map(|error| Vec::from_iter(error.values().map(text::of)));
        Thread {
            thread_id: self.thread_id.clone(),
            status: self.status,
            error: error.map(|parts| parts.join(": ")).or(self.error.as_str().map(str::to_owned)),
            graph: self.metadata["graph_id"].as_str().map(str::to_owned),
            title: Some(text::line(&text::of_content(first))).filter(|title| !title.is_empty()),
            created_at: self.created_at,
            updated_at: self.updated_at,
            view: View::Checkpoints,
            order: order_of(self.updated_at),
            place: 0,
        }
    }
}

impl Server {
    pub fn new(url: Url, settings: &Settings, secrets: Secrets) -> Result<Self> {
        let key = KEY_VARIABLES.into_iter().find_map(|name| {
            Some((name, settings.layers.var(name)?.value.trim().trim_matches(['"', '\''])))
        });
        let mut headers = HeaderMap::new();
        if let Some((name, key)) = key {
            let message = format!("{name} has a character that no key can have. Set it again.");
            let key = HeaderValue::from_str(key).map_err(|_| Failure::new(REFUSED, message))?;
            headers.insert("x-api-key", key);
        }
        // A redirect would take the key to another host.
        let builder = http::client_for(&url).redirect(reqwest::redirect::Policy::none());
        let client = builder.default_headers(headers).build();
        let client = client.map_err(|error| Failure::new("NoClient", http::root_cause(&error)))?;
        Ok(Self { url, client, key_variable: key.map(|(name, _)| name), secrets })
    }

    fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        self.client.request(method, http::under(&self.url, path)).timeout(STATE_LIMIT)
    }

    async fn send<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        self.parse(&self.text(request).await?)
    }

    async fn text(&self, request: RequestBuilder) -> Result<String> {
        let place = self.place();
        let unreachable = |error: reqwest::Error| {
            let cause = http::root_cause(&error);
            let message = format!(
                "The LangGraph Server at {place} does not answer: {cause}. Start it, as with \
                 `langgraph dev`, or give --connect its address."
            );
            Failure::new(UNREACHABLE, message)
        };
        let response = request.send().await.map_err(unreachable)?;
        let (status, body) = (response.status(), response.text().await.map_err(unreachable)?);
        if !status.is_success() {
            return Err(self.refusal(status, &body));
        }
        Ok(if body.is_empty() { "null".into() } else { body })
    }

    /// With its secrets masked.
    fn parse<T: DeserializeOwned>(&self, text: &str) -> Result<T> {
        let parsed = self.secrets.parse_json(&without_lone_surrogates(text));
        parsed.map_err(|error| self.bad_answer(error))
    }

    fn bad_answer(&self, error: serde_json::Error) -> Failure {
        let (place, cause) = (self.place(), error.to_string());
        let cause = self.secrets.mask(&cause);
        let message = format!(
            "{place} does not answer as a LangGraph Server does: {cause}. Check the address."
        );
        Failure::new("BadAnswer", message)
    }

    fn refusal(&self, status: StatusCode, body: &str) -> Failure {
        let place = self.place();
        let detail = serde_json::from_str::<Value>(body).unwrap_or_default();
        let detail = detail["detail"].as_str().filter(|it| Some(*it) != status.canonical_reason());
        let detail = detail.unwrap_or_default();
        let said = text::line(&self.secrets.mask(&format!("{status} {detail}")));
        let (kind, message) = match (status.as_u16(), self.key_variable) {
            (401 | 403, Some(name)) => {
                (REFUSED, format!("{place} refuses the key in {name} ({said}). Set a valid one."))
            }
            (401 | 403, None) => {
                (REFUSED, format!("{place} wants a key ({said}). Set {}.", KEY_VARIABLES[0]))
            }
            (404 | 422, _) if detail.to_lowercase().contains("thread") => {
                (GONE, format!("{place} has no such thread ({said})."))
            }
            (400..500, _) if !detail.is_empty() => (REJECTED, format!("{place} answers {said}.")),
            (300..500, _) if status != StatusCode::TOO_MANY_REQUESTS => (
                "BadAnswer",
                format!("{place} answers {said}. Check that it is a LangGraph Server's address."),
            ),
            _ => ("ServerFailed", format!("{place} has failed ({said}). Its log has the cause.")),
        };
        Failure::new(kind, message)
    }

    async fn checkpoint(&self, thread: &Thread, id: &str) -> Result<Checkpoint> {
        self.send(self.request(Method::GET, &["threads", &thread.thread_id, "state", id])).await
    }
}

#[async_trait]
impl Source for Server {
    fn place(&self) -> String {
        shown_url(&self.url)
    }

    async fn threads(&self, query: &Query, offset: usize) -> Result<Vec<(Thread, bool)>> {
        let mut fields = vec!["thread_id", "status", "metadata", "created_at", "updated_at"];
        fields.extend((!query.text.is_empty()).then_some("values"));
        let mut body = json!({
            "limit": THREADS_PER_PAGE,
            "offset": offset,
            "sort_by": "updated_at",
            "sort_order": "desc",
            "select": fields,
            "extract": { "first": "values.messages[0]", "second": "values.messages[1]" },
        });
        if let Some(status) = query.status {
            body["status"] = json!(status);
        }
        if let Some(graph) = &query.graph {
            body["metadata"] = json!({ "graph_id": graph });
        }
        let request = self.request(Method::POST, &["threads", "search"]).timeout(LIST_LIMIT);
        let listed: Vec<Listed> = self.send(request.json(&body)).await?;
        let judge = |listed: &Listed| {
            let thread = listed.thread();
            let has_text = query.is_in_heading_of(&thread) || query.is_in(&listed.values);
            (thread, has_text)
        };
        Ok(listed.iter().map(judge).collect())
    }

    async fn thread(&self, id: &str) -> Result<Thread> {
        let request = self.request(Method::GET, &["threads", id]).timeout(LIST_LIMIT);
        Ok(self.send::<Listed>(request).await?.thread())
    }

    async fn state(&self, thread: &Thread) -> Result<Value> {
        let request = self.request(Method::GET, &["threads", &thread.thread_id, "state"]);
        Ok(checkpoint::state(self.send(request).await?))
    }

    async fn steps(&self, thread: &Thread, before: Option<&str>, limit: u32) -> Result<Vec<Step>> {
        // One more, which is the parent of the last.
        let mut body = json!({ "limit": limit + 1 });
        if let Some(id) = before {
            // The API documents the first form, and `langgraph dev` reads the second.
            body["before"] =
                json!({ "checkpoint_id": id, "configurable": { "checkpoint_id": id } });
        }
        let request = self.request(Method::POST, &["threads", &thread.thread_id, "history"]);
        let text = self.text(request.json(&body)).await?;
        let page: Vec<&RawValue> =
            serde_json::from_str(&text).map_err(|error| self.bad_answer(error))?;
        // Each holds the whole state, so only two are parsed at a time.
        let read =
            |at: usize| page.get(at).map(|raw| self.parse::<Checkpoint>(raw.get())).transpose();
        let (mut steps, mut older) = (Vec::new(), read(0)?);
        while let Some(own) = older.take().filter(|_| steps.len() < limit as usize) {
            older = read(steps.len() + 1)?;
            let held = older.as_ref().filter(|older| Some(older.id()) == own.parent());
            let fetched = match own.parent().filter(|_| held.is_none()) {
                Some(id) => Some(self.checkpoint(thread, id).await?),
                None => None,
            };
            steps.push(checkpoint::step(&own, held.or(fetched.as_ref())));
        }
        Ok(steps)
    }

    async fn record(&self, thread: &Thread, step: &Step) -> Result<Value> {
        Ok(json!(self.checkpoint(thread, &step.id).await?))
    }

    async fn delete(&self, thread: &Thread) -> Result<()> {
        let request = self.request(Method::DELETE, &["threads", &thread.thread_id]);
        self.send::<Value>(request).await.map(drop)
    }

    async fn stats(&self) -> Result<Stats> {
        let get = |path| self.request(Method::GET, &[path]).timeout(STATS_LIMIT);
        let metrics = get("metrics").query(&[("format", "json")]);
        let (info, metrics) = tokio::join!(self.send(get("info")), self.send(metrics));
        Ok(stats::of_server(info, metrics))
    }
}
