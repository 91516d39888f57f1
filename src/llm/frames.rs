//! What the library passes over in a stream.

use genai::chat::{ChatFrameSink, FrameCtx, RawFrameRef};
use parking_lot::{Mutex, MutexGuard};
use serde_json::Value;

#[derive(Default)]
pub struct Frames(Mutex<Seen>);

#[derive(Default)]
pub struct Seen {
    /// OpenRouter's form of signed reasoning.
    pub reasoning_details: Vec<Value>,
    /// The response of OpenAI's Responses API, if it failed or is incomplete.
    pub unfinished: Value,
}

impl Frames {
    pub fn seen(&self) -> MutexGuard<'_, Seen> {
        self.0.lock()
    }
}

impl ChatFrameSink for Frames {
    fn on_frame(&self, _: &FrameCtx, frame: RawFrameRef<'_>) {
        let marks = ["\"reasoning_details\"", "\"response.failed\"", "\"response.incomplete\""];
        if !marks.iter().any(|mark| frame.data.contains(mark)) {
            return;
        }
        let (data, mut seen) = (frame.json().unwrap_or_default(), self.seen());
        seen.unfinished = data["response"].clone();
        let pieces = data["choices"][0]["delta"]["reasoning_details"].as_array();
        for piece in pieces.into_iter().flatten().filter(|piece| piece.is_object()) {
            match seen.reasoning_details.last_mut().filter(|last| continues(last, piece)) {
                Some(last) => join(last, piece),
                None => seen.reasoning_details.push(piece.clone()),
            }
        }
    }
}

/// Readable reasoning comes in pieces, the last of which has the signature of them all.
fn continues(last: &Value, piece: &Value) -> bool {
    let is_signed = last["signature"].as_str().is_some_and(|signature| !signature.is_empty());
    let is_alike = ["type", "index"].iter().all(|key| last[key] == piece[key]);
    is_alike && !is_signed && piece["type"] != "reasoning.encrypted"
}

fn join(last: &mut Value, piece: &Value) {
    for (key, value) in piece.as_object().into_iter().flatten() {
        match (key.as_str(), &mut last[key], value) {
            (_, _, Value::Null) => {}
            ("text" | "summary", Value::String(text), Value::String(more)) => text.push_str(more),
            (_, old, new) => *old = new.clone(),
        }
    }
}
