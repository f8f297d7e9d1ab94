//! The sources of Ticktree and the agent, which this crate carries within it.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use walkdir::WalkDir;

use crate::error::At;
use crate::{BuildError, cache};

/// Each file's path in the checkout, and its contents.
pub static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

/// The lock file from which every image starts.
pub fn lock_file() -> &'static [u8] {
    let file = FILES
        .iter()
        .find(|file| file.0 == "firmware/images/Cargo.lock");
    file.expect("the images' lock file is committed").1
}

/// Makes `dir` hold these sources and no other file.
pub fn unpack(dir: &Path) -> Result<(), BuildError> {
    let mut paths = HashSet::new();
    for (name, contents) in FILES {
        let path = dir.join(name);
        cache::write(&path, contents)?;
        paths.insert(path);
    }
    for entry in WalkDir::new(dir) {
        let entry = entry.at(dir)?;
        if entry.file_type().is_file() && !paths.contains(entry.path()) {
            fs::remove_file(entry.path()).at(entry.path())?;
        }
    }
    Ok(())
}

pub(crate) fn key() -> String {
    cache::key(
        FILES
            .iter()
            .flat_map(|(name, contents)| [name.as_bytes(), contents]),
    )
}
