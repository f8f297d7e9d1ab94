//! Writing into a folder that may also hold the user's files.
//!
//! A name proves nothing: `report.md` may be anyone's, and a file that we wrote may have been
//! edited since. So the folder keeps a record of what we wrote, in the format of `sha256sum`. A
//! file is ours only if the record has its name with the hash of its present contents, and no link
//! leads to it. Nothing else is ever replaced or removed.
//!
//! A hash is appended to the record before its file is put in place, so a run that is killed
//! between the two leaves either the old file or the new, and both are known. The record is locked
//! while it is in use, and loses its outdated lines when it is let go.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Component, Path, PathBuf};

use sha2::{Digest, Sha256};

use crate::files;

const RECORD: &str = ".tickbench-files";
const HEADING: &str = "# What Tickbench wrote in this folder. It replaces nothing else.\n";

/// A folder, and which of its files Tickbench wrote. Names are relative, with `/` between parts.
///
/// Another [`open`](Self::open) of the folder waits until this value is dropped.
pub struct OwnedFiles {
    dir: PathBuf,
    /// `None` until there is something to record.
    record: Option<File>,
    hashes: BTreeMap<String, BTreeSet<String>>,
    has_changed: bool,
}

/// Whose a name is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// Nothing has the name.
    Nobody,
    /// A file that is just as Tickbench wrote it.
    Tickbench,
    /// Anything else: another file, an edited one, a folder, a link, or what lies behind a link.
    User,
}

/// Why a file was not written or removed.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    /// It is the user's.
    #[error("{} was not written by Tickbench, or has been changed since, so it is not replaced", .0.display())]
    NotOurs(PathBuf),
    /// The system refused.
    #[error("cannot write {}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
}

impl OwnedFiles {
    /// Reads the folder's record. It changes nothing, and the folder need not exist.
    pub fn open(dir: &Path) -> Result<Self, WriteError> {
        let mut files = Self {
            dir: dir.to_owned(),
            record: None,
            hashes: BTreeMap::new(),
            has_changed: false,
        };
        if Self::is_kept_in(dir) {
            files.record()?;
        }
        Ok(files)
    }

    /// Whether the folder has a record.
    pub fn is_kept_in(dir: &Path) -> bool {
        dir.join(RECORD).symlink_metadata().is_ok()
    }

    /// Makes the folder and its record now, to learn early if it cannot be written.
    pub fn start_record(&mut self) -> Result<(), WriteError> {
        self.record().map(drop)
    }

    /// Takes for ours the files that match these lines of `sha256sum`.
    pub fn also_own(&mut self, lines: &str) {
        for (hash, name) in lines.lines().filter_map(|line| line.split_once("  ")) {
            let stays_inside = Path::new(name)
                .components()
                .all(|it| matches!(it, Component::Normal(_)));
            if stays_inside {
                self.hashes
                    .entry(name.into())
                    .or_default()
                    .insert(hash.into());
            }
        }
    }

    /// The names that Tickbench has written, whatever has become of them.
    pub fn names(&self) -> Vec<String> {
        self.hashes.keys().cloned().collect()
    }

    /// Whose the name is now.
    pub fn owner(&self, name: &str) -> Owner {
        let path = self.dir.join(name);
        let is_detour = |folder: &Path| {
            let metadata = self.dir.join(folder).symlink_metadata();
            metadata.is_ok_and(|it| !it.is_dir())
        };
        if folders_of(name).any(is_detour) {
            return Owner::User;
        }
        let is_recorded =
            |known: &BTreeSet<String>| fs::read(&path).is_ok_and(|it| known.contains(&hash(&it)));
        match path.symlink_metadata() {
            // If it is there but cannot be seen, writing it will say why.
            Err(_) => Owner::Nobody,
            Ok(it) if it.is_file() && self.hashes.get(name).is_some_and(is_recorded) => {
                Owner::Tickbench
            }
            Ok(_) => Owner::User,
        }
    }

    /// Fails if the name is the user's.
    pub fn ensure_replaceable(&self, name: &str) -> Result<(), WriteError> {
        match self.owner(name) {
            Owner::User => Err(WriteError::NotOurs(self.dir.join(name))),
            Owner::Nobody | Owner::Tickbench => Ok(()),
        }
    }

    /// Whether the name leads to these very contents, whoever's they are.
    pub fn holds(&self, name: &str, contents: &[u8]) -> bool {
        let path = self.dir.join(name);
        path.is_file() && fs::read(path).is_ok_and(|old| old == contents)
    }

    /// Writes a file, whole or not at all. One that has these contents is left as it is, with its
    /// time, so cargo rebuilds nothing.
    pub fn write(&mut self, name: &str, contents: &[u8]) -> Result<(), WriteError> {
        self.record()?;
        if !self.holds(name, contents) {
            return self.put(name, contents, |path| {
                files::replace(path, |it| fs::write(it, contents))
            });
        }
        // A copy of our file that came without its record is still our file.
        let hash = hash(contents);
        if self
            .hashes
            .get(name)
            .is_none_or(|known| !known.contains(&hash))
        {
            self.announce(name, &hash)?;
        }
        self.has_changed |= self
            .hashes
            .insert(name.into(), [hash].into())
            .is_some_and(|old| old.len() > 1);
        Ok(())
    }

