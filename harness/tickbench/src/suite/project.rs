//! A user's project, as its `tickbench.toml` describes it.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use tickbench_rig::{BoardOptions, Link};
use tickbench_scenario::{self as file, Located, TomlFile};
use ticktree_xml::Options;

use crate::image_builder::OwnImage;
use crate::tree::{self, TreeFiles};
use crate::{Error, Exit, OrExit};

/// A project file that has been read.
pub struct LoadedProject {
    source: TomlFile,
    file: file::Project,
}

impl LoadedProject {
    /// Takes a project file, or a folder that has one, out of `paths`, and reads it. Failing that,
    /// reads the current folder's, if there is one.
    pub fn find(paths: &mut Vec<PathBuf>) -> Result<Option<Self>, Error> {
        let name = file::Project::FILE_NAME;
        let named = match &paths[..] {
            [path] if path.ends_with(name) => paths.pop(),
            [folder] if folder.join(name).is_file() => paths.pop().map(|folder| folder.join(name)),
            _ => None,
        };
        let path = named.or_else(|| Path::new(name).exists().then(|| name.into()));
        path.map(|path| Self::read(&path)).transpose()
    }

    /// Reads the current folder's project file, if there is one.
    pub fn here() -> Result<Option<Self>, Error> {
        Self::find(&mut Vec::new())
    }

    fn read(path: &Path) -> Result<Self, Error> {
        let source = TomlFile::read(path).or_exit(Exit::BadInput)?;
        let file = file::Project::parse(&source).or_exit(Exit::BadInput)?;
        Ok(Self { source, file })
    }

    /// The paths of its suite.
    pub fn suite(&self) -> Result<Vec<PathBuf>, Error> {
        self.file
            .suite
            .iter()
            .map(|path| self.existing(path))
            .collect()
    }

    /// Its image, if it has one.
    pub fn image(&self) -> Result<Option<OwnImage>, Error> {
        Ok(match (&self.file.firmware, &self.file.elf) {
            (Some(folder), _) => Some(OwnImage::Crate(self.existing(folder)?)),
            (None, Some(elf)) => Some(OwnImage::Elf(self.existing(elf)?)),
            (None, None) => None,
        })
    }

    /// Adds what it says of other people's nodes, after what the command line says.
    pub fn extend(&self, options: &mut Options) -> Result<(), Error> {
        options
            .substitutions
            .extend(tree::substitutions(&self.source, &self.file.stand_ins)?);
        options.wrap_around = options.wrap_around.or(self.file.wrap_around);
        Ok(())
    }

    /// The files that the firmware's trees should have been built from.
    pub fn tree_files(&self, options: &Options) -> Result<TreeFiles, Error> {
        let paths = self.file.trees.iter();
        let paths = paths.map(|(name, path)| Ok((name.clone(), self.existing(path)?)));
        Ok(TreeFiles {
            paths: paths.collect::<Result<_, Error>>()?,
            packages: options.packages.clone(),
        })
    }

    /// Fills in what the command line leaves open about the board.
    pub fn board(&self, given: BoardOptions) -> Result<BoardOptions, Error> {
        let file = &self.file;
        let link = file.link.as_ref().map(|link| {
            let unknown = |_| {
                self.source
                    .unknown(link, "there is no such link", ["rtt", "serial"])
            };
            Link::from_str(link, true).map_err(unknown)
        });
        let probe = file.probe.as_ref().map(|probe| {
            let help = "write `VID:PID` or `VID:PID:SERIAL`, as `tickbench boards` prints it";
            probe.parse().map_err(|_| {
                self.source
                    .problem(probe.span(), "this names no probe", help)
            })
        });
        Ok(given.or(BoardOptions {
            board: file.board.clone(),
            chip: file.chip.clone(),
            probe: probe.transpose().or_exit(Exit::BadInput)?,
            link: link.transpose().or_exit(Exit::BadInput)?,
            port: file.port.clone(),
            baud: file.baud,
            ..BoardOptions::default()
        }))
    }

    fn existing(&self, written: &Located<String>) -> Result<PathBuf, Error> {
        let path = self.source.resolve(written);
        if !path.exists() {
            let cause = format!("there is no {}", path.display());
            let help = "the path is relative to the project file";
            return Err(Error::bad_input(self.source.problem(
                written.span(),
                &cause,
                help,
            )));
        }
        Ok(path)
    }
}
