use std::collections::BTreeMap;
use std::ops::Range;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::protocol::decode;

/// The members of a JSON object, each as a slice of the object's text.
#[derive(Default)]
pub struct Fields<'a>(pub BTreeMap<String, &'a RawValue>);

impl<'a> Fields<'a> {
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(text).map(Self)
    }

    pub fn raw(&self, key: &str) -> Option<&'a str> {
        self.0.get(key).map(|value| value.get())
    }

    /// The member as `T`, or `None` if it is missing or has another shape.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        decode(self.raw(key)?)
    }

    pub fn object(&self, key: &str) -> Fields<'a> {
        self.raw(key).and_then(|text| Self::parse(text).ok()).unwrap_or_default()
    }

    pub fn list(&self, key: &str) -> Option<Vec<&'a RawValue>> {
        serde_json::from_str(self.raw(key)?).ok()
    }

    pub fn text(&self, key: &str) -> Option<String> {
        multiline(self.raw(key)?)
    }
}

/// Reads nbformat's multi-line string, which is a string or a list of them.
pub fn multiline(json: &str) -> Option<String> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Multiline {
        Whole(String),
        Lines(Vec<String>),
    }
    Some(match decode(json)? {
        Multiline::Whole(text) => text,
        Multiline::Lines(lines) => lines.concat(),
    })
}

/// Where `part`, a slice of `whole`, lies in it.
pub fn span(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}
