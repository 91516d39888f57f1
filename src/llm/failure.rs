//! Says why a model call failed, and what could make it succeed.

use std::time::Duration;

use reqwest::header::HeaderMap;
use serde_json::Value;

use super::Endpoint;
use crate::config;
use crate::http;
use crate::protocol::Failure;

const QUOTED_CHARS: usize = 500;

/// Providers have no common codes, so their words decide: in lower case, with spaces for `_`.
const NO_CREDIT: [&str; 8] = [
    "insufficient quota",
    "billing error",
    "credit balance",
    "credits are depleted",
    "insufficient balance",
    "spend limit",
    "api usage limits",
    "usage limit exceeded",
];
const TOO_LONG: [&str; 10] = [
    "context length",
    "context limit",
    "context size",
    "context window",
    "prompt is too long",
    "maximum prompt length",
    "maximum number of tokens",
    "too many tokens",
    "request too large",
    "reduce the length",
];
const BAD_KEY: [&str; 3] = ["api key invalid", "api key not valid", "incorrect api key"];
const NO_MODEL: [&str; 4] =
    ["model not found", "model not exist", "not a valid model", "invalid model"];
const IMAGES: [&str; 3] = ["image", "multimodal", " vision"];
const NO_REASONING: [&str; 4] = [
    "reasoning.summary",
    "encrypted content is not supported",
    "include thoughts",
    "thinking is not supported",
];

pub struct ModelError {
    /// What the user is told if nothing helps.
    pub failure: Failure,
    pub remedy: Remedy,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remedy {
    None,
    /// The same request, after the time that the server names, if it names one.
    Retry(Option<Duration>),
    Shorten,
    /// Without images, whether it takes none or not one of these.
    DropImages {
        takes_none: bool,
    },
    DropThoughts,
    DropTemperature,
    /// Without asking to see the reasoning.
    HideReasoning,
}

fn error(kind: &str, message: impl ToString, remedy: Remedy) -> ModelError {
    ModelError { failure: Failure::new(kind, message), remedy }
}

pub fn explain(cause: &genai::Error, endpoint: &Endpoint, has_images: bool) -> ModelError {
    let (url, url_variable) = (config::shown_url(&endpoint.url), endpoint.provider.url_variable);
    let unreachable = |cause: &(dyn std::error::Error + 'static)| {
        let mut chain = std::iter::successors(Some(cause), |cause| cause.source());
        let is_absent =
            chain.any(|link| link.downcast_ref().is_some_and(reqwest::Error::is_connect));
        let message = format!(
            "The connection to the model server at {url} failed ({}). Check that it is running, \
             your network and {url_variable}.",
            http::root_cause(cause)
        );
        error(
            "ModelUnreachable",
            message,
            if is_absent { Remedy::None } else { Remedy::Retry(None) },
        )
    };
    match cause {
        genai::Error::WebStream { error, .. } => match error.downcast_ref() {
            Some(inner) => explain(inner, endpoint, has_images),
            None => unreachable(error.as_ref()),
        },
        genai::Error::HttpError { status, body, headers, .. }
        | genai::Error::WebAdapterCall {
            webc_error: genai::webc::Error::ResponseFailedStatus { status, body, headers },
            ..
        } => {
            let body = serde_json::from_str(body).unwrap_or(body.as_str().into());
            refusal(status.as_u16(), &body, Some(headers), endpoint, has_images)
        }
        genai::Error::WebAdapterCall { webc_error: genai::webc::Error::Reqwest(cause), .. } => {
            unreachable(cause)
        }
        // Gemini answers a blocked prompt with no candidates.
        genai::Error::ChatResponse { body, .. } if body.get("finishReason").is_some() => declined(),
        genai::Error::ChatResponse { body, .. } => in_stream(body, endpoint, has_images),
        other => {
            let said = quote(&other.to_string().into(), endpoint);
            let message = format!("The call to {url} failed: {said}. Check {url_variable}.");
            error("ModelError", message, Remedy::None)
        }
    }
}

/// An error after a status of 200.
fn in_stream(body: &Value, endpoint: &Endpoint, has_images: bool) -> ModelError {
    let inner = body.get("error").unwrap_or(body);
    let kind = format!("{} {}", inner["type"], inner["code"]);
    let status = match inner["code"].as_u64().and_then(|code| code.try_into().ok()) {
        Some(status) => status,
        None if kind.contains("rate_limit") => 429,
        None if kind.contains("invalid") => 400,
        None => 500,
    };
    refusal(status, body, None, endpoint, has_images)
}

/// Why a response of OpenAI's Responses API did not finish, unless it was for its length.
pub fn unfinished(response: &Value, endpoint: &Endpoint) -> Option<ModelError> {
    if response["incomplete_details"]["reason"] == "content_filter" {
        return Some(declined());
    }
    response["error"].is_object().then(|| in_stream(&response["error"], endpoint, true))
}

fn refusal(
    status: u16,
    body: &Value,
    headers: Option<&HeaderMap>,
    endpoint: &Endpoint,
    has_images: bool,
) -> ModelError {
    let provider = endpoint.provider;
    let mut words = body.to_string();
    // A model's name may hold a word such as `thinking`.
    if endpoint.model.contains('-') {
        words = words.replace(&endpoint.model, "");
    }
    let words = words.to_lowercase().replace('_', " ");
    let says = |any: &[&str]| any.iter().any(|phrase| words.contains(phrase));
    let wait = Remedy::Retry(headers.and_then(wait_in_headers).or_else(|| wait_in_body(body)));
    let check_key =
        format!("Check {}, or fill in the chat's API key field.", provider.key_variables[0]);
    let check_access =
        format!("Check that {} may use this model from here.", provider.key_variables[0]);
    let check_name =
        format!("Check LANGSTAGE_MODEL_NAME ({}) and {}.", endpoint.model, provider.url_variable);
    let no_images = Remedy::DropImages {
        takes_none: says(&["support", "multimodal", "unknown variant"]) && !says(&["format"]),
    };
    let (kind, fix, remedy) = match status {
        // OpenRouter, while other requests hold the credit.
        402 if wait != Remedy::Retry(None) => {
            ("RateLimited", "Wait and retry, or add credit.", wait)
        }
        _ if status == 402 || says(&NO_CREDIT) => {
            ("NoCredit", "Add credit to the account, or choose another model.", Remedy::None)
        }
        _ if status == 401 || says(&BAD_KEY) => ("KeyRejected", &*check_key, Remedy::None),
        403 => ("KeyRejected", &*check_access, Remedy::None),
        // Gemini names a short wait even when the day's quota is spent.
        429 if says(&["perday"]) => (
            "RateLimited",
            "The day's quota is spent. Raise it, or choose another model.",
            Remedy::None,
        ),
        429 if !says(&["request too large"]) => {
            ("RateLimited", "Wait and retry, or check the account's limits.", wait)
        }
        _ if status == 413 || says(&TOO_LONG) => (
            "ContextTooLong",
            "Send less at once, or give the model a larger context.",
            Remedy::Shorten,
        ),
        _ if has_images && status <= 500 && says(&IMAGES) => {
            ("RequestRefused", "Send the message without images.", no_images)
        }
        _ if matches!(status, 300..400 | 404 | 405) || says(&NO_MODEL) => {
            ("UnknownModel", &*check_name, Remedy::None)
        }
        408 | 409 | 500.. => ("ModelUnavailable", "Retry in a moment.", wait),
        _ if says(&NO_REASONING) => {
            ("RequestRefused", "Choose another model.", Remedy::HideReasoning)
        }
        _ if says(&["signature", "thinking", "encrypted", "reasoning"])
            && !says(&["temperature"]) =>
        {
            ("RequestRefused", "Start a new thread.", Remedy::DropThoughts)
        }
        _ if says(&["temperature"]) => {
            ("RequestRefused", "Unset LANGSTAGE_MODEL_TEMPERATURE.", Remedy::DropTemperature)
        }
        _ => (
            "RequestRefused",
            "Check that the model takes tools, or start a new thread.",
            Remedy::None,
        ),
    };
    let (url, said) = (config::shown_url(&endpoint.url), quote(body, endpoint));
    error(kind, format!("The model server at {url} answered HTTP {status}: {said}. {fix}"), remedy)
}

fn wait_in_headers(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    let until = |date| {
        let date = chrono::DateTime::parse_from_rfc2822(date).ok()?;
        Some((date.to_utc() - chrono::Utc::now()).to_std().unwrap_or_default())
    };
    let precise = header("retry-after-ms").and_then(seconds).map(|wait| wait / 1000);
    precise
        .or_else(|| header("retry-after").and_then(|after| seconds(after).or_else(|| until(after))))
}

/// Gemini's `RetryInfo`.
fn wait_in_body(body: &Value) -> Option<Duration> {
    let mut details = body["error"]["details"].as_array()?.iter();
    seconds(details.find_map(|detail| detail["retryDelay"].as_str())?.trim_end_matches('s'))
}

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.trim().parse().ok()?).ok()
}

