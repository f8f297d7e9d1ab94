//! Makes contents, not times, decide what cargo compiles again in a user's project.
//!
//! Cargo rebuilds a crate when a source is newer than its last build. It misses a file that was
//! replaced by an older one (`cp -p`, an archive, a restored cache), and misses every edit while
//! the target folder's times lie in the future. The old firmware would then run, and pass.
//!
//! So after each build we note which files cargo says went into it, and a hash of their contents.
//! If that hash differs before the next build, `cargo clean --package` makes cargo forget the
//! crates concerned. No time is read, and none of the user's files is touched.
//!
//! Crates fall into two groups, because ours are slow to build and seldom change: those in
//! `.tickbench`, and the user's own. Crates from a registry never change. Cargo keeps each
//! target's code apart, and build scripts with the host's, so each of those has its own hashes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use crate::cargo::{CargoBuild, CargoOutput};
use crate::error::At;
use crate::{BuildProgress, ImageError, PROJECT_CRATES, cache, process};

const RECORD: &str = "tickbench-build.json";
const HOST: &str = "host";

/// What the target folder was built from.
#[derive(Default, Serialize, Deserialize)]
struct BuildRecord {
    /// The project. A copy of it has other files, whatever `inputs` names.
    dir: PathBuf,
    /// The user's files and folders that any build has read.
    inputs: BTreeSet<PathBuf>,
    /// By target.
    built: BTreeMap<String, Hashes>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Hashes {
    /// Of `.tickbench`.
    ours: String,
    /// Of the inputs. `None` after a build that failed, as cargo did not say what it had read.
    users: Option<String>,
}

/// Runs the build so that the executable is of the project's files as they are now.
pub(crate) fn build(
    build: &CargoBuild<'_>,
    progress: BuildProgress<'_>,
) -> Result<PathBuf, ImageError> {
    let dir = build.dir.canonicalize().at(build.dir)?;
    let target = build.chip.map_or(HOST, |(board, _)| &board.target);
    let path = build.target_dir.join(RECORD);
    let mut record = BuildRecord::load(&path, &dir);
    let hash = |input: &Path| hash_of(input, build.target_dir);

    // Taken before the build, so that an edit made during it counts as a change next time.
    let mut inputs: BTreeMap<_, _> = record
        .inputs
        .iter()
        .map(|it| (it.clone(), hash(it)))
        .collect();
    let mut now = Hashes {
        ours: hash(&dir.join(PROJECT_CRATES)),
        users: Some(cache::key(inputs.values())),
    };
    let has_code = |folder: &&str| *folder == HOST || build.target_dir.join(folder).exists();
    let earlier = [HOST, target].into_iter().filter(has_code);
    let earlier: Vec<_> = earlier.map(|folder| record.built.get(folder)).collect();
    if earlier.iter().any(|&it| it != Some(&now)) {
        let ours_too = earlier
            .iter()
            .any(|it| it.is_none_or(|it| it.ours != now.ours));
        clean(build, &dir, ours_too)?;
    }
    now.users = None;
    record.save(&path, target, &now)?;

    let built = build.run(progress)?;
    let is_users = |input: &PathBuf| {
        ![
            &dir.join(PROJECT_CRATES),
            &dir.join("target"),
            build.target_dir,
        ]
        .iter()
        .any(|it| input.starts_with(it))
    };
    for input in inputs_of(&built, &dir)?.into_iter().filter(is_users) {
        inputs.entry(input).or_insert_with_key(|it| hash(it));
    }
    now.users = Some(cache::key(inputs.values()));
    record.inputs = inputs.into_keys().collect();
    record.save(&path, target, &now)?;
    Ok(built.executable)
}

impl BuildRecord {
    /// With no record of this project, nothing in the target folder is trusted.
    fn load(path: &Path, dir: &Path) -> Self {
        let saved = fs::read(path)
            .ok()
            .and_then(|json| serde_json::from_slice(&json).ok());
        saved.filter(|it: &Self| it.dir == dir).unwrap_or(Self {
            dir: dir.to_owned(),
            ..Self::default()
        })
    }

