//! Child processes, our environment, and all that differs among platforms.

mod child;
mod ends;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
pub mod platform;

use std::ffi::OsString;
use std::path::PathBuf;

pub use child::{Child, Signal};
pub use ends::{Ends, tail};
pub use platform::{is_root, stop_requested};

/// The interpreter of the environment that this binary is installed in.
pub fn python() -> PathBuf {
    let name = platform::PYTHON;
    let binary = std::env::current_exe().and_then(dunce::canonicalize).unwrap_or_default();
    // Conda on Windows keeps Python one folder above its scripts.
    let beside = binary
        .ancestors()
        .skip(1)
        .take(2)
        .map(|folder| folder.join(name))
        .find(|python| python.is_file());
    beside.unwrap_or_else(|| name.into())
}

/// The folder that holds this environment's `share`.
pub fn environment_prefix() -> Option<PathBuf> {
    Some(dunce::canonicalize(std::env::current_exe().ok()?).ok()?.parent()?.parent()?.to_owned())
}

/// `PATH`, with the scripts of this environment first, so that `python` and `pip` are the kernel's.
pub fn path_with_our_python() -> OsString {
    let (path, python) = (std::env::var_os("PATH").unwrap_or_default(), python());
    let ours = python.parent().filter(|folder| folder.is_absolute()).map(PathBuf::from);
    std::env::join_paths(ours.into_iter().chain(std::env::split_paths(&path))).unwrap_or(path)
}
