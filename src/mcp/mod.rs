//! Serves the tools to other agents, over the Model Context Protocol.

mod engine;
mod handler;
mod launch;

use std::sync::Arc;
use std::time::Duration;

use rmcp::ServiceExt;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

pub use engine::Engine;
pub use handler::{FindEngine, Handler};
pub use launch::{Launch, Whereabouts};

/// How long a session of a client that never said goodbye is kept.
const SESSION_LIMIT: Duration = Duration::from_secs(7 * 86_400);

/// Returns when the client has left, and its calls have stopped.
pub async fn serve_stdio(handler: Handler, stop: impl Future<Output = ()>) -> Result<(), String> {
    let serving = async {
        let service = handler.clone().serve(rmcp::transport::stdio()).await;
        service
            .map_err(|error| error.to_string())?
            .waiting()
            .await
            .map_err(|error| error.to_string())
    };
    let served = tokio::select! {
        served = serving => served.map(drop),
        () = stop => Ok(()),
    };
    handler.close().await;
    served
}

/// Jupyter has checked the host, the origin and the credential of each request.
pub fn http_service(
    handler: Handler,
    body_bytes: usize,
) -> StreamableHttpService<Handler, LocalSessionManager> {
    let mut sessions = LocalSessionManager::default();
    sessions.session_config.keep_alive = Some(SESSION_LIMIT);
    let config = StreamableHttpServerConfig::default().with_max_request_body_bytes(body_bytes);
    StreamableHttpService::new(move || Ok(handler.clone()), Arc::new(sessions), config)
}
