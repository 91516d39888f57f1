//! The list of tools. A tool is a struct of its arguments, whose doc comments the model reads.

use std::sync::LazyLock;

use async_trait::async_trait;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::board::{self, OnBoard};
use super::canvas::{self, OnCanvas};
use super::preview::Effect;
use super::{
    Access, Call, Result, batch, create, edit, execute, files, inline, kernel, paging, read,
    refuse, search, shell, stale, todos,
};
use crate::llm::ToolSpec;
use crate::protocol::{Diff, ToolCall};

#[async_trait]
pub(super) trait Tool: Send + Sync {
    /// What the call is about to do, for people.
    fn title(&self) -> String;

    fn access(&self) -> Access;

    /// The notebook that it would change, and how.
    fn effect(&self) -> Option<(&str, Effect<'_>)> {
        None
    }

    /// A title and a diff for someone who is asked to approve it, if it has no `effect`.
    fn preview_file(&self, _call: &mut Call<'_>) -> Option<(String, Diff)> {
        None
    }

    /// Returns what the model is told, and sets the title of the call's step.
    async fn run(&self, call: &mut Call<'_>) -> Result<String>;
}

/// The most that a tool can do, whatever its arguments.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Looks,
    Adds,
    Replaces,
    RunsCode,
}

struct Entry {
    name: &'static str,
    reach: Reach,
    schema: fn() -> Schema,
    parse: fn(&Value) -> std::result::Result<Box<dyn Tool>, String>,
}

const fn entry<T: Tool + DeserializeOwned + JsonSchema + 'static>(
    name: &'static str,
    reach: Reach,
) -> Entry {
    Entry {
        name,
        reach,
        schema: || {
            SchemaSettings::draft07()
                .with(|settings| settings.inline_subschemas = true)
                .with_transform(RecursiveTransform(simplify))
                .into_generator()
                .into_root_schema_for::<T>()
        },
        parse: |args| match serde_path_to_error::deserialize::<_, T>(args) {
            Ok(tool) => Ok(Box::new(tool)),
            Err(error) => Err(error.to_string()),
        },
    }
}

/// Those from here on are offered only in the web stage.
const FIRST_OF_STAGE: usize = 24;

const TOOLS: [Entry; 39] = [
    entry::<read::GetNotebookState>("get_notebook_state", Reach::Looks),
    entry::<read::ReadCell>("read_cell", Reach::Looks),
    entry::<create::CreateNotebook>("create_notebook", Reach::Replaces),
    entry::<edit::InsertCodeCell>("insert_code_cell", Reach::RunsCode),
    entry::<edit::InsertMarkdownCell>("insert_markdown_cell", Reach::Adds),
    entry::<edit::ModifyCell>("modify_cell", Reach::RunsCode),
    entry::<edit::DeleteCell>("delete_cell", Reach::Replaces),
    entry::<execute::ExecuteCell>("execute_cell", Reach::RunsCode),
    entry::<execute::ExecuteCells>("execute_cells", Reach::RunsCode),
    entry::<stale::RunStaleCells>("run_stale_cells", Reach::RunsCode),
    entry::<batch::CheckNotebook>("check_notebook", Reach::RunsCode),
    entry::<edit::MoveCell>("move_cell", Reach::Adds),
    entry::<read::SearchNotebook>("search_notebook", Reach::Looks),
    entry::<kernel::RunCode>("run_code", Reach::RunsCode),
    entry::<kernel::ListVariables>("list_variables", Reach::Looks),
    entry::<kernel::InterruptKernel>("interrupt_kernel", Reach::Replaces),
    entry::<kernel::RestartKernel>("restart_kernel", Reach::Replaces),
    entry::<search::ListFiles>("list_files", Reach::Looks),
    entry::<files::ReadFile>("read_file", Reach::Looks),
    entry::<files::WriteFile>("write_file", Reach::Replaces),
    entry::<files::EditFile>("edit_file", Reach::Replaces),
    entry::<search::SearchFiles>("search_files", Reach::Looks),
    entry::<paging::ReadMore>("read_more", Reach::Looks),
    entry::<todos::WriteTodos>("write_todos", Reach::Adds),
    entry::<inline::DisplayInline>("display_inline", Reach::Looks),
    entry::<OnCanvas<canvas::AddToCanvas>>("add_to_canvas", Reach::Replaces),
    entry::<OnCanvas<canvas::UpdateCanvasItem>>("update_canvas_item", Reach::Replaces),
    entry::<OnCanvas<canvas::AddCanvasSection>>("add_canvas_section", Reach::Replaces),
    entry::<OnCanvas<canvas::ReorderCanvas>>("reorder_canvas", Reach::Adds),
    entry::<OnCanvas<canvas::RemoveCanvasItem>>("remove_canvas_item", Reach::Replaces),
    entry::<shell::Bash>("bash", Reach::RunsCode),
    entry::<OnBoard<board::ScheduleRun>>("schedule_run", Reach::RunsCode),
    entry::<OnBoard<board::ListScheduledRuns>>("list_scheduled_runs", Reach::Looks),
    entry::<OnBoard<board::CancelScheduledRun>>("cancel_scheduled_run", Reach::Replaces),
    entry::<OnBoard<board::StartAsyncTask>>("start_async_task", Reach::RunsCode),
    entry::<OnBoard<board::CheckAsyncTask>>("check_async_task", Reach::Looks),
    entry::<OnBoard<board::ListAsyncTasks>>("list_async_tasks", Reach::Looks),
    entry::<OnBoard<board::UpdateAsyncTask>>("update_async_task", Reach::RunsCode),
    entry::<OnBoard<board::CancelAsyncTask>>("cancel_async_task", Reach::Replaces),
];

