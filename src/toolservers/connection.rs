//! A connection to one MCP server.

use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use rmcp::model::{
    CallToolRequest, CallToolRequestParams, CallToolResult, ClientConfig, Implementation,
    ProtocolVersion, ServerResult, Tool,
};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, ClientServiceExt, PeerRequestOptions,
    RunningService,
};
use rmcp::transport::streamable_http_client::{
    StreamableHttpClientTransportConfig, StreamableHttpError,
};
use rmcp::transport::{DynamicTransportError, StreamableHttpClientTransport};
use rmcp::{RoleClient, ServiceError};
use tokio::process::Command;
use tokio_util::sync::CancellationToken;

use crate::config::{self, ToolServer};
use crate::http;
use crate::process::platform;
use crate::process::{self, Child};

/// All that a server gets of our environment, which has the user's keys in it.
const INHERITED: [&str; 14] = [
    "APPDATA",
    "HOME",
    "LANG",
    "LOCALAPPDATA",
    "LOGNAME",
    "PATH",
    "PATHEXT",
    "SHELL",
    "SYSTEMROOT",
    "TEMP",
    "TERM",
    "TMPDIR",
    "USER",
    "USERPROFILE",
];
const NOTICE_LIMIT: Duration = Duration::from_millis(300);

pub struct Connection {
    service: RunningService<RoleClient, ClientConfig>,
    pub tools: Vec<Tool>,
    has_failed: AtomicBool,
    _child: Option<Child>,
}

impl Connection {
    /// Most servers know the older handshake, and some fail on the newer one.
    pub async fn open(server: &ToolServer) -> Result<Self, String> {
        let newer =
            ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::LATEST] };
        match Self::open_with(server, ClientLifecycleMode::Initialize).await {
            Err(cause) => Self::open_with(server, newer).await.or(Err(cause)),
            opened => opened,
        }
    }

    async fn open_with(
        server: &ToolServer,
        lifecycle: ClientLifecycleMode,
    ) -> Result<Self, String> {
        let mut client = ClientConfig::default();
        client.client_info = Implementation::new("langstage", env!("CARGO_PKG_VERSION"));
        let (service, child) = match (&server.command, &server.url) {
            (Some(program), _) => {
                let mut child =
                    spawn(program, server).map_err(|error| format!("{program}: {error}"))?;
                let (Some(out), Some(into), Some(log)) =
                    (child.stdout.take(), child.stdin.take(), child.stderr.take())
                else {
                    unreachable!("all three are piped")
                };
                let log = tokio::spawn(process::tail(log));
                match client.serve_with_lifecycle((out, into), lifecycle).await {
                    Ok(service) => (service, Some(child)),
                    Err(error) => {
                        let log =
                            tokio::time::timeout(NOTICE_LIMIT, log).await.ok().and_then(Result::ok);
                        let last = log.as_deref().and_then(|log| log.trim().lines().last());
                        return Err(last
                            .map_or_else(|| error.to_string(), |line| format!("it said: {line}")));
                    }
                }
            }
            (None, url) => {
                let transport = transport(url.as_deref().unwrap_or_default(), server)?;
                let service = client.serve_with_lifecycle(transport, lifecycle).await;
                let explain = |error| match error {
                    ClientInitializeError::TransportError { error, .. } => {
                        format!("{}. Check its url and headers", cause_of(&error).0)
                    }
                    other => other.to_string(),
                };
                (service.map_err(explain)?, None)
            }
        };
        let tools = service.list_all_tools().await.map_err(|error| error.to_string())?;
        Ok(Self { service, tools, has_failed: false.into(), _child: child })
    }

    pub fn is_closed(&self) -> bool {
        self.service.is_transport_closed() || self.has_failed.load(Ordering::Relaxed)
    }

    /// The error completes "The MCP server ". A call is never sent twice.
    pub async fn call(
        &self,
        params: CallToolRequestParams,
        timeout: Duration,
        stop: &CancellationToken,
    ) -> Result<CallToolResult, String> {
        const UNKNOWN: &str =
            "so whether the call took effect is unknown. Check before you repeat it";
        let (request, options) =
            (CallToolRequest::new(params).into(), PeerRequestOptions::no_options());
        let sent = self.service.send_cancellable_request(request, options).await;
        let mut handle = sent.map_err(|_| "is not connected, so nothing was done")?;
        let why = tokio::select! {
            answer = &mut handle.rx => return match answer.unwrap_or(Err(ServiceError::TransportClosed)) {
                Ok(ServerResult::CallToolResult(result)) => Ok(result),
                Ok(_) => Err("asks for more than a plain call, which is all that this agent makes".into()),
                Err(ServiceError::McpError(error)) => Err(format!("failed: {}", error.message)),
                Err(ServiceError::TransportSend(error)) => {
                    self.has_failed.store(true, Ordering::Relaxed);
                    Err(match cause_of(&error) {
                        (cause, true) => format!("is unreachable ({cause}), so nothing was done"),
                        (cause, false) => format!("dropped its connection ({cause}), {UNKNOWN}"),
                    })
                }
                Err(_) => Err(format!("dropped its connection, {UNKNOWN}")),
            },
            () = stop.cancelled() => "was told to stop".into(),
            () = tokio::time::sleep(timeout) => format!("gave no answer in {} s", timeout.as_secs_f64()),
        };
        let _ = tokio::time::timeout(NOTICE_LIMIT, handle.cancel(None)).await;
        Err(format!("{why}, {UNKNOWN}"))
    }
}

/// Also says whether nothing can have been sent.
fn cause_of(failure: &DynamicTransportError) -> (String, bool) {
    match failure.error.downcast_ref::<StreamableHttpError<reqwest::Error>>() {
        Some(StreamableHttpError::Client(error)) => (http::root_cause(error), error.is_connect()),
        _ => (failure.error.to_string().chars().take(200).collect(), false),
    }
}

fn spawn(program: &str, server: &ToolServer) -> std::io::Result<Child> {
    let inherited = INHERITED.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
    let mut command = Command::new(platform::program(config::path(program, "".as_ref())));
    command.args(&server.args).env_clear().envs(inherited).envs(&server.env);
    // In the workspace, `python -m` or `npx` would run the folder's files of that name.
    command.current_dir(dirs::home_dir().unwrap_or_else(std::env::temp_dir));
    Child::spawn_tethered(
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()),
    )
}

fn transport(
    url: &str,
    server: &ToolServer,
) -> Result<StreamableHttpClientTransport<reqwest::Client>, String> {
    let parsed = config::http_url(url).map_err(|expected| format!("its url must be {expected}"))?;
    let headers = std::collections::HashMap::<_, _>::from_iter(server.headers.clone());
    let headers = (&headers).try_into().map_err(|_| "one of its headers is not valid in HTTP")?;
    let client = http::client_for(&parsed)
        .default_headers(headers)
        .redirect(reqwest::redirect::Policy::none());
    let client = client.build().map_err(|error| error.to_string())?;
    Ok(StreamableHttpClientTransport::with_client(
        client,
        StreamableHttpClientTransportConfig::with_uri(url),
    ))
}
