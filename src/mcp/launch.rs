//! Lets our other commands find the engine of a JupyterLab that runs on a workspace.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::{NamedTempFile, TempPath};

#[derive(Serialize, Deserialize)]
pub struct Launch {
    pub workspace: PathBuf,
    pub port: u16,
    pub secret: String,
}

impl Launch {
    /// It can be found for as long as the file is held. Only the user can read that.
    pub fn announce(&self, state_dir: &Path) -> io::Result<NamedTempFile> {
        let folder = state_dir.join("launches");
        fs::create_dir_all(&folder)?;
        // Windows lets no one write to a locked file, and a file in the folder must be locked.
        let mut file = NamedTempFile::new_in(state_dir)?;
        file.write_all(&serde_json::to_vec(self)?)?;
        file.as_file().lock_shared()?;
        let path = folder.join(uuid::Uuid::new_v4().to_string());
        Ok(NamedTempFile::from_parts(file.persist(&path)?, TempPath::try_from_path(path)?))
    }

    /// A file that no process has locked was left by a crash, or copied here.
    pub fn running(state_dir: &Path, workspace: &Path) -> Vec<Self> {
        let files = fs::read_dir(state_dir.join("launches")).into_iter().flatten().flatten();
        let running = files.filter_map(|entry| {
            let launch = serde_json::from_slice(&fs::read(entry.path()).ok()?).ok()?;
            match File::open(entry.path()).ok()?.try_lock() {
                Err(TryLockError::WouldBlock) => Some(launch),
                _ => fs::remove_file(entry.path()).ok().and(None),
            }
        });
        let workspace = dunce::canonicalize(workspace).unwrap_or_default();
        running.filter(|launch: &Self| launch.workspace == workspace).collect()
    }
}