/// Leaves what a model needs. Small models and some servers trip over lists of types.
fn simplify(schema: &mut Schema) {
    for key in ["$schema", "title", "format", "minimum"] {
        schema.remove(key);
    }
    if schema.get("default").is_some_and(|default| default.is_null() || *default == false) {
        schema.remove("default");
    }
    if let Some(Value::Array(types)) = schema.get("type").cloned() {
        schema.insert("type".into(), types[0].clone());
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}

pub fn specs() -> &'static [ToolSpec] {
    &all_specs()[..FIRST_OF_STAGE]
}

pub fn stage_specs() -> &'static [ToolSpec] {
    &all_specs()[FIRST_OF_STAGE..]
}

fn all_specs() -> &'static [ToolSpec] {
    static SPECS: LazyLock<[ToolSpec; TOOLS.len()]> = LazyLock::new(|| {
        TOOLS.map(|tool| {
            let mut schema = (tool.schema)();
            schema.ensure_object().entry("properties").or_insert(Map::new().into());
            let description = schema.remove("description").unwrap_or_default();
            ToolSpec {
                name: tool.name.into(),
                description: description.as_str().unwrap_or_default().into(),
                parameters: schema.into(),
            }
        })
    });
    &*SPECS
}

/// In the order of [`specs`].
pub fn reaches() -> impl Iterator<Item = Reach> {
    TOOLS.into_iter().map(|tool| tool.reach)
}

/// One line for people on what a call of one of these tools is about to do.
pub fn title(call: &ToolCall) -> String {
    parse(call).map_or_else(|_| format!("Calling {}", call.name), |tool| tool.title())
}

pub(super) fn parse(call: &ToolCall) -> Result<Box<dyn Tool>> {
    let name = &call.name;
    let Some((tool, spec)) = TOOLS.iter().zip(all_specs()).find(|(tool, _)| tool.name == name)
    else {
        let names = TOOLS.map(|tool| tool.name)[..FIRST_OF_STAGE].join(", ");
        return refuse(format!("there is no tool {name:?}. The tools include {names}."));
    };
    let Some(args) = call.args.as_object() else {
        return refuse(format!(
            "the arguments of {name} are not a valid JSON object. Send the call again."
        ));
    };
    fitted(args, &spec.parameters).and_then(|args| (tool.parse)(&args)).or_else(|why| {
        refuse(format!("bad arguments for {name}: {why}. Correct them and call again."))
    })
}

/// Models send null for what they mean to leave out, and small ones quote numbers and lists.
fn fitted(args: &Map<String, Value>, schema: &Value) -> std::result::Result<Value, String> {
    let mut fitted = Map::new();
    for (key, value) in args.iter().filter(|(_, value)| !value.is_null()) {
        let Some(property) = schema["properties"].get(key) else {
            let known = schema["properties"].as_object().into_iter().flat_map(Map::keys);
            return Err(format!("there is no {key:?}, only {:?}", Vec::from_iter(known)));
        };
        let meant = match (value, property["type"].as_str()) {
            (Value::Number(number), Some("string")) => number.to_string().into(),
            (_, Some("string")) => value.clone(),
            (Value::String(text), _) if text.is_empty() => continue,
            (Value::String(text), Some("boolean")) => {
                text.to_lowercase().parse().unwrap_or(value.clone())
            }
            (Value::String(text), _) => text.parse().unwrap_or(value.clone()),
            (Value::Number(number), _) => {
                number.to_string().trim_end_matches(".0").parse().unwrap_or(value.clone())
            }
            _ => value.clone(),
        };
        // A flattened field's own error would not name it.
        if property["type"] == "integer" && !meant.is_i64() {
            return Err(format!("{key} must be a whole number, not {meant}"));
        }
        fitted.insert(key.clone(), meant);
    }
    Ok(fitted.into())
}
