//! Lets our other commands find the engine of a JupyterLab that runs on a workspace.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufReader, Write};
use std::path::{Path, PathBuf};

use reqwest::{Client, Method, RequestBuilder};
use serde::{Deserialize, Serialize};
use tempfile::{NamedTempFile, TempPath};

#[derive(Serialize, Deserialize)]
pub struct Launch {
    pub workspace: PathBuf,
    pub port: u16,
    pub secret: String,
    /// That of its Jupyter server.
    pub server_port: Option<u16>,
}

/// An engine's answer to a client that Jupyter has let in.
#[derive(Serialize, Deserialize)]
pub struct Whereabouts {
    pub announcement: Option<PathBuf>,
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

    pub fn announced_in(file: &Path) -> Option<Self> {
        let file = file.is_file().then(|| File::open(file))?.ok()?;
        let is_held = matches!(file.try_lock(), Err(TryLockError::WouldBlock));
        is_held.then(|| serde_json::from_reader(BufReader::new(file)).ok())?
    }

    /// Removes any file that no process has locked, which was left by a crash or copied here.
    pub fn running(state_dir: &Path, workspace: &Path) -> Vec<Self> {
        let files = fs::read_dir(state_dir.join("launches")).into_iter().flatten().flatten();
        let running = files.map(|entry| entry.path()).filter_map(|file| {
            if File::open(&file).is_ok_and(|file| file.try_lock().is_ok()) {
                let _ = fs::remove_file(&file);
            }
            Self::announced_in(&file)
        });
        let workspace = dunce::canonicalize(workspace).unwrap_or_default();
        running.filter(|launch| launch.workspace == workspace).collect()
    }

    pub fn request(&self, client: &Client, method: Method, route: &str) -> RequestBuilder {
        let request = client.request(method, format!("http://127.0.0.1:{}/{route}", self.port));
        request.header("x-langstage-secret", &self.secret)
    }
}
