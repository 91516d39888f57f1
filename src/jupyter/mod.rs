//! A client for Jupyter Server's REST API and kernel WebSocket.

mod contents;
mod folders;
mod kernels;

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use reqwest::header::{HeaderMap, HeaderValue};
use reqwest::{Method, RequestBuilder, Response, StatusCode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::Url;

pub use contents::Stamp;
pub use folders::{data_folders, user_data_folder};
pub use kernels::{KernelSocket, KernelSpecs, RunningKernel};

use crate::config;
use crate::http;
use crate::process::platform;
use crate::protocol::Failure;

/// Long enough for a large save on a slow disk, or a kernel that starts on a cluster.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(180);
/// For questions that a working server answers at once.
const QUICK_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Debug, thiserror::Error)]
pub enum ServerError {
    #[error(
        "the Jupyter server at {url} is unreachable ({cause}). Start it, correct \
         LANGSTAGE_JUPYTER_SERVER_URL, or unset that to work without a server"
    )]
    Unreachable { url: String, cause: String },
    #[error(
        "the Jupyter server at {url} rejected the token. Set LANGSTAGE_JUPYTER_TOKEN to the one \
         that `jupyter server list` shows"
    )]
    TokenRejected { url: String },
    #[error(
        "the address {url} answers, but not as a Jupyter server ({detail}). Check the port in \
         LANGSTAGE_JUPYTER_SERVER_URL, and that it ends with the server's base_url"
    )]
    NotJupyter { url: String, detail: String },
    #[error("the Jupyter server refused: {message} (HTTP {})", status.as_u16())]
    Refused { status: StatusCode, message: String },
    #[error(
        "the Jupyter server cannot reach its kernel gateway. Start that, or check --gateway-url"
    )]
    GatewayDown,
    #[error("the Jupyter token has characters that HTTP cannot carry. Use letters and digits")]
    BadCredential,
}

impl ServerError {
    pub fn is_status(&self, wanted: StatusCode) -> bool {
        matches!(self, Self::Refused { status, .. } if *status == wanted)
    }
}

impl From<ServerError> for Failure {
    fn from(error: ServerError) -> Self {
        let mut sentence = format!("{error}.");
        sentence[..1].make_ascii_uppercase();
        Self::new("JupyterServerError", sentence)
    }
}

/// How the engine reaches the server whose extension started it.
#[derive(Deserialize)]
pub struct Parent {
    server_url: String,
    unix_socket: Option<PathBuf>,
    headers: HashMap<String, String>,
    saving: Saving,
}

/// What our extension knows of its server's saves.
#[derive(Clone, Deserialize)]
pub struct Saving {
    /// No save hook or custom contents manager is configured.
    pub is_verbatim: bool,
    /// The folder in which a notebook's hash is the SHA-256 of its file, if there is one.
    pub plain_root: Option<PathBuf>,
}

#[derive(Clone)]
pub struct Server {
    client: reqwest::Client,
    base: Url,
    pub token: Option<String>,
    /// `None` unless the server is our parent.
    pub saving: Option<Saving>,
}

impl Server {
    pub fn new(base: Url, token: Option<String>) -> Result<Self, ServerError> {
        // With no token, Jupyter wants any value that is the same in cookie and header.
        let headers = match token {
            Some(token) => vec![("Authorization", format!("token {token}"))],
            None => vec![("Cookie", "_xsrf=00".into()), ("X-XSRFToken", "00".into())],
        };
        let headers = headers.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        Self::build(http::client_for(&base), base, &headers)
    }

    /// The parent is this machine and this user, so its certificate, often self-signed and made
    /// for another name, proves nothing.
    pub fn parent(parent: &Parent) -> Result<Self, ServerError> {
        let base = config::http_url(&parent.server_url)
            .map_err(|detail| ServerError::NotJupyter { url: parent.server_url.clone(), detail })?;
        let builder = http::client_for(&base).no_proxy().tls_danger_accept_invalid_certs(true);
        let builder = match &parent.unix_socket {
            Some(socket) => platform::over_socket(builder, socket),
            None => builder,
        };
        Ok(Self {
            saving: Some(parent.saving.clone()),
            ..Self::build(builder, base, &parent.headers)?
        })
    }

    fn build(
        builder: reqwest::ClientBuilder,
        base: Url,
        headers: &HashMap<String, String>,
    ) -> Result<Self, ServerError> {
        let token =
            headers.get("Authorization").and_then(|value| Some(value.split_once(' ')?.1.into()));
        let mut headers =
            HeaderMap::<HeaderValue>::try_from(headers).map_err(|_| ServerError::BadCredential)?;
        headers.values_mut().for_each(|value| value.set_sensitive(true));
        let builder = builder
            .default_headers(headers)
            .http1_only()
            .redirect(reqwest::redirect::Policy::none());
        let client = builder.build().map_err(|error| unreachable(&base, &error))?;
        Ok(Self { client, base, token, saving: None })
    }

