//! Links to traces in Arize Phoenix.

use std::time::Duration;

use serde_json::Value;
use url::Url;

use crate::http;

const LIMIT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Phoenix {
    pub base: Url,
    /// The one that is searched first.
    pub project: Option<String>,
}

pub struct Link {
    pub url: String,
    /// Why it leads to a project, and not to a trace.
    pub fallback: Option<String>,
}

impl Phoenix {
    /// The run's trace, or else the thread's.
    pub async fn link(&self, thread: &str, run: Option<&str>) -> Link {
        let why = match self.search(thread, run).await {
            Ok(Some(trace)) => {
                return Link { url: self.redirect("traces", &trace), fallback: None };
            }
            Ok(None) => "Phoenix has no trace of it".into(),
            Err(error) => format!("Phoenix cannot be searched: {}", http::root_cause(&error)),
        };
        let project = self.project.as_deref().unwrap_or("default");
        Link { url: self.redirect("projects", project), fallback: Some(why) }
    }

    fn redirect(&self, kind: &str, name: &str) -> String {
        http::under(&self.base, ["redirects", kind, name]).into()
    }

    async fn search(&self, thread: &str, run: Option<&str>) -> reqwest::Result<Option<String>> {
        let client = http::client_for(&self.base).timeout(LIMIT).build()?;
        let get = async |path: &[&str], query: &[(&str, &str)]| {
            let request = client.get(http::under(&self.base, path)).query(query);
            request.send().await?.error_for_status()?.json::<Value>().await
        };
        let listed = get(&["v1", "projects"], &[]).await;
        let all = listed.iter().flat_map(|listed| listed["data"].as_array()).flatten();
        let first = self.project.as_deref();
        let others = all.filter_map(|it| it["name"].as_str()).filter(|name| Some(*name) != first);
        let projects = Vec::from_iter(first.into_iter().chain(others));
        let attributes = [
            run.map(|id| format!("metadata.run_id:{id}")),
            Some(format!("metadata.thread_id:{thread}")),
        ];
        for attribute in attributes.into_iter().flatten().collect::<Vec<_>>() {
            for project in &projects {
                let query = [("attribute", &*attribute), ("parent_id", "null"), ("limit", "1")];
                let spans =
                    get(&["v1", "projects", project, "spans"], &query).await.unwrap_or_default();
                if let Some(trace) = spans["data"][0]["context"]["trace_id"].as_str() {
                    return Ok(Some(trace.into()));
                }
            }
        }
        listed.map(|_| None)
    }
}
