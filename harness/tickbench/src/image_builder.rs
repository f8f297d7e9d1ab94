//! Gets the firmware that a run needs, in as few builds as will fit the board.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;

use tickbench_image::{Image, ImageError, OptLevel, Platform, Recipe, WriteError};
use tickbench_rig::Selection;

use crate::board::{BoardFirmware, ItemError};
use crate::progress::RunProgress;
use crate::tree::LoadedTree;
use crate::{Error, Exit, interrupt};

/// Generated trees go into one image up to this many nodes. Builds then take seconds, and the
/// image fits most chips.
const NODES_PER_IMAGE: usize = 3000;

/// What a piece of work needs in the image, besides the agent.
#[derive(Clone, Copy, Default)]
pub struct ImageNeeds<'a> {
    /// A tree to compile with stand-in leaves.
    pub traced: Option<&'a LoadedTree>,
    /// A tree to compile with the benchmark leaves.
    pub counted: Option<&'a LoadedTree>,
    /// The interpreter for tables that are sent. A small chip has no room for it and much else.
    pub tables: bool,
    /// The bundled benchmarks.
    pub benchmarks: bool,
    /// The bundled case studies.
    pub studies: bool,
    /// An optimised build, because ticks are timed.
    pub speed: bool,
}

impl ImageNeeds<'_> {
    /// Whether any image that runs tables will do.
    pub fn only_tables(&self) -> bool {
        self.nodes() == 0 && !self.benchmarks && !self.studies
    }

    fn nodes(&self) -> usize {
        let trees = self.traced.into_iter().chain(self.counted);
        trees.map(|tree| tree.definition().nodes().len()).sum()
    }
}

/// An image of the user's own.
#[derive(Clone, Debug)]
pub enum OwnImage {
    /// The crate in this folder, which Tickbench builds.
    Crate(PathBuf),
    /// A file that the user has built.
    Elf(PathBuf),
}

/// Builds images for one board.
#[derive(Clone)]
pub struct ImageBuilder {
    platform: Platform,
    board_name: String,
    opt_level: OptLevel,
    /// Bytes left empty before the code.
    pub padding: u32,
    progress: RunProgress,
}

impl ImageBuilder {
    /// For this board. Ctrl-C ends a build that is under way.
    pub fn new(selection: &Selection, opt_level: OptLevel, progress: RunProgress) -> Self {
        tickbench_image::stop_when(interrupt::requested);
        Self {
            platform: Platform::of(&selection.board, selection.baud),
            board_name: selection.board.name.clone(),
            opt_level,
            padding: 0,
            progress,
        }
    }

