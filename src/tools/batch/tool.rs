//! The check as a tool.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Job, Report, check};
use crate::protocol::Diff;
use crate::tools::preview::Effect;
use crate::tools::registry::Tool;
use crate::tools::{Access, Call, Result, count, refuse};

/// Prove that a notebook reproduces: run it all in a second kernel and compare outputs.
#[derive(Deserialize, JsonSchema)]
pub struct CheckNotebook {
    notebook_path: String,
}

#[async_trait]
impl Tool for CheckNotebook {
    fn title(&self) -> String {
        format!("Running {} in a fresh kernel", self.notebook_path)
    }

    fn access(&self) -> Access {
        Access::Outside
    }

    fn effect(&self) -> Option<(&str, Effect<'_>)> {
        let verb = "Repeat in a fresh kernel, with any side effects, all cells of";
        Some((&self.notebook_path, Effect::Kernel { verb, code: "" }))
    }

    async fn run(&self, call: &mut Call<'_>) -> Result<String> {
        let path = call.notebook(&self.notebook_path)?;
        let (path, kernels) = (call.look(&path).await?.path, call.services.kernels.apart());
        let job = Job {
            documents: &call.services.documents,
            kernels: &kernels,
            path: &path,
            timeout: call.timeout(),
            stop: call.caller.stop,
            allows_errors: false,
            progress: &|_, _| {},
        };
        let checked = check(&job).await;
        kernels.close().await;
        let report = match checked {
            _ if call.caller.stop.is_cancelled() => return refuse("the check was cut short."),
            Ok(report) => report,
            Err(error) => return refuse(format!("{error}.")),
        };
        report.notes.iter().for_each(|note| call.note(note));
        call.show_check(&path, &report);
        Ok(call.bounded(for_the_model(&path, &report)))
    }
}

fn for_the_model(path: &str, report: &Report) -> String {
    let failure = report.failure.iter().map(|failure| {
        format!("\nCell [{}] {}\n{}", failure.cell_index, failure.cause, failure.traceback)
    });
    let differences = report.differences.iter().map(|difference| {
        format!(
            "\nCell [{}] differs (- stored, + fresh):\n{}",
            difference.cell_index, difference.diff
        )
    });
    let findings = String::from_iter(failure.chain(differences));
    let verdict = match (findings.is_empty(), report.cells_compared) {
        (true, 0) => "runs, and has no stored outputs to compare",
        (true, _) => "reproduces",
        (false, _) => "does not reproduce",
    };
    let Report { cells_run, cells, .. } = report;
    format!("{path} {verdict}. {cells_run} of {cells} cells ran in a fresh kernel.{findings}")
}

impl Call<'_> {
    fn show_check(
        &mut self,
        path: &str,
        Report { failure, differences, cells, cells_compared, .. }: &Report,
    ) {
        let hunks = differences.iter().map(|difference| {
            let heading = format!("@@ Cell {} (− stored, + fresh)", difference.cell_index + 1);
            format!("{heading} @@\n{}\n", difference.diff)
        });
        let hunks = self.brief(&String::from_iter(hunks));
        self.step.diff = (!hunks.is_empty()).then_some(Diff { hunks, added: 0, removed: 0 });
        let failed = failure.as_ref().map(|failure| failure.cell_index);
        self.step.cell_index = failed.or(differences.first().map(|first| first.cell_index));
        self.ok = self.step.cell_index.is_none();
        let (title, output) = match failure {
            Some(failure) => (
                format!("Cell {} fails in a fresh kernel", failure.cell_index + 1),
                format!("{}\nIt {}", failure.traceback, failure.cause),
            ),
            None => (
                match differences.len() {
                    0 if *cells_compared == 0 => {
                        format!("{path} runs, and has no outputs to compare")
                    }
                    0 => format!("{path} reproduces"),
                    1 => format!("Cell {} differs", differences[0].cell_index + 1),
                    number => format!("{number} cells differ"),
                },
                format!("{} ran in a fresh kernel, with no error.", count(*cells as u64, "cell")),
            ),
        };
        (self.step.title, self.step.output) = (title, Some(self.brief(output.trim())));
    }
}
