//! Notebooks behind the Contents API. A direct write would skip the server's save hooks.

use std::fs::File;
use std::io::{BufRead, BufReader};

use async_trait::async_trait;
use reqwest::StatusCode;
use sha2::{Digest, Sha256};

use super::{Loaded, Storage};
use crate::document::Fault;
use crate::ipynb::{MAX_BYTES, Notebook, Origin, ParseError};
use crate::jupyter::{Server, ServerError};

/// Hashes the file as the server would, which spares a request. A save checks the hash again.
async fn is_on_disk(server: &Server, path: &str, cached: &Loaded) -> Option<bool> {
    let file = server.saving.as_ref()?.plain_root.as_ref()?.join(path);
    let stamp = cached.stamp.clone().filter(|stamp| stamp.writable)?;
    let hashing = tokio::task::spawn_blocking(move || {
        let found =
            file.metadata().ok().filter(|it| it.is_file() && !it.permissions().readonly())?;
        let file = File::open(file).ok().filter(|_| found.len().try_into().ok() == stamp.size)?;
        let (mut file, mut hasher) = (BufReader::with_capacity(128 << 10, file), Sha256::new());
        while let part @ [_, ..] = file.fill_buf().ok()? {
            hasher.update(part);
            let length = part.len();
            file.consume(length);
        }
        Some(hex::encode(hasher.finalize()) == stamp.hash?)
    });
    hashing.await.ok()?
}

#[async_trait]
impl Storage for Server {
    fn origin(&self) -> Origin {
        Origin::Server
    }

    fn saves_verbatim(&self) -> bool {
        self.saving.as_ref().is_some_and(|saving| saving.is_verbatim)
    }

    async fn load(&self, path: &str, cached: Option<Loaded>) -> Result<Loaded, Fault> {
        if let Some(cached) = &cached
            && is_on_disk(self, path, cached).await == Some(true)
        {
            return Ok(Loaded { is_checked: true, ..cached.clone() });
        }
        let stamp = self.stamp(path).await?.ok_or(Fault::Missing)?;
        match (stamp.size, cached) {
            (_, Some(cached)) if cached.stamp.as_ref() == Some(&stamp) => {
                return Ok(Loaded { is_checked: true, ..cached });
            }
            (Some(size), _) if size > MAX_BYTES => return Err(ParseError::TooLarge.into()),
            // Without our extension, a read during a save makes Jupyter take that save back.
            (Some(0), _) if self.saving.is_none() => return Err(ParseError::Empty.into()),
            _ => {}
        }
        let fault = match self.notebook(path).await {
            Ok(json) => match Notebook::parse(json, Origin::Server) {
                Ok(notebook) => return Ok(Loaded::new(notebook, Some(stamp))),
                Err(error) => error.into(),
            },
            Err(error @ ServerError::Unreachable { .. }) => return Err(error.into()),
            Err(error) if error.is_status(StatusCode::NOT_FOUND) => return Err(Fault::Missing),
            Err(error) => Fault::from(error),
        };
        // Our parser names the cause and the position, where the server only quotes the start.
        let text = self.text(path).await.ok();
        let diagnosis = text.and_then(|text| Notebook::parse(text.into(), Origin::File).err());
        if diagnosis.is_none()
            && let Ok(Some(now)) = self.stamp(path).await
            && now != stamp
        {
            // Another program has finished its save between the two reads.
            let notebook = Notebook::parse(self.notebook(path).await?, Origin::Server)?;
            return Ok(Loaded::new(notebook, Some(now)));
        }
        Err(diagnosis.map_or(fault, Fault::Unreadable))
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
        // A server without our extension ignores the hash that the save names.
        if !old.is_checked && self.stamp(path).await? != old.stamp {
            return Ok(None);
        }
        let hash = old.stamp.as_ref().and_then(|stamp| stamp.hash.as_deref());
        let Some(saved) = self.save_notebook(path, &new.text(), hash).await? else {
            return Ok(None);
        };
        // With no stamp, the next load reads the notebook anew.
        let stamp = match self.saves_verbatim() {
            true if saved.hash.is_some() => Some(saved.clone()),
            true => self.stamp(path).await.ok().flatten(),
            false => None,
        };
        let is_ours = |stamp: &_| saved.is_version_of(stamp);
        Ok(Some(Loaded::new(new, stamp.filter(is_ours))))
    }

    async fn create(&self, path: &str, notebook: &Notebook, over: bool) -> Result<bool, Fault> {
        self.create_parents(path).await?;
        Ok(self.save_notebook(path, &notebook.text(), (!over).then_some("")).await?.is_some())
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
