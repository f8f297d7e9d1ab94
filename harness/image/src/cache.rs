//! The folder of what is kept between runs, and how files in it are written.
//!
//! `TICKBENCH_CACHE` may name a folder that has the user's things in it, under any name.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, path, thread};

use sha2::{Digest, Sha256};

use crate::error::At;
use crate::files::{open_to_lock, replace};
use crate::{BuildProgress, ImageError, OwnedFiles, Owner, WriteError, process};

/// How long an image is kept.
const IMAGE_LIFETIME: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// `TICKBENCH_CACHE`, or else `tickbench` in `XDG_CACHE_HOME` or `~/.cache`.
pub fn cache_dir() -> PathBuf {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
    let dir = variable("TICKBENCH_CACHE")
        .map(PathBuf::from)
        .unwrap_or_else(|| {
            let home = || env::home_dir().unwrap_or_default().join(".cache");
            variable("XDG_CACHE_HOME")
                .map_or_else(home, PathBuf::from)
                .join("tickbench")
        });
    path::absolute(&dir).unwrap_or(dir)
}

/// Holds off other processes that ask for the same file, until the file is dropped.
pub(crate) fn lock(path: &Path, progress: BuildProgress<'_>) -> Result<File, ImageError> {
    path.parent().map_or(Ok(()), fs::create_dir_all).at(path)?;
    let file = open_to_lock(path).at(path)?;
    let mut told = false;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error).at(path),
            Err(TryLockError::WouldBlock) if told => {}
            Err(TryLockError::WouldBlock) => progress("waiting for another run's build"),
        }
        told = true;
        process::ensure_not_interrupted()?;
        thread::sleep(process::POLL);
    }
}

/// Replaces a file in a folder that is wholly ours. Elsewhere, use [`OwnedFiles`].
pub(crate) fn write(path: &Path, contents: &[u8]) -> Result<(), ImageError> {
    replace(path, |staged| fs::write(staged, contents)).at(path)
}

/// The folder in which cargo builds our images. No record could follow all that cargo writes, so
/// this folder is ours as a whole, and is taken only if it is new.
pub(crate) fn build_dir() -> Result<PathBuf, ImageError> {
    const MARK: &str = "README";
    const TEXT: &[u8] = b"Tickbench builds images here, and may delete anything in this folder.\n";
    let dir = cache_dir().join("tickbench-build");
    let is_used = fs::read_dir(&dir).is_ok_and(|mut entries| entries.next().is_some());
    if is_used && !OwnedFiles::is_kept_in(&dir) {
        return Err(in_the_way(WriteError::NotOurs(dir)));
    }
    let marked = OwnedFiles::open(&dir).and_then(|mut files| files.write(MARK, TEXT));
    marked.map(|()| dir).map_err(in_the_way)
}

/// The image that was kept under this key, if it is still as it was built.
pub(crate) fn find_image(key: &str, extension: &str) -> Result<Option<PathBuf>, ImageError> {
    let files = OwnedFiles::open(&images_dir()).map_err(in_the_way)?;
    let (name, owner) = image_name(&files, key, extension);
    Ok((owner == Owner::Tickbench).then(|| images_dir().join(name)))
}

/// Copies an image out of a target folder, where the next build would replace it, and removes
/// those of ours that have outlived their time.
pub(crate) fn keep_image(built: &Path, key: &str, extension: &str) -> Result<PathBuf, ImageError> {
    let dir = images_dir();
    let mut files = OwnedFiles::open(&dir).map_err(in_the_way)?;
    for name in files.names() {
        let age = dir.join(&name).metadata().and_then(|it| it.modified());
        let age = age.map(|built| built.elapsed().unwrap_or_default());
        if age.ok().is_none_or(|age| age > IMAGE_LIFETIME) {
            // One that cannot be removed only takes up room.
            let _ = files.remove(&name);
        }
    }
    let (name, owner) = image_name(&files, key, extension);
    if owner == Owner::Nobody {
        files.copy(built, &name).map_err(in_the_way)?;
    }
    Ok(dir.join(name))
}

fn images_dir() -> PathBuf {
    cache_dir().join("images")
}

/// The first name for this key that is ours or free. A changed file is neither run nor replaced.
fn image_name(files: &OwnedFiles, key: &str, extension: &str) -> (String, Owner) {
    let names = (0..).map(|n| Path::new(&format!("{key}-{n}")).with_extension(extension));
    let mut names = names.map(|name| name.display().to_string()).map(|name| {
        let owner = files.owner(&name);
        (name, owner)
    });
    names
        .find(|it| it.1 != Owner::User)
        .expect("there is no last name")
}

/// Adds the remedy to an error in the cache.
pub(crate) fn in_the_way(cause: WriteError) -> ImageError {
    let remedy = "move it away, or name another folder in TICKBENCH_CACHE";
    ImageError::Write { cause, remedy }
}

/// The SHA-256 of a list of byte strings.
pub(crate) fn hash(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> [u8; 32] {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hasher.finalize().into()
}

/// A file name that stands for these contents.
pub(crate) fn key(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    hex::encode(&hash(parts)[..12])
}
