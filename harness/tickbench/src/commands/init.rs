//! `tickbench init`

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tickbench_image::{PROJECT_CRATES, sources};

use crate::{Error, Exit, OrExit, output};

macro_rules! template {
    ($name:literal) => {
        template!($name, $name)
    };
    ($name:literal, $stored_as:literal) => {
        (
            $name,
            include_bytes!(concat!("../../template/", $stored_as)),
        )
    };
}

/// Cargo would leave a folder that has a `Cargo.toml` out of the package.
const FILES: [(&str, &[u8]); 8] = [
    template!("tickbench.toml"),
    template!("trees/patrol.xml"),
    template!("scenarios/obstacle.toml"),
    template!("src/robot.rs"),
    template!("src/by_hand.rs"),
    template!("src/main.rs"),
    template!("build.rs"),
    template!("Cargo.toml", "Cargo.toml.in"),
];
const GITIGNORE: (&str, &[u8]) = template!(".gitignore", "gitignore");

/// Start a project of your own: a tree, its leaves and a scenario
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tickbench init                    Start a project in this folder
  tickbench init my-robot           Start one in a new folder")]
pub struct Args {
    /// The folder, which is made if it is missing. No file in it is overwritten
    #[arg(default_value = ".")]
    dir: PathBuf,
}

pub fn run(Args { dir }: Args) -> Result<Exit, Error> {
    let mut files = FILES.to_vec();
    files.push(("Cargo.lock", sources::lock_file()));
    let exists = |name: &str| dir.join(name).symlink_metadata().is_ok();
    let names = files.iter().map(|file| file.0).chain([PROJECT_CRATES]);
    let taken: Vec<&str> = names.filter(|name| exists(name)).collect();
    if !taken.is_empty() {
        return Err(Error::bad_input(format_args!(
            "{} already has {}, so nothing was written; name a new folder, as in `tickbench init hil`",
            folder_name(&dir),
            taken.join(", ")
        )));
    }
    files.extend(Some(GITIGNORE).filter(|file| !exists(file.0)));

    for (name, contents) in &files {
        let path = dir.join(name);
        create(&path, contents).map_err(|error| {
            Error::bad_input(format_args!("cannot write {}: {error}", path.display()))
        })?;
    }
    sources::unpack(&dir.join(PROJECT_CRATES)).or_exit(Exit::BadInput)?;
    output::print(format_args!(
        "Started a project in {}:
  trees/patrol.xml          the tree
  src/robot.rs              its context and leaves
  src/by_hand.rs            the same as if-else, to compare with
  src/main.rs               what the harness can run
  scenarios/obstacle.toml   what the tree must do, and may cost
Run `tickbench hil` there.
",
        folder_name(&dir)
    ))?;
    Ok(Exit::Passed)
}

fn folder_name(dir: &Path) -> String {
    if dir == Path::new(".") {
        "this folder".into()
    } else {
        dir.display().to_string()
    }
}

fn create(path: &Path, contents: &[u8]) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create_new(path)?.write_all(contents)
}
