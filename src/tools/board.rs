//! The tools that schedule prompts and delegate tasks.

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::Deserialize;

use super::registry::Tool;
use super::{Access, Call, Result, refuse, render};
use crate::board::{NewSchedule, NewTask, Task};
use crate::protocol::{ChatRequest, Diff, TaskState};
use crate::store;

const LISTED: u32 = 100;

/// Have a prompt run as a background task at set times.
#[derive(Deserialize, JsonSchema)]
pub struct ScheduleRun {
    name: String,
    /// Five fields, in UTC.
    cron: String,
    prompt: String,
}

/// List the schedules.
#[derive(Deserialize, JsonSchema)]
pub struct ListScheduledRuns {}

/// Delete a schedule.
#[derive(Deserialize, JsonSchema)]
pub struct CancelScheduledRun {
    job_id: String,
}

/// Hand a long job to a copy of yourself in the background. It sees only this prompt.
#[derive(Deserialize, JsonSchema)]
pub struct StartAsyncTask {
    title: String,
    prompt: String,
}

/// Get a task's state and result. A task that asks about its child waits for it.
#[derive(Deserialize, JsonSchema)]
pub struct CheckAsyncTask {
    task_id: String,
}

/// List the latest tasks.
#[derive(Deserialize, JsonSchema)]
pub struct ListAsyncTasks {}

/// Send a follow-up to a task that has ended.
#[derive(Deserialize, JsonSchema)]
pub struct UpdateAsyncTask {
    task_id: String,
    message: String,
}

/// Cancel a task.
#[derive(Deserialize, JsonSchema)]
pub struct CancelAsyncTask {
    task_id: String,
}

/// What the eight tools share.
#[async_trait]
trait BoardTool: Send + Sync {
    const DOING: &str;
    const DONE: &str;

    /// What it would set going or end, for someone who is asked to approve that.
    fn subject(&self) -> Option<String> {
        None
    }

    /// Of what it makes.
    fn name(&self) -> Option<&str> {
        None
    }

    async fn apply(&self, call: &Call<'_>) -> Result<String>;
}

#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct OnBoard<T>(T);

#[async_trait]
impl<T: BoardTool> Tool for OnBoard<T> {
    fn title(&self) -> String {
        T::DOING.into()
    }

    fn access(&self) -> Access {
        self.0.subject().map_or(Access::Read, |_| Access::Run)
    }

    fn preview_file(&self, _: &mut Call<'_>) -> Option<(String, Diff)> {
        Some((T::DOING.into(), render::listing(&self.0.subject()?)))
    }

    async fn run(&self, call: &mut Call<'_>) -> Result<String> {
        call.services.board.runner()?;
        let told = self.0.apply(call).await?;
        call.step.title =
            self.0.name().map_or(T::DONE.into(), |name| format!("{}: {name}", T::DONE));
        Ok(told)
    }
}

impl Call<'_> {
    /// The id of the task that makes the call, if one does.
    fn own_task(&self) -> Option<String> {
        self.services.board.task_of(self.caller.thread).map(str::to_owned)
    }

    /// Tasks that could steer each other could keep each other going without end.
    fn steerable<'a>(&self, id: &'a str) -> Result<&'a str> {
        match (self.own_task(), self.services.board.task(id.trim())?) {
            (Some(own), task) if task.parent_id.as_ref() != Some(&own) => {
                refuse("a task may change only the tasks that it has started.")
            }
            _ => Ok(id.trim()),
        }
    }

    /// With the caller's mode, so that delegating is no way around it.
    fn request(&self, message: &str) -> ChatRequest {
        ChatRequest {
            message: message.into(),
            mode: Some(self.caller.mode),
            ..ChatRequest::default()
        }
    }
}

fn lines(lines: impl Iterator<Item = String>, none: &str) -> String {
    Some(Vec::from_iter(lines).join("\n")).filter(|text| !text.is_empty()).unwrap_or(none.into())
}

#[async_trait]
impl BoardTool for ScheduleRun {
    const DOING: &str = "Scheduling a run";
    const DONE: &str = "Scheduled a run";

    fn name(&self) -> Option<&str> {
        Some(&self.name)
    }

    fn subject(&self) -> Option<String> {
        Some(format!("{}, at {} (UTC):\n{}", self.name, self.cron, self.prompt))
    }

    async fn apply(&self, call: &Call<'_>) -> Result<String> {
        let Self { name, cron, prompt } = self;
        let new = NewSchedule { name, cron, prompt, agents_mode: Some(call.caller.mode) };
        let schedule = call.services.board.add_schedule(new, Utc::now())?;
        Ok(format!(
            "Scheduled with the id {}. Next run: {}.",
            schedule.id,
            schedule.next_run.unwrap_or_default()
        ))
    }
}