    /// Calls `visit` for each job, in order, with firmware that meets its needs. Jobs share
    /// images. One that does not fit the board even alone gets an error in place of firmware.
    pub fn for_each<'a, J>(
        &self,
        jobs: &'a [J],
        needs: impl Fn(&'a J) -> ImageNeeds<'a>,
        mut visit: impl FnMut(&'a J, Result<&BoardFirmware, ItemError>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut nodes = 0;
        let mut groups: VecDeque<&[J]> = VecDeque::new();
        let mut start = 0;
        for (index, job) in jobs.iter().enumerate() {
            let own = needs(job).nodes();
            if nodes > 0 && own > 0 && nodes + own > NODES_PER_IMAGE {
                groups.push_back(&jobs[start..index]);
                (start, nodes) = (index, 0);
            }
            nodes += own;
        }
        groups.extend(Some(&jobs[start..]).filter(|rest| !rest.is_empty()));
        while let Some(group) = groups.pop_front() {
            match (self.build(group.iter().map(&needs)), group) {
                (Ok(firmware), _) => group.iter().try_for_each(|job| visit(job, Ok(&firmware)))?,
                (Err(ItemError::Unfit(reason)), [job]) => {
                    visit(job, Err(ItemError::Unfit(reason)))?
                }
                (Err(ItemError::Unfit(_)), _) => {
                    let (first, second) = group.split_at(group.len() / 2);
                    groups.push_front(second);
                    groups.push_front(first);
                }
                (Err(item_error), _) => return Err(item_error.into()),
            }
        }
        Ok(())
    }

    /// Builds or opens the user's own image.
    pub fn own(&self, image: &OwnImage) -> Result<BoardFirmware, Error> {
        let image = match image {
            OwnImage::Elf(_) if self.platform == Platform::Host => {
                return Err(Error::bad_input(
                    "an ELF needs a chip to run on, and `host` has none; name another --board",
                ));
            }
            OwnImage::Elf(path) => Image::open(path),
            OwnImage::Crate(folder) => tickbench_image::build_padded_project(
                folder,
                &self.platform,
                self.opt_level,
                self.padding,
                &mut self.build_log(),
            ),
        };
        Ok(image.map_err(|error| self.item_error(error))?.into())
    }

    fn build<'a>(
        &self,
        needs: impl Iterator<Item = ImageNeeds<'a>>,
    ) -> Result<BoardFirmware, ItemError> {
        let mut recipe = Recipe {
            opt_level: self.opt_level,
            padding: self.padding,
            tables: false,
            ..Recipe::new(self.platform.clone())
        };
        let mut needs_image = self.platform != Platform::Host;
        // Equal trees are compiled once.
        let mut generated = BTreeMap::new();
        for needs in needs {
            needs_image |= needs.speed || !needs.only_tables();
            recipe.tables |= needs.tables;
            recipe.benchmarks |= needs.benchmarks;
            recipe.studies |= needs.studies;
            let traced = needs
                .traced
                .map(LoadedTree::rust_with_stand_ins)
                .transpose()?;
            let counted = needs.counted.map(LoadedTree::rust_on_tape).transpose()?;
            for rust in traced.into_iter().chain(counted) {
                generated.insert(rust.subject, rust.items);
            }
        }
        if !needs_image {
            return Ok(BoardFirmware::IN_PROCESS);
        }
        (recipe.subjects, recipe.items) = generated.into_iter().unzip();
        let image = tickbench_image::build(&recipe, &mut self.build_log());
        Ok(image.map_err(|error| self.item_error(error))?.into())
    }

    /// A step is announced in a line that stays. Its details, after a colon, only pass by.
    fn build_log(&self) -> impl FnMut(&str) {
        let mut announced = String::new();
        move |line| {
            if line
                .split_once(": ")
                .is_none_or(|(step, _)| step != announced)
            {
                self.progress.note(line);
                line.clone_into(&mut announced);
            }
            self.progress.doing(line);
        }
    }

    fn item_error(&self, error: ImageError) -> ItemError {
        let exit = match error {
            ImageError::TooLarge { .. } => {
                return ItemError::Unfit(format!("too large for {}: {error}", self.board_name));
            }
            _ if interrupt::requested() => return Error::interrupted().into(),
            ImageError::NotAnImage { .. }
            | ImageError::Write {
                cause: WriteError::NotOurs(_),
                ..
            } => Exit::BadInput,
            _ => Exit::BuildFailed,
        };
        Error::new(exit, error).into()
    }
}

#[cfg(test)]
mod tests {
    use tickbench_rig::BoardOptions;

    use super::*;

    #[test]
    fn work_that_does_not_fit_one_image_is_split_over_several() {
        let options = BoardOptions {
            board: Some("blue-pill".into()),
            ..BoardOptions::default()
        };
        let builder = ImageBuilder::new(
            &options.select().unwrap(),
            OptLevel::Speed,
            RunProgress::hidden(),
        );
        let none = ImageNeeds::default();
        let jobs = [
            ImageNeeds {
                benchmarks: true,
                ..none
            },
            ImageNeeds {
                tables: true,
                ..none
            },
        ];
        let mut hashes = Vec::new();
        let visited = builder.for_each(
            &jobs,
            |&needs| needs,
            |_, firmware| {
                hashes.push(firmware?.image().unwrap().hash());
                Ok(())
            },
        );
        visited.unwrap();
        assert_ne!(hashes[0], hashes[1]);
    }
}
