//! The agent behind `--demo`, which needs no key.

use async_trait::async_trait;
use serde_json::{Value, json};

use super::prompt::fenced;
use super::{Agent, Turn, new_message_id};
use crate::protocol::{Event, Failure, ToolCall};
use crate::store::StoreError;

/// Repeats the message. It also adds a fenced code block to a notebook and runs it.
pub struct Echo;

#[async_trait]
impl Agent for Echo {
    fn name(&self) -> &str {
        "Demo Agent"
    }

    fn readiness(&self) -> Result<String, Failure> {
        Ok("repeats your message and runs a fenced code block, with no model".into())
    }

    async fn run(&self, turn: &Turn<'_>) -> Result<(), Failure> {
        let lines = turn
            .message
            .trim()
            .lines()
            .skip_while(|line| line.starts_with('[') && line.trim_end().ends_with(']'));
        let message = lines.collect::<Vec<_>>().join("\n");
        let message =
            Some(message.trim()).filter(|rest| !rest.is_empty()).unwrap_or(turn.message.trim());
        // Markdown opens a block only at the start of a line.
        let gap = if message.starts_with("```") { "\n" } else { "" };
        say(turn, &format!("(demo agent) You said: {gap}{message}"))?;
        let Some(code) = code_block(message) else { return Ok(()) };

        let focused =
            turn.context.focused_widget.as_deref().filter(|path| path.ends_with(".ipynb"));
        let notebook = focused.unwrap_or("demo.ipynb");
        let steps = [
            ("create_notebook", json!({ "notebook_path": notebook })),
            ("insert_code_cell", json!({ "notebook_path": notebook, "code": code })),
            ("execute_cell", json!({ "notebook_path": notebook })),
        ];
        let mut report = String::new();
        for (name, args) in steps.into_iter().skip(usize::from(focused.is_some())) {
            let Some((ok, text)) = call(turn, name, args).await? else { return Ok(()) };
            report = text;
            if !ok {
                break;
            }
        }
        Ok(say(turn, &fenced(&report))?)
    }
}

fn say(turn: &Turn, text: &str) -> Result<(), StoreError> {
    let message_id = new_message_id();
    let words = text
        .split_inclusive(' ')
        .map(|word| Event::Text { message_id: message_id.clone(), text: word.into() });
    turn.log.record(words.collect())
}

/// `None` after Stop.
async fn call(
    turn: &Turn<'_>,
    name: &str,
    args: Value,
) -> Result<Option<(bool, String)>, StoreError> {
    let id = new_message_id();
    let call = ToolCall { id: format!("demo_{id}"), name: name.into(), args };
    Ok(match turn.call_tools(&id, vec![call]).await?.pop() {
        Some(Event::ToolResult { ok, text, .. }) if !turn.stop.is_cancelled() => Some((ok, text)),
        _ => None,
    })
}

/// The code between the first two fences, without the language's name.
fn code_block(message: &str) -> Option<&str> {
    let (body, _) = message.split_once("```")?.1.split_once("```")?;
    let is_language = |word: &str| word.trim().chars().all(char::is_alphanumeric);
    let code = match body.split_once('\n') {
        Some((first, rest)) if is_language(first) => rest,
        _ => body.strip_prefix("python ").unwrap_or(body),
    };
    Some(code.trim()).filter(|code| !code.is_empty())
}
