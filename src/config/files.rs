//! Finds and reads `.env` and TOML files. No message quotes a line, which may hold a secret.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use toml::de::{DeTable, DeValue};

use super::layers::{Layer, Sourced};
use super::{ConfigError, KEYS, Key};

/// The first file of this name from `cwd` upward. In a shared folder such as `/tmp` anyone can
/// leave one, so above `cwd` it must be the user's or root's.
pub fn nearest(cwd: &Path, name: &str, notes: &mut Vec<String>) -> Option<PathBuf> {
    cwd.ancestors().map(|folder| folder.join(name)).filter(|file| file.is_file()).find(|file| {
        let counts = file.parent() == Some(cwd) || is_ours(file);
        notes.extend(
            (!counts).then(|| format!("ignored {}, which another user owns.", file.display())),
        );
        counts
    })
}

#[cfg(unix)]
fn is_ours(file: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    file.metadata()
        .is_ok_and(|found| [0, rustix::process::geteuid().as_raw()].contains(&found.uid()))
}

#[cfg(not(unix))]
fn is_ours(_: &Path) -> bool {
    true
}

fn read(file: &Path) -> Result<String, ConfigError> {
    let bytes = std::fs::read(file).map_err(|error| {
        ConfigError(format!("{} cannot be read: {error}. Check its permissions.", file.display()))
    })?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

fn place(file: &Path, text: &str, offset: usize) -> String {
    let line = 1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count();
    format!("{}, line {line}", file.display())
}

/// Stops on a fault that touches a strict key, and notes any other.
fn fault(is_strict: bool, what: String, notes: &mut Vec<String>) -> Result<(), ConfigError> {
    if is_strict {
        return Err(ConfigError(format!("{what}. Correct it and start again.")));
    }
    notes.push(format!("ignored {what}."));
    Ok(())
}

fn names_strict_key(names: impl Fn(&Key) -> bool) -> bool {
    KEYS.iter().any(|key| key.strict && names(key))
}

pub fn dotenv(file: &Path, cwd: &Path, notes: &mut Vec<String>) -> Result<Layer, ConfigError> {
    let text = read(file)?;
    let mut values = HashMap::new();
    for item in dotenvy::from_read_iter(text.as_bytes()) {
        match item {
            Ok((name, value)) => {
                let source = format!("{name} in {}", file.display());
                values.insert(name, Sourced { value, source });
            }
            Err(dotenvy::Error::LineParse(part, _)) => {
                let offset = text.find(part.trim()).unwrap_or_default();
                let line = &text[text[..offset].rfind('\n').map_or(0, |newline| newline + 1)..];
                let line = line.lines().next().unwrap_or_default();
                let what = format!(
                    "{}: expected NAME=value, with quotes around a value that has spaces",
                    place(file, &text, offset)
                );
                fault(names_strict_key(|key| line.contains(key.env)), what, notes)?;
            }
            Err(error) => {
                return Err(ConfigError(format!("{} cannot be read: {error}.", file.display())));
            }
        }
    }
    Ok(Layer { base: cwd.into(), values })
}

pub fn toml(file: &Path, notes: &mut Vec<String>) -> Result<Layer, ConfigError> {
    let text = read(file)?;
    let mut layer = Layer { base: file.parent().unwrap_or(file).into(), values: HashMap::new() };
    let top = match DeTable::parse(&text) {
        Ok(top) => top.into_inner(),
        Err(error) => {
            let sets = |key: &Key| {
                let name = key.toml.rsplit('.').next().unwrap_or_default();
                let mut settings = text.lines().filter(|line| !line.trim_start().starts_with('#'));
                settings.any(|line| line.split('=').next().is_some_and(|left| left.contains(name)))
            };
            let place = place(file, &text, error.span().map_or(0, |span| span.start));
            fault(names_strict_key(sets), format!("{place}: {}", error.message()), notes)?;
            return Ok(layer);
        }
    };
    let mut pending: Vec<_> =
        top.iter().map(|(name, value)| (name.get_ref().to_string(), value)).collect();
    while let Some((name, value)) = pending.pop() {
        let source = format!("{name} in {}", place(file, &text, value.span().start));
        let value = match (KEYS.iter().find(|key| key.toml == name), value.get_ref()) {
            (None, _) if name == "configurable" => continue,
            (None, DeValue::Table(table)) => {
                pending.extend(
                    table
                        .iter()
                        .map(|(inner, value)| (format!("{name}.{}", inner.get_ref()), value)),
                );
                continue;
            }
            (None, _) => Err((false, "no such setting")),
            (Some(key), DeValue::String(value)) => Ok((key, value.to_string())),
            (Some(key), DeValue::Integer(value)) if !key.strict => Ok((key, value.to_string())),
            (Some(key), DeValue::Float(value)) if !key.strict => Ok((key, value.to_string())),
            (Some(key), _) => Err((key.strict, "the value has the wrong type")),
        };
        match value {
            Ok((key, value)) => {
                drop(layer.values.insert(key.env.into(), Sourced { value, source }))
            }
            Err((is_strict, why)) => fault(is_strict, format!("{source}: {why}"), notes)?,
        }
    }
    Ok(layer)
}
