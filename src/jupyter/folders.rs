//! Where Jupyter keeps kernelspecs and signatures on this machine.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::process::{self, platform};

fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

pub fn user_data_folder() -> Option<PathBuf> {
    variable("JUPYTER_DATA_DIR").map(PathBuf::from).or_else(platform::jupyter_user_data)
}

/// The order of `jupyter --paths` inside a virtual environment.
pub fn data_folders() -> Vec<PathBuf> {
    let mut folders: Vec<_> =
        variable("JUPYTER_PATH").iter().flat_map(std::env::split_paths).collect();
    folders.extend(process::environment_prefix().map(|prefix| prefix.join("share/jupyter")));
    folders.extend(user_data_folder());
    folders.extend(platform::jupyter_system_data());
    folders
}
