//! Finds and reads `.env` and TOML files. No message quotes a line, which may hold a secret.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use toml::de::{DeTable, DeValue};

use super::keys::{Key, all_keys};
use super::layers::{Layer, Layers, Source, Sourced};
use super::{Issue, IssueKind, choices, dotenv};
use crate::process::platform;

/// The first file of this name from `cwd` upward. In a shared folder such as `/tmp` anyone can
/// leave one, so above `cwd` it must be the user's or root's.
pub fn nearest(cwd: &Path, name: &str, found: &mut Layers) -> Option<PathBuf> {
    cwd.ancestors().map(|folder| folder.join(name)).filter(|file| file.is_file()).find(|file| {
        let counts = file.parent() == Some(cwd) || platform::is_ours(file);
        if !counts {
            found.fault(false, format!("{}, which another user owns", file.display()));
        }
        counts
    })
}

/// A file that cannot be read may name the agent, so that is a strict fault.
pub(super) fn read(file: &Path, found: &mut Layers) -> String {
    let bytes = std::fs::read(file).inspect_err(|error| {
        found.fault(true, format!("{} cannot be read: {error}", file.display()))
    });
    encoding_rs::UTF_8.decode(&bytes.unwrap_or_default()).0.into_owned()
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}

fn names_strict_key(names: impl Fn(&Key) -> bool) -> bool {
    all_keys().any(|key| key.strict && names(&key))
}

pub fn dotenv(file: &Path, found: &mut Layers) -> Layer {
    let parsed = dotenv::parse(&read(file, found));
    for (number, line) in parsed.bad_lines {
        let what = format!(
            "{}, line {number}: expected NAME=value, with any quote closed",
            file.display()
        );
        found.fault(names_strict_key(|key| line.contains(key.env)), what);
    }
    let sourced = |(name, value): (String, String)| {
        (name.clone(), Sourced { value, source: Source::Dotenv { name, file: file.into() } })
    };
    parsed.values.into_iter().map(sourced).collect()
}

pub fn toml(file: &Path, found: &mut Layers) -> Layer {
    let text = read(file, found);
    let parsed = DeTable::parse(&text).map_err(|error| {
        format!(
            "line {}: {}",
            line_at(&text, error.span().map_or(0, |span| span.start)),
            error.message()
        )
    });
    found.toml_files.push(file.into());
    match parsed {
        Ok(top) => {
            for (name, value) in configurable(&text) {
                found.configurable.entry(name).or_insert(value);
            }
            settings(top.get_ref(), "", (file, &text), found)
        }
        Err(error) => {
            let sets = |key: &Key| {
                let name = key.toml.rsplit('.').next().unwrap_or_default();
                let mut settings = text.lines().filter(|line| !line.trim_start().starts_with('#'));
                settings.any(|line| {
                    let left = line.split('=').next().unwrap_or_default();
                    left.split(|c: char| !c.is_alphanumeric() && c != '_').any(|word| word == name)
                })
            };
            found.issues.push(Issue {
                message: format!("{}, {error}", file.display()),
                kind: IssueKind::MalformedToml { path: file.display().to_string(), error },
                is_fatal: names_strict_key(sets),
            });
            Layer::new()
        }
    }
}

fn configurable(text: &str) -> Map<String, Value> {
    let mut top = toml::from_str::<Value>(text).unwrap_or_default();
    top["configurable"].as_object_mut().map(std::mem::take).unwrap_or_default()
}

fn settings(
    table: &DeTable,
    prefix: &str,
    (file, text): (&Path, &str),
    found: &mut Layers,
) -> Layer {
    let mut layer = Layer::new();
    for (name, value) in table {
        let name = format!("{prefix}{}", name.get_ref());
        let source = Source::Toml {
            key: name.clone(),
            file: file.into(),
            line: line_at(text, value.span().start),
        };
        match (all_keys().find(|key| key.toml == name), value.get_ref()) {
            (Some(key), given) => match as_text(key, given) {
                Some(value) => drop(layer.insert(key.env.into(), Sourced { value, source })),
                None => found.refuse(key, &source, None, &format!("of the type of {}", key.sample)),
            },
            _ if name == "mcp" && file == choices::folder().join("config.toml") => {}
            _ if name == "mcp" => found
                .fault(false, format!("{source}: only your own config.toml can list MCP servers")),
            _ if name == "configurable" => {}
            (None, DeValue::Table(inner)) => {
                layer.extend(settings(inner, &format!("{name}."), (file, text), found))
            }
            (None, _) => found.issues.push(unknown(name, &source)),
        }
    }
    layer
}

/// The value as a variable would spell it.
fn as_text(key: Key, value: &DeValue) -> Option<String> {
    match value {
        DeValue::String(text) => Some(text.to_string()),
        _ if key.strict => None,
        DeValue::Integer(number) => Some(number.to_string()),
        DeValue::Float(number) => Some(number.to_string()),
        DeValue::Boolean(switch) => Some(switch.to_string()),
        DeValue::Array(items) if key.is_list() => {
            let items = items.iter().map(|item| item.get_ref().as_str());
            Some(items.collect::<Option<Vec<_>>>()?.join(","))
        }
        _ => None,
    }
}

fn unknown(key: String, source: &Source) -> Issue {
    const LIKE_ENOUGH: f64 = 0.75;
    let last = |name: &str| name.rsplit('.').next().unwrap_or_default().to_lowercase();
    let likeness = |known: Key| {
        let spelling = strsim::normalized_damerau_levenshtein(known.toml, &key.to_lowercase());
        let is_misplaced = [&*last(known.toml), known.field].contains(&&*last(&key));
        (spelling + f64::from(u8::from(is_misplaced)), known.toml)
    };
    let best = all_keys().map(likeness).max_by(|one, other| one.0.total_cmp(&other.0));
    let did_you_mean = best.filter(|(likeness, _)| *likeness >= LIKE_ENOUGH).map(|(_, name)| name);
    let hint = did_you_mean.map(|name| format!(", but there is {name}")).unwrap_or_default();
    Issue {
        message: format!("{source}: no such setting{hint}"),
        kind: IssueKind::UnknownTomlKey { key, did_you_mean },
        is_fatal: false,
    }
}
