//! Which model to call, where, and with what key.

use genai::adapter::AdapterKind;
use genai::resolver::AuthData;
use genai::{Headers, ModelIden, ServiceTarget};
use url::Url;

use super::provider::{OLLAMA, OPENAI, PROVIDERS, Provider};
use crate::config::{self, Layers, Settings, Sourced};
use crate::protocol::Failure;

pub struct Endpoint {
    pub(super) provider: &'static Provider,
    pub(super) adapter: AdapterKind,
    pub(super) model: String,
    pub(super) url: Url,
    pub(super) key: Option<String>,
    pub(super) context_tokens: usize,
    url_source: Option<String>,
}

impl Provider {
    pub fn key<'a>(&self, layers: &'a Layers) -> Option<&'a Sourced<String>> {
        layers.first_of(self.key_variables)
    }

    /// The provider of the configured model, and the model's own name.
    pub fn configured(settings: &Settings) -> Result<(&'static Self, &str), Failure> {
        let name = &settings.model_name;
        Self::of_model(name, settings.layers.var("OPENAI_BASE_URL").is_some()).ok_or_else(|| {
            let known = PROVIDERS.each_ref().map(|provider| provider.id).join(", ");
            let message = format!(
                "The model {name:?} is not <provider>:<model>. Correct LANGSTAGE_MODEL_NAME, or \
                 use the model picker. The providers are {known}."
            );
            Failure::new("UnknownModel", message)
        })
    }
}

impl Endpoint {
    pub fn of(settings: &Settings) -> Result<Self, Failure> {
        let (provider, model) = Provider::configured(settings)?;
        Self::new(provider, model, &settings.layers)
    }

    pub fn new(provider: &'static Provider, model: &str, layers: &Layers) -> Result<Self, Failure> {
        let own_url = layers.var(provider.url_variable);
        let url = base_url(provider, own_url.map_or(provider.default_url, |url| url.value.trim()))?;
        let key = provider.key(layers).map(|key| key.value.trim().to_owned());
        let (variable, label) = (provider.key_variables[0], provider.label);
        // Servers that copy OpenAI's API, such as llama.cpp and vLLM, mostly want no key.
        if key.is_none() && provider.needs_key && !(provider.id == OPENAI && own_url.is_some()) {
            let message = format!(
                "{label} needs a key, and {variable} is not set. Set it in the environment or a .env \
                 file, or fill in the chat's API key field. A local model, or --demo, needs none."
            );
            return Err(Failure::new("MissingKey", message));
        }
        if key.as_ref().is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            let message =
                format!("{variable} has a space or another stray character. Copy it again.");
            return Err(Failure::new("KeyRejected", message));
        }
        // OpenAI's newer models combine tools with reasoning only in its Responses API.
        let wants_responses = provider.id == OPENAI
            && own_url.is_none()
            && matches!(AdapterKind::from_model(model), Ok(AdapterKind::OpenAIResp));
        let adapter = if wants_responses { AdapterKind::OpenAIResp } else { provider.adapter };
        let url_source = own_url.map(|url| url.source.to_string());
        // Ollama drops the start of a longer prompt without a word, so no refusal would teach it.
        let context_tokens = layers
            .var("OLLAMA_CONTEXT_LENGTH")
            .and_then(|length| length.value.trim().parse().ok())
            .filter(|length| provider.id == OLLAMA && *length > 0)
            .unwrap_or(provider.context_tokens);
        // Google's own lists name a model by its path.
        let model = model
            .strip_prefix("models/")
            .filter(|_| adapter == AdapterKind::Gemini)
            .unwrap_or(model);
        Ok(Self { provider, adapter, model: model.into(), url, key, context_tokens, url_source })
    }

    /// The model and where its requests go, for the user.
    pub fn describe(&self) -> String {
        let source =
            self.url_source.as_ref().map(|source| format!(" (from {source})")).unwrap_or_default();
        format!("{}:{} at {}{source}", self.provider.id, self.model, config::shown_url(&self.url))
    }

    /// Whether OpenAI itself answers, perhaps through a gateway. Its imitators refuse its extras.
    pub(super) fn is_openai(&self) -> bool {
        let is_theirs = (self.provider.id == OPENAI && self.url_source.is_none())
            || (self.model.starts_with("gpt-") && !self.model.starts_with("gpt-oss"));
        self.adapter == AdapterKind::OpenAIResp
            || (self.adapter == AdapterKind::OpenAI && is_theirs)
    }

    pub(super) fn base(&self) -> genai::resolver::Endpoint {
        genai::resolver::Endpoint::from_owned(self.url.to_string())
    }

    pub(super) fn target(&self) -> ServiceTarget {
        let auth = match &self.key {
            Some(key) => AuthData::Key(key.clone()),
            None => AuthData::RequestOverride {
                url: format!("{}chat/completions", self.url),
                headers: Headers::default(),
            },
        };
        // The library drops all up to the first `::`, which the names of tuned models hold.
        let namespace = if self.model.contains("::") { "own::" } else { "" };
        ServiceTarget {
            endpoint: self.base(),
            auth,
            model: ModelIden::new(self.adapter, format!("{namespace}{}", self.model)),
        }
    }
}

fn base_url(provider: &Provider, given: &str) -> Result<Url, Failure> {
    let bad = |expected| {
        let message = format!("{} must be {expected}.", provider.url_variable);
        Failure::new("BadModelUrl", message)
    };
    // Ollama's own variable is a host, perhaps with a port.
    let is_bare = provider.takes_url() && !given.is_empty() && !given.contains("://");
    let given = given.trim_end_matches('/').trim_end_matches("/chat/completions");
    let scheme = if provider.needs_key { "https" } else { "http" };
    let whole = if is_bare { format!("{scheme}://{given}") } else { given.to_owned() };
    let mut url = config::http_url(&whole).map_err(bad)?;
    if is_bare && provider.id == OLLAMA && url.port().is_none() {
        let _ = url.set_port(Some(11434));
    }
    let is_host_alone =
        provider.version_path.is_empty() && provider.takes_url() && url.path() == "/";
    let version_path = if is_host_alone { "v1/" } else { provider.version_path };
    if !url.path().ends_with(version_path) {
        url.set_path(&format!("{}{version_path}", url.path()));
    }
    Ok(url)
}
