//! The folder that the agent's tools may touch.

mod file;
mod format;
mod table;

use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use filepath::FilePath;

pub use file::{create_atomically, try_lock, write_atomically};
pub use format::{Format, is_plotly_figure, language_of, text_of};
pub use table::Table;

/// State, secrets and history, which no tool reads or writes at any depth.
const PROTECTED: [&str; 3] = [".langstage", ".env", ".git"];

#[derive(Debug, thiserror::Error)]
pub enum PathError {
    #[error("{path:?} is outside the workspace. Use a path relative to {root}, without \"..\"")]
    Outside { path: String, root: String },
    #[error("{path:?} leads out of the workspace through a link. Use a file that is inside it")]
    LinkOutside { path: String },
    #[error("{path:?} is protected: tools never touch .langstage, .env or .git")]
    Protected { path: String },
    #[error("{path:?} cannot be reached: {source}. Check the path, and any link in it")]
    Unreachable { path: String, source: io::Error },
}

#[derive(Clone, Debug)]
pub struct Workspace {
    root: PathBuf,
    /// The root as it was given, which differs if it passes through a link.
    given_root: PathBuf,
}

/// A place inside a workspace, whether or not anything is there.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// From the root, with `/` between its parts. One place has one spelling; the root's is empty.
    pub path: String,
    /// Where it is on disk, with links followed.
    pub real: PathBuf,
}

impl Entry {
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// The file's first `limit` bytes. A pipe, which would block, is no file.
    pub fn read_start(&self, limit: u64) -> io::Result<Vec<u8>> {
        let about = self.real.metadata()?;
        if !about.is_file() {
            return Err(io::Error::other("it is not a file"));
        }
        let mut bytes = Vec::with_capacity(about.len().min(limit) as usize);
        std::fs::File::open(&self.real)?.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn read_whole(&self, limit: u64) -> io::Result<Vec<u8>> {
        if self.real.metadata()?.len() > limit {
            let why = format!("it is over {} MB", limit >> 20);
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, why));
        }
        self.read_start(limit)
    }

    pub fn is_notebook(&self) -> bool {
        let has_extension =
            |path: &Path| path.extension().is_some_and(|found| found.eq_ignore_ascii_case("ipynb"));
        has_extension(Path::new(&self.path)) || has_extension(&self.real)
    }
}

/// A file that can be found again if another program renames it.
pub struct Tracked<'a> {
    workspace: &'a Workspace,
    entry: Entry,
    file: std::fs::File,
}

impl Tracked<'_> {
    /// Its new path, if the old one is empty. A move to the trash is a deletion.
    pub fn moved_to(&self) -> Option<String> {
        let real =
            self.file.path().ok().filter(|real| real.exists() && !self.entry.real.exists())?;
        let new =
            self.workspace.resolve(real.strip_prefix(&self.workspace.root).ok()?.to_str()?).ok()?;
        let is_discarded = |part: &str| part.starts_with('.') || part == "Trash";
        (new.is_notebook() && !new.path.split('/').any(is_discarded)).then_some(new.path)
    }
}

pub fn is_protected(name: &std::ffi::OsStr) -> bool {
    let name = name.to_string_lossy().to_lowercase();
    // Windows takes `.env.` and `.env::$DATA` for `.env`.
    let name = name.split(':').next().unwrap_or_default().trim_end_matches(['.', ' ']);
    let has_secrets =
        |_| !["example", "sample", "template", "dist"].iter().any(|end| name.ends_with(end));
    PROTECTED.contains(&name) || name.strip_prefix(".env.").is_some_and(has_secrets)
}

impl Workspace {
    /// Creates the folder if need be.
    pub fn open(root: &Path) -> io::Result<Self> {
        std::fs::create_dir_all(root)?;
        Ok(Self { root: dunce::canonicalize(root)?, given_root: std::path::absolute(root)? })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn track(&self, path: &str) -> Option<Tracked<'_>> {
        let entry = self.resolve(path).ok()?;
        Some(Tracked { workspace: self, file: std::fs::File::open(&entry.real).ok()?, entry })
    }

    /// For a path as a model writes it.
    pub fn resolve(&self, given: &str) -> Result<Entry, PathError> {
        self.confine(given, self.normalise(given))
    }

    /// For a path from a program, which is always from the root and means each of its characters.
    pub fn resolve_exact(&self, given: &str) -> Result<Entry, PathError> {
        let mut parts = Vec::new();
        let stays_inside = Path::new(given).components().try_for_each(|part| match part {
            Component::Normal(name) => name.to_str().map(|name| parts.push(name)),
            Component::ParentDir => parts.pop().map(drop),
            Component::RootDir | Component::CurDir => Some(()),
            Component::Prefix(_) => None,
        });
        self.confine(given, stays_inside.map(|()| parts.join("/")))
    }

    fn confine(&self, given: &str, path: Option<String>) -> Result<Entry, PathError> {
        let path = path.ok_or_else(|| PathError::Outside {
            path: given.into(),
            root: self.root.display().to_string(),
        })?;
        let joined = self.root.join(&path);
        let existing =
            joined.ancestors().find(|place| place.symlink_metadata().is_ok()).unwrap_or(&self.root);
        let mut real = dunce::canonicalize(existing)
            .map_err(|source| PathError::Unreachable { path: given.into(), source })?;
        real.extend(joined.strip_prefix(existing).unwrap_or(&joined));
        let inside = real
            .strip_prefix(&self.root)
            .map_err(|_| PathError::LinkOutside { path: given.into() })?;
        if inside.iter().chain(Path::new(&path)).any(is_protected) {
            return Err(PathError::Protected { path: given.into() });
        }
        Ok(Entry { path, real })
    }

    /// A leading slash means the root, as in Jupyter's paths, unless the path names a folder of
    /// this machine that the workspace lacks, such as `/etc`.
    fn normalise(&self, given: &str) -> Option<String> {
        let given = given.trim();
        let within = [&self.root, &self.given_root]
            .into_iter()
            .find_map(|root| Path::new(given).strip_prefix(root).ok());
        let text = within.map_or(given.into(), Path::to_string_lossy);
        let parts: Vec<_> =
            text.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
        let first = parts.first().copied().unwrap_or_default();
        let is_elsewhere = matches!(text.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic())
            || matches!(text.as_bytes(), [b'/' | b'\\', b'/' | b'\\', ..] | [b'~', b'/', ..])
            || (text.starts_with('/')
                && Path::new("/").join(first).is_dir()
                && !self.root.join(first).exists());
        (!is_elsewhere && !parts.contains(&"..")).then(|| parts.join("/"))
    }
}
