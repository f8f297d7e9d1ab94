//! Which earlier runs can serve as a baseline, and for which board.

use std::path::Path;

use crate::results::gate::{BaselineFigures, Gate, Thresholds};
use crate::{Board, LoadError, MergeError, Results, Saved, merge, text};

/// Whole runs to compare with, at most one for each board.
#[derive(Clone, Debug)]
pub struct Baseline {
    /// The files, for messages.
    files: String,
    /// Their names alone, as reports are passed on and should not tell of anyone's folders.
    file_names: String,
    runs: Vec<Results>,
    thresholds: Thresholds,
}

/// A baseline that cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BaselineError {
    /// A file cannot be opened.
    #[error("baseline {0}")]
    Load(LoadError),
    /// The files do not make up whole runs.
    #[error("baseline: {0}")]
    Merge(MergeError),
    /// It lacks figures, so a regression could pass unseen.
    #[error("baseline {files} {lack}; use the results of a whole run that measured your trees")]
    Incomplete {
        /// The baseline's files.
        files: String,
        /// What is wrong with it.
        lack: &'static str,
    },
    /// It is from another board, source or unit.
    #[error(
        "baseline {files} is from {theirs}, but this run is on {ours}; \
         such figures cannot be compared, so record a baseline on this board"
    )]
    OtherBoard {
        /// The baseline's files.
        files: String,
        /// Its boards.
        theirs: String,
        /// The run's board.
        ours: String,
    },
}

impl Baseline {
    /// Opens and merges the files.
    pub fn load(paths: &[impl AsRef<Path>], thresholds: Thresholds) -> Result<Self, BaselineError> {
        let saved = Saved::load(paths).map_err(BaselineError::Load)?;
        let runs = merge(saved).map_err(BaselineError::Merge)?;
        let paths = || paths.iter().map(AsRef::as_ref);
        let files = text::list(paths().map(|path| path.display().to_string()), 4);
        let file_names = paths().filter_map(Path::file_name);
        let file_names = text::list(file_names.map(|name| name.display().to_string()), 4);
        let lack = if runs.iter().any(|run| !run.is_complete()) {
            "is a partial run"
        } else if runs.iter().any(|run| run.measured().is_empty()) {
            "has no benchmarks"
        } else {
            return Ok(Self {
                files,
                file_names,
                runs,
                thresholds,
            });
        };
        Err(BaselineError::Incomplete { files, lack })
    }

    /// Checks that a run on `board` can be compared with it, before that run is made.
    pub fn accepts(&self, board: &Board) -> Result<(), BaselineError> {
        self.run_on(board).map(drop)
    }

    fn run_on(&self, board: &Board) -> Result<&Results, BaselineError> {
        let describe = |board: &Board| {
            format!(
                "{} ({}, {})",
                text::clipped(&board.name, 80),
                board.source,
                board.unit
            )
        };
        let run = self
            .runs
            .iter()
            .find(|run| run.board.identity() == board.identity());
        run.ok_or_else(|| BaselineError::OtherBoard {
            files: self.files.clone(),
            theirs: text::list(self.runs.iter().map(|run| describe(&run.board)), 4),
            ours: describe(board),
        })
    }
}

impl Results {
    /// Holds this run to `baseline`, in place of any earlier one. The verdict and every report
    /// then include the comparison, also for benchmarks that are added later.
    pub fn compare_with(&mut self, baseline: &Baseline) -> Result<(), BaselineError> {
        let earlier = baseline.run_on(&self.board)?;
        let conditions = earlier.conditions().into_iter();
        let before = earlier
            .measured()
            .into_iter()
            .map(|measured| BaselineFigures {
                subject: measured.subject,
                figures: measured.figures.into_iter().collect(),
                spread: measured.spread,
                origin: Some(measured.origin),
                histories: measured.histories.to_vec(),
                samples: Some(measured.stats.samples()),
                has_inputs: measured.has_inputs,
            });
        self.gate = Some(Gate {
            baseline: baseline.file_names.clone(),
            commit: earlier.run.commit.clone(),
            thresholds: baseline.thresholds,
            conditions: conditions
                .map(|(name, value)| (name.to_owned(), value))
                .collect(),
            method: earlier.run.method,
            scenarios: earlier.scenario_names(),
            before: before.collect(),
        });
        Ok(())
    }
}
