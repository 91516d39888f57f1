//! Says why a model call failed, and what to do about it.

use serde_json::Value;

use super::Endpoint;
use crate::config;
use crate::http;
use crate::protocol::Failure;

pub const BAD_REQUEST: &str = "RequestRefused";
const QUOTED_CHARS: usize = 500;

pub fn explain(error: &genai::Error, endpoint: &Endpoint) -> Failure {
    let url = config::shown_url(&endpoint.url);
    let (key, url_variable) = (endpoint.provider.key_variable, endpoint.provider.url_variable);
    match error {
        genai::Error::WebStream { error, .. } => match error.downcast_ref() {
            Some(inner) => explain(inner, endpoint),
            None => {
                let cause = http::root_cause(error.as_ref());
                let message = format!(
                    "The connection to the model server at {url} failed ({cause}). Check that it \
                     is running, your network and {url_variable}, then retry."
                );
                Failure::new("ModelUnreachable", message)
            }
        },
        genai::Error::HttpError { status, body, .. } => {
            let (kind, fix) = match status.as_u16() {
                401 | 403 => ("KeyRejected", format!("Check {key}.")),
                404 => (
                    "UnknownModel",
                    format!("Check LANGSTAGE_MODEL_NAME ({}) and {url_variable}.", endpoint.model),
                ),
                429 => (
                    "RateLimited",
                    "Wait and retry, or check the account's limits and credit.".into(),
                ),
                500.. => ("ModelUnavailable", "Retry in a moment.".into()),
                _ => (BAD_REQUEST, "If the thread has grown too long, start a new one.".into()),
            };
            let said = quote(&serde_json::from_str(body).unwrap_or(body.as_str().into()), endpoint);
            Failure::new(
                kind,
                format!(
                    "The model server at {url} answered HTTP {}: {said}. {fix}",
                    status.as_u16()
                ),
            )
        }
        genai::Error::ChatResponse { body, .. } => {
            let said = quote(body, endpoint);
            Failure::new(
                "ModelUnavailable",
                format!("The model stopped with an error: {said}. Retry in a moment."),
            )
        }
        other => {
            let said = quote(&other.to_string().into(), endpoint);
            Failure::new(
                "ModelError",
                format!("The call to {url} failed: {said}. Check {url_variable}."),
            )
        }
    }
}

/// The server's own words on one line. Some servers repeat the key that they refuse.
fn quote(body: &Value, endpoint: &Endpoint) -> String {
    let places =
        [&body["error"]["message"], &body["error"], &body["message"], &body["detail"], body];
    let mut said =
        places.into_iter().find_map(Value::as_str).map_or_else(|| body.to_string(), str::to_owned);
    if let Some(key) = endpoint.key.as_ref().filter(|key| key.len() >= 8) {
        said = said.replace(key, "********");
    }
    let line: String =
        said.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(QUOTED_CHARS).collect();
    line.trim_end_matches('.').to_owned()
}

pub fn out_of_tokens() -> Failure {
    let message = "The reply reached the model's token limit, so none of its tool calls ran. \
                   Ask for the work in smaller steps.";
    Failure::new("ReplyTooLong", message)
}

pub fn declined() -> Failure {
    Failure::new(
        "ReplyDeclined",
        "The model's provider declined to finish this reply. Reword the request.",
    )
}

pub fn cut_off(endpoint: &Endpoint) -> Failure {
    let url = config::shown_url(&endpoint.url);
    Failure::new(
        "ReplyCutOff",
        format!("The reply from {url} broke off, so none of its tool calls ran. Retry."),
    )
}
