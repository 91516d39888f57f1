//! `.env` as python-dotenv reads it, since users share the file with their Python code. Rust's
//! readers follow the shell, which refuses `A=two words` and `A=C:\data`, and empties `A=$ecret`.

use std::collections::HashMap;

use regex::{Captures, Regex};

const SETTING: &str = r#"\A(?:export[ \t]+)?([^=#\s]+)[^\S\n]*=[^\S\n]*(?:'((?:\\.|[^'])*)'[ \t]*(?:#.*)?|"((?:\\.|[^"])*)"[ \t]*(?:#.*)?|([^'"\s].*)?)(?:\n|\z)"#;

/// References to references can double a value on each line.
const REFERENCE_BYTES: usize = 128 << 10;

#[derive(Debug, Default, PartialEq)]
pub struct Dotenv {
    pub values: HashMap<String, String>,
    /// The number and text of each line that is neither a setting nor a comment.
    pub bad_lines: Vec<(usize, String)>,
}

pub fn parse(text: &str) -> Dotenv {
    let [setting, comment, single, double, reference] = [
        SETTING,
        r"(?:\A|\s+)#.*",
        r"\\([\\'])",
        r#"\\([\\'"nrt])"#,
        r"\$\{([^}:]*)(?::-([^}]*))?\}",
    ]
    .map(|pattern| Regex::new(pattern).expect("the pattern is valid"));
    let unescape =
        |found: &Captures| found[1].replace('n', "\n").replace('r', "\r").replace('t', "\t");
    let (text, mut parsed) = (text.replace("\r\n", "\n").replace('\r', "\n"), Dotenv::default());
    let (mut rest, mut counted, mut number) = (text.trim_start(), 0, 1);
    while let Some(line) = rest.lines().next() {
        let found = setting.captures(rest);
        if let Some(found) = &found {
            let value = match (found.get(2), found.get(3), found.get(4)) {
                (Some(quoted), ..) => single.replace_all(quoted.as_str(), unescape),
                (_, Some(quoted), _) => double.replace_all(quoted.as_str(), unescape),
                (.., bare) => comment.replace(bare.map_or("", |bare| bare.as_str().trim_end()), ""),
            };
            let value = reference.replace_all(&value, |name: &Captures| {
                let known =
                    std::env::var(&name[1]).ok().or_else(|| parsed.values.get(&name[1]).cloned());
                known
                    .filter(|value| value.len() <= REFERENCE_BYTES)
                    .unwrap_or_else(|| name.get(2).map_or("", |default| default.as_str()).into())
            });
            parsed.values.insert(found[1].into(), value.into_owned());
        } else if !line.starts_with('#') {
            let start = text.len() - rest.len();
            number += text[counted..start].matches('\n').count();
            counted = start;
            parsed.bad_lines.push((number, line.into()));
        }
        rest = rest[found.map_or(line.len(), |found| found[0].len())..].trim_start();
    }
    parsed
}
