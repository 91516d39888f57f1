use genai::adapter::AdapterKind;
use genai::resolver::AuthData;
use genai::{Headers, ModelIden, ServiceTarget};
use url::Url;

use crate::config::{self, Settings};
use crate::protocol::Failure;

pub(super) struct Provider {
    name: &'static str,
    adapter: AdapterKind,
    pub key_variable: &'static str,
    pub url_variable: &'static str,
    default_url: &'static str,
    /// What the provider's own SDK adds to the URL variable.
    version_path: &'static str,
    /// Servers that copy this API, such as llama.cpp and vLLM, mostly want no key.
    other_urls_need_no_key: bool,
}

const ANTHROPIC: Provider = Provider {
    name: "anthropic",
    adapter: AdapterKind::Anthropic,
    key_variable: "ANTHROPIC_API_KEY",
    url_variable: "ANTHROPIC_BASE_URL",
    default_url: "https://api.anthropic.com",
    version_path: "v1/",
    other_urls_need_no_key: false,
};

const OPENAI: Provider = Provider {
    name: "openai",
    adapter: AdapterKind::OpenAI,
    key_variable: "OPENAI_API_KEY",
    url_variable: "OPENAI_BASE_URL",
    default_url: "https://api.openai.com/v1",
    version_path: "",
    other_urls_need_no_key: true,
};

/// Which model to call, where, and with what key.
pub struct Endpoint {
    pub(super) provider: &'static Provider,
    pub(super) model: String,
    pub(super) url: Url,
    pub(super) key: Option<String>,
    url_source: Option<String>,
}

impl Endpoint {
    pub fn of(settings: &Settings) -> Result<Self, Failure> {
        let name = settings.model_name.as_str();
        let (provider, model) = match name.split_once(':') {
            Some((prefix, model)) => {
                let known = [&ANTHROPIC, &OPENAI]
                    .into_iter()
                    .find(|known| known.name.eq_ignore_ascii_case(prefix));
                let message = format!(
                    "The model {name:?} is not anthropic:<model> or openai:<model>. Correct \
                     LANGSTAGE_MODEL_NAME; for any OpenAI-compatible server use openai:<model> \
                     and set OPENAI_BASE_URL."
                );
                (
                    known
                        .filter(|_| !model.is_empty())
                        .ok_or(Failure::new("UnknownModel", message))?,
                    model,
                )
            }
            None => (if name.starts_with("claude") { &ANTHROPIC } else { &OPENAI }, name),
        };
        let own_url = settings.layers.var(provider.url_variable);
        let mut url =
            config::http_url(own_url.map_or(provider.default_url, |url| url.value.trim()))
                .map_err(|expected| {
                    Failure::new(
                        "BadModelUrl",
                        format!("{} must be {expected}.", provider.url_variable),
                    )
                })?;
        if !url.path().ends_with(provider.version_path) {
            url.set_path(&format!("{}{}", url.path(), provider.version_path));
        }
        let key = settings.layers.var(provider.key_variable).map(|key| key.value.trim().to_owned());
        if key.is_none() && !(provider.other_urls_need_no_key && own_url.is_some()) {
            let message = format!(
                "{} is not set, and the model {name} needs it. Set it in the environment or in a \
                 .env file. For a local model, set LANGSTAGE_MODEL_NAME=openai:<model> and \
                 OPENAI_BASE_URL. To look around with no key, start with --demo.",
                provider.key_variable
            );
            return Err(Failure::new("MissingKey", message));
        }
        Ok(Self {
            provider,
            model: model.into(),
            url,
            key,
            url_source: own_url.map(|url| url.source.to_string()),
        })
    }

    /// The model and where its requests go, for the user.
    pub fn describe(&self) -> String {
        let source =
            self.url_source.as_ref().map(|source| format!(" (from {source})")).unwrap_or_default();
        format!("{}:{} at {}{source}", self.provider.name, self.model, config::shown_url(&self.url))
    }

    pub(super) fn target(&self) -> ServiceTarget {
        let auth = match &self.key {
            Some(key) => AuthData::Key(key.clone()),
            None => AuthData::RequestOverride {
                url: format!("{}chat/completions", self.url),
                headers: Headers::default(),
            },
        };
        ServiceTarget {
            endpoint: genai::resolver::Endpoint::from_owned(self.url.to_string()),
            auth,
            model: ModelIden::new(self.provider.adapter, self.model.clone()),
        }
    }
}
