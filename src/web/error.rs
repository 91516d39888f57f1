//! Errors as `{detail}`, and the extractors that raise them.

use std::io::{self, ErrorKind};

use axum::Json;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityRequirement, SecurityScheme};
use utoipa::openapi::{Content, OpenApi, Ref, ResponseBuilder};
use utoipa::{PartialSchema, ToSchema};

use crate::board::BoardError;
use crate::canvas::CanvasError;
use crate::runtime::RuntimeError;
use crate::server::{ApiError, parse_body, read_body};
use crate::store::StoreError;
use crate::workspace::PathError;

pub type Result<T> = std::result::Result<T, Error>;

pub enum Error {
    Plain(StatusCode, String),
    Invalid(Violation),
}

#[derive(Serialize, ToSchema)]
pub struct Problem {
    /// The cause and the fix.
    detail: String,
}

#[derive(Serialize, ToSchema)]
struct Violations {
    #[schema(inline)]
    detail: Vec<Violation>,
}

#[derive(Serialize, ToSchema)]
pub struct Violation {
    /// `body` or `query`, and then the field.
    loc: Vec<String>,
    msg: String,
    #[serde(rename = "type")]
    kind: &'static str,
}

impl Error {
    pub fn new(status: StatusCode, detail: impl ToString) -> Self {
        Self::Plain(status, detail.to_string())
    }

    pub fn bad_request(detail: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, detail)
    }

    pub fn not_found(detail: impl ToString) -> Self {
        Self::new(StatusCode::NOT_FOUND, detail)
    }

    /// `place` is such as `body` or `body.decisions`.
    pub fn invalid(place: &str, message: impl ToString) -> Self {
        let msg = message.to_string();
        let missing =
            msg.split_once("missing field `").and_then(|(_, rest)| rest.split('`').next());
        let loc = place.split('.').filter(|part| !part.is_empty()).chain(missing);
        let kind = if missing.is_some() { "missing" } else { "value_error" };
        Self::Invalid(Violation { loc: loc.map(str::to_owned).collect(), kind, msg })
    }

    pub fn of_file(path: &str) -> impl Fn(io::Error) -> Self {
        move |error| {
            let status = match error.kind() {
                ErrorKind::NotFound => return Self::not_found(format!("{path:?} does not exist.")),
                ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
                    StatusCode::FORBIDDEN
                }
                ErrorKind::FileTooLarge => StatusCode::PAYLOAD_TOO_LARGE,
                ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
                    StatusCode::INSUFFICIENT_STORAGE
                }
                _ => StatusCode::BAD_REQUEST,
            };
            Self::new(status, format!("{path:?} cannot be used: {error}."))
        }
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        match self {
            Self::Plain(status, detail) => (status, Json(Problem { detail })).into_response(),
            Self::Invalid(violation) => {
                (StatusCode::UNPROCESSABLE_ENTITY, Json(Violations { detail: vec![violation] }))
                    .into_response()
            }
        }
    }
}

impl From<ApiError> for Error {
    fn from(ApiError(status, detail): ApiError) -> Self {
        Self::Plain(status, detail)
    }
}

impl From<RuntimeError> for Error {
    fn from(error: RuntimeError) -> Self {
        ApiError::from(error).into()
    }
}

impl From<BoardError> for Error {
    fn from(error: BoardError) -> Self {
        RuntimeError::from(error).into()
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        RuntimeError::from(error).into()
    }
}

impl From<PathError> for Error {
    fn from(error: PathError) -> Self {
        match error {
            PathError::Unreachable { path, source } => Self::of_file(&path)(source),
            error => Self::bad_request(format!("{error}.")),
        }
    }
}

impl From<CanvasError> for Error {
    fn from(error: CanvasError) -> Self {
        match error {
            CanvasError::Path(error) => error.into(),
            CanvasError::File { path, source } => Self::of_file(&path)(source),
            CanvasError::NoItem { id, .. } => {
                Self::not_found(format!("The canvas has no item {id:?}."))
            }
        }
    }
}

/// A JSON object. As an `Option`, it may also be empty.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = Error;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let bytes = read_body(request).await?;
        let json = match bytes.trim_ascii_start() {
            [] => b"null",
            [b'[', ..] => return Err(Error::invalid("body", "expected an object")),
            json => json,
        };
        let invalid = |error: serde_path_to_error::Error<_>| {
            Error::invalid(&format!("body.{}", error.path()), error.inner())
        };
        parse_body(json).map(Self).map_err(invalid)
    }
}

pub struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let query = axum::extract::Query::try_from_uri(&parts.uri);
        query
            .map(|query| Self(query.0))
            .map_err(|rejection| Error::invalid("query", rejection.body_text()))
    }
}

/// The one variable part of a route.
pub struct Name(pub String);

impl<S: Send + Sync> FromRequestParts<S> for Name {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let name = axum::extract::Path::from_request_parts(parts, state).await;
        name.map(|name| Self(name.0))
            .map_err(|rejection| Error::invalid("path", rejection.body_text()))
    }
}

/// Adds to each route the errors that the guards and extractors raise.
pub fn describe_shared(description: &mut OpenApi, has_password: bool) {
    let components = description.components.get_or_insert_default();
    components.schemas.extend([
        ("Problem".into(), Problem::schema()),
        ("Violations".into(), Violations::schema()),
    ]);
    if has_password {
        components.add_security_scheme(
            "password",
            SecurityScheme::Http(Http::new(HttpAuthScheme::Basic)),
        );
    }
    let response = |about: &str, schema: &str| {
        let content = Content::new(Some(Ref::from_schema_name(schema)));
        ResponseBuilder::new()
            .description(about)
            .content("application/json", content)
            .build()
            .into()
    };
    for (path, item) in &mut description.paths.paths {
        for operation in [&mut item.get, &mut item.post, &mut item.delete].into_iter().flatten() {
            let is_guarded = has_password && path != super::guard::OPEN_ROUTE;
            let (has_body, has_parameters) =
                (operation.request_body.is_some(), operation.parameters.is_some());
            let shared = [
                (is_guarded, "401", "The password is missing or wrong", "Problem"),
                (
                    true,
                    "403",
                    "The host or the origin is not allowed, or a file's permissions forbid it",
                    "Problem",
                ),
                (has_body, "413", "The body is too large", "Problem"),
                (
                    has_body || has_parameters,
                    "422",
                    "The request does not fit its schema",
                    "Violations",
                ),
            ];
            for (_, status, about, schema) in shared.into_iter().filter(|(applies, ..)| *applies) {
                operation.responses.responses.insert(status.into(), response(about, schema));
            }
            operation.security =
                is_guarded.then(|| vec![SecurityRequirement::new("password", [""; 0])]);
        }
    }
}
