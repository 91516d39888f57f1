//! The tool that makes a notebook.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use super::editing::{deletion, record, save};
use super::ledger::Ledger;
use super::preview::Effect;
use super::registry::Tool;
use super::undo::Change;
use super::{Access, Call, Result, render};
use crate::document::{Creation, Snapshot};
use crate::protocol::KernelChoice;

/// Create an empty notebook.
#[derive(Deserialize, JsonSchema)]
pub struct CreateNotebook {
    notebook_path: String,
    /// Delete the cells of an existing one.
    #[serde(default)]
    overwrite: bool,
}

#[async_trait]
impl Tool for CreateNotebook {
    fn effect(&self) -> Option<(&str, Effect<'_>)> {
        Some((&self.notebook_path, Effect::Create { overwrite: self.overwrite }))
    }

    fn access(&self) -> Access {
        Access::Edit
    }

    fn title(&self) -> String {
        format!("Creating {}", self.notebook_path)
    }

    async fn run(&self, call: &mut Call<'_>) -> Result<String> {
        let (path, services) = (call.notebook(&self.notebook_path)?, call.services);
        let (spec, overwrite) = (services.kernels.default_spec().await?, self.overwrite);
        match services.documents.create(&path, &spec, overwrite).await? {
            Creation::Made { replaced } => {
                call.step.title = format!("Created {path}");
                call.keep_for_undo(&path, &Change::Created { replaced });
                Ledger::start_empty(call, &path)?;
                let opening = async {
                    // The kernel boots while the model writes its first cell, and the tab joins it.
                    services
                        .kernels
                        .warm(&path, KernelChoice { name: Some(spec.name.clone()), language: None })
                        .await;
                    services.documents.pages.open_in_a_tab(&path).await;
                };
                call.caller.stop.run_until_cancelled(opening).await;
                Ok(format!("Created {path}, with no cells, for the kernel {}.", spec.name))
            }
            Creation::Exists if overwrite => {
                let emptying = |now: &Snapshot| {
                    Ledger::open(call, now)?.whole()?;
                    (0..now.cells.len()).map(|place| deletion(now, place)).collect()
                };
                let edited = save(call, &path, emptying).await?;
                record(call, &edited)?;
                let sources: Vec<_> =
                    edited.before.cells.iter().map(|cell| cell.source.as_str()).collect();
                call.step.diff = Some(render::diff(&sources.join("\n\n"), ""));
                call.step.title = format!("Emptied {path}");
                Ok(format!("Overwrote {path}, which now has no cells."))
            }
            Creation::Exists => {
                call.step.title = format!("Kept the existing {path}");
                Ok(format!(
                    "{path} already exists and was kept. Look at it with get_notebook_state, or choose another name."
                ))
            }
        }
    }
}
