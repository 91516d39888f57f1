//! The routes of chats and threads, for programs and for our pages.

use std::convert::Infallible;
use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, Query, State};
use axum::http::{StatusCode, header};
use axum::response::sse::{Event as Sse, KeepAlive};
use axum::response::{IntoResponse, Sse as SseResponse};
use axum::routing::{get, post};
use axum::{Json, Router};
use futures::StreamExt;
use serde::Deserialize;
use serde_json::{Value, json};

use super::error::{ApiError, Body, Open};
use super::{BODY_BYTES, Engine, board, frames, setup};
use crate::protocol::{
    ChatRequest, Event, Health, Outcome, ResumeRequest, ThreadSummary, UndoRequest, Variable,
};
use crate::runtime::{Answer, Events, Visit, check_request};
use crate::tasks;

type Result<T> = std::result::Result<T, ApiError>;

const TITLE_CHARS: usize = 200;

pub fn for_programs() -> Router<Arc<Engine>> {
    Router::new()
        .route("/chat", post(chat))
        .route("/resume", post(resume))
        .route("/visit", post(visit))
        .layer(DefaultBodyLimit::max(BODY_BYTES))
}

/// What the components in `chat/` call.
pub fn for_pages() -> Router<Arc<Engine>> {
    Router::new()
        .route("/health", get(health))
        .route("/reload", post(reload))
        .route("/send", post(send))
        .route("/decide", post(decide))
        .route("/cancel", post(cancel))
        .route("/undo", post(undo))
        .route("/threads", get(threads))
        .route("/threads/rename", post(rename_thread))
        .route("/threads/delete", post(delete_thread))
        .route("/board", get(board::columns))
        .route("/task", get(board::details))
        .route("/tasks/add", post(board::add))
        .route("/tasks/cancel", post(board::cancel))
        .route("/tasks/retry", post(board::retry))
        .route("/setup", get(setup::show))
        .route("/setup", post(setup::choose))
        .route("/models", post(setup::models))
        .route("/variables", get(variables))
        .route("/image", get(image))
        .route("/display", get(display))
        .layer(DefaultBodyLimit::max(BODY_BYTES))
}

pub fn not_found(what: &str) -> ApiError {
    ApiError(StatusCode::NOT_FOUND, format!("There is no such {what}."))
}

fn require_text(field: &str, text: &str) -> Result<()> {
    if text.trim().is_empty() {
        return Err(ApiError(
            StatusCode::BAD_REQUEST,
            format!("{field} is empty. Give it some text."),
        ));
    }
    Ok(())
}

async fn health(State(engine): State<Arc<Engine>>) -> Json<Health> {
    Json(engine.health().await)
}

async fn reload(State(engine): State<Arc<Engine>>) -> Json<Value> {
    engine.reload();
    Json(json!({ "status": "success", "message": "The agent was reloaded." }))
}

async fn chat(Open(runtime): Open, Body(request): Body<ChatRequest>) -> Result<impl IntoResponse> {
    require_text("message", &request.message)?;
    Ok(stream(runtime.start(request).await?))
}

async fn resume(
    Open(runtime): Open,
    Body(request): Body<ResumeRequest>,
) -> Result<impl IntoResponse> {
    Ok(stream(runtime.resume(request).await?))
}

fn stream(events: Events) -> impl IntoResponse {
    let frames = events.flat_map(|event| {
        let event = event
            .unwrap_or_else(|error| Event::TurnEnded { outcome: Outcome::Failed(error.into()) });
        futures::stream::iter(frames::frames(event))
            .map(|frame| Ok::<_, Infallible>(Sse::default().data(frame.to_string())))
    });
    // Proxies such as JupyterHub's close a stream that is silent through a long cell.
    SseResponse::new(frames).keep_alive(KeepAlive::default())
}

/// Resumes a turn whose events the page follows on its socket.
async fn decide(
    Open(runtime): Open,
    Body(request): Body<ResumeRequest>,
) -> Result<impl IntoResponse> {
    match runtime.board().task_of(&request.thread_id) {
        Some(task) => tasks::decide(&runtime, task, &request)?,
        None => drop(runtime.resume(request).await?),
    }
    Ok((StatusCode::ACCEPTED, Json(json!({}))))
}

