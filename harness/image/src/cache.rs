//! The folder of what is kept between runs, and how files in it are written.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, path, thread};

use sha2::{Digest, Sha256};

use crate::error::At;
use crate::{BuildError, Progress, process};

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
pub(crate) fn lock(path: &Path, progress: Progress<'_>) -> Result<File, BuildError> {
    path.parent().map_or(Ok(()), fs::create_dir_all).at(path)?;
    let file = File::create(path).at(path)?;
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

/// Replaces a file whole. One that has these contents keeps its time, so cargo rebuilds nothing.
pub(crate) fn write(path: &Path, contents: &[u8]) -> Result<(), BuildError> {
    if fs::read(path).is_ok_and(|old| old == contents) {
        return Ok(());
    }
    let dir = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(dir).at(dir)?;
    let mut file = tempfile::NamedTempFile::new_in(dir).at(dir)?;
    file.write_all(contents).at(path)?;
    file.persist(path).map(drop).at(path)
}

/// Removes the files of a folder that have outlived their time, as far as it can.
pub(crate) fn prune(dir: &Path) {
    for entry in fs::read_dir(dir).into_iter().flatten().flatten() {
        let built = entry.metadata().and_then(|metadata| metadata.modified());
        if built.is_ok_and(|built| built.elapsed().is_ok_and(|age| age > IMAGE_LIFETIME)) {
            let _ = fs::remove_file(entry.path());
        }
    }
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

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A file name that stands for these contents.
pub(crate) fn key(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    hex(&hash(parts)[..12])
}
