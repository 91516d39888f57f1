//! `--tools`: serves the tool stubs of a Python script that no launcher started.

use std::sync::Arc;

use super::{Exit, ask, say, settings};
use crate::agent::Script;
use crate::protocol::{Failure, Outcome};
use crate::runtime::{Route, Runtime};

pub async fn run() -> Exit {
    match serve().await {
        Ok(Outcome::Failed(failure)) | Err(failure) => {
            say(
                serde_json::json!({ "type": "unavailable", "text": format!("Error: {}", failure.message) }),
            );
            Exit::Failure
        }
        Ok(_) => Exit::Ok,
    }
}

async fn serve() -> Result<Outcome, Failure> {
    let settings = settings(None)?;
    let runtime = Runtime::open(&settings, Route::configured(&settings).await?)?;
    runtime.set_agent(Ok(Arc::new(Script)));
    let outcome =
        ask::turn(&runtime, "Notebook tools called from a Python script".into(), drop).await;
    runtime.close().await;
    outcome
}
