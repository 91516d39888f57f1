//! The routes with which the sidebar chooses a model.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;

use super::Engine;
use super::error::{ApiError, Body};
use crate::agent::spec::Spec;
use crate::config::{self, Choices};
use crate::llm::{Endpoint, Model, PROVIDERS, Provider};
use crate::protocol::{Failure, ModelChoice, ProviderSetup, Setup};

type Result<T> = std::result::Result<T, ApiError>;

const VALUE_BYTES: usize = 4096;

fn invalid(message: impl Into<String>) -> ApiError {
    ApiError(StatusCode::BAD_REQUEST, message.into())
}

impl From<Failure> for ApiError {
    fn from(failure: Failure) -> Self {
        invalid(failure.message)
    }
}

pub async fn show(State(engine): State<Arc<Engine>>) -> Result<Json<Setup>> {
    let settings = engine.settings(&Choices::new())?;
    let configured = Provider::configured(&settings).ok();
    let url = |provider: &Provider| {
        let own = settings.layers.var(provider.url_variable);
        let given = own.map_or(provider.default_url, |url| url.value.trim());
        // A URL from the environment may hold a password.
        config::http_url(given).map_or(given.to_owned(), |url| config::shown_url(&url))
    };
    let providers = PROVIDERS.iter().map(|provider| ProviderSetup {
        id: provider.id.into(),
        label: provider.label.into(),
        needs_key: provider.needs_key,
        key_file: config::choices::shown_file(),
        key_source: provider.key(&settings.layers).map(|key| key.source.to_string()),
        url: provider.takes_url().then(|| url(provider)),
    });
    Ok(Json(Setup {
        is_built_in: matches!(Spec::of(&settings), Ok(Spec::BuiltIn)),
        mode: settings.mode,
        provider: configured.map(|(provider, _)| provider.id.into()),
        model: configured.map_or(&*settings.model_name, |(_, model)| model).into(),
        providers: providers.collect(),
    }))
}

pub async fn models(
    State(engine): State<Arc<Engine>>,
    Body(choice): Body<ModelChoice>,
) -> Result<Json<Vec<String>>> {
    Ok(Json(tried(&engine, &choice)?.others().await?))
}

/// Stores the choice for the user, and loads the agent with it.
pub async fn choose(
    State(engine): State<Arc<Engine>>,
    Body(choice): Body<ModelChoice>,
) -> Result<Json<Setup>> {
    let (provider, mut choices) = choices_of(&engine, &choice)?;
    let is_forgetting = choice.key.as_deref() == Some("");
    match choice.model.as_deref().map(str::trim).filter(|model| !model.is_empty()) {
        None if is_forgetting => {}
        None => return Err(invalid("The model has no name. Choose one, or type it.")),
        Some(model) => {
            tried(&engine, &choice)?;
            choices.insert(config::MODEL_NAME.env.into(), format!("{}:{model}", provider.id));
        }
    }
    config::choices::store(&choices)
        .map_err(|why| ApiError(StatusCode::INTERNAL_SERVER_ERROR, why))?;
    engine.chosen.lock().extend(choices);
    engine.reload();
    show(State(engine)).await
}

fn tried(engine: &Engine, choice: &ModelChoice) -> Result<Model> {
    let (provider, choices) = choices_of(engine, choice)?;
    let settings = engine.settings(&choices)?;
    let endpoint =
        Endpoint::new(provider, choice.model.as_deref().unwrap_or_default(), &settings.layers)?;
    Ok(Model::new(endpoint, &settings)?)
}

fn choices_of(engine: &Engine, choice: &ModelChoice) -> Result<(&'static Provider, Choices)> {
    let provider = Provider::named(&choice.provider)
        .ok_or_else(|| invalid(format!("There is no provider {:?}.", choice.provider)))?;
    if [&choice.model, &choice.key, &choice.url]
        .into_iter()
        .flatten()
        .any(|text| text.len() > VALUE_BYTES)
    {
        return Err(invalid(format!(
            "A name, key or URL is over {VALUE_BYTES} bytes. Copy it again."
        )));
    }
    let (mut choices, key_variable) = (Choices::new(), provider.key_variables[0].to_owned());
    if let Some(url) = choice.url.as_deref().map(str::trim) {
        if !provider.takes_url() {
            return Err(invalid(format!(
                "{} takes its URL from {}.",
                provider.label, provider.url_variable
            )));
        }
        let layers = engine.settings(&Choices::new())?.layers;
        let origin = |url: &str| {
            config::http_url(url).map_or(url.to_owned(), |url| url.origin().ascii_serialization())
        };
        // A stored key is for the server that it was entered with.
        if layers.var(provider.url_variable).is_none_or(|old| origin(&old.value) != origin(url)) {
            choices.insert(key_variable.clone(), String::new());
        }
        choices.insert(provider.url_variable.into(), url.into());
    }
    choices.extend(choice.key.as_deref().map(|key| (key_variable, key.trim().to_owned())));
    Ok((provider, choices))
}
