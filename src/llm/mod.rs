//! Streaming chat with tool calls, on Anthropic and on OpenAI-compatible servers.

mod failure;
mod provider;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures::StreamExt;
use genai::chat::{
    ChatMessage, ChatOptions, ChatRequest, ChatStreamEvent, ContentPart, MessageContent,
    StopReason, Tool, ToolResponse,
};
use serde_json::{Value, json};

pub use provider::Endpoint;

use crate::config::Settings;
use crate::http;
use crate::protocol::{Attachment, Delta, Event, Failure, ToolCall};

/// A local model may take minutes over a long prompt before its first word.
const SILENCE_LIMIT: Duration = Duration::from_secs(600);

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    User {
        text: String,
        images: Vec<Attachment>,
    },
    Assistant {
        text: String,
        calls: Vec<ToolCall>,
    },
    /// The results of the calls of the message before, by call id.
    Results(Vec<(String, String)>),
}

#[derive(Clone, Debug)]
pub struct ToolSpec {
    pub name: &'static str,
    pub description: String,
    pub parameters: Value,
}

pub struct Model {
    endpoint: Endpoint,
    client: genai::Client,
    temperature: Option<f64>,
    /// Reasoning models refuse a temperature. One that the user did not set is then left out.
    refuses_temperature: AtomicBool,
}

impl Model {
    pub fn new(settings: &Settings) -> Result<Self, Failure> {
        let endpoint = Endpoint::of(settings)?;
        let broken = |error: &(dyn std::error::Error + 'static)| {
            Failure::new("ModelError", http::root_cause(error))
        };
        let transport = http::client_for(&endpoint.url).build().map_err(|error| broken(&error))?;
        let client = genai::Client::builder()
            .with_reqwest(transport)
            .build()
            .map_err(|error| broken(&error))?;
        Ok(Self {
            endpoint,
            client,
            temperature: settings.temperature,
            refuses_temperature: false.into(),
        })
    }

    pub fn describe(&self) -> String {
        self.endpoint.describe()
    }

    /// Streams one reply and returns its tool calls. A reply that is cut short returns none.
    pub async fn reply(
        &self,
        system: &str,
        messages: &[Message],
        tools: &[ToolSpec],
        message_id: &str,
        on_delta: &(dyn Fn(Event) + Sync),
    ) -> Result<Vec<ToolCall>, Failure> {
        let tools = tools.iter().map(|tool| {
            Tool::new(tool.name)
                .with_description(&tool.description)
                .with_schema(tool.parameters.clone())
        });
        let request = ChatRequest::new(messages.iter().map(chat_message).collect())
            .with_system(system)
            .with_tools(tools);
        loop {
            let uses_default =
                self.temperature.is_none() && !self.refuses_temperature.load(Ordering::Relaxed);
            let temperature = self.temperature.or(uses_default.then_some(0.0));
            match self.stream(request.clone(), temperature, message_id, on_delta).await {
                Err(failure)
                    if uses_default
                        && failure.kind == failure::BAD_REQUEST
                        && failure.message.contains("temperature") =>
                {
                    self.refuses_temperature.store(true, Ordering::Relaxed);
                }
                result => return result,
            }
        }
    }

    async fn stream(
        &self,
        request: ChatRequest,
        temperature: Option<f64>,
        message_id: &str,
        on_delta: &(dyn Fn(Event) + Sync),
    ) -> Result<Vec<ToolCall>, Failure> {
        let mut options = ChatOptions::default()
            .with_capture_tool_calls(true)
            .with_stream_header_timeout(SILENCE_LIMIT)
            .with_stream_read_timeout(SILENCE_LIMIT);
        options.temperature = temperature;
        let explain = |error| failure::explain(&error, &self.endpoint);
        let response =
            self.client.exec_chat_stream(self.endpoint.target(), request, Some(&options)).await;
        let mut stream = response.map_err(explain)?.stream;
        while let Some(event) = stream.next().await {
            match event.map_err(explain)? {
                ChatStreamEvent::Chunk(chunk) => {
                    on_delta(Event::Text(Delta::new(message_id, chunk.content)))
                }
                ChatStreamEvent::ReasoningChunk(chunk) => {
                    on_delta(Event::Reasoning(Delta::new(message_id, chunk.content)))
                }
                ChatStreamEvent::End(end) => {
                    return match end.captured_stop_reason {
                        Some(StopReason::MaxTokens(_)) => Err(failure::out_of_tokens()),
                        Some(StopReason::ContentFilter(_)) => Err(failure::declined()),
                        _ => Ok(end
                            .captured_into_tool_calls()
                            .into_iter()
                            .flatten()
                            .map(tool_call)
                            .collect()),
                    };
                }
                _ => {}
            }
        }
        Err(failure::cut_off(&self.endpoint))
    }
}

fn tool_call(call: genai::chat::ToolCall) -> ToolCall {
    let is_empty = call.fn_arguments.is_null() || call.fn_arguments == "";
    ToolCall {
        id: call.call_id,
        name: call.fn_name,
        args: if is_empty { json!({}) } else { call.fn_arguments },
    }
}

fn chat_message(message: &Message) -> ChatMessage {
    // Providers refuse an empty text block.
    let text_part = |text: &str| (!text.trim().is_empty()).then(|| ContentPart::from_text(text));
    match message {
        Message::User { text, images } => {
            let images = images.iter().map(|image| {
                ContentPart::from_binary_base64(&image.mime, image.base64.as_str(), None)
            });
            let text =
                text_part(text).unwrap_or_else(|| ContentPart::from_text("(an empty message)"));
            ChatMessage::user(MessageContent::from_parts(images.chain([text]).collect::<Vec<_>>()))
        }
        Message::Assistant { text, calls } => {
            let calls = calls.iter().map(|call| {
                ContentPart::ToolCall(genai::chat::ToolCall {
                    call_id: call.id.clone(),
                    fn_name: call.name.clone(),
                    // Arguments that were not an object would get the whole thread refused.
                    fn_arguments: if call.args.is_object() { call.args.clone() } else { json!({}) },
                    thought_signatures: None,
                })
            });
            ChatMessage::assistant(MessageContent::from_parts(
                text_part(text).into_iter().chain(calls).collect::<Vec<_>>(),
            ))
        }
        Message::Results(results) => {
            let parts = results
                .iter()
                .map(|(id, text)| ContentPart::ToolResponse(ToolResponse::new(id, text)));
            ChatMessage::tool(MessageContent::from_parts(parts.collect::<Vec<_>>()))
        }
    }
}
