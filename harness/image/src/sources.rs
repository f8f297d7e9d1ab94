//! The sources of Ticktree and the agent, which this crate carries within it.

use std::collections::HashSet;
use std::path::Path;

use crate::{ImageError, OwnedFiles, WriteError, cache};

/// The folder of a user's project that holds Tickbench's crates. Each build refreshes it.
pub const PROJECT_CRATES: &str = ".tickbench";

/// Each file's path once it is unpacked, and its contents.
pub static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

/// What the first release unpacked. It kept no record of that. Never write this list again.
const FIRST_RELEASE: &str = include_str!("first-release.sha256");

/// The lock file from which every image starts.
pub fn lock_file() -> &'static [u8] {
    let file = FILES
        .iter()
        .find(|file| file.0 == "firmware/images/Cargo.lock");
    file.expect("the images' lock file is committed").1
}

/// Makes `dir` hold these sources, and none that an earlier release left there.
///
/// The user's own files stay. If one stands where a source belongs, nothing is changed.
pub fn unpack(dir: &Path) -> Result<(), ImageError> {
    let remedy = "move it away to have it written again. To build with crates of your own, make `.tickbench` a link to them";
    replace_all(dir).map_err(|cause| ImageError::Write { cause, remedy })
}

fn replace_all(dir: &Path) -> Result<(), WriteError> {
    let mut files = OwnedFiles::open(dir)?;
    files.also_own(FIRST_RELEASE);
    for (name, contents) in FILES {
        if !files.holds(name, contents) {
            files.ensure_replaceable(name)?;
        }
    }
    for (name, contents) in FILES {
        files.write(name, contents)?;
    }
    let current: HashSet<&str> = FILES.iter().map(|file| file.0).collect();
    let mut outdated = files
        .names()
        .into_iter()
        .filter(|name| !current.contains(&**name));
    outdated.try_for_each(|name| files.remove(&name))
}

/// Whether `dir` is a link or a whole checkout, which [`unpack`] never made.
pub(crate) fn is_fork(dir: &Path) -> bool {
    dir.is_symlink() || dir.join("harness/tickbench/Cargo.toml").exists()
}

pub(crate) fn key() -> String {
    cache::key(
        FILES
            .iter()
            .flat_map(|(name, contents)| [name.as_bytes(), contents]),
    )
}
