//! Finds the port and the token among JupyterLab's options.

use super::LaunchError;

const PORT: [&str; 2] = ["--port", "--ServerApp.port"];
const TOKEN: [&str; 2] = ["--IdentityProvider.token", "--ServerApp.token"];

/// The options that are JupyterLab's. Each may be `--name value` or `--name=value`.
#[derive(Debug, Default)]
pub struct JupyterArguments {
    pub(super) port: Option<u16>,
    pub(super) token: Option<String>,
    /// The rest, in order.
    pub(super) others: Vec<String>,
}

impl JupyterArguments {
    pub fn parse(arguments: Vec<String>) -> Result<Self, LaunchError> {
        let (mut parsed, mut arguments) = (Self::default(), arguments.into_iter());
        while let Some(argument) = arguments.next() {
            let (name, joined) = split(&argument);
            if !PORT.contains(&name) && !TOKEN.contains(&name) {
                parsed.others.push(argument);
                continue;
            }
            let value = joined
                .map(str::to_owned)
                .or_else(|| arguments.next().filter(|next| !next.starts_with("--")));
            let value =
                value.ok_or_else(|| LaunchError::Usage(format!("{name} needs a value.")))?;
            if TOKEN.contains(&name) {
                // Jupyter's own docs write an empty token as '', which Windows shells pass on.
                parsed.token = Some(if matches!(value.as_str(), "''" | "\"\"") {
                    String::new()
                } else {
                    value
                });
            } else {
                let port = value.parse().ok().filter(|port| *port > 0);
                parsed.port = Some(port.ok_or_else(|| {
                    LaunchError::Usage(format!(
                        "{name} must be a whole number from 1 to 65535, not {value:?}."
                    ))
                })?);
            }
        }
        Ok(parsed)
    }

    pub(super) fn has(&self, names: &[&str]) -> bool {
        self.others.iter().any(|argument| names.contains(&split(argument).0))
    }

    /// The last value given under any of these names.
    pub(super) fn value(&self, names: &[&str]) -> Option<&str> {
        let position =
            self.others.iter().rposition(|argument| names.contains(&split(argument).0))?;
        split(&self.others[position]).1.or(self.others.get(position + 1).map(String::as_str))
    }
}

/// An option's name, and its value if `=` joins them.
pub fn split(argument: &str) -> (&str, Option<&str>) {
    argument.split_once('=').map_or((argument, None), |(name, value)| (name, Some(value)))
}
