//! Rebuilds a channel that a checkpoint does not hold, from what was written to it.

use serde_json::Value;

const OVERWRITE: &str = "__overwrite__";
const ALL_MESSAGES: &str = "__remove_all__";

/// A graph's reducers are its own code, so the usual ones stand in: messages are kept by id, the
/// objects of a channel of deltas are merged, and any other write takes the place of the value.
pub fn write(channel: &str, value: &mut Value, mut written: Value, holds_deltas: bool) {
    if written["type"] == OVERWRITE {
        return *value = written["value"].take();
    }
    if let Some(whole) = written.get_mut(OVERWRITE) {
        return *value = whole.take();
    }
    match (value, written) {
        (value, written) if channel == "messages" => add_messages(value, written),
        (Value::Object(members), Value::Object(changes)) if holds_deltas => {
            for (key, member) in changes {
                match member {
                    Value::Null => members.shift_remove(&key),
                    member => members.insert(key, member),
                };
            }
        }
        (Value::Array(items), Value::Array(more)) if holds_deltas => items.extend(more),
        (value, written) => *value = written,
    }
}

fn add_messages(value: &mut Value, written: Value) {
    let list = |value| match value {
        Value::Array(items) => items,
        Value::Null => Vec::new(),
        one => vec![one],
    };
    let mut messages = list(value.take());
    for message in list(written) {
        let id = &message["id"];
        let known = messages.iter().rposition(|known| id.is_string() && known["id"] == *id);
        match (message["type"] == "remove", known) {
            (true, _) if id == ALL_MESSAGES => messages.clear(),
            (true, known) => drop(known.map(|at| messages.remove(at))),
            (false, Some(at)) => messages[at] = message,
            (false, None) => messages.push(message),
        }
    }
    *value = messages.into();
}
