//! Keeps the values of keys, tokens and passwords out of text.

use std::borrow::Cow;
use std::sync::Arc;

use parking_lot::{RwLock, RwLockReadGuard};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// How the name of a variable that holds a secret ends.
const ENDINGS: [&str; 9] = [
    "API_KEY",
    "APIKEY",
    "ACCESS_KEY",
    "SECRET_KEY",
    "PRIVATE_KEY",
    "SECRET",
    "TOKEN",
    "PASSWORD",
    "PASSWD",
];

/// Its copies share their values.
#[derive(Clone, Default)]
pub struct Secrets(Arc<RwLock<Vec<Masking>>>);

struct Masking {
    plain: String,
    masked: String,
}

impl Secrets {
    /// Takes note of a variable, if its name says that it is secret or its URL has a password.
    pub fn add_variable(&self, name: &str, value: &str) {
        let upper = name.to_uppercase();
        if ENDINGS.iter().any(|ending| upper.ends_with(ending)) {
            self.add(name, value);
        } else if let Some(url) = value.contains('@').then(|| url::Url::parse(value).ok()).flatten()
            && let Some(password) = url.password()
        {
            self.insert(name, password, &[(":".into(), "@")]);
        }
    }

    /// A value that could be an ordinary word, such as `postgres`, is masked only beside its name.
    pub fn add(&self, name: &str, value: &str) {
        let value = value.trim();
        let is_mixed = value.contains(char::is_alphabetic) && value.contains(char::is_numeric);
        if value.len() >= 12 || (value.len() >= 8 && is_mixed) {
            self.insert(name, value, &[(String::new(), "")]);
        } else if !value.is_empty() {
            let forms = [("=", ""), (" ", "\n"), (": ", "\n"), ("': '", "'"), ("\": \"", "\"")];
            self.insert(name, value, &forms.map(|(gap, end)| (format!("{name}{gap}"), end)));
        }
    }

    fn insert(&self, name: &str, value: &str, forms: &[(String, &str)]) {
        let mut all = self.0.write();
        for (start, end) in forms {
            let plain = format!("{start}{value}{end}");
            if all.iter().all(|known| known.plain != plain) {
                // The environment and `.env` may give one name two values, which `restore` must tell apart.
                let labels =
                    [name.to_owned()].into_iter().chain((2..).map(|n| format!("{name}#{n}")));
                let mut masks = labels.map(|label| format!("{start}[masked:{label}]{end}"));
                let masked = masks.find(|mask| all.iter().all(|known| known.masked != *mask));
                all.extend(masked.map(|masked| Masking { plain, masked }));
            }
        }
        // One secret may be part of another.
        all.sort_by_key(|masking| std::cmp::Reverse(masking.plain.len()));
    }

    fn all(&self) -> RwLockReadGuard<'_, Vec<Masking>> {
        self.0.read()
    }

    /// Mask a text before cutting it, since part of a value is not recognised.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.all().iter().fold(text.into(), |text, Masking { plain, masked }| {
            match memchr::memmem::find(text.as_bytes(), plain.as_bytes()) {
                Some(_) => text.replace(plain, masked).into(),
                None => text,
            }
        })
    }

    /// The JSON of `value`, with its strings masked.
    pub fn to_json(&self, value: &impl Serialize) -> serde_json::Result<String> {
        let json = serde_json::to_string(value)?;
        if !self.may_be_in(&json) {
            return Ok(json);
        }
        let mut value = serde_json::to_value(value)?;
        self.mask_strings(&mut value);
        Ok(value.to_string())
    }

    /// What `json` holds, with its strings masked.
    pub fn parse_json<T: DeserializeOwned>(&self, json: &str) -> serde_json::Result<T> {
        if !self.may_be_in(json) {
            return serde_json::from_str(json);
        }
        let mut value = serde_json::from_str(json)?;
        self.mask_strings(&mut value);
        serde_json::from_value(value)
    }

    /// Writers of JSON differ in what they escape, but all leave ASCII letters and digits alone.
    fn may_be_in(&self, json: &str) -> bool {
        self.all().iter().any(|Masking { plain, .. }| {
            let mut runs = plain.split(|letter: char| !letter.is_ascii_alphanumeric());
            runs.all(|run| memchr::memmem::find(json.as_bytes(), run.as_bytes()).is_some())
        })
    }

    pub fn mask_strings(&self, value: &mut Value) {
        match value {
            Value::String(text) => {
                if let Cow::Owned(masked) = self.mask(text) {
                    *text = masked;
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_strings(item)),
            Value::Object(members) => members.values_mut().for_each(|item| self.mask_strings(item)),
            _ => {}
        }
    }

    /// A model rewrites what it was shown, masks and all. This puts back the values that `old` had.
    pub fn restore(&self, new: &str, old: &str) -> String {
        let all = self.all();
        let present = all.iter().filter(|masking| old.contains(&masking.plain));
        present.fold(new.to_owned(), |text, Masking { plain, masked }| text.replace(masked, plain))
    }

    /// The length of the end of a streamed text that more text could turn into a secret.
    pub fn undecided(&self, text: &str) -> usize {
        let started = |Masking { plain, .. }: &Masking| {
            let mut lengths = plain.char_indices().map(|(length, _)| length).rev();
            lengths.find(|length| text.ends_with(&plain[..*length]))
        };
        self.all().iter().filter_map(started).max().unwrap_or(0)
    }
}
