//! Answers an MCP client's requests.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use axum::http::request::Parts;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities,
    ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::OnceCell;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::Engine;
use crate::agent::StubCall;
use crate::protocol::{Failure, ToolCall};
use crate::runtime::{Answer, Visit};
use crate::tools::{self, Reach};

const INSTRUCTIONS: &str = "These tools edit Jupyter notebooks and run their cells, in the user's open tab and on \
    their kernel if JupyterLab is running. Use them for every .ipynb, and never edit one as a file. Paths are \
    relative to the workspace. Name a cell by cell_index (from 0, or back from -1) or cell_id. Add or change \
    code with execute=true. When a result names stale cells, call run_stale_cells.";
const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);
const CLOSING_LIMIT: Duration = Duration::from_secs(5);

/// It is asked at each call, until it has succeeded.
pub type FindEngine = Box<dyn Fn() -> BoxFuture<'static, Result<Engine, Failure>> + Send + Sync>;

#[derive(Clone)]
pub struct Handler(Arc<Shared>);

struct Shared {
    find: FindEngine,
    engine: OnceCell<Engine>,
    /// Names the one client of a process on stdio.
    instance: String,
    batches: Mutex<HashMap<String, Weak<Batch>>>,
    calls: TaskTracker,
    closing: CancellationToken,
}

/// The calls of one client that overlap. It wrote them all before it saw any result, as a model
/// does those of one reply.
struct Batch {
    id: String,
    queue: tokio::sync::Mutex<()>,
}

impl Handler {
    pub fn new(find: FindEngine) -> Self {
        let (engine, batches, calls, closing) = Default::default();
        let instance = uuid::Uuid::new_v4().to_string();
        Self(Arc::new(Shared { find, engine, instance, batches, calls, closing }))
    }

    pub async fn close(&self) {
        self.0.closing.cancel();
        self.0.calls.close();
        let _ = tokio::time::timeout(CLOSING_LIMIT, self.0.calls.wait()).await;
        if let Some(engine) = self.0.engine.get() {
            engine.close().await;
        }
    }

    /// Since 2026-07-28 the protocol has no sessions, so over HTTP a client may have only its name.
    fn instance(&self, context: &RequestContext<RoleServer>) -> String {
        let Some(request) = context.extensions.get::<Parts>() else {
            return self.0.instance.clone();
        };
        let session = request.headers.get("mcp-session-id").and_then(|id| id.to_str().ok());
        request.uri.query().or(session).unwrap_or_default().into()
    }

    fn batch(&self, thread: String) -> Arc<Batch> {
        let mut batches = self.0.batches.lock();
        batches.retain(|_, batch| batch.strong_count() > 0);
        batches.get(&thread).and_then(Weak::upgrade).unwrap_or_else(|| {
            let batch =
                Arc::new(Batch { id: uuid::Uuid::new_v4().to_string(), queue: Default::default() });
            batches.insert(thread, Arc::downgrade(&batch));
            batch
        })
    }

    async fn visit(self, mut visit: Visit, batch: Arc<Batch>, stop: CancellationToken) -> Answer {
        let Some(_turn) = stop.run_until_cancelled(batch.queue.lock()).await else {
            return Answer::error("nothing was done, because the call was cancelled.");
        };
        visit.call.reply = Some(batch.id.clone());
        match self.0.engine.get_or_try_init(&self.0.find).await {
            Ok(engine) => engine.visit(visit, &stop).await,
            Err(failure) => Answer::error(failure.message),
        }
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("langstage", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = tools::specs().iter().zip(tools::reaches()).map(|(spec, reach)| {
            let hints = ToolAnnotations::new()
                .read_only(reach == Reach::Looks)
                .destructive(matches!(reach, Reach::Replaces | Reach::RunsCode))
                .open_world(reach == Reach::RunsCode);
            let schema = spec.parameters.as_object().cloned().unwrap_or_default();
            Tool::new(spec.name.clone(), spec.description.clone(), schema).with_annotations(hints)
        });
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (name, args) =
            (request.name.into_owned(), request.arguments.unwrap_or_default().into());
        if tools::specs().iter().all(|spec| spec.name != name) {
            return Err(ErrorData::invalid_params(format!("There is no tool {name:?}."), None));
        }
        let call = ToolCall { id: String::new(), name, args };
        let title = tools::title(&call);
        let client = context.client_info().map(|client| client.title.unwrap_or(client.name));
        let visit = Visit {
            name: client.unwrap_or_else(|| "An MCP client".into()),
            instance: self.instance(&context),
            call: StubCall {
                name: call.name,
                args: call.args,
                can_page: true,
                ..StubCall::default()
            },
        };
        // It has a task of its own, so that a call that is given up still saves what it has done.
        let (stop, batch) = (self.0.closing.child_token(), self.batch(visit.thread()));
        let _stopping = stop.clone().drop_guard();
        let visiting = self.0.calls.spawn(self.clone().visit(visit, batch, stop));
        let answer = tokio::select! {
            answer = visiting => answer.unwrap_or_else(Answer::error),
            () = context.ct.cancelled() => Answer::error("the call was cancelled."),
            never = report_progress(&context, &title) => never,
        };
        let images =
            answer.images.into_iter().map(|image| ContentBlock::image(image.base64, image.mime));
        let content = [ContentBlock::text(answer.text)].into_iter().chain(images).collect();
        Ok(if answer.ok {
            CallToolResult::success(content)
        } else {
            CallToolResult::error(content)
        }
        .into())
    }
}

/// Counts seconds, which keeps a client from giving up on a long cell.
async fn report_progress(context: &RequestContext<RoleServer>, title: &str) -> Answer {
    let began = Instant::now();
    while let Some(token) = context.meta.get_progress_token() {
        tokio::time::sleep(PROGRESS_INTERVAL).await;
        let progress = ProgressNotificationParam::new(token, began.elapsed().as_secs() as f64);
        let _ = context.peer.notify_progress(progress.with_message(title)).await;
    }
    std::future::pending().await
}
