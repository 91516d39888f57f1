//! The documented frames of `chat`, as a view of events.

use serde_json::{Value, json};

use crate::protocol::{Event, Outcome};

const RESULT_CHARS: usize = 500;
const NODE: &str = "model";

pub fn frame(event: Event) -> Option<Value> {
    Some(match event {
        Event::Text { message_id, text } => {
            json!({ "status": "streaming", "chunk": text, "node": NODE, "message_id": message_id })
        }
        Event::Reasoning { text, .. } => {
            json!({ "status": "streaming", "reasoning": text, "node": NODE })
        }
        Event::ToolCall { call, .. } => json!({ "status": "streaming", "tool_calls": [call] }),
        Event::ToolResult { id, name, ok, mut text, duration_ms, .. } => {
            if let Some((end, _)) = text.char_indices().nth(RESULT_CHARS) {
                text.replace_range(end.., "…(truncated)");
            }
            let tool_status = if ok { "success" } else { "error" };
            json!({ "status": "streaming", "tool_result": text, "id": id, "name": name, "tool_status": tool_status, "duration_ms": duration_ms })
        }
        Event::TurnEnded { outcome: Outcome::Complete } => {
            json!({ "status": "complete", "outcome": "complete" })
        }
        Event::TurnEnded { outcome: Outcome::Cancelled } => {
            json!({ "status": "cancelled", "message": "Stopped by the user." })
        }
        Event::TurnEnded { outcome: Outcome::Failed(failure) } => {
            json!({ "status": "error", "error": failure.to_string() })
        }
        Event::TurnStarted { .. } | Event::Undone { .. } => return None,
    })
}
