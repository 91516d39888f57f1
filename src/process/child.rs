//! A child in a process group of its own, so that a terminal's Ctrl-C reaches only us.

use std::io;
use std::process::ExitStatus;

use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};

use super::platform::Group;

/// Dropping it kills the child.
pub struct Child {
    inner: tokio::process::Child,
    id: u32,
    group: Group,
    /// The write end of a piped stdin. Waiting for the child leaves it open.
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    pub stderr: Option<ChildStderr>,
}

/// Goes to the child's whole group.
#[derive(Clone, Copy)]
pub enum Signal {
    Interrupt,
    Kill,
}

impl Child {
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        Self::spawn_in(Group::default(), command, false)
    }

    /// Its whole group is killed when it is dropped, and when we are killed ourselves.
    pub fn spawn_tethered(command: &mut Command) -> io::Result<Self> {
        Self::spawn_in(Group::default(), command, true)
    }

    /// Tethered, and told how a Jupyter kernel is interrupted and learns of its parent's end.
    pub fn spawn_kernel(command: &mut Command) -> io::Result<Self> {
        Self::spawn_in(Group::for_kernel(command)?, command, true)
    }

    fn spawn_in(mut group: Group, command: &mut Command, is_tethered: bool) -> io::Result<Self> {
        let mut inner = group.spawn(command.kill_on_drop(true), is_tethered)?;
        Ok(Self {
            id: inner.id().expect("a new child has not been waited for"),
            group,
            stdin: inner.stdin.take(),
            stdout: inner.stdout.take(),
            stderr: inner.stderr.take(),
            inner,
        })
    }

    pub fn id(&self) -> u32 {
        self.id
    }

    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.inner.wait().await
    }

    /// Does nothing if no process is left to take it.
    pub fn signal(&mut self, signal: Signal) {
        self.group.signal(signal);
    }

    /// Asks the child alone to end in order, its own children too. Where there are no signals,
    /// Jupyter with our extension does so when its stdin closes.
    pub fn stop(&mut self) {
        if !self.group.ask_leader_to_stop() {
            self.stdin = None;
        }
    }
}