#[async_trait]
impl BoardTool for ListScheduledRuns {
    const DOING: &str = "Listing the schedules";
    const DONE: &str = "Listed the schedules";

    async fn apply(&self, call: &Call<'_>) -> Result<String> {
        let all = call.services.board.schedules(Utc::now())?.into_iter().map(|each| {
            let (next, last) =
                (each.next_run.unwrap_or_default(), each.last_status.unwrap_or("none".into()));
            format!(
                "{} {:?} [{}] next: {next}; runs: {}; last: {last}",
                each.id, each.name, each.cron, each.run_count
            )
        });
        Ok(lines(all, "There are no schedules."))
    }
}

#[async_trait]
impl BoardTool for CancelScheduledRun {
    const DOING: &str = "Deleting a schedule";
    const DONE: &str = "Deleted a schedule";

    fn subject(&self) -> Option<String> {
        Some(self.job_id.clone())
    }

    async fn apply(&self, call: &Call<'_>) -> Result<String> {
        call.services.board.delete_schedule(self.job_id.trim())?;
        Ok(format!("Deleted the schedule {}.", self.job_id))
    }
}

#[async_trait]
impl BoardTool for StartAsyncTask {
    const DOING: &str = "Starting a task";
    const DONE: &str = "Started a task";

    fn name(&self) -> Option<&str> {
        Some(&self.title)
    }

    fn subject(&self) -> Option<String> {
        Some(format!("{}:\n{}", self.title, self.prompt))
    }

    async fn apply(&self, call: &Call<'_>) -> Result<String> {
        let (request, title) = (call.request(&self.prompt), Some(self.title.clone()));
        let new = NewTask { request, title, parent_id: call.own_task(), is_delegated: true };
        Ok(format!("Queued. task_id: {}", call.services.board.add_task(new)?.task_id))
    }
}

#[async_trait]
impl BoardTool for CheckAsyncTask {
    const DOING: &str = "Checking a task";
    const DONE: &str = "Checked a task";

    async fn apply(&self, call: &Call<'_>) -> Result<String> {
        let (board, own) = (&call.services.board, call.own_task());
        let (mut changes, began) = (board.watch(), tokio::time::Instant::now());
        loop {
            let task = board.task(self.task_id.trim())?;
            let waits = own.is_some()
                && task.parent_id == own
                && matches!(task.state, TaskState::Queued | TaskState::Ongoing);
            if waits && call.caller.stop.is_cancelled() {
                return refuse("the wait for the task was cut short. Check it again.");
            }
            if !waits || began.elapsed() > call.services.execute_timeout {
                return Ok(describe(task));
            }
            call.caller
                .stop
                .run_until_cancelled(tokio::time::timeout(
                    store::OTHER_PROCESS_DELAY,
                    changes.changed(),
                ))
                .await;
        }
    }
}

fn describe(Task { state, result, error, created_at, .. }: Task) -> String {
    let age = DateTime::parse_from_rfc3339(&created_at)
        .map_or(0, |made| (Utc::now() - made.to_utc()).num_seconds());
    match (result.or(error), state) {
        (Some(text), _) => format!("state: {}\n{text}", state.name()),
        (None, TaskState::ReviewNeeded) => {
            "state: review_needed. It waits for the user on the board.".into()
        }
        (None, _) => format!("state: {} (made {age} s ago)", state.name()),
    }
}

#[async_trait]
impl BoardTool for ListAsyncTasks {
    const DOING: &str = "Listing the tasks";
    const DONE: &str = "Listed the tasks";

    async fn apply(&self, call: &Call<'_>) -> Result<String> {
        let latest = call.services.board.tasks(None, None, Some(LISTED))?.into_iter();
        Ok(lines(
            latest.map(|task| format!("{} [{}] {}", task.task_id, task.state.name(), task.title)),
            "There are no tasks.",
        ))
    }
}

#[async_trait]
impl BoardTool for UpdateAsyncTask {
    const DOING: &str = "Following up on a task";
    const DONE: &str = "Followed up on a task";

    fn subject(&self) -> Option<String> {
        Some(self.message.clone())
    }

    async fn apply(&self, call: &Call<'_>) -> Result<String> {
        call.services
            .board
            .follow_up(call.steerable(&self.task_id)?, call.request(&self.message))?;
        Ok("The follow-up is accepted.".into())
    }
}

#[async_trait]
impl BoardTool for CancelAsyncTask {
    const DOING: &str = "Cancelling a task";
    const DONE: &str = "Cancelled a task";

    fn subject(&self) -> Option<String> {
        Some(self.task_id.clone())
    }

    async fn apply(&self, call: &Call<'_>) -> Result<String> {
        call.services.board.cancel(call.steerable(&self.task_id)?)?;
        Ok(format!("Cancelled the task {}.", self.task_id))
    }
}