/// The server's own words on one line. Some servers repeat the key that they refuse.
fn quote(body: &Value, endpoint: &Endpoint) -> String {
    // OpenRouter's own message only says that the provider behind it failed.
    let places = [
        &body["error"]["metadata"]["raw"],
        &body["error"]["message"],
        &body["error"],
        &body["message"],
        &body["detail"],
        body,
    ];
    let mut said =
        places.into_iter().find_map(Value::as_str).map_or_else(|| body.to_string(), str::to_owned);
    if let Some(key) = endpoint.key.as_ref().filter(|key| key.len() >= 8) {
        said = said.replace(key, "********");
    }
    let line: String =
        said.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(QUOTED_CHARS).collect();
    line.trim_end_matches('.').to_owned()
}

pub fn out_of_tokens() -> ModelError {
    let message = "The reply reached the model's token limit, so none of its tool calls ran. \
                   Continue, or ask for the work in smaller steps.";
    error("ReplyTooLong", message, Remedy::None)
}

pub fn out_of_context() -> ModelError {
    let message = "The reply filled the model's context, so none of its tool calls ran. \
                   Send less at once, or give the model a larger context.";
    error("ContextTooLong", message, Remedy::Shorten)
}

pub fn declined() -> ModelError {
    let message = "The model's provider declined to finish this reply. Reword the request.";
    error("ReplyDeclined", message, Remedy::None)
}

pub fn cut_off(endpoint: &Endpoint) -> ModelError {
    let url = config::shown_url(&endpoint.url);
    let message = format!(
        "The reply from {url} broke off, so none of its tool calls ran. Retry, or check {}.",
        endpoint.provider.url_variable
    );
    error("ReplyCutOff", message, Remedy::Retry(None))
}

pub fn broke_down(endpoint: &Endpoint, stop_reason: &str) -> ModelError {
    let message = format!(
        "The model gave up on its reply ({}), so none of its tool calls ran. Retry, or reword the request.",
        quote(&stop_reason.into(), endpoint)
    );
    error("ReplyCutOff", message, Remedy::Retry(None))
}
