use langstage::protocol::*;
use ts_rs::{Config, TS};

const PATH: &str = "chat/src/protocol.ts";

macro_rules! declarations {
    ($($name:ty),* $(,)?) => {
        [$(format!(
            "{}export {}\n",
            <$name>::docs().unwrap_or_default(),
            <$name>::decl(&Config::default())
        )),*]
    };
}

#[test]
fn the_typescript_protocol_is_generated_from_rust() {
    let types = declarations![
        Answer,
        Ask,
        Attachment,
        CellKind,
        CellSummary,
        ChatRequest,
        Context,
        Diff,
        Event,
        Failure,
        FromPage,
        Health,
        HealthStatus,
        Kept,
        KernelChoice,
        Logged,
        Mention,
        Op,
        OpenNotebook,
        Outcome,
        Refusal,
        Saved,
        Step,
        ThreadSummary,
        ToPage,
        ToolCall,
        UndoRequest,
        UndoTarget,
    ];
    let generated = format!(
        "// Generated from src/protocol. Rewrite it with `UPDATE=1 cargo test typescript`.\n\n{}",
        types.join("\n")
    );
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(PATH, &generated).unwrap();
    }
    let committed = std::fs::read_to_string(PATH).unwrap();
    assert!(committed == generated, "{PATH} is out of date: run `UPDATE=1 cargo test typescript`");
}
