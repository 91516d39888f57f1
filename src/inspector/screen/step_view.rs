//! One step, as a line and as a tree.

use ratatui::style::{Style, Stylize};
use ratatui::text::{Line, Span};
use serde_json::Value;

use super::tree::{self, Item, Tree};
use super::widgets::{self, fact};
use crate::inspector::step::{Call, Change, Step};
use crate::inspector::text;
use crate::protocol::Usage;

fn mark(call: &Call) -> Span<'static> {
    match call.ok {
        Some(true) => "✓ ".green(),
        Some(false) => "✗ ".red(),
        None => "→ ".cyan(),
    }
}

/// The step on one line, with what matters most first.
pub fn gist(step: &Step, fork: Option<i64>, is_waiting: bool) -> Line<'static> {
    let mut line = Line::default();
    line.extend(fork.map(|number| format!("⑂ from step {number} ").cyan()));
    line.extend(step.repeats.then(|| "⚑ repeats ".magenta()));
    line.extend(
        (!step.interrupts.is_empty())
            .then(|| if is_waiting { "⚠ paused ".yellow() } else { "paused ".dim() }),
    );
    let waited = step.waits.iter().map(|wait| wait.duration_ms).reduce(u64::saturating_add);
    line.extend(waited.map(|time| format!("waited {} ", text::duration(time)).yellow()));
    line.extend(step.errors.last().map(|error| format!("✗ {} ", text::line(error)).red()));
    for call in step.tool_calls.iter().filter(|call| call.ok != Some(false)).take(8) {
        line.extend([mark(call), format!("{} ", text::line(&call.name)).into()]);
    }
    line.push_span(if step.is_from_user() {
        text::line(&step.text).bold()
    } else {
        text::line(&step.text).into()
    });
    if step.text.is_empty() && step.tool_calls.is_empty() {
        for change in step.changes.iter().take(8) {
            let after = change.after.as_ref().map_or("removed".dim(), tree::summary);
            line.extend([format!("{}: ", text::line(&change.path)).blue(), after, "  ".into()]);
        }
    }
    line
}

pub fn facts(step: &Step) -> Vec<[Span<'static>; 2]> {
    let number = |count: u32| indicatif::HumanCount(count.into());
    let tokens = step.tokens.map(|Usage { input, cached, output }| {
        format!("{} in ({} cached), {} out", number(input), number(cached), number(output))
    });
    vec![
        fact("source", &step.source),
        fact("writes", step.writes.join(", ")),
        fact("in", &step.subgraph),
        fact("at", step.at.map(widgets::full_time).unwrap_or_default()),
        fact("took", step.duration_ms.map(text::duration).unwrap_or_default()),
        fact("tokens", tokens.unwrap_or_default()),
    ]
}

pub fn details(tree: &mut Tree, step: &Step) -> Vec<Item> {
    let mut items = Vec::new();
    for (at, error) in step.errors.iter().enumerate() {
        items.push(tree.text(format!("error {at}"), "✗ error: ".red(), error, true));
    }
    for (at, interrupt) in step.interrupts.iter().enumerate() {
        items.push(tree.value(format!("interrupt {at}"), "⚠ paused for: ".yellow(), interrupt, 3));
    }
    for (at, wait) in step.waits.iter().enumerate() {
        let name = format!("waited {}: ", text::duration(wait.duration_ms)).yellow();
        items.push(tree.text(format!("wait {at}"), name, &wait.reason, false));
    }
    if !step.text.is_empty() {
        items.push(tree.text("text".into(), "text: ".blue(), &step.text, false));
    }
    for (at, call) in step.tool_calls.iter().enumerate() {
        let took = call.duration_ms.map(text::duration).unwrap_or_default();
        let label = Line::from_iter([
            mark(call),
            format!("{} ", text::line(&call.name)).into(),
            took.dim(),
        ]);
        items.push(tree.node(format!("call {at}"), label, true, |tree| {
            let mut parts = tree.members(&call.args, 0);
            parts.extend(
                call.result
                    .as_ref()
                    .map(|result| tree.text("\0result".into(), "result: ".dim(), result, false)),
            );
            parts
        }));
    }
    if !step.changes.is_empty() {
        items.push(tree.node("changes".into(), "changes".blue().into(), true, |tree| {
            tree::limited(step.changes.iter().enumerate().map(|(at, each)| change(tree, at, each)))
        }));
    }
    for (at, note) in step.notes.iter().enumerate() {
        items.push(tree.text(format!("note {at}"), "note: ".dim(), note, false));
    }
    items
}

fn change(tree: &mut Tree, at: usize, Change { path, before, after, diff }: &Change) -> Item {
    let path = text::line(path);
    match (diff, before, after) {
        (Some(diff), ..) => {
            tree.node(format!("diff {at}"), format!("~ {path}").yellow().into(), true, |tree| {
                tree.lines(diff, |line| match line.bytes().next() {
                    Some(b'+') => Style::new().green(),
                    Some(b'-') => Style::new().red(),
                    _ => Style::new().dim(),
                })
            })
        }
        (_, Some(before), Some(after)) => {
            let label = [
                format!("~ {path}: ").yellow(),
                tree::summary(before),
                " → ".dim(),
                tree::summary(after),
            ];
            tree.node(at.to_string(), Line::from_iter(label), false, |tree| {
                let sides = [("before", before), ("after", after)];
                Vec::from(sides.map(|(name, side)| {
                    tree.value(name.into(), format!("{name}: ").blue(), side, 1)
                }))
            })
        }
        (_, Some(before), None) => {
            tree.value(at.to_string(), format!("- {path}: ").red(), before, 0)
        }
        (_, None, after) => tree.value(
            at.to_string(),
            format!("+ {path}: ").green(),
            after.as_ref().unwrap_or(&Value::Null),
            0,
        ),
    }
}
