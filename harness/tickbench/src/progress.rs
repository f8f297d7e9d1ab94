//! What the run is doing, on standard error.

use std::fmt::Display;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::output;

/// A line that is redrawn on a terminal. A log gets only the notes.
#[derive(Clone)]
pub struct Progress(ProgressBar);

impl Progress {
    /// Progress through `total` pieces of work.
    pub fn new(total: usize) -> Self {
        let style = ProgressStyle::with_template("{spinner} {pos}/{len} {elapsed} {wide_msg}");
        let bar = ProgressBar::new(total as u64).with_style(style.expect("the template is valid"));
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(120));
        }
        Self(bar)
    }

    /// For work that is too quick to show.
    pub fn hidden() -> Self {
        Self(ProgressBar::hidden())
    }

    /// Says what is being done now.
    pub fn doing(&self, what: impl Display) {
        self.0
            .set_message(what.to_string().replace(char::is_control, " "));
    }

    /// Counts one piece of work as done.
    pub fn advance(&self) {
        self.0.inc(1);
    }

    /// Prints a line that stays.
    pub fn note(&self, line: impl Display) {
        self.0.suspend(|| output::note(line));
    }

    /// Runs something that prints for itself.
    pub fn make_way<T>(&self, work: impl FnOnce() -> T) -> T {
        self.0.suspend(work)
    }

    /// Takes the line away.
    pub fn finish(&self) {
        self.0.finish_and_clear();
    }
}