    fn save(&mut self, path: &Path, target: &str, hashes: &Hashes) -> Result<(), ImageError> {
        self.built
            .extend([HOST, target].map(|folder| (folder.into(), hashes.clone())));
        cache::write(path, &serde_json::to_vec(self).at(path)?)
    }
}

/// Makes cargo forget the user's crates, and ours if `ours_too`.
fn clean(build: &CargoBuild<'_>, dir: &Path, ours_too: bool) -> Result<(), ImageError> {
    let cargo = |args: &[&str]| {
        let mut command = process::cargo(dir, &[]);
        command.args(args).env("CARGO_TARGET_DIR", build.target_dir);
        command.args(
            build
                .chip
                .map(|(board, _)| format!("--target={}", board.target)),
        );
        command
    };
    let mut tree = cargo(&["tree", "--edges=no-dev", "--prefix=none"]);
    let tree = process::output(&mut tree, &build.step())?;
    let packages = tree.lines().filter_map(local_package);
    let stale =
        packages.filter(|(_, folder)| ours_too || !folder.starts_with(dir.join(PROJECT_CRATES)));
    let stale: BTreeSet<_> = stale.map(|(name, _)| format!("--package={name}")).collect();
    // With no package named, cargo would clean everything.
    if !stale.is_empty() {
        process::output(cargo(&["clean", "--release"]).args(stale), &build.step())?;
    }
    Ok(())
}

/// The name and folder in a line such as `robot v0.1.0 (proc-macro) (/home/me/robot) (*)`.
fn local_package(line: &str) -> Option<(&str, &Path)> {
    let (name, rest) = line.trim_end_matches(" (*)").split_once(' ')?;
    let source = rest.split_once(" (")?.1.trim_start_matches("proc-macro) (");
    let folder = Path::new(source.strip_suffix(')')?);
    folder.is_absolute().then_some((name, folder))
}

/// The sources of every local crate in the build, and all that their build scripts watch.
fn inputs_of(built: &CargoOutput, dir: &Path) -> Result<Vec<PathBuf>, ImageError> {
    let dep_info = built.executable.with_extension("d");
    // One rule of a makefile, in which a space within a path has a backslash before it.
    let rule = fs::read_to_string(&dep_info)
        .at(&dep_info)?
        .replace("\\ ", "\0");
    let files = rule.trim_end().split(' ').skip(1);
    let files = files.map(|file| dir.join(file.replace('\0', " ")));
    let packages = built
        .messages
        .iter()
        .filter_map(|it| package_watched_whole(it, built));
    Ok(files.chain(packages).collect())
}

/// A build script that names nothing to watch may read any file of its package.
fn package_watched_whole(message: &serde_json::Value, built: &CargoOutput) -> Option<PathBuf> {
    let id = message["package_id"]
        .as_str()
        .filter(|id| id.starts_with("path+"))?;
    let printed = Path::new(message["out_dir"].as_str()?).with_file_name("output");
    if fs::read_to_string(printed).is_ok_and(|text| text.contains("rerun-if-")) {
        return None;
    }
    let mut of_package = built.messages.iter().filter(|it| it["package_id"] == id);
    let manifest = of_package.find_map(|it| it["manifest_path"].as_str())?;
    Path::new(manifest).parent().map(Path::to_owned)
}

/// Stands for a file's contents, or for a folder's without what is hidden or built.
fn hash_of(input: &Path, target_dir: &Path) -> String {
    let target_dir = target_dir.canonicalize().ok();
    let is_source = |entry: &DirEntry| {
        let (path, name) = (entry.path(), entry.file_name().as_encoded_bytes());
        let is_built =
            || path.join("CACHEDIR.TAG").exists() || path.canonicalize().ok() == target_dir;
        entry.depth() == 0 || !(name.starts_with(b".") || entry.file_type().is_dir() && is_built())
    };
    let walk = WalkDir::new(input).follow_links(true).sort_by_file_name();
    // What cannot be read is left out, which changes the hash. Cargo says so if it is needed.
    let entries = walk.into_iter().filter_entry(is_source).flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    cache::key(files.filter_map(|file| {
        let name = file.path().as_os_str().as_encoded_bytes();
        Some(cache::hash([name, &fs::read(file.path()).ok()?]))
    }))
}
