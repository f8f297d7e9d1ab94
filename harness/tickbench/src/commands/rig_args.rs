//! The options that `hil` and `replay` share: the board, and how its firmware is built.

use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use tickbench_image::OptLevel;
use tickbench_reports::Engine;
use tickbench_rig::{BoardOptions, Selection};

use crate::board::BoardSession;
use crate::image_builder::ImageBuilder;
use crate::progress::RunProgress;
use crate::suite::LoadedProject;
use crate::{Error, Exit, OrExit};

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct RigArgs {
    #[command(flatten)]
    board: BoardOptions,

    /// How long the firmware may stay silent before it counts as hung [default: 5, and 0.5 of
    /// modelled time on virtual-pico]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Board")]
    timeout: Option<Duration>,

    /// How the firmware is optimised: 3, s or z [default: 3]
    #[arg(long, value_name = "LEVEL", help_heading = "Board")]
    pub opt_level: Option<OptLevel>,
}

impl RigArgs {
    /// The board that the options name, or else the project.
    pub fn select(&self, project: Option<&LoadedProject>) -> Result<Selection, Error> {
        let options = match project {
            Some(project) => project.board(self.board.clone())?,
            None => self.board.clone(),
        };
        options.select().or_exit(Exit::BadInput)
    }

    /// Opens the board.
    pub fn open(
        &self,
        selection: &Selection,
        progress: &RunProgress,
    ) -> Result<(BoardSession, ImageBuilder), Error> {
        if let Some(notice) = selection.notice() {
            progress.note(notice);
        }
        let session = BoardSession::open(selection, self.timeout, progress.clone())?;
        let opt_level = self.opt_level.unwrap_or_default();
        let builder = ImageBuilder::new(selection, opt_level, progress.clone());
        Ok((session, builder))
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text
        .parse()
        .ok()
        .filter(|it| (0.001..=86_400.0).contains(it));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("write a number of seconds from 0.001 to 86400")
}

/// Reads `--engine`: one of the forms that a tree from XML can take.
pub fn engine_parser() -> impl TypedValueParser<Value = Engine> {
    let [table, compiled] =
        [Engine::Table, Engine::Compiled].map(|it| PossibleValue::new(it.name()));
    let values = PossibleValuesParser::new([
        table.help("Sent over the link, with no build and no reflash"),
        compiled.help("Generated as Rust and built into the firmware"),
    ]);
    values.map(
        |name| match name.eq_ignore_ascii_case(Engine::Table.name()) {
            true => Engine::Table,
            false => Engine::Compiled,
        },
    )
}
