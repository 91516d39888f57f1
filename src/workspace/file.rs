use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::process::platform;

/// Replaces or creates a file and its folders, unless `is_wanted`, asked at the last moment, says
/// no. A reader, or a crash, finds the old content or the new. `real` has its links followed, so
/// they stay links.
pub fn write_atomically(
    real: &Path,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    is_wanted: impl FnOnce() -> bool,
) -> io::Result<bool> {
    let new = write_beside(real, content)?;
    Ok(is_wanted() && new.persist(real).map(|_| true)?)
}

/// Like `write_atomically`, but gives false if a file is there.
pub fn create_atomically(real: &Path, content: &[u8]) -> io::Result<bool> {
    match write_beside(real, |out| out.write_all(content))?.persist_noclobber(real) {
        Err(refusal) if refusal.error.kind() == ErrorKind::AlreadyExists => Ok(false),
        written => Ok(written.map(|_| true)?),
    }
}

/// Keeps our other processes from replacing the file while the result lives. `None` if one of them
/// is at it. Windows' locks would also keep out readers, and some network disks have none.
pub fn try_lock(real: &Path) -> Option<Option<File>> {
    let file = File::open(real).ok().filter(|_| platform::LOCKS_ARE_ADVISORY);
    let attempt = file.as_ref().map(File::try_lock);
    (!matches!(attempt, Some(Err(fs::TryLockError::WouldBlock)))).then_some(file)
}

fn write_beside(
    real: &Path,
    content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<NamedTempFile> {
    let old = real.metadata().ok();
    if let Some(old) = &old {
        if old.permissions().readonly() {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
        }
        // Renaming over a file needs no right to write to it, so ask for that right first.
        fs::OpenOptions::new().write(true).open(real)?;
    }
    let folder = real.parent().unwrap_or(real);
    fs::create_dir_all(folder)?;
    let new =
        tempfile::Builder::new().prefix(".~").make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        platform::copy_owner(&old, new.as_file());
        new.as_file().set_permissions(old.permissions())?;
    }
    let mut out = BufWriter::with_capacity(256 << 10, new.as_file());
    content(&mut out)?;
    out.into_inner()?;
    new.as_file().sync_data()?;
    Ok(new)
}
