//! Where notebooks are kept: behind a server's Contents API, or as files.

use std::io::{self, ErrorKind};
use std::path::Path;

use async_trait::async_trait;
use reqwest::StatusCode;

use super::Fault;
use crate::ipynb::{MAX_BYTES, Notebook, Origin, ParseError};
use crate::jupyter::{Server, Stamp};
use crate::workspace::{Workspace, write_atomically};

/// A notebook as it is stored.
#[derive(Clone)]
pub struct Loaded {
    pub notebook: Notebook,
    stamp: Option<Stamp>,
    /// Its stamp was checked an instant ago, with no slow step since.
    is_checked: bool,
}

#[async_trait]
pub trait Storage: Send + Sync {
    fn origin(&self) -> Origin;

    /// Gives `cached` back if the stored notebook is still that one.
    async fn load(&self, path: &str, cached: Option<Loaded>) -> Result<Loaded, Fault>;

    /// Replaces `old`, which was just loaded. `None` if someone else has saved since.
    async fn replace(
        &self,
        path: &str,
        old: &Loaded,
        new: Notebook,
    ) -> Result<Option<Loaded>, Fault>;

    /// Writes a notebook and its folders, over anything that is there.
    async fn create(&self, path: &str, notebook: &Notebook) -> Result<(), Fault>;

    /// The file as it is, even if it is no notebook.
    async fn read_text(&self, path: &str) -> Result<String, Fault>;

    /// Puts back what `read_text` gave, or removes the file.
    async fn restore(&self, path: &str, text: Option<&str>) -> Result<(), Fault>;
}

/// A direct write under a server would skip its save hooks and void the notebook's trust.
#[async_trait]
impl Storage for Server {
    fn origin(&self) -> Origin {
        Origin::Server
    }

    async fn load(&self, path: &str, cached: Option<Loaded>) -> Result<Loaded, Fault> {
        let stamp = Some(self.stamp(path).await?.ok_or(Fault::Missing)?);
        if let Some(cached) = cached.filter(|cached| cached.stamp == stamp) {
            return Ok(Loaded { is_checked: true, ..cached });
        }
        match self.notebook(path).await {
            Ok(json) => Ok(Loaded {
                notebook: Notebook::parse(json, Origin::Server)?,
                stamp,
                is_checked: false,
            }),
            Err(refusal)
                if refusal.is_status(StatusCode::BAD_REQUEST)
                    || refusal.is_status(StatusCode::INTERNAL_SERVER_ERROR) =>
            {
                // Our parser names the cause and the position, where the server only quotes the start.
                let diagnosis = self
                    .text(path)
                    .await
                    .ok()
                    .and_then(|text| Notebook::parse(text.into(), Origin::File).err());
                Err(diagnosis.map_or(refusal.into(), Fault::Unreadable))
            }
            Err(other) => Err(other.into()),
        }
    }

    async fn replace(
        &self,
        path: &str,
        old: &Loaded,
        new: Notebook,
    ) -> Result<Option<Loaded>, Fault> {
        if old.stamp.as_ref().is_some_and(|stamp| !stamp.writable) {
            return Err(Fault::ReadOnly);
        }
        // The server has no If-Match, so the most that we can do is to look just before saving.
        if !old.is_checked && self.stamp(path).await? != old.stamp {
            return Ok(None);
        }
        let saved = self.save_notebook(path, &new.text()).await?;
        // The answer to a save has no hash. With no stamp, the next load reads the notebook anew.
        let stamp = self
            .stamp(path)
            .await
            .ok()
            .flatten()
            .filter(|stamp| stamp.last_modified == saved.last_modified);
        Ok(Some(Loaded { notebook: new, stamp, is_checked: false }))
    }

    async fn create(&self, path: &str, notebook: &Notebook) -> Result<(), Fault> {
        self.create_parents(path).await?;
        Ok(self.save_notebook(path, &notebook.text()).await.map(drop)?)
    }

    async fn read_text(&self, path: &str) -> Result<String, Fault> {
        Ok(self.text(path).await?)
    }

    async fn restore(&self, path: &str, text: Option<&str>) -> Result<(), Fault> {
        match text {
            Some(text) => Ok(self.save_text(path, text).await?),
            None => Ok(self.delete(path).await?),
        }
    }
}

#[async_trait]
impl Storage for Workspace {
    fn origin(&self) -> Origin {
        Origin::File
    }

    /// Compares content, since an edit can leave a file's size and time as they were.
    async fn load(&self, path: &str, cached: Option<Loaded>) -> Result<Loaded, Fault> {
        on_disk(self, path, |file| {
            let bytes = read(file)?;
            match cached.filter(|cached| cached.notebook.text().as_bytes() == bytes) {
                Some(cached) => Ok(cached),
                None => Ok(Loaded {
                    notebook: Notebook::parse(bytes, Origin::File)?,
                    stamp: None,
                    is_checked: false,
                }),
            }
        })
        .await
    }

    async fn replace(
        &self,
        path: &str,
        old: &Loaded,
        new: Notebook,
    ) -> Result<Option<Loaded>, Fault> {
        let old = old.clone();
        on_disk(self, path, move |file| {
            if read(file)? != old.notebook.text().as_bytes() {
                return Ok(None);
            }
            write_atomically(file, new.text().as_bytes())?;
            Ok(Some(Loaded { notebook: new, ..old }))
        })
        .await
    }

    async fn create(&self, path: &str, notebook: &Notebook) -> Result<(), Fault> {
        self.restore(path, Some(&notebook.text())).await
    }

    async fn read_text(&self, path: &str) -> Result<String, Fault> {
        on_disk(self, path, |file| Ok(encoding_rs::UTF_8.decode(&read(file)?).0.into_owned())).await
    }

    async fn restore(&self, path: &str, text: Option<&str>) -> Result<(), Fault> {
        let text = text.map(str::to_owned);
        on_disk(self, path, |file| match text {
            Some(text) => Ok(write_atomically(file, text.as_bytes())?),
            None => Ok(std::fs::remove_file(file)?),
        })
        .await
    }
}

async fn on_disk<T: Send + 'static>(
    workspace: &Workspace,
    path: &str,
    work: impl FnOnce(&Path) -> Result<T, Fault> + Send + 'static,
) -> Result<T, Fault> {
    let file = workspace.resolve(path)?.real;
    tokio::task::spawn_blocking(move || work(&file)).await.map_err(io::Error::other)?
}

fn read(file: &Path) -> Result<Vec<u8>, Fault> {
    match file.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => Err(Fault::Missing),
        Ok(found) if found.len() > MAX_BYTES as u64 => Err(ParseError::TooLarge.into()),
        Ok(found) if !found.is_file() => Err(io::Error::other("it is not a file").into()),
        _ => Ok(std::fs::read(file)?),
    }
}
