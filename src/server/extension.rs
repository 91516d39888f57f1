//! The engine as the child of Jupyter Server, which authenticates each request and passes it here.

use std::future::ready;
use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use axum::Json;
use axum::body::HttpBody;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::get;
use axum::serve::ListenerExt;
use futures::{FutureExt, StreamExt};
use parking_lot::Mutex;
use serde::Deserialize;
use tempfile::NamedTempFile;

use super::error::ApiError;
use super::{BODY_BYTES, Engine, routes, socket};
use crate::config::{Invocation, Settings};
use crate::jupyter::{Parent, Server};
use crate::mcp;
use crate::runtime::{Route, Runtime};
use crate::tasks;

/// What the server extension tells the engine on its stdin.
#[derive(Deserialize)]
pub struct Handshake {
    #[serde(flatten)]
    parent: Parent,
    root_dir: PathBuf,
    secret: String,
}

pub struct Extension {
    /// On loopback.
    pub port: u16,
    engine: Arc<Engine>,
    /// Lets `langstage mcp` find us, once we have a state folder.
    announcement: Arc<Mutex<Option<NamedTempFile>>>,
}

impl Extension {
    /// Returns it with the future that serves.
    pub fn listen(
        handshake: Handshake,
    ) -> io::Result<(Self, impl Future<Output = io::Result<()>>)> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let port = listener.local_addr()?.port();
        let listener = tokio::net::TcpListener::from_std(listener)?
            .tap_io(|stream| drop(stream.set_nodelay(true)));
        let (secret, announcement) =
            (Arc::from(&*handshake.secret), Arc::new(Mutex::new(None::<NamedTempFile>)));
        let announced = announcement.clone();
        let open = move |settings: &Settings| {
            let (server, root) = (Server::parent(&handshake.parent)?, Some(&*handshake.root_dir));
            let server_port = server.port();
            let runtime = Runtime::open(settings, Route::Server { server, root })?;
            tasks::start(&runtime, settings.task_concurrency)?;
            let (workspace, secret) =
                (runtime.tools.services.files.root().into(), handshake.secret.clone());
            *announced.lock() = mcp::Launch { workspace, port, secret, server_port }
                .announce(runtime.state_dir())
                .inspect_err(|error| {
                    tracing::warn!("langstage mcp will not find this launch: {error}")
                })
                .ok();
            Ok(runtime)
        };
        let engine = Engine::new(Invocation::default(), open);
        let own = engine.clone();
        let find = move || ready(own.runtime().map(mcp::Engine::Own)).boxed();
        let announced = announcement.clone();
        let whereabouts = move || {
            let announcement = announced.lock().as_ref().map(|file| file.path().into());
            ready(Json(mcp::Whereabouts { announcement }))
        };
        let app = routes::for_programs()
            .merge(routes::for_pages())
            .route("/socket", get(socket::accept))
            .route("/whereabouts", get(whereabouts))
            .route_service("/mcp", mcp::http_service(mcp::Handler::new(Box::new(find)), BODY_BYTES))
            .fallback(async || routes::not_found("route"))
            .layer(middleware::from_fn(refuse_large))
            .layer(middleware::from_fn_with_state(secret, require_secret))
            .with_state(engine.clone());
        Ok((Self { port, engine, announcement }, axum::serve(listener, app).into_future()))
    }

    pub async fn close(&self) {
        self.announcement.lock().take();
        if let Ok(runtime) = self.engine.runtime() {
            runtime.close().await;
        }
    }
}

/// The proxy reads our answer only once it has sent the whole body.
async fn refuse_large(request: Request, next: Next) -> Result<Response, ApiError> {
    if request.body().size_hint().lower() <= BODY_BYTES as u64 {
        return Ok(next.run(request).await);
    }
    request.into_body().into_data_stream().take_while(|chunk| ready(chunk.is_ok())).count().await;
    let message = format!("The body is over {} MB.", BODY_BYTES >> 20);
    Err(ApiError(StatusCode::PAYLOAD_TOO_LARGE, message))
}

/// Other users of this machine can reach a loopback port.
async fn require_secret(
    State(secret): State<Arc<str>>,
    request: Request,
    next: Next,
) -> Result<Response, ApiError> {
    let given = request.headers().get("x-langstage-secret").map(|value| value.as_bytes());
    if !given.is_some_and(|given| constant_time_eq::constant_time_eq(given, secret.as_bytes())) {
        return Err(ApiError(
            StatusCode::FORBIDDEN,
            "Use the routes under Jupyter's own address.".into(),
        ));
    }
    Ok(next.run(request).await)
}
