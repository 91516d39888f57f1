//! Takes our own options out of the command line, wherever they stand. The rest is JupyterLab's.

use crate::agent;
use crate::config::Sourced;
use crate::launcher::{JupyterArguments, split};

pub enum Mode {
    Help,
    Version,
    CheckConnection,
    Ask(String),
    Lab(JupyterArguments),
    /// How the server extension starts us.
    Engine,
}

pub struct Options {
    pub mode: Mode,
    pub agent: Option<Sourced<String>>,
}

impl Options {
    /// With several modes, the first in [`Mode`] wins. The error is a message on bad usage.
    pub fn parse(arguments: Vec<String>) -> Result<Self, String> {
        let has =
            |names: &[&str]| arguments.iter().any(|argument| names.contains(&argument.as_str()));
        let only = |mode| Ok(Self { mode, agent: None });
        if has(&["-h", "--help"]) {
            return only(Mode::Help);
        } else if has(&["-V", "--version"]) {
            return only(Mode::Version);
        } else if arguments == ["--engine"] {
            return only(Mode::Engine);
        }

        let (mut spec, mut prompt, mut is_demo, mut is_check, mut others) =
            (None, None, false, false, Vec::new());
        let mut arguments = arguments.into_iter();
        while let Some(argument) = arguments.next() {
            let (name, joined) = split(&argument);
            let mut value = || {
                let value = joined
                    .map(str::to_owned)
                    .or_else(|| arguments.next().filter(|next| !next.starts_with('-')));
                value.ok_or_else(|| {
                    format!(
                        "{name} needs a value. Write {name}=VALUE for one that starts with a dash."
                    )
                })
            };
            match (name, joined) {
                ("-a" | "--agent", _) => spec = Some(value()?),
                ("--ask", _) => prompt = Some(value()?),
                ("--demo", None) => is_demo = true,
                ("--check-connection", None) => is_check = true,
                _ => others.push(argument),
            }
        }
        let agent = match (spec, is_demo) {
            (Some(_), true) => {
                return Err("--demo and --agent each choose the agent. Give only one.".into());
            }
            (Some(spec), _) if !agent::is_well_formed(&spec) => {
                return Err(format!(
                    "{spec:?} is not an agent spec. Write file.py:graph or module:graph."
                ));
            }
            (Some(spec), _) => {
                Some(Sourced { value: spec.trim().into(), source: "--agent".into() })
            }
            (None, true) => {
                Some(Sourced { value: agent::ECHO_DEMO.into(), source: "--demo".into() })
            }
            (None, false) => None,
        };
        let mode = match prompt {
            _ if is_check => Mode::CheckConnection,
            Some(prompt) => Mode::Ask(prompt),
            None => Mode::Lab(JupyterArguments::parse(others).map_err(|error| error.to_string())?),
        };
        Ok(Self { mode, agent })
    }
}
