//! Takes our own options out of the command line, wherever they stand. The rest is JupyterLab's.

use crate::agent::spec;
use crate::config::{Source, Sourced};
use crate::launcher::{JupyterArguments, split};

pub enum Mode {
    Help,
    Version,
    ShowConfig {
        as_json: bool,
    },
    Verify,
    ServeCheck,
    CheckConnection,
    Ask(String),
    Lab(JupyterArguments),
    /// How the server extension starts us.
    Engine,
    /// How the tool stubs start us in a script.
    Tools,
}

pub struct Options {
    pub mode: Mode,
    pub agent: Option<Sourced<String>>,
}

pub fn demo() -> Sourced<String> {
    Sourced { value: spec::ECHO_DEMO.into(), source: Source::Flag("--demo") }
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
        } else if arguments == ["--tools"] {
            return only(Mode::Tools);
        }

        let (mut spec, mut prompt, mut switches, mut others) = (None, None, Vec::new(), Vec::new());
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
                (
                    "--demo" | "--show-config" | "--verify" | "--serve-check"
                    | "--check-connection",
                    None,
                ) => switches.push(argument),
                _ => others.push(argument),
            }
        }
        let is_on = |switch| switches.iter().any(|given| given == switch);
        let agent = match (spec, is_on("--demo")) {
            (Some(_), true) => {
                return Err("--demo and --agent each choose the agent. Give only one.".into());
            }
            (Some(given), _) => {
                spec::split(&given)?;
                Some(Sourced { value: given, source: Source::Flag("-a/--agent") })
            }
            (None, true) => Some(demo()),
            (None, false) => None,
        };
        let mode = match prompt {
            _ if is_on("--show-config") => {
                Mode::ShowConfig { as_json: others.iter().any(|other| other == "--json") }
            }
            _ if is_on("--verify") => refuse_strays(&others).map(|()| Mode::Verify)?,
            _ if is_on("--serve-check") => Mode::ServeCheck,
            _ if is_on("--check-connection") => Mode::CheckConnection,
            Some(prompt) => refuse_strays(&others).map(|()| Mode::Ask(prompt))?,
            None => Mode::Lab(JupyterArguments::parse(others).map_err(|error| error.to_string())?),
        };
        Ok(Self { mode, agent })
    }
}

/// With no JupyterLab to take it, a mistyped option or an unquoted word would be lost, and another
/// agent or prompt would run. Options that only say how to serve can do no harm.
fn refuse_strays(others: &[String]) -> Result<(), String> {
    const SWITCHES: [&str; 3] = ["--no-browser", "--allow-root", "--debug"];
    let mut others = others.iter();
    while let Some(other) = others.next() {
        let (name, joined) = split(other);
        let is_setting =
            matches!(name, "--port" | "--ip") || (name.starts_with("--") && name.contains('.'));
        if is_setting && joined.is_none() {
            others.next();
        } else if !is_setting && !SWITCHES.contains(&name) {
            return Err(format!(
                "{name:?} has no meaning without JupyterLab. Check its spelling, and put quotes around the prompt."
            ));
        }
    }
    Ok(())
}
