//! Finds the `core` library for a Cortex-M target, and installs it if it is missing.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::error::At;
use crate::process::output;
use crate::{BuildProgress, ImageError, cache, cache_dir, process};

/// The compiler that cargo uses in one folder.
#[derive(Clone, Debug)]
pub struct Toolchain {
    dir: PathBuf,
    version: String,
}

impl Toolchain {
    /// The compiler for builds in `dir`, which may have a `rust-toolchain.toml`.
    pub fn of(dir: &Path) -> Result<Self, ImageError> {
        let version = output(rustc(dir).arg("--version"), "asking rustc its version")?;
        Ok(Self {
            dir: dir.to_owned(),
            version,
        })
    }

    /// What `rustc --version` prints.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// The sysroot that has the target's libraries, if they are installed.
    pub fn find(&self, target: &str) -> Result<Option<PathBuf>, ImageError> {
        let sysroots = [self.default_sysroot()?, self.own_sysroot()];
        Ok(sysroots
            .into_iter()
            .find(|sysroot| sysroot.join("lib/rustlib").join(target).is_dir()))
    }

    /// The sysroot that has the target's libraries.
    ///
    /// Where `micromamba` is on the PATH, missing ones are built from
    /// conda-forge's `rust-src`, and the toolchain is left alone. Elsewhere rustup adds them.
    pub fn install(
        &self,
        target: &str,
        progress: BuildProgress<'_>,
    ) -> Result<PathBuf, ImageError> {
        if let Some(sysroot) = self.find(target)? {
            return Ok(sysroot);
        }
        let _lock = cache::lock(&cache_dir().join("toolchain.lock"), progress)?;
        if let Some(sysroot) = self.find(target)? {
            return Ok(sysroot);
        }
        if is_on_path("micromamba") {
            self.build_core(target, progress)?;
            return Ok(self.own_sysroot());
        }
        progress(&format!(
            "installing the {target} target with `rustup target add`"
        ));
        let mut rustup = Command::new("rustup");
        rustup
            .current_dir(&self.dir)
            .args(["target", "add", target]);
        output(&mut rustup, &format!("`rustup target add {target}`"))?;
        self.default_sysroot()
    }

    fn default_sysroot(&self) -> Result<PathBuf, ImageError> {
        output(
            rustc(&self.dir).arg("--print=sysroot"),
            "asking rustc its sysroot",
        )
        .map(PathBuf::from)
    }

    fn own_sysroot(&self) -> PathBuf {
        let name = format!("{}-{}", self.release(), &cache::key([&self.version])[..8]);
        cache_dir().join("sysroots").join(name)
    }

    fn release(&self) -> &str {
        self.version.split(' ').nth(1).unwrap_or_default()
    }

    fn build_core(&self, target: &str, progress: BuildProgress<'_>) -> Result<(), ImageError> {
        let sysroot = self.own_sysroot();
        let library = self.fetch_source(&sysroot, progress)?;
        progress(&format!(
            "installing the {target} target into {}",
            sysroot.display()
        ));
        let work = tempfile::tempdir_in(&sysroot).at(&sysroot)?;
        let manifest = work.path().join("Cargo.toml");
        cache::write(
            &manifest,
            b"[package]\nname = 'empty'\nedition = '2024'\n[workspace]\n",
        )?;
        cache::write(&work.path().join("src/lib.rs"), b"#![no_std]\n")?;
        let remap = format!("--remap-path-prefix={}=/rustc/library", library.display());
        let mut command = process::cargo(&self.dir, &["-Cembed-bitcode=yes".into(), remap]);
        command
            .args(["build", "--release", "--target", target])
            .args([
                "-Zbuild-std=core,alloc",
                "-Zbuild-std-features=compiler-builtins-mem",
            ])
            .arg("--manifest-path")
            .arg(manifest)
            .arg("--target-dir")
            .arg(work.path().join("target"))
            .env("RUSTC_BOOTSTRAP", "1")
            // Cargo offers no other way to say where the library's source is.
            .env("__CARGO_TESTS_ONLY_SRC_ROOT", library);
        output(&mut command, &format!("building `core` for {target}"))?;

        let built = work.path().join("target").join(target).join("release/deps");
        let staged = work.path().join("staged");
        fs::create_dir_all(staged.join("lib")).at(&staged)?;
        for entry in fs::read_dir(&built).at(&built)? {
            let name = entry.at(&built)?.file_name().to_string_lossy().into_owned();
            if name.starts_with("lib") && !name.starts_with("libempty-") {
                fs::rename(built.join(&name), staged.join("lib").join(&name)).at(&staged)?;
            }
        }
        // One rename, so that an interrupted build leaves no half of a target.
        let rustlib = sysroot.join("lib/rustlib");
        fs::create_dir_all(&rustlib).at(&rustlib)?;
        fs::rename(staged, rustlib.join(target)).at(rustlib)
    }

    fn fetch_source(
        &self,
        sysroot: &Path,
        progress: BuildProgress<'_>,
    ) -> Result<PathBuf, ImageError> {
        let library = sysroot.join("library");
        if !library.is_dir() {
            let package = format!("rust-src={}", self.release());
            progress(&format!(
                "installing {package} from conda-forge into {}",
                sysroot.display()
            ));
            fs::create_dir_all(sysroot).at(sysroot)?;
            let work = tempfile::tempdir_in(sysroot).at(sysroot)?;
            let prefix = work.path().join("prefix");
            let mut micromamba = Command::new("micromamba");
            micromamba
                .args([
                    "create",
                    "--yes",
                    "--quiet",
                    "--no-deps",
                    "--override-channels",
                ])
                .args(["--channel", "conda-forge", &package, "--prefix"])
                .arg(&prefix);
            output(&mut micromamba, &format!("installing {package}"))?;
            fs::rename(prefix.join("lib/rustlib/src/rust/library"), &library).at(&library)?;
        }
        Ok(library)
    }
}

fn rustc(dir: &Path) -> Command {
    let mut command = Command::new(env::var_os("RUSTC").unwrap_or("rustc".into()));
    command.current_dir(dir);
    command
}

fn is_on_path(program: &str) -> bool {
    let program = format!("{program}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .any(|dir| dir.join(&program).is_file())
}
