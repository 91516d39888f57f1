//! Copies to the clipboard of the machine that the user sits at.

use std::io::{self, Write};
use std::process::{Command, Stdio};

use crossterm::clipboard::CopyToClipboard;

#[derive(Default)]
pub struct Clipboard {
    /// On X11 the text lasts as long as this does.
    system: Option<arboard::Clipboard>,
}

impl Clipboard {
    /// Says how it was copied. Whether a terminal has taken it cannot be known.
    pub fn copy(&mut self, text: &str) -> &'static str {
        let is_set = |name| std::env::var_os(name).is_some();
        if self.system.is_none() && !is_set("SSH_CONNECTION") && !is_set("SSH_TTY") {
            self.system = arboard::Clipboard::new().ok();
        }
        let is_in_system = self.system.as_mut().is_some_and(|system| system.set_text(text).is_ok());
        // By default tmux ignores a program's OSC 52, but sends its own.
        if !is_set("TMUX") || through_tmux(text).is_err() {
            let _ = crossterm::execute!(io::stdout(), CopyToClipboard::to_clipboard_from(text));
        }
        if is_in_system { "to the clipboard" } else { "through the terminal (OSC 52)" }
    }
}

fn through_tmux(text: &str) -> io::Result<()> {
    let mut tmux = Command::new("tmux");
    tmux.args(["load-buffer", "-w", "-"]).stdout(Stdio::null()).stderr(Stdio::null());
    let mut tmux = tmux.stdin(Stdio::piped()).spawn()?;
    let written = tmux.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(text.as_bytes()));
    if tmux.wait()?.success() { written } else { Err(io::ErrorKind::Other.into()) }
}
