//! The list of tools. A tool is a struct of its arguments, whose doc comments the model reads.

use std::sync::LazyLock;

use async_trait::async_trait;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::preview::Effect;
use super::{Call, Result, edit, execute, files, read, refuse, search};
use crate::llm::ToolSpec;
use crate::protocol::{Diff, ToolCall};

#[async_trait]
pub(super) trait Tool: Send + Sync {
    /// What the call is about to do, for people.
    fn title(&self) -> String;

    /// The notebook that it would change, and how.
    fn effect(&self) -> Option<(&str, Effect<'_>)> {
        None
    }

    /// A title and a diff for the change that it would make to a file.
    fn preview_file(&self, _call: &mut Call<'_>) -> Option<(String, Diff)> {
        None
    }

    /// Returns what the model is told, and sets the title of the call's step.
    async fn run(&self, call: &mut Call<'_>) -> Result<String>;
}

pub(super) fn last() -> i64 {
    -1
}

/// Models send null for an index that they mean to leave out.
pub(super) fn or_last<'de, D: Deserializer<'de>>(index: D) -> std::result::Result<i64, D::Error> {
    Ok(Option::deserialize(index)?.unwrap_or_else(last))
}

struct Entry {
    name: &'static str,
    schema: fn() -> Schema,
    parse: fn(&Value) -> std::result::Result<Box<dyn Tool>, String>,
}

const fn entry<T: Tool + DeserializeOwned + JsonSchema + 'static>(name: &'static str) -> Entry {
    Entry {
        name,
        schema: || {
            SchemaSettings::draft07()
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

const TOOLS: [Entry; 13] = [
    entry::<read::GetNotebookState>("get_notebook_state"),
    entry::<read::ReadCell>("read_cell"),
    entry::<edit::CreateNotebook>("create_notebook"),
    entry::<edit::InsertCodeCell>("insert_code_cell"),
    entry::<edit::InsertMarkdownCell>("insert_markdown_cell"),
    entry::<edit::ModifyCell>("modify_cell"),
    entry::<edit::DeleteCell>("delete_cell"),
    entry::<execute::ExecuteCell>("execute_cell"),
    entry::<search::ListFiles>("list_files"),
    entry::<files::ReadFile>("read_file"),
    entry::<files::WriteFile>("write_file"),
    entry::<files::EditFile>("edit_file"),
    entry::<search::SearchFiles>("search_files"),
];

/// Leaves what a model needs. Small models and some servers trip over lists of types.
fn simplify(schema: &mut Schema) {
    for key in ["$schema", "title", "format", "minimum"] {
        schema.remove(key);
    }
    if let Some(Value::Array(types)) = schema.get("type").cloned() {
        schema.insert("type".into(), types[0].clone());
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}

pub fn specs() -> &'static [ToolSpec] {
    static SPECS: LazyLock<[ToolSpec; TOOLS.len()]> = LazyLock::new(|| {
        TOOLS.map(|tool| {
            let mut schema = (tool.schema)();
            let description = schema.remove("description").unwrap_or_default();
            ToolSpec {
                name: tool.name,
                description: description.as_str().unwrap_or_default().into(),
                parameters: schema.into(),
            }
        })
    });
    &*SPECS
}

pub(super) fn parse(call: &ToolCall) -> Result<Box<dyn Tool>> {
    let Some(tool) = TOOLS.iter().find(|tool| tool.name == call.name) else {
        let names = TOOLS.map(|tool| tool.name).join(", ");
        return refuse(format!("there is no tool {:?}. The tools are {names}.", call.name));
    };
    if !call.args.is_object() {
        return refuse(format!(
            "the arguments of {} are not a valid JSON object. Send the call again.",
            call.name
        ));
    }
    (tool.parse)(&call.args).or_else(|why| {
        refuse(format!("bad arguments for {}: {why}. Correct them and call again.", call.name))
    })
}
