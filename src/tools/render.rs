//! Cells, outputs, changes and counts as text.

use std::time::Duration;

use similar::{ChangeTag, TextDiff};

use super::{markup, plotly};
use crate::document::Snapshot;
use crate::ipynb::{Bundle, Output, StoredCell};
use crate::protocol::{CellKind, CellSummary, Diff, Variable, decode};
use crate::wire::without_escapes;

const PREVIEW_CHARS: usize = 60;
const DIFF_BYTES: usize = 100_000;

pub fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

pub fn count(number: u64, thing: &str) -> String {
    format!("{} {thing}{}", grouped(number), if number == 1 { "" } else { "s" })
}

pub fn kind(kind: CellKind) -> &'static str {
    match kind {
        CellKind::Code => "code",
        CellKind::Markdown => "markdown",
        CellKind::Raw => "raw",
        CellKind::Unknown => "unknown",
    }
}

pub fn heading(now: &Snapshot) -> String {
    let count = |kind| now.cells.iter().filter(|cell| cell.kind == kind).count();
    let (code, markdown) = (count(CellKind::Code), count(CellKind::Markdown));
    let kernel = now.kernel.name.as_deref().unwrap_or("not named");
    format!(
        "{} has {} cells: {code} code, {markdown} markdown. Kernel: {kernel}.",
        now.path,
        now.cells.len()
    )
}

/// What a list of cells says of one beside its first line.
pub fn facts(cell: &CellSummary) -> String {
    let run = match cell.execution_count {
        Some(count) => Some(format!("In[{count}]")),
        None => (cell.kind == CellKind::Code).then(|| "not run".into()),
    };
    let error = cell.error.as_ref().map(|name| format!("raised {}", preview(name).0));
    let facts = [Some(format!("id {}", cell.id)), run, error, cell.has_plot.then(|| "plot".into())];
    format!("{{{}}}", Vec::from_iter(facts.into_iter().flatten()).join(", "))
}

pub fn variables(variables: &[Variable]) -> String {
    Vec::from_iter(variables.iter().map(|Variable { name, summary }| format!("{name}: {summary}")))
        .join("\n")
}

pub fn cell(snapshot: &Snapshot, place: usize) -> String {
    let cell = &snapshot.cells[place];
    format!("Cell [{place}] ({}) of {}:\n{}", kind(cell.kind), snapshot.path, cell.source)
}

/// The start of the first line, and whether that is all.
pub fn preview(source: &str) -> (String, bool) {
    let start: String =
        source.trim().lines().next().unwrap_or_default().chars().take(PREVIEW_CHARS).collect();
    let is_whole = start == source.trim();
    (start, is_whole)
}

pub fn stored_outputs(cell: &StoredCell) -> Vec<Output> {
    cell.outputs.iter().filter_map(|json| Output::stored(json.get())).collect()
}

pub fn outputs(outputs: &[Output]) -> String {
    let texts = outputs.iter().map(|output| match output {
        Output::Stream { name, text } => format!("[{name}] {}", text.trim_end_matches('\n')),
        Output::ExecuteResult { data, .. } => bundle(data),
        Output::DisplayData { data, .. } => format!("[display] {}", bundle(data)),
        Output::Error { ename, evalue, traceback } => {
            // IPython opens with a rule and a line of padding.
            let is_rule = traceback.first().is_some_and(|first| first.contains("--------"));
            let frames = traceback.get(if is_rule { 2 } else { 0 }..).unwrap_or_default();
            format!("ERROR: {ename}: {evalue}\n{}", frames.join("\n"))
        }
    });
    let text = texts.map(without_escapes).collect::<Vec<_>>().join("\n");
    if outputs.is_empty() { "(no output)".into() } else { text }
}

/// The most useful text form. A plain form such as `<IPython.core.display.HTML object>` says least.
fn bundle(data: &Bundle) -> String {
    let plain = data.text("text/plain");
    let is_opaque = plain.as_ref().is_none_or(|text| text.starts_with('<') && text.ends_with('>'));
    let markup = |mime| data.text(mime).map(|markup| markup::text_of(&markup));
    let richer = || {
        let mut written = ["text/markdown", "text/latex", "application/json"].into_iter();
        let text = written.find_map(|mime| data.text(mime)).or_else(|| markup("text/html"));
        let drawn = || {
            Some(format!(
                "An SVG image, with this text:\n{}",
                markup("image/svg+xml").filter(|text| !text.is_empty())?
            ))
        };
        text.filter(|text| !text.is_empty()).or_else(drawn)
    };
    let figure = data.text(plotly::MIME_TYPE).and_then(|json| decode(&json));
    let figure = figure.as_ref().map(plotly::describe);
    if let Some(text) = figure.or_else(|| is_opaque.then(richer)?) {
        return text;
    }
    let unseen = data
        .mime_types()
        .filter(|mime| mime.starts_with("image/") || mime.starts_with("application/vnd."));
    let unseen = unseen.map(|mime| format!("({mime})"));
    plain.into_iter().chain(unseen).collect::<Vec<_>>().join(" ")
}

/// Code to be shown as it stands.
pub fn listing(code: &str) -> Diff {
    let lines: String = code.lines().flat_map(|line| [" ", line, "\n"]).collect();
    Diff { hunks: format!("@@\n{lines}"), added: 0, removed: 0 }
}

pub fn diff(before: &str, after: &str) -> Diff {
    diff_with(before, after, 3)
}

/// With all unchanged lines, since approving it may run them.
pub fn whole_diff(before: &str, after: &str) -> Diff {
    if before == after { listing(after) } else { diff_with(before, after, before.len()) }
}

fn diff_with(before: &str, after: &str, context: usize) -> Diff {
    // The differ would also split at a lone carriage return.
    let ended =
        |text: &str| String::from_iter(text.lines().map(|line| line.replace('\r', "␍") + "\n"));
    let (before, after) = (ended(before), ended(after));
    let diff =
        TextDiff::configure().timeout(Duration::from_millis(200)).diff_lines(&before, &after);
    let count = |tag| diff.iter_all_changes().filter(|change| change.tag() == tag).count();
    let mut hunks = diff.unified_diff().context_radius(context).to_string();
    if hunks.len() > DIFF_BYTES {
        hunks.truncate(hunks.floor_char_boundary(DIFF_BYTES));
        hunks.push_str("\n@@ the rest is too long to show @@\n");
    }
    Diff { hunks, added: count(ChangeTag::Insert), removed: count(ChangeTag::Delete) }
}
