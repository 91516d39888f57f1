//! Notebooks as files, for work without a server.

use std::fs::File;
use std::io::{self, BufReader, ErrorKind};
use std::path::Path;

use async_trait::async_trait;

use super::trust::Notary;
use super::{Loaded, Storage, pairing};
use crate::document::Fault;
use crate::ipynb::{MAX_BYTES, Notebook, Origin, ParseError};
use crate::workspace::{Workspace, create_atomically, try_lock, write_atomically};

#[async_trait]
impl Storage for Workspace {
    fn origin(&self) -> Origin {
        Origin::File
    }

    fn saves_verbatim(&self) -> bool {
        true
    }

    /// Compares content, since an edit can leave a file's size and time as they were.
    async fn load(&self, path: &str, cached: Option<Loaded>) -> Result<Loaded, Fault> {
        on_disk(self, path, |file| {
            if let Some(cached) = cached.filter(|cached| holds(file, &cached.notebook)) {
                return Ok(cached);
            }
            let mut notebook = Notebook::parse(read(file)?, Origin::File)?;
            if Notary::open().is_some_and(|notary| notary.has_signed(&notebook)) {
                notebook.trust_all();
            }
            Ok(Loaded::new(notebook, None))
        })
        .await
    }

    async fn replace(
        &self,
        path: &str,
        old: &Loaded,
        new: Notebook,
    ) -> Result<Option<Loaded>, Fault> {
        let old = old.notebook.clone();
        on_disk(self, path, move |file| {
            if let Some(twin) = pairing::twin(file, old.jupytext_formats()) {
                return Err(Fault::Paired(twin.file_name().unwrap_or_default().into()));
            }
            if let Some(notary) = new.deserves_trust().then(Notary::open).flatten() {
                notary.sign(&new);
            }
            let Some(_lock) = try_lock(file) else { return Ok(None) };
            let is_written = write_atomically(file, |out| new.write_to(out), || holds(file, &old))?;
            Ok(is_written.then(|| Loaded::new(new, None)))
        })
        .await
    }

    async fn create(&self, path: &str, notebook: &Notebook, over: bool) -> Result<bool, Fault> {
        let text = notebook.text();
        if over {
            return self.restore(path, Some(&text)).await.map(|()| true);
        }
        on_disk(self, path, move |file| Ok(create_atomically(file, text.as_bytes())?)).await
    }

    async fn read_text(&self, path: &str) -> Result<String, Fault> {
        on_disk(self, path, |file| Ok(io::read_to_string(&*read(file)?)?)).await
    }

    async fn restore(&self, path: &str, text: Option<&str>) -> Result<(), Fault> {
        let text = text.map(str::to_owned);
        on_disk(self, path, |file| match text {
            Some(text) => {
                Ok(write_atomically(file, |out| out.write_all(text.as_bytes()), || true)
                    .map(drop)?)
            }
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

fn holds(file: &Path, notebook: &Notebook) -> bool {
    let opened = File::open(file).map(|file| BufReader::with_capacity(128 << 10, file));
    opened.and_then(|file| notebook.is_stored_in(file)).unwrap_or(false)
}

fn read(file: &Path) -> Result<Vec<u8>, Fault> {
    match file.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => Err(Fault::Missing),
        Ok(found) if found.len() > MAX_BYTES as u64 => Err(ParseError::TooLarge.into()),
        Ok(found) if !found.is_file() => Err(io::Error::other("it is not a file").into()),
        _ => Ok(std::fs::read(file)?),
    }
}
