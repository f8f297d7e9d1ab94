//! The options that `hil` and `replay` share: the board, and how its firmware is built.

use std::time::Duration;

use tickbench_image::OptLevel;
use tickbench_rig::{BoardOptions, Selection};

use crate::board::Session;
use crate::progress::Progress;
use crate::suite::Project;
use crate::workshop::Workshop;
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
    pub fn select(&self, project: Option<&Project>) -> Result<Selection, Error> {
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
        progress: &Progress,
    ) -> Result<(Session, Workshop), Error> {
        if let Some(notice) = selection.notice() {
            progress.note(notice);
        }
        let session = Session::open(selection, self.timeout, progress.clone())?;
        Ok((
            session,
            Workshop::new(
                selection,
                self.opt_level.unwrap_or_default(),
                progress.clone(),
            ),
        ))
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

/// The forms that a tree from XML can take.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum EngineArg {
    /// Sent over the link, with no build and no reflash
    Table,
    /// Generated as Rust and built into the firmware
    Compiled,
}

impl From<EngineArg> for tickbench_reports::Engine {
    fn from(engine: EngineArg) -> Self {
        match engine {
            EngineArg::Table => Self::Table,
            EngineArg::Compiled => Self::Compiled,
        }
    }
}
