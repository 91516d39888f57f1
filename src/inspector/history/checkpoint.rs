//! The step that leads from a checkpoint's parent to it.

use std::collections::HashSet;

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::changes;
use crate::checkpoints::Checkpoint;
use crate::inspector::step::{Call, Step};
use crate::inspector::text;

pub fn step(checkpoint: &Checkpoint, parent: Option<&Checkpoint>) -> Step {
    let Checkpoint { metadata, tasks, .. } = checkpoint;
    let word = |key: &str| metadata[key].as_str().map(str::to_owned);
    let source = word("source").unwrap_or_default();
    let nothing = json!({});
    let before = parent.map(|parent| &parent.values).filter(|values| !values.is_null());
    let after = Some(&checkpoint.values).filter(|values| !values.is_null());
    let ran = parent.filter(|_| source == "loop");
    // Older servers name the nodes in the checkpoint itself.
    let nodes: IndexSet<_> = match metadata["writes"].as_object() {
        Some(writes) => writes.keys().collect(),
        None => ran.into_iter().flat_map(|parent| &parent.next).collect(),
    };
    let failed = tasks.iter().filter(|task| !task.error.is_null());
    let mut step = Step {
        id: checkpoint.id().into(),
        step: metadata["step"].as_i64().unwrap_or_default(),
        writes: nodes.into_iter().cloned().collect(),
        subgraph: checkpoint.namespace().into(),
        parent_id: checkpoint.parent().map(str::to_owned),
        run_id: word("run_id"),
        at: checkpoint.created_at,
        duration_ms: ran.and_then(|parent| duration_ms(parent, checkpoint)),
        changes: changes::between(before.unwrap_or(&nothing), after.unwrap_or(&nothing)),
        errors: failed
            .map(|task| format!("{} failed: {}", task.name, text::of(&task.error)))
            .collect(),
        interrupts: tasks
            .iter()
            .flat_map(|task| &task.interrupts)
            .map(|it| it["value"].clone())
            .collect(),
        source,
        ..Step::default()
    };
    let changes = std::mem::take(&mut step.changes);
    // A list that is rewritten, as by a summary, brings old messages back.
    let old = messages(changes.iter().filter_map(|change| change.before.as_ref()));
    let old = HashSet::<_>::from_iter(old.filter_map(|message| message["id"].as_str()));
    let is_inherited = parent.is_some_and(|parent| {
        !checkpoint.namespace().is_empty() && parent.metadata["source"] == "input"
    });
    for message in messages(changes.iter().filter_map(|change| change.after.as_ref())) {
        if !is_inherited && message["id"].as_str().is_none_or(|id| !old.contains(id)) {
            take(message, &mut step);
        }
    }
    step.changes = changes;
    step.work_out_digest();
    step
}

/// A thread's state, from its latest checkpoint.
pub fn state(latest: Checkpoint) -> Value {
    let Step { id, errors, interrupts, .. } =
        step(&Checkpoint { values: Value::Null, ..latest.clone() }, None);
    json!({
        "next": latest.next,
        "checkpoint_id": Some(id).filter(|id| !id.is_empty()),
        "errors": errors,
        "interrupts": interrupts,
        "values": latest.values,
    })
}

/// Unknown if the graph has stopped in between.
fn duration_ms(parent: &Checkpoint, checkpoint: &Checkpoint) -> Option<u64> {
    let has_stopped = parent.metadata["run_id"] != checkpoint.metadata["run_id"]
        || parent.tasks.iter().any(|task| !task.error.is_null() || !task.interrupts.is_empty());
    let time = checkpoint.created_at? - parent.created_at?;
    time.num_milliseconds().try_into().ok().filter(|_| !has_stopped)
}

fn messages<'a>(values: impl Iterator<Item = &'a Value>) -> impl Iterator<Item = &'a Value> {
    let items =
        values.flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), |all| all));
    items.filter(|item| text::role(item).is_some())
}

fn take(message: &Value, step: &mut Step) {
    let word = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let said = text::of_content(&message["content"]);
    if text::role(message) == Some("tool") {
        let id = word(&message["tool_call_id"]);
        let at = step.tool_calls.iter().position(|call| call.id == id).unwrap_or_else(|| {
            step.tool_calls.push(Call { id, name: word(&message["name"]), ..Call::default() });
            step.tool_calls.len() - 1
        });
        let (call, ok) = (&mut step.tool_calls[at], message["status"] != "error");
        step.errors.extend((!ok).then(|| format!("{}: {said}", call.name)));
        (call.ok, call.result, call.outcome) = (Some(ok), Some(said.clone()), said);
        return;
    }
    if !said.is_empty() && !step.text.is_empty() {
        step.text += "\n\n";
    }
    step.text += &said;
    step.tool_calls.extend(message["tool_calls"].as_array().into_iter().flatten().map(|call| {
        Call {
            id: word(&call["id"]),
            name: word(&call["name"]),
            args: call["args"].clone(),
            ..Call::default()
        }
    }));
    if let Some(usage) = message.get("usage_metadata").filter(|usage| usage.is_object()) {
        let add = |sum: &mut u32, count: &Value| {
            *sum = sum.saturating_add(count.as_u64().unwrap_or_default() as u32)
        };
        let tokens = step.tokens.get_or_insert_default();
        add(&mut tokens.input, &usage["input_tokens"]);
        add(&mut tokens.cached, &usage["input_token_details"]["cache_read"]);
        add(&mut tokens.output, &usage["output_tokens"]);
    }
}
