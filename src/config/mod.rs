//! Settings, and the layers that they come from.

mod files;
mod layers;

use std::path::{Path, PathBuf};
use std::time::Duration;

use url::Url;

pub use layers::{Layers, Sourced};

use crate::protocol::Failure;

/// A setting's variable and its key in TOML files.
#[derive(Clone, Copy, Debug)]
pub struct Key {
    pub env: &'static str,
    toml: &'static str,
    /// A fault in it stops the launch, since the next layer would mean another agent or token.
    strict: bool,
}

const fn key(env: &'static str, toml: &'static str) -> Key {
    Key { env, toml, strict: false }
}

pub const AGENT_SPEC: Key = Key { strict: true, ..key("LANGSTAGE_AGENT_SPEC", "agent.spec") };
pub const WORKSPACE_ROOT: Key = key("LANGSTAGE_WORKSPACE_ROOT", "workspace.root");
pub const STATE_DIR: Key = key("LANGSTAGE_STATE_DIR", "workspace.state_dir");
pub const JUPYTER_TOKEN: Key =
    Key { strict: true, ..key("LANGSTAGE_JUPYTER_TOKEN", "jupyter.token") };
pub const SERVER_URL: Key =
    Key { strict: true, ..key("LANGSTAGE_JUPYTER_SERVER_URL", "jupyter.server_url") };
pub const EXECUTE_TIMEOUT: Key = key("LANGSTAGE_EXECUTE_TIMEOUT", "jupyter.execute_timeout");
pub const MODEL_NAME: Key = key("LANGSTAGE_MODEL_NAME", "model.name");
pub const TEMPERATURE: Key = key("LANGSTAGE_MODEL_TEMPERATURE", "model.temperature");

const KEYS: [Key; 8] = [
    AGENT_SPEC,
    WORKSPACE_ROOT,
    STATE_DIR,
    JUPYTER_TOKEN,
    SERVER_URL,
    EXECUTE_TIMEOUT,
    MODEL_NAME,
    TEMPERATURE,
];

/// A fault that no lower layer may paper over. It names the place and the fix.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ConfigError(String);

#[derive(Clone)]
pub struct Settings {
    pub agent_spec: Option<Sourced<String>>,
    pub workspace_root: Option<PathBuf>,
    pub state_dir: Option<PathBuf>,
    jupyter_token: Option<String>,
    /// Only a configured server counts: without one, notebooks are files and kernels are ours.
    pub server_url: Option<Url>,
    pub execute_timeout: Duration,
    pub model_name: String,
    pub temperature: Option<f64>,
    /// Also the source of provider keys and URLs, and of the notes on what was ignored.
    pub layers: Layers,
}

impl Settings {
    pub fn load(cwd: &Path) -> Result<Self, ConfigError> {
        let mut layers = Layers::read(cwd)?;
        let text = |text: &str, _: &Path| Ok(text.to_owned());
        let model_name =
            layers.value(MODEL_NAME, text)?.unwrap_or_else(|| "anthropic:claude-sonnet-4-6".into());
        let hottest = if model_name.starts_with("anthropic:") { 1.0 } else { 2.0 };
        Ok(Self {
            agent_spec: layers.resolve(AGENT_SPEC, text)?,
            workspace_root: layers.value(WORKSPACE_ROOT, |text, base| Ok(path(text, base)))?,
            state_dir: layers.value(STATE_DIR, |text, base| Ok(path(text, base)))?,
            jupyter_token: layers.value(JUPYTER_TOKEN, text)?,
            server_url: layers.value(SERVER_URL, |text, _| http_url(text))?,
            execute_timeout: layers
                .value(EXECUTE_TIMEOUT, |text, _| seconds(text))?
                .unwrap_or(Duration::from_secs(300)),
            temperature: layers.value(TEMPERATURE, |text, _| {
                let number = text.parse().ok().filter(|number| (0.0..=hottest).contains(number));
                number.ok_or_else(|| format!("a number from 0 to {hottest}"))
            })?,
            model_name,
            layers,
        })
    }

    /// The configured token, or else the one that Jupyter's own variable holds.
    pub fn token(&self) -> Option<String> {
        self.jupyter_token
            .clone()
            .or_else(|| Some(self.layers.var("JUPYTER_TOKEN")?.value.trim().into()))
    }

    /// Every key and token that is set anywhere.
    pub fn secrets(&self) -> Vec<String> {
        let is_secret = |name: &str| name.ends_with("_API_KEY") || name.ends_with("_TOKEN");
        self.layers
            .all()
            .filter(|(name, _)| is_secret(name))
            .map(|(_, value)| value.trim().into())
            .collect()
    }
}

impl From<ConfigError> for Failure {
    fn from(error: ConfigError) -> Self {
        Self::new("BadSettings", error)
    }
}

/// Expands `~`, and takes a relative path from `base`.
pub fn path(text: &str, base: &Path) -> PathBuf {
    match (Path::new(text).strip_prefix("~"), dirs::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => base.join(text),
    }
}

/// A base URL, ending in `/` so that paths join under it. The error says what was expected.
pub fn http_url(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = url.ok_or("a URL that starts with http:// or https://")?;
    url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
    Ok(url)
}

fn seconds(text: &str) -> Result<Duration, String> {
    const A_YEAR: f64 = 365.0 * 24.0 * 3600.0;
    let seconds = text.parse().ok().filter(|seconds: &f64| *seconds > 0.0);
    Ok(Duration::from_secs_f64(seconds.ok_or("a number of seconds above 0")?.min(A_YEAR)))
}
