//! Errors in the form that Jupyter's own API gives them, and the extractors that raise them.

use std::sync::Arc;

use axum::Json;
use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use serde::de::DeserializeOwned;
use serde_json::json;

use super::{BODY_BYTES, Engine};
use crate::board::BoardError;
use crate::protocol::without_lone_surrogates;
use crate::runtime::{Runtime, RuntimeError};
use crate::store::StoreError;

pub struct ApiError(pub StatusCode, pub String);

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        (self.0, Json(json!({ "message": self.1, "reason": self.0.canonical_reason() })))
            .into_response()
    }
}

impl From<RuntimeError> for ApiError {
    fn from(error: RuntimeError) -> Self {
        let status = match error {
            RuntimeError::Invalid(_) => StatusCode::BAD_REQUEST,
            RuntimeError::Unknown(_) => StatusCode::NOT_FOUND,
            RuntimeError::Busy => StatusCode::CONFLICT,
            RuntimeError::Store(_) => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self(status, error.to_string())
    }
}

impl From<BoardError> for ApiError {
    fn from(error: BoardError) -> Self {
        RuntimeError::from(error).into()
    }
}

impl From<StoreError> for ApiError {
    fn from(error: StoreError) -> Self {
        RuntimeError::from(error).into()
    }
}

pub async fn read_body(request: Request) -> Result<Bytes, ApiError> {
    Bytes::from_request(request, &()).await.map_err(|rejection| {
        let message = format!("The body could not be read. The limit is {} MB.", BODY_BYTES >> 20);
        ApiError(rejection.status(), message)
    })
}

pub fn parse_body<T: DeserializeOwned>(
    bytes: &[u8],
) -> Result<T, serde_path_to_error::Error<serde_json::Error>> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(
        &without_lone_surrogates(&text),
    ))
}

/// A JSON body, whatever its content type says, as Jupyter takes them.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, _: &S) -> Result<Self, ApiError> {
        let bytes = read_body(request).await?;
        parse_body(&bytes).map(Self).map_err(|error| {
            ApiError(
                StatusCode::BAD_REQUEST,
                format!("The body must be a JSON object with this route's fields: {error}."),
            )
        })
    }
}

/// The runtime, if the engine could open one.
pub struct Open(pub Arc<Runtime>);

impl FromRequestParts<Arc<Engine>> for Open {
    type Rejection = ApiError;

    async fn from_request_parts(_: &mut Parts, engine: &Arc<Engine>) -> Result<Self, ApiError> {
        engine
            .runtime()
            .map(Self)
            .map_err(|failure| ApiError(StatusCode::SERVICE_UNAVAILABLE, failure.message))
    }
}