    /// Copies a file in, with its permissions.
    pub fn copy(&mut self, from: &Path, name: &str) -> Result<(), WriteError> {
        let contents = fs::read(from).map_err(at(from))?;
        self.put(name, &contents, |path| {
            files::replace(path, |it| fs::copy(from, it).map(drop))
        })
    }

    /// Gives a file of ours another name. If there is no such file, it does nothing.
    pub fn rename(&mut self, from: &str, name: &str) -> Result<(), WriteError> {
        if self.owner(from) == Owner::Tickbench {
            let old = self.dir.join(from);
            let contents = fs::read(&old).map_err(at(&old))?;
            self.put(name, &contents, |path| fs::rename(&old, path))?;
            self.hashes.remove(from);
        }
        Ok(())
    }

    /// Removes the file if it is ours, with the folders that this empties, and forgets the name.
    pub fn remove(&mut self, name: &str) -> Result<(), WriteError> {
        if self.owner(name) == Owner::Tickbench {
            let path = self.dir.join(name);
            fs::remove_file(&path).map_err(at(&path))?;
            // The first that holds anything else ends it.
            let _ = folders_of(name).try_for_each(|folder| fs::remove_dir(self.dir.join(folder)));
        }
        self.has_changed |= self.hashes.remove(name).is_some();
        Ok(())
    }

    fn put(
        &mut self,
        name: &str,
        contents: &[u8],
        place: impl FnOnce(&Path) -> io::Result<()>,
    ) -> Result<(), WriteError> {
        self.record()?;
        self.ensure_replaceable(name)?;
        let (path, hash) = (self.dir.join(name), hash(contents));
        self.announce(name, &hash)?;
        place(&path).map_err(at(&path))?;
        self.hashes.insert(name.into(), [hash].into());
        Ok(())
    }

    fn announce(&mut self, name: &str, hash: &str) -> Result<(), WriteError> {
        let line = format!("{hash}  {name}\n");
        let written = self.record()?.write_all(line.as_bytes());
        written.map_err(at(&self.dir.join(RECORD)))?;
        self.also_own(&line);
        self.has_changed = true;
        Ok(())
    }

    /// The record: made if it is missing, locked, and read to its end.
    fn record(&mut self) -> Result<&mut File, WriteError> {
        if self.record.is_none() {
            let path = self.dir.join(RECORD);
            if path.symlink_metadata().is_ok_and(|it| !it.is_file()) {
                return Err(WriteError::NotOurs(path));
            }
            fs::create_dir_all(&self.dir).map_err(at(&self.dir))?;
            let (file, text) = read_locked(&path).map_err(at(&path))?;
            let lines = text
                .strip_prefix(HEADING)
                .ok_or(WriteError::NotOurs(path))?;
            self.also_own(lines);
            self.record = Some(file);
        }
        Ok(self.record.as_mut().expect("it was just opened"))
    }
}

impl Drop for OwnedFiles {
    fn drop(&mut self) {
        let Some(record) = self.record.as_mut().filter(|_| self.has_changed) else {
            return;
        };
        let mut text = HEADING.to_owned();
        for (name, hashes) in &self.hashes {
            text.extend(hashes.iter().map(|hash| format!("{hash}  {name}\n")));
        }
        // In place, because the lock is on this file. If it fails, the longer record is true too.
        let _ = (record.seek(SeekFrom::Start(0)))
            .and_then(|_| record.write_all(text.as_bytes()))
            .and_then(|()| record.set_len(text.len() as u64));
    }
}

fn read_locked(path: &Path) -> io::Result<(File, String)> {
    let mut file = files::open_to_lock(path)?;
    // Some network file systems have no locks, and still serve one run at a time.
    if let Err(error) = file.lock()
        && error.kind() != ErrorKind::Unsupported
    {
        return Err(error);
    }
    let mut bytes = Vec::new();
    if file.read_to_end(&mut bytes)? == 0 {
        bytes.extend(HEADING.as_bytes());
        file.write_all(&bytes)?;
    }
    // A checkout on Windows may have changed the line ends.
    Ok((file, String::from_utf8_lossy(&bytes).replace('\r', "")))
}

/// The folders that a name passes through, the deepest first.
fn folders_of(name: &str) -> impl Iterator<Item = &Path> {
    let folders = Path::new(name).ancestors().skip(1);
    folders.filter(|folder| !folder.as_os_str().is_empty())
}

fn hash(contents: &[u8]) -> String {
    hex::encode(Sha256::digest(contents))
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> WriteError {
    move |cause| WriteError::Io {
        path: path.to_owned(),
        cause,
    }
}
