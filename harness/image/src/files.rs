//! Opening and replacing files safely.

use std::fs::{self, File};
use std::io;
use std::path::Path;

/// Opens a file without emptying it, in case another's has that name.
pub(crate) fn open_to_lock(path: &Path) -> io::Result<File> {
    File::options()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .open(path)
}

/// Has `fill` write a file elsewhere, and then puts it at `path` in one step.
pub(crate) fn replace(path: &Path, fill: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    let dir = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(dir)?;
    // A file in a temporary folder gets the usual permissions; a temporary file would be private.
    let staging = tempfile::tempdir_in(dir)?;
    let staged = staging.path().join("staged");
    fill(&staged)?;
    fs::rename(staged, path)
}
