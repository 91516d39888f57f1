//! The files that are generated from Rust. `UPDATE=1 cargo test generated` rewrites them.

use langstage::protocol::*;
use langstage::tools;
use serde_json::Value;
use ts_rs::{Config, TS};

const NOTICE: &str = "Generated from Rust. Rewrite it with `UPDATE=1 cargo test generated`.";

fn assert_current(path: &str, generated: &str) {
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(path, generated).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == generated, "{path} is out of date. {NOTICE}");
}

macro_rules! declarations {
    ($($name:ty)*) => {
        [$(format!(
            "{}export {}\n",
            <$name>::docs().unwrap_or_default(),
            <$name>::decl(&Config::default())
        )),*]
    };
}

#[test]
fn the_typescript_protocol_is_current() {
    let types = declarations! {
        Action Answer Ask Attachment CellKind CellSummary ChatRequest Context Decision DecisionKind
        Delta Diff Event Failure FromPage Health HealthStatus Kept KernelChoice Logged Mention Op
        OpenNotebook Outcome Pause Refusal ResumeRequest Saved Step ThreadSummary ToPage ToolCall
        UndoRequest UndoTarget
    };
    assert_current("chat/src/protocol.ts", &format!("// {NOTICE}\n\n{}", types.join("\n")));
}

fn python_stub(name: &str, description: &str, schema: &Value) -> String {
    let (mut parameters, mut notes, mut arguments) = (String::new(), String::new(), String::new());
    for (key, property) in schema["properties"].as_object().unwrap() {
        let kind = match property["type"].as_str().unwrap() {
            "string" => "str",
            "integer" => "int",
            "boolean" => "bool",
            other => panic!("no Python type for {other}"),
        };
        let is_required = schema["required"]
            .as_array()
            .is_some_and(|required| required.contains(&key.as_str().into()));
        let default = match &property["default"] {
            _ if is_required => String::new(),
            Value::Null => " | None = None".into(),
            Value::Bool(false) => " = False".into(),
            number => format!(" = {number}"),
        };
        parameters += &format!("    {key}: {kind}{default},\n");
        arguments += &format!("        {key}={key},\n");
        notes.extend(property["description"].as_str().map(|text| format!("    {key}: {text}\n")));
    }
    let notes = if notes.is_empty() { notes } else { format!("\n\n{notes}    ") };
    format!(
        "def {name}(\n{parameters}) -> str:\n    \"\"\"{description}{notes}\"\"\"\n    return call(\n        \"{name}\",\n{arguments}    )\n\n\n"
    )
}

#[test]
fn the_python_stubs_are_current() {
    let specs = tools::specs();
    let stubs: String = specs
        .iter()
        .map(|spec| python_stub(spec.name, &spec.description, &spec.parameters))
        .collect();
    let names = |range: &[langstage::llm::ToolSpec]| {
        range.iter().map(|spec| format!("    {},\n", spec.name)).collect::<String>()
    };
    let (notebook, others) = specs.split_at(8);
    let module = format!(
        "\"\"\"The engine's tools, for a LangGraph agent or a script. A failure begins `Error: `.\"\"\"\n\n\
         # {NOTICE}\n# ruff: noqa: E501\n\n\
         from collections.abc import Callable\n\nfrom .stubs import call\n\n\n{stubs}\
         NOTEBOOK_TOOLS: list[Callable[..., str]] = [\n{}]\n\n\
         AGENT_TOOLS: list[Callable[..., str]] = [\n    *NOTEBOOK_TOOLS,\n{}]\n",
        names(notebook),
        names(others),
    );
    assert_current("python/langstage_jupyter/notebook_tools.py", &module);
}
