//! Runs cargo on an image's crate.

use std::path::{Path, PathBuf};
use std::process::Command;

use tickbench_rig::Board;

use crate::board::BoardFiles;
use crate::toolchain::Toolchain;
use crate::{BuildProgress, ImageError, OptLevel, OwnedFiles, cache, cache_dir, process};

/// All that shapes the code, so that no setting of the user's moves a figure. With no LTO the
/// dependencies are compiled once. Line tables give a fault its place.
const PROFILE: [&str; 9] = [
    "codegen-units=1",
    "debug='line-tables-only'",
    "debug-assertions=false",
    "incremental=false",
    "lto=false",
    "overflow-checks=false",
    "panic='abort'",
    "strip=false",
    "build-override.codegen-units=256",
];

/// Kept small whatever the image's level, for chips with 64 KB of flash. What is counted in them is
/// generic or inline, so it is compiled with the image's own crate.
const HARNESS: [&str; 3] = ["tickbench-agent", "tickbench-images", "tickbench-wire"];

/// On such a chip our own images use LTO and keep the engine's crate small, or the table loader would
/// not fit. That slows only its functions that are never inlined, which are those for reals and texts.
const SMALL_FLASH_BYTES: u32 = 64 * 1024;

/// The variable that holds [`CargoBuild::recipe_key`].
pub(crate) const RECIPE_KEY: &str = "TICKBENCH_RECIPE_KEY";

/// The most lines of a failed build that are shown.
const SHOWN_LINES: usize = 80;

/// The arguments that give cargo the profile.
pub(crate) fn settings(opt_level: OptLevel) -> Vec<String> {
    let opt_level = match opt_level {
        OptLevel::Speed => "opt-level=3".to_owned(),
        level => format!("opt-level='{}'", level.name()),
    };
    let harness = HARNESS.map(|package| format!("package.{package}.opt-level='z'"));
    let settings = PROFILE
        .map(String::from)
        .into_iter()
        .chain([opt_level])
        .chain(harness);
    settings
        .map(|setting| format!("--config=profile.release.{setting}"))
        .collect()
}

/// One build of the only binary of a crate. The caller holds the build lock until it has the file.
pub(crate) struct CargoBuild<'a> {
    pub dir: &'a Path,
    pub target_dir: &'a Path,
    pub toolchain: &'a Toolchain,
    pub chip: Option<(&'a Board, &'a BoardFiles)>,
    pub opt_level: OptLevel,
    /// Stands for the contents of a crate that we generated.
    pub recipe_key: Option<&'a str>,
}

/// What a build made.
pub(crate) struct CargoOutput {
    pub executable: PathBuf,
    /// Cargo's JSON messages.
    pub messages: Vec<serde_json::Value>,
}

impl CargoBuild<'_> {
    pub fn run(&self, progress: BuildProgress<'_>) -> Result<CargoOutput, ImageError> {
        let mut command = self.command(progress)?;
        let name = self.chip.map_or("this computer", |(board, _)| &board.name);
        progress(&format!("building firmware for {name}"));
        let mut lines = Vec::new();
        let messages = process::run(&mut command, &mut |line| match line
            .split_whitespace()
            .collect::<Vec<_>>()[..]
        {
            ["Compiling", package, ..] => {
                progress(&format!("building firmware for {name}: {package}"))
            }
            ["Downloaded" | "Locking" | "Adding", ..] => {}
            _ => lines.push(line),
        })?;
        let built = messages.as_deref().and_then(CargoOutput::of);
        built.ok_or_else(|| self.failure(&lines))
    }

    /// What failed, for an error.
    pub fn step(&self) -> String {
        format!("building the firmware in {}", self.dir.display())
    }

    fn command(&self, progress: BuildProgress<'_>) -> Result<Command, ImageError> {
        let mut rustflags = Vec::new();
        if let Some((board, _)) = self.chip {
            let sysroot = self.toolchain.install(&board.target, progress)?;
            rustflags.push(format!("--sysroot={}", sysroot.display()));
        }
        let mut command = process::cargo(self.dir, &rustflags);
        command.args([
            "rustc",
            "--bins",
            "--release",
            "--message-format=json-render-diagnostics",
        ]);
        command.arg("--target-dir").arg(self.target_dir);
        command.args(settings(self.opt_level));
        let is_small = self
            .chip
            .is_some_and(|(board, _)| board.flash.bytes <= SMALL_FLASH_BYTES);
        if is_small && self.recipe_key.is_some() {
            let settings = ["package.ticktree-core.opt-level='z'", "lto='fat'"];
            command.args(settings.map(|it| format!("--config=profile.release.{it}")));
        }
        command.envs(self.recipe_key.map(|key| (RECIPE_KEY, key)));
        if let Some((board, files)) = self.chip {
            let dir = cache_dir()
                .join("boards")
                .join(cache::key([&files.memory_x, &files.rust]));
            let written = OwnedFiles::open(&dir).and_then(|mut owned| {
                owned.write("memory.x", files.memory_x.as_bytes())?;
                owned.write("board.rs", files.rust.as_bytes())
            });
            written.map_err(cache::in_the_way)?;
            command.env("TICKBENCH_BOARD_FILE", dir.join("board.rs"));
            // Without `--nmagic` the linker may load the ELF's own headers into flash.
            command.args([
                "--target",
                &board.target,
                "--",
                "-Clink-arg=-Tlink.x",
                "-Clink-arg=--nmagic",
            ]);
            command.arg("-L").arg(dir);
        }
        Ok(command)
    }

    fn failure(&self, lines: &[String]) -> ImageError {
        let too_large = self.chip.and_then(|(board, _)| {
            let regions = [("FLASH", "flash", board.flash), ("RAM", "RAM", board.ram)];
            regions.into_iter().find_map(|(region, memory, size)| {
                let excess = lines
                    .iter()
                    .filter_map(|line| overflow(line, region))
                    .max()?;
                Some(ImageError::TooLarge {
                    memory,
                    needed: u64::from(size.bytes) + excess,
                    available: size.bytes.into(),
                })
            })
        });
        too_large.unwrap_or_else(|| {
            let first_error = lines.iter().position(|line| line.starts_with("error"));
            let shown = lines
                .iter()
                .skip(first_error.unwrap_or(0))
                .take(SHOWN_LINES);
            // Generated code has very long lines.
            let shown: Vec<&str> = shown
                .map(|line| &line[..line.floor_char_boundary(400)])
                .collect();
            ImageError::Failed {
                step: self.step(),
                output: shown.join("\n"),
            }
        })
    }
}

/// The bytes by which, in this line of the linker's, a region overflowed.
fn overflow(line: &str, region: &str) -> Option<u64> {
    let (_, rest) = line.split_once(&format!("region '{region}': overflowed by "))?;
    rest.split(' ').next()?.parse().ok()
}

impl CargoOutput {
    fn of(output: &str) -> Option<Self> {
        let messages = output
            .lines()
            .filter_map(|line| serde_json::from_str(line).ok());
        let messages: Vec<serde_json::Value> = messages.collect();
        let executable = messages
            .iter()
            .rev()
            .find_map(|it| it["executable"].as_str());
        Some(Self {
            executable: executable?.into(),
            messages,
        })
    }
}
