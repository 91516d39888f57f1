//! Windows. `unix.rs` has the same items, and says what each is for.

use std::fs::{File, Metadata};
use std::io;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::path::{Path, PathBuf};

use tokio::process::{Child, Command};
use win32job::{ExtendedLimitInfo, Job};
use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CreateEventW, SetEvent};

use super::Signal;

// libzmq calls this library, and its crate does not link it.
#[link(name = "advapi32")]
unsafe extern "system" {}

pub const PYTHON: &str = "python.exe";
pub const LOCKS_ARE_ADVISORY: bool = false;
pub const WATCHES_SINGLE_FOLDERS: bool = false;

#[derive(Default)]
pub(super) struct Group {
    /// Closing it ends every process in it.
    job: Option<Job>,
    /// A kernel waits on this event in place of a signal.
    interrupt: Option<OwnedHandle>,
}

impl Group {
    pub fn for_kernel(command: &mut Command) -> io::Result<Self> {
        // SAFETY: null asks for the defaults, and the result is a new handle of ours, or null.
        let event = unsafe {
            HandleOrNull::from_raw_handle(CreateEventW(std::ptr::null(), 0, 0, std::ptr::null()))
        };
        let event = OwnedHandle::try_from(event).map_err(|_| io::Error::last_os_error())?;
        // SAFETY: the handle is open.
        unsafe {
            SetHandleInformation(event.as_raw_handle(), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT)
        };
        command.env("JPY_INTERRUPT_EVENT", event.as_raw_handle().addr().to_string());
        // It would be taken for a handle. The job ends the kernel with us.
        command.env_remove("JPY_PARENT_PID");
        Ok(Self { job: None, interrupt: Some(event) })
    }

    /// Every child is tethered here, since a job is also the only way to kill a group.
    pub fn spawn(&mut self, command: &mut Command, _is_tethered: bool) -> io::Result<Child> {
        let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
        let child = command.creation_flags(CREATE_NEW_PROCESS_GROUP).spawn()?;
        child.raw_handle().map(|handle| job.assign_process(handle as isize)).transpose()?;
        self.job = Some(job);
        Ok(child)
    }

    pub fn signal(&mut self, signal: Signal) {
        match (signal, &self.interrupt) {
            (Signal::Kill, _) => self.job = None,
            // SAFETY: the handle is open.
            (Signal::Interrupt, Some(event)) => _ = unsafe { SetEvent(event.as_raw_handle()) },
            (Signal::Interrupt, None) => {}
        }
    }

    pub fn ask_leader_to_stop(&self) -> bool {
        false
    }
}

/// Windows itself finds no `npx.cmd`, and takes WSL's `bash` before the one on `PATH`.
pub fn program(name: PathBuf) -> PathBuf {
    which::which(&name).unwrap_or(name)
}

pub fn is_root() -> bool {
    false
}

pub fn is_ours(_: &Path) -> bool {
    true
}

pub fn copy_owner(_: &Metadata, _: &File) {}

/// They inherit their rights.
pub fn create_private_folders(folder: &Path) -> io::Result<()> {
    std::fs::create_dir_all(folder)
}

/// Jupyter listens on no such socket here.
pub fn over_socket(client: reqwest::ClientBuilder, _: &Path) -> reqwest::ClientBuilder {
    client
}

pub fn jupyter_user_data() -> Option<PathBuf> {
    Some(dirs::data_dir()?.join("jupyter"))
}

/// Jupyter leaves out `%PROGRAMDATA%` by default, as any user can write there.
pub fn jupyter_system_data() -> Vec<PathBuf> {
    Vec::new()
}

pub fn stop_requested() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { _ = interrupt.recv().await })
}
