use std::fs;
use std::io::{self, Write};
use std::path::Path;

/// Replaces or creates a file and its folders. A reader, or a crash, finds the old content or the
/// new. `real` has its links followed, so they stay links.
pub fn write_atomically(real: &Path, content: &[u8]) -> io::Result<()> {
    let old = real.metadata().ok();
    if let Some(old) = &old {
        // Renaming over a file needs no right to write to it, so ask for that right first.
        fs::OpenOptions::new().write(true).open(real)?;
        if old.permissions().readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
    }
    let folder = real.parent().unwrap_or(real);
    fs::create_dir_all(folder)?;
    let mut new =
        tempfile::Builder::new().prefix(".~").make_in(folder, |path| fs::File::create_new(path))?;
    if let Some(old) = old {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root can give a file away, and anyone can keep a group that they are in.
            let owner = crate::process::is_root().then(|| old.uid());
            let _ = fchown(new.as_file(), owner, Some(old.gid()));
        }
        new.as_file().set_permissions(old.permissions())?;
    }
    new.write_all(content)?;
    new.as_file().sync_data()?;
    new.persist(real)?;
    Ok(())
}
