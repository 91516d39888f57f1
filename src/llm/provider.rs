//! The providers, and how a model's name picks one.

use genai::adapter::AdapterKind;

pub struct Provider {
    pub id: &'static str,
    /// Other names for it, as LangChain has them.
    aliases: &'static [&'static str],
    pub label: &'static str,
    pub(super) adapter: AdapterKind,
    /// The first that is set counts.
    pub key_variables: &'static [&'static str],
    pub needs_key: bool,
    pub url_variable: &'static str,
    /// Empty if only the user can know it.
    pub default_url: &'static str,
    /// What the provider's own SDK adds to the URL variable.
    pub(super) version_path: &'static str,
    /// How the bare names of its models begin.
    families: &'static [&'static str],
    /// A size that its current chat models all have. A refusal corrects it.
    pub(super) context_tokens: usize,
}

const fn compatible(
    id: &'static str,
    label: &'static str,
    key_variables: &'static [&'static str],
    url_variable: &'static str,
    default_url: &'static str,
) -> Provider {
    Provider {
        id,
        aliases: &[],
        label,
        adapter: AdapterKind::OpenAI,
        key_variables,
        needs_key: true,
        url_variable,
        default_url,
        version_path: "",
        families: &[],
        context_tokens: 128_000,
    }
}

const ANTHROPIC: &str = "anthropic";
pub(super) const OPENAI: &str = "openai";
pub(super) const OLLAMA: &str = "ollama";
pub(super) const OPENROUTER: &str = "openrouter";

#[rustfmt::skip]
pub static PROVIDERS: [Provider; 15] = [
    Provider {
        adapter: AdapterKind::Anthropic, version_path: "v1/", families: &["claude"], context_tokens: 200_000,
        ..compatible(ANTHROPIC, "Anthropic", &["ANTHROPIC_API_KEY"], "ANTHROPIC_BASE_URL", "https://api.anthropic.com")
    },
    Provider {
        families: &["gpt-", "chatgpt", "o1", "o3", "o4"],
        ..compatible(OPENAI, "OpenAI", &["OPENAI_API_KEY"], "OPENAI_BASE_URL", "https://api.openai.com/v1")
    },
    Provider {
        aliases: &["gemini", "google_genai"], adapter: AdapterKind::Gemini, version_path: "v1beta/", families: &["gemini"], context_tokens: 200_000,
        ..compatible("google", "Google Gemini", &["GOOGLE_API_KEY", "GEMINI_API_KEY"], "GOOGLE_GEMINI_BASE_URL", "https://generativelanguage.googleapis.com")
    },
    // The library's own Ollama format keeps only one result of a reply's calls.
    Provider {
        needs_key: false, version_path: "v1/", context_tokens: 16_000,
        ..compatible(OLLAMA, "Ollama", &["OLLAMA_API_KEY"], "OLLAMA_HOST", "http://127.0.0.1:11434")
    },
    Provider {
        adapter: AdapterKind::OpenRouter,
        ..compatible(OPENROUTER, "OpenRouter", &["OPENROUTER_API_KEY"], "OPENROUTER_BASE_URL", "https://openrouter.ai/api/v1")
    },
    // It has a key of its own, so that OpenAI's is never sent to an address typed into the sidebar.
    Provider {
        needs_key: false,
        ..compatible("custom", "OpenAI-compatible server", &["LANGSTAGE_CUSTOM_API_KEY"], "LANGSTAGE_CUSTOM_BASE_URL", "")
    },
    Provider {
        aliases: &["azure"], version_path: "openai/v1/",
        ..compatible("azure_openai", "Azure OpenAI", &["AZURE_OPENAI_API_KEY"], "AZURE_OPENAI_ENDPOINT", "")
    },
    // The library's own Cohere format has no tools.
    Provider {
        families: &["command"],
        ..compatible("cohere", "Cohere", &["COHERE_API_KEY"], "COHERE_BASE_URL", "https://api.cohere.ai/compatibility/v1")
    },
    Provider {
        adapter: AdapterKind::DeepSeek, families: &["deepseek-"],
        ..compatible("deepseek", "DeepSeek", &["DEEPSEEK_API_KEY"], "DEEPSEEK_BASE_URL", "https://api.deepseek.com/v1")
    },
    Provider {
        adapter: AdapterKind::Fireworks, families: &["accounts/fireworks/"],
        ..compatible("fireworks", "Fireworks", &["FIREWORKS_API_KEY"], "FIREWORKS_BASE_URL", "https://api.fireworks.ai/inference/v1")
    },
    Provider {
        adapter: AdapterKind::Groq, version_path: "openai/v1/",
        ..compatible("groq", "Groq", &["GROQ_API_KEY"], "GROQ_BASE_URL", "https://api.groq.com")
    },
    Provider {
        aliases: &["mistralai"], adapter: AdapterKind::Mistral, families: &["mistral-", "ministral-", "magistral-", "codestral-", "devstral-"],
        ..compatible("mistral", "Mistral", &["MISTRAL_API_KEY"], "MISTRAL_BASE_URL", "https://api.mistral.ai/v1")
    },
    Provider {
        adapter: AdapterKind::Together,
        ..compatible("together", "Together", &["TOGETHER_API_KEY"], "TOGETHER_BASE_URL", "https://api.together.xyz/v1")
    },
    Provider {
        adapter: AdapterKind::Xai, families: &["grok"],
        ..compatible("xai", "xAI", &["XAI_API_KEY"], "XAI_BASE_URL", "https://api.x.ai/v1")
    },
    Provider {
        adapter: AdapterKind::OpenAIResp,
        ..compatible("openai_responses", "OpenAI, Responses API", &["OPENAI_API_KEY"], "OPENAI_BASE_URL", "https://api.openai.com/v1")
    },
];

impl Provider {
    pub fn named(name: &str) -> Option<&'static Self> {
        let is_it = |known: &&str| known.eq_ignore_ascii_case(name.trim());
        PROVIDERS.iter().find(|known| is_it(&known.id) || known.aliases.iter().any(is_it))
    }

    /// The provider and the model that `provider:model`, or a bare name, stands for.
    pub fn of_model(name: &str, has_openai_url: bool) -> Option<(&'static Self, &str)> {
        let (prefix, rest) = name.split_once(':').unwrap_or((name, ""));
        let is_ollama_tag =
            rest == "latest" || rest.starts_with(|first: char| first.is_ascii_digit());
        let named = Self::named(prefix).filter(|named| named.id != "mistral" || !is_ollama_tag);
        if let Some(provider) = named.filter(|_| name.contains(':')) {
            return (!rest.trim().is_empty()).then_some((provider, rest.trim()));
        }
        let family = PROVIDERS
            .iter()
            .find(|known| known.families.iter().any(|family| name.starts_with(family)));
        let id = match family {
            Some(family) if family.id == ANTHROPIC => ANTHROPIC,
            _ if !rest.is_empty() && !is_ollama_tag && !prefix.contains('/') => return None,
            _ if has_openai_url => OPENAI,
            _ if is_ollama_tag => OLLAMA,
            Some(family) => family.id,
            None if name.contains('/') => OPENROUTER,
            None => OLLAMA,
        };
        Some((Self::named(id)?, name))
    }

    /// Whether the sidebar asks where its server is.
    pub fn takes_url(&self) -> bool {
        self.default_url.is_empty() || self.id == OLLAMA
    }
}
