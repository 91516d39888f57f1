//! `--check-connection`: whether the configured server answers, and lets us read and write.

use super::{Exit, say, settings};
use crate::config;
use crate::jupyter::{Server, ServerError};
use crate::protocol::Failure;

const DEFAULT_URL: &str = "http://localhost:8888";

pub async fn run() -> Exit {
    let (exit, verdict) = match check().await {
        Ok(verdict) => (Exit::Ok, format!("[ ok ] {verdict}")),
        Err(failure) => (Exit::Failure, format!("[fail] {}", failure.message)),
    };
    say(verdict);
    exit
}

async fn check() -> Result<String, Failure> {
    let (_, settings) = settings(None)?;
    let url = settings
        .server_url
        .clone()
        .unwrap_or_else(|| config::http_url(DEFAULT_URL).expect("the default is a URL"));
    let (server, anonymous) =
        (Server::new(url.clone(), settings.token())?, Server::new(url, None)?);
    server.check_status().await?;
    let url = server.url();
    let (writes, open) = tokio::join!(server.check_writes(), anonymous.check_status());
    match (writes, open.is_ok()) {
        (Ok(()), false) => {
            Ok(format!("The Jupyter server at {url} answers, takes the token and allows writes."))
        }
        (Ok(()), true) => Ok(format!(
            "The Jupyter server at {url} answers and allows writes. Its authentication is off."
        )),
        (Err(error @ ServerError::Unreachable { .. }), _) => Err(error.into()),
        (Err(_), is_open) => {
            let fix = match is_open {
                true => {
                    "Its authentication is off, so unset LANGSTAGE_JUPYTER_TOKEN and JUPYTER_TOKEN."
                }
                false => "Use a token that may write, or check the server's authorizer.",
            };
            Err(Failure::new(
                "WritesRefused",
                format!("The Jupyter server at {url} allows reads but refuses writes. {fix}"),
            ))
        }
    }
}