/// Starts a turn whose events the page follows on its socket.
async fn send(Open(runtime): Open, Body(request): Body<ChatRequest>) -> Result<impl IntoResponse> {
    if request.images.as_ref().is_none_or(Vec::is_empty) {
        require_text("message", &request.message)?;
    }
    let thread = request.thread_id.clone().unwrap_or_default();
    match runtime.board().task_of(&thread) {
        Some(task) => {
            check_request(&request)?;
            runtime.board().follow_up(task, request)?;
        }
        None => drop(runtime.start(request).await?),
    }
    Ok((StatusCode::ACCEPTED, Json(json!({}))))
}

#[derive(Deserialize)]
struct OfThread {
    thread_id: String,
}

async fn cancel(
    Open(runtime): Open,
    Body(OfThread { thread_id }): Body<OfThread>,
) -> Result<Json<Value>> {
    require_text("thread_id", &thread_id)?;
    let was_a_task = runtime
        .board()
        .task_of(&thread_id)
        .is_some_and(|task| runtime.board().cancel(task).is_ok());
    Ok(Json(match runtime.cancel(&thread_id) || was_a_task {
        true => json!({ "status": "success", "message": "The turn is stopping." }),
        false => json!({ "status": "not_found", "message": "No turn is running in that thread." }),
    }))
}

async fn visit(Open(runtime): Open, Body(visit): Body<Visit>) -> Result<Json<Answer>> {
    Ok(Json(runtime.visit(visit).await?))
}

async fn undo(Open(runtime): Open, Body(request): Body<UndoRequest>) -> Result<Json<Value>> {
    // A page that leaves must not cut an undo short.
    let undoing = tokio::spawn(async move { runtime.undo(&request).await });
    undoing
        .await
        .map_err(|error| ApiError(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))??;
    Ok(Json(json!({})))
}

async fn threads(Open(runtime): Open) -> Result<Json<Vec<ThreadSummary>>> {
    Ok(Json(runtime.store().threads()?))
}

#[derive(Deserialize)]
struct Rename {
    thread_id: String,
    title: String,
}

async fn rename_thread(
    Open(runtime): Open,
    Body(Rename { thread_id, title }): Body<Rename>,
) -> Result<Json<Value>> {
    require_text("title", &title)?;
    let title: String = title.trim().chars().take(TITLE_CHARS).collect();
    runtime
        .store()
        .rename_thread(&thread_id, &title)?
        .then(|| Json(json!({})))
        .ok_or_else(|| not_found("thread"))
}

async fn delete_thread(
    Open(runtime): Open,
    Body(OfThread { thread_id }): Body<OfThread>,
) -> Result<Json<Value>> {
    runtime.delete_thread(&thread_id).await?;
    Ok(Json(json!({})))
}

#[derive(Deserialize)]
struct OfNotebook {
    path: String,
}

async fn variables(
    Open(runtime): Open,
    Query(OfNotebook { path }): Query<OfNotebook>,
) -> Json<Vec<Variable>> {
    Json(runtime.tools.glance_at_variables(&path, &[]).await.unwrap_or_default())
}

#[derive(Deserialize)]
struct ById {
    id: String,
}

async fn display(Open(runtime): Open, Query(ById { id }): Query<ById>) -> Result<Json<Value>> {
    Ok(Json(runtime.store().display(&id)?.ok_or_else(|| not_found("content"))?))
}

async fn image(Open(runtime): Open, Query(ById { id }): Query<ById>) -> Result<impl IntoResponse> {
    let image = runtime.store().image(&id)?.ok_or_else(|| not_found("image"))?;
    Ok((
        [
            (header::CONTENT_TYPE, image.mime),
            (header::CACHE_CONTROL, "private, max-age=31536000, immutable".into()),
        ],
        image.bytes,
    ))
}
