//! Linux and macOS. `windows.rs` has the same items.

use std::fs::{DirBuilder, File, Metadata};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, fchown};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use rustix::process::{self as system, Pid};
use tokio::process::{Child, Command};

use super::Signal;

pub const PYTHON: &str = "python3";
/// A lock on a file keeps out no reader.
pub const LOCKS_ARE_ADVISORY: bool = true;
/// Linux watches one folder at a time, from a small allowance, which hidden trees must not use up.
pub const WATCHES_SINGLE_FOLDERS: bool = cfg!(target_os = "linux");

#[derive(Default)]
pub(super) struct Group {
    leader: Option<Pid>,
    tether: Option<Child>,
}

impl Group {
    pub fn for_kernel(command: &mut Command) -> io::Result<Self> {
        command.env("JPY_PARENT_PID", std::process::id().to_string());
        Ok(Self::default())
    }

    pub fn spawn(&mut self, command: &mut Command, is_tethered: bool) -> io::Result<Child> {
        let child = command.process_group(0).spawn()?;
        self.leader = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
        self.tether = self.leader.filter(|_| is_tethered).and_then(tether);
        Ok(child)
    }

    pub fn signal(&mut self, signal: Signal) {
        let signal = match signal {
            Signal::Interrupt => system::Signal::INT,
            Signal::Kill => system::Signal::KILL,
        };
        let _ = self.leader.map(|group| system::kill_process_group(group, signal));
    }

    pub fn ask_leader_to_stop(&self) -> bool {
        self.leader.map(|leader| system::kill_process(leader, system::Signal::TERM)).is_some()
    }
}

/// A shell in the group, which waits for the end of a pipe that only we hold.
fn tether(group: Pid) -> Option<Child> {
    let mut shell = Command::new("/bin/sh");
    shell
        .args(["-c", "trap '' INT; read _; kill -KILL 0"])
        .process_group(group.as_raw_nonzero().get());
    shell.env_clear().stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
}

/// What to start for a program's name.
pub fn program(name: PathBuf) -> PathBuf {
    name
}

pub fn is_root() -> bool {
    system::geteuid().is_root()
}

/// Whether it belongs to the user or to root.
pub fn is_ours(file: &Path) -> bool {
    file.metadata().is_ok_and(|found| [0, system::geteuid().as_raw()].contains(&found.uid()))
}

/// Only root can give a file away, and anyone can keep a group that they are in.
pub fn copy_owner(old: &Metadata, new: &File) {
    let _ = fchown(new, is_root().then(|| old.uid()), Some(old.gid()));
}

pub fn create_private_folders(folder: &Path) -> io::Result<()> {
    DirBuilder::new().mode(0o700).recursive(true).create(folder)
}

pub fn over_socket(client: reqwest::ClientBuilder, socket: &Path) -> reqwest::ClientBuilder {
    client.unix_socket(socket)
}

pub fn jupyter_user_data() -> Option<PathBuf> {
    match cfg!(target_os = "macos") {
        true => Some(dirs::home_dir()?.join("Library/Jupyter")),
        false => Some(dirs::data_dir()?.join("jupyter")),
    }
}

pub fn jupyter_system_data() -> Vec<PathBuf> {
    ["/usr/local/share/jupyter", "/usr/share/jupyter"].map(PathBuf::from).into()
}

/// Starts to listen at once, and resolves on Ctrl-C, SIGTERM or a closed terminal.
pub fn stop_requested() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    // A write past `ulimit -f` then fails like one to a full disk, where it would end us.
    drop(signal(SignalKind::from_raw(libc::SIGXFSZ))?);
    let mut hangup = (!ignores_hangup()).then(|| signal(SignalKind::hangup())).transpose()?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            Some(()) = async { hangup.as_mut()?.recv().await } => {}
        }
    })
}

/// True under `nohup`, whose choice a handler would undo.
fn ignores_hangup() -> bool {
    // SAFETY: all zeroes is a valid `sigaction`, and a null action only reads the current one.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut current);
        current.sa_sigaction == libc::SIG_IGN
    }
}
