//! A thread as it is listed, and the filters on the list.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{View, text};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Idle,
    Busy,
    Interrupted,
    Error,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Thread {
    pub thread_id: String,
    pub status: Status,
    /// Why it has failed. A server leaves this out of its lists.
    #[serde(skip)]
    pub error: Option<String>,
    pub graph: Option<String>,
    /// The start of its first message.
    pub title: Option<String>,
    pub created_at: DateTime<Utc>,
    pub updated_at: DateTime<Utc>,
    #[serde(skip)]
    pub view: View,
    /// Sorts as the source does.
    #[serde(skip)]
    pub order: String,
    /// Its offset in the source when it was last seen.
    #[serde(skip)]
    pub place: usize,
}

pub fn order_of(time: DateTime<Utc>) -> String {
    format!("{:020}", time.timestamp_micros())
}

#[derive(Clone, Debug, Default)]
pub struct Query {
    pub status: Option<Status>,
    pub graph: Option<String>,
    /// In any letter case. Empty for all.
    pub text: String,
    pub flagged: bool,
}

impl Query {
    /// Whether it passes the filters on status and graph.
    pub fn admits(&self, thread: &Thread) -> bool {
        self.status.is_none_or(|status| status == thread.status)
            && (self.graph.is_none() || self.graph == thread.graph)
    }

    /// Whether one of the strings or numbers in `item` has the text. Keys do not count.
    pub fn is_in(&self, item: &impl Serialize) -> bool {
        fn has(value: Value, sought: &str) -> bool {
            match value {
                Value::String(found) => text::plain(found).to_lowercase().contains(sought),
                Value::Number(number) => number.to_string() == sought,
                Value::Array(items) => items.into_iter().any(|item| has(item, sought)),
                Value::Object(members) => members.into_values().any(|member| has(member, sought)),
                _ => false,
            }
        }
        self.text.is_empty() || has(serde_json::json!(item), &self.text.to_lowercase())
    }

    pub fn is_in_heading_of(&self, thread: &Thread) -> bool {
        self.is_in(&(&thread.thread_id, &thread.graph, &thread.title))
    }
}