    pub fn url(&self) -> String {
        config::shown_url(&self.base)
    }

    pub fn port(&self) -> Option<u16> {
        self.base.port_or_known_default()
    }

    /// Checks that the server answers and takes our credential.
    pub async fn check_status(&self) -> Result<(), ServerError> {
        #[derive(Deserialize)]
        struct Status {
            #[serde(rename = "started")]
            _started: String,
        }
        let request = self.request(Method::GET, ["status"]).timeout(QUICK_TIMEOUT);
        self.json::<Status>(request).await.map(drop).map_err(|error| match error {
            ServerError::Refused { status: StatusCode::NOT_FOUND, .. } => {
                self.not_jupyter("HTTP 404".into())
            }
            other => other,
        })
    }

    /// Checks that the server would let us start a session. It checks access before it looks at
    /// the body, so one with no body changes nothing.
    pub async fn check_writes(&self) -> Result<(), ServerError> {
        match self.send(self.request(Method::POST, ["sessions"]).timeout(QUICK_TIMEOUT)).await {
            Err(error) if !error.is_status(StatusCode::BAD_REQUEST) => Err(error),
            _ => Ok(()),
        }
    }

    /// `None` if the server does not have it.
    pub async fn ask_our_extension<T: DeserializeOwned>(
        &self,
        route: &str,
    ) -> Result<Option<T>, ServerError> {
        match self.json(self.client.get(self.extension_url(route)).timeout(REQUEST_TIMEOUT)).await {
            Err(error) if error.is_status(StatusCode::NOT_FOUND) => Ok(None),
            answer => answer.map(Some),
        }
    }

    /// It has no timeout.
    pub fn post_to_our_extension(&self, route: &str) -> RequestBuilder {
        self.client.post(self.extension_url(route))
    }

    fn extension_url(&self, route: &str) -> Url {
        self.base.join(&format!("langstage-jupyter/{route}")).expect("the route is a path")
    }

    fn request<'a>(
        &self,
        method: Method,
        segments: impl IntoIterator<Item = &'a str>,
    ) -> RequestBuilder {
        let url = http::under(&self.base, ["api"].into_iter().chain(segments));
        self.client.request(method, url).timeout(REQUEST_TIMEOUT)
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response, ServerError> {
        #[derive(Deserialize)]
        struct Reason {
            message: String,
        }
        let response = request.send().await.map_err(|error| unreachable(&self.base, &error))?;
        let status = response.status();
        if status.is_success() || status.is_informational() {
            return Ok(response);
        }
        let body = response.text().await.unwrap_or_default();
        let message = serde_json::from_str::<Reason>(&body).map(|reason| reason.message);
        Err(match (status, message) {
            (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN, message)
                if !message
                    .as_ref()
                    .is_ok_and(|text| text != "Forbidden" && !text.contains("_xsrf")) =>
            {
                ServerError::TokenRejected { url: self.url() }
            }
            (StatusCode::SERVICE_UNAVAILABLE, Ok(message)) if message.contains("Gateway") => {
                ServerError::GatewayDown
            }
            (_, Ok(message)) => ServerError::Refused { status, message },
            (StatusCode::NOT_FOUND, _) => {
                ServerError::Refused { status, message: "not found".into() }
            }
            (_, Err(_)) => self.not_jupyter(format!("HTTP {}", status.as_u16())),
        })
    }

    async fn bytes(&self, request: RequestBuilder) -> Result<Vec<u8>, ServerError> {
        let body = self.send(request).await?.bytes().await;
        Ok(body.map_err(|error| unreachable(&self.base, &error))?.into())
    }

    async fn json<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T, ServerError> {
        self.parse(&self.bytes(request).await?)
    }

    fn parse<'a, T: Deserialize<'a>>(&self, body: &'a [u8]) -> Result<T, ServerError> {
        serde_json::from_slice(body).map_err(|error| self.not_jupyter(error.to_string()))
    }

    fn not_jupyter(&self, detail: String) -> ServerError {
        ServerError::NotJupyter { url: self.url(), detail }
    }
}

fn unreachable(base: &Url, error: &reqwest::Error) -> ServerError {
    ServerError::Unreachable { url: config::shown_url(base), cause: http::root_cause(error) }
}
