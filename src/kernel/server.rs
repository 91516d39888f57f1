//! Kernels of a Jupyter server, reached through its sessions and its WebSocket.

use std::time::Duration;

use async_trait::async_trait;
use futures::{SinkExt, StreamExt};
use tokio_tungstenite::tungstenite::Message as Frame;

use super::{Found, Host, KernelError, Link};
use crate::jupyter::{KernelSocket, KernelSpecs, Server};
use crate::wire::{Message, Request};

const DROPPED: &str = "the connection to the kernel dropped";

pub struct ServerHost(pub Server);

struct ServerLink {
    server: Server,
    id: String,
    session: String,
    socket: KernelSocket,
}

#[async_trait]
impl Host for ServerHost {
    async fn specs(&self) -> Result<KernelSpecs, KernelError> {
        Ok(self.0.kernelspecs().await?)
    }

    async fn attach(
        &self,
        notebook: &str,
        ours: Option<&str>,
        session: &str,
    ) -> Result<Found, KernelError> {
        Ok(match self.0.session_kernel(notebook).await? {
            None => Found::Nothing,
            Some(kernel) if ours == Some(&kernel.id) => Found::Ours,
            Some(kernel) => Found::Another {
                is_starting: kernel.execution_state.as_deref() == Some("starting"),
                link: self.connect(kernel.id, session).await?,
            },
        })
    }

    async fn start(
        &self,
        notebook: &str,
        spec: &str,
        session: &str,
    ) -> Result<Box<dyn Link>, KernelError> {
        self.connect(self.0.start_session(notebook, spec).await?.id, session).await
    }

    /// The server culls no kernel that has a connection.
    fn linger(&self) -> Option<Duration> {
        Some(Duration::from_secs(30))
    }
}

impl ServerHost {
    async fn connect(&self, id: String, session: &str) -> Result<Box<dyn Link>, KernelError> {
        // Under an id of its own, the socket is not sent what the server kept for our last one.
        let socket = self.0.channels(&id, &uuid::Uuid::new_v4().to_string()).await?;
        Ok(Box::new(ServerLink { server: self.0.clone(), id, session: session.into(), socket }))
    }
}

#[async_trait]
impl Link for ServerLink {
    fn id(&self) -> &str {
        &self.id
    }

    async fn send(&mut self, request: &Request) -> Result<(), String> {
        self.socket
            .send(Frame::text(request.to_websocket(&self.session)))
            .await
            .map_err(|error| format!("{DROPPED} ({error})"))
    }

    async fn receive(&mut self) -> Result<Message, String> {
        loop {
            let message = match self
                .socket
                .next()
                .await
                .ok_or(DROPPED)?
                .map_err(|error| format!("{DROPPED} ({error})"))?
            {
                Frame::Text(text) => Message::from_websocket_text(&text),
                Frame::Binary(bytes) => Message::from_websocket_binary(&bytes),
                _ => None,
            };
            if let Some(message) = message {
                return Ok(message);
            }
        }
    }

    async fn interrupt(&mut self) -> Result<(), String> {
        self.server.interrupt(&self.id).await.map_err(|error| error.to_string())
    }

    async fn check(&mut self) -> Result<(), String> {
        match self.server.has_kernel(&self.id).await {
            Ok(false) => Err("the kernel was shut down".into()),
            // A server that is gone closes the socket, and a slow one is no reason to give up.
            Ok(true) | Err(_) => Ok(()),
        }
    }

    async fn close(mut self: Box<Self>) {
        let _ = tokio::time::timeout(Duration::from_secs(1), self.socket.close(None)).await;
    }
}
