use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{ConfigError, Key, files};

/// A value and where it was set, in words for the user.
#[derive(Clone, Debug)]
pub struct Sourced<T> {
    pub value: T,
    pub source: String,
}

/// The values of one place, by variable name.
#[derive(Clone)]
pub(super) struct Layer {
    /// What relative paths start from.
    pub base: PathBuf,
    pub values: HashMap<String, Sourced<String>>,
}

/// The environment, `.env`, `langstage.toml` and the global file, highest first.
#[derive(Clone)]
pub struct Layers {
    layers: Vec<Layer>,
    /// What was ignored, and why.
    pub notes: Vec<String>,
}

impl Layers {
    pub(super) fn read(cwd: &Path) -> Result<Self, ConfigError> {
        let variables = std::env::vars_os().filter_map(|(name, value)| {
            let (name, value) = (name.into_string().ok()?, value.into_string().ok()?);
            Some((name.clone(), Sourced { value, source: format!("the variable {name}") }))
        });
        let environment = Layer { base: cwd.into(), values: variables.collect() };
        let mut found = Self { layers: vec![environment], notes: Vec::new() };
        if let Some(file) = files::nearest(cwd, ".env", &mut found.notes) {
            found.layers.push(files::dotenv(&file, cwd, &mut found.notes)?);
        }
        let home = found.var("LANGSTAGE_CONFIG_HOME").map_or("~/.langstage", |home| &home.value);
        let global = Some(super::path(home, cwd).join("config.toml")).filter(|file| file.is_file());
        for file in
            files::nearest(cwd, "langstage.toml", &mut found.notes).into_iter().chain(global)
        {
            found.layers.push(files::toml(&file, &mut found.notes)?);
        }
        Ok(found)
    }

    fn candidates<'a>(
        layers: &'a [Layer],
        name: &str,
    ) -> impl Iterator<Item = (&'a Sourced<String>, &'a Path)> {
        let all = layers
            .iter()
            .filter_map(move |layer| Some((layer.values.get(name)?, layer.base.as_path())));
        all.filter(|(found, _)| !found.value.trim().is_empty())
    }

    /// A variable from the environment or `.env`. Empty counts as unset.
    pub fn var(&self, name: &str) -> Option<&Sourced<String>> {
        Self::candidates(&self.layers, name).map(|(found, _)| found).next()
    }

    pub(super) fn all(&self) -> impl Iterator<Item = (&str, &str)> {
        self.layers
            .iter()
            .flat_map(|layer| &layer.values)
            .map(|(name, found)| (name.as_str(), found.value.as_str()))
    }

    /// The highest value that `parse` accepts. Its error says what it expects.
    pub(super) fn resolve<T>(
        &mut self,
        key: Key,
        parse: impl Fn(&str, &Path) -> Result<T, String>,
    ) -> Result<Option<Sourced<T>>, ConfigError> {
        for (Sourced { value, source }, base) in Self::candidates(&self.layers, key.env) {
            match parse(value.trim(), base) {
                Ok(value) => return Ok(Some(Sourced { value, source: source.clone() })),
                Err(expected) if key.strict => {
                    return Err(ConfigError(format!("{source} must be {expected}.")));
                }
                Err(expected) => {
                    self.notes.push(format!("ignored {source}: {value:?} is not {expected}."))
                }
            }
        }
        Ok(None)
    }

    pub(super) fn value<T>(
        &mut self,
        key: Key,
        parse: impl Fn(&str, &Path) -> Result<T, String>,
    ) -> Result<Option<T>, ConfigError> {
        Ok(self.resolve(key, parse)?.map(|found| found.value))
    }
}
