//! Turns a recipe or a user's project into an image.

use std::path::Path;
use std::{env, fs, path};

use crate::board::BoardFiles;
use crate::cargo::{self, CargoBuild, RECIPE_KEY};
use crate::error::At;
use crate::toolchain::Toolchain;
use crate::{
    BuildProgress, Image, ImageError, OptLevel, PROJECT_CRATES, Platform, Recipe, cache, freshness,
    sources,
};

/// The cache's target folder is started afresh after so many versions of the sources.
const KEPT_VERSIONS: usize = 40;

/// Builds an image. If this recipe has been built before, cargo is not run.
pub fn build(recipe: &Recipe, progress: BuildProgress<'_>) -> Result<Image, ImageError> {
    let build_dir = cache::build_dir()?;
    let dir = build_dir.join("image");
    fs::create_dir_all(&dir).at(&dir)?;
    let toolchain = Toolchain::of(&dir)?;
    let board_files = board_files(&recipe.platform, recipe.padding)?;
    let chip = recipe.platform.board().zip(board_files.as_ref());
    let version = sources::key();
    let (manifest, main) = (manifest(recipe, &version), main(recipe));

    let board_parts = chip.map(|(board, files)| [&*board.target, &files.memory_x, &files.rust]);
    let parts = [
        &cargo::settings(recipe.opt_level).join(" "),
        toolchain.version(),
        &manifest,
        &main,
    ];
    let key = cache::key(parts.into_iter().chain(board_parts.into_iter().flatten()));
    let extension = extension(&recipe.platform);
    let open = |path: &Path| Image::built(path, &recipe.platform, &toolchain);
    if let Some(path) = cache::find_image(&key, extension)? {
        return open(&path);
    }
    let _lock = cache::lock(&build_dir.join("build.lock"), progress)?;
    // The run that held the lock may have built it.
    if let Some(path) = cache::find_image(&key, extension)? {
        return open(&path);
    }
    unpack_sources(&build_dir, &version)?;
    cache::write(&dir.join("Cargo.toml"), manifest.as_bytes())?;
    cache::write(&dir.join("Cargo.lock"), sources::lock_file())?;
    cache::write(&dir.join("src/main.rs"), main.as_bytes())?;
    let build = CargoBuild {
        dir: &dir,
        target_dir: &build_dir.join("target"),
        toolchain: &toolchain,
        chip,
        opt_level: recipe.opt_level,
        recipe_key: Some(&key),
    };
    let built = build.run(progress)?;
    open(&cache::keep_image(&built.executable, &key, extension)?)
}

/// Builds the project that `init` made in `dir`. Its files' contents decide what is compiled again.
pub fn build_project(
    dir: &Path,
    platform: &Platform,
    opt_level: OptLevel,
    progress: BuildProgress<'_>,
) -> Result<Image, ImageError> {
    build_padded_project(dir, platform, opt_level, 0, progress)
}

/// Does as [`build_project`], with a [`Recipe::padding`].
pub fn build_padded_project(
    dir: &Path,
    platform: &Platform,
    opt_level: OptLevel,
    padding: u32,
    progress: BuildProgress<'_>,
) -> Result<Image, ImageError> {
    let manifest = dir.join("Cargo.toml");
    fs::metadata(&manifest).at(&manifest)?;
    let toolchain = Toolchain::of(dir)?;
    let board_files = board_files(platform, padding)?;
    // Not the shared folder: cargo knows a package by its place in its workspace and by file
    // times, so it would take one project's code for another's.
    let target_dir = path::absolute(dir.join("target")).at(dir)?;
    let _lock = cache::lock(&target_dir.join("tickbench-build.lock"), progress)?;
    let crates = dir.join(PROJECT_CRATES);
    if sources::is_fork(&crates) {
        progress(&format!(
            "{} is a link or a checkout, so it is used as it is, and not refreshed",
            crates.display()
        ));
    } else {
        sources::unpack(&crates)?;
    }
    let build = CargoBuild {
        dir,
        target_dir: &target_dir,
        toolchain: &toolchain,
        chip: platform.board().zip(board_files.as_ref()),
        opt_level,
        recipe_key: None,
    };
    let built = freshness::build(&build, progress)?;
    let key = cache::key([fs::read(&built).at(&built)?]);
    let path = cache::keep_image(&built, &key, extension(platform))?;
    Image::built(&path, platform, &toolchain)
}

/// Each version has its own folder, so that two that take turns do not rebuild each other's crates.
fn unpack_sources(build_dir: &Path, version: &str) -> Result<(), ImageError> {
    let [versions, target] = ["versions", "target"].map(|name| build_dir.join(name));
    // Cargo never drops what it has built.
    if fs::read_dir(&versions).is_ok_and(|entries| entries.count() > KEPT_VERSIONS) {
        for dir in [&target, &versions].into_iter().filter(|dir| dir.exists()) {
            fs::remove_dir_all(dir).at(dir)?;
        }
    }
    sources::unpack(&versions.join(version))
}

fn board_files(platform: &Platform, padding: u32) -> Result<Option<BoardFiles>, ImageError> {
    match platform {
        Platform::Host => Ok(None),
        Platform::Chip { board, baud } => BoardFiles::new(board, *baud, padding).map(Some),
    }
}

fn extension(platform: &Platform) -> &'static str {
    platform
        .board()
        .map_or(env::consts::EXE_EXTENSION, |_| "elf")
}

fn manifest(recipe: &Recipe, version: &str) -> String {
    let features = [
        ("benchmarks", recipe.benchmarks),
        ("studies", recipe.studies),
        ("planted-fault", recipe.planted_fault),
    ];
    let features: Vec<&str> = features.iter().filter(|it| it.1).map(|it| it.0).collect();
    format!(
        r#"[package]
name = "image"
edition = "2024"

[workspace]

[dependencies]
tickbench-agent.path = "../versions/{version}/firmware/agent"
tickbench-images = {{ path = "../versions/{version}/firmware/images", features = {features:?} }}
ticktree.path = "../versions/{version}/firmware/ticktree"
"#
    )
}

fn main(recipe: &Recipe) -> String {
    let is_chip = recipe.platform.board().is_some();
    let bundled = [
        ("BENCHMARKS", recipe.benchmarks),
        // They are of use only beside a tree from a file, and would crowd a chip of 64 KB.
        (
            "BASELINES",
            recipe.benchmarks && (recipe.tables || !recipe.subjects.is_empty()),
        ),
        ("STUDIES", recipe.studies),
        ("fixtures::KNOWN_COSTS", recipe.benchmarks && is_chip),
        ("fixtures::FAULTS", recipe.faults && is_chip),
    ];
    let bundled = bundled.iter().filter(|it| it.1);
    let bundled: String = bundled
        .map(|it| format!("tickbench_images::{},\n", it.0))
        .collect();
    let subjects: String = recipe
        .subjects
        .iter()
        .map(|it| format!("&{it},\n"))
        .collect();
    let tables = if recipe.tables { "tables;" } else { "" };
    format!(
        r#"#![cfg_attr(target_os = "none", no_std, no_main)]
#![allow(warnings)]

// Cargo compares this variable's value, where for the file it would compare only times.
const _: &str = env!("{RECIPE_KEY}");

{items}

const SUBJECTS: &[&dyn tickbench_agent::Subject] = &[
{subjects}];

tickbench_images::main!({tables} SUBJECTS,
{bundled});
"#,
        items = recipe.items
    )
}
